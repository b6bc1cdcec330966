"""The conformance suite on 1,000 random games of each shipped game at each number of players.

With so many games, two positions of each are inspected. CONFORMANCE_GAMES sets another number.
"""

import os
import time

import pytest

import backline
from backline.workshop.conformance import draw
from backline_engine.testing.conformance.suite import Suite
from tests.benchmarks.baselines import sized
from tests.support.shipped import GAMES

COUNT = int(os.environ.get("CONFORMANCE_GAMES", sized(1000, quick=1)))
TABLES = [(name, players) for name in GAMES for players in backline.load(name).player_counts]


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_random_games_conform(name, players):
    suite, started = Suite(backline.load(name), draw, inspections=2), time.process_time()

    for options, seed in suite.tables(COUNT):
        failure = suite.check(players, options, seed)
        assert failure is None, str(failure)

    print(
        f"\n{name}, {players} players: {COUNT} games, {time.process_time() - started:.0f} s of CPU"
    )
