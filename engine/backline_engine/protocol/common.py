"""What every part of the protocol shares."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

from backline_engine.game import Game
from backline_rules.content.manifest import ModManifest, OptionValue

LABEL_LIMIT = 16
CHAT_LIMIT = 200
NOTE_LIMIT = 300
SHORTEST_CLOCK, LONGEST_CLOCK = 5, 14 * 24 * 3600

Status = Literal["waiting", "playing", "finished", "stopped"]
Options = Mapping[str, OptionValue]
Unsubscribe = Callable[[], object]


class Refused(Exception):
    """A request changed nothing. The message is one line that tells the player why."""


def author_of(content_id: str) -> str:
    """Who sent a game or mod to the server, as its id is then AUTHOR/FOLDER. Otherwise empty."""
    return content_id.rpartition("/")[0]


_authors: WeakKeyDictionary[Game, tuple[str, ...]] = WeakKeyDictionary()


def authors_of(game: Game) -> tuple[str, ...]:
    """Those who get the record of a table of `game`, and its notes."""
    if (authors := _authors.get(game)) is None:
        names = filter(None, (author_of(it.name) for it in game.sources))
        authors = _authors[game] = tuple(dict.fromkeys(names))
    return authors


def credited(content: Game | ModManifest) -> str:
    """Its name, and its author's, so that an upload cannot pass for the server's own."""
    author = author_of(content.id)
    return f"{content.name} (by {author})" if author else content.name


@dataclass(frozen=True)
class Preferences:
    """A player's own settings. An account keeps them; a guest's last for the visit."""

    theme: Literal["dark", "light", "mono"] = "dark"
    ascii: bool = False
    moments: bool = True
    """Whether brief animations are shown."""
    bell: bool = True
    pace: Literal["slow", "normal", "fast"] = "normal"
    """A table's bots move at the slowest pace that anyone seated and present asks for."""
    invisible: bool = False
    """Whether others are kept from seeing that they are online."""
