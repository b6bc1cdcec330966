"""Look-ahead skips whatever it can prove safe. Here random rules test those proofs."""

import random
from textwrap import indent

from tests.support.exhaustive import compared_decisions
from tests.support.sketches import turn

NUMBERS = ["coins", "points", "count(row)", "count(shelf)", "total", "1", "2", "players[2].coins"]
GUARDS = [
    "any({} for each it in row)",
    "not all(not ({}) for each it in row)",
    "all({} for each it in row)",
    "count(every it in row where {}) > 0",
]


def write_block(dice, depth, callable_):
    lines = [write_statement(dice, depth, callable_) for _ in range(dice.randint(1, 3))]
    return indent("\n".join(lines), "    ")


def write_statement(dice, depth, callable_):
    def number():
        return dice.choice(NUMBERS)

    def test():
        compared = f"{number()} {dice.choice(['<', '>=', '!='])} {number()}"
        return dice.choice([compared, compared, "row is not empty", "lit", "not lit", some()])

    def fits():
        return dice.choice(["it.value > points", "it.value <= coins", "not lit and it != bee"])

    def some():
        return dice.choice(GUARDS).format(fits())

    def guarded():
        fit, between = fits(), dice.choice(simple)()
        guard = dice.choice(GUARDS).format(dice.choice([fit, fit, fits()]))
        choice = f"{between}\nchoose it from row where {fit}\nremove it from row"
        return f"if {guard}:\n{indent(choice, '    ')}"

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
        guarded,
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


def test_the_moves_on_offer_are_just_those_that_real_play_can_complete():
    assert sum(compared_decisions(random_game(seed)) for seed in range(60)) > 150
