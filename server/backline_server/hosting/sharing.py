"""How bans, orders and counts of connections cross the processes that share a database."""

import asyncio
import ipaddress
import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

from backline_server.bus import Message, Reconnected
from backline_server.coalescing import Coalesced
from backline_server.hosting import HostingError
from backline_server.hosting.access import Network
from backline_server.hosting.running import BAN_KEY, Report, ThisProcess
from backline_server.limits.gate import Gate
from backline_server.store.errors import StoreError
from backline_server.store.servers import Order
from backline_server.tables.services import Services

log = logging.getLogger(__name__)

COUNT_SECONDS = 0.5
"""The least time between two of a process's counts of its connections."""
LOOK_SECONDS = 5.0
ANSWER_SECONDS, POLL_SECONDS = 8.0, 0.05
# Kinds of order. Bans are read along with any order, but this one can be waited for.
LIST_CLIENTS, READ_BANS = "list clients", "read bans"


@dataclass(frozen=True)
class ServersChanged(Message):
    """There are new bans, orders, or counts of connections."""


class SharedProcess:
    """Keeps one running process in step with the store."""

    def __init__(self, services: Services, process: ThisProcess, gate: Gate) -> None:
        self._services, self._store = services, services.store.servers
        self._process = process
        self._gate = gate
        self._last_order = 0
        self._banned_keys: frozenset[str] = frozenset()
        self._lists_clients_until = -math.inf
        self._counted: dict[str, int] = {}
        self._looking = Coalesced(services.unless_closing, self._look)
        self._counting = Coalesced(services.unless_closing, self._count)
        self._writing = asyncio.Lock()

    async def start(self) -> None:
        """To be awaited before any client is let in. Earlier orders were for other processes."""
        services = self._services
        await self._read(is_first=True)
        await self._write()
        for kind in (ServersChanged, Reconnected):
            services.bus.subscribe(kind, lambda _: self._looking())
        self._gate.on_change = self._counting
        services.in_background(self._keep_looking())

    async def _keep_looking(self) -> None:
        """A message can be missed, and a process that dies sends none."""
        while True:
            self._looking()
            await self._services.clock.sleep(LOOK_SECONDS)
            self._counting()

    async def _look(self) -> None:
        with suppress(StoreError):
            if await self._read():
                await self._write()

    async def _count(self) -> None:
        with suppress(StoreError):
            await self._write()
        await self._services.clock.sleep(COUNT_SECONDS)

    async def _read(self, *, is_first: bool = False) -> bool:
        """Returns whether there were orders."""
        news, access = await self._store.news(self._last_order), self._process.access
        self._gate.elsewhere, self._last_order = news.origins, news.last_order
        if (banned := set(map(ipaddress.ip_network, news.banned))) != access.stored_bans:
            for network in () if is_first else banned ^ access.stored_bans:
                log.info("%s is %s", network, "banned" if network in banned else "no longer banned")
            access.stored_bans = banned
            self._process.drop_banned_addresses()
        # A ban holds even if its order was never given, or has gone while this process was cut off.
        for key in news.banned_keys - self._banned_keys:
            self._process.obey(Order(BAN_KEY, key))
        self._banned_keys = news.banned_keys
        if any(it.kind == LIST_CLIENTS for it in news.orders):
            self._lists_clients_until = self._services.clock.monotonic() + 2 * ANSWER_SECONDS
        for order in () if is_first else news.orders:
            self._process.obey(order)
        return bool(news.orders)

    async def _write(self) -> None:
        async with self._writing:
            # The list is long, so it is written only for as long as somebody may be waiting for it.
            is_wanted = self._services.clock.monotonic() < self._lists_clients_until
            report = self._process.report(with_clients=is_wanted)
            origins = dict(self._gate.inside)
            await self._store.put_report(asdict(report), origins, self._last_order)
        if origins != self._counted:
            self._counted = origins
            self._services.bus.tell_others(ServersChanged())


class SharedServers:
    """Implements `admin_commands.Servers`, for all that share a database."""

    def __init__(self, services: Services) -> None:
        self._services, self._store = services, services.store.servers

    async def reports(self) -> list[Report]:
        """A process that does not answer in time is given as it last reported."""
        await self.give([Order(LIST_CLIENTS, "")])
        return [*map(Report.from_json, (await self._store.reports())[0])]

    async def give(self, orders: Sequence[Order]) -> None:
        """Waits for every living process to have them, but not for one that is stuck."""
        await self._store.give(orders)
        self._services.bus.tell_others(ServersChanged())
        for _ in range(int(ANSWER_SECONDS / POLL_SECONDS)):
            if (await self._store.reports())[1]:
                return
            await self._services.clock.sleep(POLL_SECONDS)

    async def banned(self) -> list[Network]:
        networks = map(ipaddress.ip_network, await self._store.banned())
        return sorted(networks, key=ipaddress.get_mixed_type_key)

    async def ban(self, network: Network) -> None:
        await self._store.set_banned(str(network), True)
        await self.give([Order(READ_BANS, "")])

    async def unban(self, network: Network) -> None:
        if not await self._store.set_banned(str(network), False):
            raise HostingError(f"{network} is not among the banned addresses")
        await self.give([Order(READ_BANS, "")])
