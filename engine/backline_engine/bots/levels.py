"""The built-in bots. Their levels differ in how much work a decision may take."""

import random
from typing import Protocol

from backline_engine.bots import compiled, mixing, uncompiled
from backline_engine.bots.question import Advice, Question
from backline_engine.chance import checked_seed
from backline_engine.state import State
from backline_engine.wasm.abi import LEAST_WORK_TO_INFER
from backline_rules.diagnostics import listed

WORK = {"random": 0, "easy": 80, "medium": 2_000, "hard": 180_000}
"""For a decision, in microseconds of a nominal machine."""

LEVELS = tuple(WORK)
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
    def __init__(self, work: int, seed: int | None, time_cap: float | None = None) -> None:
        self._work = work
        self._time_cap = time_cap
        self._random = random.Random(seed)

    def choose(self, state: State, seat: int | None = None) -> str:
        moves = _moves(state, seat)
        if len(moves) == 1:
            return moves[0]
        dice = random.Random(self._random.getrandbits(64))
        found = _search(state, seat, Question((), self._work, dice.getrandbits(64), self._time_cap))
        return on_offer(found[0].move, moves, dice) if found else dice.choice(moves)


def on_offer(move: str, moves: list[str], dice: random.Random) -> str:
    """A menu drawn from cards that its player has not been shown differs in each sample."""
    return move if move in moves else dice.choice(moves)


def bot(
    level: str = DEFAULT_LEVEL, seed: int | None = None, *, time_cap: float | None = None
) -> Bot:
    """With a seed and no `time_cap` (in seconds), it plays the same on any machine.

    Raises ValueError for a level that does not exist, or a seed that is not a whole number.
    """
    work, seed = _work_of(level), None if seed is None else checked_seed(seed)
    return SearchingBot(work, seed, time_cap) if work else RandomBot(seed)


def advise(
    state: State,
    seat: int | None = None,
    *,
    level: str = "hard",
    seed: int | None = None,
    time_cap: float | None = None,
    count: int = 3,
    also: str | None = None,
) -> list[Advice]:
    """The best `count` moves, best first, and then the move `also` if it is not among them.

    It is judged by what `seat` can see. A move that was not on offer in the sample is left out.
    """
    moves = _moves(state, seat)
    dice = random.Random(None if seed is None else checked_seed(seed))
    question = Question((), _work_of(level), dice.getrandbits(64), time_cap, max(1, count), also)
    return [it for it in _search(state, seat, question) if it.move in moves]


def _work_of(level: str) -> int:
    if level not in LEVELS:
        raise ValueError(f'no bot is called "{level}"; the levels are {listed(LEVELS, "and")}')
    return WORK[level]


def _search(state: State, seat: int | None, question: Question) -> list[Advice]:
    seat = state.to_act if seat is None else seat
    assert seat is not None
    # Recalling the past would double the time of a search that is too small to use it.
    deal = State.for_bot if question.work >= LEAST_WORK_TO_INFER else State.dealt_afresh
    # From here on the true state is out of reach, which is what makes every search fair.
    world = deal(state.reopened(seat), seat, random.Random(question.seed).getrandbits(64))
    question = question._replace(worlds=[world])
    # A search starts its clock after this, so compiling takes none of its time.
    sandbox = state.game.backend.sandbox()
    if sandbox and not question.advised and (move := mixing.solved_move(question, sandbox)):
        return [Advice(move, 0.0)]
    return (sandbox and compiled.search(question, sandbox)) or uncompiled.search(question)


def _moves(state: State, seat: int | None) -> list[str]:
    if moves := state.moves(seat):
        return moves
    cause = f"seat {seat} is not deciding" if state.deciding else "the game is over"
    raise ValueError(f"{cause}, so there is no move to choose")
