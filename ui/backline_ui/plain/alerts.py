"""Seeing, changing and stopping turn alerts, in plain play."""

from backline_engine.protocol import Refused, Visitor
from backline_engine.protocol.alerts import Alerts, Channel
from backline_ui.plain.dialogue import Dialogue
from backline_ui.presenting import alerts as words


async def manage_alerts(visitor: Visitor, dialogue: Dialogue) -> None:
    alerts = visitor.alerts
    while True:
        status = await alerts.status()
        await dialogue.say(*words.summary(visitor, status))
        if not (choices := words.choices(visitor, status)):
            return
        chosen = await dialogue.choose(words.TITLE, [it.label for it in choices])
        if chosen is None:
            return
        key = choices[chosen].key
        try:
            if key == "remove":
                await alerts.remove()
            elif key == "code" or await _send_code(alerts, dialogue, key):
                await _confirm(alerts, dialogue)
        except Refused as refusal:
            await dialogue.say(str(refusal))


async def _send_code(alerts: Alerts, dialogue: Dialogue, key: str) -> bool:
    channel: Channel = "email" if key == "email" else "ntfy"
    wanted, advice = words.question(alerts, channel)
    if text := await dialogue.ask(advice, f"Type {wanted.lower()}, or nothing to go back:"):
        await alerts.send_code(channel, text)
    return bool(text)


async def _confirm(alerts: Alerts, dialogue: Dialogue) -> None:
    while to := (await alerts.status()).unconfirmed:
        if not (code := await dialogue.ask(words.code_sent(to), "Type it, or nothing to go back:")):
            return
        try:
            await alerts.confirm(code)
        except Refused as refusal:
            await dialogue.say(str(refusal))
