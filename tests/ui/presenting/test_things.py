"""Which of the copies on a screen stand for those that a choice is among."""

import pytest

from backline_ui.presenting.things import Thing, ThingIndex


@pytest.mark.parametrize(
    ("line", "wanted", "columns"),
    [
        ("L H H R    L", "HHLR", [0, 2, 4, 6]),
        ("L    L H", "L", [0]),
        ("L H R    L H", "LH", [9, 11]),
    ],
)
def test_the_copies_are_those_that_lie_together(line, wanted, columns):
    things = [
        Thing((f"song.{it}",), ((x, 1, 1),), (0, 0)) for x, it in enumerate(line) if it != " "
    ]

    found = ThingIndex(things, 0).one_each([f"song.{it}" for it in wanted])

    assert sorted(it.x for it in found) == columns
