"""Answers that a game has worked out before, kept for all its tables within a fixed size."""

from collections.abc import Callable, Hashable
from typing import Any

_MOST_WEIGHT = 60_000
"""A unit is about 200 bytes."""


class Memo:
    def __init__(self) -> None:
        self._tables: list[dict[Any, Any]] = []
        self._weights: list[int] = []
        self._total = 0

    def table(self, answers: dict[Any, Any]) -> Callable[[Hashable, Any, int], None]:
        """Takes charge of `answers`. Gives the function that adds a key, a value and its weight."""
        tables, weights, number = self._tables, self._weights, len(self._tables)
        tables.append(answers)
        weights.append(0)

        def remember(key: Hashable, answer: Any, weight: int) -> None:
            answers[key] = answer
            weights[number] += weight
            self._total += weight
            if self._total > _MOST_WEIGHT:
                self._forget()

        return remember

    def _forget(self) -> None:
        """The largest tables are those whose questions are least often asked twice."""
        weights = self._weights
        total = sum(weights)
        for number in sorted(range(len(weights)), key=weights.__getitem__, reverse=True):
            if total <= _MOST_WEIGHT * 3 // 4:
                break
            total -= weights[number]
            weights[number] = 0
            self._tables[number].clear()
        self._total = total
