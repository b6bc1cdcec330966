"""Measures lines in terminal cells, and makes them fit their room."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter

from rich.cells import cell_len, chop_cells, set_cell_size, split_text

from backline_ui.presenting.lines import SPRING, Line, Prose, Run, chopped, spaces, text, unsprung

CARD_EDGE = "▌"
_MOST_WRAPPED = 100_000
_MOST_NARROW = 4096
_narrow: set[str] = set()
"""Characters that have been found to take one cell."""
_text_of = itemgetter(0)


@lru_cache(maxsize=4096)
def text_width(text: str) -> int:
    """Measuring is most of what drawing does, and Rich does it a character at a time."""
    if _narrow.issuperset(text):
        return len(text)
    if len(_narrow) < _MOST_NARROW:
        _narrow.update(it for it in [*{*text} - _narrow][:_MOST_NARROW] if cell_len(it) == 1)
    return cell_len(text)


def width_of(line: Line) -> int:
    return text_width("".join(map(_text_of, line)))


def clip(line: Line, room: int, mark: str = "…") -> Line:
    """`line` in at most `room` cells, ending in `mark` if it had to be cut."""
    if width_of(line) <= room:
        return line
    if room <= 0:
        return ()
    kept: list[Run] = []
    room -= len(mark)
    for run in line:
        size = text_width(run.text)
        if size > room:
            kept.append(run._replace(text=set_cell_size(run.text, room) + mark))
            break
        kept.append(run)
        room -= size
    return tuple(kept)


def skip_cells(line: Line, cells: int) -> Line:
    """`line` without its first `cells` cells."""
    kept: list[Run] = []
    for run in line:
        size = text_width(run.text)
        if cells < size:
            kept.append(run._replace(text=split_text(run.text, cells)[1]) if cells > 0 else run)
        cells -= size
    return tuple(kept)


def split_at(line: Line, cells: int) -> tuple[Line, Line]:
    """The first `cells` cells of `line`, and the rest."""
    for at, run in enumerate(line):
        if cells <= 0:
            return line[:at], line[at:]
        if cells < (size := text_width(run.text)):
            left, right = split_text(run.text, cells)
            return (*line[:at], Run(left, *run[1:])), (Run(right, *run[1:]), *line[at + 1 :])
        cells -= size
    return line, ()


def fit(line: Line, room: int) -> Line:
    """`line` in exactly `room` cells. What follows a spring is the last to be cut."""
    right: Line = ()
    if SPRING in line:
        at = line.index(SPRING)
        line, right = line[:at], tuple([run for run in line[at:] if run != SPRING])
        right = clip(spaces(1) + right, room) if right else ()
        room -= width_of(right)
    if (size := width_of(line)) > room:
        size = width_of(line := clip(line, room))
    return line + spaces(room - size) + right


def centered(line: Line, room: int) -> Line:
    return fit(spaces((room - width_of(line)) // 2) + line, room)


def wrap(line: Line, room: int, hang: int = 2) -> list[Line]:
    """`line` broken between words. Later lines start `hang` cells further in than the first."""
    if width_of(line) + (SPRING in line) <= room:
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
        used += width_of((*gap, *word))
        if current and used > room:
            lines.append(tuple(current))
            current, gap, used = [*spaces(indent)], [], indent + width_of(word)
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


def _words_and_gaps(line: Line, longest: int) -> list[Line]:
    # A word may change colour midway, as in "Moth's", and must still stay whole.
    parts: list[list[Run]] = []
    used = 0
    for run in line:
        # A name that can be pointed at would become two things if it were broken.
        is_name = run.about and run.text == run.text.strip() and text_width(run.text) <= longest
        for token in [run.text] if is_name else re.findall(" +|[^ ]+", run.text):
            is_short = 0 < text_width(token) <= longest
            for piece in [token] if is_short else chop_cells(token, longest):
                part, size = Run(piece, *run[1:]), text_width(piece)
                in_word = parts and not piece.isspace() and not parts[-1][-1].text.isspace()
                if in_word and used + size <= longest:
                    parts[-1].append(part)
                    used += size
                else:
                    parts.append([part])
                    used = size
    return [*map(tuple, parts)]


def wrap_prose(prose: Prose, room: int) -> list[Line]:
    return [part for line in prose for part in _wrap_paragraph(line, max(room, 2))]


@lru_cache(maxsize=512)
def _wrap_paragraph(line: Line, room: int) -> list[Line]:
    return wrap(line, room, hang=2 * text(line).startswith("• "))
