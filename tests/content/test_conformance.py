"""A small seeded run of the conformance suite. tests/benchmarks has the long one.

Only each game's first table is in the quick tests.
"""

import pytest

import backline
from backline.workshop.conformance import draw
from backline_engine.testing.conformance.suite import Suite
from tests.support.shipped import GAMES, MODS, with_scenarios


def every_table():
    for name in GAMES:
        game = backline.load(name)
        marks = []
        for players in game.player_counts:
            for options, seed in Suite(game).tables(1):
                label = f"{name} {players} {options}"
                yield pytest.param(game, players, options, seed, id=label, marks=marks)
                marks = [pytest.mark.slow]


@pytest.mark.parametrize(("game", "players", "options", "seed"), list(every_table()))
def test_a_random_game_conforms(game, players, options, seed):
    failure = Suite(game, draw, inspections=2).check(players, options, seed + players)

    assert failure is None, str(failure)


@pytest.mark.slow
@pytest.mark.parametrize("name", MODS)
def test_a_random_game_with_a_mod_conforms(name):
    game = with_scenarios(name)

    failure = Suite(game, draw, inspections=2).check(game.player_counts[0], {}, 0)

    assert failure is None, str(failure)
