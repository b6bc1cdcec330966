"""How the lab scales with cores and with games. Run it on an idle machine."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from backline_engine.processes import core_count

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
    (alone, one, _), (shared, two, _) = (simulate("garage-rock", 600, jobs) for jobs in (1, 2))

    print(f"\n600 games of Garage Rock: {one:.1f} s on one core, {two:.1f} s on two")
    assert alone == shared
    assert one / two >= 1.7


def test_memory_is_flat():
    few, many = (simulate("label-legends", games, 1)[2] for games in (1_000, 10_000))

    print(f"\nLabel Legends: {few:.1f} MB for 1,000 games, {many:.1f} MB for 10,000")
    assert many < 1.05 * few
