"""Copying a SQLite database into PostgreSQL, in one transaction."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, TypeVar

import psycopg

from backline_server.clock import SYSTEM_CLOCK
from backline_server.store.database import Work, column
from backline_server.store.errors import StoreError
from backline_server.store.postgres import LOCK_ALL, Address, migrate, numbered
from backline_server.store.tables import TableStore

T = TypeVar("T")


@dataclass(frozen=True)
class Copy:
    rows: dict[str, int]
    """In each SQL table."""
    codes: Sequence[str]
    tables: TableStore
    """Reads the copy, which nobody else can see yet."""


@contextmanager
def copying(file: Path, address: Address) -> Iterator[Copy]:
    """The copy is committed if the block ends well. `file` must have the latest schema."""
    with closing(sqlite3.connect(file)) as source, closing(address.connect()) as target:
        try:
            target.execute("SET idle_in_transaction_session_timeout = 0")
            target.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
            with target.transaction():
                target.execute(LOCK_ALL)
                migrate(target, address)
                if target.execute(
                    "SELECT 1 FROM accounts UNION ALL SELECT 1 FROM tables"
                    " UNION ALL SELECT 1 FROM processes WHERE alive_until > $1 LIMIT 1",
                    [SYSTEM_CLOCK.now()],
                ).fetchall():
                    raise StoreError(
                        f"{address} has players, tables or a server; name an empty one"
                    )
                names = _in_order(source)
                # A server that nobody visited has left its host key.
                target.execute(f"TRUNCATE {', '.join(names)}")
                rows = {name: _copy_table(source, target, name) for name in names}
                _continue_numbering(target)
                target.execute(f"ANALYZE {', '.join(names)}")
                codes = column(source, "SELECT code FROM tables ORDER BY code")
                yield Copy(rows, codes, TableStore(_Uncommitted(target), SYSTEM_CLOCK, ""))
        except psycopg.Error as error:
            raise StoreError(f"cannot copy to {address}: {address.cause(error)}") from None
        except sqlite3.Error as error:
            raise StoreError(f"cannot read the SQLite database: {error}") from None


def _in_order(source: sqlite3.Connection) -> list[str]:
    """Every SQL table, each after those that it refers to."""
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    referred = 'SELECT "table" FROM pragma_foreign_key_list(?)'
    graph = {name: set(column(source, referred, name)) - {name} for name in column(source, tables)}
    return [*map(_quoted, TopologicalSorter(graph).static_order())]


def _copy_table(source: sqlite3.Connection, target: psycopg.Connection, name: str) -> int:
    rows = source.execute(f"SELECT * FROM {name}")
    columns = ", ".join(_quoted(it[0]) for it in rows.description)
    with target.cursor().copy(f"COPY {name} ({columns}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
    query = f"SELECT {columns} FROM {name}"
    count, digest = _summed(source.execute(query))
    if (count, digest) != _summed(target.cursor().stream(query)):
        raise StoreError(f"the copy of the SQL table {name} differs from its source")
    return count


def _summed(rows: Iterable[tuple[Any, ...]]) -> tuple[int, int]:
    """Their number, and a digest that does not depend on their order."""
    count = digest = 0
    for row in rows:
        count += 1
        digest += int.from_bytes(hashlib.sha256(repr(row).encode()).digest())
    return count, digest


def _continue_numbering(target: psycopg.Connection) -> None:
    """Or the next line of chat would be number 1 again."""
    for table, name in target.execute(
        "SELECT table_name, column_name FROM information_schema.columns"
        " WHERE table_schema = current_schema() AND is_identity = 'YES'"
    ).fetchall():
        target.execute(
            f"SELECT setval(pg_get_serial_sequence($1, $2), max({_quoted(name)}))"
            f" FROM {_quoted(table)} WHERE {_quoted(name)} > 0",
            (_quoted(table), name),
        )


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class _Uncommitted:
    """A `Database`, and its `Connection`, inside a transaction that is already open."""

    channel = None

    def __init__(self, connection: psycopg.Connection) -> None:
        self._connection = connection

    def execute(self, query: str, parameters: Sequence[Any] = (), /) -> psycopg.Cursor[Any]:
        return self._connection.execute(numbered(query), parameters)

    def executemany(self, query: str, rows: Iterable[Sequence[Any]], /) -> None:
        self._connection.cursor().executemany(numbered(query), rows)

    async def read(self, work: Work[T], *, snapshot: bool = True) -> T:
        return work(self)

    async def write(self, work: Work[T], only: str = "") -> T:
        return work(self)

    async def finish_check(self) -> None:
        pass

    async def close(self) -> None:
        pass
