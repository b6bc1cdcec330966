"""Intervals and summaries, as JSON data."""

import math
from collections import Counter
from statistics import NormalDist
from typing import Any

Json = dict[str, Any]


def critical(comparisons: int = 1) -> float:
    """Standard errors that noise exceeds, in any of so many comparisons, one time in twenty."""
    return NormalDist().inv_cdf(1 - 0.025 / max(1, comparisons))


def critical_for_mean(count: int, comparisons: int = 1) -> float:
    """Student's t, for a mean of `count` values, by its expansion round the normal."""
    z, freedom = critical(comparisons), count - 1
    return (
        z
        + (z**3 + z) / (4 * freedom)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
    )


def wilson(successes: float, trials: int, comparisons: int = 1) -> list[float]:
    """Wilson's 95% interval for a rate. Shared wins vary less than it allows, so it errs wide."""
    if not trials:
        return [0.0, 1.0]
    z, rate = critical(comparisons), successes / trials
    centre = rate + z * z / (2 * trials)
    reach = z * math.sqrt(max(0.0, rate * (1 - rate)) / trials + z * z / (4 * trials * trials))
    return [rounded((centre + sign * reach) / (1 + z * z / trials)) for sign in (-1, 1)]


def wilson_by_side(wins: float, seats: int, sides: int, comparisons: int = 1) -> list[float]:
    """For the wins of so many seats, which sat on so many sides. Only a side is a trial."""
    return wilson(wins if sides == seats else wins * sides / seats, sides, comparisons)


def ratio(total: float, count: float) -> float:
    return rounded(total / count) if count else 0.0


def rounded(number: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(number, 12) + 0.0


def distribution(counts: Counter[int]) -> Json:
    """From how often each value came up."""
    values = sorted(counts.items())
    return {
        "mean": ratio(sum(value * times for value, times in values), counts.total()),
        **{
            name: _quantile(values, part * counts.total())
            for name, part in (("min", 0), ("p10", 0.1), ("median", 0.5), ("p90", 0.9), ("max", 1))
        },
        "counts": [list(pair) for pair in values],
    }


def _quantile(values: list[tuple[int, int]], rank: float) -> int:
    for value, times in values:
        if (rank := rank - times) <= 0:
            return value
    return 0
