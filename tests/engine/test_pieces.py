"""Pieces whose copies each have a state of their own."""

from textwrap import dedent, indent

import pytest

import backline
from backline_engine.loading import load_game
from backline_rules.cards import cards
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError
from tests.support.sketches import log, played

RULES = """
piece unit:
    strength: number = 1
kind spell:
    hurts: number per unit = 0
each unit has:
    damage: number
each player has:
    hand: group of unit, seen by owner
    row: pile of unit, seen by owner
the table has:
    supply: group of unit
    field: group of unit
    leader: unit
rank players by 0
"""
UNITS = """
[unit]
goblin = { copies = 3 }
orc = { copies = 2, strength = 4 }
troll = {}
[spell.fire]
hurts = { goblin = 2 }
"""


def load(body, mod=None):
    play = "to play:\n    add every unit to supply\n    turn of players[1]:\n"
    rest = "\n    turn of players[2]:\n        choose n from 1..2\n"
    files = {
        "game.toml": 'format = 1\nname = "P"\nplayers = [2]',
        "game.rules": play + indent(dedent(body).strip("\n"), " " * 8) + rest + RULES,
        "units.toml": UNITS,
    }
    mods = [Source("m", {"mod.toml": f'format = 1\ngame = "p"\n{mod}'})] if mod else []
    return load_game([Source("p", files), *mods])


def damage(state, viewer):
    return {it: own["damage"] for it, own in state.view(viewer)["items"]["unit"].items()}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("every unit", "Goblin 1, Goblin 2, Goblin 3, Orc 1, Orc 2, Troll"),
        ("[count(every orc), count(every troll)]", "2, 1"),
        ("goblin", "Goblin"),
        ("goblin_2:short", "Goblin"),
        ("[orc.strength, orc_2.strength, fire.hurts[goblin_3], fire.hurts[orc_1]]", "4, 4, 2, 0"),
        ("[goblin_2 is goblin, orc is goblin_2, leader is goblin]", "yes, no, no"),
        ("[goblin_2 is goblin_3, goblin_2.sort is goblin_3.sort]", "no, yes"),
        ("[orc in [orc_2], orc not in field, orc_2 in [troll, orc]]", "yes, yes, yes"),
        ("copies(goblin, supply)", "3"),
        ("every goblin where goblin is not goblin_1", "Goblin 2, Goblin 3"),
    ],
)
def test_the_shared_id_stands_for_any_copy(value, expected):
    assert log(load(f'say "{{{value}}}"').new(), 0) == [expected]


def test_each_copy_has_its_own_state_and_any_can_be_taken_from_a_supply():
    state = load("repeat 2 times: move goblin from supply to field\ngain 2 goblin_2.damage").new()

    assert state.view(0)["table"]["field"] == ["goblin_1", "goblin_2"]
    assert list(damage(state, 0).values()) == [0, 2, 0, 0, 0, 0]


@pytest.mark.parametrize("line", ["set leader to goblin", "gain 1 goblin.damage"])
def test_where_one_copy_is_needed_the_shared_id_is_refused(line):
    with pytest.raises(ContentError, match="there are 3 of goblin, so say which: goblin_1"):
        load(line)


@pytest.mark.parametrize(
    ("before", "moves"),
    [
        ("", ["goblin_1"]),
        ("gain 1 last(every goblin).damage", ["goblin_1", "goblin_3"]),
        ("set leader to first(every goblin)", ["goblin_1", "goblin_2"]),
        ("move last(every goblin) from supply to field", ["goblin_1", "goblin_3"]),
        ("let boss = last(every goblin)", ["goblin_1", "goblin_3"]),
        ("if leader in [goblin_3, troll]: stop", ["goblin_1", "goblin_3"]),
        ("add every goblin to your row", ["goblin_1", "goblin_2", "goblin_3"]),
    ],
)
def test_copies_that_are_alike_make_one_move(before, moves):
    boss = "boss" if "boss" in before else "leader"
    body = f'{before}\nchoose unit from every goblin\nsay "{{unit is {boss}}}"'

    assert load(body).new().moves() == moves


def test_a_second_pick_in_one_move_can_be_the_same_copy_or_another():
    body = 'choose one:\n    hit "Hit" for each a in every orc, b in every orc: stop'

    assert load(body).new().moves() == ["hit:orc_1:orc_1", "hit:orc_1:orc_2"]


def test_several_like_copies_can_be_picked_at_once():
    body = """
    choose 2 units from every goblin + every orc
    move units from supply to field
    require count(field) == 2 because "two must go"
    """
    state = load(body).new()

    assert state.moves() == ["goblin_1+goblin_1", "goblin_1+orc_1", "orc_1+orc_1"]
    again = backline.replay(played(state, "orc_1+orc_1").record())
    assert again.view(0)["table"]["field"] == ["orc_1", "orc_2"]


def test_a_hidden_copys_state_is_hidden_with_it():
    body = """
    move [troll, first(every orc)] from supply to your hand
    choose unit from your hand
    gain 2 unit.damage
    """
    one, other = (played(load(body).new(seed=1), it) for it in ("troll", "orc_1"))

    assert damage(one, 0)["troll"] == 2
    for viewer in (1, None):
        assert one.view(viewer) == other.view(viewer)
    assert one.key(1) == other.key(1)
    assert damage(one.sample(1, seed=1), 0) == damage(other.sample(1, seed=1), 0)


def test_what_another_is_offered_does_not_tell_which_hidden_copy_was_changed():
    body = """
    move every goblin from supply to your hand
    move troll from supply to your hand
    choose unit from your hand
    gain 2 unit.damage
    as players[2]: choose other from every unit
    """

    assert len({tuple(played(load(body).new(), it).moves()) for it in ("troll", "goblin_1")}) == 1


def test_a_condition_on_a_pick_of_several_meets_the_copies_themselves():
    body = "choose 2 units from every orc where units[1] is not units[2]"

    assert load(body).new().moves() == ["orc_1+orc_1"]


def test_a_mod_changes_all_the_copies_and_cards_list_them_once():
    game = load("stop", "[unit.orc]\ncopies = 4\nstrength = 5")

    assert game.program.kinds["unit"].fields["strength"].values == [1, 1, 1, 5, 5, 5, 5, 1]
    assert game.program.mods[0].changes == ("Orc (unit): copies 2 → 4; strength 4 → 5",)
    assert [it.name for it in cards(game.program)] == ["Goblin", "Orc", "Troll", "Fire"]


def test_too_many_copies_are_refused_with_the_limit():
    with pytest.raises(ContentError, match="2,000"):
        load("stop", "[unit.orc]\ncopies = 1000000000")
