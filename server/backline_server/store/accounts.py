"""Accounts and their keys, as stored."""

import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from backline_server.clock import Clock
from backline_server.store.alerts import merge_alerts
from backline_server.store.database import Connection, Database, column, dump, rows_among
from backline_server.store.errors import Conflict
from backline_server.store.ratings import merge_ratings


@dataclass(frozen=True)
class Account:
    id: str
    name: str
    fingerprints: tuple[str, ...]
    banned: bool
    profile: Mapping[str, Any]
    """The player's preferences, and whom they have muted."""

    @property
    def outline(self) -> "Outline":
        return Outline(self.id, self.name, self.profile)


class Outline(NamedTuple):
    """What a process keeps of a connected account."""

    id: str
    name: str
    profile: Mapping[str, Any]


class AccountStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._now = clock.now

    async def all(self) -> list[Account]:
        return await self._database.read(lambda db: _select(db, "TRUE ORDER BY folded_name"))

    async def named(self, name: str) -> Account | None:
        found = await self._database.read(lambda db: _select(db, "folded_name = ?", folded(name)))
        return found[0] if found else None

    async def with_id(self, account: str) -> Account | None:
        found = await self._database.read(lambda db: _select(db, "id = ?", account))
        return found[0] if found else None

    async def with_key(self, fingerprint: str) -> Account | None:
        return await self._database.read(lambda db: _with_key(db, fingerprint))

    async def outlines(self, fingerprints: Sequence[str]) -> dict[str, Outline]:
        """For each of those keys that has an account."""
        query = (
            "SELECT fingerprint, id, name, profile FROM keys JOIN accounts ON id = account"
            " WHERE fingerprint IN ({})"
        )
        return await self._database.read(
            lambda db: {
                key: Outline(account, name, json.loads(profile))
                for key, account, name, profile in rows_among(db, query, fingerprints)
            },
            snapshot=False,
        )

    async def create(self, account: str, fingerprint: str, names: Iterable[str]) -> Account:
        """The key's account, made under the first free one of `names` if it has none yet."""

        def create(db: Connection) -> Account:
            if known := _with_key(db, fingerprint):
                return known
            name = next(name for name in names if not _holder_of(db, name))
            db.execute(
                "INSERT INTO accounts (id, name, folded_name, created) VALUES (?, ?, ?, ?)",
                (account, name, folded(name), self._now()),
            )
            db.execute("INSERT INTO keys VALUES (?, ?)", (fingerprint, account))
            return Account(account, name, (fingerprint,), banned=False, profile={})

        return await self._database.write(create)

    async def rename(self, account: str, name: str) -> None:
        """Raises `Conflict` if another account has the name."""

        def rename(db: Connection) -> None:
            if _holder_of(db, name) not in ([], [account]):
                raise Conflict(f"the name {name} is taken")
            query = "UPDATE accounts SET name = ?, folded_name = ? WHERE id = ?"
            db.execute(query, (name, folded(name), account))

        await self._database.write(rename)

    async def set_profile(self, account: str, profile: Mapping[str, Any]) -> None:
        query = "UPDATE accounts SET profile = ? WHERE id = ?"
        await self._database.write(lambda db: db.execute(query, (dump(profile), account)).close())

    async def set_banned(self, account: str, banned: bool) -> None:
        query = "UPDATE accounts SET banned = ?, link = NULL WHERE id = ?"
        await self._database.write(lambda db: db.execute(query, (banned, account)).close())

    async def put_link(self, account: str, digest: str, seconds: float) -> None:
        """An account has one link code at a time."""
        query = "UPDATE accounts SET link = ?, link_ends = ? WHERE id = ?"
        await self._database.write(
            lambda db: db.execute(query, (digest, self._now() + seconds, account)).close()
        )

    async def use_link(self, digest: str, user: str) -> Account | None:
        def use(db: Connection) -> Account | None:
            found = _select(db, "link = ? AND link_ends > ?", digest, self._now())
            if found and found[0].id != user:
                _end_link(db, found[0].id)
            return found[0] if found else None

        return await self._database.write(use)

    async def may_send(self, account: str) -> bool:
        query = "SELECT may_send FROM accounts WHERE id = ?"
        return any(await self._database.read(lambda db: column(db, query, account)))

    async def senders(self) -> list[str]:
        query = "SELECT name FROM accounts WHERE may_send = 1 ORDER BY folded_name"
        return await self._database.read(lambda db: column(db, query))

    async def set_may_send(self, account: str, allowed: bool) -> None:
        query = "UPDATE accounts SET may_send = ? WHERE id = ?"
        await self._database.write(lambda db: db.execute(query, (int(allowed), account)).close())

    async def merge(self, account: str, into: str, new_key: str = "") -> Account:
        """Hand an account's keys, uploads, ratings and past games to another, and remove it. A
        guest's id does as well, with the key that they are to have."""

        def merge(db: Connection) -> Account:
            if not _select(db, "id = ?", into):
                raise Conflict("that account no longer exists")
            if new_key:
                db.execute("DELETE FROM keys WHERE fingerprint = ?", (new_key,))
                db.execute("INSERT INTO keys VALUES (?, ?)", (new_key, into))
            merge_alerts(db, account, into)
            db.execute("UPDATE keys SET account = ? WHERE account = ?", (into, account))
            db.execute(
                "UPDATE seated SET person = ?1 WHERE person = ?2"
                " AND code NOT IN (SELECT code FROM seated WHERE person = ?1)",
                (into, account),
            )
            merge_ratings(db, account, into)
            query = "UPDATE lobby_chat SET person = ?, guest = 0 WHERE person = ?"
            db.execute(query, (into, account))
            for table in ("uploads", "upload_tables"):
                db.execute(f"UPDATE {table} SET author = ? WHERE author = ?", (into, account))
            if any(column(db, "SELECT may_send FROM accounts WHERE id = ?", account)):
                db.execute("UPDATE accounts SET may_send = 1 WHERE id = ?", (into,))
            db.execute("DELETE FROM accounts WHERE id = ?", (account,))
            return _select(db, "id = ?", into)[0]

        return await self._database.write(merge)

    async def replace_keys(self, account: str, fingerprint: str) -> Account:
        """Make this the account's only key. Merely connecting with a key makes an account for
        it, so that one gives way; but with any seat or upload, this raises `Conflict`."""

        def replace(db: Connection) -> Account:
            if (holder := _with_key(db, fingerprint)) and holder.id != account:
                played = column(db, "SELECT 1 FROM seated WHERE person = ? LIMIT 1", holder.id)
                sent = column(db, "SELECT 1 FROM uploads WHERE author = ? LIMIT 1", holder.id)
                if played or sent or len(holder.fingerprints) > 1:
                    raise Conflict(f"That key is in use by {holder.name}.")
                db.execute("DELETE FROM keys WHERE account = ?", (holder.id,))
                db.execute("DELETE FROM accounts WHERE id = ?", (holder.id,))
            _end_link(db, account)
            db.execute("DELETE FROM keys WHERE account = ?", (account,))
            db.execute("INSERT INTO keys VALUES (?, ?)", (fingerprint, account))
            return _select(db, "id = ?", account)[0]

        return await self._database.write(replace)


def folded(name: str) -> str:
    """Names that differ only in case, width or spacing count as one."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in folded if unicodedata.category(c) not in ("Zs", "Cf", "Cs"))


def _end_link(db: Connection, account: str) -> None:
    db.execute("UPDATE accounts SET link = NULL WHERE id = ?", (account,))


def _holder_of(db: Connection, name: str) -> list[str]:
    return column(db, "SELECT id FROM accounts WHERE folded_name = ?", folded(name))


def _with_key(db: Connection, fingerprint: str) -> Account | None:
    found = _select(db, "id = (SELECT account FROM keys WHERE fingerprint = ?)", fingerprint)
    return found[0] if found else None


def _select(db: Connection, condition: str, *parameters: str | float) -> list[Account]:
    rows = db.execute(
        f"SELECT id, name, banned, profile FROM accounts WHERE {condition}", parameters
    ).fetchall()
    keys = "SELECT fingerprint FROM keys WHERE account = ? ORDER BY fingerprint"
    return [
        Account(account, name, tuple(column(db, keys, account)), bool(banned), json.loads(profile))
        for account, name, banned, profile in rows
    ]
