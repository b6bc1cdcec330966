"""Where those who joined a table came from: a guest is somebody new at each connection.

It is kept in memory alone, by each process, and for a day.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

from backline_engine.protocol import Refused
from backline_server.accounts.person import Person
from backline_server.bus import Message
from backline_server.store.errors import refusing_store_errors
from backline_server.tables.services import Services
from backline_server.tables.table import Table

REMEMBERED_SECONDS = 24 * 3600


@dataclass
class _Arrival:
    address: str
    at: float
    counts: bool
    """Whether this is a guest who may still hold a seat at a public table."""


@dataclass(frozen=True)
class SeatSought(Message):
    code: str
    person: str
    address: str
    counts: bool


class GuestLimits:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._at_table: dict[str, dict[str, _Arrival]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        services.bus.subscribe(SeatSought, self._note)

    @asynccontextmanager
    async def admitting(self, table: Table, person: Person, address: str) -> AsyncIterator[None]:
        """To be held while `person` takes an open seat. Raises `Refused`."""
        if not address or not table.current.seating.open_seats:
            yield
            return
        counts = person.is_guest and not table.current.setup.settings.private
        async with self._locks.setdefault(address, asyncio.Lock()):
            if person.is_guest:
                self._require_welcome(table, address)
            if counts:
                await self._require_room(address)
            seating = table.current.seating
            known = {*seating.people, *seating.barred}
            # Those of this address who have left are dropped, or coming and going would pile up.
            self._at_table[table.code] = {
                earlier: it
                for earlier, it in self._at_table.get(table.code, {}).items()
                if earlier in known or it.address != address
            }
            # Noted first, as the seat is taken even if its taker drops meanwhile.
            sought = SeatSought(table.code, person.id_at(table.code), address, counts)
            self._services.bus.publish(sought)
            yield

    def _note(self, sought: SeatSought) -> None:
        arrival = _Arrival(sought.address, self._services.clock.monotonic(), sought.counts)
        self._at_table.setdefault(sought.code, {})[sought.person] = arrival

    def forget_old(self) -> None:
        since = self._services.clock.monotonic() - REMEMBERED_SECONDS
        self._at_table = {
            code: recent
            for code, arrivals in self._at_table.items()
            if (recent := {person: it for person, it in arrivals.items() if it.at > since})
        }

    def _require_welcome(self, table: Table, address: str) -> None:
        barred = table.current.seating.barred
        arrivals = self._at_table.get(table.code, {})
        if any(it.address == address and person in barred for person, it in arrivals.items()):
            raise Refused(
                f"The host has removed someone at your address from table {table.code},"
                " so it seats no guest from there."
            )

    async def _require_room(self, address: str) -> None:
        most = self._services.limits.guest_seats_per_address
        seats = [
            (code, person, it)
            for code, arrivals in self._at_table.items()
            for person, it in arrivals.items()
            if it.counts and it.address == address
        ]
        if len(seats) < most:
            return
        for code, person, arrival in seats:
            with refusing_store_errors():
                running = await self._services.store.tables.running_of(person)
            arrival.counts = any(listing.code == code for listing, _ in running)
        if sum(arrival.counts for *_, arrival in seats) >= most:
            raise Refused(
                f"Guests from your address hold {most} seats at public tables, which is"
                " the limit. Finish a game, or come with an SSH key."
            )
