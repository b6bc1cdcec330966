import pytest

from backline import ContentError
from backline_rules.checking.statements import Writer
from backline_rules.text import plain
from tests.support.sketches import sketch

STATEMENTS = {
    "gain 1 pionts": 'no counter is called "pionts"; did you mean "points"?',
    "gain ant points": "this is a card, not a number",
    "gain 1 row": "not a counter",
    "if points: stop": "this is a number, not true or false",
    "if ant == 1: stop": "a card is never a number",
    "set ant.value to 2": "cannot change",
    "add 3 to row": "this is a number, not a card",
    "shuffle hand": "hand is a group, which has no order",
    "deal 2 from deck to picked": "picked holds only one card",
    "let cards = []": "say what it will hold",
    "choose truth from [true]": "this must list items, numbers or players",
    "may choose n from 1..2": 'a number is never "nothing"',
    "gain ant.valeu points": 'a card has no "valeu"; did you mean "value"?',
    "gain count(1) points": '"count" takes a list of value, not a number',
    "play(1)": "play takes no values, not 1",
    "do points": "this is a number, not an effect",
    'say "{this}"': '"this" means an item',
    'say "x" showing fanfare': 'no moment is called "fanfare"',
    'gain 1 points for "{ant}"': "say in plain words what this is for",
    'choose one:\n        else a "A": stop': "so it cannot come first",
    'choose one:\n        a "A": stop\n        a "B": stop': 'this menu has a "a" already',
}
DECLARATIONS = {
    "define a = b\ndefine b = a": "a formula cannot depend on itself: a uses b uses a",
    "define points = 1": 'the name "points" is taken',
    "when nothing_much: stop": 'no event is called "nothing_much"',
    "define lit = true\nchange lit by 1": "lit is true or false, not a number",
    "replace to play: stop": 'play is not marked "open"',
    "worth = ant": "this is a card, not a number",
    "worth = 1\nworth = 2": 'the name "worth" is taken',
    'moment boom(n: number)\nto go: say "x" showing boom(ant)': "this is a card, not a number",
    "the table has:\n    spare: group of card, seen by owner": "has an owner",
    "the table has:\n    heat: number from 0 to 2, starting at 3": "outside the limits of heat",
    "the table has:\n    mark: player, starting at nothing, holding 2": "only of a pile or a group",
}


def only_mistake(rules):
    with pytest.raises(ContentError) as caught:
        sketch(rules)
    (mistake,) = caught.value.diagnostics
    return mistake


@pytest.mark.parametrize(("statement", "words"), STATEMENTS.items())
def test_a_statement_that_cannot_work_is_refused_at_load(statement, words):
    mistake = only_mistake(f"to play:\n    {statement}")

    assert words in mistake.message
    assert mistake.line == 2 + statement.count("\n")


@pytest.mark.parametrize(("declaration", "words"), DECLARATIONS.items())
def test_a_declaration_that_cannot_work_is_refused_at_load(declaration, words):
    assert words in only_mistake(f"to play: stop\n{declaration}").message


@pytest.mark.parametrize("words", ['"{deed.effect}"', "deed.text", "wording(deed)"])
def test_a_check_on_card_text_is_not_failed_by_a_mistake_elsewhere(words):
    rules = f"""
        kind deed is work:
            effect: effect = "gain 1 points"
        define wording(deed: deed) = deed.text
        check each deed: {words} is not empty because "it does nothing"
        to play: gain 1 pionts
    """

    assert "pionts" in only_mistake(rules).message


def test_worth_and_moment_are_still_free_as_names():
    game = sketch("""
        kind gem:
            worth: number = 1
        to play:
            let moment = 2
            let worth = moment + 1
            gain worth players[1].points
    """)

    assert game.new(2).scores == [3, 0]


def test_a_start_of_nothing_is_the_same_as_none():
    game = sketch("the table has:\n    mark: player, starting at nothing\nto play: stop")

    assert game.new(2).view(0)["table"]["mark"] is None


def test_only_the_built_in_reveal_is_worded_as_revealing(monkeypatch):
    run = Writer._run

    def run_with_swap(writer, node, scope):
        if node.parts[0].source != "swap":
            run(writer, node, scope)

    monkeypatch.setattr(Writer, "_run", run_with_swap)
    game = sketch("""
        each player has:
            secret: number, seen by owner
        kind deed is work:
            effect: effect = "swap(1, 2)"
        kind spell is scry:
            effect: effect = "reveal(secret)"
        to play: say "{work.text} / {scry.text}"
    """)

    assert (
        plain(game.new(logged=True).log(None)[0].text).lower() == "swap(1, 2) / reveal your secret"
    )
