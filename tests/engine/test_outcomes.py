"""Teams, and victory or defeat for all."""

import pytest

from backline_rules.text import plain
from tests.support.sketches import mistake_in, whole_game

TEAMS = """
kind side is red, blue, green
each side has:
    score: number
each player has:
    team: side
    points: number
to set_up:
    for each n in 1..count(players):
        set players[n].team to [red, blue][1 + (n + 1) % 2]
        set players[n].points to [1, 5, 6, 0][n]
    set blue.score to 10
"""


def finished(ending="stop", ranking="", players=4, rest=TEAMS):
    return whole_game(f"to play:\n    {ending}\n{ranking}\n{rest}", f"[{players}]").new()


def places(state, resigned=()):
    return [it.place for it in sorted(state.standings(resigned), key=lambda it: it.seat)]


def test_a_teams_score_is_that_of_its_players_added_up():
    state = finished(ranking="rank teams by points")

    assert (state.scores, places(state)) == ([7, 5, 7, 5], [1, 2, 1, 2])
    assert (state.winners, state.returns, state.sides) == ([0, 2], [1, 0, 1, 0], [0, 1, 0, 1])
    assert [plain(it) for it in state.outcome().teams] == ["Red", "Blue", "Red", "Blue"]


def test_a_teams_own_figure_is_counted_once():
    assert finished(ranking="rank teams by your team.score").scores == [0, 10, 0, 10]


def test_a_player_in_no_team_stands_alone():
    state = finished("for each p in first(2, players): clear p.team", "rank teams by points")

    assert (state.scores, places(state)) == ([1, 5, 6, 0], [3, 2, 1, 4])


def test_level_sides_share_the_win():
    assert finished(ranking="rank teams by 3").returns == [0.5] * 4
    assert finished(ranking="rank players by points > 0").returns == [1 / 3] * 3 + [0]


def test_a_variable_called_team_means_nothing_to_a_game_that_ranks_players():
    state = finished(ranking="rank players by points")

    assert (state.winners, state.sides, state.outcome().teams) == ([2], [0, 1, 2, 3], ())


@pytest.mark.parametrize("players", [1, 4])
@pytest.mark.parametrize(("verdict", "won"), [("victory", True), ("defeat", False)])
def test_all_win_or_lose_together(players, verdict, won):
    state = finished(f'end the game in {verdict} because "it is {{2 + 1}}"', players=players)

    assert state.over
    assert (state.winners, state.returns) == (list(range(players * won)), [won] * players)
    assert (state.outcome().verdict, plain(state.outcome().reason)) == (verdict, "it is 3")
    assert state.sides == [0] * players


@pytest.mark.parametrize(
    ("ending", "winners", "expected_places"),
    [
        ("in victory for blue", [1, 3], [2, 1, 2, 1]),
        ("in defeat for blue", [0, 2], [1, 2, 1, 2]),
        ("in victory for green", [], [2, 2, 2, 2]),
    ],
)
def test_the_rules_can_name_the_winning_team(ending, winners, expected_places):
    state = finished(f"end the game {ending}")

    assert (state.winners, places(state)) == (winners, expected_places)
    assert state.returns == [seat in winners for seat in range(4)]


def test_the_ranking_orders_those_who_did_not_win():
    alone = TEAMS.replace("team", "colour")
    state = finished("end the game in victory for players[4]", "rank players by points", rest=alone)

    assert places(state) == [4, 3, 2, 1]


def test_one_who_resigned_is_last_though_their_team_won():
    assert places(finished(ranking="rank teams by points"), resigned={0}) == [3, 2, 1, 2]


def test_nothing_is_returned_before_the_end():
    state = finished("as players[1]: choose n from 1..2", "rank teams by points")

    assert state.returns == [0] * 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("to play: stop\nrank teams by 1", "2:1: the rules do not say who is in which team"),
        ('to play: stop\nrank teams by 1\ndefine team = "a"', "2:1: team must be an item"),
        ("to play: end the game for players[1]", '1:27: write "end the game in victory for'),
        (f"to play: end the game in victory for the crew\n{TEAMS}", '1:38: "the" cannot stand'),
        ("to play: end the game in glory", '1:26: expected "defeat" or "victory"'),
        (
            f"to play: end the game in victory for 1\n{TEAMS}",
            "1:38: this is a number, not a player",
        ),
        ("to play:\n  as players: stop\nrank players by 1", "2:6: this is a list of player, not a"),
    ],
)
def test_misuse_is_explained(text, words):
    assert mistake_in(text).startswith(words)


@pytest.mark.parametrize("verdict", ["victory", "defeat"])
def test_a_verdict_for_the_only_player_is_the_tables(verdict):
    state = finished(f"end the game in {verdict} for first(players)", players=1, rest="")

    assert state.outcome().verdict == verdict
