"""What a player has yet to see of the log. Places in it are counts of public lines."""

from collections.abc import Sequence
from typing import NamedTuple

from backline_engine.messages import LogLine
from backline_server.tables.table_state import TableState


class News(NamedTuple):
    since: int
    has_returned: bool
    bot_has_played: bool


class Unseen:
    """For one stay at a table. The seat is asked for afresh, as seats turn at the start."""

    def __init__(self, current: TableState, looked: int | None, seats: Sequence[int]) -> None:
        """`looked` is how far the player had seen when they last left."""
        self._arrived_at = current.public_lines
        self._chose_at = current.seating.chose_at
        self._missed_from: int | None = None
        for seat in seats[:1]:
            # A server that stops notes no leaving, but whoever chose a move had seen up to it.
            known = [it for it in (looked, _last_choice(current, seat)) if it is not None]
            since = max(known, default=_first_by_bot(current, seat, 0))
            if since is not None and since < self._arrived_at:
                self._missed_from = since

    def news(self, current: TableState, seat: int) -> News | None:
        """What they missed, until they next choose a move; or else a bot's turns for them."""
        has_chosen = current.seating.chose_at.get(seat) != self._chose_at.get(seat)
        if (since := self._missed_from) is not None and not has_chosen:
            return News(since, True, _first_by_bot(current, seat, since) is not None)
        if not current.stand_in_lines:
            return None
        since = _last_choice(current, seat) or 0
        return None if _first_by_bot(current, seat, since) is None else News(since, False, True)

    def seen(self, current: TableState, seat: int) -> int:
        """On leaving. One whom a bot has played for was not looking, though the table was open."""
        by_bot = _first_by_bot(
            current, seat, max(_last_choice(current, seat) or 0, self._arrived_at)
        )
        return current.public_lines if by_bot is None else by_bot


def _last_choice(current: TableState, seat: int) -> int | None:
    moves = current.seating.chose_at.get(seat)
    lines = current.seating.moves[moves - 1].lines if moves else ()
    return lines[1] if lines else None


def _first_by_bot(current: TableState, seat: int, since: int) -> int | None:
    own = (it for it in current.stand_in_lines if it.seat == seat)
    return next((it.first for it in own if it.end > since), None)


def place_in(feed: Sequence[object], written: int, lines: int) -> int:
    """The index just after the first `lines` public lines, of the `written` that there are."""
    for at in reversed(range(len(feed))):
        if isinstance(entry := feed[at], LogLine) and entry.only_for is None:
            if written <= lines:
                return at + 1
            written -= 1
    return 0
