"""The input of a client that has no terminal, as lines."""

import asyncio
import codecs
import io
import time
from collections import deque

import asyncssh

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.rate import RateLimit
from backline_server.terminal.sequences import without_sequences
from backline_ui.plain.dialogue import InputLine

# Between looks at whether a client that is being kept waiting has gone.
CLOSE_CHECK_SECONDS = 1


class PipedLines:
    """Nothing is dropped but the end of an overlong line: a sender that runs ahead has to wait."""

    def __init__(
        self, channel: asyncssh.SSHServerChannel[bytes], limits: ClientLimits, share: CpuShare
    ):
        self._channel = channel
        self._longest = limits.paste_length
        self._share = share
        self._rate_limit = RateLimit(limits.keys_per_second, limits.key_burst)
        self._decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder("utf-8-sig")(errors="replace"), translate=True
        )
        self._unfinished = ""
        self._lines: deque[str] = deque()
        self._arrived_at = 0.0
        self._together = False
        self._ended = False
        self._arrived = asyncio.Event()
        self._close_check: asyncio.TimerHandle | None = None

    def feed(self, data: bytes) -> None:
        *lines, rest = (self._unfinished + self._decoder.decode(data)).split("\n")
        self._unfinished = rest[: self._longest]
        if lines:
            self._lines += lines
            self._arrived_at, self._together = time.monotonic(), len(self._lines) > 1
            self._channel.pause_reading()
            self._check_for_close_later()
            self._arrived.set()

    def end(self) -> None:
        if self._unfinished:
            self.feed(b"\n")
        self._ended = True
        self._arrived.set()

    async def read(self) -> InputLine | None:
        """The next line, or None once there can be no more."""
        await asyncio.sleep(max(self._rate_limit.spend(1), self._share.delay()))
        if self._channel.is_closing():
            return None
        while not self._lines:
            if self._ended:
                return None
            self._arrived.clear()
            await self._arrived.wait()
        line = self._lines.popleft()
        typed = InputLine(
            without_sequences(line[: self._longest]), self._arrived_at, scripted=self._together
        )
        if not self._lines:
            # At once, so that the next line's time is that of its arrival.
            self._channel.resume_reading()
        return typed

    def _check_for_close_later(self) -> None:
        if not self._close_check:
            loop = asyncio.get_running_loop()
            self._close_check = loop.call_later(CLOSE_CHECK_SECONDS, self._check_for_close)

    def _check_for_close(self) -> None:
        self._close_check = None
        if self._channel.is_closing():
            # AsyncSSH reports no close while it holds unread input. This throws that away.
            self._channel.close()
        elif self._lines:
            # OpenSSH's ControlMaster closes a dead client's channel only once a packet wakes it.
            self._channel.get_extra_info("connection").send_debug("Input is waiting its turn.")
            self._check_for_close_later()
