"""200 players at 50 tables. Linux only.

BACKLINE_TABLES sets another number of tables. Such a run has no baselines, and only prints figures.
"""

import os
import statistics

import psutil
import pytest

from tests.benchmarks.baselines import QUICK, hold, sized
from tests.benchmarks.hosting.rig import (
    MEGABYTE,
    SEATS,
    lay_tables,
    percentile,
    report,
    report_machine,
    rigged,
    spread,
)
from tests.support.openssh import BACKLINE, ENTER, Client

TABLES = int(os.environ.get("BACKLINE_TABLES", sized(50, quick=2)))
PLAYERS = TABLES * SEATS


def hold_at_this_size(name, figure):
    if PLAYERS == 200 or QUICK:
        hold(f"200 players: {name}", figure)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("load")
    tables = lay_tables(folder / "data", TABLES)
    report_machine()
    with rigged(folder) as rig:
        rig.empty_memory = rig.memory()
        rig.codes = [code for _, code, _ in tables]
        rig.seat(tables)
        yield rig
    report_machine()


def test_a_key_reaches_the_screen_quickly(rig):
    played = rig.play(60)

    report("Key to screen", spread(played.figures["key"]))
    report("Move to screen", spread(played.figures["enter"]))
    report("Keys a second", f"{len(played.figures['key']) / played.seconds:.0f}")
    report("Moves a second", f"{played.moves / played.seconds:.1f}")
    report("Server CPU", f"{played.cpu / played.seconds:.0%} of one core")
    hold_at_this_size("key, 95%, ms", 1000 * percentile(played.figures["key"], 95))


def test_a_player_costs_little_memory(rig, tmp_path):
    whole, alone = rig.memory() / PLAYERS, memory_of_a_process_per_player(tmp_path)
    added = whole - rig.empty_memory / PLAYERS

    report("Empty server", f"{rig.empty_memory / MEGABYTE:.0f} MB")
    report("Per player", f"{added / MEGABYTE:.2f} MB, or {whole / MEGABYTE:.2f} with the server's")
    report("A process per player", f"{alone / MEGABYTE:.1f} MB, {alone / whole:.0f} times that")
    hold_at_this_size("memory, in processes for each", whole / alone)


def memory_of_a_process_per_player(folder):
    """What one more such process would add: pages that they share are not counted."""
    table = ["garage-rock", "--players", "4", "--bots", "3", "--level", "random", "--pace", "0"]
    clients = [
        Client([BACKLINE, "play", *table, "--data", folder / str(it)], (120, 36)) for it in range(3)
    ]
    try:
        for client in clients:
            client.wait_for("Start the game")
            client.press(ENTER)
            client.wait_for("Your move")
        return min(psutil.Process(it.process.pid).memory_full_info().uss for it in clients)
    finally:
        for client in clients:
            client.close()


def test_a_move_costs_little_processor_time(rig):
    played = rig.play(30, keys=False)

    cost = played.cpu / played.moves / SEATS
    report("CPU per move per viewer", f"{cost * 1000:.2f} ms, over {played.moves} moves")
    hold_at_this_size("CPU for a move and viewer, ms", 1000 * cost)


def test_a_cursor_key_costs_few_bytes(rig):
    rig.play(2, moves=False)
    played = rig.play(15, moves=False)

    sizes = played.figures["key bytes"]
    report("CPU per key", f"{played.cpu / len(sizes) * 1000:.2f} ms")
    report("Bytes per key", f"mean {statistics.mean(sizes):.0f}, 95% {percentile(sizes, 95)}")
    hold_at_this_size("bytes for a key", statistics.mean(sizes))


def test_an_idle_server_does_next_to_nothing(rig):
    rig.play(5, keys=False, moves=False)
    # Twice the time between keepalives, which are most of what happens.
    idle = rig.play(90, keys=False, moves=False)

    report("Idle CPU", f"{idle.cpu / idle.seconds:.2%}")
    hold_at_this_size("idle CPU, %", 100 * idle.cpu / idle.seconds)


def test_a_newcomer_gets_a_first_frame_quickly(rig):
    codes = (rig.codes * 40)[: sized(40, quick=2)]
    commands = [it for code in codes for it in ("", f"watch {code}")]
    rig.outsider.begin("visit", commands=commands, pause=0.25)
    played = rig.play(30)

    frames = rig.outsider.figures()
    for kind in ("lobby", "table"):
        report(f"Connecting to the first frame of a {kind}", spread(frames[f"{kind} frame"]))
    report("Key to screen meanwhile", spread(played.figures["key"]))
    hold_at_this_size(
        "a table's first frame, 95%, ms", 1000 * percentile(frames["table frame"], 95)
    )


def test_rough_clients_delay_nobody_else(rig):
    before = rig.memory()
    rig.outsider.begin("misbehave", seconds=sized(30, quick=2), code=rig.codes[0])
    played = rig.play(30)
    grown = rig.memory() - before
    rig.outsider.figures()

    report("Key to screen, beside five rough clients", spread(played.figures["key"]))
    report("Memory that they cost", f"{grown / MEGABYTE:.0f} MB")
    slow = 1000 * percentile(played.figures["key"], 95)
    hold_at_this_size("key beside rough clients, 95%, ms", slow)
    hold("load: MB for rough clients", grown / MEGABYTE)
