"""Finds the turns that have waited long enough, and sends their alerts.

It looks in the store now and then, and listens to nothing. So a move costs no more for it, and
neither a missed message nor a crash can hide a turn.
"""

import asyncio
import logging
from collections.abc import Sequence

from backline_engine.protocol.alerts import Channel
from backline_server.alerts.errors import AddressRefused, SendFailed
from backline_server.alerts.letters import turn_letter
from backline_server.alerts.sending import Senders
from backline_server.alerts.settings import AlertSettings
from backline_server.store.alerts import Turn
from backline_server.store.errors import StoreError
from backline_server.tables.services import Services

log = logging.getLogger(__name__)

LOOK_SECONDS = 15.0
RETRY_SECONDS = (60, 300, 1800)
"""The waits between tries. Each is longer than a try can take, so it is the claim's lease too."""


class Courier:
    def __init__(self, services: Services, settings: AlertSettings) -> None:
        self.senders = Senders(settings)
        self.delay = settings.delay_minutes * 60
        self._services, self._stored = services, services.store.alerts
        self._unrecorded: list[Turn] = []
        """Alerts that are done with, though the store has not taken that yet."""

    def start(self) -> None:
        if self.senders.channels:
            self._services.in_background(self._keep_looking())

    async def look(self) -> None:
        """Raises the store's errors."""
        await self._record_done()
        presence, channels = self._services.presence, self.senders.channels
        due = await self._stored.review(self.delay, lambda account: bool(presence.of(account)))
        sending = (self._send_all(channel, due) for channel in channels)
        for outcome in await asyncio.gather(*sending, return_exceptions=True):
            if outcome:
                raise outcome

    async def _keep_looking(self) -> None:
        while True:
            # Sleeping first gives presence time to learn who is on the other processes.
            await self._services.clock.sleep(LOOK_SECONDS)
            try:
                await self.look()
            except StoreError as error:
                log.debug("Alerts wait for the store: %s", error)
            except Exception:
                if not self._services.closing:
                    log.exception("Alerts failed, and will be tried again")

    async def _send_all(self, channel: Channel, due: Sequence[Turn]) -> None:
        for turn in due:
            if turn.address.channel != channel or self._services.presence.of(turn.account):
                continue
            # Shielded, so that a server which is stopping still notes what it has sent.
            if not await self._services.shielded(self._send(turn)):
                # The rest keep their tries, and a hanging server costs one wait and not many.
                return

    async def _send(self, turn: Turn) -> bool:
        """False if the sender is failing."""
        wait = RETRY_SECONDS[turn.tries] if turn.tries < len(RETRY_SECONDS) else None
        if not await self._stored.claim(turn, again_after=wait):
            return True
        letter = turn_letter(turn, self._services.ssh_command, self._services.web_url)
        try:
            await self.senders.send(turn.address, letter)
        except AddressRefused:
            pass
        except SendFailed:
            return False
        self._unrecorded.append(turn)
        await self._record_done()
        return True

    async def _record_done(self) -> None:
        if done := [*self._unrecorded]:
            await self._stored.finish(done)
            self._unrecorded = [it for it in self._unrecorded if it not in done]
