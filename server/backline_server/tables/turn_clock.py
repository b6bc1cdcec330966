"""The turn clock."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from backline_server.clock import Clock
from backline_server.tables.journal import Miss, StandIn
from backline_server.tables.seating import Seating
from backline_server.tables.table_state import ClockPeriod, TableState

MISSES_TO_HAND_OVER = 3
"""In a row, with no choice of the player's own in between."""
SOON_SECONDS = 3600
"""A table stays in memory to watch a clock that has less left. For the rest, the hall wakes it."""


@dataclass(frozen=True)
class TurnClock:
    """Runs while a person must move. Their choices in a row, within one turn, share its time.

    In a simultaneous decision each has a deadline, which also ends the time to change an answer.
    It runs on while a bot stands in.
    """

    clock: Clock
    seconds: int | None
    deadlines: Mapping[ClockPeriod, float] = field(default_factory=dict)
    deciding: tuple[int, ...] = ()
    stood_in: frozenset[int] = frozenset()
    earlier: Mapping[ClockPeriod, float] = field(default_factory=dict)
    """Whoever takes the end of a turn back has the time that was left, not a new lot."""

    @property
    def deadline(self) -> float | None:
        """The first, of those who have yet to move."""
        waited_for = (at for (seat, *_), at in self.deadlines.items() if seat in self.deciding)
        return min(waited_for, default=None)

    def deadline_for(self, seat: int | None) -> float | None:
        """That seat's if it must move, or else the first."""
        if not self.deadlines:
            return None
        own = (at for (whose, *_), at in self.deadlines.items() if whose == seat)
        return next(own, self.deadline) if seat in self.deciding else self.deadline

    @property
    def left(self) -> float | None:
        return None if (deadline := self.deadline) is None else self._until(deadline)

    @property
    def left_by_seat(self) -> dict[int, float]:
        now = self.clock.monotonic()
        return {seat: max(at - now, 0) for (seat, *_), at in self.deadlines.items()}

    @property
    def runs_out_soon(self) -> bool:
        return (left := self.left) is not None and left < SOON_SECONDS

    def at(self, current: TableState, *, undone: bool = False) -> "TurnClock":
        """`undone` if an undo led to `current`. A turn that comes round again starts afresh."""
        if self.seconds is None:
            return self
        now, allowed = self.clock.monotonic(), self.earlier if undone else {}
        # Whoever comes back too late, with the answer still to give, needs time to give it.
        back = self.stood_in.intersection(current.people_deciding)
        kept = {it: at for it, at in self.deadlines.items() if at > now or it[0] not in back}
        deadlines = {
            period: kept.get(period, now + allowed.get(period, self.seconds))
            for period in _periods(current)
        }
        earlier = self.earlier
        if self.deadlines and deadlines != self.deadlines:
            # Whoever takes their seat back from a bot starts afresh.
            earlier = {
                period: self._until(at)
                for period, at in self.deadlines.items()
                if not current.seating.played_by_bot(period[0])
            }
        return replace(
            self,
            deadlines=deadlines,
            deciding=current.people_deciding,
            stood_in=current.seating.stood_in,
            earlier=earlier,
        )

    def with_left(
        self, seconds: float | None = None, leads: Iterable[Sequence[float]] = ()
    ) -> "TurnClock":
        """With `seconds` for whoever is on the clock, or else a whole turn's time.

        `leads` pairs seats with how much more than that they have.
        """
        if (whole := self.seconds) is None:
            return self
        now, more = self.clock.monotonic(), {int(seat): lead for seat, lead in leads}
        left = whole if seconds is None else seconds
        deadlines = {it: now + min(left + more.get(it[0], 0), whole) for it in self.deadlines}
        return replace(self, deadlines=deadlines)

    def _until(self, deadline: float) -> float:
        return max(deadline - self.clock.monotonic(), 0)


def out_of_time(seating: Seating, seat: int) -> Miss | StandIn:
    is_repeated = seating.misses.get(seat, 0) + 1 >= MISSES_TO_HAND_OVER
    return StandIn(seat, "clock") if is_repeated else Miss(seat)


def _periods(current: TableState) -> list[ClockPeriod]:
    seating, timed = current.seating, current.people_deciding
    if current.asked:
        # People at one keyboard answer one after another, so each clock waits for the last.
        queueing = {
            later
            for seat in current.people_deciding
            if (holder := seating.seats[seat]) and holder.person
            for later in seating.seats_of(holder.person)
            if later > seat
        }
        people = (
            it for it in current.asked if it in seating.stood_in or not seating.played_by_bot(it)
        )
        timed = tuple(seat for seat in people if seat not in queueing)
    return [period for seat in timed if (period := current.period_of(seat))]
