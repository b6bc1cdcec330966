"""What an author may do: send, withdraw, and fetch the games that were played."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from backline_engine.catalogue import NotOffered
from backline_engine.protocol import Refused
from backline_rules.content.sources import Source
from backline_rules.diagnostics import listed
from backline_server.accounts.person import Person
from backline_server.limits.rate import PlayerRateLimit
from backline_server.store.errors import refusing_store_errors
from backline_server.store.tables import SavedTable
from backline_server.store.uploads import Note, Upload, UploadKey
from backline_server.tables.services import Services
from backline_server.uploads import checking
from backline_server.uploads.offers import Offer, Offers
from backline_server.uploads.records import record_for_author
from backline_server.user_text import one_line, quoted

log = logging.getLogger(__name__)

RECORDS_FETCHED = 1000
NEEDS_KEY = "That takes an account, and you came without an SSH key. Make one with ssh-keygen."


class Receipt(NamedTuple):
    offer: Offer
    is_changed: bool
    was_listed: bool
    warnings: list[str]


class Authors:
    """Each method raises `Refused`."""

    def __init__(self, offers: Offers, services: Services) -> None:
        limits = services.limits
        self.rate_limit = PlayerRateLimit(
            "sends and fetches",
            limits.sends_per_minute,
            limits.send_burst,
            services.clock,
            services.bus,
        )
        self._offers = offers
        self._services = services
        self._stored = services.store.uploads
        self._sending: dict[str, str] = {}
        """The address of each account that has an upload under way."""
        self._checking = asyncio.Lock()

    async def send(
        self, person: Person, address: str, receive: Callable[[], Awaitable[bytes]]
    ) -> Receipt:
        await self._require_leave(person)
        if (account := person.id) in self._sending:
            raise Refused("Another upload of yours is still being checked.")
        most = self._services.limits.sends_at_once_per_address
        if [*self._sending.values()].count(address) >= most:
            raise Refused(f"Your address has {most} uploads under way. Try again in a moment.")
        self.rate_limit.take(person, address)
        self._sending[account] = address
        try:
            data = await receive()
            source = await self._services.rules_pool.run(partial(checking.source_in, data))
            return await self._take(person, source)
        finally:
            del self._sending[account]

    async def uploads(self, person: Person) -> list[tuple[Upload, Offer | None]]:
        if person.is_guest:
            raise Refused(NEEDS_KEY)
        with refusing_store_errors():
            await self._offers.refresh()
            own = [it for it in await self._stored.all() if it.account == person.id]
        return [(it, self._offers.offer(it.key)) for it in own]

    async def withdraw(self, person: Person, name: str) -> Upload:
        upload = await self._named(person, name)
        with refusing_store_errors():
            await self._stored.remove(upload.key)
            await self._offers.refresh()
        log.info("%r is withdrawn", upload.id)
        return upload

    async def records(
        self, person: Person, address: str, name: str
    ) -> AsyncIterator[tuple[dict[str, Any], list[str]]]:
        """Of the tables that are over, latest first, each with its sources' digests.

        They outlast a withdrawal.
        """
        self.rate_limit.take(person, address)
        with refusing_store_errors():
            codes = await self._stored.ended_tables(_key(person, name), RECORDS_FETCHED)
            if not codes:
                await self._named(person, name)
            for code in codes:
                saved = await self._services.store.tables.load(code)
                assert saved
                make = partial(_with_digests, saved, await self._stored.notes(code))
                try:
                    record, digests = await self._services.rules_pool.run(make)
                except (LookupError, TypeError, ValueError) as error:
                    log.warning("Table %s cannot be read back: %s", code, type(error).__name__)
                    continue
                if record:
                    yield record, digests

    async def _require_leave(self, person: Person) -> None:
        if self._offers.senders == "nobody":
            raise Refused(
                "This server takes no games or mods from players. Its host can change that, with"
                " the setting called uploads."
            )
        if person.is_guest:
            raise Refused(NEEDS_KEY)
        with refusing_store_errors():
            is_named = await self._services.store.accounts.may_send(person.id)
        if not self._offers.allows(is_named=is_named):
            raise Refused(
                "This server takes games and mods only from players whom its host has named."
                f" Ask the host to allow your account, {person.name}."
            )

    async def _take(self, person: Person, source: Source) -> Receipt:
        def game_named(name: str) -> Source:
            try:
                return self._offers.game_for_mod(person.id, name).sources[0]
            except NotOffered as error:
                raise Refused(one_line(str(error)[:300])) from None

        limits, key = self._services.limits, UploadKey(person.id, source.name.casefold())
        each, in_all = limits.uploads_per_player, limits.uploads_in_all
        with refusing_store_errors():
            await self._stored.require_room(key, each=each, in_all=in_all)
            await self._offers.refresh()
            before = self._offers.offer(key)
            async with self._checking:
                as_offered = replace(source, name=f"{person.name}/{source.name}")
                verdict = await checking.check(as_offered, game_named, limits)
            await self._stored.put(person.id, source, verdict.game, each=each, in_all=in_all)
            await self._offers.refresh()
        if not (offer := self._offers.offer(key)):
            raise Refused("The host has just stopped offering it.")
        log.info("%r is sent, as version %d", offer.upload.id, offer.upload.version)
        is_changed = not before or before.upload.digest != offer.upload.digest
        return Receipt(offer, is_changed, bool(before and before.upload.listed), verdict.warnings)

    async def _named(self, person: Person, name: str) -> Upload:
        own = {it.key: it for it, _ in await self.uploads(person)}
        if upload := own.get(_key(person, name)):
            return upload
        names = listed((it.name for it in own.values()), "and")
        raise Refused(
            f'Nothing of yours here is called "{quoted(name)}". As {person.name}, you have {names}.'
        )


def _with_digests(saved: SavedTable, notes: list[Note]) -> tuple[dict[str, Any] | None, list[str]]:
    return record_for_author(saved, notes), [source.digest for source in saved.setup.sources]


def _key(person: Person, name: str) -> UploadKey:
    folded = one_line(name).casefold()
    return UploadKey(person.id, folded.removeprefix(f"{person.name.casefold()}/"))
