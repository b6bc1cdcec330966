"""Each client's share of the one processor that runs everybody's screen.

Counting keys or bytes cannot bound what a client costs, as one key may redraw a whole screen. So
the time itself is measured, and a client that has had its share waits before it is heard again.

A game can make one frame slow, and any number may watch it. So slow work is also counted against
its table, and the viewers of all overloaded tables take turns, with a rest for the others between.
"""

import asyncio
from collections.abc import Callable, Coroutine, Generator, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from backline_server.clock import SYSTEM_CLOCK, Clock
from backline_server.limits.rate import RateLimit

_payer: ContextVar["CpuShare | None"] = ContextVar("payer", default=None)
# One for each loop, however often it is set, or its viewers would not all share one rest.
_factories: WeakKeyDictionary[asyncio.AbstractEventLoop, Any] = WeakKeyDictionary()

SLOW_SECONDS = 0.02
"""Work that runs this long at a stretch counts against its table, and earns others a rest."""
_LONGEST_REST = 0.5


class TableLoad:
    """The slow work that one table's viewers have caused of late."""

    def __init__(self, clock: Clock) -> None:
        self.rate_limit = RateLimit(per_second=0.1, burst=0.2, longest_wait=30, clock=clock)

    def join(self) -> Callable[[], None]:
        """Counts whoever is paying as a viewer, until the result is called."""
        loads = share.loads if (share := _payer.get()) else []
        loads.append(self)
        return lambda: loads.remove(self)


class _Rest:
    """A pause that the viewers of overloaded tables sit out, leaving it in the order they came."""

    def __init__(self) -> None:
        self.is_on = False
        self._waiting: list[asyncio.Future[None]] = []

    def begin(self, seconds: float) -> None:
        if not self.is_on:
            self.is_on = True
            asyncio.get_running_loop().call_later(min(seconds, _LONGEST_REST), self._end)

    def wait(self) -> "asyncio.Future[None]":
        self._waiting.append(over := asyncio.get_running_loop().create_future())
        return over

    def _end(self) -> None:
        waiting, self._waiting, self.is_on = self._waiting, [], False
        for over in waiting:
            if not over.done():
                over.set_result(None)


class CpuShare:
    """One connection's processor time, drawn at once from all that `rate_limits` returns."""

    def __init__(
        self, rate_limits: Callable[[], Sequence[RateLimit]] = tuple, clock: Clock = SYSTEM_CLOCK
    ) -> None:
        self.clock = clock
        self.seconds_used = 0.0
        self.loads: list[TableLoad] = []
        self._rate_limits = rate_limits

    @property
    def is_at_overloaded_table(self) -> bool:
        return any(load.rate_limit.spend(0) for load in self.loads)

    def charge(self, seconds: float) -> None:
        self.seconds_used += seconds
        for rate_limit in self._rate_limits():
            rate_limit.spend(seconds)

    def delay(self) -> float:
        """The seconds to wait before doing anything more that this client asks for."""
        return max([rate_limit.spend(0) for rate_limit in self._rate_limits()], default=0)

    @contextmanager
    def paying(self) -> Iterator[None]:
        """Charges for the block, and for every task that it starts, and theirs in turn."""
        token, began = _payer.set(self), self.clock.cpu_time()
        try:
            yield
        finally:
            self.charge(self.clock.cpu_time() - began)
            _payer.reset(token)


def meter_tasks() -> None:
    """Have the running loop charge each new task to whoever is paying where it is started."""
    loop = asyncio.get_running_loop()
    loop.set_task_factory(_factories.setdefault(loop, partial(_new_task, _Rest())))


def _new_task(
    rest: _Rest, loop: asyncio.AbstractEventLoop, work: Any, **details: Any
) -> "asyncio.Task[Any]":
    context = details.get("context")
    share = _payer.get() if context is None else context.get(_payer)
    return asyncio.Task(_Metered(work, share, rest) if share else work, loop=loop, **details)


class _Metered(Coroutine[Any, Any, Any]):
    __slots__ = ("_rest", "_share", "_work")

    def __init__(self, work: Coroutine[Any, Any, Any], share: CpuShare, rest: _Rest) -> None:
        self._work = work
        self._rest = rest
        self._share = share

    def send(self, value: Any) -> Any:
        share = self._share
        if self._rest.is_on and share.is_at_overloaded_table:
            # The task waits for this as if the work had asked to, and then sends again.
            return next(self._rest.wait().__await__())
        began = share.clock.cpu_time()
        try:
            return self._work.send(value)
        finally:
            share.charge(seconds := share.clock.cpu_time() - began)
            if seconds > SLOW_SECONDS:
                for load in share.loads:
                    load.rate_limit.spend(seconds)
                if share.is_at_overloaded_table:
                    self._rest.begin(seconds)

    def throw(self, *exception: Any) -> Any:
        return self._work.throw(*exception)

    def close(self) -> None:
        self._work.close()

    def __await__(self) -> Generator[Any, None, Any]:
        return self._work.__await__()
