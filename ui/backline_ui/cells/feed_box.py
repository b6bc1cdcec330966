"""The log and the chat, as lines. A thread in a player's colour joins the lines of a turn."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from backline_engine.messages import LogLine
from backline_engine.protocol import ChatLine, Notice, Snapshot
from backline_rules.text import Text
from backline_ui.cells.boxes import Area, Block, boxed
from backline_ui.cells.fitting import wrap
from backline_ui.cells.footer import pressing
from backline_ui.presenting import lines as ln
from backline_ui.presenting.feed import FeedEntry, start_of_news
from backline_ui.presenting.lines import Line, seat_ink

FEED_TITLE = ln.words("Log and chat")
NEWS_TAG = "news"
_UNWRAPPED = 1000
_FOOT_MARGIN = 7


def feed_box(area: Area, snapshot: Snapshot) -> Block:
    lines = latest_lines(snapshot, area.inner_width, area.inner_height)
    more: Line = ()
    if (
        _news_rule(area.inner_width, snapshot.has_returned) not in lines
        and start_of_news(snapshot) is not None
    ):
        more = pressing("l", ln.words("l", "accent") + ln.words(" more news", "grey"))
    # A guest whose connection drops has no other way back, so the ticket is always in view.
    foot = _way_back(snapshot.ticket, area.width - _FOOT_MARGIN) if snapshot.ticket else more
    return boxed(area, lines, FEED_TITLE, foot=foot)


def _way_back(ticket: str, room: int) -> Line:
    wordings = (f"to return: join {ticket}", f"ticket {ticket}")
    return ln.words(next((it for it in wordings if len(it) <= room), ticket), "grey")


def last_word(snapshot: Snapshot) -> Line:
    """What was said since the last line of the log, for a screen that has no room for the log."""
    last = next((it for it in reversed(snapshot.feed) if not isinstance(it, Notice)), None)
    return pressing("l", _said(last, _UNWRAPPED)[0]) if isinstance(last, ChatLine) else ()


def latest_lines(snapshot: Snapshot, room: int, height: int) -> list[Line]:
    """The end of the feed, in at most `height` lines."""
    lines: list[Line] = []
    for entry in _newest_first(snapshot, room):
        if len(lines) >= height:
            break
        lines[:0] = entry
    return lines[max(len(lines) - height, 0) :]


def _newest_first(snapshot: Snapshot, room: int) -> Iterator[Sequence[Line]]:
    feed, names, news = snapshot.feed, snapshot.labels, start_of_news(snapshot)
    for at in reversed(range(len(feed))):
        entry = feed[at]
        if isinstance(entry, LogLine):
            is_private = entry.only_for is not None
            yield _logged(
                entry.text, is_private, entry.turn_seat, _continues(feed, at, entry), names, room
            )
        else:
            yield _said(entry, room)
        if at == news:
            yield [_news_rule(room, snapshot.has_returned)]


def _continues(feed: Sequence[FeedEntry], at: int, line: LogLine) -> bool:
    for before in reversed(range(at)) if line.turn_seat is not None else ():
        if isinstance(earlier := feed[before], LogLine):
            return (earlier.turn, earlier.turn_seat) == (line.turn, line.turn_seat)
    return False


@lru_cache(maxsize=16)
def _news_rule(room: int, has_returned: bool) -> Line:
    words = " since you last looked " if has_returned else " since your last turn "
    rule = words.center(room, "─")
    return ln.tagged(ln.words(rule, "grey"), (NEWS_TAG,))


@lru_cache(maxsize=2048)
def _logged(
    text: Text,
    is_private: bool,
    seat: int | None,
    continues: bool,
    names: tuple[str, ...],
    room: int,
) -> Sequence[Line]:
    line = ln.styled(text, names) + ln.words(" (only you see this)" * is_private, "grey")
    if seat is None:
        return wrap(line, room)
    first, *rest = wrap(line, room - 2, hang=1)
    thread = ln.words("│ ", seat_ink(seat))
    head = thread if continues else ln.words("● ", seat_ink(seat))
    return [head + first, *(thread + part for part in rest)]


@lru_cache(maxsize=256)
def _said(entry: ChatLine | Notice, room: int) -> Sequence[Line]:
    if isinstance(entry, Notice):
        return wrap(ln.words(f"• {entry.text}", "grey"), room)
    ink = "grey" if entry.seat is None else seat_ink(entry.seat)
    speaker = ln.words(f"<{entry.speaker}> ", ink, bold=True)
    return wrap(speaker + ln.words(entry.text, "white"), room)
