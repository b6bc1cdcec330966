"""One connection's way to the games, the tables and the other players."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from backline_engine.game import Game
from backline_engine.protocol.alerts import Alerts
from backline_engine.protocol.common import Preferences, Unsubscribe
from backline_engine.protocol.inbox import Inbox
from backline_engine.protocol.lobby import TableRequest, TableSummary
from backline_engine.protocol.people import People
from backline_engine.protocol.ratings import Ratings
from backline_engine.protocol.table import TableHandle
from backline_rules.content.manifest import ModManifest


class Visitor(Protocol):
    """One connection's handle on the hall. Whatever is awaited may raise `Refused`."""

    @property
    def name(self) -> str: ...

    @property
    def is_guest(self) -> bool: ...

    @property
    def is_local(self) -> bool:
        """Whether nobody else can connect, so that everyone plays at this keyboard."""

    @property
    def alerts(self) -> Alerts: ...

    @property
    def people(self) -> People: ...

    @property
    def inbox(self) -> Inbox: ...

    @property
    def ratings(self) -> Ratings: ...

    @property
    def games(self) -> Sequence[Game]: ...

    @property
    def preferences(self) -> Preferences: ...

    @property
    def pace(self) -> float:
        """The server's seconds between automatic moves. At 0, screens do not pause or animate."""

    @property
    def content_problems(self) -> Sequence[str]:
        """What is wrong with the files being edited. Only a local visitor is told."""

    def mods(self, game: str) -> Sequence[ModManifest]: ...

    async def modded(self, game: str, mods: Sequence[str]) -> Game:
        """The game that a table with these mods would play."""

    def is_unlisted(self, game: Game) -> bool:
        """Whether it holds an upload that the host has not listed, so its tables are private."""

    def has_guide(self, game: str) -> bool: ...

    def learned(self, game: str) -> Sequence[str] | None:
        """The chapters of its guide that the visitor has passed. None if the game is new."""

    async def learn(self, game: str, chapter: str | None = None) -> None:
        """Remember that the game is no longer new to the visitor, and any chapter just passed."""

    async def guide(self, game: str) -> Game | None:
        """The game with its guided first game loaded, if it has one."""

    async def prefer(self, preferences: Preferences) -> None: ...

    async def rename(self, name: str) -> None:
        """Change the visitor's own name, which no other account may have."""

    async def link_code(self) -> str:
        """A secret that works once, for ten minutes, to add another key to this account."""

    @property
    def can_link(self) -> bool:
        """Whether `link` has something to add: an SSH key, or a browser."""

    async def link(self, code: str) -> None:
        """Make this connection's key a key of the account that gave out `code`."""

    async def tables(self) -> list[TableSummary]:
        """The visitor's running tables and last few past ones, then others' public ones."""

    async def past_games(self, skip: int, most: int) -> list[TableSummary]:
        """The visitor's finished and stopped tables, latest first."""

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        """Call `changed` when tables, games or preferences change. It runs in another task."""

    async def new(self, request: TableRequest) -> TableHandle: ...

    async def authors_at(self, code: str) -> Sequence[str]:
        """Who else would get the visitor's game, if `join` would give them a new seat."""

    async def is_rated_at(self, code: str) -> bool:
        """Whether `join` would give the visitor a new seat, at a rated table."""

    async def join(self, code: str) -> TableHandle:
        """Take an open seat or return to one's own. `code` may be a guest's ticket.

        Whoever has no seat in a game that has ended watches it.
        """

    async def watch(self, code: str) -> TableHandle: ...
