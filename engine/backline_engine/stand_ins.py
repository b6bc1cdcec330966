"""Marks the lines of a log that came from a bot's move in a person's seat."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from backline_engine.messages import LogLine
from backline_rules.text import Span

MARK = " (bot)"


class StandInLines(NamedTuple):
    """The public lines that followed one such move, counted from the start of the game."""

    seat: int
    turn: int
    first: int
    end: int


def marked(log: Sequence[LogLine], written: int, moves: Iterable[StandInLines]) -> list[LogLine]:
    """`written` counts the public lines, with the old ones that `log` has let go."""
    lines = list(log)
    public = [at for at, line in enumerate(log) if line.only_for is None]
    lost = written - len(public)
    for seat, turn, first, end in moves:
        places = public[max(first - lost, 0) : max(end - lost, 0)]
        for at in places:
            line, is_first = lines[at], at == places[0]
            # What the rules go on to do once the turn is over is not the bot's doing.
            if (line.turn, line.turn_seat) != (turn, log[places[0]].turn_seat):
                break
            named = [n + 1 for n, span in enumerate(line.text) if span.seat == seat]
            if named or (is_first and line.turn_seat == seat):
                cut = named[0] if named else len(line.text)
                text = (*line.text[:cut], Span(MARK, "grey"), *line.text[cut:])
                lines[at] = replace(line, text=text)
    return lines
