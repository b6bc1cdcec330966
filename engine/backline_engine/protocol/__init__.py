"""How screens talk to tables. The server implements it; screens get nothing else.

Every label, name and chat line here is a player's own text: free of control characters and of
bounded length, but never to be parsed as markup.

The names for tables are gathered here. Each further area is imported from its own module.
"""

from backline_engine.bots import DEFAULT_LEVEL
from backline_engine.protocol.common import (
    CHAT_LIMIT,
    LABEL_LIMIT,
    LONGEST_CLOCK,
    NOTE_LIMIT,
    SHORTEST_CLOCK,
    Options,
    Preferences,
    Refused,
    Status,
    Unsubscribe,
    author_of,
    authors_of,
    credited,
)
from backline_engine.protocol.lobby import TableRequest, TableSummary
from backline_engine.protocol.table import (
    Analysis,
    ChatLine,
    Notice,
    Seat,
    Snapshot,
    TableHandle,
    Workbench,
)
from backline_engine.protocol.visitor import Visitor

__all__ = [
    "CHAT_LIMIT",
    "DEFAULT_LEVEL",
    "LABEL_LIMIT",
    "LONGEST_CLOCK",
    "NOTE_LIMIT",
    "SHORTEST_CLOCK",
    "Analysis",
    "ChatLine",
    "Notice",
    "Options",
    "Preferences",
    "Refused",
    "Seat",
    "Snapshot",
    "Status",
    "TableHandle",
    "TableRequest",
    "TableSummary",
    "Unsubscribe",
    "Visitor",
    "Workbench",
    "author_of",
    "authors_of",
    "credited",
]
