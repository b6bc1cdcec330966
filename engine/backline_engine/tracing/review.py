"""Looks back over a game: where its points came from, and how the scores grew."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from backline_engine.tracing.coverage import Coverage

MOST_TURNS = 20_000


@dataclass
class Review:
    sources: list[dict[str, int]] = field(default_factory=list)
    """For each seat, its points by what they were for. They add up to its score."""
    by_turn: list[list[int]] = field(default_factory=list)
    """Each seat's score as each turn began, and then at the end."""
    coverage: Coverage = field(default_factory=Coverage)


class Scorekeeper:
    """Fills in a review as it is told of the scores."""

    def __init__(self, review: Review, players: int) -> None:
        self._review = review
        self._scores = [0] * players
        self._sources = [Counter[str]() for _ in range(players)]

    def differs(self, scores: Sequence[int]) -> bool:
        return scores != self._scores

    def credit(self, scores: list[int], source: str) -> None:
        for sources, before, now in zip(self._sources, self._scores, scores, strict=True):
            sources[source] += now - before
        self._scores = scores
        self._review.sources = [
            {source: points for source, points in sources.most_common() if points}
            for sources in self._sources
        ]

    def end_stretch(self) -> None:
        # Turns need no moves, so nothing else bounds them. The last entry is always the latest.
        del self._review.by_turn[MOST_TURNS:]
        self._review.by_turn.append(self._scores)
