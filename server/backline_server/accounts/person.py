"""Who a visitor is."""

import asyncio
from dataclasses import dataclass, field

from backline_engine.protocol import Preferences
from backline_server.subscribers import Subscribers

HOW_TO_HAVE_AN_ACCOUNT = "Connect with an SSH key to have one, or link a browser to yours."


def muted_as(person: str) -> str:
    """A guest over SSH is somebody new at each connection. So their id begins with a mark of
    their address and a dot, and a mute is on all who have that mark."""
    return person.partition(".")[0]


@dataclass(eq=False)
class Person:
    """Somebody who is connected. All the sessions of one account share one."""

    id: str
    name: str
    is_guest: bool
    is_local: bool = False
    browser_key: str = ""
    """Of a guest in a browser, which a link code can make a key of an account."""
    preferences: Preferences = field(default_factory=Preferences)
    learned: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each game with a guide that they have begun or passed over, the chapters done."""
    muted: tuple[str, ...] = ()
    """The ids of the people whose chat they do not see."""
    aliases: dict[str, str] = field(default_factory=dict)
    """For each table that a guest came back to by ticket, the id that they first sat down with."""
    subscribers: Subscribers = field(default_factory=Subscribers)
    seat_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held from counting their tables to taking a seat at one more."""

    @property
    def ids(self) -> set[str]:
        return {self.id, *self.aliases.values()} if self.aliases else {self.id}

    def has_muted(self, other: str | None) -> bool:
        if not (other and self.muted) or other in self.ids:
            return False
        return muted_as(other) in map(muted_as, self.muted)

    def id_at(self, code: str) -> str:
        return self.aliases.get(code, self.id)
