"""The log and the chat, as lines. A thread in a player's colour joins the lines of a turn."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, cast

from backline_engine.messages import LogLine
from backline_engine.protocol import ChatLine, Notice, Snapshot
from backline_rules.text import Text
from backline_ui.cells.boxes import Area, Block, edged, framed
from backline_ui.cells.fitting import wrap
from backline_ui.cells.footer import pressing
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import DrawingMemo
from backline_ui.presenting.feed import FeedEntry, start_of_news
from backline_ui.presenting.lines import Line, seat_ink

FEED_TITLE = ln.words("Log and chat")
NEWS_TAG = "news"
_UNWRAPPED = 1000
_FOOT_MARGIN = 7
_MORE_NEWS = pressing("l", ln.words("l", "accent") + ln.words(" more news", "grey"))


class _Tail(NamedTuple):
    """The end of a feed."""

    lines: list[Line]
    starts: dict[int, int]
    """By its place in the feed, the first line of each entry that is shown whole."""


def feed_box(area: Area, snapshot: Snapshot, memo: DrawingMemo | None = None) -> Block:
    """Viewers who read the same entries share their lines. Each has a rule above their own news."""
    room, height = area.inner_width, area.inner_height
    key, drawn_from = (FEED_TITLE, area), (snapshot.feed, snapshot.labels)
    if memo and (known := memo.get(key)) and known[0] == drawn_from:
        tail = known[1]
    else:
        lines, starts = _tail(snapshot, room, height)
        tail = _Tail(framed(lines, area), starts)
        if memo is not None:
            memo.keep(key, drawn_from, tail)
    lines, foot = tail.lines, cast(Line, ())
    if (news := start_of_news(snapshot)) is not None:
        (rule,) = framed([_news_rule(room, snapshot.has_returned)], area)
        lines = _with_rule(tail, news, rule, height)
        foot = _MORE_NEWS if lines is tail.lines else ()
    if snapshot.ticket:
        # A guest whose connection drops has no other way back, so the ticket is always in view.
        foot = _way_back(snapshot.ticket, area.width - _FOOT_MARGIN)
    return edged(area, lines, FEED_TITLE, foot=foot)


def _way_back(ticket: str, room: int) -> Line:
    wordings = (f"to return: join {ticket}", f"ticket {ticket}")
    return ln.words(next((it for it in wordings if len(it) <= room), ticket), "grey")


def last_word(snapshot: Snapshot) -> Line:
    """What was said since the last line of the log, for a screen that has no room for the log."""
    last = next((it for it in reversed(snapshot.feed) if not isinstance(it, Notice)), None)
    return pressing("l", _said(last, _UNWRAPPED)[0]) if isinstance(last, ChatLine) else ()


def latest_lines(snapshot: Snapshot, room: int, height: int) -> list[Line]:
    """The end of the feed, in at most `height` lines."""
    rule = _news_rule(room, snapshot.has_returned)
    return _with_rule(_tail(snapshot, room, height), start_of_news(snapshot), rule, height)


def _with_rule(tail: _Tail, news: int | None, rule: Line, height: int) -> list[Line]:
    """The very same lines, if the rule would be off the top."""
    lost = max(len(tail.lines) + 1 - height, 0)
    if news is None or (at := tail.starts.get(news, -1)) < lost:
        return tail.lines
    return [*tail.lines[lost:at], rule, *tail.lines[at:]]


def _tail(snapshot: Snapshot, room: int, height: int) -> _Tail:
    feed, names = snapshot.feed, snapshot.labels
    lines: list[Line] = []
    from_end = {}
    for at in reversed(range(len(feed))):
        if len(lines) >= height:
            break
        if isinstance(entry := feed[at], LogLine):
            is_private, continues = entry.only_for is not None, _continues(feed, at, entry)
            lines[:0] = _logged(entry.text, is_private, entry.turn_seat, continues, names, room)
        else:
            lines[:0] = _said(entry, room)
        from_end[at] = len(lines)
    del lines[: max(len(lines) - height, 0)]
    return _Tail(lines, {at: len(lines) - it for at, it in from_end.items() if it <= height})


def _continues(feed: Sequence[FeedEntry], at: int, line: LogLine) -> bool:
    while line.turn_seat is not None and (at := at - 1) >= 0:
        if isinstance(earlier := feed[at], LogLine):
            return earlier.turn == line.turn and earlier.turn_seat == line.turn_seat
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
