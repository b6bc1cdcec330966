"""What a table does by itself: it plays its bots, and brings one in when a clock runs out."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from functools import partial

from backline_engine.bots import TIME_CAP
from backline_engine.protocol import DEFAULT_LEVEL, Refused
from backline_server.tables.bot_pool import SLOW_LEVEL
from backline_server.tables.table import Table
from backline_server.tables.table_state import Change, TableState
from backline_server.tables.turn_clock import out_of_time

RETRY_SECONDS = 2.0
# A choice that follows one which showed nothing, such as half a turn, needs little pause.
QUIET_MOVE_SHARE = 0.2
ANSWER_SECONDS = 1.0
"""Long enough for bots below the slow level to think out their answers, on most machines."""


class Autopilot:
    """Has a job for the bots and one for the clock. Each ends when the table moves on."""

    def __init__(self) -> None:
        self._bots, self._clock = _Job(), _Job()

    def follow(self, table: Table, quiet: bool) -> None:
        current, is_playing = table.current, table.status == "playing" and table.is_run_here
        revision, bots = current.seating.revision, current.bots_deciding
        playing = (revision, bots) if is_playing and bots else None
        if playing != self._bots.key:
            table.bot_problem = ""
        self._bots.follow(table, playing, partial(_play, quiet=quiet))
        is_timed = is_playing and table.turn_clock.runs_out_soon
        watching = (revision, current.people_deciding) if is_timed else None
        self._clock.follow(table, watching, _watch_the_clock)


class _Job:
    def __init__(self) -> None:
        self.key: Hashable = None
        self._task: asyncio.Task[None] | None = None

    def follow(self, table: Table, key: Hashable, work: Callable[[Table], Awaitable[None]]) -> None:
        """Begins again whenever `key` changes. With None there is nothing to do."""
        if key == self.key:
            return
        if self._task:
            self._task.cancel()
        self.key, self._task = key, None
        if key and not table.services.closing:
            self._task = table.services.in_background(_keep_trying(table, work))


async def _keep_trying(table: Table, work: Callable[[Table], Awaitable[None]]) -> None:
    """Runs until it is cancelled, as it is once `work` has had its effect."""
    while True:
        with suppress(Refused):
            await work(table)
        await table.services.clock.sleep(RETRY_SECONDS)


async def _play(table: Table, *, quiet: bool) -> None:
    """All the bots that are deciding move in one change, so none is seen to be the quicker."""

    def plan(current: TableState) -> Change:
        if not all(map(current.seating.played_by_bot, seats)):
            raise Refused("The player is back.")
        if any(current.decision_key(seat) != seen.decision_key(seat) for seat in seats):
            raise Refused("The table has moved on.")
        return current.moved(moves, "bot")

    seen, clock = table.current, table.services.clock
    seats, began, pause = seen.bots_deciding, clock.monotonic(), _pause(table, quiet)
    try:
        with table.stopping_on_failure():
            moves = [(seat, it) for seat in seats for it in await _choices(table, seen, seat)]
        thought = clock.monotonic() - began
        if seen.asked and pause:
            # Thinking that overruns takes a whole further pause, which blurs how long it was.
            pause *= max(math.ceil(thought / pause), 1)
        await clock.sleep(pause - thought)
        await table.change(plan)
    except Refused as refusal:
        if holder := seen.seating.seats[seats[0]]:
            table.bot_problem = f"{holder.label} cannot move yet. {refusal}"
            table.changed()


def _pause(table: Table, quiet: bool) -> float:
    current = table.current
    if current.seating.missed and not current.asked:
        # The others were waiting for a person, and need time to read each of the bot's choices.
        return max(table.pace, table.services.pace)
    if not (current.asked and table.pace):
        return table.pace * (QUIET_MOVE_SHARE if quiet else 1)
    # A bot with nothing to answer must take as long as one with a secret choice to make.
    is_slow = any(_level(current, seat) == SLOW_LEVEL for seat in current.bots_deciding)
    return max(table.pace, ANSWER_SECONDS + TIME_CAP * is_slow)


def _level(current: TableState, seat: int) -> str:
    if current.setup.settings.rated and not current.seating.left_to_bot(seat):
        # A missed turn. Any better bot would play it for the rating of a weaker player.
        return "random"
    holder = current.seating.seats[seat]
    return holder.name if holder and not holder.person else DEFAULT_LEVEL


async def _choices(table: Table, seen: TableState, seat: int) -> list[str]:
    """One move, or in a simultaneous decision all that is left of the seat's answer."""
    services, level, state = table.services, _level(seen, seat), seen.in_play()
    if not seen.asked:
        return [await services.bot_pool.choose(level, state)]
    trial, moves = state.reopened(seat).clone(), []
    while seat in trial.deciding and trial.step_count == state.step_count:
        moves.append(await services.bot_pool.choose(level, trial))
        await services.rules_pool.run(partial(trial.play, moves[-1], seat))
    return moves


async def _watch_the_clock(table: Table) -> None:
    def plan(current: TableState) -> Change:
        if table.services.is_cut_off:
            raise Refused("Nobody could have moved.")
        left = table.turn_clock.left_by_seat
        if not (late := [seat for seat in current.people_deciding if left.get(seat) == 0]):
            raise Refused("The move came in time.")
        return current.arranged([out_of_time(current.seating, seat) for seat in late])

    while left := table.turn_clock.left:
        await table.services.clock.sleep(left)
    await table.change(plan)
