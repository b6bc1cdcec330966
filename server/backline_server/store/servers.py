"""What the servers on a shared database have in common, and what they tell each other."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from backline_server.clock import Clock
from backline_server.store.database import Connection, Database, column, dump
from backline_server.store.processes import ALIVE

Json = Mapping[str, Any]

KEPT_SECONDS = 3600
"""For an order, and for the report of a process that has gone."""


class Order(NamedTuple):
    """The host's word to the running processes. One of an unknown kind is passed over."""

    kind: str
    target: str


@dataclass(frozen=True)
class News:
    banned: Sequence[str]
    """Addresses."""
    banned_keys: frozenset[str]
    orders: Sequence[Order]
    last_order: int
    origins: Counter[str]
    """How many connections the other processes have from each address."""


class ServerStore:
    def __init__(self, database: Database, clock: Clock, process: str) -> None:
        self._database = database
        self._now = clock.now
        self._process = process

    async def host_key(self) -> str | None:
        return await self._database.read(_host_key)

    async def found(self, host_key: str, banned: Iterable[str]) -> str:
        """Store these, unless another server has stored its own. Returns the key that stands."""

        def found(db: Connection) -> str:
            if stored := _host_key(db):
                return stored
            db.execute("INSERT INTO host_key VALUES (?)", (host_key,))
            db.executemany("INSERT INTO banned_addresses VALUES (?)", [(it,) for it in banned])
            return host_key

        return await self._database.write(found)

    async def banned(self) -> list[str]:
        return await self._database.read(_banned)

    async def set_banned(self, network: str, banned: bool) -> bool:
        """Returns whether that is a change."""
        query = (
            "INSERT INTO banned_addresses VALUES (?) ON CONFLICT DO NOTHING"
            if banned
            else "DELETE FROM banned_addresses WHERE network = ?"
        )
        return await self._database.write(lambda db: db.execute(query, (network,)).rowcount > 0)

    async def give(self, orders: Sequence[Order]) -> None:
        def give(db: Connection) -> None:
            now = self._now()
            query = "INSERT INTO admin_orders (written, kind, target) VALUES (?, ?, ?)"
            db.executemany(query, [(now, *order) for order in orders])
            db.execute("DELETE FROM admin_orders WHERE written < ?", (now - KEPT_SECONDS,))

        await self._database.write(give)

    async def news(self, after_order: int) -> News:
        def read(db: Connection) -> News:
            query = "SELECT number, kind, target FROM admin_orders WHERE number > ? ORDER BY number"
            rows = db.execute(query, (after_order,)).fetchall()
            query = f"SELECT origins FROM reports WHERE process IN ({ALIVE}) AND process <> ?2"
            origins: Counter[str] = Counter()
            for counts in column(db, query, self._now(), self._process):
                origins.update(json.loads(counts))
            orders = [Order(kind, target) for _, kind, target in rows]
            query = "SELECT fingerprint FROM accounts JOIN keys ON account = id WHERE banned = 1"
            last_order = rows[-1][0] if rows else after_order
            return News(_banned(db), frozenset(column(db, query)), orders, last_order, origins)

        return await self._database.read(read, snapshot=False)

    async def put_report(self, report: Json, origins: Mapping[str, int], last_order: int) -> None:
        def put(db: Connection) -> None:
            now, own = self._now(), self._process
            query = "DELETE FROM reports WHERE process = ? OR written < ?"
            db.execute(query, (own, now - KEPT_SECONDS))
            row = (own, now, last_order, dump(origins), dump(report))
            db.execute("INSERT INTO reports VALUES (?, ?, ?, ?, ?)", row)

        await self._database.write(put, only="reports")

    async def reports(self) -> tuple[list[Json], bool]:
        """Those of the living processes, and whether all of them have had every order."""
        query = (
            "SELECT report, last_order >= (SELECT coalesce(max(number), 0) FROM admin_orders)"
            f" FROM reports WHERE process IN ({ALIVE})"
        )
        rows = await self._database.read(lambda db: db.execute(query, (self._now(),)).fetchall())
        return [json.loads(report) for report, _ in rows], all(is_new for _, is_new in rows)


def _host_key(db: Connection) -> str | None:
    return next(iter(column(db, "SELECT private_key FROM host_key")), None)


def _banned(db: Connection) -> list[str]:
    return column(db, "SELECT network FROM banned_addresses")
