"""What a table does by itself: it plays its bots, and brings one in when a clock runs out."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from backline_engine.protocol import DEFAULT_LEVEL, Refused
from backline_server.tables.journal import StandIn
from backline_server.tables.table_state import Change, TableState

if TYPE_CHECKING:
    from backline_server.tables.table import Table

RETRY_SECONDS = 2.0
# A choice that follows one which showed nothing, such as half a turn, needs little pause.
QUIET_MOVE_SHARE = 0.2


class Autopilot:
    """Has one duty at a time, which ends when the table moves on."""

    def __init__(self) -> None:
        self._duty: tuple[int, bool] | None = None
        self._task: asyncio.Task[None] | None = None

    def follow(self, table: Table, *, quiet: bool = False) -> None:
        ledger, seat = table.position.ledger, table.position.to_act
        is_bot = seat is not None and ledger.played_by_bot(seat)
        has_duty = table.status == "playing" and (is_bot or table.clock.runs_out_soon)
        duty = (ledger.revision, is_bot) if has_duty else None
        if duty == self._duty:
            return
        if self._task:
            self._task.cancel()
        self._duty, self._task, table.trouble = duty, None, ""
        if duty and seat is not None and not table.services.closing:
            job = partial(_play, quiet=quiet) if is_bot else _watch_the_clock
            self._task = table.services.in_background(_persist(table, seat, job))


async def _persist(table: Table, seat: int, job: Callable[[Table, int], Awaitable[None]]) -> None:
    """Runs until it is cancelled, as it is once `job` has had its effect."""
    while True:
        try:
            await job(table, seat)
        except Refused as refusal:
            if (holder := table.position.ledger.seats[seat]) and job is not _watch_the_clock:
                table.trouble = f"{holder.label} cannot move yet. {refusal}"
                table.changed()
        await asyncio.sleep(RETRY_SECONDS)


async def _play(table: Table, seat: int, *, quiet: bool) -> None:
    def plan(position: TableState) -> Change:
        if not position.ledger.played_by_bot(seat):
            raise Refused("The player is back.")
        return position.moved(move_id, "bot", ledger.revision)

    ledger = table.position.ledger
    holder = ledger.seats[seat]
    level = holder.name if holder and not holder.person else DEFAULT_LEVEL
    due = time.monotonic() + table.pace * (QUIET_MOVE_SHARE if quiet else 1)
    with table.stopping_on_failure():
        move_id = await table.services.thinkers.choose(level, table.position.in_play())
    await asyncio.sleep(due - time.monotonic())
    await table.change(plan)


async def _watch_the_clock(table: Table, seat: int) -> None:
    def plan(position: TableState) -> Change:
        if position.to_act != seat or table.clock.left != 0:
            raise Refused("The move came in time.")
        return position.arranged([StandIn(seat, "clock")])

    while left := table.clock.left:
        await asyncio.sleep(left)
    await table.change(plan)
