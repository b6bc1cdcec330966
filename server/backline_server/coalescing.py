"""Work that is asked for often, and need only be done once for a whole burst."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

Start = Callable[[Coroutine[Any, Any, None]], object]
"""Runs a coroutine in the background."""


class Coalesced:
    """Calling it starts `work`. However many calls come while that runs, it runs once more."""

    def __init__(self, start: Start, work: Callable[[], Awaitable[None]]) -> None:
        self._start = start
        self._work = work
        self._is_wanted = self._is_running = False

    def __call__(self) -> None:
        self._is_wanted = True
        if not self._is_running:
            self._is_running = True
            self._start(self._run())

    async def _run(self) -> None:
        try:
            while self._is_wanted:
                self._is_wanted = False
                await self._work()
        finally:
            self._is_running = False
