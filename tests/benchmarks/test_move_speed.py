"""What it costs one viewer to be shown a move, and then to move the cursor."""

import asyncio
import gc
import statistics
import time

import pytest
from textual.events import Key

import backline
from tests.benchmarks.baselines import hold, sized
from tests.support.table_screen import WIDE, SeededTable, viewing

GAMES = sized(4, quick=2)
MOVES = 120


async def microseconds(game, players):
    """The means for a move and a key, up to the codes for the terminal. One game warms up."""
    moves, keys = [], []
    for seed in range(GAMES):
        table = SeededTable(game, players, seed, rivals_move=False)
        async with viewing(table, WIDE) as viewer:
            await viewer.press()
            screen, state = viewer.app.screen, table.state
            # A full collection would land on one move or another, and outweigh fifty.
            gc.collect()
            gc.disable()
            for _ in range(MOVES):
                table.play_once()
                while not state.over and state.forced_move():
                    table.play_once()
                if state.over:
                    break
                began = time.process_time()
                screen.show(table.snapshot())
                moves += [time.process_time() - began] * (seed > 0)
                for key in ("down", "down", "up") * (table.snapshot().decision is not None):
                    began = time.process_time()
                    await screen.on_key(Key(key, None))
                    keys += [time.process_time() - began] * (seed > 0)
            gc.enable()
    return 1e6 * statistics.mean(moves), 1e6 * statistics.mean(keys)


@pytest.mark.parametrize(
    ("name", "players"), [("garage-rock", 4), ("rock-and-roll", 3), ("label-legends", 4)]
)
def test_a_move_on_the_screen(name, players):
    move, key = asyncio.run(microseconds(backline.load(name), players))

    print(f"\n{name}, in µs: a move {move:.0f}, a key {key:.0f}")
    hold("µs to show a move", move)
