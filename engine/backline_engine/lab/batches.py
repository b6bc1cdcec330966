"""Shares numbered games out in batches: to this process, to other cores or to a cluster."""

import multiprocessing
import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from backline_engine.processes import leave_unusable_folder, prepare_worker
from backline_engine.wasm.backend import has_wasmtime

T = TypeVar("T")

_BATCH_SECONDS = 0.4
"""Long enough to dwarf the cost of sending a batch, and short enough for a lively progress bar."""
_LARGEST_BATCH = 2_000
_LOOK_SECONDS = 1
"""Between looks at whether the workers are still there."""


class WorkersError(Exception):
    """The processes that play the games could not be reached, or were lost."""


class LabWorkers(NamedTuple):
    executor: Executor
    capacity: Callable[[], int]
    """How many batches can be played at once just now. Raises WorkersError if none ever will."""


def batches(
    play: Callable[[range], T], games: int, workers: LabWorkers | None
) -> Iterator[tuple[int, T]]:
    """Yields each batch's size and result, in no fixed order. With no workers, plays here."""
    start, size = 0, 1
    running: dict[Future[tuple[T, float]], range] = {}
    while start < games or running:
        # One in hand for each worker, so that none waits for its next.
        width = 2 * workers.capacity() if workers else 1
        while start < games and len(running) < width:
            # Batches shrink at the end, so that all workers finish together.
            numbers = range(start, start + max(1, min(size, (games - start) // width)))
            start = numbers.stop
            if workers:
                running[workers.executor.submit(_timed, play, numbers)] = numbers
            else:
                done = Future[tuple[T, float]]()
                running[done] = numbers
                done.set_result(_timed(play, numbers))
        for future in wait(running, _LOOK_SECONDS, FIRST_COMPLETED).done:
            played, (result, seconds) = len(running.pop(future)), future.result()
            fitting = int(played * _BATCH_SECONDS / max(seconds, 1e-4))
            size = max(1, min(fitting, 8 * played, _LARGEST_BATCH))
            yield played, result


def _timed(play: Callable[[range], T], numbers: range) -> tuple[T, float]:
    began = time.perf_counter()
    return play(numbers), time.perf_counter() - began


@contextmanager
def on_cores(jobs: int) -> Iterator[LabWorkers | None]:
    if jobs == 1:
        yield None
        return
    has_wasmtime()
    leave_unusable_folder()
    earlier = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), prepare_worker)
    try:
        # Ctrl-C goes to the workers too. Started like this, they ignore it from their first moment.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            for _ in range(jobs):
                pool.submit(int)
        finally:
            signal.signal(signal.SIGINT, handler)
        yield LabWorkers(pool, lambda: jobs)
    except BrokenProcessPool:
        raise WorkersError("a worker process died, perhaps for want of memory") from None
    finally:
        # A game between hard bots takes minutes, and nobody wants its result any more.
        for worker in set(multiprocessing.active_children()) - earlier:
            worker.terminate()
        pool.shutdown()
