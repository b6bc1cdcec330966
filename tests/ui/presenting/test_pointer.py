import random
from dataclasses import replace

import pytest

from backline_engine.messages import Decision, Move, Refusal
from backline_rules.text import text_of
from backline_ui.presenting.pointer import DIRECTIONS, Pointer, Stop


def pointer_over(points, *paths):
    stops = [Stop((f"cell.c{n}",), f"c{n}", point) for n, point in enumerate(points)]
    moves = (Move(f"m{n}", (), tuple(f"cell.c{it}" for it in path)) for n, path in enumerate(paths))
    return Pointer(Decision(0, (), tuple(moves)), stops)


@pytest.mark.parametrize("count", [3, 8, 20, 45])
def test_the_arrows_reach_every_one_of_scattered_stops(count):
    points = random.Random(count).sample([(x, y) for x in range(30) for y in range(30)], count)
    pointer = pointer_over(points, *([n] for n in range(count)))
    reached = [pointer.at]
    for tag in reached:
        for direction in DIRECTIONS:
            pointer.jump(tag.removeprefix("cell."))
            pointer.move(direction)
            reached += [pointer.at] * (pointer.at not in reached)

    assert len(reached) == count


@pytest.mark.parametrize("move", ["m0", "m1", "m2", "m3", "m4", "m5"])
def test_after_going_to_a_move_enter_plays_it(move):
    pointer = pointer_over([(0, 0), (1, 0), (2, 0)], [0], [0, 1], [0, 1], [0, 1, 2], [2, 0], [])

    assert pointer.go_to(move)
    assert (pointer.pick() if pointer.is_on_board else pointer.chooser.enter()).id == move


def test_the_list_opens_at_once_if_every_move_lies_at_one_place():
    pointer = pointer_over([(0, 0), (1, 0)], [1], [1], [])

    assert not pointer.is_on_board
    assert pointer.chooser.rows == 3
    assert pointer.marks() == {"cell.c1": "cursor"}


def test_the_arrows_pass_over_refused_stops_that_outnumber_the_legal_ones():
    legal = pointer_over([(x, 0) for x in range(5)], [0], [4])
    refusals = tuple(Refusal(f"r{n}", (), text_of("no"), (f"cell.c{n}",)) for n in (1, 2, 3))
    pointer = Pointer(replace(legal.decision, refusals=refusals), legal.stops)

    pointer.move("right")
    assert pointer.at == "cell.c4"
    pointer.jump("c2")
    assert pointer.refusal.id == "r2"
