"""What it costs to spread players over processes. Linux only.

BACKLINE_TABLES=50 seats 200 players, where the usual is 100.
"""

import os
import time

import psutil
import psycopg

from backline_server.hosting import moved
from backline_server.hosting.migration import migrate
from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.hosting.rig import (
    SEATS,
    Rig,
    Stretch,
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
ROUNDS = int(os.environ.get("BACKLINE_ROUNDS", sized(3, quick=1)))
SECONDS = 20


def cpu_of_family(pid):
    """With that of its children, living or ended."""
    parent = psutil.Process(pid)
    return sum(sum(it.cpu_times()[:4]) for it in (parent, *parent.children(recursive=True)))


class WholeRig(Rig):
    """Counts the workers and the bots' processes too."""

    def __init__(self, rig):
        super().__init__(rig.server, rig.crowds, rig.outsider)

    def cpu(self):
        return cpu_of_family(self.server.process.pid)


class SharedRig(WholeRig):
    """And PostgreSQL."""

    def __init__(self, rig, postgres, connection):
        super().__init__(rig)
        self.database_cpu = []
        self._postgres, self._connection = postgres, connection

    def cpu(self):
        self.database_cpu.append(cpu_of_family(self._postgres.pid))
        return super().cpu() + self.database_cpu[-1]

    def _moves(self):
        """Not by `admin`, whose new connection would count as the database's work."""
        rows = self._connection.execute("SELECT code, (listing::json->>'moves')::int FROM tables")
        return dict(rows.fetchall())


def test_two_processes_cost_little_more_than_one(tmp_path):
    """The two servers play in turns, as the machine's pace drifts."""
    alone, shared = tmp_path / "alone", tmp_path / "shared"
    shared.mkdir()
    tables = lay_tables(alone / "data", TABLES)
    report_machine()
    with running_postgres(durable=True) as postgres:
        # So both begin from the same positions.
        migrate(alone / "data", url := postgres.new_database())
        (alone / "data" / moved.FILE_NAME).unlink()
        with (
            rigged(alone) as first,
            rigged(shared, "--database", url, "--workers", "2") as second,
            psycopg.connect(url, autocommit=True) as connection,
        ):
            rigs = WholeRig(first), SharedRig(second, postgres, connection)
            for rig in rigs:
                rig.seat(tables)
                rig.play(8)
            rounds = [[rig.play(SECONDS) for rig in rigs] for _ in range(ROUNDS)]
    one, two = map(joined, zip(*rounds, strict=True))
    readings = rigs[1].database_cpu[2:]
    database = sum(readings[1::2]) - sum(readings[::2])

    for name, played in (("One process on SQLite", one), ("Two, and PostgreSQL", two)):
        report(name, f"{played.cpu / played.seconds:.0%} of a core, {played.moves} moves")
        report("  Key to screen", spread(played.figures["key"]))
    report("PostgreSQL's share", f"{database / two.cpu:.0%}")
    report("  For a move", f"{1000 * database / two.moves:.2f} ms")
    report("  For a move and viewer", f"{1000 * database / two.moves / SEATS:.2f} ms")
    report("Two in ones, by round", ", ".join(f"{ratio(*it):.2f}" for it in rounds))
    hold("two processes: CPU for a move, in one's", ratio(one, two))


def joined(stretches):
    totals = (sum(getattr(it, name) for it in stretches) for name in ("seconds", "cpu", "moves"))
    return Stretch(*totals, {"key": [key for it in stretches for key in it.figures["key"]]})


def ratio(one, two):
    return (two.cpu / two.moves) / (one.cpu / one.moves)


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
