"""An extra move in the same turn needs no look-ahead if the rules check that there is one."""

from textwrap import indent

import pytest

from backline_engine.runtime.layout import PC
from tests.support.exhaustive import compared_decisions
from tests.support.sketches import turn

DECLARED = """
the table has:
    taken: truth per 1..3
    seeds: number from 0 to 9 per 1..3, starting at 1, extra is lost
    debts: number per 1..3
define free = every n in 1..3 where not taken[n]
define full = free is empty
to spoil:
    for each n in 2..3: set taken[n] to true
"""
UNTAKEN, SEEDED = "1..3 where not taken[pick]", "1..3 where seeds[pick] > 0"
SURE = [
    (UNTAKEN, "all(taken)"),
    (UNTAKEN, "full"),
    (UNTAKEN, "points > 5 or count(every m in 1..3 where not taken[m]) == 0"),
    ("free", "not any(not taken[m] for each m in 1..3)"),
    ("free", "all(taken[m] or m == 2 for each m in 1..3)"),
    (SEEDED, "sum(seeds) == 0"),
    (SEEDED, "all(seeds[m] <= 0 for each m in 1..3)"),
]
UNSURE = [
    (UNTAKEN, "any(taken)"),
    (UNTAKEN, "not all(taken)"),
    (UNTAKEN, "points > 5 and all(taken)"),
    (UNTAKEN, "all(taken[m] and m != 2 for each m in 1..3)"),
    ("1..2 where not taken[pick]", "all(taken)"),
    ("free where pick != 2", "full"),
    ("1..3 where debts[pick] > 0", "sum(debts) == 0"),
    ("1..3 where seeds[pick] > 1", "sum(seeds) == 0"),
    ("1..3 where pick > points", "points > 3"),
]
TAKE = "set taken[pick] to true\nlose 1 seeds[pick]\nlose 1 debts[pick]\n"


def extra_moves(choice, end, after=""):
    body = f"choose pick from {choice}\ntake(pick)\n{after}"
    take = f"to take(pick: number):\n{indent(TAKE, '    ')}    if {end}: end the game\n"
    return turn(f"set debts[1] to 1\nrepeat 4 times:\n{indent(body, '    ')}", DECLARED + take)


def tries_moves_out(state):
    return any(it.risk for it in state.machine.compiled.menus[state.slots[PC]].branches)


@pytest.mark.parametrize(("choice", "end"), SURE)
def test_a_choice_whose_moves_the_rules_have_just_found_is_not_tried_out(choice, end):
    state = extra_moves(choice, end, "gain pick points")

    assert not tries_moves_out(state)
    assert compared_decisions(state)


@pytest.mark.parametrize(("choice", "end"), UNSURE)
def test_a_check_that_shows_less_leaves_look_ahead_at_work(choice, end):
    state = extra_moves(choice, end)

    assert tries_moves_out(state)
    assert compared_decisions(state)


@pytest.mark.parametrize("after", ["set taken[2] to true\nset taken[3] to true", "spoil"])
def test_a_change_after_the_check_undoes_it(after):
    assert extra_moves(UNTAKEN, "all(taken)", after).moves() == ["2", "3"]


def test_a_check_of_one_players_cards_says_nothing_of_anothers():
    rules = """
        each player has:
            heap: pile of card
        to discard:
            choose card from your heap
    """
    body = """
        add ant to players[2].heap
        choose n from 1..2
        as players[n]:
            if your heap is empty: stop
            as players[1]: discard
    """

    assert turn(body, rules).moves() == ["1"]


def test_an_effect_that_is_tried_at_the_start_of_a_turn_is_still_passed_over():
    rules = "kind spell is zap:\n    cast: effect"
    toml = '[spell]\nzap.cast = "choose card from row"'

    assert turn("do zap.cast if possible", rules, toml).moves() == ["rest"]
