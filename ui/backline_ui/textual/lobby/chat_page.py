"""A page that shows the lobby's chat, and takes a line for it."""

import asyncio
from collections.abc import Sequence
from contextvars import copy_context
from functools import lru_cache
from typing import TypeVar

from backline_engine.protocol import CHAT_LIMIT, Visitor
from backline_engine.protocol.people import LobbyLine
from backline_ui.cells.boxes import Area, Block, boxed
from backline_ui.cells.fitting import wrap
from backline_ui.cells.footer import FooterInput
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, strong
from backline_ui.textual.menu_screen import MenuPage

T = TypeVar("T")

# On a busy server people come and go all the time, so changes are gathered up.
GATHER_SECONDS = 0.5


class ChatPage(MenuPage[T]):
    def __init__(self, menu_title: str, visitor: Visitor) -> None:
        super().__init__(menu_title)
        self.visitor = visitor
        self.draft: FooterInput | None = None
        self._due: asyncio.TimerHandle | None = None
        self._last_shown: object = None

    @property
    def is_typing(self) -> bool:
        return self.draft is not None

    def shown(self) -> object:
        """What the page shows of other people. It is drawn again only if this changes."""
        raise NotImplementedError

    async def prepare(self) -> None:
        # Textual finds the app by the context, and a change arrives in another player's.
        self._own_context = copy_context()
        self._stop_following = self.visitor.people.subscribe(self._people_changed)

    def on_unmount(self) -> None:
        self._stop_following()
        if self._due:
            self._due.cancel()

    def draw(self) -> None:
        self._last_shown = self.shown()
        super().draw()

    def draw_people(self) -> None:
        self.draw()

    def begin_chat(self) -> None:
        self.draft = FooterInput("Say", "send", CHAT_LIMIT)

    def foot(self, hints: Sequence[tuple[str, str]], width: int) -> Line:
        return (
            self.draft.line(width)
            if self.draft and not self.refusal
            else super().foot(hints, width)
        )

    def paste(self, text: str) -> None:
        if self.draft:
            self.draft.add(text)

    async def press(self, key: str, character: str) -> None:
        if self.draft is None:
            await self.command(key, character)
        elif key == "escape":
            self.draft = None
        elif key == "enter":
            await self.visitor.people.say(self.draft.text)
            self.draft = None
        else:
            self.draft.edit(key, character)

    async def command(self, key: str, character: str) -> None:
        """A key that is not part of a line of chat."""
        if key == "c" and not self.visitor.is_local:
            self.begin_chat()
        else:
            await super().press(key, character)

    def _people_changed(self) -> None:
        # Every lobby does this for every line, and Textual's timers cost more than the drawing.
        self._due = self._due or asyncio.get_running_loop().call_later(
            GATHER_SECONDS, self._follow_people, context=self._own_context
        )

    def _follow_people(self) -> None:
        self._due = None
        if self.is_attached and (shown := self.shown()) != self._last_shown:
            self._last_shown = shown
            self.draw_people()


def chat_lines(chat: Sequence[LobbyLine], room: int, most: int) -> list[Line]:
    """The end of the chat."""
    lines: list[Line] = []
    for said in reversed(chat):
        if len(lines) >= most:
            break
        lines[:0] = wrap(strong(f"<{said.speaker}> ", "cyan") + ln.words(said.text), max(room, 4))
    return lines[max(len(lines) - most, 0) :]


@lru_cache(maxsize=16)
def chat_box(area: Area, online: str, chat: tuple[LobbyLine, ...]) -> Block:
    """Most lobbies show the same one."""
    lines = chat_lines(chat, area.inner_width, area.inner_height)
    title = ln.words(f"Online: {online}" if online else "Lobby chat")
    return boxed(area, lines or [ln.muted("Press c to say hello.")], title)
