"""What a visit is, whether it comes over SSH or from a browser."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from typing import Protocol

from backline_engine.protocol import Refused
from backline_server.hall.hall import Hall
from backline_server.hall.visitor import Visitor
from backline_server.limits.cpu_share import CpuShare

log = logging.getLogger(__name__)

STOPPING = "The server is stopping. Every move is saved: connect again when it is back."
DRAINED = "This server is making way for another. Every move is saved: connect again to carry on."
CRASHED = "Something went wrong on the server. Every move is saved: connect again to carry on."


@dataclass(frozen=True)
class Identity:
    name: str
    """Such as the SSH user name: only a suggestion, and not yet fit to be shown."""
    fingerprint: str | None
    """Of the SSH key or the browser's secret that the client holds; None if it has neither."""
    origin: str
    """The address, as far as it tells one client from another."""


class Client(Protocol):
    """A connection, as the server's host sees it."""

    address: str
    identity: Identity | None
    share: CpuShare
    opened_at: float

    @property
    def terminals(self) -> Collection[object]: ...

    def dismiss(self, reason: str, *, may_return: bool = True) -> None: ...


@asynccontextmanager
async def visiting(
    hall: Hall, identity: Identity, purpose: str, *, is_playing: bool
) -> AsyncIterator[Visitor]:
    """Logs the visit. A refusal's words are left out, as they may hold a secret code."""
    name, key, began = "A visitor", identity.fingerprint or "guest", hall.clock.monotonic()
    try:
        visitor = await hall.visitor(identity.name, identity.fingerprint, address=identity.origin)
        with closing(visitor):
            name = repr(visitor.name)
            log.info("%s came from %s (%s): %s", name, identity.origin, key, purpose)
            yield visitor
    except Refused:
        log.info("%s from %s (%s) was refused: %s", name, identity.origin, key, purpose)
        raise
    if is_playing:
        log.info("%s left after %d s", name, hall.clock.monotonic() - began)


async def finish_within(seconds: float, tasks: Collection[asyncio.Task[object]]) -> None:
    """Those that take longer are cancelled."""
    if tasks:
        _, late = await asyncio.wait(set(tasks), timeout=seconds)
        for task in late:
            task.cancel()
        await asyncio.gather(*late, return_exceptions=True)
