"""Works out what a viewer has a right to know, from the rules' declarations alone.

It reads `seen by`, `reveal`, `tell` and what a player chooses among. It uses neither the engine's
masks nor its views, as those are what it helps to check.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache, lru_cache
from typing import Any, NamedTuple

from backline_engine.chance import Chance
from backline_engine.closures.gathering import Gatherer
from backline_engine.closures.machine import Machine
from backline_engine.closures.steps.compiler import Mode, StepCompiler
from backline_engine.errors import RuleError
from backline_engine.knowledge.masks import cards_in
from backline_engine.runtime.faults import BREAKDOWNS
from backline_engine.runtime.layout import CHANCE, FUEL, HISTORY, MOVER, PC, Closure, Slots
from backline_engine.state import State
from backline_rules import limits
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import Expr, Local, Read, Variable
from backline_rules.ir.program import PLAYERS
from backline_rules.ir.types import Per, Type
from backline_rules.ir.walk import entry_type, named_in


class Event(NamedTuple):
    instruction: ir.Instruction
    slots: Slots
    """The position just after it."""


class Run(NamedTuple):
    """One move, or set-up."""

    before: State
    events: list[Event]
    after: State


def outcome_of(event: Event) -> Sequence[int]:
    """Of a roll or a shuffle."""
    (_, outcome), _, _ = event.slots[HISTORY]
    return tuple(outcome)


class _WatchedSteps(StepCompiler):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine.compiled, Mode.LOGGED, machine.ahead.attempt)
        self.events: list[Event] = []

    def _step_for(self, at: int) -> Closure:
        step, instruction = super()._step_for(at), self.instruction_at(at)
        match instruction:
            case ir.Assign(target=Local()) | ir.Adjust(counter=Local()):
                return step
        if not isinstance(instruction, ir.Change | ir.Say | ir.Reveal):
            return step

        def watched(s: Slots) -> int:
            after = step(s)
            self.events.append(Event(instruction, s[:]))
            return after

        return watched


class Witness:
    def __init__(self, machine: Machine) -> None:
        self._layout, self._steps = machine.layout, _WatchedSteps(machine)
        self._gatherer = Gatherer(machine.compiled, self._steps)
        self._machine = copy(machine)
        self._machine.logged = self._steps
        self._compiled = cache(machine.evaluator.compile)
        layout = machine.layout
        self.places = [
            (slot, variable, (slot - layout.slot(variable)) // layout.width(variable))
            for variable in layout.secret_zones
            for slot in layout.all_slots(variable)
        ]
        """Each secret slot, with its variable and its owner."""
        self.values = [slot for slot, variable, _ in self.places if variable.is_secret_value]
        self._has_teams = any(it.seen_by == "team" for it in layout.secret_zones)
        self._secret_types = {entry_type(it.type) for it in layout.secret_zones}

    def watch(self, before: State, act: Callable[[State], None], chance: Chance | None) -> Run:
        """Does `act` to a clone of a logged game."""
        after = before.clone()
        after.slots[CHANCE] = chance or after.slots[CHANCE]
        after.machine, self._steps.events = self._machine, []
        act(after)
        after.machine = before.machine
        return Run(before, self._steps.events, after)

    def shown(self, run: Run, viewer: int | None) -> list[Any]:
        """All that `run` lets `viewer` know, but for what is merely said or asked."""
        shown = [*self._shown_by(run.events, run.before.slots, viewer)]
        if viewer is not None and viewer in run.after.deciding:
            s = run.after.slots
            if run.after.sealed:
                self._steps.events = []
                start, s = s, self._gatherer.waiting(s, viewer)
                shown += self._shown_by(self._steps.events, start, viewer)
            choice = self._machine.code[s[PC]]
            for line in choice.branches if isinstance(choice, ir.Choose) else ():
                if any(entry_type(it.type) in self._secret_types for it, _ in line.bindings):
                    shown += self._located(s, tuple(self._offered(s[:], line.bindings)))
        return shown

    def open_slots(self, type_: Type) -> Iterator[int]:
        """Those that all can see, and that hold one or more of `type_`."""
        for variable in self._machine.program.variables:
            if not variable.secret and entry_type(variable.type) == type_:
                yield from self._layout.all_slots(variable)

    def value(self, expr: Expr, s: Slots) -> Any:
        """None if it cannot be worked out there."""
        s = s[:]
        s[FUEL], s[MOVER] = limits.STEPS, None
        try:
            return self._compiled(expr)(s)
        except BREAKDOWNS:
            return None

    def _shown_by(self, events: list[Event], start: Slots, viewer: int | None) -> Iterator[Any]:
        public, secret = self._layout.public, self._layout.secret
        last, in_sight = start, self.in_sight(start, viewer)
        for instruction, s in events:
            match instruction:
                case ir.Say(only_to=reader, text=text):
                    if reader and viewer is not None and self.value(reader, s) == viewer:
                        yield [self.value(text, s)]
                        yield from self._located(
                            s, tuple(self.value(it, s) for it in named_in(text))
                        )
                case ir.Reveal(to=to, what=what):
                    if not to or viewer in (self.value(to, s) or ()):
                        yield from self._revealed(what, s)
                case _:
                    if s[public] != last[public]:
                        yield s[public]
                    is_changed = self._has_teams or s[secret] != last[secret]
                    if is_changed and in_sight != (in_sight := self.in_sight(s, viewer)):
                        yield in_sight
                    last = s

    def in_sight(self, s: Slots, viewer: int | None) -> tuple[Any, ...]:
        """For each secret slot, its cards or else their number."""
        mates = self._team(s, viewer) if self._has_teams and viewer is not None else [viewer]
        return tuple(
            [
                s[slot]
                if viewer is not None and _sees(variable, owner, viewer, mates)
                else (len(s[slot]), *s[slot][: variable.top_face_up])
                for slot, variable, owner in self.places
            ]
        )

    def _team(self, s: Slots, viewer: int) -> Sequence[int | None]:
        s, team, teams = s[:], self._machine.program.team, {}
        s[MOVER] = None
        for seat in s[self._layout.slot(PLAYERS)]:
            try:
                teams[seat] = team and self._machine.evaluate(s, team, seat)
            except RuleError:
                teams[seat] = None
        own = teams[viewer]
        return [viewer] if own is None else [seat for seat in teams if teams[seat] == own]

    def _revealed(self, what: Expr, s: Slots) -> Iterator[Any]:
        if isinstance(what, Read) and what.variable.is_secret_value:
            there = s[:]
            there[FUEL], there[MOVER] = limits.STEPS, None
            first = self._machine.evaluator.address(what)(there)
            yield first, *s[first : first + (what.type.size if isinstance(what.type, Per) else 1)]
        else:
            yield (value := self.value(what, s))
            yield from self._located(s, value)

    def _offered(self, s: Slots, bindings: Sequence[tuple[Local, Expr]]) -> Iterator[Any]:
        (name, source), *rest = bindings
        yield (values := self.value(source, s) or ())
        for s[self._layout.slot(name)] in values if rest else ():
            yield from self._offered(s, rest)

    def _located(self, s: Slots, value: Any) -> Iterator[Any]:
        """The secret cards in `value`. Whoever is shown one also sees where it lies."""
        if not (cards := cards_in(value)):
            return
        yield tuple(cards)
        serials = {card.serial for card in cards}
        for slot, variable, _ in self.places:
            for at, card in enumerate(s[slot]):
                if card.serial in serials:
                    yield slot, at if variable.zone == "pile" else 0, card


@lru_cache(maxsize=4)
def witness_of(machine: Machine) -> Witness:
    return Witness(machine)


def _sees(variable: Variable, owner: int, viewer: int, mates: Sequence[int | None]) -> bool:
    match variable.seen_by:
        case "owner":
            return owner == viewer
        case "others":
            return owner != viewer
        case "team":
            return owner in mates
    return False
