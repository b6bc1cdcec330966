"""What is published about tables, and about the games on offer."""

from dataclasses import dataclass

from backline_server.bus import Message


@dataclass(frozen=True)
class TableChanged(Message):
    """Its stored listing has another status, other seats, or others who must move."""

    code: str
    people: tuple[str, ...] = ()
    """Those who sit there, or did until this change."""
    seating_changed: bool = True
    """False if only the turn has passed, which other people's lobbies need not show."""


@dataclass(frozen=True)
class TableWritten(Message):
    """Another process has added to its journal or its chat, or has taken it over."""

    code: str
    clock_moved: bool = False


@dataclass(frozen=True)
class OffersChanged(Message):
    """A game or a mod has come, gone or been edited."""


@dataclass(frozen=True)
class ChatChanged(Message):
    """Something was said at a table, or one of `people` has read it."""

    code: str
    people: tuple[str, ...] = ()


@dataclass(frozen=True)
class Told(Message):
    """A passing word for one person's banner, unless they have muted `sender`. It is not kept."""

    person: str
    sender: str
    text: str
    code: str = ""
    """The table that it leads to."""
