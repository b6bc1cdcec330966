"""What every area of a visitor starts from."""

from typing import Protocol

from backline_engine.catalogue import Catalogue
from backline_engine.protocol import (
    Unsubscribe,
)
from backline_server.accounts.accounts import Accounts
from backline_server.accounts.person import Person
from backline_server.alerts.courier import Courier
from backline_server.hall.guest_limits import GuestLimits
from backline_server.hall.lobby import Lobby
from backline_server.limits.rate import ActionLimits, WrongCodeLimit
from backline_server.tables.registry import Registry
from backline_server.tables.services import Services
from backline_server.uploads.offers import Offers


class HallParts(Protocol):
    """What a visitor needs of the hall."""

    catalogue: Catalogue
    offers: Offers
    services: Services
    registry: Registry
    accounts: Accounts
    courier: Courier
    guest_limits: GuestLimits
    lobby: Lobby
    wrong_codes: ActionLimits


class Visit:
    """Who has come, and from where."""

    def __init__(self, hall: HallParts, person: Person, address: str) -> None:
        self.hall = hall
        self.person = person
        self.address = address
        self.is_local = person.is_local
        self.pace = hall.services.pace
        self._wrong_codes = WrongCodeLimit(hall.wrong_codes, person, address)
        self._stored = hall.services.store.tables
        self._subscriptions: set[Unsubscribe] = set()

    @property
    def is_guest(self) -> bool:
        return self.person.is_guest

    def until_closed(self, *removals: Unsubscribe) -> Unsubscribe:
        """Call `removals` when the visit ends, or sooner if the result is called."""

        def remove_all() -> None:
            if remove_all in self._subscriptions:
                self._subscriptions.remove(remove_all)
                for remove in removals:
                    remove()

        self._subscriptions.add(remove_all)
        return remove_all

    def close(self) -> None:
        for unsubscribe in list(self._subscriptions):
            unsubscribe()

    def count_change(self) -> None:
        self.hall.services.change_limit.take(self.person, self.address)
