"""Screens that are worked by a menu: what pages and dialogs share, and the lobby's page."""

from collections.abc import Awaitable, Sequence
from typing import NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from backline_engine.protocol import Refused
from backline_ui.cells import footer
from backline_ui.cells.appearance import Appearance
from backline_ui.cells.boxes import Area, Block, bare, boxed
from backline_ui.cells.fitting import wrap_prose
from backline_ui.cells.line_editor import EDITING_KEYS
from backline_ui.cells.row_list import RowList
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, Prose, muted, strong
from backline_ui.textual.canvas import Canvas
from backline_ui.textual.terminal import character_of
from backline_ui.textual.theme import THEMES

T = TypeVar("T")

ASCII = "ascii"
"""An app has this class while its player wants no other characters."""
ROOMY = (100, 30)
MENU_WIDTH, ROOMY_MENU_WIDTH = 38, 46
WIDEST_TEXT = 90


class MenuScreen(Screen[T | None]):
    """Ends with None if it is backed out of. Subclasses give `draw`, and `choose` or `press`."""

    ALLOW_SELECT = False
    item_colors: frozenset[str] = frozenset()
    """Of the game, on a screen that shows its seats."""

    def __init__(self) -> None:
        super().__init__()
        self.menu = RowList()
        self.refusal = ""
        """Shown until the next key."""

    @property
    def appearance(self) -> Appearance:
        names = (name for name, theme in THEMES.items() if theme.name == self.app.theme)
        return Appearance(next(names, "dark"), self.app.has_class(ASCII), self.item_colors)

    @property
    def is_typing(self) -> bool:
        """Whether it asks for a line of text, for which a phone opens its keyboard."""
        return False

    def draw(self) -> None:
        raise NotImplementedError

    def menu_line_at(self, x: int, y: int) -> int:
        """The line of the menu that a cell of the screen is in, or -1."""
        raise NotImplementedError

    def key_at(self, x: int, y: int) -> str:
        """The key that is named in a cell of the screen, which a click there presses."""
        return ""

    async def prepare(self) -> None:
        """Fetch whatever the first drawing needs. May raise `Refused`."""

    async def choose(self, key: str) -> None:
        """Act on the row that has this key. May raise `Refused`."""

    async def press(self, key: str, character: str) -> None:
        """`character` is what the key would type, if anything. May raise `Refused`."""
        if key in ("escape", "q"):
            self.end(None)
        elif key == "enter" and self.menu.cursor:
            await self.choose(self.menu.cursor)
        else:
            self.menu.follow(key)

    def paste(self, text: str) -> None:
        pass

    def end(self, result: T | None) -> None:
        if self.is_active:
            self.dismiss(result)

    async def attempt(self, action: Awaitable[object]) -> None:
        """Show the outcome of `action`, or why it was refused."""
        try:
            await action
        except Refused as refusal:
            self.refusal = str(refusal)
        if self.is_attached and self in self.app.screen_stack:
            self.draw()

    async def on_mount(self) -> None:
        await self.attempt(self.prepare())

    def on_resize(self) -> None:
        self.draw()

    def on_screen_resume(self) -> None:
        self.draw()

    async def on_key(self, event: events.Key) -> None:
        if event.key.startswith("ctrl+") and event.key not in EDITING_KEYS:
            return
        event.stop()
        event.prevent_default()
        await self._take(event.key, character_of(event))

    def on_paste(self, event: events.Paste) -> None:
        self.paste(event.text)
        self.draw()

    async def on_click(self, event: events.Click) -> None:
        if key := self.key_at(event.screen_x, event.screen_y):
            await self._take(key)
            return
        is_second = self.menu.click(self.menu_line_at(event.screen_x, event.screen_y))
        await self._take(self.second_click() if is_second else "")

    def second_click(self) -> str:
        """The key that a click on the highlighted row stands for."""
        return "enter"

    async def on_mouse_scroll_down(self) -> None:
        await self._take("down")

    async def on_mouse_scroll_up(self) -> None:
        await self._take("up")

    async def _take(self, key: str, character: str = "") -> None:
        # A key that was already on its way may arrive after this screen has been covered or ended.
        if self.is_active:
            self.refusal = ""
            await self.attempt(self.press(key, character))


