"""How a player who is not connected hears that it is their move."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

Channel = Literal["email", "ntfy"]

ADDRESS_LIMIT = 254
CODE_DIGITS = 6


class Address(NamedTuple):
    channel: Channel
    text: str
    """An e-mail address, or a topic on the host's ntfy server."""


@dataclass(frozen=True)
class AlertStatus:
    confirmed: Address | None = None
    """Where alerts go."""
    unconfirmed: Address | None = None
    """Where a code that still works has been sent."""


class Alerts(Protocol):
    """Whatever is awaited may raise `Refused`."""

    @property
    def channels(self) -> Mapping[Channel, str]:
        """Those that the host has set up: the address that mail is from, and the ntfy server."""

    @property
    def delay(self) -> float:
        """The seconds for which a turn waits before its alert."""

    async def status(self) -> AlertStatus: ...

    async def send_code(self, channel: Channel, text: str) -> None:
        """A confirmed address stays in use until this one is confirmed."""

    async def confirm(self, code: str) -> None: ...

    async def remove(self) -> None:
        """Forget the address, and any code."""

    async def wait(self, code: str = "") -> str:
        """The code of a table where it is the visitor's move, once there is one. With `code`,
        only that table counts."""
