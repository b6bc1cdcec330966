"""How many keys a turn of Garage Rock takes, for someone who knows what they want."""

import asyncio
import statistics

import pytest

import backline
from tests.benchmarks.baselines import hold, sized
from tests.support.table_screen import NARROW, WIDE, SeededTable, viewing

GAMES = sized(4, quick=1)


def keys_for(moves, move_id):
    """The keys that the screen shows for a move, or for its picks."""
    chooser, things = moves.chooser, moves.things
    keys = [it.key for it in things.rows] if things else [*"123456789"]
    row, move = next(it for it in enumerate(chooser.decision.moves) if it[1].id == move_id)
    if not chooser.several:
        return [keys[row]] if keys[row : row + 1] > [""] else ["down"] * row + ["enter"]
    free = {row: it.id for row, it in enumerate(chooser.decision.candidates)}
    pressed = []
    for pick in move.picks:
        row = next(row for row, it in free.items() if it == pick)
        del free[row]
        pressed.append(keys[row])
    return [*(pressed or ["end"]), "enter"]


async def keys_by_turn(seed, size):
    """An easy bot decides, and its moves are typed."""
    bot, pressed = backline.bot("easy", seed), {}
    table = SeededTable(backline.load("garage-rock"), players=3, seed=seed, bot=bot)
    async with viewing(table, size) as viewer:
        while not table.state.over:
            turn, wanted = table.state.turn, bot.choose(table.state)
            keys = keys_for(viewer.app.screen.move_list, wanted)
            made = len(table.played)
            await viewer.press(*keys)
            assert table.played[made:] == [wanted]
            pressed[turn] = pressed.get(turn, 0) + len(keys)
    return [count for turn, count in pressed.items() if turn]


@pytest.mark.parametrize("size", [NARROW, WIDE, (200, 55)])
def test_the_keys_for_a_turn_of_garage_rock(size):
    turns = [it for seed in range(GAMES) for it in asyncio.run(keys_by_turn(seed, size))]

    print(f"\n{len(turns)} turns; median {statistics.median(turns)}, most {max(turns)}")
    hold("garage-rock: keys for a turn", statistics.mean(turns))
