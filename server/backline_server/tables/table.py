"""One sitting of a game. Nothing changes here until the store has committed it."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial

from backline_engine.errors import BadRecord, RuleError
from backline_engine.game import load_game
from backline_engine.protocol import Refused, Status
from backline_engine.tracing.review import Review
from backline_rules.diagnostics import ContentError
from backline_server.accounts.people import Person, one_line
from backline_server.limits.cpu_share import Load
from backline_server.store import Conflict, Saved
from backline_server.store.tables import CHAT_LINES_KEPT
from backline_server.subscribers import Subscribers
from backline_server.tables import journal
from backline_server.tables.autopilot import Autopilot
from backline_server.tables.bot_pool import SLOW_LEVEL
from backline_server.tables.chat import ChatEntry, notices
from backline_server.tables.clock import Clock
from backline_server.tables.journal import Entry, Move, Seating, Stop, Undo
from backline_server.tables.rules_pool import GivingWay
from backline_server.tables.services import Services, StoreRefused, refusing_store_errors
from backline_server.tables.table_state import Change, TableState

log = logging.getLogger(__name__)

PACE_FACTORS = {"slow": 2.0, "normal": 1.0, "fast": 0.3}


class Table:
    def __init__(self, services: Services, position: TableState) -> None:
        self.services = services
        self.code = position.setup.code
        self.position = position
        self.talk: deque[ChatEntry] = deque(maxlen=CHAT_LINES_KEPT)
        self.viewers: list[Person] = []
        """A person is here once for each session that they have open on this table."""
        self.subscribers = Subscribers()
        self.load = Load()
        self.version = 0
        """Counts every change that a viewer could notice, stored or not."""
        self.clock = Clock(position.setup.settings.clock).at(position)
        self.trouble = ""
        """Why a bot cannot move just now."""
        self.review: Review | None = None
        self.rematching = asyncio.Lock()
        self._autopilot = Autopilot()
        self._failure = ""
        self._lock = asyncio.Lock()
        self._hint: tuple[int, asyncio.Task[str]] | None = None

    @classmethod
    async def open(cls, services: Services, change: Change, address: str) -> "Table":
        """Store a new table. Raises the store's errors, `Conflict` if the code is taken."""
        position, stored = change.position, [journal.to_json(entry) for entry in change.entries]
        table = cls(services, position)
        listing = position.listing(table.clock.left)
        table.talk.extend(notices(TableState.empty(position.game, position.setup), change))
        chat = [*map(asdict, table.talk)]
        await services.store.tables.create(position.setup, stored, listing, address, chat)
        log.info("Table %s opened: %s, %s", table.code, position.game.id, position.status)
        await table._show(position)
        services.lobbies.notify()
        return table

    @classmethod
    async def restore(cls, services: Services, saved: Saved) -> "Table":
        position, talk = await services.workers.run(partial(_read_back, saved))
        table = cls(services, position)
        table.talk.extend(talk)
        table.clock = table.clock.with_left(saved.clock_left)
        await table._show(position)
        return table

    @property
    def status(self) -> Status:
        return "stopped" if self._failure else self.position.status

    @property
    def problem(self) -> str:
        return self.position.ledger.problem or self._failure or self.trouble

    @property
    def pace(self) -> float:
        seated = self.position.ledger.people
        wishes = [it.preferences.pace for it in self.viewers if it.id_at(self.code) in seated]
        return self.services.pace * max((PACE_FACTORS[wish] for wish in wishes), default=1)

    def changed(self) -> None:
        self.version += 1
        self.subscribers.notify()

    def wake(self) -> None:
        """Begin to watch a clock that was far from running out when it was last looked at."""
        self._autopilot.follow(self)

    async def arrange(self, plan: Callable[[Seating], Sequence[Entry]]) -> None:
        """Commit the entries that `plan` returns. The game starts once its seats are full."""
        await self.change(lambda position: position.arranged(plan(position.ledger)))

    async def change(self, plan: Callable[[TableState], Change]) -> None:
        """Commit what `plan` makes of the position, with no other change in between.

        `plan` is called on another thread.
        """

        async def change() -> None:
            async with self._lock:
                with self.stopping_on_failure():
                    planned = await self.services.workers.run(
                        lambda: plan(self.position).prepared()
                    )
                    if self._failure and any(isinstance(it, Move | Undo) for it in planned.entries):
                        raise Refused(f"This table has stopped. {self.problem}")
                    if planned.entries:
                        await self._commit(planned)

        await self.services.to_the_end(change())

    async def say(self, text: str, person: str, speaker: str, seat: int | None) -> None:
        async def say() -> None:
            async with self._lock:
                said = ChatEntry(self.position.public_lines, text, person, speaker, seat)
                with refusing_store_errors():
                    await self.services.store.tables.add_chat(self.code, asdict(said))
                self.talk.append(said)
                self.changed()

        await self.services.to_the_end(say())

    async def hint(self) -> str:
        """A position is thought about once, however often its player asks."""

        async def think() -> str:
            with self.stopping_on_failure():
                if move_id := await self.services.thinkers.advise(SLOW_LEVEL, state):
                    return move_id
            raise Refused("There is no hint: the bot could not think this position through.")

        state, revision = self.position.in_play(), self.position.ledger.revision
        if not self._hint or self._hint[0] != revision:
            self._hint = (revision, self.services.in_background(think()))
        task = self._hint[1]
        await asyncio.wait([task])
        if task.cancelled():
            raise Refused("The table has moved on since you asked.")
        return task.result()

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

        if self._failure or self.position.ledger.problem:
            return
        log.warning("Table %s stopped: %s", self.code, problem)
        self._failure = problem
        self._autopilot.follow(self)
        self.changed()
        if for_good and self.position.status != "finished":
            self.services.in_background(record())

    async def _commit(self, change: Change) -> None:
        tables, before, after = self.services.store.tables, self.position, change.position
        stored = [journal.to_json(entry) for entry in change.entries]
        said = list(notices(before, change))
        undone = any(isinstance(it, Undo) for it in change.entries)
        listing = after.listing(self.clock.at(after, undone=undone).left)
        try:
            with refusing_store_errors():
                try:
                    await tables.append(before.ledger.length, stored, listing, [*map(asdict, said)])
                except Conflict:
                    if saved := await tables.load(self.code):
                        await self._catch_up(saved)
                    raise Refused("The table has moved on since you saw it.") from None
        except StoreRefused:
            # Nobody should lose their turn to a full disk.
            if self.clock.deadline is not None:
                self.clock = self.clock.with_left()
                self.changed()
            raise
        self.talk.extend(said)
        await self._show(after, quiet=after.public_lines == before.public_lines, undone=undone)
        if after.status != before.status:
            log.info("Table %s is %s", self.code, after.status)
        if (after.status, after.ledger.seats) != (before.status, before.ledger.seats):
            self.services.lobbies.notify()
        elif after.to_act != before.to_act:
            self.services.lobbies.notify(listing.seats)

    async def _catch_up(self, saved: Saved) -> None:
        position, talk = await self.services.workers.run(partial(_read_back, saved))
        self.talk = deque(talk, maxlen=CHAT_LINES_KEPT)
        await self._show(position)

    async def _show(
        self, position: TableState, *, quiet: bool = False, undone: bool = False
    ) -> None:
        if position.status == "finished" and (state := position.state) and not self.review:
            # The game is over all the same if its points cannot be traced.
            with suppress(RuleError, ValueError, Refused):
                self.review = await self.services.workers.run(
                    lambda: state.game.review(
                        state.players, state.options, GivingWay(state.steps())
                    )
                )
        self.position = position
        if self._hint and self._hint[0] != position.ledger.revision:
            self._hint[1].cancel()
        self.clock = self.clock.at(position, undone=undone)
        self._autopilot.follow(self, quiet=quiet)
        self.changed()


def _read_back(saved: Saved) -> tuple[TableState, list[ChatEntry]]:
    code, setup = saved.setup.code, saved.setup
    try:
        game = load_game(setup.sources)
        ledger = TableState.empty(game, setup).ledger.after(*map(journal.from_json, saved.journal))
        position = TableState.replayed(game, setup, ledger)
        position.prepare()
        return position, [ChatEntry(**line) for line in saved.chat]
    except ContentError as error:
        raise Refused(f"Table {code} cannot be read back: {error.summary}") from error
    except (BadRecord, RuleError, LookupError, TypeError, ValueError) as error:
        # The cause may quote the record, which holds every hand.
        log.warning("Table %s cannot be read back: %s", code, type(error).__name__)
        raise Refused(f"Table {code} cannot be read back: its journal is damaged.") from error
