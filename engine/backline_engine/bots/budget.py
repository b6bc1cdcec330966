"""Meters a search. It counts work, not time, so that a seed gives the same move anywhere."""

from collections.abc import Sequence
from time import monotonic

from backline_engine.bots.position import Position
from backline_engine.errors import RuleError

# A unit of work is about a microsecond. Each call has a price, and so has each step of its rules.
_MOVE = 35
_SAMPLE = 90
_WORTH = 10
_PARTNER = 4
_MENU = 15
_PER_STEP = 0.45
_PER_MENU_STEP = 0.2
_MOST_FAULTS = 8
"""A fault may be a loop that ran until it was stopped, so a search can afford few."""


class Budget:
    """A search does all that costs anything through these methods."""

    def __init__(self, work: float, seconds: float | None = None) -> None:
        self.work = work
        self.spent = 0.0
        self._deadline = None if seconds is None else monotonic() + seconds

    @property
    def left(self) -> float:
        return self.work - self.spent

    @property
    def exhausted(self) -> bool:
        return self.spent >= self.work or (
            self._deadline is not None and monotonic() >= self._deadline
        )

    def sample(self, state: Position, seat: int, seed: int) -> Position:
        self.spent += _SAMPLE
        return state.sample(seat, seed)

    def play(self, state: Position, move: str) -> bool:
        """False if the rules broke, which ruins `state`: a search must outlive what it imagines."""
        before = state.effort
        try:
            state.play(move)
        except RuleError:
            self.spent += self.work / _MOST_FAULTS
            return False
        self.spent += _MOVE + (state.effort - before) * _PER_STEP
        return True

    def moves(self, state: Position) -> list[str] | None:
        """None if the rules broke."""
        before = state.effort
        try:
            moves = state.moves()
        except RuleError:
            self.spent += self.work / _MOST_FAULTS
            return None
        self.spent += _MENU + (state.effort - before) * _PER_MENU_STEP
        return moves

    def step(self, state: Position, move: str) -> list[str] | None:
        """The moves that follow `move`, or None if the rules broke."""
        return self.moves(state) if self.play(state, move) else None

    def sides(self, state: Position) -> list[int]:
        """Free where everyone stands alone."""
        sides = state.sides
        self.spent += _PARTNER * (len(sides) - len(set(sides)))
        return sides

    def worths(self, state: Position, seats: Sequence[int]) -> list[int]:
        before = state.effort
        worths = [state.worth(seat) for seat in seats]
        self.spent += _WORTH * len(seats) + (state.effort - before) * _PER_STEP
        return worths
