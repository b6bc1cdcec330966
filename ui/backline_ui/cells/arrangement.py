"""Shares a terminal's room among the boxes of a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import cast

from backline_rules.screen.model import Arrangement, Builtin, Column, Panel
from backline_ui.cells.board_picture import BoardPicture, picture_of
from backline_ui.cells.board_view import BoardView
from backline_ui.cells.boxes import BORDER_HEIGHT, BORDER_WIDTH, Area, Block, boxed
from backline_ui.cells.panels import IN_CELLS, shaved
from backline_ui.cells.thing_marks import things_in
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import DrawingMemo
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import BoardData, PanelData
from backline_ui.presenting.panel_evaluator import PanelEvaluator
from backline_ui.presenting.things import Thing

# Heights with the border. The moves keep theirs even if the board must be cut for it.
_LEAST_HEIGHT = {
    Builtin.MOVES: 8,
    Builtin.LOG: 4,
    Builtin.POINT_SOURCES: 7,
    Builtin.SCORE_CHART: 7,
}
_LEAST_PANEL_HEIGHT = 3
_CUT = ln.words("more: tab", "grey")


@dataclass(frozen=True)
class PlacedBox:
    """One of a game's own boxes, drawn."""

    name: str
    title: Line
    block: Block
    board: BoardView | None = None

    def lit(self, touches: frozenset[str]) -> Block:
        """The box, with whatever stands for one of `touches` in reverse video."""
        rows = {y for tag in touches for y in self._rows_by_tag.get(tag, ())}
        if not rows:
            return self.block
        lines = enumerate(self.block.lines)
        return Block(
            self.block.area, tuple(ln.lit(it, touches) if y in rows else it for y, it in lines)
        )

    @cached_property
    def things(self) -> list[Thing]:
        return [] if self.board else things_in(self.block)

    @cached_property
    def _rows_by_tag(self) -> dict[str, set[int]]:
        rows: dict[str, set[int]] = {}
        for y, line in enumerate(self.block.lines):
            for run in line:
                for tag in run.about:
                    rows.setdefault(tag, set()).add(y)
        return rows


@dataclass(frozen=True)
class DrawnPage:
    """A game's own boxes, drawn, and the areas left for the table's."""

    boxes: tuple[PlacedBox, ...]
    areas: dict[Builtin, Area]


@dataclass
class _Box:
    x: int
    width: int
    name: str = ""
    panel: PanelData | None = None
    lines: Sequence[Line] = ()
    picture: BoardPicture | None = None


@dataclass
class _Band:
    """Boxes of one height, side by side within a column."""

    height: int
    boxes: list[_Box] = field(default_factory=list)
    builtin: Builtin | None = None

    @property
    def least(self) -> int:
        return _LEAST_HEIGHT[self.builtin] if self.builtin else _LEAST_PANEL_HEIGHT

    @property
    def has_board(self) -> bool:
        return any(box.panel and isinstance(box.panel.body, BoardData) for box in self.boxes)


_Stack = list[_Band]
_Evaluated = dict[Panel, list[PanelData]]


def arrange(
    arrangement: Arrangement,
    evaluator: PanelEvaluator,
    area: Area,
    offered: frozenset[str] = frozenset(),
) -> DrawnPage:
    """The boxes of `arrangement`, tiling `area`. `offered` is what the viewer's moves name."""
    rows = [row for columns in arrangement if (row := _row(columns, evaluator, area))]
    _size_boards(rows, area.height, offered)
    boxes: list[PlacedBox] = []
    areas: dict[Builtin, Area] = {}
    y = area.y
    for row, height in zip(rows, _row_heights(rows, area.height), strict=True):
        for stack in row:
            top = y
            for band, size in zip(stack, _band_heights(stack, height), strict=True):
                for box in band.boxes if size else ():
                    place = Area(box.x, top, box.width, size)
                    if band.builtin:
                        areas[band.builtin] = place
                    else:
                        boxes.append(_placed(box, place, evaluator.memo))
                top += size
        y += height
    return DrawnPage(tuple(boxes), areas)


def _size_boards(rows: Sequence[Sequence[_Stack]], room: int, offered: frozenset[str]) -> None:
    """A board asks for all the height there is, and gives back what its cells cannot use."""
    for band in (band for row in rows for stack in row for band in stack):
        if band.has_board:
            band.height = 2 * room
    for row, height in zip(rows, _row_heights(rows, room), strict=True):
        for stack in row:
            for band, size in zip(stack, _band_heights(stack, height), strict=True):
                for box in band.boxes:
                    if box.panel and isinstance(data := box.panel.body, BoardData):
                        inside = Area(0, 0, box.width, size)
                        box.picture = picture_of(
                            data, inside.inner_width, inside.inner_height, offered
                        )
                if heights := [box.picture.height for box in band.boxes if box.picture]:
                    band.height = min(max(heights) + BORDER_HEIGHT, size)


