"""The screen that opens a table."""

from collections import defaultdict
from functools import partial

from backline_engine.game import Game
from backline_engine.protocol import LABEL_LIMIT, TableHandle, TableRequest, Visitor, authors_of
from backline_ui.cells.boxes import Block
from backline_ui.cells.fitting import clip
from backline_ui.cells.line_editor import LineEditor
from backline_ui.cells.row_list import CHANGES, GAP, Row, heading, setting
from backline_ui.presenting import describe
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, muted, paragraphs, seat_ink, section, strong
from backline_ui.presenting.table_form import ChoiceField, NameField, TableForm
from backline_ui.textual.dialogs import MenuDialog, Prompt
from backline_ui.textual.menu_screen import MenuPage, SideText, banner

SEARCH_LIMIT = 20
ROWS_SHOWN = 12
_ASK_FOR_NAME = "ask for a name"


class NewTable(MenuPage[TableHandle]):
    def __init__(self, visitor: Visitor, game: Game, wish: TableRequest) -> None:
        super().__init__("New table")
        self._visitor = visitor
        self._form = TableForm(visitor, game, wish)
        self.item_colors = game.screen.item_colors
        self._editors: dict[str, LineEditor] = defaultdict(partial(LineEditor, LABEL_LIMIT))

    async def prepare(self) -> None:
        await self._form.load_mods()

    def draw(self) -> None:
        self.menu.show(self._rows())
        super().draw()

    def top(self, width: int) -> list[Block]:
        return [banner(width, self._form.game.name, describe.player_counts(self._form.game))]

    def beside(self) -> SideText:
        row, game = self.menu.row, self._form.game
        hint = ("enter", "confirm")
        if field := self._form.field(row.key):
            hint = ("←→", "change") if isinstance(field, ChoiceField) else ("type", "a name")
        # A mod's own row says what it changes already.
        has_more_mods = len(game.program.mods) > (1 if row.key.startswith("mod ") else 0)
        text = paragraphs(
            row.about,
            describe.about_playtest(authors_of(game)),
            describe.about_rated(self._form.is_rated),
            section("At the table", self._seating()),
            section("Please note", game.manifest.notice),
            describe.mods_in(game) if has_more_mods else "",
        )
        return SideText(ln.text(row.line).rstrip("…"), text, [hint, ("esc", "back")])

    def paste(self, text: str) -> None:
        if isinstance(field := self._form.field(self.menu.cursor), NameField):
            (editor := self._editors[self.menu.cursor]).add(text)
            field.value = editor.text

    def second_click(self) -> str:
        # A phone cannot type in place, and its keyboard should not open for a passing cursor.
        is_name = isinstance(self._form.field(self.menu.cursor), NameField)
        return _ASK_FOR_NAME if is_name else "enter"

    async def press(self, key: str, character: str) -> None:
        field = self._form.field(self.menu.cursor)
        if isinstance(field, ChoiceField) and (key in CHANGES or key == "enter"):
            self._form.step(field, CHANGES.get(key, 1))
            if self.menu.cursor.startswith("mod ") or self.menu.cursor == "rated":
                self.draw()
                await self._form.load_mods()
        elif not isinstance(field, NameField):
            await super().press(key, character)
        elif key == _ASK_FOR_NAME:
            present = field.value or field.default
            self.app.push_screen(Prompt(field.title, self._rename, LABEL_LIMIT, present))
        elif (editor := self._editors[self.menu.cursor]).edit(key, character):
            field.value = editor.text
        else:
            await super().press("down" if key == "enter" else key, character)

    async def choose(self, key: str) -> None:
        if key == "open":
            self.end(await self._visitor.new(self._form.request()))
        elif key == "force":
            self.app.push_screen(ForcingDialog(self._form))
        else:
            self.end(None)

    async def _rename(self, name: str) -> None:
        self._editors.pop(self.menu.cursor, None)
        self.paste(name)

    def _rows(self) -> list[Row]:
        form = self._form
        start = Row("open", strong("Start the game"), about="Change anything below, or just start.")
        if form.open_seats:
            waits = f"The table waits for {describe.counted(form.open_seats, 'more player')}."
            about = f"{waits} You get an invitation to pass on."
            start = Row("open", strong("Open the table"), about=about)
        rows = [start]
        for title, fields in form.sections().items():
            if fields:
                rows += [GAP] * self.is_roomy + [heading(title)]
            for key, it in fields.items():
                rows.append(Row(key, it.title, self._value(key, it), it.about))
        if form.can_force:
            forced = strong(", ".join(form.game.names_of(form.forced)))
            note = (clip(forced, 14) or muted("nothing")) + ln.spaces(2)
            rows.append(Row("force", f"{describe.FORCING}…", note, describe.ABOUT_FORCING))
        return [*rows, GAP, Row("back", "Back", about="Back to the lobby.")]

    def _value(self, key: str, field: ChoiceField | NameField) -> Line:
        if isinstance(field, ChoiceField):
            return setting(field.spell(field.value), changeable=len(field.values) > 1)
        editor, is_active = self._editors[key], key == self.menu.cursor
        if is_active and editor.after:
            return ln.emboldened(editor.field(2 * LABEL_LIMIT, ink="")) + ln.spaces(2)
        return (strong(field.value) or muted(field.default)) + ln.words("_ " if is_active else "  ")

    def _seating(self) -> list[Line]:
        return [
            (strong(f"● {label}", seat_ink(seat)) if label else ln.words("○ open seat"))
            + muted(f"  {note}")
            for seat, (label, note) in enumerate(self._form.seating())
        ]


class ForcingDialog(MenuDialog[None]):
    """Picks an item from a list that typing narrows."""

    def __init__(self, form: TableForm) -> None:
        super().__init__(describe.FORCING, ("type", "to search"), ("enter", "choose"))
        self._search = LineEditor(SEARCH_LIMIT)
        self._form = form

    @property
    def is_typing(self) -> bool:
        return True

    def rows(self) -> list[Row]:
        rows = [] if self._search.text else [Row("nothing", "Nothing", about="Leave it to chance.")]
        for item, card in self._form.forceable(self._search.text).items():
            rows.append(Row(item, card.name, muted(card.kind.replace("_", " ")), card.text))
        return rows + [GAP] * (ROWS_SHOWN - len(rows))

    def body(self, width: int, height: int) -> list[Line]:
        search, title = self._search, describe.FORCING
        self.heading = f"{title}: {search.before}_{search.after}" if search.text else title
        return super().body(width, min(height, ROWS_SHOWN + len(self.note("", width))))

    async def choose(self, key: str) -> None:
        self._form.forced = () if key == "nothing" else (key,)
        self.end(None)

    def paste(self, text: str) -> None:
        self._search.add(text)

    async def press(self, key: str, character: str) -> None:
        if not self._search.edit(key, character):
            await super().press(key, character)
