"""Where each value lives in a state's flat list of slots.

Every slot but CHANCE holds an immutable value, so copying the list clones a game at any point.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from operator import itemgetter
from threading import RLock
from typing import Any, Final

from backline_rules.ir import expressions
from backline_rules.ir.expressions import Expr, Local, Query, Variable
from backline_rules.ir.instructions import Reveal, Routine
from backline_rules.ir.program import (
    DECIDING,
    GAME_OVER,
    PLAYERS,
    SEATS,
    VIEWER,
    WAITING_FOR,
    WINNERS,
    Program,
)
from backline_rules.ir.types import Kind, Per
from backline_rules.ir.walk import entry_type, expressions_of, formula_of, within
from backline_rules.screen.inputs import inputs_of

Slots = list[Any]
Value = Callable[[Slots], Any]
Closure = Callable[[Slots], int]

YOU: Final = 0
PC: Final = 1
"""The `choose` that play waits at, or one of the negative numbers below."""
FRAME: Final = 2
"""The newest call."""
FUEL: Final = 3
LOG_FUEL: Final = 4
"""Writing the log has a budget of its own, so that it never uses up a move's."""
CHANCE: Final = 5
HISTORY: Final = 6
"""The record's steps, newest first, as nested (step, earlier, count). A move may have its
BoundMove after these. None in a sample."""
LOG: Final = 7
"""As log.py keeps it. None if nobody will read it."""
TRACER: Final = 8
MOVER: Final = 9
"""The seat whose move is being carried out or tried out. None between moves."""
LOOKING_AHEAD: Final = 10
"""Whether that move is only being tried out."""
PEEKED: Final = 11
"""Whether anything depended on a secret since this was last cleared."""
EXPOSED: Final = 12
"""What the last move brought to light: 0, REVEALED or SURPRISED."""
ZERO: Final = 13
"""Always 0, so that a fixed slot can be found in the same way as a player's."""
TURN: Final = 14
TURN_SEAT: Final = 15
SEAT_NAMES: Final = 16
PUBLIC_REGISTERS: Final = slice(TURN, SEAT_NAMES + 1)
# The rest are explained in knowledge/masks.py.
SERIAL: Final = 17
POOLS: Final = 18
BURIED: Final = 19
GUESSES: Final = 20
SHOWN: Final = 21
ANSWERS: Final = 22
"""While several decide at once, their answers so far: see closures/gathering.py. Otherwise ()."""
ENDING: Final = 23
"""How the rules ended the game, if they said more than that it is over."""
KNOWN_TO_ALL: Final = 24
KNOWN_TO: Final = 25
"""The first of one slot for each seat."""

REVEALED: Final = 1
SURPRISED: Final = 3

WAITING: Final = -1
OVER: Final = -2
HALTED: Final = -3
"""Stopped short: by look-ahead, by a broken rule, or at the end of something run on its own."""
GATHERING: Final = -4
REFUSED: Final = -5
"""A step that refuses a move returns this, less its own position."""

# A frame is a plain tuple, which is quicker to make than a named one.
RETURN_TO: Final = 0
SAVED_LOCALS: Final = 1
"""The callee's, if it was running already."""
CALLER: Final = 2
DEPTH: Final = 3
MAY_FAIL_AFTER: Final = 4
"""Whether a requirement may still fail after returning."""
BOTTOM_FRAME: Final = (HALTED, (), None, 0, False)


