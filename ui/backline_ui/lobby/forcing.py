"""Picks an item to force into the deal, from a list that typing narrows."""

from backline_engine.game import Game
from backline_rules.cards import cards
from backline_ui.board.lines import Line
from backline_ui.lobby.parts.dialogs import MenuDialog
from backline_ui.lobby.parts.menu import GAP, Row
from backline_ui.lobby.parts.text import muted
from backline_ui.presenting.line_editor import LineEditor

TITLE = "Force into the deal"
SEARCH_LIMIT = 20
ROWS_SHOWN = 12


class Forcing(MenuDialog[tuple[str, ...]]):
    def __init__(self, game: Game) -> None:
        super().__init__(TITLE, ("type", "to search"), ("enter", "choose"))
        self._search = LineEditor(SEARCH_LIMIT)
        forceable = set(game.forceable)
        self._items = [
            Row(item, card.name, muted(card.kind.replace("_", " ")), card.text)
            for card in cards(game.program)
            if (item := f"{card.kind}.{card.id}") in forceable
        ]

    def rows(self) -> list[Row]:
        wanted = self._search.text.casefold()
        found = [row for row in self._items if wanted in f"{row.label} {row.key}".casefold()]
        rows = found if wanted else [Row("nothing", "Nothing", about="Leave it to chance."), *found]
        return rows + [GAP] * (ROWS_SHOWN - len(rows))

    def body(self, width: int, height: int) -> list[Line]:
        search = self._search
        self.heading = f"{TITLE}: {search.before}_{search.after}" if search.text else TITLE
        return super().body(width, min(height, ROWS_SHOWN + len(self.note("", width))))

    async def choose(self, key: str) -> None:
        self.end(() if key == "nothing" else (key,))

    def paste(self, text: str) -> None:
        self._search.add(text)

    async def press(self, key: str, character: str) -> None:
        if not self._search.edit(key, character):
            await super().press(key, character)
