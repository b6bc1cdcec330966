"""The types of the rules language, and what a value of each is while a game runs.

number: int. truth: bool. text: Text. player: a seat. item: its index within its kind.
list: a tuple. `nothing`: None. effect: the index of its routine.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from backline_rules.diagnostics import Place


@dataclass(frozen=True)
class Simple:
    name: str

    def __str__(self) -> str:
        return self.name


NUMBER = Simple("number")
TRUTH = Simple("truth")
TEXT = Simple("text")
PLAYER = Simple("player")
NOTHING = Simple("nothing")
ONGOING = Simple("ongoing effect")


@dataclass(eq=False)
class Field:
    """Something printed on every item of a kind. It never changes in play."""

    name: str
    type: Type
    place: Place
    """Of its default, if it has one."""
    required: bool = False
    default: Any = None
    """As TOML would give it."""
    low: int | None = None
    high: int | None = None
    values: list[Any] = field(default_factory=list)
    """One for each item of the kind."""
    label: str | None = None
    """What players read in place of its name. An empty one keeps the field from them."""


@dataclass(eq=False)
class Kind:
    """A sort of item, and the type of those items."""

    name: str
    place: Place
    fields: dict[str, Field] = field(default_factory=dict)
    ids: list[str] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    is_generated: bool = False
    """Whether its items come from a declaration, so that nobody would call them cards."""
    is_piece: bool = False
    """Whether each copy is an item of its own."""
    written_ids: list[str] = field(default_factory=list)
    """For each item, its id in TOML, which the copies of a piece share."""
    given: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By each id in TOML, the fields that the game and its mods give it, as TOML has them."""
    literal_texts: dict[int, str] = field(default_factory=dict)
    """For each item whose text is generated, its effects worded statement by statement."""

    def written(self) -> dict[str, int]:
        """Each id that TOML has, and its first item."""
        found: dict[str, int] = {}
        for item, written_id in enumerate(self.written_ids):
            found.setdefault(written_id, item)
        return found

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Kind({self.name})"


@dataclass(frozen=True)
class ListOf:
    of: Type

    def __str__(self) -> str:
        return "list" if self.of == NOTHING else f"list of {self.of}"


@dataclass(frozen=True)
class Per:
    """A value for each item of a kind, or for each number in a range, held in that order."""

    of: Type
    keys: Kind | range

    @property
    def count(self) -> int:
        return len(self.keys.ids if isinstance(self.keys, Kind) else self.keys)

    @property
    def size(self) -> int:
        """How many values it holds in all, as `of` may have keys too."""
        return self.count * (self.of.size if isinstance(self.of, Per) else 1)

    def __str__(self) -> str:
        return f"{self.of} per {self.keys if isinstance(self.keys, Kind) else 'number'}"


@dataclass(frozen=True)
class Effect:
    parameters: tuple[tuple[str, Type], ...] = ()

    def __str__(self) -> str:
        return "effect"


Type = Simple | Kind | ListOf | Per | Effect


def fits(given: Type, wanted: Type) -> bool:
    if given == NOTHING:
        return wanted in (NOTHING, PLAYER) or isinstance(wanted, Kind)
    if isinstance(given, ListOf | Per) and isinstance(wanted, ListOf):
        return given.of == NOTHING or fits(given.of, wanted.of)
    return given == wanted


def common(one: Type, other: Type) -> Type | None:
    """The type that holds values of both, if there is one."""
    if fits(one, other):
        return other
    return one if fits(other, one) else None


def is_choosable(type_: Type) -> bool:
    """Whether its values have ids, as moves and chance outcomes need."""
    return type_ in (NUMBER, PLAYER) or isinstance(type_, Kind)


def described(type_: Type) -> str:
    special = {TRUTH: "true or false", TEXT: "text", NOTHING: "nothing"}
    if isinstance(type_, Simple) and type_ in special:
        return special[type_]
    return f"{'an' if str(type_)[0] in 'aeiou' else 'a'} {type_}"
