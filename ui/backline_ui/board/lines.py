"""Styled lines, measured in terminal cells."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size, split_text

from backline_rules.text import CONTROL_CHARACTERS, Text
from backline_ui.theme import seat_ink


class Run(NamedTuple):
    text: str
    ink: str = ""
    bold: bool = False
    reverse: bool = False
    about: tuple[str, ...] = ()
    """The items that this stands for. It lights up when the highlighted move touches one."""


Line = tuple[Run, ...]

# Has no width of its own: `fit` stretches it, so that what follows ends at the right edge.
SPRING = Run("", ink="spring")
CARD_EDGE = "▌"
_MOST_WRAPPED = 100_000

# Measuring is most of what drawing does, and the same few runs are measured again and again.
_cells = lru_cache(maxsize=4096)(cell_len)
_text_of = itemgetter(0)


@lru_cache(maxsize=4096)
def words(text: str, ink: str = "", *, bold: bool = False) -> Line:
    """`text` on one line, whatever it holds."""
    text = CONTROL_CHARACTERS.sub("", text.replace("\n", " ").replace("\t", " "))
    return (Run(text, ink, bold),) if text else ()


@lru_cache(maxsize=256)
def spaces(count: int) -> Line:
    return (Run(" " * count),) if count > 0 else ()


def styled(text: Text, names: Sequence[str]) -> Line:
    """The engine's text, with each seat under its name and in its colour."""
    line: list[Run] = []
    for span in text:
        if span.seat is None:
            line += words(span.text, span.color)
        else:
            name = names[span.seat] if span.seat < len(names) else span.text
            line += words(name, seat_ink(span.seat))
    return tuple(line)


def text(line: Line) -> str:
    return "".join(map(_text_of, line))


def width(line: Line) -> int:
    return sum(map(_cells, map(_text_of, line)))


def join(lines: Iterable[Line], separator: Line) -> Line:
    """The lines that are not empty, with `separator` between them."""
    joined: list[Run] = []
    for line in lines:
        joined += separator + line if joined and line else line
    return tuple(joined)


@lru_cache(maxsize=2048)
def tinted(line: Line, ink: str) -> Line:
    """`line` with `ink` wherever it has no colour of its own."""
    return tuple(run if run.ink else Run(run.text, ink, *run[2:]) for run in line) if ink else line


def dimmed(line: Line) -> Line:
    return tuple(run._replace(ink="grey", bold=False) for run in line)


@lru_cache(maxsize=1024)
def emboldened(line: Line) -> Line:
    return tuple(run if run == SPRING else Run(*run[:2], True, *run[3:]) for run in line)


def tagged(line: Line, about: tuple[str, ...]) -> Line:
    if not about:
        return line
    return tuple(run if run.about or run == SPRING else Run(*run[:4], about) for run in line)


def both(first: str, second: str) -> str:
    """The tag of something that stands for two items together."""
    return f"{first}&{second}"


@lru_cache(maxsize=512)
def lit(line: Line, touches: frozenset[str]) -> Line:
    """`line` with whatever stands for one of `touches` in reverse video."""
    return tuple(
        run if touches.isdisjoint(run.about) else run._replace(reverse=True) for run in line
    )


def clip(line: Line, room: int, mark: str = "…") -> Line:
    """`line` in at most `room` cells, ending in `mark` if it had to be cut."""
    if width(line) <= room:
        return line
    if room <= 0:
        return ()
    kept: list[Run] = []
    room -= len(mark)
    for run in line:
        size = cell_len(run.text)
        if size > room:
            kept.append(run._replace(text=set_cell_size(run.text, room) + mark))
            break
        kept.append(run)
        room -= size
    return tuple(kept)


def tail(line: Line, cells: int) -> Line:
    """`line` without its first `cells` cells."""
    kept: list[Run] = []
    for run in line:
        size = cell_len(run.text)
        if cells < size:
            kept.append(run._replace(text=split_text(run.text, cells)[1]) if cells > 0 else run)
        cells -= size
    return tuple(kept)


def fit(line: Line, room: int) -> Line:
    """`line` in exactly `room` cells. What follows a spring is the last to be cut."""
    right: Line = ()
    if SPRING in line:
        at = line.index(SPRING)
        line, right = line[:at], tuple(run for run in line[at:] if run != SPRING)
        right = clip(spaces(1) + right, room) if right else ()
    room -= width(right)
    if (size := width(line)) > room:
        size = width(line := clip(line, room))
    return line + spaces(room - size) + right


def centered(line: Line, room: int) -> Line:
    return fit(spaces((room - width(line)) // 2) + line, room)


def unsprung(line: Line) -> Line:
    """`line` for a place that has no right edge."""
    return tuple(Run("  ") if run == SPRING else run for run in line)


def wrap(line: Line, room: int, hang: int = 2) -> list[Line]:
    """`line` broken between words. Later lines start `hang` cells further in than the first."""
    if width(line) + (SPRING in line) <= room:
        return [line]
    if line[0].text == CARD_EDGE and room > 2:
        return [(line[0], *part) for part in wrap(line[1:], room - 1, hang)]
    whole = text(line)
    indent = min(len(whole) - len(whole.lstrip(" ")) + hang, room // 2)
    lines: list[Line] = []
    current: list[Run] = []
    gap: list[Run] = []
    used = 0
    for word in _words_and_gaps(unsprung(line), max(room - indent, 2)):
        if word[0].text.isspace():
            gap += word
            continue
        used += width((*gap, *word))
        if current and used > room:
            lines.append(tuple(current))
            current, gap, used = [*spaces(indent)], [], indent + width(word)
        current += gap
        current += word
        gap = []
    return [*lines, tuple(current)]


def wrap_all(lines: Iterable[Line], room: int, hang: int = 2) -> list[Line]:
    """For text of any length. Wrapping is slow, so past a point the lines are only chopped."""
    parts: list[Line] = []
    characters = 0
    for line in lines:
        characters += len(text(line))
        parts += wrap(line, room, hang) if characters <= _MOST_WRAPPED else chopped(line, room)
    return parts


def chopped(line: Line, room: int) -> list[Line]:
    """`line` without its colours, broken wherever it might be too wide."""
    whole = text(line)
    step = max(room if whole.isascii() else room // 2, 1)
    about = line[0].about if line else ()
    return [(Run(whole[at : at + step], about=about),) for at in range(0, len(whole), step)] or [()]


def _words_and_gaps(line: Line, longest: int) -> list[Line]:
    # A word may change colour midway, as in "Moth's", and must still stay whole.
    parts: list[list[Run]] = []
    used = 0
    for run in line:
        for token in re.findall(" +|[^ ]+", run.text):
            for piece in chop_cells(token, longest):
                part, size = Run(piece, *run[1:]), _cells(piece)
                in_word = parts and not piece.isspace() and not parts[-1][-1].text.isspace()
                if in_word and used + size <= longest:
                    parts[-1].append(part)
                    used += size
                else:
                    parts.append([part])
                    used = size
    return [*map(tuple, parts)]
