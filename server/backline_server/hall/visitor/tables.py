"""Listing, opening, joining and watching tables."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from backline_engine.protocol import (
    Refused,
    TableRequest,
    TableSummary,
    authors_of,
)
from backline_server.accounts.person import Person
from backline_server.hall.messages import InvitationsChanged
from backline_server.hall.summaries import own_summary, summary
from backline_server.hall.visitor.account import AccountArea
from backline_server.hall.visitor.base import HallParts
from backline_server.hall.visitor.games import GamesArea
from backline_server.store.errors import StoreError, StoreRefused, refusing_store_errors
from backline_server.store.invitations import Invitation
from backline_server.store.tables import Listing
from backline_server.subscribers import Subscribers
from backline_server.tables import new_table, seat_rules
from backline_server.tables.handle import Handle
from backline_server.tables.journal import Entry
from backline_server.tables.messages import ChatChanged
from backline_server.tables.registry import NoSuchTable
from backline_server.tables.seating import Seating
from backline_server.tables.table import Table
from backline_server.user_text import quoted

OTHER_TABLES_LISTED = 50
PAST_GAMES_LISTED = 20


class TablesArea(AccountArea, GamesArea, ABC):
    def __init__(self, hall: HallParts, person: Person, address: str) -> None:
        super().__init__(hall, person, address)
        self.handles_changed = Subscribers()
        self._handles: set[Handle] = set()
        self._noting_read: set[asyncio.Task[None]] = set()

    @property
    def seated_at(self) -> set[str]:
        """The codes of the tables that the visitor has open, and not just to watch."""
        return {it.table.code for it in self._handles if not it.watching}

    def close(self) -> None:
        """Let go of every table. Seats are kept."""
        for handle in list(self._handles):
            handle.close()
        super().close()

    def left(self, handle: Handle) -> None:
        self._handles.discard(handle)
        table, services = handle.table, self.hall.services
        is_seated = self.person.id_at(table.code) in table.current.seating.people
        if is_seated and not services.closing and any(it.person for it in table.chat):
            self._start_noting(self._note_chat_read(table.code))
        if not services.closing and (lines := handle.newly_seen) is not None:
            self._start_noting(self._note_looked(table.code, lines))
        self.handles_changed.notify()
        # A table that hit a fault of ours gets another chance when it is next read back.
        if handle.table.status != "stopped":
            self.hall.registry.keep(handle.table)

    def _start_noting(self, note: Coroutine[Any, Any, None]) -> None:
        noting = self.hall.services.in_background(note)
        self._noting_read.add(noting)
        noting.add_done_callback(self._noting_read.discard)

    async def _note_chat_read(self, code: str) -> None:
        person, services = self.person.id_at(code), self.hall.services
        with suppress(StoreError):
            await services.store.seats.note_chat_read(code, person)
            services.bus.publish(ChatChanged(code, (person,)))

    async def _note_looked(self, code: str, lines: int) -> None:
        with suppress(StoreError):
            await self.hall.services.store.seats.note_looked(code, self.person.id_at(code), lines)

    async def own_tables(self) -> list[tuple[TableSummary, Listing]]:
        """The unfinished ones, latest first. Raises the store's errors."""
        seats, person = self.hall.services.store.seats, self.person
        own = await seats.of(person.id)
        for code, alias in list(person.aliases.items()):
            own += [it for it in await seats.of(alias) if it.listing.code == code]
        own.sort(key=lambda it: -it.listing.changed)
        now = self.hall.services.clock.monotonic()
        return [(own_summary(it, now, person.has_muted), it.listing) for it in own]

    async def tables(self) -> list[TableSummary]:
        if self._noting_read:
            await asyncio.wait(self._noting_read)
        with refusing_store_errors():
            own = [table for table, _ in await self.own_tables()]
            past = await self._stored.past_of(self.person.id, 0, PAST_GAMES_LISTED)
            public = await self._stored.running(private=False, most=OTHER_TABLES_LISTED)
        in_sight = {it.code for it in self.hall.services.presence.of(self.person.id)}
        own = [replace(it, unread=0) if it.code in in_sight else it for it in own]
        own += [summary(listing, seat) for listing, seat in past]
        codes = {table.code for table in own}
        return own + [summary(listing, None) for listing in public if listing.code not in codes]

    async def past_games(self, skip: int, most: int) -> list[TableSummary]:
        with refusing_store_errors():
            past = await self._stored.past_of(self.person.id, skip, most)
        return [summary(listing, seat) for listing, seat in past]

    async def new(self, request: TableRequest) -> Handle:
        game, uploads = await self._chosen(self.person, request.game, request.mods)
        return await self.open(new_table.requested(game, request, self.person, uploads))

    async def open(self, plan: new_table.TablePlan) -> Handle:
        return self._handle(await self._open_table(plan), watching=False)

    async def _open_table(self, plan: new_table.TablePlan) -> Table:
        self.count_change()
        most = self.hall.services.limits.tables_per_address
        async with self.person.seat_lock:
            await self._require_room()
            with refusing_store_errors():
                if self.address and await self._stored.opened_from(self.address) >= most:
                    raise Refused(f"Your address has {most} unfinished tables, which is the limit.")
            return await self.hall.registry.open(plan, self.address)

    async def authors_at(self, code: str) -> Sequence[str]:
        current = (await self._find(code)).current
        is_seated = self.person.id_at(current.setup.code) in current.seating.people
        if is_seated or "-" in quoted(code) or current.status != "waiting":
            return ()
        is_own = all(account == self.person.id for account, _ in current.setup.settings.uploads)
        return () if is_own else authors_of(current.game)

    async def is_rated_at(self, code: str) -> bool:
        current = (await self._find(code)).current
        is_new = not self.is_guest and self.person.id not in current.seating.people
        return is_new and current.setup.settings.rated and current.status == "waiting"

    async def join(self, code: str) -> Handle:
        table = await self._find(code)
        if "-" in quoted(code):
            await self._show_ticket(table, quoted(code).upper())
        seating, is_over = table.current.seating, table.current.status in ("finished", "stopped")
        # Such as a past game that came with a linked key, and was played under its old account.
        if seating.start and is_over and self.person.id_at(table.code) not in seating.people:
            return self._handle(table, watching=True)
        return await self._sit_and_look(table)

    async def watch(self, code: str) -> Handle:
        return self._handle(await self._find(code), watching=True)

    async def invite(self, code: str, own_id: str, recipient: str, name: str) -> None:
        """`own_id` is the one under which the visitor sits there."""
        services, own_name = self.hall.services, self.name + " (guest)" * self.is_guest
        invitation = Invitation(code, own_id, own_name, recipient, name, self.address)

        async def invite() -> None:
            with refusing_store_errors():
                await services.store.invitations.add(invitation)
            services.bus.publish(InvitationsChanged((own_id, recipient)))

        await services.shielded(invite())

    @abstractmethod
    async def answer_rematch(self, old: Table, seats: Sequence[int], accepts: bool) -> None: ...

    @abstractmethod
    async def rematch(self, old: Table, seat: int | None) -> Handle: ...

    @abstractmethod
    async def play_from(self, old: Table, moves: int, seat: int) -> Handle: ...

    async def _sit_and_look(self, table: Table, wanted: str = "") -> Handle:
        if self._noting_read:
            await asyncio.wait(self._noting_read)
        looked, seats = None, self.hall.services.store.seats
        if table.current.seating.start:
            with suppress(StoreError):
                looked = await seats.looked(table.code, self.person.id_at(table.code))
        await self._sit(table, wanted)
        return self._handle(table, watching=False, looked=looked)

    async def _sit(self, table: Table, wanted: str = "") -> None:
        """Take an open seat, or one's own back from a bot."""

        def plan(seating: Seating) -> list[Entry]:
            if seats := seating.seats_of(self.person.id_at(table.code)):
                return seat_rules.come_back(seating, seats) if table.status == "playing" else []
            if table.current.setup.settings.rated and table.status == "waiting":
                seat_rules.require_account(self.person)
            label = wanted if seat_rules.is_free(seating, wanted) else ""
            return seat_rules.sit(seating, table.current.game, table.code, self.person, label)

        seating = table.current.seating
        if not (own := seating.seats_of(self.person.id_at(table.code))):
            self.count_change()
            async with self.person.seat_lock:
                await self._require_room()
                async with self.hall.guest_limits.admitting(table, self.person, self.address):
                    await table.arrange(plan)
        elif seating.stood_in.intersection(own):
            # They can still look at the table, and take over once the store works again.
            with suppress(StoreRefused):
                await table.arrange(plan)

    async def _show_ticket(self, table: Table, ticket: str) -> None:
        """A guest plays as whoever first sat down, so an earlier session goes on working. A
        player with a key takes the seat into their account."""
        person, seating = self.person, table.current.seating
        self._wrong_codes.check()
        holder = seat_rules.with_ticket(seating, ticket)
        if holder is None or holder.person is None:
            raise self._wrong_codes.count(Refused("That ticket fits no seat."))
        if not person.is_guest:
            await table.arrange(
                partial(seat_rules.transfer_seats, giver=holder.person, person=person)
            )
        elif seating.seats_of(person.id_at(table.code)) not in ([], [holder.seat]):
            raise Refused("You already have another seat at that table.")
        elif holder.person != person.id:
            person.aliases[table.code] = holder.person
            person.subscribers.notify()

    async def _find(self, text: str) -> Table:
        code = quoted(text).upper().partition("-")[0]
        with refusing_store_errors():
            exists = await self._stored.listing(code) is not None
        # Out of guesses, a visitor still reaches whatever their lobby lists, and learns no more.
        if self._wrong_codes.wait() and all(table.code != code for table in await self.tables()):
            self._wrong_codes.check()
        if not exists:
            raise self._wrong_codes.count(NoSuchTable(code))
        return await self.hall.registry.find(code)

    async def _require_room(self) -> None:
        most = self.hall.services.limits.tables_per_player
        with refusing_store_errors():
            if not self.is_local and len(await self._stored.running_of(self.person.id)) >= most:
                raise Refused(f"You have {most} unfinished tables, which is the limit.")

    def _handle(self, table: Table, *, watching: bool, looked: int | None = None) -> Handle:
        handle = Handle(table, self, watching=watching, looked=looked)
        self._handles.add(handle)
        self.handles_changed.notify()
        return handle
