"""What is new in the feed, which is the log and the chat together."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import count

from backline_engine.messages import LogLine
from backline_engine.protocol import ChatLine, Notice, Snapshot

FeedEntry = LogLine | ChatLine | Notice


def new_entries(before: Sequence[FeedEntry], now: Sequence[FeedEntry]) -> list[FeedEntry]:
    """What the feed has gained. It can lose entries too, to an undo or a mute."""
    if now[: len(before)] == before:
        return [*now[len(before) :]]
    pairs = enumerate(zip(before, now, strict=False))
    differing = (at for at, (old, new) in pairs if old is not new and old != new)
    same = next(differing, min(len(before), len(now)))
    # A log that has let go of its oldest lines differs from the start, but shares the rest.
    shared = {*map(id, before[same:])} & {*map(id, now[same:])}
    lost, gained = ([it for it in feed[same:] if id(it) not in shared] for feed in (before, now))
    known, fresh = Counter(map(_wording, lost)), []
    for entry in gained:
        known[_wording(entry)] -= 1
        if known[_wording(entry)] < 0:
            fresh.append(entry)
    return fresh


def _wording(entry: FeedEntry) -> Hashable:
    return (entry.text, entry.only_for) if isinstance(entry, LogLine) else entry


def start_of_news(snapshot: Snapshot) -> int | None:
    """Where the lines begin that were written after the viewer's last whole turn.

    The table says where, if they were away or a bot has played for them.
    """
    if snapshot.news_from is not None:
        return snapshot.news_from if snapshot.news_from < len(snapshot.feed) else None
    seat, view = snapshot.seat, snapshot.view
    if seat is None or view is None or snapshot.status != "playing":
        return None
    first = None
    for at, entry in zip(count(len(snapshot.feed) - 1, -1), reversed(snapshot.feed)):
        if type(entry) is LogLine:
            if entry.turn_seat != seat:
                first = at
            elif first is not None:
                return first
            elif (entry.turn, seat) != (view.turn, view.turn_seat):
                return None
    return None
