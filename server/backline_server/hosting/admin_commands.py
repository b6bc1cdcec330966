"""What a host can ask of a server, running or not."""

import asyncio
import ipaddress
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from backline_engine.catalogue import Catalogue
from backline_engine.protocol import Refused
from backline_server.hall.hall import Hall
from backline_server.hosting import HostingError, admin_socket
from backline_server.hosting.access import AccessLists, Network
from backline_server.hosting.moved import refuse_if_moved
from backline_server.hosting.running import (
    BAN_KEY,
    DRAIN,
    REVOKE_KEY,
    Connected,
    Report,
    ThisProcess,
)
from backline_server.hosting.settings import read_settings
from backline_server.hosting.sharing import SharedServers
from backline_server.limits.gate import origin_of
from backline_server.ssh.session.reports import columns
from backline_server.ssh.session.uploading import kind_of
from backline_server.store import Store
from backline_server.store.errors import StoreError, refusing_store_errors
from backline_server.store.servers import Order
from backline_server.store.sqlite import has_database
from backline_server.user_text import suggested_name

log = logging.getLogger(__name__)


class Servers(Protocol):
    """The processes that are serving the data, and the addresses that they keep out."""

    async def reports(self) -> list[Report]: ...
    async def give(self, orders: Sequence[Order]) -> None: ...
    async def banned(self) -> list[Network]: ...
    async def ban(self, network: Network) -> None: ...
    async def unban(self, network: Network) -> None: ...


def ask(data: Path, *request: str, database: str = "") -> str:
    """Have the server that is using `data` answer `request`; if none is, work on the folder. A
    PostgreSQL `database` is always worked on directly, and its servers are told.

    Raises `HostingError` or `StoreError`.
    """
    if database:
        return asyncio.run(_directly(database, data, request))
    require_database(data)
    try:
        with admin_socket.locking(data):
            return asyncio.run(_directly(data, data, request))
    except admin_socket.InUse:
        return admin_socket.ask_server(data, request)


def require_database(data: Path) -> None:
    refuse_if_moved(data)
    try:
        if not has_database(data):
            raise HostingError(f"no server has kept data in {data}; name it with --data")
    except OSError as error:
        raise HostingError(f"cannot read {data}: {error.strerror}") from error


async def _directly(place: Path | str, data: Path, request: Sequence[str]) -> str:
    hall = Hall(store := Store(place), Catalogue([]))
    try:
        servers: Servers
        if store.channel:
            if not await store.servers.host_key():
                raise HostingError("no server has used that database yet")
            servers = SharedServers(hall.services)
            keys = read_settings(data).allowed_keys if request[0] == "key" else None
            access = AccessLists(None, keys)
        else:
            servers = ThisProcess(access := AccessLists(data, None))
        if request[0] != "list":
            # A change to a table stores its clock, which must not have run since the server did.
            await hall.discount_downtime()
        return await AdminCommands(hall, access, servers).answer(request)
    except StoreError as error:
        raise HostingError(f"the database failed: {error}") from error
    finally:
        await hall.close()


