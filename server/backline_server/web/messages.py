"""What the page sends: JSON, beginning with a `Hello`. `page/connection.js` is the other end.

The server answers with a terminal's bytes in binary messages, and with JSON objects in text ones.
"""

import json
from dataclasses import dataclass, field, fields
from typing import Any, get_type_hints


class BadMessage(Exception):
    """No version of the page sends this."""


@dataclass(frozen=True)
class Size:
    columns: int
    rows: int


@dataclass(frozen=True)
class Hello(Size):
    table: str = ""
    """The code in the page's address."""
    returning: bool = False
    """Whether this tab was at that table already, and so asks for no new seat."""
    ticket: str = ""
    """If that is how it came by its seat."""
    agree: bool = False
    """Whether the player has agreed that an author gets the game."""
    link_code: str = ""
    guest: dict = field(default_factory=dict)  # type: ignore[type-arg]
    """A guest's name and settings, which their browser keeps."""


@dataclass(frozen=True)
class Keys:
    text: str


@dataclass(frozen=True)
class Line:
    """Written with a phone's own keyboard, for whatever on the screen is asking for text."""

    text: str


@dataclass(frozen=True)
class Ping:
    """A page that has slept cannot otherwise tell whether its connection lives."""


Message = Hello | Size | Keys | Line | Ping
_KINDS = {kind.__name__.lower(): kind for kind in (Hello, Size, Keys, Line, Ping)}
_TYPES = {kind: get_type_hints(kind) for kind in _KINDS.values()}


def parse(text: str) -> Message:
    """The page may be of a later release. So unknown fields are passed over, and a message of an
    unknown kind only shows that the page is alive."""
    try:
        sent: dict[str, Any] = json.loads(text)
        kind = _KINDS.get(sent["type"], Ping)
        given = {it.name: sent[it.name] for it in fields(kind) if it.name in sent}
        if any(type(value) is not _TYPES[kind][name] for name, value in given.items()):
            raise BadMessage
        message: Message = kind(**given)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise BadMessage from None
    return message
