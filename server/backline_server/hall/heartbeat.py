"""Telling the other processes that this one is alive, and taking over from any that is not."""

import asyncio
import logging
from contextlib import suppress

from backline_server.coalescing import Coalesced
from backline_server.hall.waking import Waker
from backline_server.store.errors import StoreError
from backline_server.store.processes import BEAT_SECONDS, LIFE_SECONDS
from backline_server.tables.messages import TableWritten
from backline_server.tables.services import Services

log = logging.getLogger(__name__)

PATIENCE_SECONDS = LIFE_SECONDS - BEAT_SECONDS
"""A database that is frozen fails no call. It only does not answer."""
SETTLING_BEATS = round(LIFE_SECONDS / BEAT_SECONDS)
"""When the database comes back, every process looks dead until it has noticed."""


async def keep_beating(services: Services, waker: Waker, alive: set[str]) -> None:
    """`alive` are the processes that were at the last beat."""

    async def take_over() -> None:
        with suppress(StoreError):
            await waker.wake_tables(own_too=False)

    take_over_soon = Coalesced(services.unless_closing, take_over)
    while True:
        answered_at, before = services.clock.now(), alive
        try:
            if (alive := await _beat(services)) >= before:
                continue
        except (StoreError, TimeoutError) as error:
            cause = str(error) or "it is not answering"
            log.warning("Moves and clocks wait for the database: %s", cause)
            services.is_cut_off = True
            await _wait_out_outage(services, answered_at)
            services.is_cut_off = False
            log.info("The database is back")
        take_over_soon()
        # A process that died, or gave up on a commit, may have stored what it never announced.
        services.bus.look_again()


async def _wait_out_outage(services: Services, began: float) -> None:
    """Nobody here could move, so the clocks are given that time back."""
    running, own_since = services.store.running, began
    while True:
        with suppress(StoreError, TimeoutError):
            await _beat(services)
            _clocks_moved(services, await running.discount_outage(own_since))
            own_since = services.clock.now()
            for _ in range(SETTLING_BEATS):
                await _beat(services)
            _clocks_moved(services, await running.discount_outage(began, orphans=True))
            return


def _clocks_moved(services: Services, codes: list[str]) -> None:
    """Have every process read these tables' clocks from the store."""
    for code in codes:
        services.bus.publish(TableWritten(code, clock_moved=True))


async def _beat(services: Services) -> set[str]:
    await services.clock.sleep(BEAT_SECONDS)
    async with asyncio.timeout(PATIENCE_SECONDS):
        return await services.store.processes.beat()
