import random

import pytest

from backline_engine.messages import Decision, Move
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
