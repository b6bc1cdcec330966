"""What one player may cost the hall."""

import time
from dataclasses import dataclass

from backline_engine.protocol import Refused
from backline_server.accounts.people import Person

# Keys cost nothing to make, so an address is limited too: to what this many people may do.
PEOPLE_AT_AN_ADDRESS = 20


@dataclass(frozen=True)
class HallLimits:
    tables_per_player: int = 20
    """Unfinished tables at which one player has a seat."""
    tables_per_address: int = 100
    """Unfinished tables opened from one address."""
    guest_seats_per_address: int = 16
    """Seats that guests from one address hold at public tables that they joined."""
    chat_lines_per_minute: float = 20
    chat_burst: int = 8
    changes_per_minute: float = 120
    """Whatever else is written at a player's word, moves aside: tables, seats, names, undos."""
    change_burst: int = 60
    wrong_codes_per_minute: float = 2
    """Table codes, tickets and link codes that fit nothing, from one address."""
    wrong_code_burst: int = 10
    idle_seconds: float = 60
    """How long a table stays in memory with nobody at it."""
    close_after_days: float = 30
    """How long an unfinished table may go unchanged while the server is up."""
    bot_processes: int = 2
    """For hard bots and hints; the other bots have as many again."""


class Throttle:
    """Allows each key a burst, and after it a steady rate."""

    def __init__(self, per_minute: float, burst: int) -> None:
        self._interval = 60 / per_minute
        self._slack = self._interval * (burst - 1)
        self._rested_at: dict[str, float] = {}

    def wait(self, key: str) -> float:
        """The seconds until `key` may act."""
        return max(self._rested_at.get(key, 0) - self._slack - time.monotonic(), 0)

    def spend(self, key: str) -> None:
        start = max(self._rested_at.get(key, 0), time.monotonic())
        self._rested_at[key] = start + self._interval

    def forget_the_rested(self) -> None:
        now = time.monotonic()
        self._rested_at = {key: at for key, at in self._rested_at.items() if at > now}


class Ration:
    """A rate for each person, and a larger one for each address."""

    def __init__(self, what: str, per_minute: float, burst: int) -> None:
        self._refusal = f"That is too fast: the limit is {per_minute:g} {what} a minute."
        self._people = Throttle(per_minute, burst)
        self._addresses = Throttle(per_minute * PEOPLE_AT_AN_ADDRESS, burst * PEOPLE_AT_AN_ADDRESS)

    def take(self, person: Person, address: str) -> None:
        if person.is_local:
            return
        if self._people.wait(person.id) or (address and self._addresses.wait(address)):
            raise Refused(self._refusal)
        self._people.spend(person.id)
        self._addresses.spend(address)

    def forget_the_rested(self) -> None:
        self._people.forget_the_rested()
        self._addresses.forget_the_rested()
