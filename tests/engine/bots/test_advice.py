"""What a coach is told, how bots mix, and how they play where the rules cannot be compiled."""

from collections import Counter

import pytest

import backline
from backline_engine.bots import advise
from backline_engine.wasm.backend import Backend
from tests.support.drafting import game_of
from tests.support.sketches import played

POINTS = "each player has:\n    points: number\n    pick: number, seen by owner\n"
# The rival has 4 points, so a sum of 5 wins.
ONE_THROW = """
to play:
    set last(players).points to 4
    turn of first(players):
        choose one:
            settle "Settle": gain 1 points
            prepare "Prepare":
                choose bonus from 0..2
                choose one:
                    throw "Throw":
                        roll die from [0, 1, 3, 5, 6]
                        gain die + bonus points
                    rest "Rest": gain bonus points
rank players by points
"""
# The second wins on a match, unless the first picked 1 and then rolls high.
UNEVEN_PENNIES = """
to play:
    as each of players:
        choose side from 1..2
        set pick to side
    reveal(p.pick for each p in players)
    roll die from 1..3
    if players[1].pick != players[2].pick or (players[1].pick == 1 and die > 1):
        gain 1 players[1].points
    else: gain 1 players[2].points
rank players by points
"""
# The rival names the card one time in four, so to dare wins three in four.
DARE = """
each player has:
    card: number, seen by owner
the table has:
    deck: pile of number, seen by nobody
to play:
    add 1..4 to deck
    shuffle deck
    deal 1 from deck to first(players).card
    turn of first(players):
        choose one:
            toss "Toss a coin":
                roll side from 1..2
                if side == 1: end the game in victory for you
                end the game in defeat for you
            dare "Dare your rival to name your card":
                ASKING:
                    choose guess from 1..4
                    set pick to guess
    reveal(first(players).card)
    reveal(last(players).pick)
    if last(players).pick == first(players).card: end the game in victory for last(players)
    end the game in victory for first(players)
"""


@pytest.fixture
def uncompiled(monkeypatch):
    monkeypatch.setattr(Backend, "sandbox", lambda _: None)


def two_in_a_row_each():
    return played(backline.load("tic-tac-toe").new(2, 0), "top_left", "left", "top", "centre")


def test_advice_gives_the_best_moves_and_the_one_asked_about():
    advice = advise(two_in_a_row_each(), seed=0, count=2, also="bottom")

    assert [it.move for it in advice] == ["top_right", "right", "bottom"]
    assert [it.chance for it in advice] == pytest.approx([1, 0.5, 0], abs=0.01)


@pytest.mark.parametrize("worth", ["", "worth = points\n"])
def test_advice_gives_the_chance_to_win_and_the_turn_up_to_its_gamble(worth):
    state = game_of(POINTS + ONE_THROW + worth).new(2, 0)

    best, other = advise(state, seed=0)

    assert (best.move, other.move, other.chance) == ("prepare", "settle", 0)
    assert best.then == ("2", "throw")
    assert best.chance == pytest.approx(3 / 5, abs=0.12)


@pytest.mark.parametrize("asking", ["as next(you)", "as each of [next(you)]"])
def test_advice_does_not_expect_a_rival_to_know_your_secret(asking):
    game = game_of(POINTS + DARE.replace("ASKING", asking))

    found = [advise(game.new(2, seed), seed=seed, level="medium") for seed in range(12)]

    dares = [it.chance for advice in found for it in advice if it.move == "dare"]
    assert sum(dares) / len(found) == pytest.approx(3 / 4, abs=0.12)
    assert sum(advice[0].move == "dare" for advice in found) >= 10


def test_a_good_line_that_began_unluckily_is_tried_again():
    state = game_of(POINTS + ONE_THROW).new(2, 0)

    lines = Counter(advise(state, seed=seed, level="medium")[0].then for seed in range(50))

    assert lines["2", "throw"] >= 46


def test_an_only_move_still_gets_its_chance():
    moves = "centre", "top_left", "top", "bottom", "left", "right", "top_right", "bottom_left"
    state = played(backline.load("tic-tac-toe").new(2, 0), *moves)

    ((move, chance, _),) = advise(state, seed=0)

    assert (move, chance) == ("bottom_right", pytest.approx(0.5, abs=0.01))


def test_a_sealed_answer_is_mixed_so_that_it_cannot_be_exploited():
    state = game_of(POINTS + UNEVEN_PENNIES).new(2, 0)

    picks = Counter(backline.bot("medium", seed).choose(state) for seed in range(80))

    # The rival gains the same from either reply where p / 3 = 1 - p.
    assert picks["1"] / 80 == pytest.approx(3 / 4, abs=0.15)


@pytest.mark.parametrize("level", ["easy", "medium"])
def test_without_compiled_rules_a_bot_takes_a_win(uncompiled, level):
    assert backline.bot(level, 0).choose(two_in_a_row_each()) == "top_right"


def test_without_compiled_rules_there_is_still_advice(uncompiled):
    state = game_of(POINTS + ONE_THROW + "worth = points\n").new(2, 0)

    advice = advise(state, seed=0, level="medium", count=1, also="settle")

    assert [it.move for it in advice] == ["prepare", "settle"]


def test_a_move_is_judged_by_its_best_sequel_even_where_worth_prefers_another():
    rules = """
each player has:
    points: number
    seeds: number
to play:
    repeat 2 times:
        for each player in players:
            turn of player:
                gain 10 * seeds points
                choose one:
                    rest "Rest": gain 1 points
                    work "Work":
                        choose one:
                            sell "Sell": gain 2 points
                            sow "Sow": gain 1 seeds
                roll luck from 0..1
                gain luck points
rank players by points
worth = points
"""
    best, *_ = advise(game_of(rules).new(2, 0), seed=0)

    # Imagined rivals go by worth and sell twice, for at most 6 points. Sowing brings at least 10.
    assert (best.move, best.then) == ("work", ("sow",))


def test_a_sure_move_is_not_judged_by_one_guess_at_a_rivals_hand():
    rules = """
each player has:
    points: number
    hand: group of number, seen by owner
the table has:
    deck: pile of number, seen by nobody
to play:
    add 1..21 to deck
    shuffle deck
    deal 1 from deck to last(players).hand
    repeat 12 times:
        for each player in players:
            turn of player:
                choose one:
                    settle "Settle": gain 1 points
                    gamble "Gamble":
                        roll die from 0..4
                        gain die points
rank players by points + sum(hand)
worth = points + sum(hand)
"""
    state = game_of(rules).new(2, 0)

    for seed in range(4):
        best, other = advise(state, seed=seed)
        # The gamble brings one point more on average, which is little beside a card of 1 to 21.
        assert best.move == "gamble"
        assert best.chance - other.chance < 0.08
