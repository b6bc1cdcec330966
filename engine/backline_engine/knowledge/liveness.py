"""Which names the rules still need at each point, and which may hold a card of a secret zone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, assert_never

from backline_engine.knowledge.masks import Hidden, cards_in
from backline_engine.runtime.layout import CALLER, FRAME, PC, RETURN_TO, SAVED_LOCALS, Layout, Slots
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import Expr, Formula, Local, Read
from backline_rules.ir.graph import Graph
from backline_rules.ir.types import Type
from backline_rules.ir.walk import entry_type, expressions_of, formula_of, within


class Liveness:
    def __init__(self, graph: Graph, layout: Layout, private: set[Local]) -> None:
        """`private` are the names whose own values are made secret cards."""
        self.graph = graph
        self.layout = layout
        self._secret_types = {entry_type(it.type) for it in layout.secret_zones}
        self._secret_types |= {entry_type(it.type) for it in private}
        self._read_by: dict[Formula, set[Type]] = {}
        self.secretive: set[Expr] = set()
        """The locals that may hold a card of a secret zone."""
        if self._secret_types:
            self._find_secretive(private)
        self._secretive_slots = {layout.slot(it) for it in self.secretive if isinstance(it, Local)}
        self._needed: dict[int, tuple[int, ...]] = {}
        self._secrets_needed: dict[int, tuple[int, ...]] = {}

    def may_be_secret(self, expr: Expr) -> bool:
        """Whether its value may hold a card of a secret zone."""
        cards = entry_type(expr.type)
        return cards in self._secret_types and (
            cards in self.secrets_read(expr) or not self.secretive.isdisjoint(_locals_like(expr))
        )

    def secrets_read(self, *exprs: Expr) -> set[Type]:
        """The types of the cards in the secret zones that `exprs` look into."""
        found: set[Type] = set()
        for part in within(*exprs, formulas=False):
            found |= _secrets_in([part])
            if formula := formula_of(part):
                if formula not in self._read_by:
                    self._read_by[formula] = _secrets_in(within(formula.body))
                found |= self._read_by[formula]
        return found

    def needed(self, s: Slots) -> list[int]:
        """The slots of the locals that the routines under way will read again."""
        return [slot for at in _waiting_at(s) for slot in self.needed_at(at)]

    def holding(self, s: Slots, entry: Type) -> list[int]:
        """Those of the `needed` slots that hold values of a type, or lists of them."""
        return [slot for slot in self.needed(s) if self._entry_types[slot] is entry]

    @cached_property
    def _entry_types(self) -> dict[int, Type]:
        names = (
            it for routine in self.graph.routines for it in (*routine.parameters, *routine.locals)
        )
        return {self.layout.slot(it): entry_type(it.type) for it in names}

    def cards(self, s: Slots) -> list[Hidden]:
        """The cards of secret zones that the routines under way hold by name."""
        if not self.secretive:
            return []
        cards, frame, at = [], s[FRAME], s[PC]
        while frame and at >= 0:
            if (slots := self._secrets_needed.get(at)) is None:
                slots = tuple(self._secretive_slots.intersection(self.needed_at(at)))
                self._secrets_needed[at] = slots
            for slot in slots:
                cards += cards_in(s[slot])
            if frame[SAVED_LOCALS]:
                cards += cards_in(frame[SAVED_LOCALS])
            at, frame = frame[RETURN_TO], frame[CALLER]
        return cards

    def exchange(self, s: Slots, other: Callable[[Hidden], Any]) -> None:
        """Puts something else in place of each card that any local holds."""
        for slot in self._secretive_slots:
            s[slot] = exchanged(s[slot], other)
        s[FRAME] = exchanged(s[FRAME], other)

    def _find_secretive(self, private: set[Local]) -> None:
        passes_to: dict[object, list[object]] = defaultdict(list)
        found: list[object] = [*private]
        for receiver, value in self._handovers():
            if (cards := entry_type(value.type)) in self._secret_types:
                found += [receiver] * (cards in self.secrets_read(value))
                for local in _locals_like(value):
                    passes_to[local].append(receiver)
        for group, routines in self.graph.groups.items():
            for routine in routines:
                for number, parameter in enumerate(routine.parameters):
                    passes_to[group, number].append(parameter)
        for receiver in found:
            found += passes_to.pop(receiver, [])
        self.secretive = {it for it in found if isinstance(it, Local)}

    def _handovers(self) -> Iterator[tuple[object, Expr]]:
        for at, instruction in enumerate(self.graph.code):
            match instruction:
                case ir.Assign(target=Local() as local, value=value) if self._is_own(local):
                    yield local, value
                case ir.Next(each=local, values=value) | ir.Roll(result=local, faces=value):
                    yield local, value
                case ir.Choose(branches=branches):
                    yield from (binding for branch in branches for binding in branch.bindings)
                case ir.Call(arguments=arguments):
                    for number, value in enumerate(arguments):
                        yield (self.graph.group_at[at], number), value
                case ir.Assign() | ir.Adjust() | ir.Transfer() | ir.Shuffle() | ir.Require():
                    pass
                case ir.Jump() | ir.Return() | ir.MarkTurn() | ir.Say() | ir.EndGame():
                    pass
                case ir.Reveal() | ir.Gather() | ir.EndAnswer():
                    pass
                case _:
                    assert_never(instruction)

    def _is_own(self, local: Expr) -> bool:
        """Whether it is a routine's, and not a formula's or the table's."""
        locals_ = self.layout.all_locals
        return type(local) is Local and locals_.start <= self.layout.slot(local) < locals_.stop

    def needed_at(self, at: int) -> tuple[int, ...]:
        """Goes forward from `at` for each local, until it is read or given a new value."""
        if at not in self._needed:
            graph, needed = self.graph, set[int]()
            unwritten: dict[int, frozenset[int]] = {}
            routine = graph.routine_at[at]
            own = self.layout.locals[routine] if routine else slice(0, 0)
            waiting = [(at, frozenset(range(own.start, own.stop)))]
            while waiting:
                here, slots = waiting.pop()
                if not (slots := slots - unwritten.get(here, frozenset()) - needed):
                    continue
                unwritten[here] = slots.union(unwritten.get(here, ()))
                read, written = self._uses(graph.code[here])
                needed |= slots & read
                waiting += [(following, slots - written) for following in graph.after(here)]
            self._needed[at] = tuple(sorted(needed))
        return self._needed[at]

    def _uses(self, instruction: ir.Instruction) -> tuple[set[int], set[int]]:
        """The slots of the locals that it reads, and of those that it sets."""
        exprs, written = expressions_of(instruction), []
        match instruction:
            case ir.Assign(target=Local() as local) | ir.Roll(result=local) | ir.Next(each=local):
                exprs.remove(local)
                written = [local]
            case ir.Choose(branches=branches):
                written = [local for branch in branches for local, _ in branch.bindings]
        read = {it for it in within(*exprs, formulas=False) if isinstance(it, Local)}
        if isinstance(instruction, ir.Choose):
            read -= {*written}
        return {*map(self.layout.slot, read)}, {*map(self.layout.slot, written)}


def _secrets_in(parts: Iterable[Expr]) -> set[Type]:
    return {entry_type(it.type) for it in parts if isinstance(it, Read) and it.variable.secret}


def _locals_like(expr: Expr) -> list[Expr]:
    """The names in `expr` that could hand it a card."""
    cards, parts = entry_type(expr.type), within(expr, formulas=False)
    return [it for it in parts if isinstance(it, Local) and entry_type(it.type) == cards]


def exchanged(value: Any, other: Callable[[Hidden], Any]) -> Any:
    if type(value) is tuple:
        return tuple([exchanged(entry, other) for entry in value])
    return other(value) if type(value) is Hidden else value


def _waiting_at(s: Slots) -> Iterator[int]:
    """Where each routine that is under way will go on from."""
    frame, at = s[FRAME], s[PC]
    while frame and at >= 0:
        yield at
        at, frame = frame[RETURN_TO], frame[CALLER]
