"""The input of a command that takes it all at once, as `send` does."""

import asyncio

from backline_engine.protocol import Refused
from backline_server.limits.defaults import ClientLimits


class WholeInput:
    def __init__(self, limits: ClientLimits) -> None:
        self._most, self._seconds = limits.upload_bytes, limits.upload_seconds
        self._data = bytearray()
        self._done = asyncio.Event()

    def feed(self, data: bytes) -> None:
        if not self._done.is_set():
            self._data += data
        if len(self._data) > self._most:
            self._done.set()

    def end(self) -> None:
        self._done.set()

    async def read(self) -> bytes:
        try:
            await asyncio.wait_for(self._done.wait(), self._seconds)
        except TimeoutError:
            raise Refused(f"An upload must arrive within {self._seconds:g} seconds.") from None
        if len(self._data) > self._most:
            raise Refused(f"An upload to this server holds at most {self._most:,} bytes.")
        return bytes(self._data)
