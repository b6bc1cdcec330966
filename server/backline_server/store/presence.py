"""Who is connected to each process, as stored. A process writes only its own row."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from backline_server.clock import Clock
from backline_server.store.database import Connection, Database, column, dump


class PresenceStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._now = clock.now

    async def put(self, process: str, sessions: Sequence[Mapping[str, Any]], life: float) -> None:
        """Also drops the rows that have not been written for `life` seconds."""

        def put(db: Connection) -> None:
            now = self._now()
            db.execute("DELETE FROM presence WHERE process = ? OR seen < ?", (process, now - life))
            if sessions:
                db.execute("INSERT INTO presence VALUES (?, ?, ?)", (process, now, dump(sessions)))

        await self._database.write(put, only="presence")

    async def of_others(self, process: str, life: float) -> list[dict[str, Any]]:
        query = "SELECT sessions FROM presence WHERE process <> ? AND seen >= ? ORDER BY process"
        rows = await self._database.read(lambda db: column(db, query, process, self._now() - life))
        return [session for row in rows for session in json.loads(row)]
