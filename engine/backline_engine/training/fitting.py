"""Fits an estimate to recorded games, by regularised least squares on λ-returns."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from backline_engine.estimates.features import SCORE, WORTH, Features, split_step
from backline_engine.estimates.trained import STAGES, Estimate
from backline_engine.training.choosing import best_clock, gone_by, useful_features
from backline_engine.training.practice import Played
from backline_engine.training.samples import Floats, distinct_leads, outcomes, values_of

_HORIZON = 0.1
"""How far ahead a position's target looks, on average, as a part of its game."""
_SWEEPS = 15
_SHRINKING = 150
_SMOOTHING = 500
"""The prices of a weight's square, and of the square of its change from one stage to the next."""
_ITEM_DOUBT = 4
"""What is printed on an item should explain its worth before its name does, as mods change it."""
_MOST_GAMES, _MOST_ROWS, _MOST_WORDS = 10_000, 120_000, 40_000_000
"""In one fit. They bound its time and its memory."""
_ROWS_A_GAME = 80
"""Positions close together say much the same, so a long game gives only about so many."""
_LEAST_SWAY = 0.0005
"""What a formula must add to a value, for each step that it takes, to be worth reading."""


class _Rows:
    """The chosen positions of each side of each game, in the order of their stages."""

    def __init__(
        self,
        features: Features,
        names: Sequence[str],
        games: Sequence[Played],
        spans: Mapping[int, tuple[int, int]],
    ) -> None:
        """The last of `names` is the clock."""
        dice = np.random.default_rng(0)
        blocks: list[list[Floats]] = [[] for _ in range(STAGES - 1)]
        gone, is_cut, self.ends, lengths = [], [], list[float](), list[int]()
        everything = zip(games, outcomes(games), values_of(features, names, games), strict=True)
        for game, outcome, values in everything:
            explored = np.frombuffer(game.explored, np.uint8)
            # What a move made at random leads to is what search alone would never show.
            is_kept = (dice.random(len(explored)) * len(explored) < _ROWS_A_GAME) | (explored > 0)
            is_kept[-1] = True
            kept = np.flatnonzero(is_kept)
            values, sides = values[:, kept], distinct_leads(game)
            stages = (STAGES - 1) * gone_by(values[-1].sum(axis=1), *spans[len(game.sides)])
            earlier = np.minimum(stages.astype(int), STAGES - 2)
            for side in sides.T:
                ahead = (values[:-1].reshape(-1, len(side)) @ side).reshape(-1, len(kept)).T
                for stage, block in enumerate(blocks):
                    block.append(ahead[earlier == stage])
                gone.append(stages)
                is_cut.append(np.append(explored[kept[1:]] > 0, False))
                self.ends.append(outcome @ side)
                lengths.append(len(kept))
        self.blocks = [np.concatenate(blocks.pop(0)) for _ in range(STAGES - 1)]
        stages = np.concatenate(gone).astype(np.float32)
        earlier = np.minimum(stages.astype(int), STAGES - 2)
        self.places = [np.flatnonzero(earlier == it) for it in range(STAGES - 1)]
        """For each block, where its rows come in the order of play."""
        self.blends = [
            np.stack([at + 1 - stages[it], stages[it] - at], axis=1)
            for at, it in enumerate(self.places)
        ]
        self.is_cut, self.lengths = np.concatenate(is_cut), np.array(lengths)
        """A row is cut off from the next if a move between them was made at random."""

    def values(self, weights: Floats) -> Floats:
        found = np.empty(len(self.is_cut), np.float32)
        for at, block in enumerate(self.blocks):
            both = block @ weights[at : at + 2].T.astype(np.float32)
            found[self.places[at]] = (both * self.blends[at]).sum(axis=1)
        return found

    def moments(self, targets: Floats) -> Floats:
        found = np.zeros((STAGES, self.blocks[0].shape[1]))
        for at, block in enumerate(self.blocks):
            found[at : at + 2] += (self.blends[at].T * targets[self.places[at]]) @ block
        return found

    def gram(self) -> Floats:
        width = self.blocks[0].shape[1]
        found = np.zeros((STAGES * width, STAGES * width))
        for at, (block, blend) in enumerate(zip(self.blocks, self.blends, strict=True)):
            own = slice(at * width, (at + 2) * width)
            for start in range(0, len(block), 2_000):
                rows = slice(start, start + 2_000)
                wide = (blend[rows, :, None] * block[rows, None]).reshape(-1, 2 * width)
                found[own, own] += wide.T @ wide
        return found

    def returns(self, values: Floats) -> Floats:
        """Each is a mean of the values that follow it, and in the end of the outcome."""
        found, lasts = values.copy(), np.cumsum(self.lengths) - 1
        found[lasts] = self.ends
        trust = 1 / (1 + _HORIZON * self.lengths)
        for back in range(1, self.lengths.max()):
            is_long = self.lengths > back
            rows = lasts[is_long] - back
            later = found[rows + 1] + trust[is_long] * (values[rows + 1] - found[rows + 1])
            found[rows] = np.where(self.is_cut[rows], values[rows], later)
        return found


def room_taken(game: Played) -> float:
    """As a part of all that one fit can take."""
    sides = len(set(game.sides))
    rows = min(len(game.explored), _ROWS_A_GAME) * (sides if sides > 2 else 1)
    return max(1 / _MOST_GAMES, rows / _MOST_ROWS, len(game.pairs) / _MOST_WORDS)


