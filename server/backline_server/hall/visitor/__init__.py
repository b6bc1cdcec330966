"""One connection's way into the hall.

The account, the games and the tables depend on one another, and are the visitor's own methods.
Each further area is an attribute, made from the `Visit`.
"""

from collections.abc import Callable
from functools import cached_property

from backline_engine.protocol import Unsubscribe
from backline_server.bus import Reconnected
from backline_server.hall.visitor.alerts import Alerts
from backline_server.hall.visitor.inbox import Inbox
from backline_server.hall.visitor.people import People
from backline_server.hall.visitor.ratings import Ratings
from backline_server.hall.visitor.rematch import RematchArea
from backline_server.tables.messages import ChatChanged, OffersChanged, TableChanged


class Visitor(RematchArea):
    """Implements `backline_engine.protocol.Visitor`."""

    @cached_property
    def alerts(self) -> Alerts:
        return Alerts(self)

    @cached_property
    def people(self) -> People:
        return People(self)

    @cached_property
    def inbox(self) -> Inbox:
        return Inbox(self)

    @cached_property
    def ratings(self) -> Ratings:
        return Ratings(self)

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        def table_changed(message: TableChanged) -> None:
            if message.seating_changed or not self.person.ids.isdisjoint(message.people):
                changed()

        def chat_changed(message: ChatChanged) -> None:
            if not self.person.ids.isdisjoint(message.people):
                changed()

        bus = self.hall.services.bus
        return self.until_closed(
            bus.subscribe(TableChanged, table_changed),
            bus.subscribe(ChatChanged, chat_changed),
            bus.subscribe(OffersChanged, lambda _: changed()),
            bus.subscribe(Reconnected, lambda _: changed()),
            self.person.subscribers.add(changed),
        )
