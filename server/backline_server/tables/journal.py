"""The entries of a table's journal. `seating.py` has what they add up to.

A journal only grows: taking a move back is an entry too. Stored journals hold the kinds' and
fields' names, so never rename one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from backline_server.known_fields import from_known_fields

Mover = Literal["person", "bot", "rules"]


@dataclass(frozen=True)
class Sit:
    """A person or a bot takes a seat, from whoever had it."""

    seat: int
    label: str
    name: str
    """The person's name, or the bot's level."""
    person: str | None = None
    ticket: str = ""


@dataclass(frozen=True)
class Vacate:
    seat: int
    barred: bool = False
    """Whether the host removed its person, who may then not sit down again."""


@dataclass(frozen=True)
class Rename:
    seat: int
    label: str


@dataclass(frozen=True)
class ChooseFirst:
    seat: int | None


@dataclass(frozen=True)
class Start:
    """The seats turn so that `first` becomes seat 0, and set-up's chance is drawn."""

    first: int
    steps: Sequence[Any]

    @property
    def moves(self) -> int:
        """A table that carries on from another, under edited rules, starts with its moves made."""
        return sum(isinstance(step, str) for step in self.steps)


@dataclass(frozen=True)
class Move:
    """`steps` is the move's id, then the chance outcomes that followed from it.

    The move that ends a simultaneous decision has everyone's answers in place of its own id.
    """

    seat: int
    by: Mover
    steps: Sequence[Any]
    turn: int
    revealed: bool
    """Whether it met chance or showed something hidden, so that it cannot be taken back."""
    lines: Sequence[int] = ()
    """How many public lines the log had before it, and after. Release 0.1.0 noted none."""
    stood_in: Sequence[int] = ()
    """The people's seats for which a bot made this move, or one of its answers."""


@dataclass(frozen=True)
class Seal:
    """A move of a seat's answer to a simultaneous decision, which still waits for more."""

    seat: int
    by: Mover
    move: str


@dataclass(frozen=True)
class Withdraw:
    """A seat takes back all that it has sealed."""

    seat: int


@dataclass(frozen=True)
class Undo:
    keep: int
    """How many moves still stand."""


@dataclass(frozen=True)
class StandIn:
    """A bot plays for the seat's person."""

    seat: int
    why: Literal["left", "clock", "host", "banned"]


@dataclass(frozen=True)
class Return:
    seat: int


@dataclass(frozen=True)
class Miss:
    """The seat's time ran out. A bot plays for its person until `MissOver`."""

    seat: int


@dataclass(frozen=True)
class MissOver:
    seat: int


@dataclass(frozen=True)
class Resign:
    seat: int
    no_rivals: bool = False
    """All play against the game. It goes on while a person is left, and is lost if none is."""


@dataclass(frozen=True)
class RematchAnswer:
    """The first to accept is the one who offers it. An answer can be changed."""

    seat: int
    accepts: bool


@dataclass(frozen=True)
class Rematch:
    seat: int
    code: str


@dataclass(frozen=True)
class Stop:
    problem: str


# These leave every choice meaning what it did, so they must not make a move on its way stale.
Aside = Rename | StandIn | Return | Miss | MissOver | Resign | RematchAnswer | Rematch
# Even how many there are of these is a secret of their seat.
Private = Seal | Withdraw
Entry = Sit | Vacate | ChooseFirst | Start | Move | Undo | Stop | Aside | Private
_KINDS: dict[str, type[Entry]] = {kind.__name__: kind for kind in get_args(Entry)}


class UnknownKind(Exception):
    """A later release wrote the entry."""


def to_json(entry: Entry) -> dict[str, Any]:
    return {"kind": type(entry).__name__, **vars(entry)}


def from_json(data: Mapping[str, Any]) -> Entry:
    if data["kind"] not in _KINDS:
        raise UnknownKind
    return from_known_fields(_KINDS[data["kind"]], data)
