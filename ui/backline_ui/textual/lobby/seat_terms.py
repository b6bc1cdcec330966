"""The question before a seat at a table that is rated, or whose game goes to its author."""

from collections.abc import Awaitable, Callable

from backline_engine.protocol import TableHandle
from backline_ui.cells.fitting import wrap_prose
from backline_ui.presenting.lines import Line, stacked
from backline_ui.textual.dialogs import Dialog


class SeatTerms(Dialog[TableHandle]):
    def __init__(self, terms: str, join: Callable[[], Awaitable[TableHandle]]) -> None:
        super().__init__("Before you sit down", ("enter", "sit down"), ("esc", "back"))
        self._text = stacked(terms)
        self._join = join

    def body(self, width: int, height: int) -> list[Line]:
        return [*wrap_prose(self._text, width), *(self.note("", width) if self.refusal else ())]

    async def press(self, key: str, character: str) -> None:
        if key == "enter":
            self.end(await self._join())
        elif key in ("escape", "q"):
            self.end(None)
