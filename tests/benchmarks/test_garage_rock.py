"""What the balance report cannot say about Garage Rock. docs/measurements.md has the figures."""

import pytest

import backline
from backline_engine.lab.playtest import Playtest
from tests.benchmarks.baselines import hold, sized

GAMES = sized(200, quick=1)


@pytest.mark.parametrize("players", [2, 4])
def test_most_winners_have_a_rock_star(players):
    with_a_star = 0
    for game in Playtest(backline.load("garage-rock"), ["easy"] * players).games(range(GAMES)):
        taken = (item for seat, item in game.review.coverage.taken if seat == game.winners[0])
        # Each Rock Star brings one ability.
        with_a_star += any(item.startswith("ability.") for item in taken)

    print(f"\n{players} players: the winner has a Rock Star in {with_a_star} of {GAMES} games")
    hold(f"garage-rock for {players}: winners with a Rock Star", with_a_star / GAMES)
