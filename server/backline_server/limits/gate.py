"""Which connections get in, and what share of the server each then has."""

import ipaddress
from collections import Counter
from collections.abc import Callable
from typing import Protocol

from backline_server.clock import SYSTEM_CLOCK, Clock
from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.rate import RateLimit, RateLimits

BANNED = "Your address is banned from this server."
# However much a client has cost, it is heard this often, so that it is not taken for dead.
LONGEST_DELAY = 5


class Access(Protocol):
    """The host's word on who may come in."""

    def bans(self, address: str) -> bool: ...

    def allows(self, fingerprint: str | None) -> bool:
        """None stands for a guest."""


def origin_of(address: str) -> str:
    """What counts as one address. Whoever has an IPv6 address has the whole /64 around it."""
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv4Address):
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


class Gate:
    def __init__(self, limits: ClientLimits, access: Access, clock: Clock = SYSTEM_CLOCK) -> None:
        self.clock = clock
        self.access = access
        self.limits = limits
        self.inside: Counter[str] = Counter()
        self.elsewhere: Counter[str] = Counter()
        """What other processes last said that they have inside."""
        self.on_change: Callable[[], object] = lambda: None
        self._by_origin = RateLimits(lambda: self._rate_limit(limits.processor_per_address))

    def admit(self, address: str) -> str:
        """Why a connection from `address` is refused; or nothing, and it counts until `release`."""
        origin, most = origin_of(address), self.limits.connections_per_address
        if self.access.bans(address):
            return BANNED
        if self.inside.total() >= self.limits.connections:
            return f"The server is full, at {self.limits.connections} connections. Try again soon."
        if self.inside[origin] + self.elsewhere[origin] >= most:
            return f"Your address already has {most} connections, which is the limit."
        self.inside[origin] += 1
        self.on_change()
        return ""

    def release(self, address: str) -> None:
        self.inside -= Counter([origin_of(address)])
        self.on_change()

    def new_share(self, address: str) -> CpuShare:
        origin = origin_of(address)
        if origin not in self._by_origin:
            # A debt outlives its connections, or connecting again would clear it.
            self._by_origin.forget_full(keep=self.inside)
        own = self._rate_limit(self.limits.processor_per_connection)
        both = own, self._by_origin[origin]
        # A household that has the server to itself may as well use it.
        return CpuShare(
            lambda: both if len(self.inside) > (origin in self.inside) else (own,), self.clock
        )

    def _rate_limit(self, part: float) -> RateLimit:
        return RateLimit(
            part, part * self.limits.processor_burst_seconds, LONGEST_DELAY, self.clock
        )
