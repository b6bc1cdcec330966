"""Look-ahead skips whatever it can prove safe. Here random rules test those proofs."""

import random
from textwrap import indent

import pytest

from backline import RuleError
from backline_engine.runtime.layout import FUEL, PC
from tests.support.sketches import played, turn

NUMBERS = ["coins", "points", "count(row)", "count(shelf)", "total", "1", "2", "players[2].coins"]


def write_block(dice, depth, callable_):
    lines = [write_statement(dice, depth, callable_) for _ in range(dice.randint(1, 3))]
    return indent("\n".join(lines), "    ")


def write_statement(dice, depth, callable_):
    def number():
        return dice.choice(NUMBERS)

    def test():
        compared = f"{number()} {dice.choice(['<', '>=', '!='])} {number()}"
        return dice.choice([compared, compared, "row is not empty", "lit", "not lit"])

    def block():
        return write_block(dice, depth - 1, callable_)

    def menu():
        lines = [f'{name} "x"{dice.choice(["", f" if {test()}"])}:\n{block()}' for name in "ab"]
        return "choose one:\n" + indent("\n".join(lines), "    ")

    simple = [
        lambda: f"gain {number()} points",
        lambda: f"lose {number()} {dice.choice(['coins', 'players[2].coins'])}",
        lambda: f"{dice.choice(['pay', 'gain'])} {dice.randint(1, 3)} coins",
        lambda: f"add bee to {dice.choice(['row', 'shelf'])}",
        lambda: dice.choice(["clear row", "set lit to not lit", "deal 1 from row to shelf"]),
        lambda: f'require {test()} or {test()} because "no"',
        lambda: dice.choice([*callable_, "stop"]),
        lambda: dice.choice([*callable_, "gain 1 points"]),
    ]
    nested = [
        lambda: f"if {test()}:\n{block()}",
        lambda: f"choose card from {dice.choice(['row', '[ant, cat]'])}\nlose card.value coins",
        lambda: "if row is not empty:\n    choose card from row\n    remove card from row",
        menu,
    ]
    return dice.choice(simple + nested * (depth > 0))()


def random_game(seed):
    dice, rules = random.Random(seed), "define total = sum(card.value for each card in row)\n"
    rules += "the table has:\n    lit: truth\n"
    for number in range(4):
        rules += f"to p{number}:\n{write_block(dice, 2, [f'p{it}' for it in range(number)])}\n"
    body = "choose start from [1, 4, 7]\nset coins to start\n"
    body += "choose cats from 0..1\nadd [cat] * cats to row\n"
    body += "p3\n" + dice.choice(["p0", "p1", "p2"])
    return turn(body, rules)


def can_be_completed(state, move):
    """By really playing every way on, with no look-ahead at all."""
    machine, s = state.machine, state.slots[:]
    option = every_option(state)[move]
    try:
        machine.play(s, move, option)
    except RuleError as error:
        assert "a requirement failed" in str(error)
        return False
    after = type(state)(state.game, state.players, state.options, s)
    return after.to_act != 0 or any(can_be_completed(after, it) for it in every_option(after))


def every_option(state):
    s = state.slots[:]
    s[FUEL] = 10_000
    branches = state.machine.compiled.menus[s[PC]].branches
    return {move: option for branch in branches for move, option in branch.options(s).items()}


def compared_decisions(state):
    expected = [move for move in every_option(state) if can_be_completed(state, move)]
    if not expected:
        with pytest.raises(RuleError, match="stuck"):
            state.moves()
        return 1
    assert state.moves() == expected
    count = 1
    for move in expected[:2]:
        after = played(state.clone(), move)
        count += compared_decisions(after) if after.to_act == 0 else 0
    return count


def test_the_moves_on_offer_are_just_those_that_real_play_can_complete():
    assert sum(compared_decisions(random_game(seed)) for seed in range(60)) > 150
