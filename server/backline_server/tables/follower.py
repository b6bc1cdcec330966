"""Keeps this process's copies of tables up with what other processes write to them."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from backline_server.bus import Reconnected
from backline_server.store.errors import StoreError
from backline_server.tables.messages import TableWritten
from backline_server.tables.services import Services
from backline_server.tables.table import Table


class Follower:
    def __init__(self, services: Services, tables: Mapping[str, Table]) -> None:
        """`tables` are those in memory, by code. Its owner keeps it up to date."""
        self._services = services
        self._tables = tables
        self._written_while_loading: dict[str, bool] = {}
        services.bus.subscribe(TableWritten, lambda it: self._written(it.code, it.clock_moved))
        services.bus.subscribe(Reconnected, lambda _: self._reconnected())

    async def load(self, code: str, read: Callable[[], Awaitable[Table]]) -> Table:
        """The table that `read` gives, having missed nothing that was written meanwhile."""
        self._written_while_loading[code] = False
        try:
            with suppress(StoreError):
                await self.take_over(code)
            table = await read()
            if self._written_while_loading[code]:
                table.written_elsewhere(clock_moved=True)
            return table
        finally:
            del self._written_while_loading[code]

    async def take_over(self, code: str) -> None:
        """Run a table's bots and clock from now on, if no living process does."""
        store, held = self._services.store, self._tables.get(code)
        if not store.channel or self._services.is_cut_off or (held and held.is_run_here):
            return
        if await store.running.take_over(code):
            self._services.bus.tell_others(TableWritten(code))
            if table := self._tables.get(code):
                table.written_elsewhere()

    async def compare(self) -> None:
        """Catch up with whatever other processes have written without this one hearing of it."""
        if self._services.store.channel and (tables := dict(self._tables)):
            with suppress(StoreError):
                for code, stored in (await self._services.store.tables.progress([*tables])).items():
                    if stored != tables[code].progress:
                        tables[code].written_elsewhere()

    def _reconnected(self) -> None:
        for code in self._written_while_loading:
            self._written_while_loading[code] = True
        # `compare` cannot tell that a clock has moved.
        for table in list(self._tables.values()):
            if table.turn_clock.deadlines:
                table.written_elsewhere(clock_moved=True)
        self._services.unless_closing(self.compare())

    def _written(self, code: str, clock_moved: bool) -> None:
        if code in self._written_while_loading:
            self._written_while_loading[code] = True
        if table := self._tables.get(code):
            table.written_elsewhere(clock_moved=clock_moved)
