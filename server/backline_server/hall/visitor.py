"""One connection's way into the hall."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol

from backline_engine.catalogue import Catalogue, NotOffered
from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_engine.messages import Standing
from backline_engine.outcomes import verdict_at
from backline_engine.protocol import (
    Preferences,
    Refused,
    TableRequest,
    TableSummary,
    Unsubscribe,
    author_of,
    authors_of,
)
from backline_engine.scenarios.lessons import chapters_of
from backline_rules.content.manifest import ModManifest
from backline_rules.diagnostics import ContentError
from backline_server.accounts.accounts import Accounts
from backline_server.accounts.person import Person
from backline_server.hall.guest_limits import GuestLimits
from backline_server.limits.rate import RateLimits, WrongCodeLimit
from backline_server.store.errors import StoreRefused, refusing_store_errors
from backline_server.store.tables import Listing
from backline_server.store.uploads import Upload, UploadKey
from backline_server.tables import new_table, seat_rules
from backline_server.tables.handle import Handle
from backline_server.tables.journal import Entry, Rematch, Seating
from backline_server.tables.registry import NoSuchTable, Registry
from backline_server.tables.services import Services
from backline_server.tables.table import Table
from backline_server.tables.table_state import TableState
from backline_server.uploads.offers import Offers
from backline_server.user_text import one_line, quoted

OTHER_TABLES_LISTED = 50
PAST_GAMES_LISTED = 20


class HallParts(Protocol):
    """What a visitor needs of the hall."""

    catalogue: Catalogue
    offers: Offers
    services: Services
    registry: Registry
    accounts: Accounts
    guest_limits: GuestLimits
    wrong_codes: RateLimits


class Visitor:
    """Implements `backline_engine.protocol.Visitor`."""

    def __init__(self, hall: HallParts, person: Person, address: str) -> None:
        self.person = person
        self.address = address
        self.is_guest = person.is_guest
        self.is_local = person.is_local
        self.pace = hall.services.pace
        self._hall = hall
        self._wrong_codes = WrongCodeLimit(hall.wrong_codes, person, address)
        self._stored = hall.services.store.tables
        self._handles: set[Handle] = set()
        self._subscriptions: set[Unsubscribe] = set()

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        removals = {
            self._hall.services.lobbies.add(changed, self.person.id),
            self.person.subscribers.add(changed),
        }
        self._subscriptions |= removals

        def unsubscribe() -> None:
            self._subscriptions -= removals
            for remove in removals:
                remove()

        return unsubscribe

    def close(self) -> None:
        """Let go of every table. Seats are kept."""
        for handle in list(self._handles):
            handle.close()
        while self._subscriptions:
            self._subscriptions.pop()()

    def left(self, handle: Handle) -> None:
        self._handles.discard(handle)
        # A table that hit a fault of ours gets another chance when it is next read back.
        if handle.table.status != "stopped":
            self._hall.registry.keep(handle.table)

    def count_change(self) -> None:
        self._hall.services.change_limit.take(self.person, self.address)

    # The account

    @property
    def name(self) -> str:
        return self.person.name

    @property
    def preferences(self) -> Preferences:
        return self.person.preferences

    async def prefer(self, preferences: Preferences) -> None:
        self.count_change()
        await self._hall.accounts.prefer(self.person, preferences)

    async def mute(self, person: str, muted: bool) -> None:
        self.count_change()
        await self._hall.accounts.mute(self.person, person, muted)

    async def rename(self, name: str) -> None:
        self.count_change()
        await self._hall.accounts.rename(self.person, name)

    async def link_code(self) -> str:
        return self._hall.accounts.link_code(self.person)

    async def link(self, code: str) -> None:
        if self.is_guest:
            raise Refused("You came without an SSH key, so there is none to add.")
        self._wrong_codes.check()
        if (owner := self._hall.accounts.owner_of(code)) is None:
            raise self._wrong_codes.count(
                Refused("That link code is wrong, used or over ten minutes old.")
            )
        if owner.id == self.person.id:
            raise Refused("This key belongs to that account already. Use the code with the other.")
        self._hall.accounts.end_link(owner.id)
        await self._hall.services.shielded(self._become(owner))

    async def _become(self, owner: Person) -> None:
        with refusing_store_errors():
            own, theirs = [await self._stored.running_of(it.id) for it in (self.person, owner)]
        if shared := {it.code for it, _ in own} & {it.code for it, _ in theirs}:
            raise Refused(f"Both keys have a seat at table {min(shared)}. Finish that game first.")
        with refusing_store_errors():
            uploads = await self._hall.services.store.uploads.all()
        names = [it.key.folded_name for it in uploads if it.account in (self.person.id, owner.id)]
        if twice := [name for name in names if names.count(name) > 1]:
            raise Refused(f"Both keys have sent something called {twice[0]}. Withdraw one first.")
        for listing, _ in own:
            table = await self._hall.registry.find(listing.code)
            await table.arrange(
                partial(seat_rules.transfer_seats, giver=self.person.id, person=owner)
            )
        await self._hall.accounts.merge(self.person, owner)

    # What is on offer

    @property
    def games(self) -> tuple[Game, ...]:
        return self._hall.offers.games(self.person)

    @property
    def content_problems(self) -> list[str]:
        return [*map(str, self._hall.catalogue.problems.values())] if self.is_local else []

    def mods(self, game: str) -> Sequence[ModManifest]:
        return [mod for mod, _ in self._hall.offers.mods(self.person, game)]

    async def modded(self, game: str, mods: Sequence[str]) -> Game:
        return (await self._chosen(self.person, game, mods))[0]

    async def _chosen(
        self, person: Person | None, game: str, mods: Sequence[str]
    ) -> tuple[Game, Sequence[Upload]]:
        offers = self._hall.offers
        try:
            try:
                choice = offers.choose(person, game, mods)
            except NotOffered:
                # Uploads are loaded after the server has opened.
                with refusing_store_errors():
                    await offers.refresh()
                choice = offers.choose(person, game, mods)
            if not mods:
                return choice.game, choice.uploads
            # Each new combination is checked and compiled, which is real work.
            self.count_change()
            load = partial(load_game, [*choice.game.sources, *choice.mods])
            return await self._hall.services.rules_pool.run(load), choice.uploads
        except NotOffered as error:
            raise Refused(str(error)) from None
        except ContentError as error:
            cause = one_line(error.diagnostics[0].message)
            raise Refused(f"These mods do not work together: {cause}") from None

    def is_unlisted(self, game: Game) -> bool:
        return self._hall.offers.is_unlisted(game)

    def has_guide(self, game: str) -> bool:
        return self._hall.catalogue.has_guide(game)

    def learned(self, game: str) -> Sequence[str] | None:
        return self.person.learned.get(game)

    async def learn(self, game: str, chapter: str | None = None) -> None:
        await self._hall.accounts.learn(self.person, game, chapter)

    async def guide(self, game: str) -> Game | None:
        def load() -> Game | None:
            if guide := self._hall.catalogue.guide(game):
                with suppress(LookupError):
                    chapters_of(guide)
            return guide

        try:
            return await self._hall.services.rules_pool.run(load)
        except ContentError as error:
            cause = one_line(error.diagnostics[0].message)
            raise Refused(f"The guided game cannot be loaded: {cause}") from None

    # Tables

    async def tables(self) -> list[TableSummary]:
        with refusing_store_errors():
            own = await self._stored.running_of(self.person.id)
            for code, alias in list(self.person.aliases.items()):
                own += [it for it in await self._stored.running_of(alias) if it[0].code == code]
            own.sort(key=lambda seated: -seated[0].changed)
            own += await self._stored.past_of(self.person.id, 0, PAST_GAMES_LISTED)
            public = await self._stored.running(private=False, most=OTHER_TABLES_LISTED)
        codes = {listing.code for listing, _ in own}
        others = [_summary(listing, None) for listing in public if listing.code not in codes]
        return [_summary(listing, seat) for listing, seat in own] + others

    async def past_games(self, skip: int, most: int) -> list[TableSummary]:
        with refusing_store_errors():
            past = await self._stored.past_of(self.person.id, skip, most)
        return [_summary(listing, seat) for listing, seat in past]

    async def new(self, request: TableRequest) -> Handle:
        game, uploads = await self._chosen(self.person, request.game, request.mods)
        return await self.open(new_table.requested(game, request, self.person, uploads))

    async def open(self, plan: new_table.TablePlan) -> Handle:
        self.count_change()
        most = self._hall.services.limits.tables_per_address
        async with self.person.seat_lock:
            await self._require_room()
            with refusing_store_errors():
                if self.address and await self._stored.opened_from(self.address) >= most:
                    raise Refused(f"Your address has {most} unfinished tables, which is the limit.")
            table = await self._hall.registry.open(plan, self.address)
        return self._handle(table, watching=False)

    async def authors_at(self, code: str) -> Sequence[str]:
        current = (await self._find(code)).current
        is_seated = self.person.id_at(current.setup.code) in current.seating.people
        if is_seated or "-" in quoted(code) or current.status != "waiting":
            return ()
        is_own = all(account == self.person.id for account, _ in current.setup.settings.uploads)
        return () if is_own else authors_of(current.game)

    async def join(self, code: str) -> Handle:
        table = await self._find(code)
        if "-" in quoted(code):
            await self._show_ticket(table, quoted(code).upper())
        seating, is_over = table.current.seating, table.current.status in ("finished", "stopped")
        # Such as a past game that came with a linked key, and was played under its old account.
        if seating.start and is_over and self.person.id_at(table.code) not in seating.people:
            return self._handle(table, watching=True)
        await self._sit(table)
        return self._handle(table, watching=False)

    async def watch(self, code: str) -> Handle:
        return self._handle(await self._find(code), watching=True)

    async def rematch(self, old: Table, seat: int) -> Handle:
        current = old.current
        async with old.rematch_lock:
            if offer := old.current.seating.rematch:
                table = await self._hall.registry.find(offer.code)
                if table.status != "stopped":
                    holder = current.seating.seats[seat]
                    await self._sit(table, holder.label if holder else "")
                    return self._handle(table, watching=False)
            game = current.game
            uploads: Sequence[Upload] = ()
            if current.setup.settings.uploads:
                game, uploads = await self._as_now_sent(current)
            elif not game.opening:
                with suppress(Refused):
                    game = await self.modded(game.id, [mod.id for mod in game.program.mods])
            handle = await self.open(new_table.rematch(current, game, self.person, uploads))
            with suppress(Refused):
                await old.arrange(lambda _: [Rematch(seat, handle.table.code)])
            return handle

    async def _as_now_sent(self, current: TableState) -> tuple[Game, Sequence[Upload]]:
        """Whoever played an unlisted upload may play it again, but only while it is on offer."""
        with refusing_store_errors():
            await self._hall.offers.refresh()
        keys, names = iter(current.setup.settings.uploads), []
        for source in current.game.sources:
            if not author_of(source.name):
                names.append(source.name)
            elif offer := self._hall.offers.offer(UploadKey(*next(keys))):
                names.append(offer.upload.id)
            else:
                raise Refused(f"{source.name} is no longer on offer.")
        try:
            return await self._chosen(None, names[0], names[1:])
        except Refused:
            # The refusal would name everyone's unlisted uploads.
            raise Refused("This game and its mods are no longer on offer together.") from None

    async def _sit(self, table: Table, wanted: str = "") -> None:
        """Take an open seat, or one's own back from a bot."""

        def plan(seating: Seating) -> list[Entry]:
            if seats := seating.seats_of(self.person.id_at(table.code)):
                return seat_rules.come_back(seating, seats) if table.status == "playing" else []
            label = wanted if seat_rules.is_free(seating, wanted) else ""
            return seat_rules.sit(seating, table.current.game, table.code, self.person, label)

        seating = table.current.seating
        if not (own := seating.seats_of(self.person.id_at(table.code))):
            self.count_change()
            async with self.person.seat_lock:
                await self._require_room()
                async with self._hall.guest_limits.admitting(table, self.person, self.address):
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

    async def _find(self, text: str) -> Table:
        code = quoted(text).upper().partition("-")[0]
        with refusing_store_errors():
            exists = await self._stored.listing(code) is not None
        # Out of guesses, a visitor still reaches whatever their lobby lists, and learns no more.
        if self._wrong_codes.wait() and all(table.code != code for table in await self.tables()):
            self._wrong_codes.check()
        if not exists:
            raise self._wrong_codes.count(NoSuchTable(code))
        return await self._hall.registry.find(code)

    async def _require_room(self) -> None:
        most = self._hall.services.limits.tables_per_player
        with refusing_store_errors():
            if not self.is_local and len(await self._stored.running_of(self.person.id)) >= most:
                raise Refused(f"You have {most} unfinished tables, which is the limit.")

    def _handle(self, table: Table, *, watching: bool) -> Handle:
        handle = Handle(table, self, watching=watching)
        self._handles.add(handle)
        return handle


def _summary(listing: Listing, seat: int | None) -> TableSummary:
    """`seat` is the visitor's, if they have one."""
    results = tuple(Standing(seat, place, score) for seat, place, score in listing.results)
    # People who share a keyboard share an id, and the listing holds one seat for each id.
    is_only_person = seat is not None and len(listing.seats) == 1
    waits_for = (listing.waits_for, *listing.also_waits_for)
    place = next((it.place for it in results if it.seat == seat), None)
    return TableSummary(
        code=listing.code,
        game=listing.game,
        game_name=listing.game_name,
        status=listing.status,
        moves=listing.moves,
        labels=tuple(listing.labels),
        open_seats=listing.open_seats,
        yours=seat is not None,
        your_move=listing.waits_for is not None and (is_only_person or seat in waits_for),
        changed=listing.changed,
        mods=tuple(listing.mods),
        private=listing.private,
        clock=listing.clock,
        results=results,
        verdict=verdict_at(place, listing.verdict),
        forced=tuple(listing.forced),
        your_place=place,
        authors=tuple(listing.authors),
    )
