"""Judges the moves of a game that has ended, for as long as somebody is looking."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextvars import Context
from functools import partial
from typing import Any

from backline_engine.coaching import Judgement
from backline_engine.protocol import Refused, Unsubscribe
from backline_engine.records.timeline import Timeline
from backline_engine.state import State
from backline_server.subscribers import Subscribers
from backline_server.tables.bot_pool import BotPool
from backline_server.tables.rules_pool import GivingWay, RulesPool

log = logging.getLogger(__name__)

MOST_LOOKED_AT = 8
"""How many of the moves that viewers have stopped at are remembered, to be judged first."""


class Analysis:
    """Implements `backline_engine.protocol.Analysis`, for all the viewers of one game."""

    def __init__(
        self, record: Mapping[str, Any], bots: BotPool, rules: RulesPool, most: int
    ) -> None:
        """At most `most` moves are judged unasked. They are spread over the whole game."""
        self.judgements: dict[int, Judgement] = {}
        self._record = {**record, "steps": GivingWay(record["steps"])}
        self._bots, self._rules = bots, rules
        self._moves = [step for step in record["steps"] if isinstance(step, str)]
        self._due = dict.fromkeys(_coarse_to_fine(len(self._moves), most))
        self._total = len(self._due)
        self._seen: set[int] = set()
        self._looked_at: list[int] = []
        self._timeline: Timeline | None = None
        self._subscribers = Subscribers()
        self._viewers: set[object] = set()
        self._task: asyncio.Task[None] | None = None

    @property
    def progress(self) -> float:
        return 1 - len(self._due) / max(self._total, 1)

    @property
    def is_partial(self) -> bool:
        return self._total < len(self._moves)

    def has_seen(self, move: int) -> bool:
        return move in self._seen

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        def unsubscribe() -> None:
            remove()
            self._viewers.discard(remove)

        remove = self._subscribers.add(changed)
        self._viewers.add(remove)
        self._carry_on()
        return unsubscribe

    def look_at(self, move: int) -> None:
        if 0 <= move < len(self._moves) and move not in self._seen:
            self._looked_at = [*self._looked_at[1 - MOST_LOOKED_AT :], move]
            self._carry_on()

    def _carry_on(self) -> None:
        if self._task is None or self._task.done():
            # In the caller's context, the task would keep that player's whole app alive.
            self._task = asyncio.create_task(self._work(), context=Context())

    async def _work(self) -> None:
        """It finishes the move in hand when the last viewer goes, and then stops."""
        while self._viewers and not self._rules.closing and (move := self._next()) is not None:
            try:
                if judgement := await self._judge(move):
                    self.judgements[move] = judgement
            except Refused:
                return
            except Exception:
                # The rest can still be judged, and plain play is waiting for them.
                log.exception("Move %d of a game could not be judged", move + 1)
            self._seen.add(move)
            self._due.pop(move, None)
            self._subscribers.notify()
        if len(self._seen) == len(self._moves):
            self._timeline = None

    def _next(self) -> int | None:
        self._looked_at = [it for it in self._looked_at if it not in self._seen]
        return self._looked_at[-1] if self._looked_at else next(iter(self._due), None)

    async def _judge(self, move: int) -> Judgement | None:
        if not (state := await self._rules.run(partial(self._choice_at, move))):
            return None
        first = await self._bots.judge(state, self._moves[move])
        if not (first and first.is_costly and self._viewers):
            return first
        # Among hundreds of moves, some look bad by the luck of one search.
        second = await self._bots.judge(state, self._moves[move]) or first
        return min(first, second, key=lambda it: it.cost)

    def _choice_at(self, move: int) -> State | None:
        """None if there was only one move to make."""
        self._timeline = self._timeline or Timeline(self._record)
        state = self._timeline.after(move).clone()
        assert state.to_act is not None
        return state.reopened(state.to_act) if len(state.moves()) > 1 else None


def _coarse_to_fine(count: int, most: int) -> list[int]:
    """Moves in an order that gives a chart its shape early.

    They go by the golden ratio, as a fixed stride could fall on one seat every time.
    """
    ratio = (5**0.5 - 1) / 2
    found: dict[int, None] = {}
    for step in range(3 * min(count, most)):
        found[int(step * ratio % 1 * count)] = None
    return [*found | dict.fromkeys(range(min(count, most)))][:most]
