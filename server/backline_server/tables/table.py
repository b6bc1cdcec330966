"""One sitting of a game. Nothing changes here until the store has committed it."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial

from backline_engine.errors import RuleError
from backline_engine.protocol import Refused, Status
from backline_engine.protocol.ratings import RatingChange
from backline_engine.tracing.review import Review
from backline_server.accounts.person import Person
from backline_server.known_fields import from_known_fields
from backline_server.limits.cpu_share import TableLoad
from backline_server.store.errors import Conflict, StoreRefused, refusing_store_errors
from backline_server.store.tables import CHAT_LINES_KEPT, Latest, Progress, SavedTable
from backline_server.subscribers import Subscribers
from backline_server.tables import journal
from backline_server.tables.analysis import Analysis
from backline_server.tables.attendance import Attendance, attendance
from backline_server.tables.chat import ChatEntry, notices
from backline_server.tables.hints import Hints
from backline_server.tables.journal import Entry, Move, Private, Stop, Undo
from backline_server.tables.messages import ChatChanged, TableChanged, TableWritten
from backline_server.tables.reading import followed, read_back, reading
from backline_server.tables.rules_pool import GivingWay
from backline_server.tables.seating import Seating
from backline_server.tables.services import Services
from backline_server.tables.table_state import Change, TableState
from backline_server.tables.told import told
from backline_server.tables.turn_clock import TurnClock
from backline_server.user_text import one_line

log = logging.getLogger(__name__)

PACE_FACTORS = {"slow": 2.0, "normal": 1.0, "fast": 0.3}
# Enough for every seat of the largest table to answer at one instant, each on its own process.
MOST_ATTEMPTS = 20

Follow = Callable[["Table", bool], None]
"""Starts the bot or the timer that a table needs. Is told whether the last change was quiet."""


class _Overtaken(Exception):
    """Another process added to the journal first."""


class Table:
    def __init__(self, services: Services, current: TableState, follow: Follow) -> None:
        self.services = services
        self.code = current.setup.code
        self.current = current
        self.chat: deque[ChatEntry] = deque(maxlen=CHAT_LINES_KEPT)
        self.viewers: list[Person] = []
        """A person is here once for each session that they have open on this table."""
        self.attendance = Attendance()
        self.subscribers = Subscribers()
        self.load = TableLoad(services.clock)
        self.version = 0
        """Counts every change that all viewers could notice, stored or not."""
        self.turn_clock = TurnClock(services.clock, current.setup.settings.clock).at(current)
        self.bot_problem = ""
        """Why a bot cannot move just now."""
        self.review: Review | None = None
        self.rating_changes: dict[int, RatingChange] = {}
        self.analysis: Analysis | None = None
        self.hints = Hints(services)
        self.rematch_lock = asyncio.Lock()
        self.is_run_here = True
        """Whether this process plays the bots and watches the clock. See `TableStore.append`."""
        self._is_behind = False
        """Another process has written to the table, and this one has yet to read it."""
        self._clock_moved = False
        """What it has yet to read includes time that was given back."""
        self._stored_chat: deque[ChatEntry] = deque(maxlen=CHAT_LINES_KEPT)
        self._last_chat = 0
        self._follow = follow
        self._failure = ""
        self._lock = asyncio.Lock()

    async def create(self, change: Change, address: str) -> None:
        """Store a new table. Raises the store's errors, `Conflict` if the code is taken."""
        services, current = self.services, self.current
        stored = [journal.to_json(entry) for entry in change.entries]
        listing = current.listing(services.clock.now(), self.turn_clock.left_by_seat)
        self.chat.extend(notices(TableState.empty(current.game, current.setup), change))
        chat = [*map(asdict, self.chat)]
        room = services.limits.played_bytes_per_player, services.limits.played_bytes_in_all
        await services.store.tables.create(current.setup, stored, listing, address, chat, room)
        log.info("Table %s opened: %s, %s", self.code, current.game.id, current.status)
        await self._show(current)
        services.bus.publish(TableChanged(self.code, tuple(listing.seats)))

    @classmethod
    async def restore(cls, services: Services, saved: SavedTable, follow: Follow) -> "Table":
        table = cls(services, await services.rules_pool.run(partial(read_back, saved)), follow)
        with reading(table.code):
            table._take_in(saved)
        await table._show(table.current, stored=saved)
        return table

    @property
    def status(self) -> Status:
        return "stopped" if self._failure else self.current.status

    @property
    def problem(self) -> str:
        return self.current.seating.problem or self._failure or self.bot_problem

    @property
    def pace(self) -> float:
        seated = self.current.seating.people
        wanted = [it.preferences.pace for it in self.viewers if it.id_at(self.code) in seated]
        return self.services.pace * max((PACE_FACTORS[wanted] for wanted in wanted), default=1)

    def changed(self) -> None:
        self.version += 1
        self.attendance = self._attendance_now()
        self.subscribers.notify()

    def follow_presence(self) -> None:
        if self.viewers and self._attendance_now() != self.attendance:
            self.changed()

    def _attendance_now(self) -> Attendance:
        return attendance(self.services.presence, self.code, self.current.seating.people)

    def _shown_elsewhere(self) -> set[str]:
        """The people who have this table open only on other processes."""
        sessions = self.services.presence.at(self.code)
        return {it.person for it in sessions} - {it.id for it in self.viewers}

    def wake(self) -> None:
        """Begin to watch a clock that was far from running out when it was last looked at."""
        self._follow(self, False)

    @property
    def progress(self) -> Progress:
        return Progress(self.current.seating.length, self._last_chat, self.is_run_here)

    def written_elsewhere(self, *, clock_moved: bool = False) -> None:
        """The store has more than this copy. One that is merely kept waits to be asked for."""
        self._is_behind = True
        self._clock_moved |= clock_moved
        if self.viewers or self.is_run_here:
            self.services.unless_closing(self.catch_up())

    def add_viewer(self, person: Person) -> None:
        self.viewers.append(person)
        if self._is_behind:
            self.services.unless_closing(self.catch_up())
        self.changed()

    async def catch_up(self) -> None:
        async def catch_up() -> None:
            async with self._lock:
                if self._is_behind:
                    await self._catch_up()

        if self._is_behind:
            await self.services.shielded(catch_up())

    async def arrange(self, plan: Callable[[Seating], Sequence[Entry]]) -> None:
        """Commit the entries that `plan` returns. The game starts once its seats are full."""
        await self.change(lambda current: current.arranged(plan(current.seating)))

    async def change(self, plan: Callable[[TableState], Change]) -> None:
        """Commit what `plan` makes of the table, with no other change in between.

        `plan` is called on another thread, and again if another process gets there first.
        """

        async def attempt() -> None:
            away = self._shown_elsewhere()
            planned = await self.services.rules_pool.run(lambda: plan(self.current).prepared(away))
            plays = any(isinstance(it, Move | Undo | Private) for it in planned.entries)
            if self._failure and plays:
                raise Refused(f"This table has stopped. {self.problem}")
            if planned.entries:
                await self._commit(planned)

        async def change() -> None:
            async with self._lock:
                with self.stopping_on_failure():
                    for _ in range(MOST_ATTEMPTS):
                        if self._is_behind:
                            await self._catch_up()
                        with suppress(_Overtaken):
                            return await attempt()
                        self._is_behind = True
                    raise Refused("The table is too busy just now. Try again.")

        await self.services.shielded(change())

    async def say(self, text: str, person: str, speaker: str, seat: int | None) -> None:
        async def say() -> None:
            async with self._lock:
                entry = ChatEntry(self.current.public_lines, text, person, speaker, seat)
                with refusing_store_errors():
                    await self.services.store.tables.add_chat(self.code, asdict(entry))
                self.services.bus.tell_others(TableWritten(self.code))
                self.chat.append(entry)
                self.changed()
                self.services.bus.publish(ChatChanged(self.code, (*self.current.seating.people,)))

        await self.services.shielded(say())

    @contextmanager
    def stopping_on_failure(self) -> Iterator[None]:
        """Turn a failure of the rules into a stopped table and a refusal."""
        try:
            yield
        except Refused:
            raise
        except RuleError as error:
            self._fail(f"The game's rules broke: {one_line(str(error))}", for_good=True)
            raise Refused(self.problem) from error
        except Exception as error:
            # A fault of ours, so it is not journalled: a corrected server carries the game on.
            log.exception("Table %s failed", self.code)
            self._fail("This table hit a fault in Backline. Its moves are saved.", for_good=False)
            raise Refused(self.problem) from error

    def _fail(self, problem: str, *, for_good: bool) -> None:
        async def record() -> None:
            with suppress(Refused):
                await self.arrange(lambda _: [Stop(problem)])

        if self._failure or self.current.seating.problem:
            return
        log.warning("Table %s stopped: %s", self.code, problem)
        self._failure = problem
        self._follow(self, False)
        self.changed()
        if for_good and self.current.status != "finished":
            self.services.in_background(record())

    async def _commit(self, change: Change) -> None:
        tables, before, after = self.services.store.tables, self.current, change.after
        stored = [journal.to_json(entry) for entry in change.entries]
        news = list(notices(before, change))
        undone = any(isinstance(it, Undo) for it in change.entries)
        clocks_left = self.turn_clock.at(after, undone=undone).left_by_seat
        listing = after.listing(self.services.clock.now(), clocks_left)
        length, is_private = before.seating.length, change.is_private(before)
        same_seats = after.seating.seats == before.seating.seats
        how = {"stays_idle": change.is_stalling(before), "same_seats": same_seats}
        try:
            with refusing_store_errors():
                try:
                    if is_private:
                        await tables.append_unlisted(self.code, length, stored)
                    else:
                        await tables.append(length, stored, listing, [*map(asdict, news)], **how)
                except Conflict:
                    raise _Overtaken from None
        except StoreRefused:
            # Nobody should lose their turn to a full disk. Where there are other copies of this
            # clock, the heartbeat sees to that.
            if self.turn_clock.deadline is not None and not self.services.store.channel:
                self.turn_clock = self.turn_clock.with_left()
                self.changed()
            raise
        self.services.bus.tell_others(TableWritten(self.code))
        if is_private:
            self._become(after)
            # With `version` as it was, only the handles of the seat that moved pass this on.
            self.subscribers.notify()
            return
        self.is_run_here = True
        self.chat.extend(news)
        await self._show(after, quiet=after.public_lines == before.public_lines, undone=undone)
        for word in told(before, change, self.attendance.present):
            self.services.bus.publish(word)
        if after.status != before.status:
            log.info("Table %s is %s", self.code, after.status)
        reseated = after.status != before.status or not same_seats
        turn_passed = after.deciding != before.deciding
        if reseated or turn_passed or after.people_deciding != before.people_deciding:
            people = tuple({*before.seating.people, *listing.seats})
            self.services.bus.publish(TableChanged(self.code, people, reseated))

    async def _catch_up(self) -> None:
        before, was_run_here = self.current, self.is_run_here
        known = Progress(before.seating.length, self._last_chat)
        clock_moved, self._clock_moved, self._is_behind = self._clock_moved, False, False
        try:
            with refusing_store_errors():
                latest = await self.services.store.tables.since(self.code, known)
            change = Change((), before)
            if latest.journal:
                follow = partial(followed, before, latest, self._shown_elsewhere())
                change = await self.services.rules_pool.run(follow)
        except Refused as refusal:
            self._is_behind, self._clock_moved = True, self._clock_moved or clock_moved
            if not isinstance(refusal, StoreRefused):
                self._fail(str(refusal), for_good=False)
            raise
        has_news = self._take_in(latest)
        after, is_private = change.after, change.is_private(before)
        if not is_private or clock_moved or self.is_run_here != was_run_here:
            undone = any(isinstance(it, Undo) for it in change.entries)
            quiet = after.public_lines == before.public_lines
            await self._show(after, quiet=quiet, undone=undone, stored=latest)
            return
        self._become(after)
        if has_news:
            self.changed()
        else:
            self.subscribers.notify()

    def _take_in(self, latest: Latest) -> bool:
        """All but the journal. Returns whether the chat has changed."""
        self.is_run_here = latest.progress.is_run_here or not self.services.store.channel
        if not latest.chat:
            return False
        # Lines that were said here come back too, now in their place among the others.
        self._stored_chat.extend(from_known_fields(ChatEntry, line) for line in latest.chat)
        self._last_chat = latest.progress.last_chat
        before, self.chat = self.chat, self._stored_chat.copy()
        return self.chat != before

    async def _show(
        self,
        current: TableState,
        *,
        quiet: bool = False,
        undone: bool = False,
        stored: Latest | None = None,
    ) -> None:
        if current.status == "finished" and (state := current.state) and not self.review:
            # The game is over all the same if its points cannot be traced.
            with suppress(RuleError, ValueError, Refused):
                self.review = await self.services.rules_pool.run(
                    lambda: state.game.review(
                        state.players, state.options, GivingWay(state.steps())
                    )
                )
        if current.status == "finished" and current.setup.settings.rated:
            with suppress(StoreRefused), refusing_store_errors():
                self.rating_changes = await self.services.store.ratings.changes(self.code)
        self._become(current)
        self.turn_clock = self.turn_clock.at(current, undone=undone)
        if stored:
            self.turn_clock = self.turn_clock.with_left(stored.clock_left, stored.clock_leads)
        self._follow(self, quiet)
        self.changed()

    def _become(self, current: TableState) -> None:
        self.current = current
        self.hints.follow(current)
