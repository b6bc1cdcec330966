"""What the balance report cannot say about Garage Rock. docs/measurements.md has the figures."""

import pytest

import backline
from tests.benchmarks.baselines import hold, sized

GAMES = sized(100, quick=1)


@pytest.mark.parametrize("players", [2, 4])
def test_most_winners_have_a_rock_star(players):
    game, with_a_star = backline.load("garage-rock"), 0
    for seed in range(GAMES):
        state, bot = game.new(players, seed), backline.bot("easy", seed)
        while not state.over:
            state.play(bot.choose(state))
        # Each Rock Star brings one ability.
        with_a_star += bool(state.view(None)["seats"][state.winners[0]]["abilities"])

    print(f"\n{players} players: the winner has a Rock Star in {with_a_star} of {GAMES} games")
    hold(f"garage-rock for {players}: winners with a Rock Star", with_a_star / GAMES)
