"""Compiled playouts, beside the closures of 0.1.0 and OpenSpiel's own C++ loop."""

import itertools
import math
import os
import random
import resource
import statistics
import subprocess
import sys
import time

import pytest

import backline
from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.first_release import run_in_first_release

ROUNDS = sized(7, quick=1)
SECONDS = sized(0.4, quick=0.05)

ON_THE_CLOSURES = """
import random, sys, time, backline
game, players, seconds = backline.load(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
dice = random.Random(1)
def rate(seconds):
    began, moves = time.process_time(), 0
    while (taken := time.process_time() - began) < seconds:
        state = game.new(players, dice.getrandbits(60))
        while not state.over:
            state.play(dice.choice(state.moves()))
            moves += 1
    return moves / taken
rate(4 * seconds)
print(sorted(rate(seconds) for _ in range(5))[2])
"""


def rate(work):
    began, moves = time.process_time(), 0
    while (taken := time.process_time() - began) < SECONDS:
        moves += work()
    return moves / taken


def compiled(name, players):
    game, seeds = backline.load(name), itertools.count()
    games = math.ceil(20_000 * 20 / game.playouts(20, players, 0).moves)
    return lambda: game.playouts(games, players, next(seeds)).moves


@pytest.mark.parametrize(
    ("name", "players"), [("garage-rock", 4), ("rock-and-roll", 3), ("label-legends", 4)]
)
def test_against_the_closures_of_the_first_release(name, players):
    arguments = ["-c", ON_THE_CLOSURES, name, str(players), str(SECONDS)]
    old, playouts = float(run_in_first_release(arguments)), compiled(name, players)
    new = statistics.median(rate(playouts) for _ in range(ROUNDS))

    print(f"\n{name}: {new:,.0f} moves/s; 0.1.0 {old:,.0f}")
    hold(f"{name}: playouts, in 0.1.0's", new / old)


@pytest.mark.parametrize("name", ["tic-tac-toe", "connect-four", "hex", "chess"])
def test_against_open_spiel(name):
    pyspiel = pytest.importorskip("pyspiel")
    game, dice = pyspiel.load_game(name.replace("-", "_")), random.Random(1)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]

    def theirs():
        states = [game.new_initial_state() for _ in range(20)]
        for state in states:
            pyspiel.evaluate_bots(state, bots, dice.getrandbits(30))
        return sum(state.move_number() for state in states)

    ours = compiled(name, 2)
    # Taking turns puts both under the same load.
    rounds = [(rate(ours), rate(theirs)) for _ in range(ROUNDS)]
    own, other = map(statistics.median, zip(*rounds, strict=True))

    print(f"\n{name}: {own:,.0f} moves/s; OpenSpiel {other:,.0f}")
    hold(f"{name}: playouts, in OpenSpiel's", statistics.median(a / b for a, b in rounds))


COMPILING = """
import time, backline
game = backline.load("garage-rock")
began = time.process_time()
assert game.backend.sandbox()
print(time.process_time() - began)
"""


def test_compiling_with_an_empty_cache(tmp_path):
    def compiling():
        homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))
        return float(
            subprocess.check_output([sys.executable, "-c", COMPILING], env=os.environ | homes)
        )

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    cold, warm, before = compiling(), compiling(), used()
    subprocess.check_output(
        [sys.executable, "-c", "from backline.cli import main; main()", "check", "garage-rock"]
    )
    checking = used() - before

    print(f"\nCompiling {cold:.2f} s, or {warm:.2f} s from the cache; checking {checking:.2f} s")
    hold("compiling, in checks", cold / checking)
