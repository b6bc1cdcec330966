"""Checked expressions, and the places that they read. None of them changes anything."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from backline_rules.diagnostics import Place
from backline_rules.ir.boards import Board
from backline_rules.ir.phrases import Phrase
from backline_rules.ir.types import PLAYER, Kind, Per, Type


@dataclass(eq=False)
class Typed:
    type: Type


@dataclass(eq=False)
class Local(Typed):
    """A named value that is not part of the position: a parameter, a loop's item, an option."""

    name: str


YOU = Local(PLAYER, "you")


@dataclass(eq=False)
class Variable:
    """A part of the position."""

    name: str
    label: str
    place: Place
    owner: Kind | Literal["player", "table"]
    type: Type
    """Of one value: a `number per location` has the type number, and keys."""
    keys: Kind | range | None = None
    """With two `per`s, these number every pair of keys, and `key_pair` has the two."""
    key_pair: tuple[Kind | range, Kind | range] | None = None
    initial: Any = None
    low: int | None = None
    high: Expr | None = None
    extra_is_lost: bool = False
    shown_as: Phrase | None = None
    zone: Literal["pile", "group"] | None = None
    capacity: int | None = None
    seen_by: Literal["everyone", "owner", "others", "team", "nobody"] = "everyone"
    top_face_up: bool = False
    in_force: bool = False

    @property
    def secret(self) -> bool:
        return self.seen_by != "everyone"

    @property
    def is_secret_value(self) -> bool:
        """Whether it is a secret that is no zone: one number, truth, player or item."""
        return self.secret and not self.zone

    @property
    def is_seen_by_owner(self) -> bool:
        return self.seen_by in ("everyone", "owner", "team")

    @property
    def is_seen_by_nobody(self) -> bool:
        return self.seen_by == "nobody"

    @property
    def whole_type(self) -> Type:
        if self.key_pair:
            return Per(Per(self.type, self.key_pair[1]), self.key_pair[0])
        return self.type if self.keys is None else Per(self.type, self.keys)


@dataclass(eq=False)
class Const(Typed):
    value: Any


@dataclass(eq=False)
class Read(Typed):
    """A variable's value; with keys but no `key`, its values for every key.

    With two `per`s and only the first key, `key` is that of the first value in the row.
    """

    variable: Variable
    owner: Expr | None
    key: Expr | None = None


@dataclass(eq=False)
class Outline(Typed):
    """What can be told of a place without looking into it. "seen" is for screens."""

    part: Literal["size", "top", "seen"]
    zone: Read


@dataclass(eq=False)
class Printed(Typed):
    """A field of an item."""

    values: list[Any]
    item: Expr


@dataclass(eq=False)
class Operation(Typed):
    name: str
    operands: tuple[Expr, ...]


@dataclass(eq=False)
class Query(Typed):
    each: Local
    source: Expr
    where: Expr | None = None
    order: tuple[Expr, ...] = ()
    select: Expr | None = None


@dataclass(eq=False)
class Formula:
    name: str
    parameters: tuple[Local, ...]
    body: Expr
    """With every `change` to it added on."""


@dataclass(eq=False)
class Apply(Typed):
    formula: Formula
    arguments: tuple[Expr, ...]
    player: Expr | None = None
    """Who is `you` inside the formula, if that is someone else."""


@dataclass(eq=False)
class Pairs(Typed):
    """The most pairs that two lists can make, with each entry in one pair at most."""

    left: Expr
    right: Expr
    test: Formula


@dataclass(eq=False)
class Spatial(Typed):
    """A built-in function over a grid or a map."""

    name: str
    board: Board
    size: tuple[Expr, ...]
    """The grid's columns and rows, if options decide them."""
    operands: tuple[Expr, ...]
    through: Expr | None = None
    """The places, or the links, that a way may take."""
    way: Formula | None = None
    """Says the same of one place, two places or a link; or gives the cost of going there."""


@dataclass(eq=False)
class Modifier(Typed):
    """The amount of a `change`, where it applies."""

    amount: Expr
    number: int
    """Its place in the program's list of modifiers."""


@dataclass(eq=False)
class Shown(Typed):
    """A value as text."""

    value: Expr
    form: str = ""
    """"", "short" or "glyph"."""


Expr = (
    Local
    | Const
    | Read
    | Outline
    | Printed
    | Operation
    | Query
    | Apply
    | Pairs
    | Spatial
    | Modifier
    | Shown
)
"""Every pass matches on all of these, so mypy names each place that a new one must reach."""


@dataclass(eq=False)
class Snippet:
    """An expression that stands alone, as on a screen, and the names that it is given."""

    parameters: tuple[Local, ...]
    body: Expr
    place: Place

    @property
    def type(self) -> Type:
        return self.body.type
