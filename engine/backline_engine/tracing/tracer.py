"""Plays a game on a slower machine, which notes all that happens. Other games pay nothing."""

from __future__ import annotations

from collections.abc import Iterator
from operator import itemgetter

from backline_engine.closures.machine import Machine
from backline_engine.closures.menus import BoundMove
from backline_engine.errors import RuleError
from backline_engine.knowledge.masks import value_of
from backline_engine.runtime import layout as at
from backline_engine.runtime.layout import Slots
from backline_engine.runtime.naming import items_in
from backline_engine.tracing.coverage import Coverage, memberships
from backline_engine.tracing.review import Review, Scorekeeper
from backline_rules import limits
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import Read, Variable
from backline_rules.ir.phrases import words_of
from backline_rules.ir.program import Program
from backline_rules.ir.types import Kind, ListOf
from backline_rules.ir.walk import changed_by, variables_in

AT_THE_START = "the start"
_UNTRACED = "long moves"
_LOOK_COST = 20


class Tracer:
    """Sits in a state's TRACER slot, where a traced machine reports to it."""

    def __init__(self, machine: Machine, coverage: Coverage) -> None:
        self.coverage = coverage
        self._machine = machine
        self._program = machine.program
        self._shelves = [
            (slot, ListOf(variable.type) if variable.is_secret_value else variable.type, shown)
            for variable, shown in shelves(self._program)
            for slot in machine.layout.all_slots(variable)
        ]
        """Each slot in which items can be seen, its type, and how many of them."""
        self._last_seen: dict[int, object] = {}
        self._memberships = memberships(self._program)

    def ran(self, s: Slots, pc: int) -> None:
        self.coverage.instructions.add(pc)

    def refused_at(self, pc: int) -> None:
        self.coverage.instructions.add(pc)

    def modified(self, modifier: int) -> None:
        self.coverage.modifiers.add(modifier)

    def chose(self, s: Slots, chosen: BoundMove, offered: list[BoundMove]) -> None:
        coverage, seat = self.coverage, int(s[at.YOU])
        items = {item for option in offered for item in self._named_by(option)}
        coverage.offered.update((seat, item) for item in sorted(items))
        coverage.taken.update((seat, item) for item in sorted(self._named_by(chosen)))
        for slot, type_, shown in self._shelves:
            if (held := s[slot]) is not self._last_seen.get(slot):
                self._last_seen[slot] = held
                seen = [*map(value_of, held[:shown])] if isinstance(type_, ListOf) else held
                coverage.seen.update(items_in(seen, type_))

    def _named_by(self, option: BoundMove) -> set[str]:
        branch, values = option
        items = branch.touches(values)
        groups = (group for item in items for group in self._memberships.get(item, ()))
        return {*items, *groups, *([f"move.{branch.name}"] if branch.name else [])}


class ReviewTracer(Tracer):
    """Also looks at the scores after everything that could have changed them.

    Looking has a budget for each move. Past it, the rest of that move's points go under one name.
    """

    def __init__(self, machine: Machine, review: Review, players: int) -> None:
        super().__init__(machine, review.coverage)
        self._players = players
        self._keeper = Scorekeeper(review, players)
        self._fuel = limits.STEPS
        self._slots: Slots = []
        scored = variables_in(self._program.ranking[0].body)
        self._may_score = {
            pc
            for pc, instruction in enumerate(self._program.code)
            if any(isinstance(it, Read) and it.variable in scored for it in changed_by(instruction))
        }

    def start(self, s: Slots) -> None:
        self._slots = s
        self._keeper.credit(self._scores(s) or [0] * self._players, AT_THE_START)

    def finish(self) -> None:
        self._catch_up()
        self._keeper.end_stretch()

    def chose(self, s: Slots, chosen: BoundMove, offered: list[BoundMove]) -> None:
        self._catch_up()
        super().chose(s, chosen, offered)

    def _catch_up(self) -> None:
        if self._fuel < 0 and (scores := self._scores(self._slots)):
            self._keeper.credit(scores, _UNTRACED)
        self._fuel = limits.STEPS

    def ran(self, s: Slots, pc: int) -> None:
        self.coverage.instructions.add(pc)
        if pc in self._may_score:
            if self._fuel >= 0 and (scores := self._scores(s)) and self._keeper.differs(scores):
                self._keeper.credit(scores, self._source(s, pc))
        elif isinstance(mark := self._machine.code[pc], ir.MarkTurn) and mark.begins:
            self._keeper.end_stretch()

    def _scores(self, s: Slots) -> list[int] | None:
        key, position = self._program.ranking[0], s[:]
        position[at.MOVER] = position[at.TRACER] = None
        self._fuel -= _LOOK_COST + (len(s) >> 7) + self._players * self._machine.cost(key)
        scores = []
        for seat in range(self._players):
            try:
                scores.append(self._machine.evaluate(position, key, seat))
            except RuleError:
                # Halfway through a change, a score may have no value yet.
                return None
            finally:
                self._fuel -= limits.STEPS - position[at.FUEL]
        return scores

    def _source(self, s: Slots, pc: int) -> str:
        named = (source_at(self._machine, it) for it in (pc, *self._calls(s)))
        return min(named, key=itemgetter(0))[1]

    def _calls(self, s: Slots) -> Iterator[int]:
        frame = s[at.FRAME]
        while frame:
            if frame[at.RETURN_TO] > 0:
                yield frame[at.RETURN_TO] - 1
            frame = frame[at.CALLER]


def shelves(program: Program) -> Iterator[tuple[Variable, int | None]]:
    """Each place in which items can be seen, and how many of them if not all."""
    for variable in program.variables:
        holds_items = isinstance(getattr(variable.type, "of", variable.type), Kind)
        if holds_items and (not variable.is_seen_by_nobody or variable.top_face_up):
            yield variable, 1 if variable.is_seen_by_nobody else None


def source_at(machine: Machine, pc: int) -> tuple[int, str]:
    """What points gained at `pc`, or inside its call, are for. The lowest rank names them best."""
    if credit := machine.code[pc].credit:
        return 0, credit
    if not (routine := machine.compiled.graph.routine_at[pc]):
        return 3, ""
    if routine.printed_on:
        return 1, words_of(str(routine.printed_on.type))
    return 2, words_of(routine.name.removeprefix("when "))
