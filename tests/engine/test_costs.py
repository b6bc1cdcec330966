from backline_engine.testing.costs import costs
from tests.support.sketches import whole_game

RULES = """
each player has:
    points: number
the table has:
    taken: truth per 1..20
    again: truth
to take(place: number):
    set taken[place] to true
    set again to count(every n in 1..20 where taken[n] and n % 3 == 0) % 2 == 1
    if count(every n in 1..20 where taken[n]) == 20: end the game
to play:
    while true:
        for each player in players:
{turn}
rank players by points
"""
IN_ONE_TURN = """\
            turn of player:
                set again to true
                while again:
                    choose place from 1..20 where not taken[place]
                    take(place)"""
IN_NEW_TURNS = """\
            set again to true
            while again:
                turn of player:
                    choose place from 1..20 where not taken[place]
                    take(place)"""


def test_look_ahead_that_refuses_nothing_is_named_with_its_remedy():
    lines, waste = costs(whole_game(RULES.format(turn=IN_ONE_TURN)))

    assert "Most go on sketch/game.rules:8 (" in lines
    assert "trying out each move at sketch/game.rules:16" in waste
    assert 'begin a new "turn of"' in waste


def test_an_extra_move_in_a_turn_of_its_own_draws_no_such_advice():
    (lines,) = costs(whole_game(RULES.format(turn=IN_NEW_TURNS)))

    assert "sketch/game.rules:16 (" in lines


def test_nor_does_one_that_the_rules_have_checked_is_there():
    rules = RULES.format(turn=IN_ONE_TURN).replace(
        "count(every n in 1..20 where taken[n]) == 20", "all(taken)"
    )

    assert len(costs(whole_game(rules))) == 1


def test_look_ahead_that_does_refuse_moves_is_not_called_a_waste():
    rules = RULES.format(turn=IN_ONE_TURN).replace(
        "    set taken[place] to true",
        '    require place < 20 or all(taken[n] for each n in 1..19) because "it comes last"\n'
        "    set taken[place] to true",
    )

    assert len(costs(whole_game(rules))) == 1
