"""The tables that are in memory, and the way in for those that are not."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

from backline_engine.errors import RuleError
from backline_engine.protocol import Refused
from backline_server import codes
from backline_server.store.errors import Conflict, refusing_store_errors
from backline_server.tables import journal
from backline_server.tables.autopilot import Autopilot
from backline_server.tables.chat import carried_over
from backline_server.tables.follower import Follower
from backline_server.tables.journal import Entry, Stop
from backline_server.tables.messages import TableChanged, TableWritten
from backline_server.tables.new_table import TablePlan
from backline_server.tables.seating import Seating
from backline_server.tables.services import Services
from backline_server.tables.table import Table
from backline_server.tables.table_state import Change
from backline_server.user_text import one_line

log = logging.getLogger(__name__)

PUBLIC_CODE_LENGTH, PRIVATE_CODE_LENGTH = 4, 6
# Codes are never used again, so they grow longer once the short ones are scarce.
ATTEMPTS_AT_EACH_LENGTH = 8
IDLE_TABLES_KEPT = 100


class NoSuchTable(Refused):
    def __init__(self, code: str) -> None:
        super().__init__(f'No table has the code "{code}".')


class Registry:
    """A table stays while a viewer, a bot or a clock holds it, and for a short while after."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._tables: WeakValueDictionary[str, Table] = WeakValueDictionary()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._last_used: dict[Table, float] = {}
        self.follower = Follower(services, self._tables)
        services.presence.moved = self._people_moved

    async def open(self, plan: TablePlan, address: str) -> Table:
        def prepared(code: str) -> Change:
            return plan.make(code).prepared()

        async def open_table() -> Table:
            shortest, attempt = PRIVATE_CODE_LENGTH if plan.private else PUBLIC_CODE_LENGTH, 0
            while True:
                code = codes.new_table_code(shortest + attempt // ATTEMPTS_AT_EACH_LENGTH)
                attempt += 1
                try:
                    change = await self._services.rules_pool.run(partial(prepared, code))
                except RuleError as error:
                    cause = one_line(str(error))
                    raise Refused(f"The game cannot be set up: {cause}") from error
                async with self._lock(code):
                    with refusing_store_errors(), suppress(Conflict):
                        table = Table(self._services, change.after, Autopilot().follow)
                        table.chat.extend(carried_over(plan.chat, change.after))
                        await table.create(change, address)
                        return self.keep(table)

        return await self._services.shielded(open_table())

    async def find(self, code: str) -> Table:
        async def read() -> Table:
            with refusing_store_errors():
                saved = await self._services.store.tables.load(code)
            if saved is None:
                raise NoSuchTable(code)
            return await Table.restore(self._services, saved, Autopilot().follow)

        async def load() -> Table:
            async with self._lock(code):
                return self._tables.get(code) or self.keep(await self.follower.load(code, read))

        table = self._tables.get(code) or await self._services.shielded(load())
        await table.catch_up()
        return table

    async def close(self, code: str, reason: str) -> None:
        """Stop an unfinished table. One that is not in memory is not replayed for this, so even
        one whose journal is damaged can be closed."""

        def stop(_: Seating) -> list[Entry]:
            if table and table.current.status in ("finished", "stopped"):
                raise Refused(f"Table {code} is over already.")
            return [Stop(reason)]

        tables = self._services.store.tables
        async with self._lock(code):
            if table := self._tables.get(code):
                await table.arrange(stop)
                return
            with refusing_store_errors():
                if not (found := await tables.listing(code)):
                    raise NoSuchTable(code)
                listing, length = found
                if not listing.is_running:
                    raise Refused(f"Table {code} is over already.")
                now = self._services.clock.now()
                listing = replace(listing, status="stopped", waits_for=None, changed=now)
                await tables.append(length, [journal.to_json(Stop(reason))], listing)
        log.info("Table %s is stopped", code)
        self._services.bus.tell_others(TableWritten(code))
        self._services.bus.publish(TableChanged(code, tuple(listing.seats)))

    def keep(self, table: Table) -> Table:
        """Hold on to a table for a while, so that a player who reconnects finds it in memory."""
        self._tables[table.code] = table
        self._last_used.pop(table, None)
        self._last_used[table] = self._services.clock.monotonic()
        if len(self._last_used) > IDLE_TABLES_KEPT:
            del self._last_used[next(iter(self._last_used))]
        return table

    @property
    def in_memory(self) -> list[Table]:
        return [*self._tables.values()]

    def release_idle(self) -> None:
        since = self._services.clock.monotonic() - self._services.limits.idle_seconds
        self._last_used = {table: at for table, at in self._last_used.items() if at > since}

    def _people_moved(self, people: set[str], codes: set[str]) -> None:
        for code, table in list(self._tables.items()):
            if code in codes or not people.isdisjoint(table.current.seating.people):
                table.follow_presence()

    def _lock(self, code: str) -> asyncio.Lock:
        return self._locks.setdefault(code, asyncio.Lock())
