"""The servers that a host has named for alerts. None has a default."""

from dataclasses import dataclass, field
from typing import Literal

Security = Literal["starttls", "tls", "none"]


@dataclass(frozen=True)
class EmailSettings:
    server: str
    port: int
    sender: str
    security: Security = "starttls"
    user: str = ""
    password: str = field(default="", repr=False)


@dataclass(frozen=True)
class NtfySettings:
    url: str
    token: str = field(default="", repr=False)


@dataclass(frozen=True)
class AlertSettings:
    delay_minutes: float = 5
    email: EmailSettings | None = None
    ntfy: NtfySettings | None = None


NO_ALERTS = AlertSettings()
