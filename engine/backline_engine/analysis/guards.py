"""Finds the lines of menus that have a move whenever look-ahead comes to them.

Such a line has a guard: on every way from an earlier move, the rules have found that there is
something to choose, and have changed nothing since that this depends on.
"""

from collections.abc import Callable
from functools import cached_property

from backline_engine.analysis.claims import Claim, Claims
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import Const, Expr, Local, Read, Variable
from backline_rules.ir.graph import Graph
from backline_rules.ir.walk import changed_by, variables_in, within

_FARTHEST_GUARD = 100


class Guards:
    def __init__(self, graph: Graph, simplified: Callable[[Expr], Expr]) -> None:
        self._graph, self._simplified, self._claims = graph, simplified, Claims(simplified)

    def has_move(self, line: ir.Branch, choice: int, where: Expr | None) -> bool:
        """With `where` in place of the line's own."""
        try:
            if not where:
                return all(self._has_entries(values, choice) for _, values in line.bindings)
            if len(line.bindings) > 1:
                return False
            name, values = line.bindings[0] if line.bindings else (None, None)
            return self._is_guarded(_Need(self._claims, values, name, where), choice)
        except RecursionError:
            return False

    def _has_entries(self, values: Expr, choice: int) -> bool:
        if isinstance(simple := self._simplified(values), Const):
            return bool(simple.value)
        return self._is_guarded(_Need(self._claims, values, None, None), choice)

    def _is_guarded(self, need: "_Need", choice: int) -> bool:
        """It goes back along every way to `choice`, as far as a guard or the end of look-ahead."""
        graph = self._graph
        behind = [(choice, False)]
        """Where `need` must be met, and whether look-ahead may have begun later than that."""
        for at, is_attempted in behind:
            if len(behind) > _FARTHEST_GUARD or not (routine := graph.routine_at[at]):
                return False
            earlier = []
            for before in graph.before[at]:
                if (further := self._step_back(need, before, at, is_attempted)) is None:
                    return False
                earlier += [(it, is_attempted) for it in further]
            if routine.entry.at == at:
                calls = [it for group in graph.groups_of[routine] for it in graph.calls[group]]
                if not calls or need.reads_names_of(routine):
                    return False
                # "do … if possible" tries an effect out from its start.
                earlier += [(it, is_attempted or bool(routine.effect)) for it in calls]
            behind += [it for it in dict.fromkeys(earlier) if it not in behind]
        return True

    def _step_back(self, need: "_Need", at: int, to: int, is_attempted: bool) -> list[int] | None:
        """Where `need` must be met for it to be met after `at`. None if it cannot be shown."""
        graph = self._graph
        match instruction := graph.code[at]:
            case ir.MarkTurn() | ir.Roll() | ir.Shuffle():
                return None if is_attempted else []
            case ir.Require(condition=condition):
                return [] if need.follows_from(condition, True) else [at]
            case ir.Jump(unless=tested, target=target) if tested and target.at != at + 1:
                return [] if need.follows_from(tested, to == at + 1) else [at]
            case ir.Jump() | ir.Say():
                return [at]
            case ir.Assign() | ir.Adjust() | ir.Transfer() | ir.Next():
                return None if need.is_changed_by(instruction) else [at]
            case ir.Call(callee=callee):
                routine = graph.routine_at[at]
                if routine and routine in graph.reentrant and need.reads_names_of(routine):
                    return None
                inside = (it for each in graph.groups[graph.group_at[at]] for it in each.body)
                returns = [it for it in inside if isinstance(graph.code[it], ir.Return)]
                return returns if isinstance(callee, ir.Routine) else [*returns, at]
        return None


class _Need:
    """That one of `values` passes `where`. Most searches end before any of this is worked out."""

    def __init__(
        self, claims: Claims, values: Expr | None, name: Local | None, where: Expr | None
    ) -> None:
        self._claims, self._line, self._name = claims, (values, name, where), name
        self._exprs = [it for it in (values, where) if it]

    @cached_property
    def _claim(self) -> Claim:
        return self._claims.of_line(*self._line)

    @cached_property
    def _read(self) -> set[Local | Variable]:
        names = {it for it in within(*self._exprs) if isinstance(it, Local)} - {self._name}
        return {*names, *(it for expr in self._exprs for it in variables_in(expr))}

    def follows_from(self, condition: Expr, holds: bool) -> bool:
        return any(it.implies(self._claim) for it in self._claims.shown_by(condition, holds))

    def is_changed_by(self, instruction: ir.Instruction) -> bool:
        changed = changed_by(instruction)
        return any((it.variable if isinstance(it, Read) else it) in self._read for it in changed)

    def reads_names_of(self, routine: ir.Routine) -> bool:
        return not self._read.isdisjoint((*routine.parameters, *routine.locals))
