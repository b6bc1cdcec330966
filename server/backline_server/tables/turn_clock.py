"""The turn clock."""

from dataclasses import dataclass, replace

from backline_server.clock import Clock
from backline_server.tables.table_state import TableState

ClockPeriod = tuple[int, int, int]
"""A seat, a turn, and the number of moves before that seat's run of choices in it."""

SOON_SECONDS = 3600
"""A table stays in memory to watch a clock that has less left. For the rest, the hall wakes it."""


@dataclass(frozen=True)
class TurnClock:
    """Runs while a person must move. Their choices in a row, within one turn, share its time."""

    clock: Clock
    seconds: int | None
    period: ClockPeriod | None = None
    deadline: float | None = None
    earlier: tuple[ClockPeriod, float] | None = None
    """Whoever takes the end of a turn back has the time that was left, not a new lot."""

    @property
    def left(self) -> float | None:
        return None if self.deadline is None else max(self.deadline - self.clock.monotonic(), 0)

    @property
    def runs_out_soon(self) -> bool:
        return (left := self.left) is not None and left < SOON_SECONDS

    def at(self, current: TableState, *, undone: bool = False) -> "TurnClock":
        """`undone` if an undo led to `current`. A turn that comes round again starts afresh."""
        if self.seconds is None or (period := _period(current)) == self.period:
            return self
        earlier = self.earlier
        allowed = earlier[1] if undone and earlier and earlier[0] == period else self.seconds
        if self.period and (left := self.left) is not None:
            # Whoever takes their seat back from a bot starts afresh.
            earlier = None if current.seating.played_by_bot(self.period[0]) else (self.period, left)
        deadline = self.clock.monotonic() + allowed if period else None
        return replace(self, period=period, deadline=deadline, earlier=earlier)

    def with_left(self, seconds: float | None = None) -> "TurnClock":
        """With `seconds` for whoever is on the clock, or else a whole turn's time."""
        if self.deadline is None or self.seconds is None:
            return self
        seconds = self.seconds if seconds is None else min(seconds, self.seconds)
        return replace(self, deadline=self.clock.monotonic() + seconds)


def _period(current: TableState) -> ClockPeriod | None:
    seat, moves = current.to_act, current.seating.moves
    if seat is None or current.state is None or current.seating.played_by_bot(seat):
        return None
    began, turn = len(moves), current.state.turn
    while began and (moves[began - 1].seat, moves[began - 1].turn) == (seat, turn):
        began -= 1
    return seat, turn, began
