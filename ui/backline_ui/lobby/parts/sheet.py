"""What pages and dialogs have in common: a menu, the keys that work it, and a way to end."""

from collections.abc import Awaitable
from typing import TypeVar

from textual import events
from textual.screen import Screen

from backline_engine.protocol import Refused
from backline_ui.lobby.parts.menu import Menu
from backline_ui.presenting.line_editor import EDITING_KEYS, character_of
from backline_ui.theme import THEMES, Appearance

T = TypeVar("T")

ASCII = "ascii"
"""An app has this class while its player wants no other characters."""


class Sheet(Screen[T | None]):
    """Ends with None if it is backed out of. Subclasses give `draw`, and `choose` or `press`."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.menu = Menu()
        self.refusal = ""
        """Shown until the next key."""

    @property
    def appearance(self) -> Appearance:
        names = (name for name, theme in THEMES.items() if theme.name == self.app.theme)
        return Appearance(next(names, "dark"), self.app.has_class(ASCII))

    def draw(self) -> None:
        raise NotImplementedError

    def menu_line_at(self, x: int, y: int) -> int:
        """The line of the menu that a cell of the screen is in, or -1."""
        raise NotImplementedError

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
        is_second = self.menu.click(self.menu_line_at(event.screen_x, event.screen_y))
        await self._take("enter" if is_second else "")

    async def on_mouse_scroll_down(self) -> None:
        await self._take("down")

    async def on_mouse_scroll_up(self) -> None:
        await self._take("up")

    async def _take(self, key: str, character: str = "") -> None:
        # A key that was already on its way may arrive after this sheet has been covered or ended.
        if self.is_active:
            self.refusal = ""
            await self.attempt(self.press(key, character))
