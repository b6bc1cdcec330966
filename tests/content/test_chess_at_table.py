"""Chess's moves, the special ones too, can be picked on its board."""

import pytest

from tests.support.perft import PERFT, chess_from
from tests.support.table_screen import SeededTable, in_a_loop, viewing


@pytest.mark.parametrize(
    ("position", "keys", "move"),
    [
        ("start", "E 2 enter up enter", "go:e2:e4"),
        ("position 5", "E 1 G 1 enter", "castle:e1:g1"),
        ("position 5", "D 7 C 8 enter down enter", "promote:d7:c8:rook"),
    ],
)
@in_a_loop
async def test_a_move_is_picked_by_its_squares(position, keys, move, tmp_path):
    table = SeededTable(chess_from(PERFT[position][0], tmp_path))
    async with viewing(table) as viewer:
        await viewer.press(*keys.split())

    assert table.played == [move]
