"""The turns, invitations and news that wait for one visitor."""

import asyncio
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from backline_engine.protocol import Refused, TableSummary, Unsubscribe
from backline_engine.protocol.inbox import InboxItem
from backline_engine.protocol.people import Answer
from backline_server.bus import Reconnected
from backline_server.coalescing import Coalesced
from backline_server.hall.messages import InvitationsChanged
from backline_server.hall.summaries import summary
from backline_server.hall.visitor.tables import TablesArea
from backline_server.store.errors import StoreError, refusing_store_errors
from backline_server.store.invitations import Invitation
from backline_server.store.tables import Listing
from backline_server.subscribers import Subscribers
from backline_server.tables.handle import Handle
from backline_server.tables.messages import TableChanged, Told

NEWS_KEPT = 5
# After this long, a game with nobody else in it and no clock has been put aside.
SOLO_SECONDS = 3600


class Inbox:
    """Implements `backline_engine.protocol.inbox.Inbox`."""

    def __init__(self, visit: TablesArea) -> None:
        self._visit, self._person = visit, visit.person
        self._services = services = visit.hall.services
        self._turns: dict[str, tuple[TableSummary, bool]] = {}
        """Each with whether nobody else, and no clock, is kept waiting."""
        self._invitations: list[tuple[Invitation, Listing]] = []
        self._news: dict[str, Told] = {}
        self._numbers = count()
        self._hidden: set[str] = set()
        self._open: set[str] = visit.seated_at
        self._left: list[str] = []
        """The tables that the visitor has walked away from in mid-turn, latest last."""
        self._shown: Sequence[InboxItem] = ()
        self._subscribers = Subscribers()
        self._reading = asyncio.Lock()
        self._refresh_soon = Coalesced(services.unless_closing, self._refresh_quietly)
        visit.until_closed(
            services.bus.subscribe(TableChanged, self._table_changed),
            services.bus.subscribe(InvitationsChanged, self._invitations_changed),
            services.bus.subscribe(Reconnected, lambda _: self._refresh_soon()),
            services.bus.subscribe(Told, self._told),
            visit.handles_changed.add(self._moved),
            self._person.subscribers.add(self._refresh_soon),
        )

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        self._refresh_soon()
        return self._visit.until_closed(self._subscribers.add(changed))

    async def refresh(self) -> None:
        if self._person.is_local:
            return
        async with self._reading:
            with refusing_store_errors():
                own = await self._visit.own_tables()
                invitations = self._services.store.invitations
                self._invitations = await invitations.involving([*self._person.ids])
            self._turns = {
                it.code: (it, len(listing.seats) == 1 and not it.clock)
                for it, listing in own
                if it.your_move and it.code not in self._open
            }
            self._left = [code for code in self._left if code in self._turns]
            self._hidden &= {
                *map(_turn_key, self._turns),
                *(_key(it) for it, _ in self._invitations),
            }
            self._announce()

    def items(self) -> Sequence[InboxItem]:
        return self._shown

    def dismiss(self, item: InboxItem) -> None:
        if not self._news.pop(item.key, None):
            self._hidden.add(item.key)
        for invitation, _ in self._invitations:
            if invitation.answer and _key(invitation) == item.key:
                self._services.unless_closing(self._note_told(invitation))
        self._announce()

    async def accept(self, code: str) -> Handle:
        invitations = await self._invited_to(code)
        handle = await self._visit.join(code)
        # The seat is theirs even if the answer cannot be stored.
        with suppress(Refused):
            await self._services.shielded(self._answer(invitations, "accepted"))
        return handle

    async def decline(self, code: str, *, mute: bool = False) -> None:
        invitations = await self._invited_to(code)
        await self._services.shielded(self._answer(invitations, "declined"))
        if mute:
            await self._visit.mute(invitations[0].sender, True)

    async def _invited_to(self, code: str) -> list[Invitation]:
        await self.refresh()
        if not (found := [it for it, _ in self._standing() if it.code == code]):
            raise Refused("That invitation no longer stands.")
        return found

    async def _answer(self, invitations: Sequence[Invitation], answer: Answer) -> None:
        code, recipient = invitations[0].code, invitations[0].recipient
        with refusing_store_errors():
            await self._services.store.invitations.answer(code, recipient, answer)
        senders = (it.sender for it in invitations)
        self._services.bus.publish(InvitationsChanged((recipient, *senders)))
        await self.refresh()

    async def _note_told(self, invitation: Invitation) -> None:
        with suppress(StoreError):
            await self._services.store.invitations.note_told(invitation)
            self._services.bus.publish(InvitationsChanged((invitation.sender,)))

    async def _refresh_quietly(self) -> None:
        with suppress(Refused):
            await self.refresh()

    def _table_changed(self, message: TableChanged) -> None:
        # Nearly every move is at the table that its players have open, and costs them no reading.
        is_own = message.code not in self._open and not self._person.ids.isdisjoint(message.people)
        if is_own or (
            message.seating_changed and any(it.code == message.code for it, _ in self._invitations)
        ):
            self._refresh_soon()

    def _invitations_changed(self, message: InvitationsChanged) -> None:
        if not self._person.ids.isdisjoint(message.people):
            self._refresh_soon()

    def _told(self, message: Told) -> None:
        if message.person in self._person.ids and not self._person.has_muted(message.sender):
            news = [*self._news.items(), (f"news {next(self._numbers)}", message)]
            self._news = dict(news[-NEWS_KEPT:])
            self._announce()

    def _moved(self) -> None:
        before, self._open = self._open, self._visit.seated_at
        self._left = [it for it in self._left if it not in self._open] + [*before - self._open]
        for code in self._open:
            self._turns.pop(code, None)
        self._announce()
        self._refresh_soon()

    def _announce(self) -> None:
        items = [
            replace(it, is_hidden=True) if it.key in self._hidden else it
            for it in (*self._all_news(), *sorted(self._calls(), key=self._rank))
            if it.kind != "news" or it.key not in self._hidden
        ]
        if items != list(self._shown):
            self._shown = items
            self._subscribers.notify()

    def _all_news(self) -> list[InboxItem]:
        def news(key: str, text: str, code: str) -> InboxItem:
            return InboxItem(key, "news", "" if code in self._open else code, text=text)

        answers = [
            news(_key(it), f"{it.recipient_name} {it.answer} your invitation.", it.code)
            for it, _ in self._invitations
            if it.answer and not it.told and it.sender in self._person.ids
        ]
        return [*(news(key, it.text, it.code) for key, it in self._news.items()), *answers]

    def _calls(self) -> list[InboxItem]:
        since = self._services.clock.now() - SOLO_SECONDS
        turns = [
            InboxItem(
                _turn_key(code),
                "turn",
                code,
                table,
                is_known=code in self._left,
                is_hidden=is_solo and table.changed < since,
            )
            for code, (table, is_solo) in self._turns.items()
        ]
        first = {it.code: (it, listing) for it, listing in reversed(self._standing())}
        return turns + [
            InboxItem(_key(it), "invitation", code, summary(listing, None), it.sender_name)
            for code, (it, listing) in first.items()
        ]

    def _standing(self) -> list[tuple[Invitation, Listing]]:
        person = self._person
        return [
            (it, listing)
            for it, listing in self._invitations
            if it.recipient in person.ids and not it.answer and not person.has_muted(it.sender)
            if listing.status == "waiting" and it.sender in listing.seats
            if person.id_at(it.code) not in listing.seats
        ]

    def _rank(self, item: InboxItem) -> tuple[float, ...]:
        """Tables that were just left come last, so that going on and on reaches them all."""
        left = self._left.index(item.code) if item.is_known else -1
        deadline = item.table and item.table.deadline
        is_turn = item.kind == "turn"
        is_solo = is_turn and self._turns[item.code][1]
        changed = item.table.changed if item.table else 0
        return left, deadline or math.inf, is_turn, is_solo, changed


def _turn_key(code: str) -> str:
    return f"turn {code}"


def _key(invitation: Invitation) -> str:
    return " ".join((invitation.code, invitation.sender, invitation.recipient, invitation.answer))
