"""Messages between processes, by PostgreSQL's LISTEN and NOTIFY."""

import asyncio
import secrets
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import Context
from typing import Any

import psycopg

from backline_server.store.database import LONGEST_MESSAGE_BYTES

RETRY_SECONDS = 0.25
FLUSH_SECONDS = 1.0
MOST_UNSENT = 10_000


class Notifications:
    """A `Channel`. It has connections of its own: a NOTIFY inside a move's transaction would make
    the commits of every process take turns at the disk."""

    def __init__(self, conninfo: str) -> None:
        self._conninfo = conninfo
        self._sender = secrets.token_hex(4)
        self._unsent: deque[str] = deque()
        self._has_unsent, self._all_sent = asyncio.Event(), asyncio.Event()
        self._all_sent.set()
        self._tasks: list[asyncio.Task[None]] = []
        self._sending: asyncio.Task[None] | None = None

    def send(self, line: str) -> None:
        if len(self._unsent) < MOST_UNSENT:
            self._unsent.append(line)
        self._all_sent.clear()
        self._has_unsent.set()
        if not self._sending:
            self._sending = self._start(self._send_all())

    def listen(self, heard: Callable[[str], object], connected: Callable[[], object]) -> None:
        self._start(self._listen(heard, connected))

    async def close(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._all_sent.wait(), FLUSH_SECONDS)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        # In the caller's context, the task would keep that player's whole app alive.
        self._tasks.append(task := asyncio.create_task(work, context=Context()))
        return task

    async def _connect(self) -> psycopg.AsyncConnection:
        return await psycopg.AsyncConnection.connect(
            self._conninfo, autocommit=True, cursor_factory=psycopg.AsyncRawCursor
        )

    async def _listen(
        self, heard: Callable[[str], object], connected: Callable[[], object]
    ) -> None:
        while True:
            with suppress(psycopg.Error):
                async with await self._connect() as connection:
                    await connection.execute("LISTEN backline")
                    connected()
                    async for notification in connection.notifies():
                        sender, *lines = notification.payload.split("\n")
                        for line in lines if sender != self._sender else ():
                            heard(line)
            await asyncio.sleep(RETRY_SECONDS)

    async def _send_all(self) -> None:
        while True:
            with suppress(psycopg.Error):
                async with await self._connect() as connection:
                    # Nothing is kept, so there is no need to wait for the disk.
                    await connection.execute("SET synchronous_commit = off")
                    while True:
                        await self._has_unsent.wait()
                        await self._send_some(connection)
            await asyncio.sleep(RETRY_SECONDS)

    async def _send_some(self, connection: psycopg.AsyncConnection) -> None:
        lines, size = [], 0
        for line in self._unsent:
            if (size := size + len(line) + 1) > LONGEST_MESSAGE_BYTES + 1:
                break
            lines.append(line)
        payload = "\n".join([self._sender, *lines])
        await connection.execute("SELECT pg_notify('backline', $1)", [payload])
        for _ in lines:
            self._unsent.popleft()
        if not self._unsent:
            self._has_unsent.clear()
            self._all_sent.set()
