"""Where dice and shuffles get their outcomes. The engine is handed one of these sources."""

from __future__ import annotations

import operator
import random
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Protocol

Namer = Callable[[int], str]
"""Gives the id of a value, for the sources that are told their outcomes by id."""

_MASK = (1 << 64) - 1


class Chance(Protocol):
    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]: ...

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]: ...

    def fork(self) -> Chance:
        """A source for a clone: using either leaves the other as it was."""


class SystemChance:
    """For live tables: nothing that players see helps them guess what comes next."""

    _random = random.SystemRandom()

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        return [self._random.choice(faces) for _ in range(times)]

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        return self._random.sample(cards, len(cards))

    def fork(self) -> Chance:
        return self


class SeededChance:
    """SplitMix64. Its state is one number, where copying a `random.Random` would cost 625."""

    __slots__ = ("_state",)

    def __init__(self, seed: int) -> None:
        self._state = seed & _MASK

    def next(self) -> int:
        self._state = mixed = (self._state + 0x9E3779B97F4A7C15) & _MASK
        mixed = ((mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
        mixed = ((mixed ^ (mixed >> 27)) * 0x94D049BB133111EB) & _MASK
        return mixed ^ (mixed >> 31)

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        rolled, sides = [], len(faces)
        for _ in range(times):
            rolled.append(faces[self.next() % sides])
        return rolled

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        return random.Random(self.next()).sample(cards, len(cards))

    def fork(self) -> Chance:
        return SeededChance(self._state)


class Favouring:
    """Makes each of some items come up first, the first time that chance deals with it.

    An item named twice comes up twice. With `is_replay`, `fair` gives outcomes that are settled
    already, and this only keeps track of which items are still `waiting`.
    """

    def __init__(self, fair: Chance, ids: Sequence[str], *, is_replay: bool = False) -> None:
        self._fair = fair
        self._is_replay = is_replay
        self.waiting = list(ids)

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        present = set(map(name, faces)) if self.waiting else set()
        due = [item for item in self.waiting if item in present][:times]
        for item in due:
            self.waiting.remove(item)
        favoured = [] if self._is_replay else rolled_as(due, faces, name)
        return favoured + self._fair.roll(faces, times, name)[len(favoured) :]

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        left = Counter(map(name, cards) if self.waiting else ())
        top = []
        for item in self.waiting:
            if left[item]:
                left[item] -= 1
                top.append(item)
        self.waiting = [item for item in self.waiting if item not in left]
        return shuffled_as([] if self._is_replay else top, self._fair.shuffle(cards, name), name)

    def fork(self) -> Chance:
        if not self.waiting:
            return self._fair.fork()
        return Favouring(self._fair.fork(), self.waiting, is_replay=self._is_replay)


def favouring(fair: Chance, ids: Sequence[str]) -> Chance:
    return Favouring(fair, ids) if ids else fair


def chance_from(seed: int | None) -> Chance:
    return SystemChance() if seed is None else SeededChance(checked_seed(seed))


def checked_seed(seed: int) -> int:
    try:
        return operator.index(seed)
    except TypeError:
        raise ValueError(f"a seed is a whole number, not {seed!r}") from None


def rolled_as(outcomes: Sequence[str], faces: Sequence[int], name: Namer) -> list[int]:
    """The faces that have these ids. Raises ValueError if the die lacks one."""
    by_id = {name(face): face for face in faces}
    for outcome in outcomes:
        if outcome not in by_id:
            raise ValueError(f"this roll gives one of {', '.join(by_id)}, never {_quoted(outcome)}")
    return [by_id[outcome] for outcome in outcomes]


def shuffled_as(top: Sequence[str], cards: Sequence[int], name: Namer) -> list[int]:
    """`cards` with those that `top` names first. Raises ValueError if one is not there."""
    rest, ids = list(cards), [name(card) for card in cards]
    ordered = []
    for outcome in top:
        if outcome not in ids:
            raise ValueError(f"the shuffled pile has no {_quoted(outcome)} left")
        ordered.append(rest.pop(at := ids.index(outcome)))
        del ids[at]
    return ordered + rest


def _quoted(outcome: str) -> str:
    """An outcome may come from a record, and so from anyone."""
    return repr(outcome[:80])[1:-1]
