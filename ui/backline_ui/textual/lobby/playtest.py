"""The question before a seat at a table whose game goes to its author."""

from collections.abc import Awaitable, Callable, Sequence

from backline_engine.protocol import TableHandle
from backline_ui.cells.fitting import wrap_prose
from backline_ui.presenting import describe
from backline_ui.presenting.lines import Line, stacked
from backline_ui.textual.dialogs import Dialog


class Playtest(Dialog[TableHandle]):
    def __init__(self, authors: Sequence[str], join: Callable[[], Awaitable[TableHandle]]) -> None:
        super().__init__("Before you sit down", ("enter", "sit down"), ("esc", "back"))
        self._text = stacked(describe.shared_with(authors))
        self._join = join

    def body(self, width: int, height: int) -> list[Line]:
        return [*wrap_prose(self._text, width), *(self.note("", width) if self.refusal else ())]

    async def press(self, key: str, character: str) -> None:
        if key == "enter":
            self.end(await self._join())
        elif key in ("escape", "q"):
            self.end(None)
