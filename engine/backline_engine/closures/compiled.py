"""All that is worked out about a program in order to run it. None of it is needed to load one."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

from backline_engine.analysis import evidence, risk
from backline_engine.analysis.privacy import Privacy
from backline_engine.analysis.relevance import irrelevant
from backline_engine.analysis.secret_values import SecretValues
from backline_engine.closures.expressions.compiler import ExpressionCompiler
from backline_engine.closures.menus import Menu
from backline_engine.knowledge.copies import Likeness
from backline_engine.knowledge.hiding import Hider
from backline_engine.knowledge.liveness import Liveness
from backline_engine.knowledge.secret_store import SecretStore
from backline_engine.runtime.layout import Slots
from backline_engine.view import View
from backline_rules.ir import instructions as ir
from backline_rules.ir.graph import Graph
from backline_rules.ir.types import Kind, Type
from backline_rules.ir.walk import entry_type, expressions_of

_T = TypeVar("_T")
_MOST_SOLVED_INSTRUCTIONS = 300

_WEIGHTS: dict[type, int] = {ir.Transfer: 4, ir.Roll: 6, ir.Shuffle: 30, ir.Call: 2, ir.Adjust: 2}
"""In steps, for the instructions that take longer than most."""


class OnDemand(dict[int, _T]):
    def __init__(self, make: Callable[[int], _T], evaluator: ExpressionCompiler) -> None:
        self._make = make
        self._compiling = evaluator.layout.compiling

    def __missing__(self, at: int) -> _T:
        with self._compiling:
            return self.setdefault(at, self._make(at))


class Compiled:
    def __init__(
        self,
        code: Sequence[ir.Instruction],
        routines: Sequence[ir.Routine],
        evaluator: ExpressionCompiler,
        spectate: Callable[[Slots], View],
        *,
        has_secrets: bool,
    ) -> None:
        self._has_secrets = has_secrets
        self.code = code
        self.evaluator = evaluator
        self.spectate = spectate
        self.graph = Graph(code, routines)
        layout = evaluator.layout
        privacy = Privacy(self.graph, layout.seats, has_secrets=bool(layout.secret_zones))
        self.hider = Hider(privacy, layout)
        self.secret_values = SecretValues(self.graph, privacy)
        self.secrets = SecretStore(self.secret_values, self.hider, evaluator.visibility, layout)
        self.liveness = Liveness(self.graph, layout, privacy.locals)
        evaluator.expect_secrets({entry_type(local.type) for local in privacy.locals})
        evaluator.public_locals = {
            local for it in routines for local in (*it.parameters, *it.locals)
        } - self.liveness.secretive
        self.risks = risk.assess(self.graph, evaluator.simplified)
        self.irrelevant = irrelevant(self.graph, self.risks)
        self.menus = OnDemand(self._menu, evaluator)
        self._likenesses: dict[Type, Likeness] = {}
        self._costs: dict[tuple[int, int], int] = {}

    @cached_property
    def leaves_evidence(self) -> bool:
        # The state of a hidden piece lies among the open values, which a past takes to be seen.
        return not self.evaluator.layout.hideable_states and evidence.leaves_evidence(self.code)

    @cached_property
    def is_watchable(self) -> bool:
        """Whether the compiled rules can say what each seat observes, for evidence or to solve."""
        layout = self.evaluator.layout
        is_small = len(self.code) <= _MOST_SOLVED_INSTRUCTIONS and not layout.hideable_states
        return self.leaves_evidence or (is_small and self._has_secrets)

    def cost(self, start: int, stop: int) -> int:
        """A call or a round of a loop pays for all its instructions, so that no other step need."""
        if (start, stop) not in self._costs:
            self._costs[start, stop] = sum(map(self._cost_of, self.code[start:stop]))
        return self._costs[start, stop]

    def _cost_of(self, instruction: ir.Instruction) -> int:
        match instruction:
            case ir.Say(only_to=None) | ir.Choose():
                return 1
            case ir.Require(condition=condition):
                return 1 + self.evaluator.cost(condition)
        weight = _WEIGHTS.get(type(instruction), 1)
        return weight + self.evaluator.cost(*expressions_of(instruction))

    def _menu(self, at: int) -> Menu:
        choice = self.code[at]
        assert isinstance(choice, ir.Choose)
        return Menu(
            choice, self.evaluator, self.liveness, self.hider, self.likeness, self.risks, at
        )

    def likeness(self, kind: Type) -> Likeness | None:
        if isinstance(kind, Kind) and kind.is_piece and kind not in self._likenesses:
            self._likenesses[kind] = Likeness(kind, self.evaluator.visibility, self.code)
        return self._likenesses.get(kind)
