"""Stands between a client's socket and a library that would read and queue without limit."""

import asyncio

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.rate import RateLimit

# Handled in one turn of the event loop. Even as the smallest packets, it takes a few milliseconds.
SLICE_BYTES = 2048


class PacedSocket(asyncio.Protocol):
    """Takes `transport` over from `inner`, which is never told to pause its writing."""

    def __init__(
        self,
        transport: asyncio.Transport,
        inner: asyncio.Protocol,
        share: CpuShare,
        limits: ClientLimits,
    ) -> None:
        self.share = share
        self._inner = inner
        self._unsent_limit = limits.unsent_output
        self._bytes = RateLimit(limits.input_bytes_per_second, limits.input_window)
        self._unread = memoryview(b"")
        self._next_slice: asyncio.TimerHandle | None = None
        self._transport = transport
        transport.set_protocol(self)

    @property
    def unsent_output(self) -> int:
        return int(self._transport.get_write_buffer_size())

    def check_unsent_output(self) -> None:
        """Cut off a client that does not read its socket."""
        if self.unsent_output > self._unsent_limit:
            self.abort()

    def abort(self) -> None:
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        self._unread = memoryview(bytes(self._unread) + data)
        if self._next_slice:
            # The library has resumed reading by itself.
            self._transport.pause_reading()
        elif delay := self._delay():
            self._carry_on_in(delay)
        else:
            self._pass_on_a_slice()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._next_slice:
            self._next_slice.cancel()
        self._inner.connection_lost(exc)

    def _is_closed(self) -> bool:
        return self._transport.is_closing()

    def _delay(self) -> float:
        return max(self.share.delay(), self._bytes.spend(0))

    def _carry_on_in(self, seconds: float) -> None:
        self._transport.pause_reading()
        self._next_slice = asyncio.get_running_loop().call_later(seconds, self._pass_on_a_slice)

    def _pass_on_a_slice(self) -> None:
        data, self._unread = bytes(self._unread[:SLICE_BYTES]), self._unread[SLICE_BYTES:]
        self._next_slice = None
        self._bytes.spend(len(data))
        with self.share.paying():
            self._inner.data_received(data)
        # Requests are answered even on a connection with no terminal.
        self.check_unsent_output()
        if self._unread and not self._is_closed():
            self._carry_on_in(self._delay())
        else:
            self._unread = memoryview(b"")
            self._transport.resume_reading()
