"""What a move costs a whole server, for each viewer, beside what it cost 0.1.0's. Linux only."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.first_release import first_release_environment, run_in_first_release
from tests.benchmarks.hosting.rig import SEATS, lay_tables, report, report_machine, rigged

TABLES = sized(20, quick=2)
SECONDS = 40
# A table keeps the content that it began with, so each release lays its own.
LAY_TABLES = """
import json, pathlib, sys
from tests.benchmarks.hosting.rig import lay_tables
print(json.dumps(lay_tables(pathlib.Path(sys.argv[1]), int(sys.argv[2]))))
"""


def first_server():
    path = f"PYTHONPATH={first_release_environment()['PYTHONPATH']}"
    return "env", path, sys.executable, "-c", "from backline.cli import main; main()"


def milliseconds(rig, tables):
    rig.seat(tables)
    rig.play(8, keys=False)
    played = rig.play(SECONDS, keys=False)
    return 1000 * played.cpu / played.moves / SEATS


def test_a_move_beside_the_first_release(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    old_tables = json.loads(run_in_first_release(["-c", LAY_TABLES, old / "data", str(TABLES)]))
    new_tables = lay_tables(new / "data", TABLES)
    # Both play at once, so that a drift in the machine's pace is the same for each.
    with (
        rigged(old, program=first_server()) as old_rig,
        rigged(new) as new_rig,
        ThreadPoolExecutor() as threads,
    ):
        before, now = threads.map(milliseconds, (old_rig, new_rig), (old_tables, new_tables))

    report_machine()
    report("CPU per move per viewer", f"{now:.2f} ms, and {before:.2f} ms in 0.1.0")
    hold("CPU for a move and viewer, in 0.1.0's", now / before)
