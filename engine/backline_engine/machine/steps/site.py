"""What the maker of a step is told of its surroundings."""

from typing import NamedTuple

from backline_engine.machine.flow.holding import Holding
from backline_engine.machine.hiding import Hider
from backline_engine.machine.values.evaluation import Evaluator


class Site(NamedTuple):
    evaluator: Evaluator
    holding: Holding
    hider: Hider
    at: int
    after: int
    """What the step returns to go on."""
    refused: int
    """What it returns to refuse the move. It must then have changed nothing."""
