"""What waits for a player beyond the screen that they are looking at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from backline_engine.protocol.common import Unsubscribe
from backline_engine.protocol.lobby import TableSummary
from backline_engine.protocol.table import TableHandle


@dataclass(frozen=True)
class InboxItem:
    key: str
    """The same for as long as it is the same turn, invitation or news."""
    kind: Literal["turn", "invitation", "news"]
    code: str = ""
    """The table that it leads to. News may lead nowhere."""
    table: TableSummary | None = None
    """For a turn or an invitation."""
    sender: str = ""
    text: str = ""
    """For news, a sentence."""
    is_known: bool = False
    """Whether the player has walked away from this very turn, and needs no bell for it."""
    is_hidden: bool = False
    """Whether the banner leaves it out."""


class Inbox(Protocol):
    """Whatever is awaited may raise `Refused`."""

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        """Keep `items` current, and call `changed` when they change. It runs in another task."""

    async def refresh(self) -> None:
        """Read `items` now."""

    def items(self) -> Sequence[InboxItem]:
        """The most pressing first. The turn at a table that the visitor has open is left out."""

    def dismiss(self, item: InboxItem) -> None:
        """News is dropped. A turn or an invitation is hidden."""

    async def accept(self, code: str) -> TableHandle:
        """Sit down as `Visitor.join` does, and tell whoever invited the visitor."""

    async def decline(self, code: str, *, mute: bool = False) -> None: ...
