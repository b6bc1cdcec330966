"""What the store asks of a database, be it SQLite or PostgreSQL.

Queries are written once, in SQL that both accept, with `?` or `?1` for parameters. True and false
are stored as 1 and 0, so a condition must compare them.
"""

import asyncio
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

from backline_server.store.errors import StoreError

T = TypeVar("T")

LOCK_WAIT_SECONDS = 2.0
# PostgreSQL's NOTIFY takes fewer than 8,000, and the sender's name is among them.
LONGEST_MESSAGE_BYTES = 7900
_VALUES_AT_ONCE = 50


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...

    def __iter__(self) -> Iterator[Any]: ...

    def close(self) -> None: ...


class Connection(Protocol):
    def execute(self, query: str, parameters: Sequence[Any] = ..., /) -> Cursor: ...

    def executemany(self, query: str, rows: Iterable[Sequence[Any]], /) -> object: ...


Work = Callable[[Connection], T]


class Channel(Protocol):
    """Carries lines of ASCII text to the other processes that share a database."""

    def send(self, line: str) -> None:
        """Never waits. Lines arrive in order, but those who are cut off just then miss them."""

    def listen(self, heard: Callable[[str], object], connected: Callable[[], object]) -> None:
        """`connected` is called whenever listening begins, or begins again."""


class Database(Protocol):
    """Each call is one transaction, on a thread, so that a slow disk stalls no screen. Once a
    write returns, it is on the disk. Reads have their own thread, and go on while writes wait."""

    @property
    def channel(self) -> Channel | None:
        """None if only one server process can use the database."""

    async def read(self, work: Work[T], *, snapshot: bool = True) -> T:
        """`work` sees the database as it was at one instant. Without `snapshot`, only each of its
        statements does, which saves two round trips."""

    async def write(self, work: Work[T], only: str = "") -> T:
        """No other write, of any process, runs beside it.

        Frequent writes name what they change as `only`, such as a table's code. Those with
        different names may run at once, so `work` must rely on no row that another name changes.
        """

    async def finish_check(self) -> None:
        """Look for damage that there was no time to look for on opening."""

    async def close(self) -> None: ...


class DatabaseThread:
    """Runs one connection's transactions, in the order in which they were asked for."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="store")

    async def run(self, job: Callable[[], T]) -> T:
        try:
            future = self._thread.submit(job)
        except RuntimeError:
            raise StoreError("the server is shutting down") from None
        return await asyncio.wrap_future(future)

    async def close(self, last_job: Callable[[], object]) -> None:
        await self.run(last_job)
        self._thread.shutdown()


def dump(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def rows_among(db: Connection, query: str, values: Sequence[str]) -> Iterator[Any]:
    """`query` has `IN ({})`. It always gets as many values, so the database prepares it once."""
    query = query.format(", ".join("?" * _VALUES_AT_ONCE))
    for at in range(0, len(values), _VALUES_AT_ONCE):
        some = values[at : at + _VALUES_AT_ONCE]
        yield from db.execute(query, [*some, *[""] * (_VALUES_AT_ONCE - len(some))]).fetchall()


def column(db: Connection, query: str, *parameters: str | float) -> list[Any]:
    return [value for (value,) in db.execute(query, parameters).fetchall()]
