"""Lets keys go between the screens that a move redraws, as somebody is waiting for each key."""

import asyncio
from collections import deque
from collections.abc import Callable
from weakref import WeakKeyDictionary

# Passes of the loop: from a socket to a driver, and from there through an app to the socket.
_PASSES_TO_READ, _PASSES_TO_ANSWER = 3, 3
AT_ONCE = 4
"""Each pause for keys costs about a tenth of a redraw, and a key can wait for a few."""
LONGEST_WAIT_SECONDS = 0.05
"""However many keys keep coming."""


class RedrawQueue:
    def __init__(self) -> None:
        self._waiting: deque[tuple[float, Callable[[], object]]] = deque()
        self._passes_left = 0

    def add(self, redraw: Callable[[], object]) -> None:
        """`redraw` only sets the work going, in its own app's task."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            # The key that made the move is still to be answered.
            self.make_way_for_key()
            loop.call_soon(self._each_pass)
        self._waiting.append((loop.time() + LONGEST_WAIT_SECONDS, redraw))

    def make_way_for_key(self) -> None:
        self._passes_left = _PASSES_TO_ANSWER

    def _each_pass(self) -> None:
        loop = asyncio.get_running_loop()
        due: list[Callable[[], object]] = []
        self._passes_left -= 1
        allowed = AT_ONCE if self._passes_left <= 0 else 0
        while self._waiting and (len(due) < allowed or self._waiting[0][0] <= loop.time()):
            due.append(self._waiting.popleft()[1])
            self._passes_left = _PASSES_TO_READ
        if self._waiting:
            loop.call_soon(self._each_pass)
        for redraw in due:
            redraw()


_queues: WeakKeyDictionary[asyncio.AbstractEventLoop, RedrawQueue] = WeakKeyDictionary()


def redraw_queue() -> RedrawQueue:
    """The one that all apps on the running loop share."""
    return _queues.setdefault(asyncio.get_running_loop(), RedrawQueue())
