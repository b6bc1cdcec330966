"""Each shipped game as it looks at both sizes. After a change to a game or a screen:

.venv/bin/pytest tests/ui/textual/table/test_snapshots.py --snapshot-update
"""

import pytest
from rich.cells import cell_len

import backline
from backline_engine.protocol import Preferences
from tests.support.table_screen import NARROW, WIDE, SeededTable, in_a_loop, viewing

POSITIONS = {
    "garage-rock-midsummer": lambda state: state.turn >= 60,
    "garage-rock-battle": lambda state: state.view(0)["table"]["battle_order"],
    "garage-rock-end": lambda state: False,
    "rock-and-roll-playing": lambda state: state.turn >= 20 and len(state.moves()) > 3,
    "rock-and-roll-end": lambda state: False,
    "label-legends-playing": lambda state: state.turn >= 40,
    "label-legends-end": lambda state: False,
}


def table_at(position):
    """The first deal that comes to it: a band with no flyer or merch has no move in the Battle."""
    game = backline.load(position.rpartition("-")[0])
    tables = (
        SeededTable(game, players=4, seed=seed).play_until(POSITIONS[position])
        for seed in range(3, 13)
    )
    return next(it for it in tables if it.state.over == position.endswith("end"))


@pytest.mark.parametrize("position", POSITIONS)
@in_a_loop
async def test_screen(position, snapshot):
    table = table_at(position)
    async with viewing(table) as viewer:
        for size in (NARROW, WIDE):
            await viewer.pilot.resize_terminal(*size)
            await viewer.press()

            assert ("Final standings" if position.endswith("end") else "Your move") in viewer.text
            assert {cell_len(line) for line in viewer.text.splitlines()[1:-1]} == {size[0]}
            assert viewer.text == snapshot(name=f"{size[0]}x{size[1]}")

        unknown = viewer.text.count("?")
        table.change(preferences=Preferences(ascii=True))
        await viewer.press()

        assert viewer.text.isascii()
        assert viewer.text.count("?") == unknown, "a glyph has no stand-in in [ascii]"
