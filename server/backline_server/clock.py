"""The time, which the server is given so that a test can move it on."""

import asyncio
import time


class Clock:
    now = staticmethod(time.time)
    """Seconds since 1970, for what is stored."""
    monotonic = staticmethod(time.monotonic)
    cpu_time = staticmethod(time.thread_time)
    """The processor time that the calling thread has used."""

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


SYSTEM_CLOCK = Clock()
