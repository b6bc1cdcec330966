"""What a cursor key costs on a board, against one among cards and slots."""

import asyncio
import random
import statistics
import time

from textual.events import Key

import backline
from tests.benchmarks.baselines import hold, sized
from tests.support.boards import claiming
from tests.support.table_screen import WIDE, SeededTable, viewing

POSITIONS = sized(9, quick=1)
KEYS = 30
ARROWS = ("left", "right", "up", "down")


async def microseconds(game, keys):
    """From a key to the codes for the terminal. Each position is new, so little is cached."""
    means = []
    for seed in range(POSITIONS):
        table = SeededTable(game, seed=seed)
        table.play_until(lambda state: state.turn >= 10 and len(state.moves()) > 3)
        pressed = random.Random(seed).choices(keys, k=KEYS)
        async with viewing(table, WIDE) as viewer:
            await viewer.press()
            screen = viewer.app.screen
            assert screen.move_list.pointer.is_on_board == (keys == ARROWS)
            began = time.process_time()
            for key in pressed:
                await screen.on_key(Key(key, None))
            means.append(1e6 * (time.process_time() - began) / KEYS)
    return statistics.median(means)


def test_a_cursor_key_on_a_board_against_one_among_things():
    on_things = asyncio.run(microseconds(backline.load("garage-rock"), ("down", "down", "up")))
    games = {name: backline.load(name) for name in ("chess", "hex")}
    games["19 by 19"] = claiming("19 by 19")
    costs = {name: asyncio.run(microseconds(game, ARROWS)) for name, game in games.items()}

    figures = {"things": on_things, **costs}
    print("\nIn µs: " + "; ".join(f"{name} {it:.0f}" for name, it in figures.items()))
    hold("a cursor key on a board, in those among things", max(costs.values()) / on_things)
