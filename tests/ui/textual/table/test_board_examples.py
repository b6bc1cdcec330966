"""The examples that are played on a board, by their keys."""

import asyncio

import pytest

import backline
from tests.support.table_screen import NARROW, SeededTable, viewing


@pytest.mark.parametrize(
    ("game", "keys", "played"),
    [
        ("connect-four", "right right enter", ["3"]),
        ("connect-four", "7", ["7"]),
        ("tic-tac-toe", "right down enter", ["centre"]),
        ("world-tour", "enter right enter down enter", ["e1", "east"]),
    ],
)
def test_the_keys_make_the_move_that_they_point_at(game, keys, played):
    async def press():
        async with viewing(table, NARROW) as viewer:
            for key in keys.split():
                await viewer.press(key)

    table = SeededTable(backline.load(game), seed=3)
    asyncio.run(press())

    assert table.played[-len(played) :] == played
