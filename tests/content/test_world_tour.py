"""World tour's map and tiles favour no genre, and its box holds enough."""

import random
import tomllib
from collections import Counter

import pytest

import backline
from tests.support.shipped import FOLDERS


def items(file, kind):
    text = (FOLDERS["world-tour"] / file).read_text(encoding="utf-8")
    return tomllib.loads(text)[kind].values()


def test_each_genre_has_as_many_routes_and_crowds():
    routes = Counter(route["genre"] for route in items("world.toml", "route"))
    crowds = Counter(edge for stage in items("stages.toml", "stage") for edge in stage["edges"])
    assert routes == {"rock": 7, "pop": 7, "folk": 7}
    assert crowds == {"rock": 12, "pop": 12, "folk": 12}


@pytest.mark.parametrize(("players", "rounds"), [(2, 10), (3, 8), (4, 7)])
def test_every_turn_adds_a_stage_and_three_are_still_on_offer(players, rounds):
    state, dice = backline.load("world-tour").new(players, 0), random.Random(0)
    while not state.over:
        state.play(dice.choice(state.moves()))
    table = state.view(None)["table"]
    assert len(table["festival"]) == 1 + players * rounds
    assert len(table["on_offer"]) == 3
