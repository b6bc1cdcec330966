"""What presence and notices cost, with 80 players at tables and 20 in the lobby. Linux only.

Two servers get the same players and games, in turns. One has presence and notices switched off.
"""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.hosting.rig import lay_tables, report, report_machine, rigged

TABLES, IN_THE_LOBBY = sized(20, quick=2), sized(20, quick=2)
ROUNDS = int(os.environ.get("BACKLINE_ROUNDS", sized(4, quick=1)))
SECONDS = 20
WITHOUT = (sys.executable, str(Path(__file__).with_name("without_presence.py")))


@pytest.fixture(scope="module")
def rigs(tmp_path_factory):
    first, second = (tmp_path_factory.mktemp(name) for name in ("with", "without"))
    tables = lay_tables(first / "data", TABLES, moves_in=range(40))
    shutil.copytree(first / "data", second / "data")
    report_machine()
    with rigged(first) as shipped, rigged(second, program=WITHOUT) as bare:
        for rig in (shipped, bare):
            rig.seat(tables)
            rig.outsider.do("enter_lobby", count=IN_THE_LOBBY)
            rig.play(3)
        yield shipped, bare


def test_presence_and_notices_add_little_load(rigs):
    played = {rig: [] for rig in rigs}
    for _ in range(ROUNDS):
        for rig in rigs:
            rig.outsider.begin("mingle", seconds=sized(SECONDS, quick=3))
            played[rig].append(rig.play(SECONDS))
            rig.outsider.figures()

    shipped, bare = (
        sum(it.cpu for it in stretches) / sum(it.seconds for it in stretches)
        for stretches in played.values()
    )
    report("Server CPU", f"{shipped:.1%} of one core, and {bare:.1%} without presence")
    report("Moves", " and ".join(str(sum(it.moves for it in each)) for each in played.values()))
    hold("presence: load, in that without", shipped / bare)


def test_an_idle_server_does_next_to_nothing(rigs):
    rigs[0].play(5, keys=False, moves=False)
    idle = rigs[0].play(90, keys=False, moves=False)

    hold("presence: idle CPU, %", 100 * idle.cpu / idle.seconds)
