"""What the tables of one hall share."""

import asyncio
import logging
from collections.abc import Coroutine
from contextvars import Context
from typing import Any, TypeVar

from backline_engine.protocol import Refused
from backline_server.bus import Bus
from backline_server.clock import Clock
from backline_server.limits.defaults import HallLimits
from backline_server.limits.rate import PlayerRateLimit
from backline_server.presence import Presence
from backline_server.store import Store
from backline_server.tables.bot_pool import BotPool
from backline_server.tables.rules_pool import RulesPool

T = TypeVar("T")
log = logging.getLogger(__name__)


class Services:
    def __init__(
        self,
        store: Store,
        clock: Clock,
        limits: HallLimits,
        pace: float,
        ssh_command: str,
        web_url: str,
    ) -> None:
        self.store = store
        self.clock = clock
        self.limits = limits
        self.pace = pace
        self.ssh_command = ssh_command
        self.web_url = web_url
        self.bot_pool = BotPool(limits.bot_processes)
        self.rules_pool = RulesPool()
        self.bus = Bus(store.channel)
        self.presence = Presence(store.presence, self.bus, clock, self.unless_closing)
        self.invitation_limit = PlayerRateLimit(
            "invitations", limits.invitations_per_minute, limits.invitation_burst, clock, self.bus
        )
        self.nudge_limit = PlayerRateLimit(
            "nudges", limits.nudges_per_minute, limits.nudge_burst, clock, self.bus
        )
        self.chat_limit = PlayerRateLimit(
            "chat lines", limits.chat_lines_per_minute, limits.chat_burst, clock, self.bus
        )
        self.change_limit = PlayerRateLimit(
            "changes", limits.changes_per_minute, limits.change_burst, clock, self.bus
        )
        self.analysis_limit = PlayerRateLimit(
            "games judged", limits.analyses_per_minute, limits.analysis_burst, clock, self.bus
        )
        self.closing = False
        self.is_cut_off = False
        """From a shared database, now or lately: no time runs out, and no table is taken over."""
        self._shielded: set[asyncio.Task[Any]] = set()
        self._background: set[asyncio.Task[Any]] = set()

    async def shielded(self, change: Coroutine[Any, Any, T]) -> T:
        """Finish `change` even if its caller is cancelled, or a player who dropped mid-move would
        leave the table behind its own journal."""
        if self.closing:
            change.close()
            raise Refused("The server is shutting down.")
        return await asyncio.shield(_started(change, self._shielded))

    def in_background(self, task: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        return _started(task, self._background)

    def unless_closing(self, task: Coroutine[Any, Any, object]) -> None:
        """As `in_background`, for what may be asked for while the last visitors leave."""
        if self.closing:
            task.close()
        else:
            self.in_background(task)

    async def shut_down(self) -> None:
        """Finish the commits under way, take no more, and stop the bots and the clocks."""
        self.closing = self.rules_pool.closing = True
        await asyncio.gather(*self._shielded, return_exceptions=True)
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, return_exceptions=True)
        self.bot_pool.close()
        self.rules_pool.close()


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
