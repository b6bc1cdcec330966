"""Lays evaluated panels out in character cells."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import assert_never, cast

from rich.cells import cell_len, set_cell_size

from backline_ui.cells import tiles
from backline_ui.cells.board_picture import picture_of
from backline_ui.cells.fitting import (
    CARD_EDGE,
    centered,
    clip,
    fit,
    text_width,
    width_of,
    wrap,
    wrap_all,
)
from backline_ui.presenting import lines as ln
from backline_ui.presenting import panel_data
from backline_ui.presenting.lines import SPRING, Line, Run
from backline_ui.presenting.panel_data import FormsData, InlineData, PanelData, Renderer
from backline_ui.presenting.panel_evaluator import BOT_MARK

_BOARD_HEIGHT = 19
"""What a board aims for when it has no box of its own."""
_FIGURE = re.compile(r"\W?\d+\S?|[·–-]")


def laid_out(panel: PanelData, room: int, growth: int = 0) -> Sequence[Line]:
    """With `growth`, up to `MOST_GROWTH`, dice and cards are drawn larger."""
    lines: Sequence[Line] | None = panel.drawn.get((room, growth))
    if lines is None:
        lines = panel.drawn[room, growth] = _lay_out(panel, room, growth)
    return lines


def is_too_wide(panel: PanelData, room: int, growth: int) -> bool:
    if (key := ("is cut", room, growth)) not in panel.drawn:
        panel.drawn[key] = _is_cut(laid_out(panel, room, growth), room)
    return bool(panel.drawn[key])


def _is_cut(lines: Sequence[Line], room: int) -> bool:
    """Whether a line is too wide, or has already lost something to fit."""
    for line in lines:
        size = text_width(text := ln.text(line))
        if size > room or "…" in text or (size == room and SPRING in line):
            return True
    return False


def can_grow(panel: PanelData, *, is_inside: bool = False) -> bool:
    """Inside another panel, dice and cards grow only if they have a picture to show."""
    if (key := ("can grow", is_inside)) not in panel.drawn:
        panel.drawn[key] = _can_grow(panel.body, is_inside)
    return bool(panel.drawn[key])


def _can_grow(body: panel_data.BodyData, is_inside: bool) -> bool:
    match body:
        case panel_data.LinesData():
            return any(
                can_grow(it, is_inside=True) for it in body.lines if isinstance(it, PanelData)
            )
        case panel_data.DiceData():
            return not is_inside or any(it.picture for it in (*body.apart, *body.loose))
        case panel_data.HandData():
            return not is_inside or any(it.picture for it in body.cards)
    return False


def _text(parts: Sequence[Line | PanelData | FormsData], room: int, growth: int) -> list[Line]:
    lines: list[Line] = []
    for it in parts:
        if isinstance(it, FormsData):
            for form in it:
                if not _is_cut(drawn := _text(form, room, growth), room):
                    break
            lines += drawn
        elif isinstance(it, PanelData):
            lines += _embedded(it, room, growth)
        else:
            lines.append(it if width_of(it) <= room else _unmarked(it))
    return lines


def _unmarked(line: Line) -> Line:
    """Where room is short, that a player is a bot is the first thing to go."""
    return tuple(run._replace(text=run.text.removesuffix(BOT_MARK)) for run in line)


def _lay_out(panel: PanelData, room: int, growth: int) -> list[Line]:
    match body := panel.body:
        case panel_data.LinesData():
            lines = _text(body.lines, room, growth)
            return [part for line in lines for part in wrap(line, room)] if body.wrap else lines
        case panel_data.MeterData() | panel_data.TrackData():
            return [ln.tagged(_inline(body), panel.about)]
        case panel_data.SlotsData():
            return tiles.flow([[slot] for slot in _slots(body)], room, gap=1)
        case panel_data.TableData():
            lines = aligned_table(body.heads, body.rows, room)
            if _is_cut(lines, room):
                return aligned_table(body.heads, [[*map(_unmarked, it)] for it in body.rows], room)
            return lines
        case panel_data.GridData():
            return _grid(body, room)
        case panel_data.DiceData():
            return tiles.dice(body, room, growth)
        case panel_data.HandData():
            return tiles.hand(body, room, growth)
        case panel_data.BoardData():
            return picture_of(body, room, _BOARD_HEIGHT, frozenset()).whole(room)
        case _:
            assert_never(body)


def _inline(body: InlineData) -> Line:
    match body:
        case panel_data.MeterData():
            return body.marks
        case panel_data.TrackData():
            return _track(body)
        case panel_data.SlotsData():
            return ln.join(_slots(body), ln.spaces(bool(body.widest)))
        case _:
            assert_never(body)


def _embedded(panel: PanelData, room: int, growth: int) -> Sequence[Line]:
    """A panel on lines of its own, inside another."""
    heading, lines = panel.drawn.get(key := ("embedded", room, growth), (None, ()))
    if heading != (panel.title, panel.corner, panel.ink):
        lines = _with_heading(panel, room, growth)
        panel.drawn[key] = (panel.title, panel.corner, panel.ink), lines
    return cast(Sequence[Line], lines)


def _with_heading(panel: PanelData, room: int, growth: int) -> Sequence[Line]:
    title, corner = panel.title, panel.corner
    growth = growth if growth and can_grow(panel, is_inside=True) else 0
    if isinstance(panel.body, panel_data.LinesData) and panel.body.is_card:
        return _card(title, corner, laid_out(panel, room - 1, growth), panel.ink)
    lines = laid_out(panel, room, growth)
    if title or corner:
        return [(*ln.emboldened(ln.tinted(title, panel.ink)), ln.SPRING, *corner), *lines]
    return [ln.tagged(line, panel.about) for line in lines] if panel.about else lines


def _slots(data: panel_data.SlotsData) -> list[Line]:
    room, drawn = data.width or data.widest, []
    for (content, *_), _ink, about, _picture in data.slots:
        if room:
            content = clip(content, room, "…" if room > 5 else "")
        if data.width:
            content = centered(content, room)
        drawn.append(ln.tagged((Run("[", "grey"), *content, Run("]", "grey")), about))
    return drawn


@lru_cache(maxsize=512)
def abbreviations(names: tuple[str, ...], room: int) -> tuple[str, ...]:
    """`names` cut to `room` cells. Those that would then be alike end in their seat's number."""
    short = [_shortened(name.removesuffix(BOT_MARK), room) for name in names]
    return tuple(
        name if short.count(name) == 1 else set_cell_size(name, room - 1).rstrip() + str(seat + 1)
        for seat, name in enumerate(short)
    )


