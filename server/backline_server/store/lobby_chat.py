"""The lobby's chat, as stored."""

from collections.abc import Callable
from typing import NamedTuple

from backline_server.clock import Clock
from backline_server.store.database import Connection, Database, column

LINES_KEPT = 100


class StoredLine(NamedTuple):
    number: int
    written: float
    person: str
    name: str
    guest: int
    text: str


class LobbyChatStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._now = clock.now

    async def add(self, person: str, name: str, guest: bool, address: str, text: str) -> None:
        def add(db: Connection) -> None:
            db.execute(
                "INSERT INTO lobby_chat (written, person, name, guest, address, text)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (self._now(), person, name, int(guest), address, text),
            )
            db.execute(
                "DELETE FROM lobby_chat WHERE number <= (SELECT max(number) FROM lobby_chat) - ?",
                (LINES_KEPT,),
            )

        await self._database.write(add, only="lobby chat")

    async def lines(self) -> list[StoredLine]:
        """Oldest first, less those of banned accounts. An account's have its present name."""
        query = (
            "SELECT number, written, person, coalesce(accounts.name, lobby_chat.name), guest, text"
            " FROM lobby_chat LEFT JOIN accounts ON accounts.id = person"
            " WHERE coalesce(banned, 0) = 0 AND removed = 0 ORDER BY number"
        )
        return await self._database.read(lambda db: [*map(StoredLine._make, db.execute(query))])

    async def remove_from(self, is_banned: Callable[[str], bool]) -> None:
        """The rows stay, so that their numbers are not given out again."""

        def remove(db: Connection) -> None:
            addresses = column(db, "SELECT DISTINCT address FROM lobby_chat WHERE address <> ''")
            for address in filter(is_banned, addresses):
                db.execute("UPDATE lobby_chat SET removed = 1 WHERE address = ?", (address,))

        await self._database.write(remove)
