"""A player's results."""

from backline_engine.protocol import TableHandle, TableSummary, Visitor
from backline_ui.board.boxes import Block
from backline_ui.lobby import describe
from backline_ui.lobby.parts.menu import GAP, Row
from backline_ui.lobby.parts.page import Beside, Page, banner
from backline_ui.lobby.parts.text import strong

PAGE = 50


class PastGames(Page[TableHandle]):
    def __init__(self, visitor: Visitor) -> None:
        super().__init__("Latest first")
        self._visitor = visitor
        self._skipped = 0
        self._tables: dict[str, TableSummary] = {}

    async def prepare(self) -> None:
        await self._list(0)

    def top(self, width: int) -> list[Block]:
        return [banner(width, "Past games", "", strong(self._visitor.name))]

    def beside(self) -> Beside:
        back = ("esc", "back")
        if table := self._tables.get(self.menu.cursor):
            about = describe.about_table(table, self._visitor.mods(table.game))
            return Beside(f"Table {table.code}", about, [("enter", "open it"), back])
        return Beside("", [], [("enter", "confirm"), back])

    async def choose(self, key: str) -> None:
        if key == "back":
            self.end(None)
        elif key in ("newer", "older"):
            await self._list(self._skipped + (PAGE if key == "older" else -PAGE))
        else:
            self.end(await self._visitor.join(key))

    async def _list(self, skip: int) -> None:
        found = await self._visitor.past_games(skip, PAGE + 1)
        self._skipped, self._tables = skip, {table.code: table for table in found[:PAGE]}
        newer, older = [Row("newer", "Newer…")], [Row("older", "Older…")]
        pages = newer * (skip > 0) + older * (len(found) > PAGE)
        self.menu.cursor = ""
        self.menu.show([*map(describe.table_row, found[:PAGE]), GAP, *pages, Row("back", "Back")])