def _shortened(name: str, room: int) -> str:
    """Of "The Owls", the last word says most."""
    wordings = (name, name.rpartition(" ")[2])
    fitting = (it for it in wordings if min(room, 2) < cell_len(it) <= room)
    return next(fitting, set_cell_size(name, room).rstrip())


def _track(data: panel_data.TrackData) -> Line:
    """Spaces in a row. Those up to the marked one are joined by a heavier line."""
    spaces, at, link, ink = data
    line: list[Run] = []
    for number, cell in enumerate(spaces, 1):
        reached = at is not None and number <= at
        if number > 1 and reached:
            line += ln.words(link.replace("─", "━"), ink)
        elif number > 1:
            line += ln.words(link, "frame")
        line += ln.tinted(cell, ink) if reached else cell
    return tuple(line)


def _card(title: Line, corner: Line, body: Sequence[Line], ink: str) -> list[Line]:
    head = [(*ln.emboldened(title), ln.SPRING, *corner)] if title or corner else []
    return [(Run(CARD_EDGE, ink or "grey"), *line) for line in (*head, *body)]


def aligned_table(heads: Sequence[Line], rows: Sequence[Sequence[Line]], room: int) -> list[Line]:
    """Aligned columns. Figures stand to the right, and an empty column takes no room."""
    everything = [heads, *rows] if heads else rows
    columns = [column for column in zip(*everything, strict=True) if any(column)]
    if not columns:
        return []
    sprung = [any(ln.SPRING in cell for cell in column) for column in columns]
    widths = [max(map(width_of, it)) + extra for it, extra in zip(columns, sprung, strict=True)]
    # Gaps are two cells wide, as far as there is room, starting from the right.
    between = len(widths) - 1
    wide_gaps = max(0, min(room - sum(widths) - between, between))
    gaps = [0, *[1] * (between - wide_gaps), *[2] * wide_gaps]
    spare = room - sum(widths) - sum(gaps)
    widths = shaved(widths, -spare)
    if spare > 0 and any(sprung):
        widths[sprung.index(True)] += spare
    aligned = [
        _aligned(column, size, column[bool(heads) :])
        for column, size in zip(columns, widths, strict=True)
    ]
    return [
        tuple(run for gap, cell in zip(gaps, row, strict=True) for run in ln.spaces(gap) + cell)
        for row in zip(*aligned, strict=True)
    ]


def shaved(sizes: list[int], amount: int) -> list[int]:
    """`sizes` with `amount` taken off, each unit from the first of the largest, down to 0."""
    if amount <= 0:
        return sizes

    def above(level: int) -> int:
        return sum(size - level for size in sizes if size > level)

    level = bisect_left(range(max(sizes)), True, key=lambda level: above(level) <= amount)
    tallest = [at for at, size in enumerate(sizes) if size >= level > 0]
    lower = set(tallest[: amount - above(level)])
    return [min(size, level) - (at in lower) for at, size in enumerate(sizes)]


@lru_cache(maxsize=1024)
def _aligned(column: tuple[Line, ...], room: int, values: tuple[Line, ...]) -> list[Line]:
    if any(values) and all(_FIGURE.fullmatch(ln.text(cell)) for cell in values if cell):
        return [fit(ln.spaces(room - width_of(cell)) + cell, room) for cell in column]
    return [fit(cell, room) for cell in column]


def _grid(data: panel_data.GridData, room: int) -> list[Line]:
    """A ruled board, in the middle of its room."""
    heads, cells, columns = data
    size = max(map(width_of, (*(cell.texts[0] for cell in cells), *heads)), default=1)
    size += next((pad for pad in (4, 2) if (size + pad + 1) * columns < room), 0)
    bar = ln.words("│", "frame")

    def rule(left: str, cross: str, right: str) -> Line:
        return ln.words(left + cross.join(["─" * size] * columns) + right, "frame")

    squares = [ln.tagged(centered(cell.texts[0], size), cell.about) for cell in cells]
    squares += [ln.spaces(size)] * (-len(squares) % columns)
    rows = [squares[start : start + columns] for start in range(0, len(squares), columns)]
    drawn: list[Line] = []
    if heads:
        labels = (centered(ln.tinted(head, "grey"), size) for head in heads)
        drawn.append(ln.spaces(1) + ln.join(labels, ln.spaces(1)))
    drawn.append(rule("┌", "┬", "┐"))
    for number, row in enumerate(rows):
        # Rules between many rows would push a board off a small screen.
        if number and len(rows) <= 4:
            drawn.append(rule("├", "┼", "┤"))
        drawn.append(bar + ln.join(row, bar) + bar)
    drawn.append(rule("└", "┴", "┘"))
    margin = ln.spaces((room - width_of(drawn[-1])) // 2)
    return [margin + line for line in drawn]


IN_CELLS = Renderer(_inline, laid_out, wrap_all, abbreviations)
