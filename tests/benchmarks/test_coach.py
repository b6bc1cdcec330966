"""Whether the coach's chances come true, and how long a hint takes on a busy server."""

import asyncio
import random
import time
from contextlib import closing
from statistics import fmean

import pytest

import backline
from backline_engine.bots import advise, bot
from backline_server.tables.bot_pool import BotPool
from tests.benchmarks.baselines import hold, sized

PLAYERS = {"soundcheck": 3, "garage-rock": 2, "werewolf": 6, "liars-dice": 2, "connect-four": 2}
GAMES = sized(30, quick=1)
POSITIONS_A_GAME = 3
BANDS = 5
TABLES = sized(20, quick=2)
HINTS = sized(20, quick=1)


def forecasts(name, players):
    """Chances from early, midway and late in games between medium bots, each with the result."""
    game = backline.load(name)
    for seed in range(GAMES):
        state, player, choices = game.new(players, seed), bot("medium", seed), []
        while not state.over:
            choices += [state.clone()] * (len(state.moves()) > 1)
            state.play(player.choose(state))
        dice = random.Random(seed)
        for part in range(POSITIONS_A_GAME):
            then = choices[int((part + dice.random()) / POSITIONS_A_GAME * len(choices))]
            for advice in advise(then, seed=seed, count=1):
                yield advice.chance, state.returns[then.to_act]


@pytest.mark.parametrize(("name", "players"), PLAYERS.items())
def test_chances_come_true(name, players):
    found = list(forecasts(name, players))

    print(f"\n{name}: Brier score {fmean((said - won) ** 2 for said, won in found):.3f}")
    for band in range(BANDS):
        if rows := [it for it in found if min(int(it[0] * BANDS), BANDS - 1) == band]:
            said, won = map(fmean, zip(*rows, strict=True))
            print(f"  said {said:.0%}, won {won:.0%}, of {len(rows)}")
    hold(f"coach: Brier score at {name}", fmean((said - won) ** 2 for said, won in found))


def test_a_hint_while_hard_bots_queue_and_games_are_judged():
    state = backline.load("garage-rock").new(2, seed=1)
    for _ in range(10):
        state.play(state.moves()[0])

    async def keep_busy(work):
        for _ in range(100):
            await work()

    async def timed_hint(pool):
        began = time.monotonic()
        assert await pool.suggest(state)
        return time.monotonic() - began

    async def measure(pool):
        first, alone = await timed_hint(pool), await timed_hint(pool)
        await asyncio.gather(*(pool.choose("hard", state) for _ in range(2)))
        works = lambda: pool.choose("hard", state), lambda: pool.judge(state, state.moves()[0])
        load = [asyncio.create_task(keep_busy(it)) for it in works for _ in range(TABLES)]
        try:
            return first, alone, [await timed_hint(pool) for _ in range(HINTS)]
        finally:
            for task in load:
                task.cancel()

    with closing(BotPool(2)) as pool:
        first, alone, busy = asyncio.run(asyncio.wait_for(measure(pool), 300))

    print(f"\nA hint, in s: the first {first:.2f}, alone {alone:.2f}, beside {TABLES} tables of")
    print(f"hard bots and as many analyses {fmean(busy):.2f} on average, {max(busy):.2f} at most")
    hold("coach: the slowest hint on a busy server, s", max(busy))
