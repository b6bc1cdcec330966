"""Messages between processes, by PostgreSQL's LISTEN and NOTIFY."""

import asyncio
import secrets
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context

import psycopg
from psycopg import pq

from backline_server.store.database import LONGEST_MESSAGE_BYTES

RETRY_SECONDS = 0.25
FLUSH_SECONDS = 1.0
MOST_UNSENT = 10_000
# Nothing is kept, so there is no need to wait for the disk. The name tells a host which is which.
_SESSION = b"""
    SET synchronous_commit = off;
    SET application_name = 'backline messages';
    LISTEN backline
"""
_NOTIFY = b"SELECT pg_notify('backline', $1)"


class Notifications:
    """A `Channel`. It has a connection of its own: a NOTIFY inside a move's transaction would make
    the commits of every process take turns at the disk.

    It calls libpq directly, as psycopg cannot send on a connection while it listens there, and
    waits for a frozen database when it is cancelled.
    """

    def __init__(self, conninfo: str) -> None:
        self._conninfo = conninfo
        self._sender = secrets.token_hex(4)
        self._unsent: deque[str] = deque()
        self._has_work, self._all_sent = asyncio.Event(), asyncio.Event()
        self._all_sent.set()
        self._heard: Callable[[str], object] = lambda _: None
        self._connected: Callable[[], object] = lambda: None
        self._task: asyncio.Task[None] | None = None

    def send(self, line: str) -> None:
        if len(self._unsent) < MOST_UNSENT:
            self._unsent.append(line)
        self._all_sent.clear()
        self._has_work.set()
        self._start()

    def listen(self, heard: Callable[[str], object], connected: Callable[[], object]) -> None:
        self._heard, self._connected = heard, connected
        if self._task:
            connected()
        self._start()

    async def close(self) -> None:
        if self._task:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._all_sent.wait(), FLUSH_SECONDS)
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)

    def _start(self) -> None:
        # In the caller's context, the task would keep that player's whole app alive.
        self._task = self._task or asyncio.create_task(self._stay_connected(), context=Context())

    async def _stay_connected(self) -> None:
        while True:
            # The process may be out of file descriptors for a while.
            with suppress(psycopg.Error, OSError):
                connection = await psycopg.AsyncConnection.connect(self._conninfo)
                try:
                    await self._use(connection.pgconn)
                finally:
                    await connection.close()
            await asyncio.sleep(RETRY_SECONDS)

    async def _use(self, link: pq.abc.PGconn) -> None:
        loop = asyncio.get_running_loop()
        # A copy, as libpq closes its own on an error, and the number then goes to another.
        with socket.socket(fileno=socket.dup(link.socket)) as readable:
            loop.add_reader(readable, self._has_work.set)
            try:
                await self._exchange(link)
            finally:
                loop.remove_reader(readable)

    async def _exchange(self, link: pq.abc.PGconn) -> None:
        link.send_query(_SESSION)
        await self._answered(link)
        self._connected()
        while True:
            if not (lines := self._next_lines()):
                self._all_sent.set()
                await self._receive(link)
                continue
            link.send_query_params(_NOTIFY, ["\n".join([self._sender, *lines]).encode()])
            await self._answered(link)
            for _ in lines:
                self._unsent.popleft()

    def _next_lines(self) -> list[str]:
        lines, size = [], 0
        for line in self._unsent:
            if (size := size + len(line) + 1) > LONGEST_MESSAGE_BYTES + 1:
                break
            lines.append(line)
        return lines

    async def _answered(self, link: pq.abc.PGconn) -> None:
        while link.flush():
            await asyncio.sleep(RETRY_SECONDS)
        while True:
            while link.is_busy():
                await self._receive(link)
            if not (result := link.get_result()):
                # Those that came behind the answer have been read from the socket already.
                return self._hand_on(link)
            if result.status == pq.ExecStatus.FATAL_ERROR:
                raise psycopg.OperationalError

    async def _receive(self, link: pq.abc.PGconn) -> None:
        """Returns once something has come, or there is something to send."""
        await self._has_work.wait()
        self._has_work.clear()
        link.consume_input()
        self._hand_on(link)

    def _hand_on(self, link: pq.abc.PGconn) -> None:
        while notification := link.notifies():
            sender, *lines = notification.extra.decode(errors="replace").split("\n")
            for line in lines if sender != self._sender else ():
                self._heard(line)