def _placed(box: _Box, place: Area, memo: DrawingMemo | None) -> PlacedBox:
    panel = box.panel
    assert panel
    if box.picture:
        view = BoardView(box.picture, place, panel)
        return PlacedBox(box.name, panel.title, view.draw(), view)
    key, drawn_from = (place, box.name, panel.title), (box.lines, panel.corner, panel.ink)
    if memo and (known := memo.get(key)) and known[0] == drawn_from:
        return cast(PlacedBox, known[1])
    foot = _CUT if len(box.lines) > place.inner_height else ()
    block = boxed(place, box.lines, panel.title, ln.unsprung(panel.corner), foot, panel.ink)
    placed = PlacedBox(box.name, panel.title, block)
    if memo is not None:
        memo.keep(key, drawn_from, placed)
    return placed


def _row(columns: Sequence[Column], evaluator: PanelEvaluator, area: Area) -> list[_Stack]:
    panels = (it for column in columns for it in column.panels if isinstance(it, Panel))
    copies = {panel: evaluator.copies(panel, evaluator.top) for panel in panels}
    shown = [it for it in columns if any(isinstance(p, Builtin) or copies[p] for p in it.panels)]
    unsized = sum(column.percent is None for column in shown)
    left_over = 100 - sum(column.percent or 0 for column in shown)
    shares = [column.percent or left_over / unsized for column in shown]
    return [
        [band for panel in column.panels for band in _bands(panel, copies, x, width)]
        for column, (x, width) in zip(shown, _divide(area.x, area.width, shares), strict=True)
    ]


def _bands(panel: Panel | Builtin, evaluated: _Evaluated, x: int, width: int) -> list[_Band]:
    if isinstance(panel, Builtin):
        return [_Band(_LEAST_HEIGHT[panel], [_Box(x, width)], panel)]
    copies, bands = evaluated[panel], []
    for start in range(0, len(copies), panel.across):
        neighbours = copies[start : start + panel.across]
        places = _divide(x, width, [1] * len(neighbours))
        boxes = [
            _Box(left, size, panel.name, data, _lines(data, size - BORDER_WIDTH))
            for data, (left, size) in zip(neighbours, places, strict=True)
        ]
        bands.append(_Band(max(1, *(len(box.lines) for box in boxes)) + BORDER_HEIGHT, boxes))
    return bands


def _lines(panel: PanelData, room: int) -> Sequence[Line]:
    """A board is drawn later, once its height is known."""
    return () if isinstance(panel.body, BoardData) else IN_CELLS.body(panel, room)


def _divide(start: int, length: int, shares: Sequence[float]) -> list[tuple[int, int]]:
    edges = [start + round(length * part / sum(shares)) for part in accumulate(shares)]
    return [(left, right - left) for left, right in zip([start, *edges], edges, strict=False)]


def _row_heights(rows: Sequence[Sequence[_Stack]], room: int) -> list[int]:
    return _share(
        [max(sum(band.height for band in stack) for stack in row) for row in rows],
        [max(sum(band.least for band in stack) for stack in row) for row in rows],
        [[band for stack in row for band in stack] for row in rows],
        room,
    )


def _band_heights(stack: _Stack, room: int) -> list[int]:
    return _share(
        [band.height for band in stack],
        [band.least for band in stack],
        [[band] for band in stack],
        room,
    )


def _share(
    wanted: Sequence[int], least: Sequence[int], holds: Sequence[Sequence[_Band]], room: int
) -> list[int]:
    """Heights that add up to `room`. What is spare goes to the moves and the log, or a board."""
    heights = list(wanted)
    builtins = [{band.builtin for band in bands} for bands in holds]
    growing = [n for builtin in Builtin for n, held in enumerate(builtins) if builtin in held]
    growing = growing or [n for n, bands in enumerate(holds) if any(it.has_board for it in bands)]
    growing = growing or [len(heights) - 1]
    for turn in range(room - sum(heights)):
        heights[growing[turn % len(growing)]] += 1
    slack = [height - floor for height, floor in zip(heights, least, strict=True)]
    slack = shaved(slack, sum(heights) - room)
    heights = [floor + rest for floor, rest in zip(least, slack, strict=True)]
    excess = sum(heights) - room
    for n in sorted(range(len(heights)), key=lambda n: (n == growing[0], -n)):
        cut = max(min(heights[n], excess), 0)
        heights[n] -= cut
        excess -= cut
    return heights
