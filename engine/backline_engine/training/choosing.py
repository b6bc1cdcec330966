"""Finds, from recorded games, the features worth fitting and the one that tells the time."""

from collections.abc import Sequence

import numpy as np

from backline_engine.estimates.features import SCORE, STEPS, WORTH, Features
from backline_engine.training.practice import Played
from backline_engine.training.samples import Floats, distinct_leads, pairs_of, values_of

_MOST_FEATURES = 560
"""The time that a fit takes grows with the square of this."""
_MOST_CANDIDATES = 3_000
_GAMES_LOOKED_AT = 120
_FEWEST_GAMES = 4


def useful_features(features: Features, games: Sequence[Played]) -> list[str]:
    """Those that vary in the most games. Of any that always agree, only the first."""
    games = games[-_GAMES_LOOKED_AT:]
    names = _candidates(features, games)
    seen, prints = np.zeros(len(names)), np.zeros(len(names))
    dice = np.random.default_rng(0)
    for game, values in zip(games, values_of(features, names, games), strict=True):
        ahead = values.reshape(-1, values.shape[2]) @ distinct_leads(game)
        ahead = ahead.reshape(len(names), -1)
        seen += (np.abs(ahead) > 1e-3).any(axis=1)
        prints += (ahead * dice.random(ahead.shape[1], np.float32)).sum(axis=1, dtype=float)
    firsts = np.unique(prints, return_index=True)[1]
    common = (it for it in firsts if seen[it] >= min(_FEWEST_GAMES, len(games)))
    # Steps and single items refine what the plainer features say, so they give way to them.
    best = sorted(common, key=lambda it: (-seen[it] * (1 + _is_plain(names[it])), it))
    return [names[it] for it in sorted(best[:_MOST_FEATURES])]


def _is_plain(name: str) -> bool:
    return " >= " not in name and " has " not in name


def _candidates(features: Features, games: Sequence[Played]) -> list[str]:
    highest, counts = np.zeros(features.cells, np.int32), np.zeros(features.cells, int)
    for game in games:
        _, cells, amounts = pairs_of(game)
        np.maximum.at(highest, cells, amounts)
        counts[cells] += 1
    found = {}
    for name, feature in features.named.items():
        if not (cells_read := [*feature.cells]) or not (count := counts[cells_read].max()):
            continue
        found[name] = count
        most = highest[cells_read].max()
        if feature.has_steps and name not in (SCORE, WORTH) and 1 < most <= 4 * STEPS:
            found |= {f"{name} >= {it}": count / it for it in range(1, min(most, STEPS) + 1)}
    kept = set(sorted(found, key=lambda it: -found[it])[:_MOST_CANDIDATES])
    return [it for it in found if it in kept]


def best_clock(
    features: Features, games: Sequence[Played]
) -> tuple[str, dict[int, tuple[int, int]]]:
    """The number that best keeps step with the moves made, and its span at each size of table."""
    games = games[-_GAMES_LOOKED_AT:]
    names = [
        name
        for name, it in features.named.items()
        if it.has_steps and len(it.cells) == 1
        if features.reading_at[min(it.cells)].is_shared or name == SCORE
    ]
    clocks = [it.sum(axis=2) for it in values_of(features, names, games)]
    errors, spans = np.zeros(len(names)), {}
    for players in sorted({len(it.sides) for it in games}):
        own = [it for it, game in zip(clocks, games, strict=True) if len(game.sides) == players]
        start, end = (np.median([it[:, at] for it in own], axis=0).round() for at in (0, -1))
        spans[players] = start, end = start, np.where(end == start, start + 1, end)
        for clock in own:
            gone = gone_by(clock, start[:, None], end[:, None])
            errors += ((gone - np.linspace(0, 1, clock.shape[1])) ** 2).mean(axis=1)
            # It matters most that it tells when the end is near.
            errors += np.minimum(((clock[:, -1] - end) / (end - start)) ** 2, 1)
    # A count of turns depends on how the game is played, so one of the game's own comes first.
    errors[[it.startswith("(") for it in names]] += 0.02 * len(games)
    best = int(np.argmax(errors <= 1.05 * errors.min()))
    return names[best], {k: (int(start[best]), int(end[best])) for k, (start, end) in spans.items()}


def gone_by(clock: Floats, start: Floats | int, end: Floats | int) -> Floats:
    return np.clip((clock - start) / (end - start), 0, 1)
