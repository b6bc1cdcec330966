"""A clock for the server that moves only when a test says so."""

import asyncio
import time

from backline_server.clock import Clock


class FakeClock(Clock):
    def __init__(self, began=None):
        self._began = began or time.time()
        self._elapsed = self._worked = 0
        self._sleepers = {}

    def now(self):
        # Tables are listed by the time of their last change, so no two readings may be equal.
        self._began += 1e-6
        return self._began + self._elapsed

    def monotonic(self):
        return self._elapsed

    def cpu_time(self):
        return self._worked

    async def sleep(self, seconds):
        if seconds <= 0:
            return await asyncio.sleep(0)
        woken = asyncio.Event()
        self._sleepers[woken] = self._elapsed + seconds
        try:
            return await woken.wait()
        finally:
            del self._sleepers[woken]

    @property
    def sleeping(self):
        """The seconds that each sleeper has left."""
        return [due - self._elapsed for due in self._sleepers.values() if due > self._elapsed]

    def advance(self, seconds):
        self._elapsed += seconds
        for woken, due in self._sleepers.items():
            if due <= self._elapsed:
                woken.set()

    def work(self, seconds):
        """Use processor time. Nothing else does, so the machine's speed cannot matter."""
        self._worked += seconds
