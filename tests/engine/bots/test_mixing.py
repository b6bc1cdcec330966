import itertools
from collections import Counter

import pytest

import backline
from backline_engine.bots.levels import WORK
from backline_engine.lab.playtest import Playtest
from tests.support.bluffing import claims, exploitability, solved_odds
from tests.support.drafting import game_of

HIGH_CARD = """
each player has:
    hand: group of number, seen by owner
    chips: number
the table has:
    deck: pile of number, seen by nobody
to play:
    add 1..13 to deck
    shuffle deck
    for each p in players:
        deal 1 from deck to p.hand
    turn of players[1]:
        choose stake from [1, 3]
        say "{you} stakes {stake}"
        as players[2]:
            choose one:
                fold "Fold":
                    settle(1)
                call "Call":
                    settle(stake if first(players[1].hand) > first(hand) else -stake)
to settle(won: number):
    gain won players[1].chips
    lose won players[2].chips
rank players by chips
"""

PENNIES = """
each player has:
    pick: number, seen by owner
    chips: number
to play:
    as each of players:
        choose side from 1..2
        set pick to side
    reveal(p.pick for each p in players)
    let won = -1 if players[1].pick != players[2].pick else 5 if players[1].pick == 1 else 1
    gain won players[1].chips
    lose won players[2].chips
rank players by chips
"""


def kuhn_deals():
    game = backline.load("kuhn-poker")
    (shuffle,) = game.new(2, 0).steps()
    orders = itertools.permutations(shuffle["chance"])
    return [game.resume(2, {}, [{"chance": list(it)}]) for it in orders]


def at_random(state):
    return dict.fromkeys(state.moves(), 1 / len(state.moves()))


def test_a_best_response_takes_what_is_known_from_random_play_at_kuhn_poker():
    assert exploitability(kuhn_deals(), at_random) == pytest.approx(11 / 24)


@pytest.mark.parametrize("level", ["medium", "hard"])
def test_a_best_response_takes_next_to_nothing_at_kuhn_poker(level):
    assert exploitability(kuhn_deals(), lambda it: solved_odds(it, level)) < 0.005


def test_a_bot_bluffs_with_the_worst_card_a_third_of_the_time_after_a_check():
    state = next(it for it in kuhn_deals() if it.view(1)["seats"][1]["hand"] == ["jack"])
    state.play("check")

    moves = Counter(backline.bot("hard", seed).choose(state) for seed in range(300))

    # This is so in every equilibrium. The margin is three standard deviations.
    assert moves["bet"] == pytest.approx(100, abs=25)


def test_only_the_cards_that_are_dealt_need_be_tried_in_every_order():
    game = game_of(HIGH_CARD)

    def odds(card, *moves):
        deck = [str(card), *(str(it) for it in range(1, 14) if it != card)]
        return solved_odds(game.resume(2, {}, [{"chance": deck}, *moves]))

    assert odds(13)["3"] > 0.99
    assert odds(1)["3"] > 0.5 > odds(7)["3"]


def test_a_game_of_many_hands_is_solved_a_hand_at_a_time():
    def opening(game, *earlier):
        return solved_odds(game.resume(2, {}, [*earlier, {"chance": ["2"]}, {"chance": ["4"]}]))

    first_hand = {"chance": ["1"]}, {"chance": ["1"]}, "raise:8", "doubt"

    assert opening(claims(9), *first_hand) == pytest.approx(opening(claims(1)), abs=0.05)


def test_sealed_answers_are_mixed_by_what_they_pay():
    state = game_of(PENNIES).new()

    # The other seat is indifferent when 5p - (1 - p) = -p + (1 - p).
    assert solved_odds(state) == pytest.approx({"1": 0.25, "2": 0.75}, abs=0.01)


def test_a_large_game_is_left_to_the_search():
    assert not solved_odds(backline.load("goofspiel").new(2, 0))


def test_in_the_lab_a_bot_solves_a_game_that_a_weaker_one_at_its_table_cannot(monkeypatch):
    monkeypatch.setitem(WORK, "hard", 40_000)
    bystander = "    turn of players[3]:\n        choose seat_taken from 1..2\n"
    rules = HIGH_CARD.replace("    turn of players[1]:\n", bystander + "    turn of players[1]:\n")
    game = game_of(rules.replace("1..13", "1..10"), 3)
    assert not solved_odds(game.new(3, 0), "medium")
    assert solved_odds(game.new(3, 0), "hard")

    def scores(third):
        return [it.scores for it in Playtest(game, ["hard", "hard", third]).games(range(3))]

    assert scores("medium") == scores("random")
