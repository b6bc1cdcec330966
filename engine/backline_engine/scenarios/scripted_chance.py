"""Chance that a scenario dictates."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from backline_engine.chance import Chance, Namer, SeededChance, rolled_as, shuffled_as
from backline_engine.runtime.naming import namer
from backline_rules.diagnostics import Place
from backline_rules.ir.types import PLAYER


@dataclass
class Outcome:
    ids: str | list[str]
    """One id for a roll; for a shuffle, the ids to put on top."""
    place: Place
    misfit: str = ""
    """Why the latest roll or shuffle could not give it."""

    def __str__(self) -> str:
        return self.ids if isinstance(self.ids, str) else f"[{', '.join(self.ids)}]"


class _FixedChance(SeededChance):
    """The record of a game that began from a scenario leaves out the scenario's own chance.

    So this is part of the record format: it must never change, or rest on Python's `random`.
    """

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        rest = list(cards)
        return [rest.pop(self.next() % len(rest)) for _ in cards]

    def fork(self) -> Chance:
        return _FixedChance(self._state)


class ScriptedChance:
    """Gives its outcomes in order, each to the first roll or shuffle that could give it.

    The rest of chance is seeded, so a scenario names only the dice and piles that matter to it.
    """

    def __init__(self, drawn_seats: int = 1) -> None:
        self._drawn_seats = drawn_seats
        """How many seats the first roll from the first player alone can give."""
        self.waiting: deque[Outcome] = deque()
        self._seeded = _FixedChance(0)

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        if name == namer(PLAYER) and list(faces) == [0]:
            faces, self._drawn_seats = range(self._drawn_seats), 1
        told: list[int] = []
        while self.waiting and len(told) < times and isinstance(self.waiting[0].ids, str):
            try:
                told += rolled_as([self.waiting[0].ids], faces, name)
            except ValueError as error:
                self.waiting[0].misfit = str(error)
                break
            self.waiting.popleft()
        return told + self._seeded.roll(faces, times - len(told), name)

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        shuffled = self._seeded.shuffle(cards, name)
        if self.waiting and isinstance(top := self.waiting[0].ids, list):
            try:
                shuffled = shuffled_as(top, shuffled, name)
                self.waiting.popleft()
            except ValueError as error:
                self.waiting[0].misfit = str(error)
        return shuffled

    def fork(self) -> Chance:
        return self._seeded.fork()
