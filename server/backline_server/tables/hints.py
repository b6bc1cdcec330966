"""A table's hints. A position is thought about once, however often its player asks."""

import asyncio
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager

from backline_engine.coaching import Suggestion
from backline_engine.protocol import Refused
from backline_server.tables.services import Services
from backline_server.tables.table_state import TableState


class Hints:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._thinking: dict[int, tuple[Hashable, asyncio.Task[list[Suggestion]]]] = {}

    async def give(
        self, current: TableState, seat: int, guard: Callable[[], AbstractContextManager[None]]
    ) -> list[Suggestion]:
        """The thinking is done inside `guard`, which outlasts a player who stops waiting."""

        async def think() -> list[Suggestion]:
            with guard():
                if found := await self._services.bot_pool.suggest(state):
                    return found
            raise Refused("There is no hint: the bot could not think this position through.")

        state = current.in_play().reopened(seat)
        if seat not in self._thinking:
            key = current.decision_key(seat)
            self._thinking[seat] = (key, self._services.in_background(think()))
        task = self._thinking[seat][1]
        await asyncio.wait([task])
        if task.cancelled():
            raise Refused("The table has moved on since you asked.")
        return task.result()

    def follow(self, current: TableState) -> None:
        """Drop those that `current` has left behind."""
        for seat, (key, thinking) in list(self._thinking.items()):
            if key != current.decision_key(seat):
                thinking.cancel()
                del self._thinking[seat]
