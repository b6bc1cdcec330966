"""What the tables of one hall share."""

import asyncio
import logging
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from contextvars import Context
from typing import Any, TypeVar

from backline_engine.protocol import Refused
from backline_server.limits.hall import HallLimits, Ration
from backline_server.store import Store, StoreError
from backline_server.subscribers import Subscribers
from backline_server.tables.bot_pool import BotPool
from backline_server.tables.rules_pool import RulesPool

T = TypeVar("T")
log = logging.getLogger(__name__)


class Services:
    def __init__(self, store: Store, limits: HallLimits, pace: float, ssh_command: str) -> None:
        self.store = store
        self.limits = limits
        self.pace = pace
        self.ssh_command = ssh_command
        self.thinkers = BotPool(limits.bot_processes)
        self.workers = RulesPool()
        self.lobbies = Subscribers()
        self.chat = Ration("chat lines", limits.chat_lines_per_minute, limits.chat_burst)
        self.changes = Ration("changes", limits.changes_per_minute, limits.change_burst)
        self.closing = False
        self._changes: set[asyncio.Task[Any]] = set()
        self._chores: set[asyncio.Task[Any]] = set()

    async def to_the_end(self, change: Coroutine[Any, Any, T]) -> T:
        """Finish `change` even if its caller is cancelled, or a player who dropped mid-move would
        leave the table behind its own journal."""
        if self.closing:
            change.close()
            raise Refused("The server is shutting down.")
        return await asyncio.shield(_started(change, self._changes))

    def in_background(self, chore: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        return _started(chore, self._chores)

    async def wind_down(self) -> None:
        """Finish the commits under way, take no more, and stop the bots and the clocks."""
        self.closing = self.workers.closing = True
        await asyncio.gather(*self._changes, return_exceptions=True)
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        self.thinkers.close()
        self.workers.close()


def _started(work: Coroutine[Any, Any, T], tasks: set["asyncio.Task[Any]"]) -> "asyncio.Task[T]":
    def finished(task: "asyncio.Task[T]") -> None:
        tasks.discard(task)
        # Whoever asked may have gone, and then nobody else would look at the outcome.
        if not task.cancelled() and not isinstance(error := task.exception(), Refused | None):
            log.error("A task of the hall failed", exc_info=error)

    # In the caller's context, the task would keep that player's whole app alive.
    task = asyncio.create_task(work, context=Context())
    tasks.add(task)
    task.add_done_callback(finished)
    return task


class StoreRefused(Refused):
    """A refusal that is no fault of the player's."""


@contextmanager
def refusing_store_errors() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        log.warning("The store failed: %s", error)
        raise StoreRefused(f"Nothing was changed, as the database failed: {error}.") from error