class SideText(NamedTuple):
    """What a page says of its highlighted row."""

    title: str
    text: Prose
    hints: Sequence[tuple[str, str]]


def banner(width: int, title: str, subtitle: str, right: Line = ()) -> Block:
    left = strong(f" {title.upper()}", "accent") + muted(f"   {subtitle}")
    return bare(Area(0, 0, width, 1), [(*left, ln.SPRING, *right, *ln.spaces(1))])


class MenuPage(MenuScreen[T]):
    """A top, a menu, a text beside it, and the keys."""

    DEFAULT_CSS = "MenuPage { overflow: hidden; }"

    def __init__(self, menu_title: str) -> None:
        super().__init__()
        self._menu_title = menu_title
        self._canvas = Canvas()
        self._menu_area = Area(0, 0, 0, 0)
        self._read_to = 0

    @property
    def is_roomy(self) -> bool:
        width, height = self.app.size
        return width >= ROOMY[0] and height >= ROOMY[1]

    def top(self, width: int) -> list[Block]:
        raise NotImplementedError

    def beside(self) -> SideText:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self._canvas

    def draw(self) -> None:
        (width, height), margin = self.app.size, int(self.is_roomy)
        top, beside = self.top(width), self.beside()
        y = sum(block.area.height for block in top)
        left = min(ROOMY_MENU_WIDTH if self.is_roomy else MENU_WIDTH, width)
        self._menu_area = area = Area(0, y, left, max(height - y - 1, 0))
        menu = [()] * margin + self.menu.draw(max(area.inner_height - margin, 0))
        foot = self.foot(beside.hints, width)
        blocks = [
            *top,
            boxed(area, menu, ln.words(self._menu_title), ink="accent"),
            *self.side(Area(left, y, width - left, area.height), beside),
            bare(Area(0, max(height - 1, y), width, 1), [foot]),
        ]
        self._canvas.restyle(self.appearance, {})
        self._canvas.show(block for block in blocks if block.area.width)

    def menu_line_at(self, x: int, y: int) -> int:
        return y - self._menu_area.y - 1 - self.is_roomy if self._menu_area.holds(x, y) else -1

    def key_at(self, x: int, y: int) -> str:
        return footer.key_in(self._canvas.tags_at(x, y))

    async def press(self, key: str, character: str) -> None:
        if key in ("pagedown", "pageup"):
            self._read_to += (1 if key == "pagedown" else -1) * (self._menu_area.height // 2)
        else:
            self._read_to = 0
            await super().press(key, character)

    def foot(self, hints: Sequence[tuple[str, str]], width: int) -> Line:
        keys = tuple(footer.KeyHint(*hint) for hint in [("↑↓", "choose"), *hints])
        return footer.refusal(self.refusal) if self.refusal else footer.keys(keys, width)

    def side(self, area: Area, beside: SideText) -> list[Block]:
        margin = int(self.is_roomy)
        # The footer has one line, which may not hold a refusal's whole reason.
        refusal = [ln.words(self.refusal, "red"), ()] if self.refusal else []
        room = min(area.inner_width - 2 * margin, WIDEST_TEXT)
        text = [ln.spaces(margin) + it for it in wrap_prose([*refusal, *beside.text], room)]
        text = [()] * margin + text
        last = max(len(text) - area.inner_height, 0)
        self._read_to = at = max(min(self._read_to, last), 0)
        more = "PgDn for more" if at < last else "PgUp" if at else ""
        foot = footer.pressing("PgDn" if at < last else "PgUp", muted(more))
        return [boxed(area, text[at:], ln.words(beside.title), foot=foot)]
