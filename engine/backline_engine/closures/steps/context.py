"""What the maker of a step is told of its surroundings."""

from typing import NamedTuple

from backline_engine.closures.expressions.compiler import ExpressionCompiler
from backline_engine.knowledge.hiding import Hider
from backline_engine.knowledge.liveness import Liveness
from backline_engine.knowledge.secret_store import SecretStore


class StepContext(NamedTuple):
    evaluator: ExpressionCompiler
    liveness: Liveness
    hider: Hider
    secrets: SecretStore
    at: int
    after: int
    """What the step returns to go on."""
    refused: int
    """What it returns to refuse the move. It must then have changed nothing."""
