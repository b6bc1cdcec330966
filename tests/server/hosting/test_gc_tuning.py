"""When the server collects its oldest garbage. This changes a process, so it runs in its own."""

import subprocess
import sys

from backline_server.hosting import gc_tuning

PROGRAM = """
import gc, runpy, sys, weakref

class Cycle:
    def __init__(self):
        self.itself = self

def old_garbage():
    cycle = Cycle()
    gc.collect(1)
    assert any(it is cycle for it in gc.get_objects(2))
    return weakref.ref(cycle)

def churn():
    for _ in range(100):
        passing = [[] for _ in range(5_000)]

def grow_to(blocks):
    for _ in range((int(blocks) - sys.getallocatedblocks()) // 100):
        kept.extend([] for _ in range(100))

kept = [[] for _ in range(100_000)]
runpy.run_path(sys.argv[1])["keep_pauses_short"]()
for _ in range(2):
    start, garbage = sys.getallocatedblocks(), old_garbage()
    for growth in (1, 1.1, 1.3):
        grow_to(growth * start)
        churn()
        print(growth, "kept" if garbage() else "freed")
"""


def test_old_garbage_is_freed_each_time_memory_grows_by_a_quarter_and_not_by_churn():
    command = [sys.executable, "-I", "-c", PROGRAM, gc_tuning.__file__]

    result = subprocess.run(command, capture_output=True, text=True, timeout=120)

    assert result.stdout.splitlines() == ["1 kept", "1.1 kept", "1.3 freed"] * 2, result.stderr
