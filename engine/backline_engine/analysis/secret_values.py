"""Finds how much the others can tell when a secret value changes.

Everyone sees a card go into a secret zone, but nobody sees a secret value change. So where it is
private whether one changes, or which, all that might have must be blurred alike: each becomes a
value that the others can only guess. This happens at the fork, whichever way play then goes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from backline_engine.analysis.forks import end_of_fork, is_menu, unannounced_lines
from backline_engine.analysis.privacy import Privacy
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.graph import Graph
from backline_rules.ir.walk import changed_by


class Blur(NamedTuple):
    variable: ex.Variable
    is_yours: bool
    """Whether it is enough to blur what `you` own."""


class SecretValues:
    def __init__(self, graph: Graph, privacy: Privacy) -> None:
        self._graph, self._privacy = graph, privacy
        self._writes = {
            at: changed
            for at, instruction in enumerate(graph.code)
            for changed in changed_by(instruction)
            if isinstance(changed, ex.Read) and changed.variable.is_secret_value
        }
        self.blurs: dict[int, set[Blur]] = defaultdict(set)
        """What to blur just before each instruction."""
        self._covert: set[int] = set()
        if self._writes:
            self._find_blurs()

    def knowledge(self, at: int) -> Literal["public", "copied", "guessed"]:
        """What the others know of the value that the instruction at `at` stores."""
        match self._graph.code[at]:
            case _ if at in self._covert:
                return "guessed"
            case ir.Assign(value=value) | ir.Adjust(amount=value) if self._privacy.is_public(value):
                return "public"
            case ir.Assign(value=value) if self._privacy.is_plain_copy(value):
                return "copied"
            case ir.Transfer():
                return "copied"
        return "guessed"

    def candidates(self, variable: ex.Variable) -> tuple[int | None, ...]:
        found = self._privacy.candidates.of(ex.Read(variable.type, variable, None))
        writes = [
            self._graph.code[at] for at, it in self._writes.items() if it.variable is variable
        ]
        is_dealt = any(isinstance(it, ir.Transfer) for it in writes)
        return (*found, None) if variable.initial is None and not is_dealt else found

    def _find_blurs(self) -> None:
        graph, is_public = self._graph, self._privacy.is_public
        changes: dict[int, set[Blur | None]] = {
            at: {Blur(it.variable, it.owner is ex.YOU)} for at, it in self._writes.items()
        }
        # None marks a change of `you`, after which "yours" means another's.
        changes |= {at: {None} for at, it in enumerate(graph.code) if ex.YOU in changed_by(it)}
        changes = graph.with_callers(changes)
        passed: set[ir.Routine] = set()
        for at, lines in self._private_forks():
            found = {it for line in lines for it in changes.get(line, ())}
            if blurs := {
                Blur(it.variable, it.is_yours and None not in found) for it in found if it
            }:
                self.blurs[at] |= blurs
                self._covert.update(graph.reached(lines, passed))
        for at, place in self._writes.items():
            if not is_public(place.owner, place.key):
                self.blurs[at].add(Blur(place.variable, place.owner is ex.YOU))
                self._covert.add(at)

    def _private_forks(self) -> Iterator[tuple[int, Iterable[int]]]:
        """Each, with the instructions whose running depends on it."""
        graph, is_public = self._graph, self._privacy.is_public
        for at, instruction in enumerate(graph.code):
            match instruction:
                case ir.Jump(unless=test) | ir.Next(values=test) if test and not is_public(test):
                    yield at, self._depending_on(at, end_of_fork(graph, at) or at)
                case ir.Choose() if is_menu(instruction):
                    lines = unannounced_lines(graph, at, instruction)[:-1]
                    yield (
                        at,
                        [
                            it
                            for line in lines
                            for it in self._depending_on(line.start - 1, line.stop)
                        ],
                    )
                case ir.Call(callee=callee) if isinstance(callee, ex.Expr) and not is_public(
                    callee
                ):
                    yield at, [at]
                case ir.Assign(value=player, until=end) if end and not is_public(player):
                    # Everyone sees whose turn it is.
                    if not isinstance(graph.code[at + 1], ir.MarkTurn):
                        yield at, range(at, end.at)

    def _depending_on(self, at: int, end: int) -> range:
        """After a `stop`, all the rest of the routine depends on not having stopped."""
        routine = self._graph.routine_at[at]
        has_stop = any(isinstance(it, ir.Return) for it in self._graph.code[at:end])
        return range(at + 1, routine.body.stop if routine and has_stop else end)
