"""Runs games' rules on threads, so that the loop goes on answering however long they take.

Every busy thread slows the loop, so work that has proved slow takes turns, one move at a time.
"""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from backline_engine.protocol import Refused

T = TypeVar("T")

QUICK_SECONDS = 0.1
# Threads are started only as needed. With few, slow tables could take them all.
_MOST_THREADS = 1000

_job = threading.local()


class RulesPool:
    def __init__(self) -> None:
        self.closing = False
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "rules")
        self._queue: deque[object] = deque()
        self._queue_moved = threading.Condition()

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._do, work)

    def close(self) -> None:
        self._threads.shutdown(wait=False)

    def _do(self, work: Callable[[], T]) -> T:
        ticket, turn_began = object(), time.thread_time()

        def take_turns() -> None:
            nonlocal turn_began
            if time.thread_time() - turn_began < QUICK_SECONDS:
                return
            with self._queue_moved:
                self._leave(ticket)
                self._queue.append(ticket)
                self._queue_moved.wait_for(lambda: self._queue[0] is ticket)
            if self.closing:
                raise Refused("The server is shutting down.")
            turn_began = time.thread_time()

        _job.take_turns = take_turns
        try:
            return work()
        finally:
            del _job.take_turns
            with self._queue_moved:
                self._leave(ticket)

    def _leave(self, ticket: object) -> None:
        if ticket in self._queue:
            self._queue.remove(ticket)
            self._queue_moved.notify_all()


def give_way() -> None:
    """To be called between moves. Raises Refused if slow work would hold up a shutdown."""
    if take_turns := getattr(_job, "take_turns", None):
        take_turns()


class GivingWay(list[Any]):
    """A record's steps, for a replay that gives way as it reads each."""

    def __getitem__(self, at: Any) -> Any:
        give_way()
        return super().__getitem__(at)
