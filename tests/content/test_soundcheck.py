"""Soundcheck is won by skill, and seldom by luck."""

import pytest

import backline


def wins(level, players, games):
    game, won = backline.load("soundcheck"), 0
    for seed in range(games):
        state, bot = game.new(players, seed), backline.bot(level, seed=seed)
        while not state.over:
            state.play(bot.choose(state))
        won += bool(state.winners)
    return won


@pytest.mark.parametrize("players", [1, 3])
def test_random_play_seldom_wins(players):
    assert wins("random", players, 100) < 10


def test_a_band_of_easy_bots_often_wins():
    assert wins("easy", 3, 12) >= 3
