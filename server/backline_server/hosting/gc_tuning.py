"""When the server looks for garbage. Every player's screen waits while it does.

Play renews a great many objects and leaves next to no garbage, so each is frozen soon after it is
made. It is looked at first only while that finds garbage, or now and then to see if it would.
A closed screen is a web of cycles that only a full collection
frees, and that takes over a second with 200 players.
"""

import asyncio
import gc
import sys
import time
from collections.abc import Callable
from itertools import count

_FREEZE_SECONDS, _CHECK_SECONDS = 0.25, 10
# Only the first number means the same in every Python. It is more than play adds between freezes.
_BURST = 10_000
_MOST_BEATS_UNSEEN = 16
_BLOCKS_FOR_A_CLIENT = 15_000
_QUIET_SHARE = 0.1
_GROWTH_IF_QUIET, _GROWTH_IF_BUSY = 1.25, 2


class FullCollections:
    """Due when memory has grown by more than new clients explain, and sooner in a quiet spell."""

    def __init__(self, clients: Callable[[], int]) -> None:
        self._clients = clients
        self._least = self._blocks_then = sys.getallocatedblocks()
        self._clients_then = clients()

    def run_if_due(self, share_of_core: float) -> None:
        arrivals = self._clients() - self._clients_then
        expected = max(self._blocks_then + arrivals * _BLOCKS_FOR_A_CLIENT, self._least)
        growth = _GROWTH_IF_QUIET if share_of_core < _QUIET_SHARE else _GROWTH_IF_BUSY
        if sys.getallocatedblocks() > growth * expected:
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            self._blocks_then, self._clients_then = sys.getallocatedblocks(), self._clients()


async def keep_pauses_short(clients: Callable[[], int]) -> None:
    """Runs from the end of start-up until it is cancelled."""
    gc.set_threshold(_BURST)
    full, used = FullCollections(clients), time.thread_time()
    gc.freeze()
    gap = next_look = 1
    for beat in count(1):
        await asyncio.sleep(_FREEZE_SECONDS)
        if beat >= next_look:
            gap = 1 if gc.collect(0) else min(2 * gap, _MOST_BEATS_UNSEEN)
            next_look = beat + gap
        gc.freeze()
        if beat % round(_CHECK_SECONDS / _FREEZE_SECONDS) == 0:
            full.run_if_due((time.thread_time() - used) / _CHECK_SECONDS)
            used = time.thread_time()
