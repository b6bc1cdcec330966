import pytest

from backline_engine.loading import load_game
from backline_engine.testing.snapshots import describe
from backline_engine.testing.snapshots.items import TRIALS_FILE
from backline_rules.content.sources import Source
from tests.support.dicey import FILES, dicey
from tests.support.sketches import sketch, whole_game

CHARMS = {
    "charms.rules": """
kind charm:
    power: ongoing effect = ""
    gifts: list of effect = []
    weight: number = 0
each player has:
    charms: group of charm, in force
define fee(card: card) = card.price
event found(card: card)
""",
    "charms.toml": """
[charm]
ring.power = "change fee(card) by -1 if card is cat"
horn.power = "when found(card) if card is bee: gain 2 coins"
sack.gifts = ["gain 1 coins", "", "choose card from (ant, bee)\\nadd card to hand"]
vase.gifts = ["pay 99 coins\\ngain 1 points"]
rock.weight = 7
""",
}


def in_play(item, **extra):
    text = describe(load_game([Source("dicey", FILES | CHARMS | extra)]))[item]
    return [line.strip() for line in text.partition("In play\n")[2].splitlines()]


@pytest.mark.parametrize(
    ("item", "lines"),
    [
        ("card.bee", ["effect: points +3"]),
        ("charm.ring", ["while held: fee(cat) -1"]),
        ("charm.horn", ["when found(bee): coins +2"]),
        ("charm.sack", ["gifts[1]: coins +1", "gifts[3]: choosing ant, hand +ant"]),
        ("charm.vase", ["gifts[1]: changes nothing where it was tried"]),
        ("charm.rock", ["no move or effect of its own"]),
    ],
)
def test_a_snapshot_says_what_an_item_does(item, lines):
    assert in_play(item) == lines


def test_a_game_can_say_how_to_try_its_items():
    trials = """
to arrange_charm(charm: charm):
    set coins to 100
to try_charm(charm: charm):
    gain charm.weight players[2].points
"""

    assert in_play("charm.rock", **{TRIALS_FILE: trials}) == ["played: seats[2].points +7"]
    assert "gifts[1]: coins -99, points +1" in in_play("charm.vase", **{TRIALS_FILE: trials})


def test_an_item_with_no_effect_is_shown_by_a_move_that_names_it():
    plain = FILES["cards.toml"].replace('"gain 1 points"', '""')

    assert in_play("card.ant", **{"cards.toml": plain}) == [
        'the move "use:ant": coins -1, hand -ant'
    ]


def test_a_new_card_changes_no_other_cards_snapshot():
    before = describe(dicey())

    after = describe(
        dicey(cards_toml=("[card.bee]", '[card.bat]\nprice = 1\neffect = ""\n[card.bee]'))
    )

    assert {name for name in after if after[name] != before.get(name)} <= {
        "card.bat",
        "playthrough",
    }


def test_an_item_that_is_a_sealed_answer_shows_what_it_does_once_all_are_in():
    game = sketch("""
        to play:
            as each of players:
                choose wish from every card
                gain wish.value points
    """)

    assert 'the move "cat": points +3' in describe(game)["card.cat"]


def test_a_playthrough_that_everyone_loses_is_over():
    game = whole_game("to play:\n    end the game in defeat\n", "[2]")

    assert describe(game)["playthrough"].endswith("scores 0, 0: won by nobody")


def test_the_playthrough_has_a_line_for_each_turn_and_ends_with_the_result():
    *turns, result = describe(dicey())["playthrough"].splitlines()

    assert [line.partition(": throw ")[0] for line in turns] == [
        f"turn {turn + 1}, player {turn % 2 + 1}" for turn in range(6)
    ]
    assert result.startswith("scores ")
