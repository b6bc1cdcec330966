"""A rate limit that allows bursts, and the hall's uses of it."""

import math
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

from backline_engine.protocol import Refused
from backline_server.accounts.person import Person
from backline_server.bus import Bus, Message
from backline_server.clock import SYSTEM_CLOCK, Clock

# Keys cost nothing to make, so an address is limited too: to what this many people may do.
PEOPLE_AT_AN_ADDRESS = 20


@dataclass
class RateLimit:
    per_second: float
    burst: float
    longest_wait: float = math.inf
    clock: Clock = SYSTEM_CLOCK

    def __post_init__(self) -> None:
        self._left, self._counted_at = self.burst, self.clock.monotonic()

    @property
    def is_full(self) -> bool:
        self.spend(0)
        return self._left >= self.burst

    def spend(self, amount: float) -> float:
        """Use `amount`, and return the seconds to wait before using more."""
        now = self.clock.monotonic()
        saved = min(self.burst, self._left + (now - self._counted_at) * self.per_second)
        self._left = max(saved - amount, -self.longest_wait * self.per_second)
        self._counted_at = now
        return max(0, -self._left / self.per_second)


class RateLimits(defaultdict[str, RateLimit]):
    """One for each person or address, made on first use."""

    def forget_full(self, keep: Container[str] = ()) -> None:
        for key in [key for key, limit in self.items() if key not in keep and limit.is_full]:
            del self[key]


@dataclass(frozen=True)
class ActionCounted(Message):
    limit: str
    key: str


class ActionLimits(RateLimits):
    """Every process counts every action, wherever it was taken."""

    def __init__(self, name: str, per_minute: float, burst: int, clock: Clock, bus: Bus) -> None:
        # An action is allowed while there is no debt, so the last of a burst is on credit.
        super().__init__(lambda: RateLimit(per_minute / 60, burst - 1, clock=clock))
        self._name, self._bus = name, bus
        bus.subscribe(ActionCounted, lambda it: it.limit == name and self[it.key].spend(1))

    def wait(self, key: str) -> float:
        return self[key].spend(0)

    def count(self, key: str) -> None:
        self[key].spend(1)
        self._bus.tell_others(ActionCounted(self._name, key))


class PlayerRateLimit:
    """A rate for each person, and a larger one for each address."""

    def __init__(self, what: str, per_minute: float, burst: int, clock: Clock, bus: Bus) -> None:
        self._refusal = f"That is too fast: the limit is {per_minute:g} {what} a minute."
        self._people, self._addresses = (
            ActionLimits(f"{what} of {n}", per_minute * n, burst * n, clock, bus)
            for n in (1, PEOPLE_AT_AN_ADDRESS)
        )

    def take(self, person: Person, address: str) -> None:
        if person.is_local:
            return
        if self._people.wait(person.id) or (address and self._addresses.wait(address)):
            raise Refused(self._refusal)
        self._people.count(person.id)
        self._addresses.count(address)

    def forget_full(self) -> None:
        self._people.forget_full()
        self._addresses.forget_full()


@dataclass
class WrongCodeLimit:
    """How often one visitor may guess at a table's code, a ticket or a link code."""

    limits: ActionLimits
    person: Person
    address: str

    def wait(self) -> float:
        return 0 if self.person.is_local else self.limits.wait(self.address or self.person.id)

    def check(self) -> None:
        if wait := self.wait():
            raise Refused(f"Too many wrong codes. Try again in {math.ceil(wait)} seconds.")

    def count(self, refusal: Refused) -> Refused:
        self.limits.count(self.address or self.person.id)
        return refusal
