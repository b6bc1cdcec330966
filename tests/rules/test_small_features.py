"""Options with names, two keys, and other small things that a designer reaches for."""

import json

import pytest

import backline
from backline_engine.loading import load_game
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError
from tests.support.sketches import log, mine, played, turn

LENGTH = 'values = ["short", "very_long"]\ndefault = "short"'
GRID = """
kind season is summer, winter
each player has:
    stock: number from 0 per card per season
    marks: truth per 1..2 per 4..6, seen by owner
"""


def with_option(option, rules=""):
    files = {
        "game.toml": f'format = 1\nname = "O"\nplayers = [1]\n[option.length]\n{option}',
        "game.rules": 'to play:\n    say "{length}: {length is short}"\nrank players by 0\n'
        + rules,
    }
    return load_game([Source("o", files)])


def test_an_options_values_may_be_names():
    state = with_option(LENGTH).new(options={"length": "very_long"})

    assert log(state, 0) == ["Very long: no"]
    assert backline.replay(json.loads(json.dumps(state.record()))).options == state.options
    assert log(state.game.new(), 0) == ["Short: yes"]
    with pytest.raises(ValueError, match="short or very_long, not 'brief'"):
        state.game.new(options={"length": "brief"})


def test_an_option_may_name_the_games_own_items():
    game = with_option(LENGTH, "kind size is tiny, very_long, short")

    assert game.program.options["length"].type is game.program.kinds["size"]
    assert log(game.new(), 0) == ["Short: yes"]


def test_a_value_that_cannot_be_a_name_is_refused():
    with pytest.raises(ContentError, match="letters, digits and _"):
        with_option(LENGTH.replace("_", " "))


def test_a_value_may_have_two_keys():
    state = turn(
        """
        set stock[ant] to 2
        gain 5 stock[bee][winter]
        set marks[2][4] to true
        say "{stock[bee]}; {sum(merged(stock))}; {marks[2]}; {marks[1][6]}"
        """,
        GRID,
    )

    assert log(state, 0) == ["0, 5; 9; yes, no, no; no"]
    assert mine(state, "stock")["bee"] == {"summer": 0, "winter": 5}
    assert mine(state, "marks")["2"] == {"4": True, "5": False, "6": False}


def test_a_second_key_out_of_range_does_not_reach_into_the_next_row():
    with pytest.raises(backline.RuleError, match="has no entry"):
        turn("set marks[1][points + 7] to true", GRID)


def test_a_field_may_have_two_keys():
    state = turn(
        'say "{stall.price[bee][winter]} {stall.price[ant][winter]}"',
        GRID + "kind shop:\n    price: number per card per season = 1",
        "[shop.stall]\nprice = { bee = { winter = 4 } }",
    )

    assert log(state, 0) == ["4 1"]


@pytest.mark.parametrize(
    ("expression", "gives"),
    [
        ("next(you)", "Player 2"),
        ("next(players[2])", "Player 1"),
        ("next(6, [6, 2, 4])", "2"),
        ("next(3, [6, 2, 4])", "4"),
        ("next(7, [6, 2, 4])", "2"),
        ("every c in [ant, bee, cat] ordered by c is bee then 0 - c.value", "Cat, Ant, Bee"),
    ],
)
def test_expressions(expression, gives):
    assert log(turn(f'say "{{{expression}}}"'), 0) == [gives]


def test_text_can_take_a_players_colour():
    (line,) = turn("say \"{paint('x', players[2])}\"").log(0)

    assert [(span.text, span.color) for span in line.text] == [("x", "seat1")]


def test_a_number_can_be_dealt_within_its_limits():
    dice = "the table has:\n    dice: pile of number"
    body = "add [7, 12] to dice\ndeal 1 from dice to coins\nchoose n from 1..2\n"

    state = turn(body + "deal 1 from dice to coins", dice)

    assert mine(state, "coins") == 7
    with pytest.raises(backline.RuleError, match="outside the limits of coins"):
        played(state, "1")
    assert mine(turn("set coins to 1\ndeal 1 from dice to coins", dice), "coins") == 3


def test_a_counter_can_belong_to_a_player_who_is_worked_out():
    assert turn("gain 20 last(players).points\ngain 1 you.points").scores == [1, 20]


NEW_WORDS = """others team teams victory defeat reveal seen next waiting_for
grid map link piece joins growing hexagonal diagonals step distance turned""".split()  # noqa: SIM905
USES = {
    "kind": ("kind {0} is a, b\nthe table has:\n    x: {0}", "set x to first(every {0})"),
    "item": ("kind k is {0}\nthe table has:\n    x: k", "set x to {0}"),
    "value": ("each player has:\n    {0}: number", "gain 2 {0}\n        set {0} to {0}"),
    "formula": ("define {0}(n: number) = n", "gain {0}(0) points"),
    "procedure": ("to {0}(n: number): stop", "if true:\n            stop\n        {0}(1)"),
    "name": ("", "let {0} = 0\n        gain {0} points"),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("word", NEW_WORDS)
def test_a_games_own_name_comes_before_any_word_added_since(word, use):
    declaration, line = (it.format(word) for it in USES[use])
    files = {
        "game.toml": 'format = 1\nname = "O"\nplayers = [2]',
        "game.rules": f"{declaration}\neach player has:\n    points: number\n"
        f"to play:\n    as players[1]:\n        gain 1 points\n        {line}\n"
        "rank players by points",
    }

    assert load_game([Source("o", files)]).new().winners == [0]


def test_a_block_can_be_repeated_more_often_than_a_list_is_long():
    assert (
        turn("repeat 4000 times: gain 1 points\nrepeat -1 times: gain 1 points").scores[0] == 4000
    )


def test_a_menu_entry_may_have_the_name_of_a_scenarios_step():
    menu = 'choose one:\n    rest "A":\n        stop\n    play "B":\n        stop'

    assert turn(menu).moves() == ["rest", "play"]