def averaged(old: Estimate, new: Estimate, part: float) -> Estimate:
    """With `part` from the new. Its noise shrinks as if one fit had had the games of both."""
    if old.clock != new.clock:
        return new
    weights = {
        name: _rounded(part * np.array(it) + (1 - part) * np.array(old.weights.get(name, 0)))
        for name, it in new.weights.items()
    }
    return new._replace(weights=weights)


def fit(
    features: Features,
    games: Sequence[Played],
    costs: Mapping[int, float],
    sizes: dict[str, int],
    worth: str,
) -> Estimate | None:
    """None if nothing ever puts one side ahead. `costs` has each formula's steps, by its cell."""
    clock, spans = best_clock(features, games)
    games = [it for it in games if len(it.sides) in spans]
    if not (names := useful_features(features, games)):
        return None
    rows = _Rows(features, [*names, clock], games, spans)
    squares = sum(np.einsum("ij,ij->j", it, it, dtype=float) for it in rows.blocks)
    spreads = np.sqrt(squares / len(rows.is_cut))
    # The score and `worth` are trusted: their weights may be as large as the games ask for.
    is_trusted = np.isin(names, [SCORE, WORTH])
    prices = np.where(is_trusted, 0.01 * spreads**2 + 1e-6, np.maximum(spreads, 0.5) ** 2 * 4)
    prices *= [_ITEM_DOUBT if " has " in it else 1 for it in names]
    changes = np.diff(np.eye(STAGES), axis=0)
    by_stage = _SHRINKING * np.eye(STAGES) + _SMOOTHING * changes.T @ changes
    inverse = np.linalg.inv(rows.gram() + np.kron(by_stage, np.diag(prices)))
    weights = _solved(rows, inverse, None)
    sways = np.abs(weights).mean(axis=0) * spreads
    is_used = _worth_their_cost(features, names, sways, costs) | is_trusted
    # The inverse that holds the dropped weights at 0 follows from the one that we have.
    out = np.flatnonzero(~np.tile(is_used, STAGES))
    inverse -= inverse[:, out] @ np.linalg.solve(inverse[np.ix_(out, out)], inverse[out])
    weights = _solved(rows, inverse, weights)
    named = {name: _rounded(weights[:, at]) for at, name in enumerate(names) if is_used[at]}
    if not named or not np.isfinite(weights).all():
        return None
    sharpness, par = _calibrated(rows, rows.values(weights), games)
    return Estimate(clock, spans, sizes, worth, sharpness, par, named)


def _solved(rows: _Rows, inverse: Floats, weights: Floats | None) -> Floats:
    """Each sweep fits the returns that the last one's values give. The first fits the outcomes."""

    def fitted(targets: Floats) -> Floats:
        return (inverse @ rows.moments(targets).reshape(-1)).reshape(STAGES, -1)

    if weights is None:
        weights = fitted(np.repeat(np.array(rows.ends, np.float32), rows.lengths))
    for _ in range(_SWEEPS):
        weights = fitted(rows.returns(rows.values(weights)))
    return weights


def _worth_their_cost(
    features: Features, names: Sequence[str], sways: Floats, costs: Mapping[int, float]
) -> NDArray[np.bool_]:
    """Each formula that is read leaves a search less time."""
    cells = [features.named[split_step(it)[0]].cells for it in names]
    totals = dict.fromkeys(costs, 0.0)
    for read, sway in zip(cells, sways, strict=True):
        for cell in totals.keys() & read:
            totals[cell] += sway / len(read)
    dropped = {it for it in totals if totals[it] < _LEAST_SWAY * costs[it]}
    return np.array([dropped.isdisjoint(it) for it in cells])


def _calibrated(
    rows: _Rows, values: Floats, games: Sequence[Played]
) -> tuple[list[float], list[float]]:
    """For each stage, the sharpness and the par by which the values best foretell who won."""
    if len({it for game in games for it in game.returns}) == 1:
        return [1] * STAGES, [0] * STAGES
    has_lone_side = any(len(set(it.sides)) == 1 for it in games)
    grid = np.meshgrid(np.geomspace(0.25, 8, 16), np.linspace(-3, 3, 13) if has_lone_side else 0)
    sharpness, par = (it.ravel() for it in grid)
    losses, blends = np.zeros((STAGES, len(par))), np.zeros((len(values), STAGES))
    for at, places in enumerate(rows.places):
        blends[places, at : at + 2] = rows.blends[at]
    runs = pairwise([0, *np.cumsum(rows.lengths)])
    for game in games:
        own = [slice(*next(runs)) for _ in distinct_leads(game).T]
        ahead = np.stack([values[it] for it in own])[..., None]
        won = np.array([game.returns[it] for it in np.unique(game.sides)])
        if len(won) == 1:
            ahead = np.concatenate([ahead - par, 0 * (ahead - par)])
            won = np.append(won, 1 - won)
        elif len(won) == 2:
            ahead = np.concatenate([ahead, -ahead])
        # As `weight_of_lead` in the kernel.
        odds = 2 * np.arcsinh(ahead * sharpness / 2)
        surprise = np.log(np.exp(odds).sum(axis=0)) - odds
        losses += blends[own[0]].T @ np.tensordot(won, surprise, 1)
    best = losses.argmin(axis=1)
    return _rounded(sharpness[best]), _rounded(par[best])


def _rounded(numbers: Floats) -> list[float]:
    return [float(f"{it:.3g}") for it in numbers]
