"""The changes between two screens, held to painting each screen cell by cell."""

import random

import pytest

from backline_ui.cells.boxes import Area, Block
from backline_ui.cells.layers import Layers
from backline_ui.presenting.lines import Run

WIDTH, HEIGHT = 12, 6
TILINGS = [
    [Area(0, 0, 12, 1), Area(0, 1, 5, 5), Area(5, 1, 7, 5)],
    [Area(0, 0, 12, 1), Area(0, 1, 5, 2), Area(0, 3, 5, 3), Area(5, 1, 7, 5)],
    [Area(0, 0, 12, 1), Area(2, 2, 8, 7)],
]
COVERS = [Area(3, 2, 4, 2), Area(0, 3, 12, 1), Area(6, 0, 3, 5)]


def cells(line):
    return [(letter, run.ink) for run in line for letter in run.text]


def painted(blocks):
    screen = [[(" ", "")] * WIDTH for _ in range(HEIGHT)]
    for area, lines in blocks:
        for row, line in zip(screen[area.y :], lines, strict=False):
            row[area.x : area.x + area.width] = cells(line)
    return screen


@pytest.mark.parametrize("seed", range(3))
def test_the_changes_turn_any_screen_into_the_next(seed):
    dice, known = random.Random(seed), {}

    def line(width):
        cut = dice.randrange(1, width)
        return tuple(Run(dice.choice("ab") * n, dice.choice("xy")) for n in (cut, width - cut))

    def block(area):
        if area not in known or dice.random() < 0.5:
            old = known[area].lines if area in known else [None] * area.height
            lines = (it if it and dice.random() < 0.6 else line(area.width) for it in old)
            known[area] = Block(area, tuple(lines))
        return known[area]

    screen, before, tiling, covers = painted([]), Layers(), TILINGS[0], []
    for _ in range(300):
        if dice.random() < 0.3:
            tiling = dice.choice(TILINGS)
        if dice.random() < 0.3:
            covers = dice.choices(COVERS, k=dice.randrange(4))
        now = Layers([*map(block, tiling)], [*map(block, covers)])

        for x, y, old, new in now.changes_since(before, WIDTH, HEIGHT):
            span = slice(x, x + len(cells(new)))
            assert screen[y][span] == cells(old)
            screen[y][span] = cells(new)

        assert screen == painted([*now.blocks, *now.over])
        assert screen == [cells(now.line(y, WIDTH)) for y in range(HEIGHT)]
        before = now
