"""The unfinished tables' clocks, and which process runs each, as stored."""

from backline_server.clock import Clock
from backline_server.store.database import Connection, Database, column
from backline_server.store.processes import ALIVE, alive, forget_dead


class RunningStore:
    def __init__(self, database: Database, clock: Clock, process: str) -> None:
        self._process = process
        self._database = database
        self._now = clock.now

    async def take_over(self, code: str) -> bool:
        """Become the process that runs a table, unless a living one does. A paused clock runs."""
        query = (
            "UPDATE running SET runner = ?2, clock_paused_at = NULL,"
            " clock_due = clock_due + (?1 - coalesce(clock_paused_at, ?1))"
            f" WHERE code = ?3 AND runner <> ?2 AND runner NOT IN ({ALIVE})"
        )
        return await self._database.write(
            lambda db: db.execute(query, (self._now(), self._process, code)).rowcount > 0, only=code
        )

    async def give_up(self, code: str) -> None:
        """If this process runs the table, any other may take it over."""
        query = "UPDATE running SET runner = '' WHERE code = ? AND runner = ?"
        await self._database.write(
            lambda db: db.execute(query, (code, self._process)).close(), only=code
        )

    async def needing_attention(self, within: float, *, own_too: bool = True) -> list[str]:
        """The tables where a bot is to move, or whose clock runs out `within` so many seconds,
        but for those that another living process runs."""
        query = (
            "SELECT code FROM running"
            " WHERE (bot_to_act = 1 OR (clock_due < ?1 + ?2 AND clock_paused_at IS NULL))"
            f" AND CASE WHEN runner = ?3 THEN ?4 = 1 ELSE runner NOT IN ({ALIVE}) END"
        )
        return await self._database.read(
            lambda db: column(db, query, self._now(), within, self._process, own_too),
            snapshot=False,
        )

    async def idle_for(self, seconds: float) -> list[tuple[str, int]]:
        """Each table's code, and the length of its journal."""
        query = (
            "SELECT code, (SELECT length FROM tables WHERE code = running.code)"
            " FROM running WHERE active < ?"
        )
        since = self._now() - seconds
        return await self._database.read(
            lambda db: db.execute(query, (since,)).fetchall(), snapshot=False
        )

    async def note_alive(self) -> None:
        await self._database.write(lambda db: _note_alive(db, self._now()))

    async def discount_downtime(self, pause_within: float) -> None:
        """Nobody could move while the server was down, so that time runs no clock and leaves no
        table idle. A clock that had under `pause_within` seconds left is paused as well, until
        its table is next read: its players need time to find that the server is back.

        While any process is alive, the server has not been down.
        """

        def discount(db: Connection) -> None:
            last_beat = forget_dead(db, self._now())
            if alive(db, self._now()):
                return
            db.execute("UPDATE server SET last_seen = greatest(last_seen, ?)", (last_beat,))
            # After a crash, a table's last change may be later than the server's last note.
            went_down = "greatest(active, coalesce((SELECT last_seen FROM server), 0))"
            db.execute(
                f"UPDATE running SET clock_paused_at = {went_down}"
                f" WHERE clock_paused_at IS NULL AND clock_due - {went_down} < ?",
                (pause_within,),
            )
            db.execute(
                f"UPDATE running SET active = active + ?1 - {went_down},"
                " clock_due = clock_due"
                f" + CASE WHEN clock_paused_at IS NULL THEN ?1 - {went_down} ELSE 0 END",
                (self._now(),),
            )
            _note_alive(db, self._now())

        await self._database.write(discount)

    async def discount_outage(self, since: float, *, orphans: bool = False) -> list[str]:
        """Give the time `since` back to the clocks that this process runs, or else to those that
        no living process does, which it takes over. Returns their tables' codes."""
        whose = f"runner NOT IN ({ALIVE}) AND clock_paused_at IS NULL" if orphans else "runner = ?3"
        query = (
            "UPDATE running SET runner = ?3, clock_paused_at = NULL,"
            " clock_due = clock_due + (?1 - coalesce(clock_paused_at, greatest(active, ?2)))"
            f" WHERE clock_due IS NOT NULL AND {whose} RETURNING code"
        )
        return await self._database.write(
            lambda db: column(db, query, self._now(), since, self._process)
        )


def _note_alive(db: Connection, now: float) -> None:
    db.execute("DELETE FROM server")
    db.execute("INSERT INTO server VALUES (?)", (now,))
