"""A player's results."""

from backline_engine.protocol import TableHandle, TableSummary, Visitor
from backline_ui.cells.boxes import Block
from backline_ui.cells.fitting import clip
from backline_ui.cells.row_list import GAP, Row
from backline_ui.presenting import describe
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import muted, strong
from backline_ui.presenting.people import time_left
from backline_ui.presenting.verdict import own_result
from backline_ui.textual.menu_screen import MenuPage, SideText, banner

PAGE = 50
NAME_WIDTH, PLAYERS_WIDTH = 8, 13


class PastGames(MenuPage[TableHandle]):
    def __init__(self, visitor: Visitor) -> None:
        super().__init__("Latest first")
        self._visitor = visitor
        self._skipped = 0
        self._tables: dict[str, TableSummary] = {}

    async def prepare(self) -> None:
        await self._list(0)

    def top(self, width: int) -> list[Block]:
        return [banner(width, "Past games", "", strong(self._visitor.name))]

    def beside(self) -> SideText:
        back = ("esc", "back")
        if table := self._tables.get(self.menu.cursor):
            about = describe.about_table(table, self._visitor.mods(table.game))
            return SideText(f"Table {table.code}", about, [("enter", "open it"), back])
        return SideText("", [], [("enter", "confirm"), back])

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
        self.menu.show([*map(table_row, found[:PAGE]), GAP, *pages, Row("back", "Back")])


def table_row(table: TableSummary) -> Row:
    if table.your_move:
        state = strong("your move", "green")
    elif table.waiting_for:
        first, *others = table.waiting_for
        state = clip(muted(first), NAME_WIDTH) + muted(f" +{len(others)}" if others else "'s move")
    elif table.status == "waiting":
        state = ln.words(f"{describe.counted(table.open_seats, 'seat')} open")
    elif result := own_result(table):
        state = strong(result, "green") if table.your_place == 1 else muted(result)
    elif table.your_place and table.your_place > 1:
        state = muted(describe.ordinal(table.your_place))
    elif table.status == "playing" and not table.yours:
        state = clip(muted(", ".join(table.labels)), PLAYERS_WIDTH)
    else:
        state = muted(table.status)
    if table.deadline is not None:
        state += ln.words(f" {time_left(table.deadline)[0]}", "accent")
    if table.unread:
        state += strong(f" ✉{table.unread}", "cyan")
    mark = ln.words("★" * table.rated, "accent")
    label = muted(f"{table.code} ") + mark + ln.words(table.game_name)
    return Row(table.code, label, state)
