"""Hands a letter to the right sender, and tells the host when one fails."""

import asyncio
import logging
import os
import socket
import ssl
from typing import Protocol

from backline_engine.protocol.alerts import Address, Channel
from backline_server.alerts.errors import AddressRefused, NoAnswer, SendFailed
from backline_server.alerts.letters import Letter
from backline_server.alerts.settings import AlertSettings

log = logging.getLogger(__name__)

SEND_SECONDS = 10.0


class Sender(Protocol):
    shown_as: str
    """What a player needs to know of it."""

    async def send(self, to: str, letter: Letter) -> None:
        """Raises `SendFailed`, or whatever the network does."""


class Senders:
    def __init__(self, settings: AlertSettings) -> None:
        self._senders: dict[Channel, Sender] = {}
        self._failing: set[Channel] = set()
        self._refusing: set[Channel] = set()
        # A library is loaded only if the host has a use for it.
        if settings.email:
            from backline_server.alerts.smtp import SmtpSender

            self._senders["email"] = SmtpSender(settings.email)
        if settings.ntfy:
            from backline_server.alerts.ntfy import NtfySender

            self._senders["ntfy"] = NtfySender(settings.ntfy)
        self.channels = {channel: it.shown_as for channel, it in self._senders.items()}

    async def send(self, to: Address, letter: Letter) -> None:
        """Raises `SendFailed`. The host is told once, until the sender has worked again."""
        channel = to.channel
        try:
            await self._try(to, letter)
        except AddressRefused as error:
            if channel not in self._refusing:
                self._refusing.add(channel)
                log.warning("An alert by %s was not sent: %s. This is said once.", channel, error)
            raise
        except SendFailed as error:
            if channel not in self._failing:
                self._failing.add(channel)
                log.warning("Alerts by %s are failing: %s.", channel, error)
            raise
        if channel in self._failing:
            self._failing.remove(channel)
            log.info("Alerts by %s work again.", channel)

    async def _try(self, to: Address, letter: Letter) -> None:
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await self._senders[to.channel].send(to.text, letter)
        except SendFailed:
            raise
        except TimeoutError:
            raise NoAnswer(f"the server gave no answer in {SEND_SECONDS:g} s") from None
        except Exception as error:
            raise SendFailed(_cause(error)) from None


def _cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    match error:
        case ssl.SSLCertVerificationError():
            return f"the server's certificate is not trusted ({error.verify_message})"
        case ssl.SSLError():
            return f"TLS could not be agreed ({error.reason})"
        case socket.gaierror():
            return "the server's name was not found"
        case OSError(errno=int(number)):
            return f"the server could not be reached ({os.strerror(number)})"
    return f"the exchange with the server broke off ({type(error).__name__})"
