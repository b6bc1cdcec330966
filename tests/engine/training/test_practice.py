"""The games that training learns from."""

import re

import pytest

from backline_engine.estimates.features import Features
from backline_engine.training.practice import Match
from tests.support.sketches import whole_game

RULES = """
each player has:
    points: number
to play:
    for each player in players:
        turn of player:
            choose amount from 1..2
            gain amount points
rank teams by points
define team = """


@pytest.mark.parametrize(
    ("team", "first_side"),
    [
        ("position(you, players) % 2", [True, False, True, False]),
        ("1 if position(you, players) <= 2 else 2", [True, True, False, False]),
    ],
)
def test_the_challenger_plays_each_team_in_turn_wherever_partners_sit(team, first_side):
    match = Match(whole_game(RULES + team, "[4]"), [4], {}, None, None, 0, 0, seed=0)

    first, second = match.play(range(2)).games

    assert first.challengers == first_side
    assert second.challengers == [not it for it in first_side]


def test_names_that_begin_with_an_underscore_give_no_features():
    declared = """
kind coin is a, b, c, d, e, f, g, h, i
each coin has:
    _shine: number
    heft: number
each player has:
    _purse: group of coin
    bag: group of coin
the table has:
    _round: number from 0 to 5
    _pot: group of coin
define gain_from(coin: coin) = coin.heft * points
"""
    names = Features(whole_game(declared + RULES + "you").program).named

    assert {"gain_from(bag)", "coin.heft(bag)"} <= names.keys()
    assert not [it for it in names if re.search(r"\b_", it)]
