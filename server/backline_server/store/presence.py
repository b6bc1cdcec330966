"""Who is connected to each process, as stored. A row counts while its process is alive."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from backline_server.clock import Clock
from backline_server.store.database import Connection, Database, dump
from backline_server.store.processes import ALIVE

Sessions = Sequence[Mapping[str, Any]]


class PresenceStore:
    def __init__(self, database: Database, clock: Clock, process: str) -> None:
        self._database = database
        self._now = clock.now
        self._process = process

    async def put(self, sessions: Sessions) -> None:
        """Also drops the rows of dead processes. One that was only slow finds its row gone."""

        def put(db: Connection) -> None:
            query = f"DELETE FROM presence WHERE process NOT IN ({ALIVE}) OR process = ?2"
            db.execute(query, (self._now(), self._process))
            if sessions:
                db.execute("INSERT INTO presence VALUES (?, ?)", (self._process, dump(sessions)))

        await self._database.write(put, only="presence")

    async def own_and_others(self) -> tuple[Sessions, Sessions]:
        query = (
            "SELECT process, sessions FROM presence"
            f" WHERE process IN ({ALIVE}) OR process = ?2 ORDER BY process"
        )
        rows = await self._database.read(
            lambda db: db.execute(query, (self._now(), self._process)).fetchall(), snapshot=False
        )
        stored = {process: json.loads(sessions) for process, sessions in rows}
        return stored.pop(self._process, []), [it for row in stored.values() for it in row]
