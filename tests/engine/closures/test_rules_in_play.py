import pytest

from backline_engine.errors import RuleError
from tests.support.sketches import log, mine, played, sketch, turn

ASK = "\nchoose n from [1]"
PERKS = """
kind perk:
    effect: ongoing effect
each player has:
    perks: group of perk, in force
event scored(amount: number)
define price(card: card) = card.value
"""


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("7 / two", "3"),
        ("-7 / two", "-4"),
        ("-7 % two", "1"),
        ("10 - two * 3", "4"),
        ("min(two, 1) + max(5, two) + min([two, 7]) + max([two, 7])", "15"),
        ("sum([two, two, 3])", "7"),
        ("two..4", "2, 3, 4"),
        ("cards - [bee]", "Ant, Bee, Cat"),
        ("(cards * 6) - ([bee] * 11 + [ant] * 6)", "Cat, Cat, Cat, Cat, Cat, Bee, Cat"),
        ("first(two, cards)", "Bee, Ant"),
        ("first(-two, cards) is empty", "yes"),
        ("first(cards - cards) is nothing", "yes"),
        ("last(cards)", "Cat"),
        ("cards[two]", "Ant"),
        ("copies(bee, cards) * 10 + position(cat, cards)", "24"),
        ("position(elk, cards)", "0"),
        ("distinct(cards)", "Bee, Ant, Cat"),
        ("starting_with(ant, cards)", "Ant, Bee, Cat, Bee"),
        ("merged([[two], [1, 3]])", "2, 1, 3"),
        ("every c in cards where c.value >= two ordered by -c.value", "Cat, Bee, Bee"),
        ("every c in every card ordered by c.value % two then -c.value", "Dog, Bee, Elk, Cat, Ant"),
        ("[c.value for each c in cards where c is not bee]", "1, 3"),
        ("any(c is elk for each c in cards) or not all(c.value > 0 for each c in cards)", "no"),
        ("count(every c in cards + [picked] where c is not bee)", "3"),
        ("every c in cards where 6 / (5 - c.value) >= two", "Bee, Bee, Cat"),
        ("elk not in cards and cards is not empty", "yes"),
        ("cards == reversed(cards)", "no"),
        ("pairs([1, 2, 3], [two, 1, 1], suits)", "2"),
        ("pairs([1, 2], [two, 1], suits)", "2"),
    ],
)
def test_expressions(expression, shown):
    state = turn(
        f'let two = 2\nlet cards = [bee, ant, bee, cat]\nsay "{{{expression}}}"{ASK}',
        "define suits(need: number, have: number) = have >= need",
    )

    assert log(state, 0) == [shown]


def test_a_formula_follows_the_position_and_the_player():
    state = turn(
        """
        say "{wealth} {players[2].wealth} {twice(players[2].twice(1))}"
        gain 1 coins
        add elk to row
        say "{wealth} {players[2].wealth} {twice(players[2].twice(1))}"
        choose n from [1]
        """,
        """
        define wealth = coins + sum(card.value * coins for each card in row)
        define twice(n: number) = n + n + coins
        """,
    )

    assert log(state, 0) == ["3 3 13", "24 18 14"]


def test_counters_keep_within_their_limits():
    state = turn(
        "gain 9 zest\nlose 9 coins\npay -2 coins\nlose 2 points\ngain 9 players[2].zest" + ASK,
        "each player has:\n    zest: number from 0 to coins + 1, extra is lost",
    )

    assert [mine(state, name) for name in ("zest", "coins", "points")] == [4, 0, -2]
    assert mine(state, "zest", 1) == 4


def test_piles_keep_their_order_and_groups_have_none():
    state = turn("""
        add [cat, ant] to row
        add [elk, dog] onto row
        deal 2 from row to shelf
        deal 9 from deck to row
        choose n from [1]
    """)

    table = state.view(0)["table"]
    assert (table["row"], table["shelf"]) == (["cat", "ant"], ["dog", "elk"])