class AdminCommands:
    def __init__(self, hall: Hall, access: AccessLists, servers: Servers) -> None:
        self._admin, self._clock = hall.admin, hall.clock
        self._access = access
        self._servers = servers

    async def answer(self, request: Sequence[str]) -> str:
        try:
            with refusing_store_errors():
                return await self._answer(request)
        except Refused as refusal:
            raise HostingError(str(refusal)) from refusal

    async def _answer(self, request: Sequence[str]) -> str:
        match request:
            case ["list", what]:
                return await self._list(what)
            case ["close", code]:
                await self._admin.close_table(code)
                return f"Table {code.upper()} is closed."
            case ["rebuild-ratings"]:
                return await self._rebuild_ratings()
            case ["ban", name]:
                account = await self._admin.set_banned(name, True)
                await self._servers.give([Order(BAN_KEY, it) for it in account.fingerprints])
                return f"{account.name} is banned."
            case ["unban", name]:
                return f"{(await self._admin.set_banned(name, False)).name} is no longer banned."
            case ["ban address", address]:
                await self._servers.ban(network := _network(address))
                log.info("%s is banned", network)
                await self._admin.silence(network)
                return f"{network} is banned."
            case ["unban address", address]:
                await self._servers.unban(network := _network(address))
                log.info("%s is no longer banned", network)
                return f"{network} is no longer banned."
            case ["key", name, fingerprint]:
                return await self._replace_key(name, fingerprint)
            case ["allow", name]:
                account = await self._admin.set_may_send(name, True)
                proviso = ', once the server runs with uploads = "named"'
                proviso *= await self._senders() <= {"nobody"}
                return f"{account.name} may send games and mods{proviso}."
            case ["disallow", name]:
                account = await self._admin.set_may_send(name, False)
                proviso = ' But while uploads = "everyone", anyone may send.'
                proviso *= "everyone" in await self._senders()
                return f"{account.name} is no longer named as a sender.{proviso}"
            case ["publish", name]:
                return f"{(await self._admin.set_listed(name, True)).id} is listed for everyone."
            case ["unpublish", name]:
                return f"{(await self._admin.set_listed(name, False)).id} is unlisted."
            case ["remove", name]:
                upload = await self._admin.remove_upload(name)
                return f"{upload.id} is removed. Its running tables play on, unless you close them."
            case ["drain", server]:
                return await self._drain(server.strip().lower())
        raise HostingError("the running server is another version of Backline; restart it")

    async def _rebuild_ratings(self) -> str:
        games, differences, unreadable = await self._admin.rebuild_ratings()
        outcome = f"Rated games replayed: {games}. Ratings that changed: {differences}."
        if unreadable:
            outcome += f" Could not be replayed, and kept their results: {', '.join(unreadable)}."
        return outcome

    async def _replace_key(self, name: str, fingerprint: str) -> str:
        before = await self._admin.accounts()
        account = await self._admin.replace_key(name, fingerprint)
        old = {key for each in before if each.name == account.name for key in each.fingerprints}
        await self._servers.give([Order(REVOKE_KEY, it) for it in old - {fingerprint}])
        outcome = f"{account.name} now has only the key {fingerprint}."
        if not self._access.allows(fingerprint):
            outcome += " It is not on the allow-list yet."
        return outcome

    async def _drain(self, server: str) -> str:
        if not (running := {it.server for it in await self._servers.reports()}):
            raise HostingError("no server is running")
        if not server and len(running) == 1:
            (server,) = running
        if server not in running:
            names = ", ".join(sorted(running))
            raise HostingError(f"name one of the running servers, from `list servers`: {names}")
        await self._servers.give([Order(DRAIN, server)])
        return f"Server {server} takes no new connections, and stops once its players have left."

    async def _senders(self) -> set[str]:
        return {it.uploads for it in await self._servers.reports()}

    async def _connected(self) -> list[Connected]:
        return [client for it in await self._servers.reports() for client in it.clients]

    async def _list(self, what: str) -> str:
        if what == "tables":
            heads = ["CODE", "GAME", "STATUS", "MOVES", "IDLE", "PLAYERS"]
            rows = [
                [
                    *(table.code, table.game, table.status, str(table.moves)),
                    *(_span(self._clock.now() - table.changed), ", ".join(table.labels)),
                ]
                for table in await self._admin.tables()
            ]
        elif what == "players":
            heads, rows = ["NAME", "STATE", "KEYS"], []
            online = {it.fingerprint for it in await self._connected()}
            for each in await self._admin.accounts():
                state = "away" if online.isdisjoint(each.fingerprints) else "here"
                keys = " ".join(each.fingerprints)
                rows.append([each.name, "banned" if each.banned else state, keys])
        elif what == "uploads":
            heads = ["NAME", "KIND", "VERSION", "AGE", "STATE"]
            rows = [
                [
                    *(it.id, kind_of(it), str(it.version), _span(self._clock.now() - it.sent)),
                    "listed" if it.listed else "unlisted",
                ]
                for it in await self._admin.uploads()
            ]
        elif what == "senders":
            heads, rows = ["NAME"], [[name] for name in await self._admin.senders()]
        elif what == "connections":
            heads, rows = ["NAME", "ADDRESS", "SESSIONS", "FOR", "CPU"], await self._connections()
        elif what == "servers":
            heads = ["SERVER", "MACHINE", "PORT", "VERSION", "PID", "STATE", "CONNECTIONS"]
            rows = sorted(
                [
                    *(it.server, it.machine, str(it.ports[0]), it.version, str(it.pid)),
                    *("draining" if it.draining else "serving", str(it.connections)),
                ]
                for it in await self._servers.reports()
            )
        else:
            heads = ["BANNED", "KIND"]
            rows = [[each.name, "player"] for each in await self._admin.accounts() if each.banned]
            rows += [[str(network), "address"] for network in await self._servers.banned()]
        return columns(heads, rows) if rows else f"There are no {what}."

    async def _connections(self) -> list[list[str]]:
        names = {key: it.name for it in await self._admin.accounts() for key in it.fingerprints}

        def name(client: Connected) -> str:
            if client.name is None:
                return "(logging in)"
            return names.get(client.fingerprint or "", f"{suggested_name(client.name)} (guest)")

        return [
            [name(it), it.address, str(it.sessions), _span(it.seconds), f"{it.cpu:.2f}s"]
            for it in sorted(await self._connected(), key=lambda it: -it.cpu)
        ]


def _network(address: str) -> Network:
    """A lone IPv6 address stands for its /64, as its holder could just pick another."""
    try:
        return ipaddress.ip_network(address if "/" in address else origin_of(address), strict=False)
    except ValueError:
        raise HostingError(
            f"{address!r} is not an address, or a range such as 192.0.2.0/24"
        ) from None


def _span(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(0, int(seconds))}s"
