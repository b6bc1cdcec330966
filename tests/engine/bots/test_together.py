"""Bots that answer at the same time as others, and that play for a side."""

import pytest

import backline
from backline_engine.bots import LEVELS
from backline_engine.lab.entrants import enter
from tests.support.sketches import played, whole_game

SEARCHING = ("easy", "medium")
POINTS = "each player has:\n    points: number\n    pick: number, seen by owner\n"
with_and_without_worth = pytest.mark.parametrize("worth", ["", "worth = points\n"])

ONE_BEST_ANSWER = """
to play:
    as each of players:
        choose row from 1..3
        choose column from 1..3
        set pick to 10 * row + column
    reveal(p.pick for each p in players)
    for each p in players:
        if p.pick == 23: gain 5 p.points
rank players by points
"""
MATCHING = """
to play:
    as each of players:
        choose number_named from 1..4
        set pick to number_named
    reveal(p.pick for each p in players)
    if players[1].pick == players[2].pick: gain 1 players[2].points
    else: gain 1 players[1].points
rank players by points
"""
GIFT = """
to play:
    turn of players[1]:
        choose one:
            keep "Keep": gain 1 points
            second "Give": gain 4 players[2].points
            third "Give": gain 4 players[3].points
"""


def choices(level, state, seat=None, seeds=3):
    return [backline.bot(level, seed).choose(state, seat) for seed in range(seeds)]


@pytest.mark.parametrize("level", LEVELS)
def test_any_seat_that_is_deciding_gets_a_move_of_its_own(level):
    rules = """
    to play:
        as each of players:
            if you is players[3]: choose high from 7..8
            else: choose low from 1..2
    rank players by 0
    """
    state = whole_game(rules).new()
    state.play(state.moves(1)[0], 1)
    bot = backline.bot(level, 0)

    assert bot.choose(state, 2) in state.moves(2)
    assert bot.choose(state.reopened(2)) in state.moves(2)
    assert bot.choose(state) in state.moves(0)
    with pytest.raises(ValueError, match="seat 1 is not deciding"):
        bot.choose(state, 1)


@with_and_without_worth
@pytest.mark.parametrize("seat", [0, 2])
def test_a_sealed_answer_is_judged_by_what_comes_of_it(worth, seat):
    state = whole_game(ONE_BEST_ANSWER + POINTS + worth).new()

    for _ in range(2):
        state.play(backline.bot("medium", 0).choose(state, seat), seat)

    assert [move[-1] for move in state.sealed[seat]] == ["2", "3"]


@with_and_without_worth
def test_a_bot_plays_the_same_whatever_has_been_sealed(worth):
    start = whole_game(MATCHING + POINTS + worth, "[2]").new()

    for move in start.moves():
        assert choices("easy", played(start.clone(), move), 1) == choices("easy", start, 1)


def test_a_users_bot_finds_its_own_seat_to_act(tmp_path):
    (tmp_path / "own.py").write_text(
        "class Own:\n    def choose(self, state):\n        return state.moves()[state.to_act]\n"
    )
    state = whole_game(ONE_BEST_ANSWER + POINTS).new()

    assert enter(f"{tmp_path}/own.py:Own", 0).choose(state, 2) == state.moves(2)[2]


@with_and_without_worth
@pytest.mark.parametrize("level", SEARCHING)
def test_a_partners_points_count_and_a_rivals_count_against(worth, level):
    teams = "define team = 2 if you is players[2] else 1\nrank teams by points\n"
    state = whole_game(GIFT + teams + POINTS + worth).new()

    assert set(choices(level, state)) == {"third"}


@with_and_without_worth
def test_a_common_score_is_raised(worth):
    rules = """
    the table has:
        points: number
    to play:
        turn of players[1]:
            choose amount from 1..6
            gain amount points
    rank players by points
    """
    state = whole_game(rules.replace("\n    ", "\n") + worth).new()

    assert set(choices("medium", state)) == {state.moves()[-1]}


@with_and_without_worth
@pytest.mark.parametrize("players", [1, 3])
def test_victory_comes_before_points(worth, players):
    rules = """
    to play:
        turn of players[1]:
            choose one:
                greed "Greed":
                    gain 3 points
                    end the game in defeat
                duty "Duty": end the game in victory
    rank players by points
    """
    game = whole_game(rules.replace("\n    ", "\n") + POINTS + worth, f"[{players}]")

    assert set(choices("medium", game.new())) == {"duty"}


def test_the_deals_that_are_tried_to_find_a_seats_own_team_count_as_work():
    rules = """
    kind side is red, blue
    each player has:
        badge: side, seen by owner
        plan: number, seen by team
    the table has:
        badges: pile of side, seen by nobody
    define team = badge
    to play:
        add [red, blue] * 6 to badges
        shuffle badges
        for each p in players:
            deal 1 from badges to p.badge
        turn of first(players):
            choose step from 1..3
            set plan to step
    rank teams by 0
    """
    state = whole_game(rules, "[12]").new(12, 0)
    sandbox = state.game.backend.sandbox()
    sandbox.place(state.slots)
    before = sandbox.call("effort_so_far")

    for seed in range(10):
        sandbox.call("sample_for", 0, seed)

    # Only 1 deal in 462 gives the seat its five partners, and each deal asks 12 seats for 12 teams.
    assert sandbox.call("effort_so_far") - before > 10 * 50 * 12 * 12
