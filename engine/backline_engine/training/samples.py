"""Turns recorded games into arrays: the features of each position, as each side leads in them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from backline_engine.estimates.features import Features, split_step
from backline_engine.training.practice import Played
from backline_engine.wasm.estimate_abi import CELL_BITS

Floats = NDArray[np.floating]

_CHUNK_AMOUNTS = 4_000_000


def pairs_of(game: Played) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """For each amount that was recorded: its row and seat as one number, its cell, and itself."""
    words = np.frombuffer(game.pairs, np.int32)
    return words[::2] >> CELL_BITS, words[::2] & ((1 << CELL_BITS) - 1), words[1::2]


def leads(game: Played) -> Floats:
    """A matrix that takes something of each seat's to how far each side is above the mean in it.

    Luck that all share is thus left out. A side that is alone is above nothing.
    """
    members = np.equal.outer(game.sides, np.unique(game.sides))
    means: Floats = (members / members.sum(axis=0)).astype(np.float32)
    return means - means.mean(axis=1, keepdims=True) if means.shape[1] > 1 else means


def distinct_leads(game: Played) -> Floats:
    """Of two sides, the second only mirrors the first."""
    found = leads(game)
    return found[:, :1] if found.shape[1] == 2 else found


def values_of(
    features: Features, names: Sequence[str], games: Sequence[Played]
) -> Iterator[Floats]:
    """For each game, an array by feature, row and seat."""
    steps = [split_step(it) for it in names]
    cells = sorted({cell for name, _ in steps for cell in features.named[name].cells})
    # Cells that no feature reads go to a spare line.
    line_of = np.full(features.cells, len(cells))
    line_of[cells] = range(len(cells))
    sums = [
        (line_of[[*it]], np.array([*it.values()], np.float32), step)
        for name, step in steps
        for it in [features.named[name].cells]
    ]
    sizes = [len(it.explored) * len(it.sides) for it in games]
    chunks = np.cumsum(sizes) * max(len(cells), len(names)) // _CHUNK_AMOUNTS
    for _, chunk in groupby(range(len(games)), chunks.__getitem__):
        numbers = [*chunk]
        starts = np.cumsum([0, *(sizes[it] for it in numbers)])
        amounts = np.zeros((len(cells) + 1, starts[-1]), np.float32)
        for number, start in zip(numbers, starts, strict=False):
            columns, found, amount = pairs_of(games[number])
            places = line_of[found] * starts[-1] + start + columns
            np.add.at(amounts.reshape(-1), places, amount.astype(np.float32))
        values = np.empty((len(names), starts[-1]), np.float32)
        for value, (lines, times, step) in zip(values, sums, strict=True):
            read = amounts[lines] >= step if step else amounts[lines]
            value[:] = read[0] * times[0] if len(lines) == 1 else times @ read
        for number, start in zip(numbers, starts, strict=False):
            shape = len(names), len(games[number].explored), len(games[number].sides)
            yield values[:, start : start + sizes[number]].reshape(shape)


def outcomes(games: Sequence[Played]) -> list[Floats]:
    """What each seat is to aim for: mostly the score, as far as that tells who wins.

    A margin says much more about how a game was played than a bare win does.
    """
    scores, returns = (
        np.concatenate([np.array(getattr(it, name), float) @ leads(it) for it in games])
        for name in ("scores", "returns")
    )
    score_spread, return_spread = scores.std(), returns.std()
    trust = float(score_spread > 1e-4)
    if trust and return_spread > 1e-4:
        trust = max(0, np.corrcoef(scores, returns)[0, 1])
    per_point, per_win = trust / max(score_spread, 1e-4), (1 - trust) / max(return_spread, 1e-2)
    usual = per_point * scores.mean() + per_win * returns.mean()
    return [
        per_point * np.array(it.scores) + per_win * np.array(it.returns) - usual for it in games
    ]
