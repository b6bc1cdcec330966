"""Stands between a client's socket and AsyncSSH, which would read and queue without limit."""

import asyncio

import asyncssh

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.rate import RateLimit
from backline_server.ssh import asyncssh_internals

# Handled in one turn of the event loop. Even as the smallest packets, it takes a few milliseconds.
SLICE_BYTES = 2048
MOST_PACKETS_HELD_BACK = 256


class PacedSocket(asyncio.Protocol):
    def __init__(
        self, ssh: asyncssh.SSHServerConnection, share: CpuShare, limits: ClientLimits
    ) -> None:
        self._ssh = ssh
        self._share = share
        self._unsent_limit = limits.unsent_output
        self._bytes = RateLimit(limits.input_bytes_per_second, limits.input_window)
        self._unread = memoryview(b"")
        self._next_slice: asyncio.TimerHandle | None = None
        self._transport = asyncssh_internals.transport_of(ssh)
        self._transport.set_protocol(self)

    @property
    def unsent_output(self) -> int:
        return int(self._transport.get_write_buffer_size())

    def check_unsent_output(self) -> None:
        """Cut off a client that claims a huge window and then does not read its socket."""
        if (
            self.unsent_output > self._unsent_limit
            or asyncssh_internals.packets_held_back(self._ssh) > MOST_PACKETS_HELD_BACK
        ):
            self._ssh.abort()

    def data_received(self, data: bytes) -> None:
        self._unread = memoryview(data)
        if delay := self._delay():
            self._carry_on_in(delay)
        else:
            self._pass_on_a_slice()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._next_slice:
            self._next_slice.cancel()
        self._ssh.connection_lost(exc)

    def _delay(self) -> float:
        return max(self._share.delay(), self._bytes.spend(0))

    def _carry_on_in(self, seconds: float) -> None:
        self._transport.pause_reading()
        self._next_slice = asyncio.get_running_loop().call_later(seconds, self._pass_on_a_slice)

    def _pass_on_a_slice(self) -> None:
        data, self._unread = bytes(self._unread[:SLICE_BYTES]), self._unread[SLICE_BYTES:]
        self._bytes.spend(len(data))
        with self._share.paying():
            self._ssh.data_received(data)
        # Requests are answered even on a connection with no terminal.
        self.check_unsent_output()
        if self._unread and not self._ssh.is_closed():
            self._carry_on_in(self._delay())
        else:
            self._unread = memoryview(b"")
            self._transport.resume_reading()
