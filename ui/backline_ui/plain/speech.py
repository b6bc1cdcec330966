"""A table in words: its seats, its log, its board and its rules."""

import re
from collections import Counter
from collections.abc import Sequence

from backline_engine.messages import LogLine
from backline_engine.protocol import ChatLine, Notice, Options, Seat, Snapshot
from backline_rules.content.manifest import GameOption
from backline_rules.text import plain
from backline_ui.cells.arrangement import current_page
from backline_ui.cells.pager import Topic
from backline_ui.cells.painter import DRAWING_ERRORS
from backline_ui.cells.scene import painter_for
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line

FeedEntry = LogLine | ChatLine | Notice

TOPIC_WIDTH = 88
_BOX_DRAWING = re.compile("[\u2500-\u259f]+")


def spoken(line: Line) -> str:
    """Without the frames and the padding, which a screen reader would spell out."""
    words = ln.text(ln.unsprung(line)).replace("→", "to").replace(" · ", ", ")
    return re.sub(" {3,}", "  ", _BOX_DRAWING.sub(" ", words)).strip()


def title_of(topic: Topic) -> str:
    return ", ".join(filter(None, map(spoken, (topic.title, topic.corner))))


def topic_lines(topic: Topic) -> list[str]:
    return [f"{title_of(topic)}:", *filter(None, map(spoken, topic.lines(TOPIC_WIDTH)))]


def headline(snapshot: Snapshot) -> list[str]:
    """The shortest of the game's own headers, which leans least on symbols."""
    if snapshot.sight is None:
        return []
    painter = painter_for(snapshot, snapshot.sight)
    try:
        headers = current_page(snapshot.game.screen, painter).headers[-1:]
        return [words for each in headers if (words := spoken(painter.line(each, painter.top)))]
    except DRAWING_ERRORS:
        return []


def told(entries: Sequence[FeedEntry], snapshot: Snapshot) -> list[str]:
    return [_told(entry, snapshot.labels) for entry in entries]


def news(before: Sequence[FeedEntry], snapshot: Snapshot) -> list[str]:
    """What the feed has gained. It can lose lines too, to an undo or a mute."""
    pairs = enumerate(zip(before, snapshot.feed, strict=False))
    differing = (at for at, (old, new) in pairs if old is not new and old != new)
    same = next(differing, min(len(before), len(snapshot.feed)))
    # A log that has let go of its oldest lines differs from the start, but shares the rest.
    shared = {*map(id, before[same:])} & {*map(id, snapshot.feed[same:])}
    lost, gained = (
        [it for it in feed[same:] if id(it) not in shared] for feed in (before, snapshot.feed)
    )
    known, fresh = Counter(told(lost, snapshot)), []
    for line in told(gained, snapshot):
        known[line] -= 1
        if known[line] < 0:
            fresh.append(line)
    return fresh


def seat_lines(snapshot: Snapshot) -> list[str]:
    return [
        f"Seat {number + 1}: {_seat(seat, number == snapshot.seat)}."
        for number, seat in enumerate(snapshot.seats)
    ]


def setting(options: Options, option: GameOption) -> str:
    value = options.get(option.id, option.default)
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def standings(snapshot: Snapshot) -> list[str]:
    lines = ["Final standings"]
    for standing in snapshot.standings:
        seat = snapshot.seats[standing.seat]
        remark = " (you)" * (standing.seat == snapshot.seat) + " (resigned)" * seat.resigned
        line = f"Place {standing.place}: {seat.label}{remark}, with {standing.score}."
        if snapshot.review and standing.seat < len(snapshot.review.sources):
            sources = snapshot.review.sources[standing.seat]
            if len(sources) > 1:
                parts = (f"{source} {points}" for source, points in sources.items())
                line += f" From {', '.join(parts)}."
        lines.append(line)
    return lines


def _told(entry: FeedEntry, labels: Sequence[str]) -> str:
    if isinstance(entry, ChatLine):
        # The fixed opening keeps a player's words from passing for a question, with a script.
        return f"Chat, {entry.speaker}: {entry.text}"
    if isinstance(entry, Notice):
        return entry.text
    private = " (only you see this)" if entry.only_for is not None else ""
    return spoken(ln.words(plain(entry.text, labels))) + private


def _seat(seat: Seat, is_viewer: bool) -> str:
    if seat.kind == "open":
        return "open"
    if seat.kind == "bot":
        return f"{seat.label}, a bot, {seat.player}"
    if seat.kind == "scripted":
        return f"{seat.label}, played by the rules"
    notes = [seat.label, "you" if is_viewer else seat.player]
    notes += ["resigned"] if seat.resigned else ["a bot stands in"] * seat.stand_in
    return ", ".join(dict.fromkeys(notes + ["away"] * (not seat.present)))
