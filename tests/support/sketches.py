"""Games of a few lines, for tests of the engine. Line 1 of the rules is the first line given."""

from textwrap import dedent, indent

import pytest

from backline_engine.loading import load_game
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError
from backline_rules.text import plain

_DECLARATIONS = """
kind card is ant, bee, cat, dog, elk:
    value: number = 0
each player has:
    points: number
    coins: number from 0 to 9, starting at 3, shown as "${n}"
    hand: group of card, seen by owner
    down: pile of card, seen by nobody
the table has:
    deck: pile of card, seen by nobody
    row: pile of card
    shelf: group of card, holding 2
    picked: card
rank players by points
"""
_VALUES = """
[card]
ant.value = 1
bee.value = 2
cat.value = 3
dog.value = 4
elk.value = 5
"""
SHUFFLED = "to set_up:\n    add every card to deck\n    shuffle deck\n"


def sketch(rules, toml=""):
    """`rules`, with five cards worth 1 to 5, coins, points, hands, a deck and a row declared."""
    files = {
        "game.toml": 'format = 1\nname = "Sketch"\nplayers = [2, 3]\n',
        "game.rules": dedent(rules).lstrip("\n"),
        "table.rules": _DECLARATIONS,
        "cards.toml": _VALUES,
        "more.toml": dedent(toml),
    }
    return load_game([Source("sketch", files)])


def whole_game(rules, players="[3]"):
    """`rules` and nothing else."""
    manifest = f'format = 1\nname = "Sketch"\nplayers = {players}\n'
    files = {"game.toml": manifest, "game.rules": dedent(rules).lstrip("\n")}
    return load_game([Source("sketch", files)])


def mistake_in(rules):
    """The first, as "LINE:COLUMN: message"."""
    with pytest.raises(ContentError) as caught:
        whole_game(rules)
    first = caught.value.diagnostics[0]
    return f"{first.line}:{first.column}: {first.message}"


def turn(body, rules="", toml="", seed=0):
    """A new game of two in which seat 0 does `body`, from line 3, and then seat 1 must rest."""
    play = "to play:\n    turn of players[1]:\n" + indent(dedent(body).strip("\n"), " " * 8)
    rest = '\n    turn of players[2]:\n        choose one:\n            rest "Rest": stop\n'
    return sketch(play + rest + dedent(rules), toml).new(2, seed)


def played(state, *moves):
    for move in moves:
        state.play(move)
    return state


def mine(state, name, seat=0):
    return state.view(seat)["seats"][seat][name]


def reasons(state):
    return {refusal.id: plain(refusal.reason) for refusal in state.decision().refusals}


def log(state, seat):
    return [plain(line.text) for line in state.log(seat)]