class Layout:
    def __init__(self, program: Program) -> None:
        self.compiling = RLock()
        """Held while anything is compiled, as tables in several threads share one game."""
        self.seats = program.most_seats
        self.size = KNOWN_TO + self.seats
        self._slots: dict[Local | Variable, int] = {expressions.YOU: YOU}
        self._extents: dict[Variable, tuple[range, int]] = {}
        self.readers: dict[object, tuple[Callable[[Slots], object], bool]] = {}
        """What `reader` has given, for those who cannot spare the call."""
        for local in (PLAYERS, SEATS, *program.options.values()):
            self.slot(local)
        for scripted in program.scripted_seats:
            self.slot(scripted.seat)
        self.variables = program.variables
        self.secret_zones = [variable for variable in program.variables if variable.secret]
        """A secret value is kept as a zone of one card, so it is among these."""
        self.hideable_states = {
            kind: own
            for kind in dict.fromkeys(entry_type(it.type) for it in self.secret_zones)
            if isinstance(kind, Kind) and kind.is_piece
            if (own := [it for it in program.variables if it.owner is kind and not it.secret])
        }
        """For each kind of piece that can lie in a secret place, what is hidden with it there."""
        self.hides_who_knows = any(
            it.is_secret_value or it.seen_by == "team" for it in self.secret_zones
        ) or any(isinstance(it, Reveal) for it in program.code)
        """Whether what one seat knows may itself be a secret from the others."""
        self._add_variables([variable for variable in program.variables if not variable.secret])
        self.public = slice(KNOWN_TO + self.seats, self.size)
        self._add_variables(self.secret_zones)
        self.secret = slice(self.public.stop, self.size)
        self.locals: dict[Routine, slice] = {}
        first_local = self.size
        for routine in program.routines:
            start = self.size
            for local in (*routine.parameters, *routine.locals):
                self.slot(local)
            self.locals[routine] = slice(start, self.size)
        self.all_locals = slice(first_local, self.size)
        self._add_scratch(
            [
                *(expr for instruction in program.code for expr in expressions_of(instruction)),
                *(variable.high for variable in program.variables if variable.high),
                *(it.body for it in (*program.ranking, program.worth, program.team) if it),
            ]
        )
        self.size_in_play = self.size
        """Names that only screens and checks use come after these slots, and are not cloned."""

    def _add_variables(self, variables: list[Variable]) -> None:
        for variable in variables:
            self._slots[variable] = self.size
            self.size += self.owners(variable) * self.width(variable)
            self._extents[variable] = range(self._slots[variable], self.size), self.width(variable)

    def _add_scratch(self, exprs: Iterable[Expr]) -> None:
        """Steps are compiled when first run, and must find their slots in every state."""
        for part in within(*exprs):
            if isinstance(part, Local):
                self.slot(part)
            elif isinstance(part, Query):
                self.slot(part.each)
            elif formula := formula_of(part):
                for parameter in formula.parameters:
                    self.slot(parameter)

    def slot(self, named: Local | Variable) -> int:
        """A variable's first slot. A name that has none yet is given one."""
        if named not in self._slots:
            with self.compiling:
                if self._slots.setdefault(named, self.size) == self.size:
                    self.size += 1
        return self._slots[named]

    @cached_property
    def outside_names(self) -> list[int]:
        """The slots of `viewer`, `deciding`, `waiting_for`, `game_over` and `winners`."""
        return [*map(self.slot, (VIEWER, DECIDING, WAITING_FOR, GAME_OVER, WINNERS))]

    def make_room(self, s: Slots) -> None:
        """Names used only by screens and scenarios get slots after a game's own."""
        s += [None] * (self.size - len(s))

    def owners(self, variable: Variable) -> int:
        if isinstance(variable.owner, Kind):
            return len(variable.owner.ids)
        return self.seats if variable.owner == "player" else 1

    def width(self, variable: Variable) -> int:
        """How many slots each owner has."""
        whole = variable.whole_type
        return whole.size if isinstance(whole, Per) else 1

    def slots_of(self, variable: Variable, owner: int) -> range:
        slots, width = self._extents[variable]
        return slots[owner * width : (owner + 1) * width]

    def all_slots(self, variable: Variable) -> range:
        return self._extents[variable][0]

    def reader(self, part: object, you: int) -> tuple[Callable[[Slots], object], bool]:
        """Copies all that a part of a screen reads in one step. With it, whether it uses `you`."""
        if (found := self.readers.get((part, you))) is None:
            named, own, uses_you = inputs_of(part)
            spans = [self.all_slots(it) for it in named if isinstance(it, Variable)]
            spans += [self.slots_of(it, you) for it in own]
            parts = [it.start if len(it) == 1 else slice(it.start, it.stop) for it in spans]
            parts += [self.slot(it) for it in named if isinstance(it, Local)]
            found = self.readers[part, you] = itemgetter(ZERO, *parts), uses_you
        return found
