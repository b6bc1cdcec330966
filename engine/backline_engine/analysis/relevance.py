"""Finds the changes that no later requirement depends on, so look-ahead can leave them out."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from backline_engine.analysis.risk import AS_CALLER, SAFE
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.graph import Graph
from backline_rules.ir.walk import (
    changed_by,
    expressions_of,
    formula_of,
    may_refuse,
    variables_in,
    within,
)

_THE_TURN = 1
"""Sets of variables are bit masks. Ending the turn or the game changes this one, which all need."""
_THE_CALLER = 2
"""Stands for all that is needed once the routine has returned."""
_MOST_VISITS = 60_000
"""A game of a thousand instructions needs a few thousand."""


class _TooTangled(Exception):
    pass


def irrelevant(graph: Graph, risks: Sequence[int]) -> set[int]:
    """The instructions that cannot fail, and change nothing that a later one reads to decide.

    Leaving them out only saves time, so for rules that would take long to analyse there are none.
    """
    visits = 0

    def visit(count: int) -> None:
        nonlocal visits
        if (visits := visits + count) > _MOST_VISITS:
            raise _TooTangled

    try:
        return _irrelevant(graph, risks, visit)
    except _TooTangled:
        return set()


def _irrelevant(graph: Graph, risks: Sequence[int], visit: Callable[[int], None]) -> set[int]:
    code, bits = graph.code, _Bits()
    writes = graph.with_callers(dict(enumerate(map(bits.written_by, code))), visit)
    reads = [bits.read_by(it) if risk else 0 for it, risk in zip(code, risks, strict=True)]
    entries = {group: [it.entry.at for it in members] for group, members in graph.groups.items()}
    is_harmless = {
        group: all(risks[at] <= AS_CALLER for at in starts) for group, starts in entries.items()
    }
    needed = [0] * len(code)
    """From each instruction to the end of its routine."""
    needed_inside: dict[Hashable, int] = defaultdict(int)
    needed_after: dict[ir.Routine | None, int] = defaultdict(int)
    """By whatever comes after a routine has returned."""

    def needed_from(at: int) -> int:
        returns = needed[at] & _THE_CALLER
        return needed[at] | needed_after[graph.routine_at[at]] if returns else needed[at]

    def can_be_left_out(at: int) -> bool:
        instruction = code[at]
        if isinstance(instruction, ir.Call):
            if not is_harmless[graph.group_at[at]]:
                return False
        elif may_refuse(instruction) or not _changes_only_the_position(instruction):
            return False
        return not writes[at] & (needed_from(at + 1) | _THE_TURN)

    waiting = dict.fromkeys(range(len(code)))
    while waiting:
        at, _ = waiting.popitem()
        visit(1)
        group, is_left_out = graph.group_at.get(at), can_be_left_out(at)
        # Look-ahead can begin inside a routine, even one whose call it would never reach.
        for callee in () if group is None or is_left_out else graph.groups[group]:
            if (later := needed_from(at + 1)) & ~needed_after[callee]:
                needed_after[callee] |= later
                visit(callee.length >> 3)
                waiting |= dict.fromkeys(callee.body)
        if risks[at] == SAFE:
            continue
        if isinstance(code[at], ir.Return):
            mask = _THE_CALLER
        elif is_left_out or isinstance(code[at], ir.Say):
            mask = needed[at + 1]
        else:
            mask = reads[at] | needed_inside[group] & ~_THE_CALLER
            for following in graph.after(at):
                mask |= needed[following]
        if mask == needed[at]:
            continue
        needed[at] = mask
        waiting |= dict.fromkeys(graph.before[at])
        if (routine := graph.routine_at[at]) and routine.entry.at == at:
            for group in graph.groups_of[routine]:
                if mask & ~needed_inside[group]:
                    needed_inside[group] |= mask
                    waiting |= dict.fromkeys(graph.calls[group])
    return {at for at in range(len(code)) if risks[at] and can_be_left_out(at)}


def _changes_only_the_position(instruction: ir.Instruction) -> bool:
    changed = changed_by(instruction)
    return bool(changed) and all(isinstance(it, ex.Read) for it in changed)


class _Bits:
    def __init__(self) -> None:
        self._of: dict[ex.Variable, int] = {}
        self._formulas: dict[ex.Formula, int] = {}

    def of(self, variable: ex.Variable) -> int:
        return self._of.setdefault(variable, 4 << len(self._of))

    def written_by(self, instruction: ir.Instruction) -> int:
        changed = {it.variable for it in changed_by(instruction) if isinstance(it, ex.Read)}
        ends_turn = isinstance(instruction, ir.MarkTurn | ir.EndGame | ir.Gather | ir.Reveal)
        return sum(map(self.of, changed)) | _THE_TURN * ends_turn

    def read_by(self, instruction: ir.Instruction) -> int:
        limits = [it.variable.high for it in changed_by(instruction) if isinstance(it, ex.Read)]
        return self._read_in(*expressions_of(instruction), *filter(None, limits))

    def _read_in(self, *exprs: ex.Expr) -> int:
        mask = 0
        for part in within(*exprs, formulas=False):
            if isinstance(read := part.zone if isinstance(part, ex.Outline) else part, ex.Read):
                mask |= self.of(read.variable)
            elif formula := formula_of(part):
                if formula not in self._formulas:
                    reads = variables_in(formula.body)
                    self._formulas[formula] = sum(map(self.of, reads))
                mask |= self._formulas[formula]
        return mask
