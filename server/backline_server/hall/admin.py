"""What the host of a server may do. Each method raises `Refused` or `StoreError`."""

import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial
from ipaddress import IPv4Network, IPv6Network, ip_network

from backline_engine.protocol import Refused
from backline_server.hall.messages import InvitationsChanged, LobbyChatChanged
from backline_server.hall.rated_tables import Rebuilt, rebuild_ratings
from backline_server.store.accounts import Account
from backline_server.store.errors import Conflict
from backline_server.store.tables import Listing
from backline_server.store.uploads import Upload
from backline_server.tables import seat_rules
from backline_server.tables.journal import Entry, StandIn
from backline_server.tables.registry import Registry
from backline_server.tables.seating import Seating
from backline_server.tables.services import Services
from backline_server.uploads.offers import Offers
from backline_server.user_text import one_line, quoted

log = logging.getLogger(__name__)


class Admin:
    def __init__(self, services: Services, registry: Registry, offers: Offers) -> None:
        self._offers = offers
        self._store, self._bus = services.store, services.bus
        self._registry = registry

    async def tables(self) -> list[Listing]:
        """Every unfinished table, private ones included, latest first."""
        return await self._store.tables.running(private=True)

    async def close_table(self, code: str) -> None:
        await self._registry.close(quoted(code).upper(), "The server's host closed this table.")

    async def rebuild_ratings(self) -> Rebuilt:
        return await rebuild_ratings(self._store, self._registry)

    async def accounts(self) -> list[Account]:
        return await self._store.accounts.all()

    async def set_banned(self, name: str, banned: bool) -> Account:
        """A ban frees the player's seats at waiting tables, and has bots play their others."""
        account = await self._named(name)
        await self._store.accounts.set_banned(account.id, banned)
        seated = await self._store.tables.running_of(account.id) if banned else []
        log.info("%r is %s", account.name, "banned" if banned else "no longer banned")
        self._bus.publish(LobbyChatChanged())
        for listing, _ in seated:
            # A table that cannot be read back keeps nobody waiting.
            with suppress(Refused):
                table = await self._registry.find(listing.code)
                await table.arrange(partial(_unseat, account.id))
        await self._offers.changed()
        return replace(account, banned=banned)

    async def silence(self, network: IPv4Network | IPv6Network) -> None:
        """Take away the lobby chat and the invitations that came from a banned address."""

        def is_banned(origin: str) -> bool:
            return (own := ip_network(origin)).version == network.version and own.overlaps(network)

        await self._store.lobby_chat.remove_from(is_banned)
        self._bus.publish(LobbyChatChanged())
        for recipient in await self._store.invitations.remove_from(is_banned):
            self._bus.publish(InvitationsChanged((recipient,)))

    async def replace_key(self, name: str, fingerprint: str) -> Account:
        """For a lost or stolen key: the account's other keys stop working."""
        account = await self._named(name)
        try:
            account = await self._store.accounts.replace_keys(account.id, fingerprint)
        except Conflict as conflict:
            raise Refused(f"{conflict} Ask for a key that is new.") from None
        log.info("%r has been given a new key", account.name)
        return account

    async def senders(self) -> list[str]:
        return await self._store.accounts.senders()

    async def set_may_send(self, name: str, allowed: bool) -> Account:
        account = await self._named(name)
        await self._store.accounts.set_may_send(account.id, allowed)
        log.info("%r is %s to send", account.name, "allowed" if allowed else "no longer allowed")
        await self._offers.changed()
        return account

    async def uploads(self) -> list[Upload]:
        return await self._store.uploads.all()

    async def set_listed(self, name: str, listed: bool) -> Upload:
        upload = await self._upload_named(name)
        await self._store.uploads.set_listed(upload.key, listed)
        log.info("%r is %s", upload.id, "listed" if listed else "unlisted")
        await self._offers.changed()
        return upload

    async def remove_upload(self, name: str) -> Upload:
        upload = await self._upload_named(name)
        await self._store.uploads.remove(upload.key)
        log.info("%r is removed", upload.id)
        await self._offers.changed()
        return upload

    async def _upload_named(self, name: str) -> Upload:
        for upload in await self.uploads():
            if upload.id.casefold() == one_line(name).casefold():
                return upload
        raise Refused(
            f'No upload is called "{quoted(name)}". Give it as AUTHOR/NAME, from `list uploads`.'
        )

    async def _named(self, name: str) -> Account:
        account = await self._store.accounts.named(name)
        if account is None:
            raise Refused(
                f'No player is called "{quoted(name)}". Guests have no account;'
                " they are banned by --address."
            )
        return account


def _unseat(person: str, seating: Seating) -> list[Entry]:
    seats = seating.seats_of(person)
    if not seating.start:
        return seat_rules.vacate(seating, seats)
    return [StandIn(seat, "banned") for seat in seats if not seating.left_to_bot(seat)]
