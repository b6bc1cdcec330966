"""Bringing into memory the stored tables where a bot is to move or a clock is due."""

import asyncio

from backline_engine.protocol import Refused
from backline_server.store.errors import StoreError, StoreRefused
from backline_server.tables.registry import Registry
from backline_server.tables.services import Services
from backline_server.tables.turn_clock import SOON_SECONDS

WAKING_SECONDS = 0.5


class Waker:
    def __init__(self, services: Services, registry: Registry) -> None:
        self._services, self._registry = services, registry
        self._waking: set[str] = set()
        self._broken: set[str] = set()
        """Tables that would only fail again if they were woken."""

    async def wake_tables(self, *, own_too: bool = True) -> None:
        store = self._services.store
        if self._broken:
            self._broken -= {it.code for it in self._registry.in_memory if it.status == "playing"}
        for code in await store.running.needing_attention(SOON_SECONDS, own_too=own_too):
            if code in self._broken:
                if store.channel and own_too:
                    # Another process may be of a release that can read it.
                    await store.running.give_up(code)
            elif code not in self._waking:
                self._waking.add(code)
                # A table that is slow to replay must not keep the others asleep.
                waking = self._services.in_background(self._wake(code))
                await asyncio.wait([waking], timeout=WAKING_SECONDS)

    async def _wake(self, code: str) -> None:
        try:
            await self._registry.follower.take_over(code)
            table = await self._registry.find(code)
            table.wake()
            if table.status == "stopped":
                self._broken.add(code)
        except (StoreError, StoreRefused):
            pass
        except Refused:
            self._broken.add(code)
        finally:
            self._waking.discard(code)
