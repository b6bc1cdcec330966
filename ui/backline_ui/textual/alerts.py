"""The dialog where a player sees, changes and stops their turn alerts."""

from functools import partial

from backline_engine.protocol import Visitor
from backline_engine.protocol.alerts import ADDRESS_LIMIT, AlertStatus, Channel
from backline_ui.cells.fitting import wrap_prose
from backline_ui.cells.row_list import GAP, Row
from backline_ui.presenting import alerts as words
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line
from backline_ui.textual.dialogs import MenuDialog, Prompt

CODE_LIMIT = 12


class AlertsDialog(MenuDialog[None]):
    def __init__(self, visitor: Visitor) -> None:
        super().__init__(words.TITLE)
        self._visitor, self._alerts = visitor, visitor.alerts
        self._status = AlertStatus()
        self._lines_above = 0

    async def prepare(self) -> None:
        self._status = await self._alerts.status()

    def rows(self) -> list[Row]:
        rows = [
            Row(key, label if key == "remove" else f"{label}…", about=about)
            for key, label, about in words.choices(self._visitor, self._status)
        ]
        return [*rows, *[GAP] * bool(rows), Row("done", "Done")]

    def body(self, width: int, height: int) -> list[Line]:
        first, *rest = words.summary(self._visitor, self._status)
        above = [*wrap_prose([ln.words(first), *map(ln.muted, rest)], width), ()]
        self._lines_above = len(above)
        return [*above, *super().body(width, max(height - len(above), 1))]

    def menu_line_at(self, x: int, y: int) -> int:
        return max(super().menu_line_at(x, y) - self._lines_above, -1)

    async def choose(self, key: str) -> None:
        if key == "code":
            self._ask_for_code()
        elif key == "remove":
            await self._alerts.remove()
            await self.prepare()
        elif key == "done":
            self.end(None)
        else:
            channel: Channel = "email" if key == "email" else "ntfy"
            wanted, advice = words.question(self._alerts, channel)
            prompt = Prompt(wanted, partial(self._send_code, channel), ADDRESS_LIMIT, about=advice)
            self.app.push_screen(
                prompt, lambda was_sent: self._ask_for_code() if was_sent else None
            )

    async def _send_code(self, channel: Channel, text: str) -> bool:
        await self._alerts.send_code(channel, text)
        await self.prepare()
        return True

    def _ask_for_code(self) -> None:
        if to := self._status.unconfirmed:
            self.app.push_screen(
                Prompt("The code", self._confirm, CODE_LIMIT, about=words.code_sent(to))
            )

    async def _confirm(self, code: str) -> None:
        try:
            await self._alerts.confirm(code)
        finally:
            await self.prepare()
