"""The lab against 0.1.0's, and how it scales with cores and games. Cores need an idle machine."""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean, stdev

import pytest

import backline
from backline_engine.lab.statistics import critical_for_mean
from backline_engine.processes import core_count
from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.first_release import (
    first_release,
    first_release_environment,
    run_in_first_release,
)

BACKLINE = str(Path(sys.executable).with_name("backline"))
MAIN = ["-c", "from backline.cli import main; main()"]
REPORT = 1_000
"""The games in a report that knows each seat's win rate to 3 points."""

# Follows games move by move, and answers an empty line with a move of its own.
OLD_MEDIUM = """
import itertools, backline
game = backline.load("garage-rock")
for seed in itertools.count():
    state, bot = game.new(4, seed), backline.bot("medium", seed)
    while not state.over:
        if (move := input()) == "stop":
            raise SystemExit
        state.play(move) if move else print(bot.choose(state), flush=True)
"""


def simulate(game, games, jobs):
    """The report, the seconds taken, and the most memory held by one process, in megabytes."""
    command = f"simulate {game} --games {games} --jobs {jobs} --bots random --players 4 --json"
    began = time.perf_counter()
    with subprocess.Popen([BACKLINE, *command.split()], stdout=subprocess.PIPE) as process:
        report = json.load(process.stdout)
        _, status, usage = os.wait4(process.pid, 0)
    assert (status, report["games"]) == (0, games)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return report, time.perf_counter() - began, megabytes


def run_today(arguments):
    return subprocess.check_output([sys.executable, *arguments])


def costs(run, level, games):
    """Processor seconds for the whole command with one game, and for each game more."""

    def seconds(count):
        command = f"simulate garage-rock --players 4 --bots {level} --games {count} --jobs 1 --json"
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        assert json.loads(run([*MAIN, *command.split()]))["games"] == count
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    # The first run fills the caches of compiled Python and machine code.
    run([*MAIN, "simulate", "garage-rock", "--games", "1", "--bots", "random", "--jobs", "1"])
    first = seconds(1)
    return first, (seconds(1 + games) - first) / games


@pytest.mark.parametrize(("level", "old_games"), [("random", 60), ("medium", 6)])
def test_a_report_is_many_times_as_fast_as_the_first_releases(level, old_games):
    old = costs(run_in_first_release, level, sized(old_games, quick=1))
    new = costs(run_today, level, sized(12 * old_games, quick=1))

    for name, (first, each) in (("0.1.0", old), ("today", new)):
        print(f"\n{name}, {level}: {first:.1f} s for one game, {1000 * each:.1f} ms for each more")
    old_report, new_report = (first + each * (REPORT - 1) for first, each in (old, new))
    hold(f"lab: a report with {level} bots, in 0.1.0's", old_report / new_report)


def test_todays_medium_is_as_strong_as_the_first_releases():
    """The old bot is the slow one, so it has one seat of the four. All play by the old content."""
    game, leads, wins = backline.load(first_release() / "content" / "garage-rock"), [], 0
    with subprocess.Popen(
        [sys.executable, "-c", OLD_MEDIUM],
        **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True},
        cwd=first_release(),
        env=first_release_environment(),
    ) as old:
        for seed in range(int(os.environ.get("BENCH_GAMES", sized(200, quick=2)))):
            seat, state, bot = seed % 4, game.new(4, seed), backline.bot("medium", seed)
            while not state.over:
                if state.to_act == seat:
                    print(file=old.stdin, flush=True)
                    move = old.stdout.readline().strip()
                else:
                    move = bot.choose(state)
                state.play(move)
                print(move, file=old.stdin)
            scores = list(state.scores)
            leads.append(scores.pop(seat) - fmean(scores))
            wins += state.returns[seat]
            print(f" {state.returns[seat]:g} ({leads[-1]:+.1f})", end="", flush=True)
        print("stop", file=old.stdin)

    reach = critical_for_mean(len(leads)) * stdev(leads) / len(leads) ** 0.5
    print(f"\nit wins {wins:g} of {len(leads)}, and leads by {fmean(leads):+.1f} ± {reach:.1f}")
    hold("lab: the lead of 0.1.0's medium over today's, in fans", fmean(leads) - reach)


@pytest.mark.skipif(core_count() < 2, reason="needs two cores")
def test_two_cores_are_nearly_twice_as_fast():
    games = sized(10_000, quick=4)
    (alone, one, _), (shared, two, _) = (simulate("garage-rock", games, jobs) for jobs in (1, 2))

    print(f"\n{games} games of Garage Rock: {one:.1f} s on one core, {two:.1f} s on two")
    assert alone == shared
    hold("lab: two cores, in ones", one / two)


def test_memory_is_flat():
    games = sized(1_000, quick=2)
    few, many = (simulate("label-legends", it, 1)[2] for it in (games, 10 * games))

    print(f"\nLabel Legends: {few:.1f} MB for {games:,} games, {many:.1f} MB for {10 * games:,}")
    hold("lab: memory for ten times the games", many / few)
