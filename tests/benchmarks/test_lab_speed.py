"""How the lab scales with cores and with games. Run it on an idle machine."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from backline_engine.processes import core_count
from tests.benchmarks.baselines import hold, sized

BACKLINE = str(Path(sys.executable).with_name("backline"))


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


@pytest.mark.skipif(core_count() < 2, reason="needs two cores")
def test_two_cores_are_nearly_twice_as_fast():
    games = sized(600, quick=4)
    (alone, one, _), (shared, two, _) = (simulate("garage-rock", games, jobs) for jobs in (1, 2))

    print(f"\n{games} games of Garage Rock: {one:.1f} s on one core, {two:.1f} s on two")
    assert alone == shared
    hold("lab: two cores, in ones", one / two)


def test_memory_is_flat():
    games = sized(1_000, quick=2)
    few, many = (simulate("label-legends", it, 1)[2] for it in (games, 10 * games))

    print(f"\nLabel Legends: {few:.1f} MB for {games:,} games, {many:.1f} MB for {10 * games:,}")
    hold("lab: memory for ten times the games", many / few)
