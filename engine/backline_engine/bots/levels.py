"""The built-in bots. Their levels differ in how much work a decision may take."""

import math
import random
from typing import NamedTuple, Protocol

from backline_engine.bots.budget import Budget
from backline_engine.bots.evaluation import PositionEvaluator
from backline_engine.bots.expectimax import Expectimax
from backline_engine.bots.position import Position
from backline_engine.bots.rollouts import Rollouts
from backline_engine.bots.tree_search import TreeSearch
from backline_engine.chance import checked_seed
from backline_engine.state import State
from backline_rules.diagnostics import listed


class Level(NamedTuple):
    work: int
    rivals: int
    """How many of the others it keeps an eye on."""


_SEARCHING = {"easy": Level(3_000, 0), "medium": Level(30_000, 1), "hard": Level(300_000, 3)}
_USUAL_MOVES = 6
"""A decision among this many moves gets a level's work; a wider one more, a narrower less."""
_MOST_BREADTH = 2.5

LEVELS = ("random", *_SEARCHING)
DEFAULT_LEVEL = "medium"
TIME_CAP = 1.5
"""Seconds that a bot may think at a live table, however busy the machine."""


class Bot(Protocol):
    def choose(self, state: State, seat: int | None = None) -> str:
        """The id of a move for `seat`, by default the seat to act."""


class RandomBot:
    def __init__(self, seed: int | None) -> None:
        self._random = random.Random(seed)

    def choose(self, state: State, seat: int | None = None) -> str:
        return self._random.choice(_moves(state, seat))


class SearchingBot:
    def __init__(self, level: Level, seed: int | None, time_cap: float | None = None) -> None:
        self._level = level
        self._time_cap = time_cap
        self._random = random.Random(seed)

    def choose(self, state: State, seat: int | None = None) -> str:
        moves = _moves(state, seat)
        if len(moves) == 1:
            return moves[0]
        seat = state.to_act if seat is None else seat
        assert seat is not None
        breadth = min(math.sqrt(len(moves) / _USUAL_MOVES), _MOST_BREADTH)
        budget = Budget(self._level.work * breadth, self._time_cap)
        dice = random.Random(self._random.getrandbits(64))
        # From here on the true state is out of reach, which is what makes every search fair.
        world = budget.sample(state.reopened(seat), seat, dice.getrandbits(64))
        if seat not in world.deciding:
            # With the unseen cards of this sample, its answer so far was already whole.
            return dice.choice(moves)
        return on_offer(_search(world, self._level, budget, dice), moves, dice)


def on_offer(move: str, moves: list[str], dice: random.Random) -> str:
    """A menu drawn from cards that its player has not been shown differs in each sample."""
    return move if move in moves else dice.choice(moves)


def bot(
    level: str = DEFAULT_LEVEL, seed: int | None = None, *, time_cap: float | None = None
) -> Bot:
    """With a seed and no `time_cap` (in seconds), it plays the same on any machine.

    Raises ValueError for a level that does not exist, or a seed that is not a whole number.
    """
    if level not in LEVELS:
        raise ValueError(f'no bot is called "{level}"; the levels are {listed(LEVELS, "and")}')
    seed = None if seed is None else checked_seed(seed)
    return RandomBot(seed) if level == "random" else SearchingBot(_SEARCHING[level], seed, time_cap)


def _search(world: Position, level: Level, budget: Budget, dice: random.Random) -> str:
    if not world.has_worth:
        return TreeSearch(world, budget, dice).best_move()
    judge = PositionEvaluator(world, budget, level.rivals)
    plans = Expectimax(world, judge, budget, dice).plans()
    if budget.exhausted or not all(plan.is_whole for plan in plans):
        return plans[0].moves[0]
    return Rollouts(world, judge, budget, dice).best_of(plans).moves[0]


def _moves(state: State, seat: int | None) -> list[str]:
    if moves := state.moves(seat):
        return moves
    cause = f"seat {seat} is not deciding" if state.deciding else "the game is over"
    raise ValueError(f"{cause}, so there is no move to choose")
