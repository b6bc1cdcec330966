"""What it costs to spread players over processes. Linux only.

BACKLINE_TABLES=50 seats 200 players, where the usual is 100.
"""

import os
import time

import psutil

from backline_server.hosting import moved
from backline_server.hosting.admin_commands import ask
from backline_server.hosting.migration import migrate
from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.hosting.rig import (
    SEATS,
    Rig,
    lay_tables,
    percentile,
    report,
    report_machine,
    rigged,
    spread,
)
from tests.support import marathon
from tests.support.marathon import ASKED
from tests.support.openssh import Server, wait_until
from tests.support.postgres import running_postgres

TABLES = int(os.environ.get("BACKLINE_TABLES", sized(25, quick=2)))
SECONDS = 25


def cpu_of_family(pid):
    """With that of its children, living or ended."""
    parent = psutil.Process(pid)
    return sum(sum(it.cpu_times()[:4]) for it in (parent, *parent.children(recursive=True)))


class SharedRig(Rig):
    """Counts the workers and PostgreSQL too."""

    def __init__(self, rig, postgres, url):
        super().__init__(rig.server, rig.crowds, rig.outsider)
        self.database_cpu = []
        self._postgres, self._url = postgres, url

    def cpu(self):
        self.database_cpu.append(cpu_of_family(self._postgres.pid))
        return cpu_of_family(self.server.process.pid) + self.database_cpu[-1]

    def _moves(self):
        listed = ask(self.server.data, "list", "tables", database=self._url)
        return {row[0]: int(row[3]) for row in map(str.split, listed.splitlines()[1:])}


def test_two_processes_cost_little_more_than_one(tmp_path):
    tables = lay_tables(tmp_path / "data", TABLES)
    report_machine()
    with running_postgres(durable=True) as postgres:
        # So both begin from the same positions.
        migrate(tmp_path / "data", url := postgres.new_database())
        (tmp_path / "data" / moved.FILE_NAME).unlink()
        with rigged(tmp_path) as rig:
            rig.seat(tables)
            rig.play(3)
            one = rig.play(SECONDS)
        with rigged(tmp_path, "--database", url, "--workers", "2") as rig:
            shared = SharedRig(rig, postgres, url)
            shared.seat(tables)
            shared.play(3)
            two = shared.play(SECONDS)
    database = shared.database_cpu[-1] - shared.database_cpu[-2]

    for name, played in (("One process on SQLite", one), ("Two, and PostgreSQL", two)):
        report(name, f"{played.cpu / played.seconds:.0%} of a core, {played.moves} moves")
        report("  Key to screen", spread(played.figures["key"]))
    report("PostgreSQL's share", f"{database / two.cpu:.0%}")
    report("  For a move", f"{1000 * database / two.moves:.2f} ms")
    report("  For a move and viewer", f"{1000 * database / two.moves / SEATS:.2f} ms")
    hold("two processes: CPU for a move, in one's", (two.cpu / two.moves) / (one.cpu / one.moves))


def test_a_move_is_soon_seen_on_another_process(tmp_path):
    """From the mover's typing to the line at the other's ssh, in plain play."""
    content, waits = marathon.write_content(tmp_path / "content"), []
    for name in "ab":
        (tmp_path / name).mkdir()
    report_machine()
    with running_postgres(durable=True) as postgres:
        arguments = ("--database", postgres.new_database(), "--content", content)
        with Server(tmp_path / "a", *arguments) as one, Server(tmp_path / "b", *arguments) as two:
            ann = one.talk("ann", "new", "marathon", "--players", "2")
            players = [ann, two.talk("bob", "join", ann.table_code())]
            for number in range(sized(400, quick=6)):
                mover = wait_until(
                    lambda: next((it for it in players if it.has_heard(ASKED)), None),
                    players,
                    "a turn",
                )
                # As a person would: keys that come faster are made to wait.
                time.sleep(0.05)
                began = time.perf_counter()
                mover.type(1)
                players[mover is ann].wait_for(f"#{number} .* throws")
                waits.append(time.perf_counter() - began)

    report("A move, seen on another process", spread(waits))
    hold("a move seen on another process, 95%, ms", 1000 * percentile(waits, 95))
