"""Finds the values that reach a secret zone although not everyone could name them.

Nobody sees another's move, or a roll, except by what the rules then say or put in the open. So a
value is private if it depends on one, or on a secret card: through names, arguments and conditions,
or because different lines of a menu lead to it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, assert_never

from backline_engine.analysis.candidates import Candidates
from backline_engine.analysis.forks import (
    enclosing_forks,
    is_choice,
    is_menu,
    unannounced_lines,
)
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.graph import Graph
from backline_rules.ir.types import TRUTH, Type, is_choosable
from backline_rules.ir.walk import changed_by, entry_type, named_in, parts, within

# In the graph of what depends on what, the nodes are names, variables, the positions of
# instructions, and these.
_CHOSEN = "a chosen value"
_UNSEEN = "a roll, a menu's line, or what was in the open for only part of a move"
_SECRET = "a secret zone"
_COMPUTED = "anything but a plain copy"
_DECLINED = "the `nothing` of a choice that was declined"


class Private(NamedTuple):
    """How to hide the values that one instruction or name takes."""

    inputs: tuple[ex.Local, ...]
    """Whoever knows all of these can work it out, unless `is_movers_only`."""
    is_movers_only: bool
    is_copied: bool
    """Whether a card of a secret zone, or a chosen one, stays as well known as it was."""
    type: Type
    candidates: tuple[int, ...]


class Privacy:
    def __init__(self, graph: Graph, seats: int, *, has_secrets: bool) -> None:
        self._graph, self._seats = graph, seats
        self._inside = enclosing_forks(graph)
        self._origins: set[ex.Local] = set()
        picks = [at for at, it in enumerate(graph.code) if _picks_from_unowned_secret(it)]
        self._scratch = set(_scratch_variables(graph) if has_secrets else ())
        self._needs: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._entries: dict[int, tuple[ex.Variable, ex.Expr]] = {}
        self._in_menus: set[int] = set()
        if has_secrets:
            self._link()
            # The rest hold nothing that needs to be hidden, however briefly they hold it.
            self._scratch &= self._depending_on(_CHOSEN, _UNSEEN, _SECRET)
            self._link()
        chosen = self._chosen = self._depending_on(_CHOSEN, _UNSEEN)
        self._computed = self._depending_on(_COMPUTED)
        self._declined = self._depending_on(_DECLINED)
        self._from_secrets = self._depending_on(_SECRET)
        self._private = chosen | self._from_secrets
        self._movers_only = self._depending_on(_UNSEEN, _SECRET)
        self.entries = {at for at in self._entries if at in self._private}
        """The instructions that put something private into a secret zone."""
        self.picks = {at for at in picks if at in chosen}
        """Those that take cards from a zone that nobody sees, and only some know which."""
        self.locals = {
            it
            for it in self._behind([*self.entries, *self.picks])
            if isinstance(it, ex.Local) and it in self._private and _can_be_hidden(it)
        }
        """The names on the way to either."""
        self.derived = self.locals & self._computed
        """Those of them that hold something other than what was chosen or rolled."""

    def of_entry(self, at: int) -> Private:
        zone, values = self._entries[at]
        # Whichever way a fork went, a sample must have the same to guess among.
        alike = self._forked_entries[zone] if self._is_forked(at) else [values]
        is_copied = at not in self._in_menus and not self._is_computed(values)
        return self._private_at(at, alike, is_copied=is_copied and not self._is_forked(at))

    def of_local(self, local: ex.Local) -> Private:
        return self._private_at(local, [local], is_copied=False)

    def is_public(self, *exprs: ex.Expr | None, but: Iterable[ex.Local] = ()) -> bool:
        return self._private.isdisjoint(self._reads(*exprs).difference(but))

    def is_plain_copy(self, value: ex.Expr) -> bool:
        """Whether it is always the very card that was chosen, rolled or dealt."""
        return value in self.locals and value not in self._computed and value not in self._declined

    def rests_on_secrets(self, *exprs: ex.Expr) -> bool:
        """Whether they use a name whose value came from a secret place."""
        return not self._from_secrets.isdisjoint(self._reads(*exprs) - {_SECRET})

    def shown_by(self, instruction: ir.Instruction) -> list[ex.Local]:
        """The private names whose very values it lets everyone see."""
        values: list[ex.Expr | None] = []
        match instruction:
            case ir.Say(only_to=None):
                values = [*named_in(instruction.text), *instruction.values]
            case ir.Adjust(counter=ex.Read(variable=counter)) if not counter.secret:
                values = [] if counter in self._scratch else [instruction.amount]
            case ir.Transfer(how="these", source=ex.Read(variable=zone)) if not zone.secret:
                values = [] if zone in self._scratch else [instruction.what]
        return [it for value in values if value for it in _copied(value) if it in self.locals]

    def _private_at(self, node: Hashable, alike: list[ex.Expr], *, is_copied: bool) -> Private:
        behind = self._behind(self._needs[node])
        return Private(
            tuple(it for it in behind if isinstance(it, ex.Local) and it in self.locals),
            node in self._movers_only,
            is_copied or node not in self._chosen,
            entry_type(alike[0].type),
            self.candidates.of(*alike),
        )

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates(self._graph, self._seats)

    def _is_forked(self, at: int) -> bool:
        return at in self._in_menus or self._control(at) in self._private

    @cached_property
    def _forked_entries(self) -> dict[ex.Variable, list[ex.Expr]]:
        """By zone. A `set` might have been left out, so that the zone kept what it had."""
        code = self._graph.code
        forked = {at: zone for at, (zone, _) in self._entries.items() if self._is_forked(at)}
        replaced = {zone for at, zone in forked.items() if isinstance(code[at], ir.Assign)}
        found = defaultdict(list)
        for at, (zone, values) in self._entries.items():
            if at in forked or zone in replaced:
                found[zone].append(values)
        return found

    def _is_computed(self, value: ex.Expr) -> bool:
        return not (names := _copied(value)) or not self._computed.isdisjoint(names)

    def _value(self, value: ex.Expr) -> set[Hashable]:
        return self._reads(value) | (set() if _copied(value) else {_COMPUTED})

    def _entering(self, at: int) -> tuple[ex.Variable, ex.Expr] | None:
        """The secret zone, and what goes into it from where nobody can have been watching."""
        match self._graph.code[at]:
            case (
                ir.Assign(target=ex.Read(variable=place), value=value)
                | ir.Adjust(counter=ex.Read(variable=place), amount=value)
            ) if place.is_secret_value:
                return place, value
            case ir.Assign(target=ex.Read(variable=zone), value=value) if zone.secret:
                return None if isinstance(value, ex.Const) and not value.value else (zone, value)
            case ir.Transfer(target=ex.Read(variable=zone), source=source, what=what) if (
                zone.secret
            ):
                if source is None or source.variable in self._scratch:
                    values = source or what
                    assert values
                    return zone, values
        return None

    def _control(self, at: int) -> Hashable:
        """The node for whether the instruction at `at` runs at all."""
        fork = self._inside[at]
        return self._graph.routine_at[at] if fork is None else ("fork", fork)

    def _reads(self, *exprs: ex.Expr | None) -> set[Hashable]:
        found: set[Hashable] = set()
        for part in within(*filter(None, exprs)):
            if isinstance(part, ex.Read) and part.variable.secret:
                found.add(_SECRET)
            elif isinstance(part, ex.Read) and part.variable in self._scratch:
                found.add(part.variable)
            elif isinstance(part, ex.Local) and part is not ex.YOU:
                found.add(part)
        return found

    def _link(self) -> None:
        graph, needs = self._graph, self._needs
        needs.clear()
        self._entries = {at: it for at in range(len(graph.code)) if (it := self._entering(at))}
        self._in_menus = self._reached_by_several_lines()
        first_set: dict[ex.Local, int] = {}
        for at, instruction in enumerate(graph.code):
            if at in self._entries or _picks_from_unowned_secret(instruction):
                taken = getattr(instruction, "what", None), self._entries.get(at, (None, None))[1]
                needs[at] |= {self._control(at), *self._reads(*taken, *_addresses(instruction))}
                needs[at] |= {_UNSEEN} if at in self._in_menus else set()
            for changed, reads in self._writes(at):
                if isinstance(changed, ex.Variable):
                    needs[changed] |= {*reads, self._control(at)}
                    continue
                needs[changed] |= reads
                if first_set.setdefault(changed, at) != at:
                    self._link_to_forks(changed, at, first_set[changed])
            match instruction:
                case ir.Jump(unless=test) | ir.Next(values=test) if test:
                    needs["fork", at] |= {self._control(at), *self._reads(test)}
                case ir.Choose():
                    needs["fork", at].add(self._control(at))
                case ir.Call(callee=callee, arguments=arguments):
                    group = graph.group_at[at]
                    needs["call", group].add(self._control(at))
                    needs["call", group] |= self._reads(
                        callee if isinstance(callee, ex.Expr) else None
                    )
                    for number, argument in enumerate(arguments):
                        needs["argument", group, number] |= self._value(argument)
                        if at in self._in_menus and len(graph.calls[group]) > 1:
                            needs["argument", group, number].add(_UNSEEN)
        for group, routines in graph.groups.items():
            for routine in routines:
                needs[routine].add(("call", group))
                for number, parameter in enumerate(routine.parameters):
                    needs[parameter].add(("argument", group, number))
        for variable in self._scratch & self._depending_on(_CHOSEN):
            needs[variable].add(_UNSEEN)

    def _writes(self, at: int) -> Iterator[tuple[ex.Local | ex.Variable, set[Hashable]]]:
        match instruction := self._graph.code[at]:
            case ir.Assign(target=target, value=value) | ir.Adjust(counter=target, amount=value):
                if isinstance(target, ex.Local) and target is not ex.YOU:
                    yield target, self._value(value)
                elif isinstance(target, ex.Read) and target.variable in self._scratch:
                    yield target.variable, self._reads(value)
            case ir.Transfer(source=None, target=ex.Read(variable=zone), what=what):
                if zone in self._scratch:
                    yield zone, self._reads(what)
            case ir.Next(each=local, values=values):
                yield local, {values}
            case ir.Roll(result=local):
                self._origins.add(local)
                yield local, {_UNSEEN}
            case ir.Choose(branches=branches):
                for local, _ in (it for branch in branches for it in branch.bindings):
                    self._origins.add(local)
                    yield local, {_CHOSEN}
            case ir.Transfer() | ir.Shuffle() | ir.Require() | ir.Say() | ir.Reveal():
                pass
            case ir.Gather() | ir.EndAnswer():
                pass
            case ir.Jump() | ir.Call() | ir.Return() | ir.MarkTurn() | ir.EndGame():
                pass
            case _:
                assert_never(instruction)

    def _link_to_forks(self, local: ex.Local, at: int, first: int) -> None:
        """A name that is set again depends on each fork between there and its beginning."""
        fork, instruction = self._inside[at], self._graph.code[at]
        match instruction:
            case ir.Assign(value=ex.Const(value=None | ())) if local in self._origins:
                # `may choose` does this when nothing is chosen.
                self._needs[local].add(_DECLINED)
                return
        self._needs[local] |= {self._control(at), _COMPUTED}
        while fork is not None and fork > first:
            if isinstance(self._graph.code[fork], ir.Choose):
                self._needs[local].add(_UNSEEN)
                return
            fork = self._inside[fork]

    def _depending_on(self, *roots: Hashable) -> set[Hashable]:
        needed_by = defaultdict(list)
        for node, needs in self._needs.items():
            for need in needs:
                needed_by[need].append(node)
        return _reached(roots, needed_by)

    def _behind(self, nodes: Iterable[Hashable]) -> set[Hashable]:
        return _reached(nodes, self._needs)

    def _reached_by_several_lines(self) -> set[int]:
        """The instructions that fill or pick from a zone as another line of their menu does too,
        and the calls on the way to them. A line that says something of its own does not count."""
        graph = self._graph
        own = {at: {zone} for at, (zone, _) in self._entries.items()}
        for at, instruction in enumerate(graph.code):
            if isinstance(instruction, ir.Transfer) and _picks_from_unowned_secret(instruction):
                own.setdefault(at, set()).add(instruction.source.variable)  # type: ignore[union-attr]
        touched = graph.with_callers(own)
        # Nobody can tell a line that sets a zone afresh from one that leaves it alone.
        replaced = {it[0] for at, it in self._entries.items() if type(graph.code[at]) is ir.Assign}
        contested: dict[int, set[ex.Variable]] = defaultdict(set)
        for at, menu in enumerate(graph.code):
            if touched and isinstance(menu, ir.Choose) and is_menu(menu):
                lines = unannounced_lines(graph, at, menu)
                by_line = [{zone for it in line for zone in touched.get(it, ())} for line in lines]
                counts = Counter(zone for zones in by_line for zone in zones)
                zones = {zone for zone, count in counts.items() if count > 1 or zone in replaced}
                for it in (it for line in lines for it in line if it in touched):
                    contested[it] |= zones & touched[it]
        waiting = [at for at in contested if contested[at]]
        for at in waiting:
            for routine in graph.groups[graph.group_at[at]] if at in graph.group_at else ():
                for it in routine.body:
                    if fresh := contested[at].intersection(touched.get(it, ())) - contested[it]:
                        contested[it] |= fresh
                        waiting.append(it)
        return set(waiting)


def _reached(
    roots: Iterable[Hashable], edges: Mapping[Hashable, Iterable[Hashable]]
) -> set[Hashable]:
    found = set(waiting := list(roots))
    for node in waiting:
        fresh = set(edges.get(node, ())) - found
        found |= fresh
        waiting += fresh
    return found


def _addresses(instruction: ir.Instruction) -> list[ex.Expr]:
    """What says which secret value it changes. Unlike with a zone, nobody sees one change."""
    places = (it for it in changed_by(instruction) if isinstance(it, ex.Read))
    return [part for it in places if it.variable.is_secret_value for part in parts(it)]


def _can_be_hidden(local: ex.Local) -> bool:
    return is_choosable(type_ := entry_type(local.type)) or type_ == TRUTH


def _picks_from_unowned_secret(instruction: ir.Instruction) -> bool:
    match instruction:
        case ir.Transfer(how="these" | "entry", source=ex.Read(variable=zone), target=target):
            return zone.is_seen_by_nobody and (target is None or target.variable.secret)
    return False


def _copied(value: ex.Expr) -> list[ex.Local]:
    """The names that `value` consists of, if it is no more than a name or a list of names."""
    entries = (
        value.operands if isinstance(value, ex.Operation) and value.name == "list" else [value]
    )
    names = [it for it in entries if isinstance(it, ex.Local)]
    return names if len(names) == len(entries) else []


def _scratch_variables(graph: Graph) -> Iterator[ex.Variable]:
    """The open places that may be set, or added to from outside, and changed in the same move.

    Nobody sees what they hold in between.
    """
    own = {
        at: {(it.variable, _overwrites(instruction)) for it in places if not it.variable.secret}
        for at, instruction in enumerate(graph.code)
        if (places := [it for it in changed_by(instruction) if isinstance(it, ex.Read)])
    }
    changes = graph.with_callers(own)
    changed: set[tuple[ex.Variable, bool]] = set()
    for at in range(len(graph.code)):
        if is_choice(graph, at) or graph.routine_at[at] is not graph.routine_at[at - 1]:
            changed = set()
        for variable, overwrites in changes.get(at, ()):
            if (variable, True) in changed or (overwrites and (variable, False) in changed):
                yield variable
        changed |= changes.get(at, set())


def _overwrites(instruction: ir.Instruction) -> bool:
    if isinstance(instruction, ir.Transfer):
        return instruction.source is None
    return isinstance(instruction, ir.Assign)
