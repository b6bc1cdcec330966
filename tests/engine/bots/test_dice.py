"""Turns with several rolls, against their exact odds."""

from collections import Counter
from functools import cache
from itertools import combinations, product
from statistics import fmean

import backline
from tests.support.drafting import game_of

FACES, DICE = range(1, 7), 5
RULES = f"""
each player has:
    points: number
the table has:
    dice: group of number
to play:
    turn of first(players):
        throw({DICE})
        press_on
        if dice == [1, 2, 3, 4, 5]: end the game in victory for you
        end the game in defeat for you
to throw(how_many: number):
    roll how_many faces from 1..6
    add faces to dice
to press_on:
    repeat 3 times:
        choose one:
            bank "Bank":
                stop
            again "Roll again":
                lose 1 points
                choose 1..{DICE} faces from dice
                remove faces from dice
                throw(count(faces))
rank players by points
worth = points
"""


@cache
def after_rolling(kept, left):
    rolls = Counter(tuple(sorted(kept + it)) for it in product(FACES, repeat=DICE - len(kept)))
    return fmean([chance(it, left) for it in rolls], rolls.values())


@cache
def chance(dice, left):
    """The chance to win, with best play."""
    if dice == (1, 2, 3, 4, 5) or not left:
        return dice == (1, 2, 3, 4, 5)
    kept = (it for count in range(DICE) for it in combinations(dice, count))
    return max(after_rolling(it, left - 1) for it in kept)


def test_hard_keeps_the_right_dice_for_a_long_shot():
    game, regrets = game_of(RULES), []
    for seed in range(8):
        state = game.new(2, seed)
        dice = Counter(map(int, state.steps()[0]["chance"]))
        state.play("again")
        exact = {
            move: after_rolling(tuple((dice - Counter(map(int, move.split("+")))).elements()), 2)
            for move in state.moves()
        }
        regrets.append(max(exact.values()) - exact[backline.bot("hard", seed).choose(state)])

    assert max(regrets) < 0.01
