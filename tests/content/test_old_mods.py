"""A mod written for an earlier release may have taken any name that its game then lacked."""

from pathlib import Path

import pytest

import backline
from backline_engine.loading import load_game
from backline_rules.content.sources import Source

RELEASED = {
    game: set(words)
    for block in (Path(__file__).parent / "released_names.txt").read_text().split("\n\n")
    for game, *words in [block.split()]
}


def names(game):
    program = game.program
    items = (item for kind in program.kinds.values() for item in kind.ids)
    variables = (it.name for it in program.variables)
    events = (it.name for it in program.routines if it.is_event)
    named = (program.formulas, program.procedures, program.moments, program.kinds, program.options)
    return {*items, *variables, *events, *(name for it in named for name in it)}


@pytest.mark.parametrize("name", RELEASED)
def test_a_game_keeps_its_names_and_a_mod_can_declare_any_that_it_has_gained(name):
    game = backline.load(name)
    gained = sorted(names(game) - RELEASED[name])
    rules = "".join(f"define {it} = 7\nto {it}: stop\n" for it in gained)
    manifest = f'format = 1\ngame = "{name}"\n'

    modded = load_game([*game.sources, Source("old", {"mod.toml": manifest, "old.rules": rules})])

    assert RELEASED[name] <= names(game)
    assert [it for it in gained if not it.startswith("_")] == []
    assert without_own_names(modded.new(seed=1).view(0)) == without_own_names(
        game.new(seed=1).view(0)
    )


def without_own_names(view):
    """A game's name that begins with _ is changed when a mod takes it."""
    return view | {"table": {key: it for key, it in view["table"].items() if key[0] != "_"}}
