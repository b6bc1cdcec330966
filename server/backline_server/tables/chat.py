"""A table's chat and notices, and their places among the lines of the log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count, repeat
from operator import attrgetter, is_

from backline_engine.messages import LogLine
from backline_engine.protocol import ChatLine, Notice
from backline_server.tables import series
from backline_server.tables.journal import (
    Miss,
    Rematch,
    RematchAnswer,
    Resign,
    Return,
    StandIn,
    Start,
    Undo,
)
from backline_server.tables.table_state import Change, TableState
from backline_server.tables.turn_clock import MISSES_TO_HAND_OVER

_STAND_IN_NOTICES = {
    "left": "{} lets a bot play for now",
    "clock": f"{{}} ran out of time {MISSES_TO_HAND_OVER} times in a row, and a bot stands in",
    "host": "The host has a bot stand in for {}",
    "banned": "A bot stands in for {}",
}
_RATED_NOTICE = "This game is rated: giving it up counts as last place"
_BRANCH_NOTICE = "Play goes on from move {} of an earlier game, for practice"


@dataclass(frozen=True)
class ChatEntry:
    """Stored as JSON under its fields' names: never rename one, and give a new one a default."""

    after: int
    """How many public log lines came before it. Every viewer has those in common."""
    text: str
    person: str | None = None
    """None for a notice."""
    speaker: str = ""
    seat: int | None = None

    @cached_property
    def line(self) -> ChatLine | Notice:
        return ChatLine(self.speaker, self.seat, self.text) if self.person else Notice(self.text)


def notices(before: TableState, change: Change) -> Iterator[ChatEntry]:
    after, seats = change.after, change.after.seating.seats
    for entry in change.entries:
        if isinstance(entry, Start) and after.setup.settings.games_before:
            yield ChatEntry(after.public_lines, series.opening_words(after))
        match entry:
            case Start() if after.setup.settings.branched_from:
                yield ChatEntry(after.public_lines, _BRANCH_NOTICE.format(entry.moves + 1))
                continue
            case Start() if after.setup.settings.rated:
                yield ChatEntry(after.public_lines, _RATED_NOTICE)
                continue
            case Start() if names := after.game.names_of(after.setup.settings.forced):
                yield ChatEntry(after.public_lines, f"Forced into the deal: {', '.join(names)}")
                continue
            case StandIn(seat, why):
                words = _STAND_IN_NOTICES[why]
            case Return(seat):
                words = "{} is back"
            case Resign(seat):
                words = "{} resigns"
            case Miss(seat):
                words = "{} ran out of time, so a bot plays this turn"
            case RematchAnswer(seat, True):
                words = (
                    "{} accepts the rematch" if before.seating.accepting else "{} offers a rematch"
                )
            case RematchAnswer(seat) if before.seating.rematch_answers.get(seat):
                words = "{} no longer wants a rematch"
            case RematchAnswer(seat):
                words = "{} declines a rematch"
            case Rematch(seat, code):
                words = f"{{}} opens the rematch, at table {code}"
            # Taking back a choice that nobody has read about is not news.
            case Undo(keep) if after.public_lines < before.public_lines:
                seat, words = before.seating.moves[keep].seat, "{} takes a move back"
            case _:
                continue
        if holder := seats[seat]:
            yield ChatEntry(after.public_lines, words.format(holder.label))


def carried_over(chat_entries: Sequence[ChatEntry], new: TableState) -> list[ChatEntry]:
    """What people said at the table before. It follows the set-up, so as to be in sight."""

    def new_seat(person: str) -> int | None:
        # Seats are numbered anew at the start.
        return next(iter(new.seating.seats_of(person)), None) if new.seating.start else None

    return [
        replace(it, after=new.public_lines, seat=new_seat(it.person))
        for it in chat_entries
        if it.person
    ]


def merged(
    log: Sequence[LogLine], chat_entries: Sequence[ChatEntry], written: int = 0
) -> tuple[LogLine | ChatLine | Notice, ...]:
    """`written` counts the public lines, with the old ones that `log` has let go."""
    if not chat_entries:
        return tuple(log)
    # An undo shortens the log. What was said after the lost lines moves up with its notice.
    waiting: list[tuple[int, ChatEntry]] = []
    for entry in reversed(chat_entries):
        waiting.append((min(entry.after, waiting[-1][0]) if waiting else entry.after, entry))
    public = [*compress(count(), map(is_, map(attrgetter("only_for"), log), repeat(None)))]
    let_go = max(0, written - len(public))
    feed: list[LogLine | ChatLine | Notice] = []
    done = 0
    for after, entry in reversed(waiting):
        # It goes just before the next public line.
        following = max(after - let_go, 0)
        at = public[following] if following < len(public) else len(log)
        feed += log[done:at]
        feed.append(entry.line)
        done = at
    return (*feed, *log[done:])
