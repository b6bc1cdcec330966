"""Which instruction can follow which, and which routines can run which."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, assert_never

from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import Const, Expr, Local, Printed
from backline_rules.ir.types import Effect
from backline_rules.ir.walk import entry_type, flattened, within

_Marks = TypeVar("_Marks", int, set[Any])
"""A set, or a bit mask."""


class Graph:
    def __init__(self, code: Sequence[ir.Instruction], routines: Sequence[ir.Routine]) -> None:
        self.code = code
        self.routines = routines
        self.routine_at: list[ir.Routine | None] = [None] * len(code)
        for routine in routines:
            self.routine_at[routine.body.start : routine.body.stop] = [routine] * routine.length
        self.before: list[list[int]] = [[] for _ in code]
        """For each instruction, those of its own routine that can come just before it."""
        self.groups: dict[Hashable, Sequence[ir.Routine]] = {}
        """Each set of routines that some call may run one of."""
        self.calls: dict[Hashable, list[int]] = defaultdict(list)
        self.group_at: dict[int, Hashable] = {}
        for at, instruction in enumerate(code):
            for following in self.after(at):
                self.before[following].append(at)
            if isinstance(instruction, ir.Call):
                self.group_at[at] = group = self._group(instruction.callee)
                self.calls[group].append(at)
        self.groups_of: dict[ir.Routine, list[Hashable]] = defaultdict(list)
        for group, members in self.groups.items():
            for routine in members:
                self.groups_of[routine].append(group)
        self.reentrant = self._reentrant()

    def after(self, at: int) -> list[int]:
        match instruction := self.code[at]:
            case ir.Return() | ir.EndGame():
                return []
            case ir.Jump(target=target, unless=None):
                return [target.at]
            case ir.Jump(target=target) | ir.Next(done=target):
                return [at + 1, target.at]
            case ir.Choose(branches=branches):
                return [branch.target.at for branch in branches]
            case ir.Assign() | ir.Adjust() | ir.Transfer() | ir.Shuffle() | ir.Roll():
                return [at + 1]
            case ir.Gather(idle=idle):
                return [at + 1, idle.at]
            case ir.Require() | ir.Call() | ir.MarkTurn() | ir.Say() | ir.Reveal() | ir.EndAnswer():
                return [at + 1]
        assert_never(instruction)

    def reached(self, positions: Iterable[int], passed: set[ir.Routine]) -> Iterator[int]:
        """`positions` and all that their calls may run. It skips and adds to `passed`."""
        for at in (waiting := list(positions)):
            yield at
            callees = self.groups[self.group_at[at]] if at in self.group_at else ()
            waiting += (it for routine in callees if routine not in passed for it in routine.body)
            passed.update(callees)

    def with_callers(
        self, marks: dict[int, _Marks], visit: Callable[[int], object] = int
    ) -> dict[int, _Marks]:
        """`marks`, and for each call those of all the instructions that it may lead to.

        `visit` is told of the work as it is done.
        """
        found, by_group = dict(marks), dict[Hashable, _Marks]()
        waiting = dict.fromkeys(found)
        while waiting:
            routine = self.routine_at[at := waiting.popitem()[0]]
            for group in self.groups_of[routine] if routine else ():
                if (more := by_group.get(group, found[at]) | found[at]) != by_group.get(group):
                    by_group[group] = more
                    visit(len(self.calls[group]))
                    found |= dict.fromkeys(self.calls[group], more)
                    waiting |= dict.fromkeys(self.calls[group])
        return found

    def _group(self, callee: ir.Routine | Expr) -> Hashable:
        if isinstance(callee, ir.Routine):
            self.groups[callee] = [callee]
            return callee
        effects = [it for it in within(callee) if isinstance(entry_type(it.type), Effect)]
        if any(isinstance(it, Local | Const) for it in effects):
            key: Hashable = callee.type
            if key not in self.groups:
                self.groups[key] = [it for it in self.routines if it.effect == callee.type]
            return key
        # It can only be one that is printed in the fields that it mentions.
        fields = {id(it.values): it.values for it in effects if isinstance(it, Printed)}
        if (key := frozenset(fields)) not in self.groups:
            numbers = flattened(list(fields.values()))
            self.groups[key] = [self.routines[number] for number in numbers]
        return key

    def _reentrant(self) -> set[Hashable]:
        """The routines that may run while they are already running, and a few more."""
        edges: set[tuple[Hashable, Hashable]] = {
            (self.routine_at[at], ("group", group)) for at, group in self.group_at.items()
        }
        edges |= {
            (("group", group), it) for group, members in self.groups.items() for it in members
        }
        return _reached_from_cycles(edges) & _reached_from_cycles({(b, a) for a, b in edges})


def _reached_from_cycles(edges: set[tuple[Hashable, Hashable]]) -> set[Hashable]:
    """What is left once every node that nothing leads to has been taken away, again and again."""
    leads_to: dict[Hashable, list[Hashable]] = defaultdict(list)
    incoming = {node: 0 for edge in edges for node in edge}
    for start, end in edges:
        leads_to[start].append(end)
        incoming[end] += 1
    gone = [node for node, count in incoming.items() if not count]
    for node in gone:
        for end in leads_to[node]:
            incoming[end] -= 1
            if not incoming[end]:
                gone.append(end)
    return incoming.keys() - gone
