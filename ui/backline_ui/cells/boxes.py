"""Borders, and where on the screen a block of lines goes."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from backline_ui.cells.fitting import clip, fit, width_of, wrap
from backline_ui.presenting.lines import Line, Run, emboldened, spaces, text, tinted, words

BORDER_HEIGHT = 2
BORDER_WIDTH = 4
"""Of both sides together, each with a space inside it."""


class Area(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height

    @property
    def inner_width(self) -> int:
        return max(self.width - BORDER_WIDTH, 0)

    @property
    def inner_height(self) -> int:
        return max(self.height - BORDER_HEIGHT, 0)


class Block(NamedTuple):
    """Lines that exactly fill an area."""

    area: Area
    lines: tuple[Line, ...]


def bare(area: Area, lines: Sequence[Line]) -> Block:
    filled = [*lines, *[()] * area.height][: area.height]
    return Block(area, tuple(fit(line, area.width) for line in filled))


def boxed(
    area: Area,
    lines: Sequence[Line],
    title: Line = (),
    corner: Line = (),
    foot: Line = (),
    ink: str = "",
) -> Block:
    """`lines` in a border, which holds `title` and `corner` above and `foot` below."""
    return edged(area, framed(lines[: area.inner_height], area, ink), title, corner, foot, ink)


def corner_beside(title: Line, area: Area, *wordings: Line) -> Line:
    """The first that fits whole in the top edge with `title`. Empty if none does."""
    room = area.inner_width - width_of(title) - len("  ─  ")
    return next((it for it in wordings if width_of(it) <= room), ())


def framed(lines: Sequence[Line], area: Area, ink: str = "") -> list[Line]:
    """Each between the sides of a box."""
    return [*map(_framed, lines, repeat(area.width), repeat(ink or "frame"))]


def edged(
    area: Area,
    lines: Sequence[Line],
    title: Line = (),
    corner: Line = (),
    foot: Line = (),
    ink: str = "",
) -> Block:
    """As `boxed`, for lines that are `framed` and not too many."""
    _, _, width, height = area
    blanks = [_framed((), width, ink or "frame")] * (height - BORDER_HEIGHT - len(lines))
    top, bottom = _edge("╭╮", title, corner, width, ink), _edge("╰╯", (), foot, width, ink)
    return Block(area, (top, *lines, *blanks, bottom)[:height])


@lru_cache(maxsize=4096)
def _framed(line: Line, room: int, ink: str) -> Line:
    framed = (Run("│ ", ink), *fit(line, max(room - BORDER_WIDTH, 0)), Run(" │", ink))
    return framed if room >= BORDER_WIDTH else clip(framed, room, "")


@lru_cache(maxsize=1024)
def _edge(corners: str, left: Line, right: Line, size: int, ink: str) -> Line:
    left, border, room = emboldened(tinted(left, ink)), ink or "frame", size - 4
    # A long title and a long corner share the room; either may use what the other leaves.
    left = _spaced(left, max(room // 2, room - width_of(right) - 3) if right else room)
    right = _spaced(right, room - width_of(left) - 1)
    rule = words("─" * (room - width_of(left) - width_of(right)), border)
    start, end = words(corners[0] + "─", border), words("─" + corners[1], border)
    return clip(start + left + rule + right + end, size, "")


def _spaced(label: Line, room: int) -> Line:
    label = clip(label, room - 2)
    return spaces(1) + label + spaces(1) if label else ()


def on_edge(edge: Line, y: int, wordings: Sequence[Line]) -> Block:
    """The first of `wordings` that fits between the labels in `edge`, a row of boxes' feet.

    If none does, the last is laid over the row's right-hand end.
    """
    row, room = text(edge), width_of(edge)
    ends = [
        (min(width_of(words(row[: rule.end()])), room - 1), rule[0])
        for rule in re.finditer("[╰─╯]+", row)
    ]
    for wording in wordings:
        size = width_of(wording)
        for end, rule in reversed(ends):
            # A cell is left for the corner.
            if size < len(rule) - (end == room - 1):
                return bare(Area(end - size, y, size, 1), [wording])
    size = min(width_of(wordings[-1]), room)
    return bare(Area(max(room - size - 1, 0), y, size, 1), wordings[-1:])


def wrap_inside(paragraphs: Sequence[Line], area: Area) -> list[Line]:
    return [line for words in paragraphs for line in wrap(words, area.inner_width, hang=0)]
