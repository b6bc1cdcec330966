"""Asking for a table, and how one is listed."""

from __future__ import annotations

from dataclasses import dataclass, field

from backline_engine.bots import DEFAULT_LEVEL
from backline_engine.messages import Standing
from backline_engine.protocol.common import Options, Status


@dataclass(frozen=True)
class TableRequest:
    game: str
    players: int | None = None
    """Every seat, bots included. None is the fewest that the game and the other fields allow."""
    bots: int = 0
    level: str = DEFAULT_LEVEL
    options: Options = field(default_factory=dict)
    labels: tuple[str, ...] = ("",)
    """One for each person at the visitor's keyboard; an empty one gets a default."""
    first: int | None = None
    """The seat that goes first, or None for a random one. The visitor's seats come first."""
    mods: tuple[str, ...] = ()
    """Their ids, in the order in which they are laid over the game."""
    forced: tuple[str, ...] = ()
    """Items to force into the deal, as `kind.id`."""
    private: bool = False
    """Whether the lobby leaves the table out, so that only its code leads to it."""
    clock: int | None = None
    """The seconds that a person has for a turn, before a bot stands in."""
    hints: bool = True
    rated: bool = False
    """Whether it counts for ratings. Such a table has no hints, whatever `hints` says."""


@dataclass(frozen=True)
class TableSummary:
    code: str
    game: str
    game_name: str
    status: Status
    moves: int
    labels: tuple[str, ...]
    """Of the seats that are taken."""
    open_seats: int
    yours: bool
    your_move: bool
    changed: float = 0
    """The `time.time()` of the last change."""
    mods: tuple[str, ...] = ()
    """Their names."""
    private: bool = False
    clock: int | None = None
    results: tuple[Standing, ...] = ()
    """Best first, once the game is finished. A standing's seat is an index into `labels`."""
    your_place: int | None = None
    verdict: str = ""
    """It is "victory" or "defeat", if all won or lost together."""
    forced: tuple[str, ...] = ()
    """The names of the items that are forced into the deal."""
    authors: tuple[str, ...] = ()
    """Those who will get its record."""
    waiting_for: tuple[str, ...] = ()
    """At one of the visitor's tables, the labels of the people who must move."""
    deadline: float | None = None
    """There too, the `time.monotonic()` at which the visitor's clock runs out, or else the first
    that will."""
    unread: int = 0
    """Others' lines of chat since the visitor last had the table open."""
    rated: bool = False
