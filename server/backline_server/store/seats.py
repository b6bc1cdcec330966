"""What waits for one person at their unfinished tables: a clock, chat, and the log."""

import json
from typing import NamedTuple

from backline_server.clock import Clock
from backline_server.store.database import Connection, Database, column
from backline_server.store.tables import Listing, read_listing


class OwnTable(NamedTuple):
    listing: Listing
    seat: int
    clock_left: float | None
    """What `Listing.clock_left` has come to by now. None while the clock is paused."""
    unread: list[str]
    """The speaker's id, for each line of chat that came after the person last left."""


class SeatStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._now = clock.now

    async def of(self, person: str) -> list[OwnTable]:
        tables = (
            "SELECT listing, seat, CASE WHEN clock_paused_at IS NULL THEN clock_due - ? END,"
            " coalesce(last_id, 0) FROM seated JOIN running USING (code) JOIN tables USING (code)"
            " LEFT JOIN chat_read USING (code, person) WHERE person = ? AND ended IS NULL"
        )
        chat = "SELECT line FROM chat WHERE code = ? AND id > ?"

        def read(db: Connection) -> list[OwnTable]:
            found = []
            for text, seat, left, last_id in db.execute(tables, (self._now(), person)).fetchall():
                listing = read_listing(text)
                lines = map(json.loads, column(db, chat, listing.code, last_id))
                speakers = [it["person"] for it in lines if it.get("person") not in (None, person)]
                found.append(OwnTable(listing, seat, left, speakers))
            return found

        return await self._database.read(read)

    async def note_chat_read(self, code: str, person: str) -> None:
        query = (
            "INSERT INTO chat_read VALUES"
            " (?, ?, (SELECT coalesce(max(id), 0) FROM chat WHERE code = ?))"
            " ON CONFLICT (code, person) DO UPDATE SET last_id = excluded.last_id"
        )
        await self._database.write(
            lambda db: db.execute(query, (code, person, code)).close(), only=code
        )

    async def looked(self, code: str, person: str) -> int | None:
        """How many of the log's public lines the person had seen when they last left."""
        query = "SELECT log_lines FROM looked WHERE code = ? AND person = ?"
        found = await self._database.read(lambda db: column(db, query, code, person))
        return found[0] if found else None

    async def note_looked(self, code: str, person: str, lines: int) -> None:
        query = (
            "INSERT INTO looked VALUES (?, ?, ?)"
            " ON CONFLICT (code, person) DO UPDATE SET log_lines = excluded.log_lines"
        )
        await self._database.write(
            lambda db: db.execute(query, (code, person, lines)).close(), only=code
        )
