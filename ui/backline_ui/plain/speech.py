"""A table in words: its seats, its log, its board and its rules."""

import re
from collections.abc import Iterable, Sequence

from backline_engine.protocol import ChatLine, Notice, Seat, Snapshot
from backline_rules.text import plain
from backline_ui.plain.panels import IN_WORDS
from backline_ui.presenting import lines as ln
from backline_ui.presenting import rematch, verdict
from backline_ui.presenting.describe import own_answer
from backline_ui.presenting.drawing_memo import DRAWING_ERRORS
from backline_ui.presenting.feed import FeedEntry
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_evaluator import evaluator_for
from backline_ui.presenting.people import absence, audience
from backline_ui.presenting.ratings import difference
from backline_ui.presenting.topics import WIDEST_PROSE, Topic

# A game's own texts and its help may be ruled with these, which a screen reader would spell out.
_BOX_DRAWING = dict.fromkeys(range(0x2500, 0x25A0), " ")


def spoken(line: Line) -> str:
    words = ln.text(ln.unsprung(line)).replace("→", "to").replace(" · ", ", ")
    return re.sub(" {3,}", "  ", words.translate(_BOX_DRAWING)).strip()


def title_of(topic: Topic) -> str:
    return ", ".join(filter(None, map(spoken, (topic.title, topic.corner))))


def topic_lines(topic: Topic) -> list[str]:
    return [f"{title_of(topic)}:", *filter(None, map(spoken, topic.lines(WIDEST_PROSE)))]


def headline(snapshot: Snapshot) -> list[str]:
    """The shortest of the game's own headers, which leans least on symbols."""
    if snapshot.view is None:
        return []
    evaluator = evaluator_for(snapshot, snapshot.view, IN_WORDS)
    try:
        headers = evaluator.page(snapshot.game.screen).headers[-1:]
        return [words for each in headers if (words := spoken(evaluator.line(each, evaluator.top)))]
    except DRAWING_ERRORS:
        return []


def told(entries: Sequence[FeedEntry], snapshot: Snapshot) -> list[str]:
    return [_told(entry, snapshot.labels) for entry in entries]


def seat_lines(snapshot: Snapshot) -> list[str]:
    return [
        f"Seat {number + 1}: {_seat(seat, number == snapshot.seat)}."
        for number, seat in enumerate(snapshot.seats)
    ] + [f"{audience(snapshot)}."] * bool(snapshot.watchers)


def named(seats: Iterable[int], snapshot: Snapshot) -> str:
    return ", ".join(snapshot.labels[seat] for seat in seats)


def sealed_answer(snapshot: Snapshot) -> list[str]:
    if not snapshot.answer:
        return []
    so_far = " so far" * (snapshot.seat in snapshot.deciding)
    change = " Type undo to change it." * snapshot.can_undo
    return [f"Your answer{so_far}: {spoken(own_answer(snapshot))}.{change}"]


def standings(snapshot: Snapshot) -> list[str]:
    lines = ["Final standings"]
    outcome = snapshot.outcome
    has_result = outcome.verdict or outcome.reason or outcome.teams
    if (
        has_result
        or verdict.is_unfinished(snapshot)
        or not any(it.place == 1 for it in snapshot.standings)
    ):
        headline, why = spoken(verdict.verdict(snapshot)[0]), spoken(verdict.reason(snapshot))
        lines += [it if it[-1] in ".!?" else f"{it}." for it in (f"Result: {headline}", why) if it]
    for standing in snapshot.standings:
        seat = snapshot.seats[standing.seat]
        remark = " (you)" * (standing.seat == snapshot.seat) + " (resigned)" * seat.resigned
        score = f"with {standing.score}" * verdict.has_scores(snapshot)
        facts = (seat.label + remark, spoken(verdict.team_of(snapshot, standing.seat)), score)
        line = f"Place {standing.place}: {', '.join(filter(None, facts))}."
        if snapshot.review and standing.seat < len(snapshot.review.sources):
            sources = snapshot.review.sources[standing.seat]
            if len(sources) > 1:
                parts = (f"{source} {points}" for source, points in sources.items())
                line += f" From {', '.join(parts)}."
        if change := snapshot.rating_changes.get(standing.seat):
            line += f" Rating {change.after} ({difference(change)})."
        lines.append(line)
    return lines + series(snapshot)


def series(snapshot: Snapshot) -> list[str]:
    return [f"{score}."] if (score := rematch.score(snapshot)) else []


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
    return ", ".join(dict.fromkeys(filter(None, [*notes, absence(seat)])))
