"""Games and mods that players have sent, the tables that played them, and notes, as stored."""

import json
from dataclasses import astuple, dataclass
from typing import NamedTuple

from backline_engine.protocol import Refused
from backline_rules.content.sources import Source
from backline_server.clock import Clock
from backline_server.store.database import Connection, Database, column, dump

PLAYED_DAYS = 30
PlayedRoom = tuple[int, int]
"""The bytes of versions that tables may add in so many days: for one author, and in all."""


class NoRoom(Refused):
    """A quota is used up."""


class UploadKey(NamedTuple):
    """Stays the same through updates, and when the author changes their name."""

    account: str
    folded_name: str


@dataclass(frozen=True)
class Upload:
    account: str
    name: str
    """Its folder's."""
    game: str
    """For a mod, the game that it names."""
    digest: str
    version: int
    listed: bool
    sent: float
    author: str
    author_is_named: bool
    """Whether the host has allowed this account to send."""
    author_is_banned: bool

    @property
    def key(self) -> UploadKey:
        return UploadKey(self.account, self.name.casefold())

    @property
    def id(self) -> str:
        """No folder's name holds a slash, so this is never that of the server's own content."""
        return f"{self.author}/{self.name}"


@dataclass(frozen=True)
class Note:
    seat: int
    moves: int
    """How many of the journal's moves stood in the position that it is about."""
    length: int
    """The journal's, when it was written."""
    text: str


class UploadStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._now = clock.now

    async def all(self) -> list[Upload]:
        """The listed ones come first."""
        query = (
            "SELECT author, uploads.name, game, digest, version, listed, sent,"
            " accounts.name, may_send, banned FROM uploads JOIN accounts ON author = accounts.id"
            " ORDER BY listed DESC, accounts.folded_name, uploads.folded_name"
        )
        rows = await self._database.read(lambda db: db.execute(query).fetchall())
        return [Upload(*row) for row in rows]

    async def source(self, upload: Upload) -> Source | None:
        """Under its folder's name. None if it has been replaced or taken away since."""
        query = "SELECT body FROM uploads WHERE author = ? AND folded_name = ? AND digest = ?"
        found = await self._database.read(
            lambda db: [*map(json.loads, column(db, query, *upload.key, upload.digest))]
        )
        return Source.from_json(found[0]) if found else None

    async def require_room(self, key: UploadKey, *, each: int, in_all: int) -> None:
        """Raises `NoRoom` if `put` would."""
        await self._database.read(lambda db: _require_room(db, key, each, in_all))

    async def put(self, account: str, source: Source, game: str, *, each: int, in_all: int) -> None:
        """Add an upload, or a new version of one. Raises `NoRoom`.

        The host has not seen a new version, so it stays listed only if they have named its author.
        """
        key = UploadKey(account, source.name.casefold())

        def put(db: Connection) -> None:
            values = (source.name, game, source.digest, dump(source.to_json()), self._now(), *key)
            query = "SELECT digest FROM uploads WHERE author = ? AND folded_name = ?"
            if not (before := column(db, query, *key)):
                _require_room(db, key, each, in_all)
                db.execute(
                    "INSERT INTO uploads (name, game, digest, body, sent, author, folded_name)"
                    " VALUES (?, ?, ?, ?, ?, ?, ?)",
                    values,
                )
            elif before != [source.digest]:
                db.execute(
                    "UPDATE uploads SET name = ?, game = ?, digest = ?, body = ?, sent = ?,"
                    " version = version + 1,"
                    " listed = listed * (SELECT may_send FROM accounts WHERE id = author)"
                    " WHERE author = ? AND folded_name = ?",
                    values,
                )

        await self._database.write(put)

    async def set_listed(self, key: UploadKey, listed: bool) -> None:
        query = "UPDATE uploads SET listed = ? WHERE author = ? AND folded_name = ?"
        await self._database.write(lambda db: db.execute(query, (int(listed), *key)).close())

    async def remove(self, key: UploadKey) -> None:
        query = "DELETE FROM uploads WHERE author = ? AND folded_name = ?"
        await self._database.write(lambda db: db.execute(query, key).close())

    async def ended_tables(self, key: UploadKey, most: int) -> list[str]:
        """The codes of those that played an upload, in any version, latest first."""
        query = (
            "SELECT tables.code FROM upload_tables JOIN tables ON tables.code = upload_tables.code"
            " WHERE author = ? AND folded_name = ?"
            " AND NOT EXISTS (SELECT 1 FROM running WHERE running.code = tables.code)"
            " ORDER BY opened DESC, tables.code LIMIT ?"
        )
        return await self._database.read(lambda db: column(db, query, *key, most))

    async def add_note(self, code: str, note: Note, most: int) -> None:
        """Raises `NoRoom` if its seat has written `most` already."""

        def add(db: Connection) -> None:
            seats = column(db, "SELECT seat FROM notes WHERE code = ?", code)
            if seats.count(note.seat) >= most:
                raise NoRoom(f"You have pinned {most} notes to this game, which is the limit.")
            db.execute(
                "INSERT INTO notes (code, number, written, seat, moves, length, text)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                (code, len(seats) + 1, self._now(), *astuple(note)),
            )

        await self._database.write(add, only=code)

    async def notes(self, code: str) -> list[Note]:
        query = "SELECT seat, moves, length, text FROM notes WHERE code = ? ORDER BY number"
        rows = await self._database.read(lambda db: db.execute(query, (code,)).fetchall())
        return [Note(*row) for row in rows]


def note_played(
    db: Connection, key: UploadKey, code: str, new_bytes: int, now: float, room: PlayedRoom | None
) -> None:
    """The first table of a version stores it for good, as `new_bytes`. Raises `NoRoom`."""
    db.execute("INSERT INTO upload_tables VALUES (?, ?, ?, ?)", (*key, code, new_bytes))
    if not (new_bytes and room):
        return
    query = (
        "SELECT author, sum(new_bytes) FROM upload_tables"
        " JOIN tables ON tables.code = upload_tables.code"
        " WHERE new_bytes > 0 AND opened > ? GROUP BY author"
    )
    used = dict(db.execute(query, (now - PLAYED_DAYS * 86400,)).fetchall())
    totals = {"its author's": used[key.account], "players'": sum(used.values())}
    for (whose, total), most in zip(totals.items(), room, strict=True):
        if total > most:
            raise NoRoom(
                f"This version cannot be played yet. The server keeps every version that is played,"
                f" and takes at most {most:,} bytes of {whose} uploads in {PLAYED_DAYS} days."
            )


def _require_room(db: Connection, key: UploadKey, each: int, in_all: int) -> None:
    keys = db.execute("SELECT author, folded_name FROM uploads").fetchall()
    if key in keys:
        return
    if sum(author == key.account for author, _ in keys) >= each:
        raise NoRoom(f"The limit is {each} of your games and mods. Withdraw one first.")
    if len(keys) >= in_all:
        raise NoRoom(f"This server is full: its limit is {in_all} of players' games and mods.")
