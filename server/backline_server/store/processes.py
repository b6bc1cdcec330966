"""Which server processes are alive, where several share the database."""

import secrets

from backline_server.clock import Clock
from backline_server.store.database import Connection, Database, column

BEAT_SECONDS = 1.0
LIFE_SECONDS = 3.0
"""A process that has not been heard of for so long is taken for dead."""

ALIVE = "SELECT id FROM processes WHERE alive_until > ?1"
"""For use inside a query whose first parameter is the time."""


class ProcessStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self.own = secrets.token_hex(8)
        self._database = database
        self._now = clock.now

    async def beat(self) -> set[str]:
        """Say that this process is alive. Returns all that are."""
        query = (
            "INSERT INTO processes (id, alive_until) VALUES (?1, ?2)"
            " ON CONFLICT (id) DO UPDATE SET alive_until = ?2"
        )

        def beat(db: Connection) -> set[str]:
            db.execute(query, (self.own, (now := self._now()) + LIFE_SECONDS))
            return set(alive(db, now))

        return await self._database.write(beat, only=self.own)

    async def leave(self) -> None:
        """The others may take this process's tables over at once."""
        query = "DELETE FROM processes WHERE id = ?"
        await self._database.write(lambda db: db.execute(query, (self.own,)).close(), only=self.own)


def alive(db: Connection, now: float) -> list[str]:
    return column(db, ALIVE, now)


def forget_dead(db: Connection, now: float) -> float:
    """Returns when the last of them was heard of, or 0."""
    ends = column(db, "SELECT alive_until FROM processes WHERE alive_until <= ?", now)
    db.execute("DELETE FROM processes WHERE alive_until <= ?", (now,))
    return float(max(ends, default=LIFE_SECONDS)) - LIFE_SECONDS
