"""The turn clock."""

import time
from dataclasses import dataclass, replace

from backline_server.tables.table_state import TableState

ClockPeriod = tuple[int, int, int]
"""A seat, a turn, and the number of moves before that seat's run of choices in it."""

SOON_SECONDS = 3600
"""A table stays in memory to watch a clock that has less left. For the rest, the hall wakes it."""


@dataclass(frozen=True)
class Clock:
    """Runs while a person must move. Their choices in a row, within one turn, share its time."""

    seconds: int | None
    stint: ClockPeriod | None = None
    deadline: float | None = None
    earlier: tuple[ClockPeriod, float] | None = None
    """Whoever takes the end of a turn back has the time that was left, not a new lot."""

    @property
    def left(self) -> float | None:
        return None if self.deadline is None else max(self.deadline - time.monotonic(), 0)

    @property
    def runs_out_soon(self) -> bool:
        return (left := self.left) is not None and left < SOON_SECONDS

    def at(self, position: TableState, *, undone: bool = False) -> "Clock":
        """`undone` if an undo led to `position`. A turn that comes round again starts afresh."""
        if self.seconds is None or (stint := _stint(position)) == self.stint:
            return self
        earlier = self.earlier
        allowed = earlier[1] if undone and earlier and earlier[0] == stint else self.seconds
        if self.stint and (left := self.left) is not None:
            # Whoever takes their seat back from a bot starts afresh.
            earlier = None if position.ledger.played_by_bot(self.stint[0]) else (self.stint, left)
        return Clock(self.seconds, stint, time.monotonic() + allowed if stint else None, earlier)

    def with_left(self, seconds: float | None = None) -> "Clock":
        """With `seconds` for whoever is on the clock, or else a whole turn's time."""
        if self.deadline is None or self.seconds is None:
            return self
        seconds = self.seconds if seconds is None else min(seconds, self.seconds)
        return replace(self, deadline=time.monotonic() + seconds)


def _stint(position: TableState) -> ClockPeriod | None:
    seat, moves = position.to_act, position.ledger.moves
    if seat is None or position.state is None or position.ledger.played_by_bot(seat):
        return None
    began, turn = len(moves), position.state.turn
    while began and (moves[began - 1].seat, moves[began - 1].turn) == (seat, turn):
        began -= 1
    return seat, turn, began
