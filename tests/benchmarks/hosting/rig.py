"""A real server with games under way, processes of players at it, and the means to measure it."""

import asyncio
import contextlib
import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import psutil

from backline.library import game_folder
from backline_engine.catalogue import Catalogue
from backline_engine.protocol import TableRequest
from backline_server.hall.hall import Hall
from backline_server.hosting.admin_commands import ask
from backline_server.store import Store
from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.hosting.players import KEY_SECONDS, KEYS_PER_MOVE, key_of
from tests.support.openssh import Server

SEATS = 4
MEGABYTE = 1_000_000
CROWDS = 2
# Games are joined at every stage, as a long log and a full board cost more.
MOST_MOVES_IN = 150
# A shorter stretch only warms a server up, and has too few moves to count on.
COUNTED_SECONDS = 20


def percentile(values, percent):
    return sorted(values)[min(len(values) * percent // 100, len(values) - 1)]


def spread(seconds):
    middle, high = (percentile(seconds, percent) * 1000 for percent in (50, 95))
    return f"median {middle:.1f} ms, 95% {high:.1f} ms, most {max(seconds) * 1000:.0f} ms"


def report(what, figure):
    print(f"\n{what}: {figure}", end="", flush=True)


def report_machine():
    report("Machine", f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.2f}")


def lay_tables(data, count, moves_in=range(MOST_MOVES_IN)):
    """Four-player games of Garage Rock, some random moves in: (number, code, names) for each."""

    async def lay(hall, number, chance):
        names = [f"p{number}-{seat}" for seat in range(SEATS)]
        first, *others = [await hall.visitor(it, key_of(it).get_fingerprint()) for it in names]
        handles = [await first.new(TableRequest("garage-rock", SEATS))]
        code = handles[0].snapshot().code
        handles += [await other.join(code) for other in others]
        for _ in range(chance.choice(moves_in)):
            async with asyncio.timeout(60):
                while (snapshot := handles[0].snapshot()).status == "playing" and not (
                    movers := [each for each in handles if each.snapshot().decision]
                ):
                    await asyncio.sleep(0.001)
            if snapshot.status != "playing":
                break
            move = chance.choice(movers[0].snapshot().decision.moves)
            await movers[0].play(move.id, snapshot.revision)
        for visitor in (first, *others):
            visitor.close()
        return number, code, names

    async def lay_all():
        hall = Hall(Store(data), Catalogue([game_folder("garage-rock")]), pace=0)
        try:
            return [await lay(hall, number, random.Random(number)) for number in range(count)]
        finally:
            await hall.close()

    return asyncio.run(lay_all())


class Crowd:
    """A process of players. See players.py for its orders."""

    def __init__(self, port):
        self._process = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("players.py"), str(port)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def begin(self, order, **arguments):
        print(json.dumps([order, arguments]), file=self._process.stdin, flush=True)

    def figures(self):
        return json.loads(self._process.stdout.readline())

    def do(self, order, **arguments):
        self.begin(order, **arguments)
        return self.figures()

    def close(self):
        self._process.kill()
        self._process.communicate()


@dataclass
class Stretch:
    seconds: float
    cpu: float
    """The server's, in seconds, on all its threads."""
    moves: int
    figures: dict


class Rig:
    def __init__(self, server, crowds, outsider):
        self.server = server
        self.crowds = crowds
        self.outsider = outsider
        self._tables = 0

    def memory(self):
        return psutil.Process(self.server.process.pid).memory_info().rss

    def cpu(self):
        return sum(psutil.Process(self.server.process.pid).cpu_times()[:2])

    def seat(self, tables):
        self._tables += len(tables)
        for share, crowd in enumerate(self.crowds):
            crowd.begin("sit", tables=tables[share::CROWDS])
        for crowd in self.crowds:
            crowd.figures()

    def play(self, seconds, *, may_fall_behind=False, **what):
        """Fails if the moves that are due are not made, as the load would then be lighter."""
        seconds = sized(seconds, quick=min(seconds, 3))
        due = self._tables * seconds / (KEY_SECONDS * KEYS_PER_MOVE)
        is_counted = what.get("moves", True) and seconds >= COUNTED_SECONDS and not may_fall_behind
        moves, figures = self._moves(), defaultdict(list)
        began, cpu = time.perf_counter(), self.cpu()
        for crowd in self.crowds:
            crowd.begin("play", seconds=seconds, **what)
        for crowd in self.crowds:
            for name, values in crowd.figures().items():
                figures[name] += values
        seconds, cpu = time.perf_counter() - began, self.cpu() - cpu
        made = sum(count - moves[code] for code, count in self._moves().items())
        if is_counted:
            # The server counts about a tenth more than the players make: those that are forced.
            hold("load: moves made, of those due", min(made, len(figures["enter"])) / due)
        return Stretch(seconds, cpu, made, figures)

    def _moves(self):
        rows = map(str.split, ask(self.server.data, "list", "tables").splitlines()[1:])
        return {code: int(moves) for code, _, _, moves, *_ in rows}


@contextlib.contextmanager
def rigged(folder, *arguments, **how):
    """The server runs as shipped, with its usual pace and animations."""
    with (
        Server(folder, "--pace", "0.8", *arguments, **how) as server,
        contextlib.ExitStack() as stack,
    ):
        *crowds, outsider = (
            stack.enter_context(contextlib.closing(Crowd(server.port))) for _ in range(CROWDS + 1)
        )
        yield Rig(server, crowds, outsider)
