"""How large a hard bot's process grows, once it has served many games."""

import asyncio
import multiprocessing
import random
import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import backline
from backline_engine.loading import load_game
from backline_server.tables.bot_pool import BotPool
from tests.support.shipped import GAMES

MOST_MEGABYTES = 200


def games():
    yield from map(backline.load, GAMES)
    # As if each had other mods.
    (largest,) = backline.load("garage-rock").sources
    for number in range(20):
        yield load_game([replace(largest, name=f"garage-rock-{number}")])


def positions(game):
    """One early in a random game, and one later."""
    dice = random.Random(0)
    state, found = game.new(game.player_counts[-1], seed=0), []
    while not state.over and len(found) < 40:
        if len(moves := state.moves()) > 1:
            found.append(state.clone())
        state.play(dice.choice(moves))
    return found[:: max(1, len(found) // 2)][:2]


def peak_megabytes():
    """Of the one child process. Linux only."""
    (child,) = multiprocessing.active_children()
    status = Path(f"/proc/{child.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def test_a_hard_bots_process_stays_small():
    with closing(BotPool(1)) as pool:
        for game in games():
            for state in positions(game):
                assert asyncio.run(pool.choose("hard", state))
            peak = peak_megabytes()
            print(f"{game.id:20} {peak:4.0f} MB")

    assert peak < MOST_MEGABYTES
