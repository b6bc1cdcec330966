"""What a server goes through over months: many visits, many stored games, and crashes."""

import contextlib
import sqlite3
import statistics
import time

from backline_server.store.sqlite import FILE_NAME
from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.hosting.rig import MEGABYTE, lay_tables, report, report_machine, rigged
from tests.support import marathon
from tests.support.openssh import Server

STORED_GAMES = sized(10_000, quick=30)
KILLS = sized(100, quick=2)


def test_memory_is_flat_over_two_thousand_visits(tmp_path):
    ((_, code, _),) = lay_tables(tmp_path / "data", 1, moves_in=[100])
    with rigged(tmp_path) as rig:
        memory = []
        for _ in range(10):
            rig.outsider.do("visit", commands=["", f"watch {code}"] * sized(100, quick=1))
            memory.append(rig.memory() / MEGABYTE)

    report("MB after each 200 visits", ", ".join(f"{each:.0f}" for each in memory))
    hold("memory after many visits, in that after few", max(memory[5:]) / max(memory[:2]))


def test_stored_games_slow_neither_the_start_nor_the_lobby(tmp_path):
    # Twenty fill the lobby's list of recent games, so that both servers draw the same screen.
    folders = [tmp_path / "few", tmp_path / "many"]
    names = list(map(store_games, folders, (20, STORED_GAMES)))
    # Taking turns keeps a drift in the machine's pace out of the comparison.
    rounds = [list(map(seconds_to_start, folders)) for _ in range(sized(9, quick=1))]
    starts = list(map(statistics.median, zip(*rounds, strict=True)))
    lobbies = list(map(seconds_to_lobby, folders, names))

    report_machine()
    report("Database", f"{(folders[1] / 'data' / FILE_NAME).stat().st_size / MEGABYTE:.0f} MB")
    for count, start, lobby in zip((20, STORED_GAMES), starts, lobbies, strict=True):
        report(f"With {count} games", f"start {start:.2f} s, lobby {lobby * 1000:.0f} ms")
    hold("starting with many games, in that with few", starts[1] / starts[0])
    hold("the lobby with many games, in that with few", lobbies[1] / lobbies[0])


def store_games(folder, count):
    """The name of a player who was at every one."""
    folder.mkdir()
    ((_, code, (name, *_)),) = lay_tables(folder / "data", 1, moves_in=[10_000])
    copy_table(folder / "data", code, range(count))
    return name


def seconds_to_start(folder):
    began = time.perf_counter()
    with Server(folder):
        return time.perf_counter() - began


def seconds_to_lobby(folder, name):
    with rigged(folder) as rig:
        frames = rig.outsider.do("visit", commands=[""] * sized(60, quick=2), pause=0.1, name=name)
    return statistics.median(frames["lobby frame"])


def copy_table(data, code, numbers):
    with contextlib.closing(sqlite3.connect(data / FILE_NAME)) as db, db:
        assert db.execute("SELECT count(*) FROM running").fetchone() == (0,)
        for table in ("tables", "journal", "seated"):
            names = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            copied = {"code": "?1", "listing": "replace(listing, ?2, ?1)"}
            values = ", ".join(copied.get(name, name) for name in names)
            db.executemany(
                f"INSERT INTO {table} SELECT {values} FROM {table} WHERE code = ?2",
                [(f"A{number:05}", code) for number in numbers],
            )


def test_a_hundred_kills_lose_no_move_that_was_seen(tmp_path):
    with Server(tmp_path, "--content", marathon.write_content(tmp_path / "content")) as server:
        moves = marathon.kill_in_mid_play(server, times=KILLS, seed=2)

    report(f"Moves seen before {KILLS} kills, all kept", moves)
    assert moves > sized(1000, quick=0)
