"""Who is to be seen, and the lobby's chat. Each is worked out once for all of a process's
visitors, and again only after a change."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from backline_engine.protocol.people import LobbyLine, OnlinePlayer
from backline_server.bus import Reconnected
from backline_server.coalescing import Coalesced
from backline_server.hall.messages import LobbyChatChanged
from backline_server.presence import Session
from backline_server.store.accounts import folded
from backline_server.store.errors import StoreError
from backline_server.store.lobby_chat import StoredLine
from backline_server.subscribers import Subscribers
from backline_server.tables.services import Services

SHOWN_SECONDS = 24 * 3600


class _Shown(NamedTuple):
    names: dict[str, str]
    online: dict[str, OnlinePlayer]
    chat: list[tuple[str, LobbyLine]]


class Lobby:
    """Everything here is by a person's id, which no screen is given."""

    def __init__(self, services: Services) -> None:
        self.subscribers = Subscribers()
        self._services = services
        self._lines: list[StoredLine] | None = None
        self._shown: _Shown | None = None
        read_soon = Coalesced(services.unless_closing, self.read_chat)
        services.bus.subscribe(LobbyChatChanged, lambda _: read_soon())
        services.bus.subscribe(Reconnected, lambda _: read_soon())
        services.presence.subscribers.add(self._changed)

    @property
    def names(self) -> dict[str, str]:
        """Of those who are visible, or have spoken."""
        return self._current().names

    @property
    def online(self) -> dict[str, OnlinePlayer]:
        return self._current().online

    @property
    def chat(self) -> list[tuple[str, LobbyLine]]:
        since = self._services.clock.now() - SHOWN_SECONDS
        return [said for said in self._current().chat if said[1].said > since]

    async def load_chat(self) -> None:
        if self._lines is None:
            await self.read_chat()

    async def read_chat(self) -> None:
        with suppress(StoreError):
            if (lines := await self._services.store.lobby_chat.lines()) != self._lines:
                self._lines = lines
                self._changed()

    def _changed(self) -> None:
        self._shown = None
        self.subscribers.notify()

    def _current(self) -> _Shown:
        if self._shown is None:
            lines = self._lines or []
            visible = (it for it in self._services.presence.everyone() if not it.invisible)
            # Of a person's sessions the last stays, so a seat wins over watching and the lobby.
            ranked = sorted(visible, key=lambda it: (bool(it.code), not it.watching))
            sessions = {it.person: it for it in ranked}
            names = _names([*lines, *ranked])
            order = sorted(sessions, key=lambda person: names[person].casefold())
            self._shown = _Shown(
                names,
                {person: _player(sessions[person], names[person]) for person in order},
                [
                    (it.person, LobbyLine(it.number, names[it.person], it.text, it.written))
                    for it in lines
                ],
            )
        return self._shown


def _names(people: list[StoredLine | Session]) -> dict[str, str]:
    """Guests choose their names freely, so those are marked, and told apart if two are alike."""
    latest = {it.person: it for it in people}
    guests = Counter(folded(it.name) for it in latest.values() if it.guest)
    # Release 0.1.0 let an account's name end as a guest's does.
    accounts = {folded(it.name) for it in latest.values() if not it.guest}

    def mark(guest: StoredLine | Session) -> str:
        is_shared = guests[folded(guest.name)] > 1 or folded(f"{guest.name} (guest)") in accounts
        return f" (guest {guest.person[-4:]})" if is_shared else " (guest)"

    return {person: it.name + (mark(it) if it.guest else "") for person, it in latest.items()}


def _player(session: Session, name: str) -> OnlinePlayer:
    if not session.code:
        return OnlinePlayer(name, session.guest, "lobby")
    table = ("", "", "") if session.private else (session.code, session.game, session.game_name)
    return OnlinePlayer(name, session.guest, "watching" if session.watching else "playing", *table)
