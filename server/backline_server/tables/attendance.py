"""Who is looking at a table, and where its other players are."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from backline_server.presence import Presence


class Attendance(NamedTuple):
    present: frozenset[str] = frozenset()
    """The seated people who have the table open."""
    elsewhere: Mapping[str, Literal["lobby", "table"]] = {}
    watchers: int = 0
    spectators: tuple[str, ...] = ()


def attendance(presence: Presence, code: str, seated: Sequence[str]) -> Attendance:
    present: set[str] = set()
    watchers = {}
    for session in presence.at(code):
        if own := {session.person, *session.aliases}.intersection(seated):
            present |= own
        else:
            watchers[session.person] = session
    elsewhere: dict[str, Literal["lobby", "table"]] = {}
    for person in set(seated) - present:
        if visible := [it for it in presence.of(person) if not it.invisible]:
            elsewhere[person] = "table" if any(it.code for it in visible) else "lobby"
    names = (it.name + " (guest)" * it.guest for it in watchers.values() if not it.invisible)
    return Attendance(frozenset(present), elsewhere, len(watchers), tuple(sorted(names)))
