"""Finds the instructions from which a move may yet be refused, so look-ahead can skip the rest."""

from collections.abc import Callable
from typing import Final, assert_never

from backline_engine.analysis.guards import Guards
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import YOU, Apply, Expr, Operation, Read
from backline_rules.ir.graph import Graph
from backline_rules.ir.walk import may_refuse, parts

SAFE: Final = 0
AS_CALLER: Final = 1
"""Safe as far as the routine's end; after that it depends on who called it."""
MAY_FAIL: Final = 2


def assess(graph: Graph, simplified: Callable[[Expr], Expr]) -> list[int]:
    """Each instruction's risk."""
    code, guards = graph.code, Guards(graph, simplified)
    sure = {
        at: _sure_sets(choice, at, guards)
        for at, choice in enumerate(code)
        if isinstance(choice, ir.Choose)
    }
    risks, worst = [SAFE] * len(code), dict.fromkeys(graph.groups, SAFE)

    def risk_at(at: int) -> int:
        match instruction := code[at]:
            case ir.Roll() | ir.Shuffle() | ir.MarkTurn() | ir.EndGame():
                return SAFE
            case ir.Gather() | ir.EndAnswer():
                return SAFE
            case ir.Return():
                return AS_CALLER
            case ir.Call(if_possible=if_possible):
                inside = worst[graph.group_at[at]]
                return risks[at + 1] if inside == AS_CALLER or if_possible else inside
            case ir.Choose():
                worsts = (max(risks[it.target.at] for it in lines) for lines in sure[at])
                return min(worsts, default=MAY_FAIL)
            case ir.Assign() | ir.Adjust() | ir.Transfer() | ir.Require():
                return MAY_FAIL if may_refuse(instruction) else risks[at + 1]
            case ir.Jump() | ir.Next() | ir.Say() | ir.Reveal():
                return max(risks[it] for it in graph.after(at))
        assert_never(instruction)

    waiting = list(range(len(code)))
    while waiting:
        at = waiting.pop()
        if (risk := risk_at(at)) <= risks[at]:
            continue
        risks[at] = risk
        waiting += graph.before[at]
        if (routine := graph.routine_at[at]) and routine.entry.at == at:
            for group in graph.groups_of[routine]:
                if risk > worst[group]:
                    worst[group] = risk
                    waiting += graph.calls[group]
    # Where no caller can fail later, there is nothing to wait for.
    followed = _followed_by_risk(graph, risks)
    return [
        SAFE if risk == AS_CALLER and routine not in followed else risk
        for risk, routine in zip(risks, graph.routine_at, strict=True)
    ]


def _followed_by_risk(graph: Graph, risks: list[int]) -> set[ir.Routine]:
    """The routines after which, for some caller, a move may yet be refused."""
    found: set[ir.Routine] = set()
    calls = [at for at in graph.group_at if risks[at + 1] == MAY_FAIL]
    for call in calls:
        for routine in set(graph.groups[graph.group_at[call]]) - found:
            found.add(routine)
            calls += [
                at for at in routine.body if at in graph.group_at and risks[at + 1] == AS_CALLER
            ]
    return found


def _sure_sets(choice: ir.Choose, at: int, guards: Guards) -> list[tuple[ir.Branch, ...]]:
    """Sets of lines of which one is always offered: a line alone, or `if x` with `if not x`."""
    lines = [it for it in choice.branches if not it.amounts]
    sure: list[tuple[ir.Branch, ...]] = [(it,) for it in lines if guards.has_move(it, at, it.where)]
    lines = [it for it in lines if it.where and guards.has_move(it, at, None)]
    by_condition = {_name_of(it.where): it for it in lines if it.where}
    by_condition.pop(None, None)
    for line in lines:
        match line.where:
            case Operation(name="not", operands=[condition]) if _name_of(condition) in by_condition:
                sure.append((line, by_condition[_name_of(condition)]))
    return sure


def _name_of(values: Expr) -> object:
    """The variable or formula that `values` is, if its name alone says which value it means."""
    if any(part is not YOU for part in parts(values)):
        return None
    if isinstance(values, Read):
        return values.variable
    return values.formula if isinstance(values, Apply) else None
