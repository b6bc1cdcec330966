"""A visitor's address for alerts, and waiting for their move."""

import asyncio
import math
import secrets
import unicodedata
from collections.abc import Mapping

from backline_engine.protocol import Refused
from backline_engine.protocol.alerts import CODE_DIGITS, Address, AlertStatus, Channel
from backline_server.alerts.addresses import mailbox_of, typed_address
from backline_server.alerts.errors import AddressRefused, NoAnswer, SendFailed
from backline_server.alerts.letters import code_letter
from backline_server.bus import Reconnected
from backline_server.hall.visitor.tables import TablesArea
from backline_server.store.alerts import TooManyCodes
from backline_server.store.errors import StoreError, refusing_store_errors
from backline_server.tables.messages import TableChanged
from backline_server.user_text import quoted

STORE_RETRY_SECONDS = 7.0
_TOO_MANY = {
    "mailbox": "That address has had too many codes.",
    "account": "You have asked for too many codes.",
    "origin": "Too many codes have been asked for from your network.",
}


class Alerts:
    """Implements `backline_engine.protocol.alerts.Alerts`."""

    def __init__(self, visit: TablesArea) -> None:
        self._visit, self._person = visit, visit.person
        self._services, self._courier = visit.hall.services, visit.hall.courier
        self._stored = self._services.store.alerts

    @property
    def channels(self) -> Mapping[Channel, str]:
        return self._courier.senders.channels

    @property
    def delay(self) -> float:
        return self._courier.delay

    async def status(self) -> AlertStatus:
        with refusing_store_errors():
            return await self._stored.status(self._person.id)

    async def send_code(self, channel: Channel, text: str) -> None:
        if self._person.is_guest:
            raise Refused("A guest has no account to keep an address. Connect with an SSH key.")
        if channel not in self.channels:
            raise Refused("The host has not set that up.")
        address = typed_address(channel, text)
        self._visit.count_change()
        if address == (await self.status()).confirmed:
            raise Refused("Your alerts go there already.")
        await self._services.shielded(self._send_code(address))

    async def _send_code(self, to: Address) -> None:
        letter_id, account = secrets.token_hex(12), self._person.id
        code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
        letter = code_letter(code, letter_id, self._services.ssh_command)
        with refusing_store_errors():
            try:
                origin = self._visit.address
                await self._stored.count_code(letter_id, account, mailbox_of(to), origin)
                await self._courier.senders.send(to, letter)
            except TooManyCodes as limit:
                hours = math.ceil(limit.wait / 3600)
                wait = f"Try again in {hours} hour{'s' * (hours != 1)}."
                raise Refused(f"{_TOO_MANY[limit.counted_by]} {wait}") from None
            except SendFailed as failure:
                if not isinstance(failure, NoAnswer):
                    await self._stored.note_code_unsent(letter_id)
                if isinstance(failure, AddressRefused):
                    raise Refused("The server would not send to that. Is it right?") from None
                raise Refused("The code could not be sent. Try later, or tell the host.") from None
            await self._stored.note_code_sent(letter_id, account, to, code)

    async def confirm(self, code: str) -> None:
        digits = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", quoted(code))))
        if len(digits) != CODE_DIGITS or not digits.isdecimal():
            raise Refused(f"The code is {CODE_DIGITS} digits.")
        self._visit.count_change()
        with refusing_store_errors():
            left = await self._stored.confirm(self._person.id, digits)
        if left == 0:
            raise Refused("That code is wrong or no longer works. Ask for a new one.")
        if left:
            raise Refused(f"That code is wrong. Tries left: {left}.")

    async def remove(self) -> None:
        self._visit.count_change()
        with refusing_store_errors():
            await self._stored.remove(self._person.id)

    async def wait(self, code: str = "") -> str:
        if self._person.is_guest:
            raise Refused(
                "You came without an SSH key, so the server cannot tell which tables are yours."
                " Make a key with ssh-keygen, and play with that."
            )
        code, changed, bus = quoted(code).upper(), asyncio.Event(), self._services.bus

        def table_changed(message: TableChanged) -> None:
            if self._person.id in message.people and code in ("", message.code):
                changed.set()

        unsubscribe = self._visit.until_closed(
            bus.subscribe(TableChanged, table_changed),
            bus.subscribe(Reconnected, lambda _: changed.set()),
            # A link code makes them another account, with its tables.
            self._person.subscribers.add(changed.set),
        )
        try:
            while True:
                changed.clear()
                try:
                    if found := await self._most_pressing(code):
                        return found
                except StoreError:
                    await self._services.clock.sleep(STORE_RETRY_SECONDS)
                else:
                    await changed.wait()
        finally:
            unsubscribe()

    async def _most_pressing(self, code: str) -> str:
        """The nearest clock comes first, then games with other people, then the longest wait."""
        own = [it for it in await self._visit.own_tables() if code in ("", it[0].code)]
        if code and not own:
            raise Refused(f"You have no seat in an unfinished game at table {code}.")
        ranked = [
            (table.deadline or math.inf, len(listing.seats) == 1, table.changed, table.code)
            for table, listing in own
            if table.your_move
        ]
        return min(ranked)[-1] if ranked else ""
