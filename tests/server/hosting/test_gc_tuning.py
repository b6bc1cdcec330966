"""When the server collects its oldest garbage. This changes a process, so it runs in its own."""

import subprocess
import sys

from backline_server.hosting import gc_tuning

PRELUDE = """
import asyncio, gc, runpy, sys, weakref

tuning = runpy.run_path(sys.argv[1])

class Cycle:
    def __init__(self):
        self.itself = self

def old_garbage():
    cycle = Cycle()
    gc.freeze()
    return weakref.ref(cycle)

def grow_to(blocks):
    while sys.getallocatedblocks() < blocks:
        kept.extend([] for _ in range(500))

kept, clients = [[] for _ in range(100_000)], 0
full = tuning["FullCollections"](lambda: clients)

def look(garbage, share_of_core):
    full.run_if_due(share_of_core)
    print("kept" if garbage() else "freed")
"""


def printed(program):
    command = [sys.executable, "-I", "-c", PRELUDE + program, gc_tuning.__file__]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert not result.stderr
    return result.stdout.split()


def test_old_garbage_goes_when_a_quiet_server_has_grown_by_a_quarter_or_a_busy_one_has_doubled():
    program = """
for share, growths in (0.01, (1.1, 1.3)), (0.5, (1.3, 1.9, 2.1)):
    start, garbage = sys.getallocatedblocks(), old_garbage()
    for growth in growths:
        grow_to(growth * start)
        look(garbage, share)
"""
    assert printed(program) == ["kept", "freed", "kept", "kept", "freed"]


def test_players_who_arrive_cause_no_full_collection_until_they_have_left():
    program = """
garbage = old_garbage()
grow_to(sys.getallocatedblocks() + 300_000)
for clients in (20, 0):
    look(garbage, 0.01)
"""
    assert printed(program) == ["kept", "freed"]


def test_a_burst_of_cycles_is_freed_at_once():
    program = """
async def main():
    task = asyncio.create_task(tuning["keep_pauses_short"](lambda: 0))
    await asyncio.sleep(0)
    first = weakref.ref(Cycle())
    for _ in range(100_000):
        Cycle()
    print("kept" if first() else "freed", gc.get_freeze_count() > len(kept))

asyncio.run(main())
"""
    assert printed(program) == ["freed", "True"]


def test_new_objects_are_looked_at_only_while_that_finds_garbage():
    program = """
async def main():
    looks, beats = [], iter(range(1, 1000))

    async def sleep(seconds):
        global beat
        if (beat := next(beats)) > 56:
            raise EOFError
        if 47 <= beat <= 50:
            Cycle()

    gc.collect()
    asyncio.sleep = sleep
    gc.callbacks.append(lambda phase, _: phase == "start" and looks.append(beat))
    try:
        await tuning["keep_pauses_short"](lambda: 0)
    except EOFError:
        print(*looks)

asyncio.run(main())
"""
    assert [*map(int, printed(program))] == [1, 3, 7, 15, 31, 47, 48, 49, 50, 51, 53]
