"""What the screens and plain play both say about turn alerts."""

from typing import NamedTuple

from backline_engine.protocol import Visitor
from backline_engine.protocol.alerts import Address, Alerts, AlertStatus, Channel
from backline_ui.presenting.describe import duration

TITLE = "Turn alerts"


class Choice(NamedTuple):
    key: str
    """A channel, "code" or "remove"."""
    label: str
    about: str


def summary(visitor: Visitor, status: AlertStatus) -> list[str]:
    alerts, confirmed = visitor.alerts, status.confirmed
    if visitor.is_guest:
        return ["Alerts need an account. Connect with an SSH key to have one, or link a browser."]
    if confirmed and confirmed.channel not in alerts.channels:
        return [f"The host has stopped sending alerts to {_place(confirmed)}."]
    if not alerts.channels:
        return [
            "The host has not set up e-mail or ntfy. Add wait to your ssh command, and it returns"
            " when it is your move."
        ]
    delay = f" for {duration(round(alerts.delay))}" if alerts.delay >= 1 else ""
    return [
        f"Alerts go to {_place(confirmed)}." if confirmed else "Alerts are off.",
        f"One comes when a turn has waited{delay} and you are not connected.",
    ]


def choices(visitor: Visitor, status: AlertStatus) -> list[Choice]:
    found, using = [], status.confirmed and status.confirmed.channel
    if visitor.is_guest:
        return []
    if status.unconfirmed:
        found.append(Choice("code", "Enter the code", code_sent(status.unconfirmed)))
    if "email" in visitor.alerts.channels:
        label = "Change the e-mail address" if using == "email" else "Use e-mail"
        found.append(Choice("email", label, "A code is sent, to check that the address is yours."))
    if "ntfy" in visitor.alerts.channels:
        label = "Change the ntfy topic" if using == "ntfy" else "Use ntfy"
        found.append(Choice("ntfy", label, "A push message, in the ntfy app on your phone."))
    if status.confirmed or status.unconfirmed:
        found.append(Choice("remove", "Stop alerts", "Your address is removed."))
    return found


def question(alerts: Alerts, channel: Channel) -> tuple[str, str]:
    """What to ask for, and what to know before answering."""
    shown = alerts.channels[channel]
    if channel == "email":
        return "Your e-mail address", f"A code will come from {shown}. No player sees your address."
    return "Your ntfy topic", (
        f"First subscribe to it on {shown} in the ntfy app. Make it hard to guess:"
        " whoever knows it can read it."
    )


def code_sent(to: Address) -> str:
    return f"A code has been sent to {_place(to)}."


def _place(address: Address) -> str:
    return address.text if address.channel == "email" else f"the ntfy topic {address.text}"
