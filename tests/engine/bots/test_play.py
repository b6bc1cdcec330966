import itertools

import pytest

import backline
from backline_engine.bots import LEVELS, compiled
from backline_engine.bots.levels import SearchingBot
from backline_engine.lab.playtest import Playtest
from backline_engine.lab.tally import WIN, win_share
from tests.support.drafting import game_of, market

SEARCHING = ("easy", "medium", "hard")
SCORED = """
each player has:
    points: number
rank players by points
worth = points
"""


def after(name, *moves):
    state = backline.load(name).new(2, 0)
    for move in moves:
        state.play(move)
    return state


def win_rate(game, bots, games):
    playtest = Playtest(game, bots, rotate=True)
    played = map(playtest.play, range(games))
    return sum(win_share(it, it.bots.index(bots[0])) for it in played) / WIN / games


@pytest.mark.parametrize("level", LEVELS)
def test_choosing_leaves_the_game_as_it_was_and_repeats_with_its_seed(level):
    state = market("[ware.fig]\nvalue = 4", "worth = coins\n").new(2, 3)
    untouched = state.clone()

    move = backline.bot(level, 1).choose(state)

    assert backline.bot(level, 1).choose(state) == move
    state.play(move)
    untouched.play(move)
    assert state.record() == untouched.record()


@pytest.mark.parametrize("level", SEARCHING)
def test_a_bot_takes_a_win(level):
    state = after("tic-tac-toe", "top_left", "left", "top", "centre")

    assert {backline.bot(level, seed).choose(state) for seed in range(5)} == {"top_right"}


def test_easy_finds_the_one_win_among_many_moves():
    rules = """
to play:
    turn of first(players):
        choose number from 1..200
        if number == 137: end the game in victory for you
    end the game in defeat for first(players)
"""
    state = game_of(rules + SCORED).new(2, 0)

    assert {backline.bot("easy", seed).choose(state) for seed in range(5)} == {"137"}


def test_hard_finds_the_only_answer_to_a_corner():
    assert backline.bot("hard", 0).choose(after("tic-tac-toe", "top_left")) == "centre"


def test_medium_sees_a_fork_coming():
    state = after("tic-tac-toe", "top_left", "centre", "bottom_right")

    assert backline.bot("medium", 0).choose(state) in ("top", "left", "right", "bottom")


def test_a_game_without_worth_still_gets_a_bot_that_beats_random():
    game = market("[ware.fig]\nvalue = 20\n[ware.lime]\nvalue = 12\n[ware.mint]\nvalue = -9")

    assert not game.new().has_worth
    assert win_rate(game, ["easy", "random"], 100) > 0.6
    assert win_rate(backline.load("tic-tac-toe"), ["easy", "random"], 40) > 0.7


def test_a_turn_is_planned_as_a_whole():
    game = game_of(
        SCORED
        + """
to play:
    for each player in players:
        turn of player:
            choose one:
                grab "Grab":
                    gain 3 points
                invest "Invest":
                    lose 5 points
                    choose tens from 1..5
                    choose units from 1..5
                    if tens == 4 and units == 2:
                        gain 9 points
"""
    )
    state, bot = game.new(2, 0), backline.bot("medium", 0)

    while state.to_act == 0:
        state.play(bot.choose(state))

    assert state.steps() == ["invest", "4", "2"]


@pytest.mark.parametrize(("sure", "best"), [(2, "gamble"), (5, "settle")])
def test_a_gamble_is_judged_by_its_mean(sure, best):
    game = game_of(
        SCORED
        + f"""
to play:
    for each player in players:
        turn of player:
            choose one:
                settle "Settle":
                    gain {sure} points
                gamble "Gamble":
                    roll die from 1..6
                    gain die points
"""
    )

    assert {backline.bot("medium", seed).choose(game.new(2, 0)) for seed in range(5)} == {best}


def test_a_bot_will_not_end_a_game_that_it_is_losing():
    game = game_of(
        SCORED
        + """
to play:
    set last(players).points to 10
    for each player in players:
        turn of player:
            choose one:
                finish "Finish":
                    gain 3 points
                    end the game
                wait "Wait":
                    gain 1 points
"""
    )

    assert backline.bot("easy", 0).choose(game.new(2, 0)) == "wait"


@pytest.mark.parametrize("worth", ["", "worth = coins\n"])
def test_a_fault_in_an_imagined_line_does_not_stop_a_bot(worth):
    game = market('[ware.fig]\neffect = "gain 1 / (coins - coins) coins"', worth)
    state = game.new(2, 0, force=["fig"])

    assert backline.bot("medium", 0).choose(state) in state.moves()


@pytest.mark.parametrize("name", ["connect-four", "pig"])
def test_a_time_cap_cuts_the_work_short(name, monkeypatch):
    seconds = itertools.count()
    monkeypatch.setattr(compiled, "monotonic", lambda: next(seconds))
    state = after(name)

    assert backline.bot("hard", 0, time_cap=3).choose(state) in state.moves()
    assert 3 < next(seconds) < 10


def test_there_is_no_move_to_choose_once_the_game_is_over():
    state = after("tic-tac-toe", "top_left", "left", "top", "centre", "top_right")

    with pytest.raises(ValueError, match="the game is over"):
        backline.bot("easy").choose(state)


def test_an_unknown_level_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match="random, easy, medium and hard"):
        backline.bot("expert")


@pytest.mark.parametrize("seed", range(8))
def test_hard_answers_a_corner_with_the_centre_as_every_other_reply_loses(seed):
    state = backline.load("tic-tac-toe").new(2, 0)
    state.play("top_right")

    assert backline.bot("hard", seed).choose(state) == "centre"


def test_planning_stops_if_its_last_open_move_was_settled_by_way_of_another():
    rules = """
to play:
    turn of first(players):
        choose one:
            go "Go" for each way in 1..6:
                choose amount from 1..30
                gain amount points
"""
    state = game_of(rules + SCORED).new(2, 0)

    # Some of these pause the search just after the choice that all six ways share is settled.
    for work in range(60, 110):
        SearchingBot(work, 0).choose(state)

    # The sandbox does not trap on a null pointer, so only the memory shows that one was followed.
    assert not any(state.game.backend.sandbox().read(0, 256))