def test_a_procedure_that_calls_itself_keeps_its_own_values_across_decisions():
    state = turn(
        "count_down(3)" + ASK,
        """
        to count_down(left: number):
            choose pick from [7, 8]
            if left > 1: count_down(left - 1)
            say "{left}:{pick}"
        """,
    )

    assert log(played(state, "7", "8", "7"), 0) == ["1:7", "2:8", "3:7"]


def test_stop_leaves_the_blocks_that_changed_who_acts():
    state = turn("visit\ngain 1 points" + ASK, "to visit:\n    as players[2]:\n        stop")

    assert (state.scores, state.to_act) == ([1, 0], 0)


def test_triggers_run_in_order_and_may_ask():
    state = turn(
        'announce scored(2)\nsay "after"' + ASK,
        PERKS
        + """
when scored(amount) if amount > 5: say "never"
when scored(amount):
    choose extra from [1, 2]
    say "first {amount + extra}"
when scored: say "second"
""",
    )

    assert log(played(state, "2"), 0) == ["first 4", "second", "after"]


def test_an_items_rules_apply_once_for_each_copy_that_you_hold():
    state = turn(
        """
        add [haggler, haggler] to perks
        announce scored(5)
        as players[2]: announce scored(5)
        say "{price(elk)} {price(ant)} {players[2].price(elk)}"
        choose n from [1]
        """,
        PERKS + "change price by 10",
        '''
        [perk.haggler]
        effect = """
        change price(card) by -2 if card.value > 1
        when scored(amount): gain amount points
        """
        ''',
    )

    assert (log(state, 0), state.scores) == (["11 11 15"], [10, 0])


def test_a_formula_can_give_the_effect_to_do():
    state = turn(
        "do reward(2)" + ASK,
        "kind track:\n    steps: list of effect\ndefine reward(at: number) = fame.steps[at]",
        '[track.fame]\nsteps = ["gain 1 points", "gain 5 points"]',
    )

    assert state.scores == [5, 0]


def test_ties_are_shared():
    state = sketch("to play:\n    gain 1 players[1].points\n    gain 1 players[3].points").new(3)

    assert (state.over, state.to_act, state.winners) == (True, None, [0, 2])
    assert [(it.seat, it.place) for it in state.standings()] == [(0, 1), (2, 1), (1, 3)]


def test_a_broken_invariant_is_worded_with_its_line():
    state = turn("add ant to row" + ASK, 'always row is empty because "{row} is left"')

    assert state.broken_invariants() == [
        "sketch/game.rules:8: this should always hold, but does not: Ant is left"
    ]


@pytest.mark.parametrize(
    ("deed", "row", "shelf"),
    [
        ("remove entry(3) from row", ["ant", "bee"], []),
        ("move entry(count(row)) from row to shelf", ["ant", "bee"], ["ant"]),
        ("move entry(2) from row onto row", ["bee", "ant", "ant"], []),
        # Stored games depend on this.
        ("remove row[3] from row", ["bee", "ant"], []),
    ],
)
def test_a_card_can_be_taken_by_its_position(deed, row, shelf):
    table = turn(f"add [ant, bee, ant] to row\n{deed}").view(None)["table"]

    assert (table["row"], table["shelf"]) == (row, shelf)


def test_a_position_that_a_pile_lacks_is_an_error():
    with pytest.raises(RuleError, match=r"game.rules:4.* row holds 1, so has no entry 2"):
        turn("add ant to row\nremove entry(2) from row")


@pytest.mark.parametrize(
    ("deed", "advice"),
    [
        ("remove row[3] from row", ["entry(3)"]),
        ("move last(row) from row to shelf", ["entry(count(row))"]),
        ("remove [row[2], row[3]] from row", ["entry(2)"]),
        ("remove row[1] from row", []),
        ("remove ant from row", []),
    ],
)
def test_naming_a_card_by_where_it_lies_gets_a_warning(deed, advice):
    warnings = turn(f"add [ant, bee, ant] to row\n{deed}").game.program.warnings

    assert [it.message.split('"')[-2] for it in warnings] == advice


def test_a_games_own_formula_called_entry_comes_first():
    state = turn("add [ant, bee] to row\nremove entry(1) from row", "define entry(n: number) = bee")

    assert state.view(None)["table"]["row"] == ["ant"]
