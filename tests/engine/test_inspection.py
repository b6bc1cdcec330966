"""What a designer is shown of a position, and of the lines that led to it."""

import pytest

from backline_engine.inspection import BadExpression, inspect_game, inspect_scenario
from backline_engine.loading import load_game
from backline_engine.tracing.lines import LINES_KEPT
from backline_rules.content.sources import Source

RULES = """\
kind card:
    effects: list of effect

each player has:
    coins: number, starting at 1
    hand: group of card, seen by owner
    code: number, seen by owner
    visits: number per card

each card has:
    wear: number

the table has:
    deck: pile of card, seen by nobody

define wage = 2
change wage by 3 if coins > 0

to set_up:
    add [ace, king] to deck

to play:
    for each player in players:
        as player:
            let fee = 1
            choose one:
                work "Work":
                    if coins > 5:
                        stop
                    gain wage coins
                    set code to 7
                draw "Draw":
                    deal 1 from deck to hand
                    gain 1 visits[ace]
                    gain 1 ace.wear
                    do ace.effects[2]
                pace "Pace":
                    repeat 2000 times:
                        gain 1 coins

rank players by coins
"""
GAME = load_game(
    [
        Source(
            "shift",
            {
                "game.toml": 'format = 1\nname = "Shift"\nplayers = [2]\n',
                "game.rules": RULES,
                "cards.toml": '[card.ace]\neffects = ["stop", "gain 4 coins"]\n'
                "[card.king]\neffects = []\n",
                "scenarios/all.rules": 'scenario "Given" for 2 players:\n'
                "    given:\n        set coins to 9\n    expect coins == 0\n",
            },
        )
    ]
)


def after(*moves):
    state = GAME.new(2, seed=1)
    for move in moves:
        state.play(move)
    return inspect_game(GAME, state, ["Ann", "Bob"])


def ran(move):
    return [(str(it.place), it.source, *it.changes) for it in move.lines]


def test_each_line_of_a_move_is_given_with_what_it_changed():
    move = after("work").moves[-1]

    assert move.title == 'seats[1] (Ann) plays "work"'
    assert ran(move) == [
        ("shift/game.rules:28", "if coins > 5:", "false"),
        ("shift/game.rules:17", "change wage by 3 if coins > 0", "applies to the next line"),
        ("shift/game.rules:30", "gain wage coins", "seats[1].coins: 1 → 6"),
        ("shift/game.rules:31", "set code to 7", "seats[1].code: 0 → 7"),
        ("shift/game.rules:23", "for each player in players:", "player = seats[2]"),
        ("shift/game.rules:24", "as player:", "you = seats[2]"),
        ("shift/game.rules:25", "let fee = 1", "fee = 1"),
        ("shift/game.rules:26", "choose one:"),
    ]


def test_zones_keys_items_and_effects_in_toml_are_named():
    assert [line[1:] for line in ran(after("work", "draw").moves[-1])[:5]] == [
        ("deal 1 from deck to hand", "deck: loses [ace]", "seats[2].hand: gains [ace]"),
        ("gain 1 visits[ace]", "seats[2].visits[ace]: 0 → 1"),
        ("gain 1 ace.wear", "ace.wear: 0 → 1"),
        ("do ace.effects[2]",),
        ("gain 4 coins", "seats[2].coins: 1 → 5"),
    ]


def test_a_long_move_keeps_only_its_first_lines():
    move = after("pace").moves[-1]

    assert (len(move.lines), move.is_cut_short) == (LINES_KEPT, True)


def test_every_value_is_listed_with_the_secrets_marked():
    values = after("draw").values()

    assert values["The table"] == [("deck", "[king]", True)]
    assert values["seats[1] (Ann)"] == [
        ("coins", "5", False),
        ("hand", "[ace]", True),
        ("code", "0", True),
        ("visits", "ace: 1; the rest: 0", False),
    ]
    assert values["Each card"] == [("wear", "ace: 1; the rest: 0", False)]
    assert values["At this choice"] == [("player", "seats[2]", False), ("fee", "1", False)]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("seats[1].code + fee", "8"),
        ("you", "seats[2]"),
        ("first(deck)", "ace"),
        ("[it.wage for each it in players]", "[5, 5]"),
        ("ace.effects[2]", 'the effect "Gain 4 coins"'),
        ("game_over", "false"),
    ],
)
def test_an_expression_can_read_anything(expression, value):
    assert after("work").evaluate(expression) == value


@pytest.mark.parametrize(
    ("expression", "cause"),
    [("cions", 'did you mean "coins"'), ("1 +", "value"), ("deck[9]", "9"), ("1 / 0", "0|zero")],
)
def test_a_bad_expression_says_why(expression, cause):
    with pytest.raises(BadExpression, match=cause):
        after().evaluate(expression)


def test_a_scenario_that_names_no_move_shows_what_it_was_given():
    (move,) = inspect_scenario(GAME, GAME.program.scenarios[0]).moves

    assert ran(move)[0] == (
        "shift/scenarios/all.rules:3",
        "set coins to 9",
        "seats[1].coins: 1 → 9",
    )
