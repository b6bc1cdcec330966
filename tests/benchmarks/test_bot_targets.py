"""`hard` against other programs: Backline 0.1.0's bots, and OpenSpiel's tree search.

BENCH_GAMES sets the length of a match. docs/measurements.md has the figures.
"""

import os
import random
import subprocess
import sys
import time
from statistics import fmean

import pytest

import backline
from backline_engine.lab.statistics import wilson
from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.first_release import first_release, first_release_environment

GAMES = int(os.environ.get("BENCH_GAMES", sized(120, quick=1)))
TIME_CAP = sized(None, quick=0.002)

# Follows a game move by move, and answers an empty line with a move of its own.
OLD_BOTS = """
import sys, time, backline
name, level, players, seed = sys.argv[1], sys.argv[2], *map(int, sys.argv[3:])
state, bot = backline.load(name).new(players, seed), backline.bot(level, seed)
for line in sys.stdin:
    if line.strip():
        state.play(line.strip())
    else:
        began = time.process_time()
        print(bot.choose(state), time.process_time() - began, flush=True)
"""


class Match:
    def __init__(self, title):
        self.title, self.shares, self.leads, self.own, self.theirs = title, [], [], [], []

    def choose(self, bot, state):
        state.game.backend.sandbox()
        began = time.process_time()
        move = bot.choose(state)
        if len(state.moves()) > 1:
            self.own.append(time.process_time() - began)
        return move

    def add(self, state, seat):
        self.shares.append(state.returns[seat])
        others = [score for at, score in enumerate(state.scores) if at != seat]
        self.leads.append(state.scores[seat] - fmean(others))
        print(f" {self.shares[-1]:g} ({self.leads[-1]:+.0f})", end="", flush=True)

    def finish(self):
        low, high = wilson(sum(self.shares), len(self.shares))
        print(
            f"\n{self.title}: {fmean(self.shares):.1%} ({low:.1%} to {high:.1%})"
            f" of {len(self.shares)} games; lead {fmean(self.leads):+.1f};"
            f" thinks {1000 * fmean(self.own):.0f} ms against {1000 * fmean(self.theirs):.0f} ms"
        )
        hold(f"{self.title}: top of the interval", high)
        hold("hard: mean thought, ms", 1000 * fmean(self.own))


def against_first_release(name, players, level, games):
    """Both sides play by that release's content, which deals the same from the same seed."""
    game = backline.load(first_release() / "content" / name)
    match = Match(f"{name} for {players}, {level} against 0.1.0's")
    play_first_release(match, game, players, (level, level), games)


def play_first_release(match, game, players, levels, games):
    """`levels` are ours and theirs. They play their own game of the same name."""
    name, (level, their_level) = game.id, levels
    for number in range(games):
        seat, seed = number % players, number // players
        state, bot = game.new(players, seed), backline.bot(level, number, time_cap=TIME_CAP)
        old_level = sized(their_level, quick="easy")
        with subprocess.Popen(
            [sys.executable, "-c", OLD_BOTS, name, old_level, str(players), str(seed)],
            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True},
            cwd=first_release(),
            env=first_release_environment(),
        ) as old:
            while not state.over:
                if state.to_act == seat or len(state.moves()) == 1:
                    move = match.choose(bot, state)
                else:
                    print(file=old.stdin, flush=True)
                    move, seconds = old.stdout.readline().split()
                    match.theirs.append(float(seconds))
                state.play(move)
                print(move, file=old.stdin)
        assert not old.returncode
        match.add(state, seat)
    match.finish()


@pytest.mark.parametrize(
    ("name", "players"), [("garage-rock", 2), ("rock-and-roll", 3), ("label-legends", 4)]
)
def test_hard_beats_a_table_of_the_first_releases(name, players):
    against_first_release(name, players, "hard", GAMES)


def connect_four_move(action):
    return str(action + 1)


def hex_move(action):
    return f"place:{'abcdefg'[action % 7]}{action // 7 + 1}"


FIRST_RATE = 100_000
"""Simulations a second, until that has been measured."""

OPEN_SPIEL = {
    "connect-four": ("connect_four", {}, connect_four_move),
    "hex": ("hex(board_size=7)", {"size": 7, "swap_rule": False}, hex_move),
}


@pytest.mark.parametrize("name", OPEN_SPIEL)
def test_hard_beats_open_spiels_tree_search_at_equal_time(name):
    """Its solver is on. Before each move it is given as many simulations as have so far taken our
    mean CPU time. Its own clock is the wall's, by which a busy machine would weaken it."""
    pyspiel = pytest.importorskip("pyspiel")
    their_name, options, move_of = OPEN_SPIEL[name]
    game, theirs = backline.load(name), pyspiel.load_game(their_name)
    match = Match(f"{name}, hard against OpenSpiel")
    match.choose(backline.bot("hard", 0, time_cap=TIME_CAP), game.new(2, 0, options=options))
    allowed = []
    for number in range(GAMES):
        seat, dice = number % 2, random.Random(number)
        state, mirror = game.new(2, 0, options=options), theirs.new_initial_state()
        bot = backline.bot("hard", number, time_cap=TIME_CAP)
        while not state.over:
            actions = {move_of(it): it for it in mirror.legal_actions()}
            assert sorted(actions) == sorted(state.moves())
            if state.to_act == seat:
                move = match.choose(bot, state)
            else:
                playouts = pyspiel.RandomRolloutEvaluator(1, dice.getrandbits(30))
                rate = sum(allowed) / sum(match.theirs) if allowed else FIRST_RATE
                allowed.append(max(2, round(fmean(match.own) * rate)))
                rival = pyspiel.MCTSBot(
                    theirs,
                    playouts,
                    uct_c=2**0.5,
                    max_simulations=allowed[-1],
                    max_memory_mb=1000,
                    solve=True,
                    seed=dice.getrandbits(30),
                    verbose=False,
                )
                began = time.process_time()
                move = move_of(rival.step(mirror))
                match.theirs.append(time.process_time() - began)
            state.play(move)
            mirror.apply_action(actions[move])
        assert [2 * it - 1 for it in state.returns] == mirror.returns()
        match.add(state, seat)
    match.finish()
