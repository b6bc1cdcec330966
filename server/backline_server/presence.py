"""Who is online, and where.

A process knows its own sessions at once. On a shared database it stores them for the others, who
count them for as long as it is alive.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from backline_engine.protocol import Unsubscribe
from backline_server.accounts.person import Person
from backline_server.bus import Bus, Message, Reconnected
from backline_server.clock import Clock
from backline_server.coalescing import Coalesced, Start
from backline_server.known_fields import from_known_fields
from backline_server.store.errors import StoreError
from backline_server.store.presence import PresenceStore
from backline_server.subscribers import Subscribers

log = logging.getLogger(__name__)

GATHER_SECONDS = 1.0


@dataclass(frozen=True)
class PresenceChanged(Message):
    """Another process has stored its sessions."""


class Place(NamedTuple):
    """The default is the lobby."""

    code: str = ""
    game: str = ""
    game_name: str = ""
    private: bool = False
    watching: bool = False


LOBBY = Place()


@dataclass(frozen=True)
class Session:
    """One person in one place. Stored as JSON under its fields' names: never rename one, and give
    a new one a default."""

    person: str
    name: str
    guest: bool
    invisible: bool
    aliases: tuple[str, ...]
    """The other ids under which a guest holds seats."""
    code: str
    game: str
    game_name: str
    private: bool
    watching: bool


class Presence:
    def __init__(self, stored: PresenceStore, bus: Bus, clock: Clock, start: Start) -> None:
        self.subscribers = Subscribers()
        self.moved: Callable[[set[str], set[str]], object] = lambda *_: None
        """Is given the ids of those who have come, gone or changed, and their tables' codes."""
        self._stored, self._bus, self._clock = stored, bus, clock
        self._own: dict[object, Session] = {}
        self._others: list[Session] = []
        self._by_person: dict[str, list[Session]] = {}
        self._by_table: dict[str, list[Session]] = {}
        self._is_sharing = False
        self._exchange_soon = Coalesced(start, self._exchange)
        bus.subscribe(PresenceChanged, lambda _: self._exchange_soon())
        bus.subscribe(Reconnected, lambda _: self._exchange_soon())

    def everyone(self) -> list[Session]:
        return [*self._others, *self._own.values()]

    def of(self, person: str) -> Sequence[Session]:
        """Invisible ones too. Empty if the person is not connected."""
        return self._by_person.get(person, ())

    def at(self, code: str) -> Sequence[Session]:
        return self._by_table.get(code, ())

    def enter(self, person: Person, place: Place = LOBBY) -> Unsubscribe:
        """`person` is there until the result is called."""
        key = object()

        def describe() -> None:
            who = person.id, person.name, person.is_guest, person.preferences.invisible
            self._set(key, Session(*who, tuple(person.aliases.values()), **place._asdict()))

        def leave() -> None:
            unsubscribe()
            self._set(key, None)

        if person.is_local:
            return lambda: None
        unsubscribe = person.subscribers.add(describe)
        describe()
        return leave

    def share(self) -> None:
        """Trade sessions with the other processes from now on. To be called every few seconds."""
        self._is_sharing = True
        self._exchange_soon()

    def _set(self, key: object, session: Session | None) -> None:
        if session == (old := self._own.get(key)):
            return
        if session:
            self._own[key] = session
        else:
            del self._own[key]
        self._index([old] if old else [], [session] if session else [])
        if self._is_sharing:
            self._exchange_soon()

    def _index(self, gone: Sequence[Session], come: Sequence[Session]) -> None:
        people: set[str] = set()
        for sessions, is_coming in ((gone, False), (come, True)):
            for session in sessions:
                ids = {session.person, *session.aliases}
                people |= ids
                entries = [(self._by_person, it) for it in ids] + [(self._by_table, session.code)]
                for index, key in entries:
                    if is_coming:
                        index.setdefault(key, []).append(session)
                    else:
                        index[key].remove(session)
                        if not index[key]:
                            del index[key]
        self.moved(people, {it.code for it in (*gone, *come)})
        self.subscribers.notify()

    async def _exchange(self) -> None:
        try:
            written, others = await self._stored.own_and_others()
            self._replace_others([*dict.fromkeys(map(_session, others))])
            if (own := [*self._own.values()]) != [*map(_session, written)]:
                await self._stored.put([*map(vars, own)])
                self._bus.tell_others(PresenceChanged())
        except StoreError as error:
            log.debug("Presence waits for the store: %s", error)
        await self._clock.sleep(GATHER_SECONDS)

    def _replace_others(self, others: list[Session]) -> None:
        before, after, self._others = set(self._others), set(others), others
        if before != after:
            self._index([*before - after], [it for it in others if it not in before])


def _session(stored: Mapping[str, Any]) -> Session:
    return from_known_fields(Session, {**stored, "aliases": tuple(stored["aliases"])})
