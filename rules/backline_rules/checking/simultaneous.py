"""Checks `as each of`: no player's choices may depend on what another does in the same block.

Each player answers from the position at the start of the block. The block is then run for each in
turn with those answers, which is sound only if the earlier runs change nothing that they rested on.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from backline_rules.diagnostics import Mistake, Problems
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import YOU, Apply, Expr, Formula, Local, Outline, Read, Variable
from backline_rules.ir.graph import Graph
from backline_rules.ir.program import Program
from backline_rules.ir.walk import changed_by, expressions_of, formula_of, may_refuse, parts
from backline_rules.limits import GATHERS


class _Use(NamedTuple):
    place: Variable | Local
    is_own: bool
    """Whether it is the answering player's alone."""


def check_simultaneous(program: Program, problems: Problems) -> None:
    """For a program with no other mistakes. It also fills in each Gather's `leads_to_choice`."""
    gathers = [it for it in program.code if isinstance(it, ir.Gather)]
    if gathers[GATHERS:]:
        problems.add(gathers[-1].place, f'a game has at most {GATHERS} "as each of" blocks')
    elif gathers:
        graph = Graph(program.code, program.routines)
        for gather in gathers:
            with problems.collecting():
                _Block(gather, graph).check()


class _Block:
    def __init__(self, gather: ir.Gather, graph: Graph) -> None:
        self._gather, self._graph, self._code = gather, graph, graph.code
        self._lines = range(gather.block.at, gather.idle.at)
        self._inside = dict.fromkeys(graph.reached(self._lines, set()))
        acting = (
            (at, it.until) for at in self._inside if isinstance(it := graph.code[at], ir.Assign)
        )
        lines = (it for at, end in acting if end for it in range(at + 1, end.at))
        self._as_another = set(graph.reached(lines, set()))
        routine = graph.routine_at[self._lines.start]
        assert routine
        named = {it for at in self._lines for it in _named_by(graph.code[at])}
        first_set = {
            it
            for at in range(routine.entry.at, self._lines.start)
            for it in _named_by(graph.code[at])
        }
        self._shared_names = named & {*routine.parameters, *first_set} - {YOU}

    def check(self) -> None:
        choices = [at for at in self._inside if isinstance(self._code[at], ir.Choose)]
        self._gather.leads_to_choice = before_choice = self._leading_to(choices)
        for at in self._inside:
            if complaint := self._complaint(at, is_before_choice=at in before_choice):
                raise Mistake(self._code[at].place, complaint.format(self._gather.place))
        writes: dict[Variable | Local, dict[bool, int]] = defaultdict(dict)
        for at in self._inside:
            for use in self._writes(at):
                writes[use.place].setdefault(use.is_own, at)
        tests = [at for at in self._inside if may_refuse(self._code[at])]
        for use, at in self._relied_on([*choices, *tests]).items():
            for is_own, changer in writes[use.place].items():
                if not (is_own and use.is_own):
                    raise Mistake(
                        self._code[at].place,
                        f"what a player may choose depends on {use.place.name} here, which another"
                        f" may change at {self._code[changer].place}, so it would matter who"
                        ' answered first; keep each answer in something that "each player has",'
                        f' and change {use.place.name} after the "as each of" block',
                    )

    def _complaint(self, at: int, *, is_before_choice: bool) -> str:
        match self._code[at]:
            case ir.Gather():
                return 'this is run inside the "as each of" at {}; put one after the other'
            case ir.Choose() if at in self._as_another:
                return (
                    'all are choosing at once in the "as each of" at {}, so nobody can be asked'
                    " in another's place; ask after that block"
                )
            case ir.Roll() | ir.Shuffle() if is_before_choice:
                return (
                    'a choice can follow this in the "as each of" at {}, where answers can be taken'
                    " back; roll or shuffle before that block, or ask in a second one"
                )
            case ir.MarkTurn() if is_before_choice:
                return 'nobody has a turn of their own in the "as each of" at {}; leave this out'
        return ""

    def _leading_to(self, goals: Iterable[int]) -> frozenset[int]:
        graph = self._graph
        found = set(waiting := list(goals))
        for at in waiting:
            earlier = list(graph.before[at])
            for call in (it for it in graph.before[at] if it in graph.group_at):
                ends = (it for routine in graph.groups[graph.group_at[call]] for it in routine.body)
                earlier += [it for it in ends if isinstance(self._code[it], ir.Return)]
            if (routine := graph.routine_at[at]) and routine.entry.at == at:
                earlier += [it for group in graph.groups_of[routine] for it in graph.calls[group]]
            fresh = {it for it in earlier if it in self._inside} - found
            found |= fresh
            waiting += fresh
        return frozenset(found)

    def _relied_on(self, deciding: list[int]) -> dict[_Use, int]:
        """What `deciding` read, and what is read on the way to them, each with where."""
        before = sorted(self._leading_to(deciding))
        steers = ir.Jump | ir.Next | ir.Call
        waiting = [*deciding, *(at for at in before if isinstance(self._code[at], steers))]
        writers = defaultdict(list)
        for at in before:
            for changed in changed_by(self._code[at]):
                writers[changed.variable if isinstance(changed, Read) else changed].append(at)
        found: dict[_Use, int] = {}
        for at in waiting:
            for use in self._reads(at):
                found.setdefault(use, at)
                waiting += writers.pop(use.place, ())
        return found

    def _writes(self, at: int) -> Iterator[_Use]:
        for changed in changed_by(self._code[at]):
            if isinstance(changed, Read):
                yield _Use(changed.variable, changed.owner is YOU and at not in self._as_another)
            elif changed in self._shared_names:
                yield _Use(changed, False)

    def _reads(self, at: int) -> Iterator[_Use]:
        instruction = self._code[at]
        exprs = expressions_of(instruction)
        match instruction:
            case ir.Choose(prompt=prompt, branches=branches):
                wording = [prompt, *(it.label for it in branches)]
                exprs = [it for it in exprs if it not in wording]
            case ir.Require(condition=condition):
                exprs = [condition]
            case ir.Assign(target=target) | ir.Transfer(target=target) if target:
                if not may_refuse(instruction):
                    exprs = [*(it for it in exprs if it is not target), *parts(target)]
            case ir.Adjust(counter=Read(variable=Variable(high=high))) if high:
                exprs.append(high)
        waiting: list[tuple[Expr, bool]] = [(it, at not in self._as_another) for it in exprs]
        opened: set[tuple[Formula, bool]] = set()
        for part, is_yours in waiting:
            if isinstance(read := part.zone if isinstance(part, Outline) else part, Read):
                yield _Use(read.variable, is_yours and read.owner is YOU)
            elif isinstance(part, Local):
                yield _Use(part, False)
            waiting += [(it, is_yours) for it in parts(part)]
            is_yours &= not (isinstance(part, Apply) and part.player)
            if (formula := formula_of(part)) and (formula, is_yours) not in opened:
                opened.add((formula, is_yours))
                waiting.append((formula.body, is_yours))


def _named_by(instruction: ir.Instruction) -> list[Local]:
    """The names that it gives a value."""
    if isinstance(instruction, ir.Choose):
        return [local for branch in instruction.branches for local, _ in branch.bindings]
    return [it for it in changed_by(instruction) if isinstance(it, Local)]
