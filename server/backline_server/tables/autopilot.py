"""What a table does by itself: it plays its bots, and brings one in when a clock runs out."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from backline_engine.protocol import DEFAULT_LEVEL, Refused
from backline_server.tables.journal import StandIn
from backline_server.tables.table import Table
from backline_server.tables.table_state import Change, TableState

RETRY_SECONDS = 2.0
# A choice that follows one which showed nothing, such as half a turn, needs little pause.
QUIET_MOVE_SHARE = 0.2


class Autopilot:
    """Has one job at a time, which ends when the table moves on."""

    def __init__(self) -> None:
        self._job: tuple[int, bool] | None = None
        self._task: asyncio.Task[None] | None = None

    def follow(self, table: Table, quiet: bool) -> None:
        seating, seat = table.current.seating, table.current.to_act
        is_bot = seat is not None and seating.played_by_bot(seat)
        has_job = table.status == "playing" and (is_bot or table.turn_clock.runs_out_soon)
        job = (seating.revision, is_bot) if has_job else None
        if job == self._job:
            return
        if self._task:
            self._task.cancel()
        self._job, self._task, table.bot_problem = job, None, ""
        if job and seat is not None and not table.services.closing:
            work = partial(_play, quiet=quiet) if is_bot else _watch_the_clock
            self._task = table.services.in_background(_keep_trying(table, seat, work))


async def _keep_trying(
    table: Table, seat: int, work: Callable[[Table, int], Awaitable[None]]
) -> None:
    """Runs until it is cancelled, as it is once `work` has had its effect."""
    while True:
        try:
            await work(table, seat)
        except Refused as refusal:
            if (holder := table.current.seating.seats[seat]) and work is not _watch_the_clock:
                table.bot_problem = f"{holder.label} cannot move yet. {refusal}"
                table.changed()
        await table.services.clock.sleep(RETRY_SECONDS)


async def _play(table: Table, seat: int, *, quiet: bool) -> None:
    def plan(current: TableState) -> Change:
        if not current.seating.played_by_bot(seat):
            raise Refused("The player is back.")
        return current.moved(move_id, "bot", seating.revision)

    seating = table.current.seating
    holder = seating.seats[seat]
    level = holder.name if holder and not holder.person else DEFAULT_LEVEL
    due = table.services.clock.monotonic() + table.pace * (QUIET_MOVE_SHARE if quiet else 1)
    with table.stopping_on_failure():
        move_id = await table.services.bot_pool.choose(level, table.current.in_play())
    await table.services.clock.sleep(due - table.services.clock.monotonic())
    await table.change(plan)


async def _watch_the_clock(table: Table, seat: int) -> None:
    def plan(current: TableState) -> Change:
        if current.to_act != seat or table.turn_clock.left != 0:
            raise Refused("The move came in time.")
        return current.arranged([StandIn(seat, "clock")])

    while left := table.turn_clock.left:
        await table.services.clock.sleep(left)
    await table.change(plan)
