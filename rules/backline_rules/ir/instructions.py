"""The flat instruction list that rules compile to. Running it is the engine's business."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from backline_rules.diagnostics import Place
from backline_rules.ir.expressions import Const, Expr, Local, Read
from backline_rules.ir.types import Effect

NO_PICK = "nothing"
"""The id of the move that picks nothing. It is a reserved word, so no item has it."""


@dataclass(eq=False)
class Label:
    """A position in the instruction list."""

    at: int = -1


@dataclass(eq=False)
class Routine:
    """A procedure, an effect, a trigger, or the list of an event's triggers."""

    name: str
    place: Place
    parameters: tuple[Local, ...] = ()
    locals: list[Local] = field(default_factory=list)
    """Beside its parameters, the values that it keeps from one instruction to the next."""
    entry: Label = field(default_factory=Label)
    length: int = 0
    effect: Effect | None = None
    """Its type, if an item's field holds it."""
    printed_on: Const | None = None
    """The item whose effect or trigger this is."""
    is_event: bool = False
    text: str = ""
    short_text: str = ""
    literal_text: str = ""
    """Worded statement by statement."""

    @property
    def body(self) -> range:
        return range(self.entry.at, self.entry.at + self.length)


@dataclass(eq=False)
class Placed:
    place: Place
    credit: str = field(default="", kw_only=True)
    """What any points that this gives or takes are put down to."""


@dataclass(eq=False)
class Assign(Placed):
    target: Local | Read
    value: Expr
    until: Label | None = None
    """If this sets `you` for a block, the end of the block."""


@dataclass(eq=False)
class Adjust(Placed):
    how: Literal["gain", "lose", "pay"]
    counter: Local | Read
    amount: Expr


@dataclass(eq=False)
class Transfer(Placed):
    """Takes `what` from `source` and puts it in `target`. Either may be outside the game."""

    how: Literal["these", "all", "top", "entry"]
    what: Expr | None
    """A list for "these", how many for "top", and a position for "entry"."""
    source: Read | None
    target: Read | None
    on_top: bool = False


@dataclass(eq=False)
class Shuffle(Placed):
    pile: Read


@dataclass(eq=False)
class Roll(Placed):
    result: Local
    faces: Expr
    times: Expr | None


@dataclass(eq=False)
class Branch:
    """One line of a menu. It makes a move for each way to fill its bindings."""

    name: str | None
    bindings: tuple[tuple[Local, Expr], ...]
    where: Expr | None
    label: Expr
    target: Label
    amounts: Expr | None = None
    """If given, the one binding takes several values at once: any of these many."""
    is_last_resort: bool = False
    """Offered only if the line above, and any that it stands in for, has no move."""
    is_automatic: bool = False
    """Taken without asking if no other line has a move, and otherwise not offered."""


@dataclass(eq=False)
class Choose(Placed):
    prompt: Expr
    branches: list[Branch]


@dataclass(eq=False)
class Require(Placed):
    condition: Expr
    reason: Expr


@dataclass(eq=False)
class Jump(Placed):
    target: Label
    unless: Expr | None = None


@dataclass(eq=False)
class Next(Placed):
    """Sets `each` to the entry of `values` at `position` and counts on, or jumps to `done`."""

    each: Local
    values: Local
    position: Local
    done: Label


@dataclass(eq=False)
class Call(Placed):
    callee: Routine | Expr
    arguments: tuple[Expr, ...] = ()
    if_possible: bool = False
    """Whether it is passed over if look-ahead finds that it cannot be completed."""


@dataclass(eq=False)
class Return(Placed):
    pass


@dataclass(eq=False)
class MarkTurn(Placed):
    """The start of `you`'s turn, or its end. Look-ahead goes no further than either."""

    begins: bool


@dataclass(eq=False)
class Say(Placed):
    text: Expr
    only_to: Expr | None = None
    moment: str = ""
    values: tuple[Expr, ...] = ()
    """The moment's."""


@dataclass(eq=False)
class EndGame(Placed):
    verdict: Literal["", "victory", "defeat"] = ""
    """With none, the ranking says who wins."""
    whose: Expr | None = None
    """The players whose verdict it is, the rest getting the opposite. None is everyone."""
    reason: Expr | None = None


@dataclass(eq=False)
class Reveal(Placed):
    what: Expr
    to: Expr | None
    """A list of players. None is everyone, spectators too."""


@dataclass(eq=False)
class Gather(Placed):
    """Waits for sealed answers from `players`. A loop follows, which runs the block for each."""

    players: Local
    block: Label
    idle: Label
    """A choice of one move, for a player who has none to make but must not be seen to."""
    leads_to_choice: frozenset[int] = frozenset()
    """The instructions of the block, and of all that it runs, from which a choice may follow."""


@dataclass(eq=False)
class EndAnswer(Placed):
    """The end of one player's run of a Gather's block. Look-ahead goes no further."""


Change = Assign | Adjust | Transfer | Shuffle | Roll
Instruction = (
    Change
    | Choose
    | Require
    | Jump
    | Next
    | Call
    | Return
    | MarkTurn
    | Say
    | EndGame
    | Reveal
    | Gather
    | EndAnswer
)
"""Every pass matches on all of these, so mypy names each place that a new one must reach."""
