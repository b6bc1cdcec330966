"""A running process as its host sees it: who is connected, and what it can be told to do."""

import asyncio
import os
import secrets
import socket
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

from backline_server.clock import SYSTEM_CLOCK
from backline_server.hosting.access import AccessLists, Network
from backline_server.known_fields import from_known_fields
from backline_server.limits.gate import BANNED
from backline_server.store.servers import Order
from backline_server.terminal.session import Client

PLAYER_BANNED = "The host has banned you from this server."
KEY_REPLACED = "The host has given your account a new key, so this one no longer opens it."

# The kinds of order. Another release may read them.
BAN_KEY, REVOKE_KEY, DRAIN = "ban key", "revoke key", "drain"


@dataclass(frozen=True)
class Connected:
    """Stored as JSON, as `Report` is: never rename a field, and give a new one a default."""

    name: str | None
    """As the client suggested it; None while it is logging in."""
    fingerprint: str | None
    address: str
    sessions: int
    seconds: float
    cpu: float


@dataclass(frozen=True)
class Report:
    server: str
    """Names one `backline serve`, with all its workers."""
    machine: str
    ports: Sequence[int]
    version: str
    uploads: str
    pid: int = 0
    draining: bool = False
    connections: int = 0
    clients: Sequence[Connected] = ()

    @staticmethod
    def of_new_server(ports: Sequence[int], uploads: str) -> "Report":
        name = secrets.token_hex(3)
        return Report(name, socket.gethostname(), ports, version("backline"), uploads)

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Report":
        clients = [from_known_fields(Connected, it) for it in stored["clients"]]
        return from_known_fields(Report, {**stored, "clients": clients})


class ThisProcess:
    """Implements `admin_commands.Servers`, for a server that is alone with its data."""

    def __init__(
        self, access: AccessLists, about: Report | None = None, *connected: Collection[Client]
    ) -> None:
        """Each of `connected` is kept up to date by a server. With no `about`, none is running."""
        self.access = access
        self.draining = asyncio.Event()
        self.drain_server: Callable[[], object] = self.draining.set
        self._about = about
        self._connected = connected

    @property
    def clients(self) -> list[Client]:
        return [client for clients in self._connected for client in clients]

    def report(self, *, with_clients: bool) -> Report:
        assert self._about
        return replace(
            self._about,
            pid=os.getpid(),
            draining=self.draining.is_set(),
            connections=len(self.clients),
            clients=[*map(_described, self.clients)] if with_clients else (),
        )

    def drop_banned_addresses(self) -> None:
        self._dismiss(lambda it: self.access.bans(it.address), BANNED)

    def obey(self, order: Order) -> None:
        def has_key(client: Client) -> bool:
            return bool(client.identity and client.identity.fingerprint == order.target)

        if order.kind in (BAN_KEY, REVOKE_KEY):
            self._dismiss(has_key, PLAYER_BANNED if order.kind == BAN_KEY else KEY_REPLACED)
        elif order.kind == DRAIN and self._about and order.target == self._about.server:
            self.drain_server()

    async def reports(self) -> list[Report]:
        return [self.report(with_clients=True)] if self._about else []

    async def give(self, orders: Sequence[Order]) -> None:
        for order in orders:
            self.obey(order)

    async def banned(self) -> list[Network]:
        return self.access.banned

    async def ban(self, network: Network) -> None:
        self.access.ban(network)
        self.drop_banned_addresses()

    async def unban(self, network: Network) -> None:
        self.access.unban(network)

    def _dismiss(self, chosen: Callable[[Client], bool], reason: str) -> None:
        for client in filter(chosen, self.clients):
            # A banned account's seats go to bots.
            client.dismiss(reason, may_return=reason != PLAYER_BANNED)


def _described(client: Client) -> Connected:
    identity = client.identity
    return Connected(
        identity.name if identity else None,
        identity.fingerprint if identity else None,
        client.address,
        len(client.terminals),
        SYSTEM_CLOCK.monotonic() - client.opened_at,
        client.share.seconds_used,
    )
