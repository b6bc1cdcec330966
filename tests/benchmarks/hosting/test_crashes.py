"""Real ssh players in mid-play, while workers are killed and PostgreSQL crashes. Linux only.

BACKLINE_KILLS=20 makes a shorter run. PostgreSQL crashes once for every 20 kills.
"""

import os
import random
import re
import signal
import time

import psutil
import psycopg

from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.hosting.rig import report, report_machine, spread
from tests.support import marathon
from tests.support.dicey import write
from tests.support.marathon import ASKED
from tests.support.openssh import Server, wait_until
from tests.support.postgres import running_postgres

KILLS = int(os.environ.get("BACKLINE_KILLS", sized(200, quick=4)))
RESTARTS = max(KILLS // 20, 1)
# A takeover needs three seconds, so the next kill often falls in the middle of one.
SECONDS_APART = (0.3, 2.3)
# Bots have the other seats, of three.
PEOPLE_AT_TABLES = (1, 1, 2, 3)
THINKING_SECONDS = 0.8
DEEDS = {"1": "throws", "2": "draws"}


def number_of(line):
    return int(line[1:].split()[0])


class Player:
    """Moves whenever asked, and connects again after any trouble."""

    def __init__(self, server, name, code, chance):
        self.name, self.code = name, code
        self.seen, self.sent = set(), set()
        self.connections = 0
        self._server, self._chance = server, chance
        self._connect()

    def _connect(self):
        self._typist = self._server.talk(self.name, "join", self.code)
        self._next, self._due = 0, None
        self.connections += 1

    def step(self):
        typist = self._typist
        typist.read()
        while found := typist.has_heard(rf"(?m)^(#\d+ .*)\n|{ASKED.removeprefix('(?m)')}"):
            if line := found[1]:
                self.seen.add(line)
                self._next, self._due = max(self._next, number_of(line) + 1), None
            else:
                self._due = time.monotonic() + self._chance.uniform(0, THINKING_SECONDS)
        # To type a refused move again might play the next turn, if it was saved after all.
        if typist.process.poll() is not None or "database failed" in typist.text:
            self._due = self._due or time.monotonic() + THINKING_SECONDS
            if self._due < time.monotonic():
                self._server.forget(typist)
                self._connect()
        elif self._due and self._due < time.monotonic():
            choice, self._due = self._chance.choice("12"), None
            self.sent.add((self._next, DEEDS[choice]))
            typist.type(choice)


class Watch:
    """Times how long each table that waits for a bot is left to a dead process."""

    def __init__(self, url):
        self.takeovers = []
        self._url, self._connection = url, None
        self._orphans = {}

    def query(self, text):
        self._connection = self._connection or psycopg.connect(self._url, autocommit=True)
        return self._connection.execute(text).fetchall()

    def close(self):
        """Takeovers that span a crash of the database are not timed."""
        if self._connection:
            self._connection.close()
        self._connection = None
        self._orphans.clear()

    def workers(self):
        query = "SELECT (report::json->>'pid')::int, process FROM reports"
        return dict(self.query(query))

    def killed(self, process):
        for code, runner in self.query("SELECT code, runner FROM running WHERE bot_to_act = 1"):
            if runner == process:
                self._orphans[code] = process, time.monotonic()

    def step(self):
        for code, runner in self.query("SELECT code, runner FROM running") if self._orphans else ():
            if code in self._orphans and self._orphans[code][0] != runner:
                self.takeovers.append(time.monotonic() - self._orphans.pop(code)[1])

    @property
    def is_settled(self):
        return not self._orphans


def seat_players(server, chance):
    players = []
    for table, people in enumerate(PEOPLE_AT_TABLES):
        first, *others = names = [f"p{table}-{seat}" for seat in range(people)]
        bots = ["--bots", str(3 - people), "--level", "random"] * (people < 3)
        opened = server.run(first, "new", "marathon", "--players", "3", *bots).stdout
        code = re.search(r"Table (\w+)", opened)[1]
        for name in others:
            server.run(name, "join", code)
        players += [Player(server, name, code, chance) for name in names]
    return players


def test_no_move_is_lost_or_doubled_and_no_table_is_stuck(tmp_path):
    # As long as a list may be. At this pace that is over twelve minutes of play.
    rules = marathon.GAME["game.rules"].replace("players * 400", "players * 666")
    write(tmp_path / "marathon", {**marathon.GAME, "game.rules": rules})
    chance = random.Random(1)
    report_machine()
    with running_postgres(durable=True) as postgres:
        watch = Watch(url := postgres.new_database())
        arguments = ["--database", url, "--workers", "2", "--content", tmp_path / "marathon"]
        with Server(tmp_path, *arguments, "--pace", "0.4") as server:
            parent, players = psutil.Process(server.process.pid), seat_players(server, chance)

            def play():
                for player in players:
                    player.step()
                watch.step()

            def play_until(condition, what):
                wait_until(lambda: play() or condition(), [], what)

            def play_for(seconds):
                end = time.monotonic() + seconds
                play_until(lambda: time.monotonic() > end, "the time to pass")

            def play_until_a_move_is_sent():
                before = sum(len(it.sent) for it in players)
                play_until(lambda: sum(len(it.sent) for it in players) > before, "a move")

            def serving():
                known = watch.workers()
                return [(it, known[it.pid]) for it in parent.children() if it.pid in known]

            def every_table_moves():
                def furthest(player):
                    return max(map(number_of, player.seen), default=0)

                marks = {player: furthest(player) + 6 for player in players}
                play_until(lambda: all(furthest(it) >= marks[it] for it in marks), "every table")

            every_table_moves()
            crashes, recoveries = set(chance.sample(range(KILLS), RESTARTS)), []
            for kill in range(KILLS):
                play_for(chance.uniform(*SECONDS_APART))
                if kill in crashes:
                    watch.close()
                    postgres.stop()
                    play_for(chance.uniform(0, 1))
                    postgres.start()
                    began = time.monotonic()
                    every_table_moves()
                    recoveries.append(time.monotonic() - began)
                play_until(lambda: len(serving()) == 2, "a worker to be replaced")
                worker, process = chance.choice(serving())
                play_until_a_move_is_sent()
                # Before its commit, in it, or after it.
                time.sleep(chance.uniform(0, 0.008))
                worker.send_signal(signal.SIGKILL)
                watch.killed(process)
            every_table_moves()
            play_until(lambda: watch.is_settled, "the last takeover")
            watch.close()

            # Python prints one for a bot's process whose worker was killed while starting it.
            server.expected_crashes = server.log.count(", in spawn_main\n")
            server.close_clients()
            # New processes know only what the database holds.
            server.stop()
            server.start()
            moves = 0
            for player in players:
                kept = marathon.whole_log(server.talk(player.name, "join", player.code))
                assert player.seen <= set(kept), f"{player.name} lost {player.seen - set(kept)}"
                own = {
                    (number_of(it), it.split()[2]) for it in kept if it.split()[1] == player.name
                }
                assert own and own <= player.sent, f"{player.name} never sent {own - player.sent}"
                moves += len(own)
    report("Kills, and crashes of PostgreSQL", f"{KILLS} and {RESTARTS}")
    report("People's moves, none lost or doubled", moves)
    report("Connections made", sum(player.connections for player in players))
    report("From PostgreSQL's return to two more rounds at every table", spread(recoveries))
    if watch.takeovers:
        report(f"{len(watch.takeovers)} takeovers", spread(watch.takeovers))
        hold("longest takeover, s", max(watch.takeovers))
