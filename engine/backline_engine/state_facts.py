"""What can be read from a game as it stands, without trying a move."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from backline_engine import log, outcomes
from backline_engine.closures import gathering
from backline_engine.closures.machine import Machine
from backline_engine.decisions import sealed_labels
from backline_engine.messages import Outcome, Standing
from backline_engine.playback import RecordStep, steps_since
from backline_engine.runtime import layout as at
from backline_engine.runtime.layout import ANSWERS, OVER, PC, YOU, Slots
from backline_rules.diagnostics import Place
from backline_rules.text import Text


class StateFacts:
    """The half of `State` that only reads. Seats count from 0."""

    __slots__ = ("machine", "players", "slots")

    def __init__(self, machine: Machine, players: int, slots: Slots) -> None:
        self.machine = machine
        self.players = players
        self.slots = slots

    @property
    def over(self) -> bool:
        return self.slots[PC] == OVER  # type: ignore[no-any-return]

    @property
    def to_act(self) -> int | None:
        return self.slots[YOU] if self.slots[PC] >= 0 else None

    @property
    def deciding(self) -> list[int]:
        if self.slots[ANSWERS]:
            return gathering.deciding(self.slots)
        return [int(self.slots[YOU])] if self.slots[PC] >= 0 else []

    @property
    def sealed(self) -> dict[int, list[str]]:
        """While several decide at once, the moves so far of each who was asked. Else empty."""
        answers = enumerate(self.slots[ANSWERS])
        return {seat: [move.id for move in it.moves] for seat, it in answers if it}

    @property
    def turn(self) -> int:
        return int(self.slots[at.TURN])

    @property
    def turn_seat(self) -> int | None:
        return self.slots[at.TURN_SEAT]  # type: ignore[no-any-return]

    @property
    def surprised(self) -> bool:
        """Whether the last move met chance, or something that was hidden from its player."""
        return bool(self.slots[at.EXPOSED] == at.SURPRISED)

    @property
    def revealed(self) -> bool:
        """Whether the last move met chance, or showed or told anyone something hidden."""
        return bool(self.slots[at.EXPOSED])

    @property
    def has_secrets(self) -> bool:
        return self.machine.program.has_secrets

    @property
    def has_worth(self) -> bool:
        return self.machine.program.worth is not None

    @property
    def scripted_seats(self) -> tuple[str, ...]:
        return tuple(span.text for span in self.slots[at.SEAT_NAMES][self.players :])

    @property
    def waiting_at(self) -> Place:
        """Where the decision of a game that is not over is written."""
        return self.machine.code[int(self.slots[PC])].place

    def can_withdraw(self, seat: int) -> bool:
        answer = self.slots[ANSWERS] and self.slots[ANSWERS][seat]
        return bool(answer and answer.moves and not answer.is_final)

    def answer(self, seat: int) -> tuple[Text, ...]:
        """The labels of the moves that `seat` has sealed so far."""
        return sealed_labels(self.machine, self.slots, seat)

    @property
    def scores(self) -> list[int]:
        first_key = self.machine.program.ranking[0]
        return [
            int(self.machine.evaluate(self.slots, first_key, seat)) for seat in range(self.players)
        ]

    @property
    def winners(self) -> list[int]:
        """Empty until the game is over."""
        return [it.seat for it in self.standings() if it.place == 1] if self.over else []

    @property
    def returns(self) -> list[float]:
        """All 0 until the game is over."""
        return outcomes.returns(self.machine, self.slots, self.players, self.winners)

    @property
    def sides(self) -> list[int]:
        """For each seat, the first of those that win or lose with it. This may be a secret."""
        return outcomes.sides(self.machine, self.slots, self.players)

    def standings(
        self, resigned: Collection[int] = (), *, no_rivals: bool = False
    ) -> list[Standing]:
        """Best first. Those who resigned come after all who did not.

        `no_rivals` is as their table stored it, so that a result never changes.
        """
        return outcomes.standings(self.machine, self.slots, self.players, resigned, no_rivals)

    def outcome(self, *, no_rivals: bool = False) -> Outcome:
        """For a game that is over, or that will not go on: it names secret teams."""
        return outcomes.outcome(self.machine, self.slots, self.players, no_rivals)

    @property
    def public_lines(self) -> int:
        """How many a logged game has written for all to read, those that it let go included."""
        return log.public_lines(self.slots[at.LOG])

    def count_entries(self) -> int:
        """In all the lists that the position holds, those of the calls under way included."""
        return self.machine.count_entries(self.slots)

    @property
    def step_count(self) -> int:
        return int(self._history()[2])

    def steps(self, since: int = 0) -> list[RecordStep]:
        self._history()
        return steps_since(self.slots, since)

    def broken_invariants(self) -> list[str]:
        """A message for each `always` that does not hold."""
        return self.machine.broken_invariants(self.slots)

    def _history(self) -> Any:
        if self.slots[at.HISTORY] is None:
            raise ValueError("a sample is not a game that was played, so it has no record")
        return self.slots[at.HISTORY]

    def _check_seat(self, seat: int) -> None:
        if isinstance(seat, float) or seat not in range(self.players):
            raise ValueError(f"the seats are 0 to {self.players - 1}, not {seat!r}")

    def _is_deciding(self, seat: int | None) -> bool:
        if seat is None:
            return bool(self.slots[PC] >= 0)
        self._check_seat(seat)
        return seat in self.deciding
