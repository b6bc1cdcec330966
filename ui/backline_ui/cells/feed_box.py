"""The log and the chat, as lines. A thread in a player's colour joins the lines of a turn."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from backline_engine.messages import LogLine
from backline_engine.protocol import ChatLine, Notice, Snapshot
from backline_rules.text import Text
from backline_ui.cells.boxes import Area, Block, boxed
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


def feed_box(area: Area, snapshot: Snapshot, memo: DrawingMemo | None = None) -> Block:
    news = start_of_news(snapshot)
    key = FEED_TITLE, area, snapshot.seat
    drawn_from = news, snapshot.feed, snapshot.labels, snapshot.has_returned, snapshot.ticket
    if memo and (known := memo.get(key)) and known[0] == drawn_from:
        return cast(Block, known[1])
    room = area.inner_width
    lines = _latest(snapshot, news, room, area.inner_height)
    is_cut = news is not None and _news_rule(room, snapshot.has_returned) not in lines
    foot = _MORE_NEWS if is_cut else ()
    if snapshot.ticket:
        # A guest whose connection drops has no other way back, so the ticket is always in view.
        foot = _way_back(snapshot.ticket, area.width - _FOOT_MARGIN)
    block = boxed(area, lines, FEED_TITLE, foot=foot)
    if memo is not None:
        memo.keep(key, drawn_from, block)
    return block


def _way_back(ticket: str, room: int) -> Line:
    wordings = (f"to return: join {ticket}", f"ticket {ticket}")
    return ln.words(next((it for it in wordings if len(it) <= room), ticket), "grey")


def last_word(snapshot: Snapshot) -> Line:
    """What was said since the last line of the log, for a screen that has no room for the log."""
    last = next((it for it in reversed(snapshot.feed) if not isinstance(it, Notice)), None)
    return pressing("l", _said(last, _UNWRAPPED)[0]) if isinstance(last, ChatLine) else ()


def latest_lines(snapshot: Snapshot, room: int, height: int) -> list[Line]:
    """The end of the feed, in at most `height` lines."""
    return _latest(snapshot, start_of_news(snapshot), room, height)


def _latest(snapshot: Snapshot, news: int | None, room: int, height: int) -> list[Line]:
    feed, names = snapshot.feed, snapshot.labels
    lines: list[Line] = []
    for at in reversed(range(len(feed))):
        if len(lines) >= height:
            break
        if isinstance(entry := feed[at], LogLine):
            is_private, continues = entry.only_for is not None, _continues(feed, at, entry)
            lines[:0] = _logged(entry.text, is_private, entry.turn_seat, continues, names, room)
        else:
            lines[:0] = _said(entry, room)
        if at == news:
            lines.insert(0, _news_rule(room, snapshot.has_returned))
    return lines[max(len(lines) - height, 0) :]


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
