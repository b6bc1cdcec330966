"""Places and draws the boxes of a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import cast

from backline_rules.screen.model import Arrangement, Builtin, Sign
from backline_ui.cells.board_picture import picture_of
from backline_ui.cells.board_view import BoardView
from backline_ui.cells.boxes import BORDER_HEIGHT, BORDER_WIDTH, Area, Block, boxed
from backline_ui.cells.legend_box import Signs, captions, in_columns, legend_box
from backline_ui.cells.rows import Box, Copies, Row, Rows, band_heights, boxes_of, row_heights
from backline_ui.cells.thing_marks import things_in
from backline_ui.presenting import lines as ln
from backline_ui.presenting.legend import LEGEND_TITLE, signs_in
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import BoardData, DiceData, HandData
from backline_ui.presenting.panel_evaluator import PanelEvaluator
from backline_ui.presenting.things import Thing

_CUT = ln.words("more: tab", "grey")
_CAPTION_MARGIN = 7
_MOST_CAPTIONS = 8
_TALL = 43
"""With this many lines, a board leaves the moves and the log more than their least."""
# A legend that no row names takes what a log has beyond this, if that makes a box of use.
_EASY_LOG_HEIGHT, _LEAST_LEGEND_HEIGHT = 12, 6


@dataclass(frozen=True)
class PlacedBox:
    """One of a game's own boxes, drawn."""

    name: str
    title: Line
    block: Block
    board: BoardView | None = None
    growth: int = 0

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
    holds_back: bool = False
    """Whether more room would show more."""


def arrange(
    arrangement: Arrangement,
    evaluator: PanelEvaluator,
    area: Area,
    offered: frozenset[str] = frozenset(),
    legend: Signs = (),
) -> DrawnPage:
    """The boxes of `arrangement`, tiling `area`. `offered` is what the viewer's moves name."""
    memo, key = evaluator.memo, (area, evaluator.top)
    copies: Copies = {}
    if memo and (known := memo.get(key)) and known[0][:2] == (arrangement, legend):
        # Many moves change nothing in the boxes.
        for panel, before in known[0][2].items():
            copies[panel] = evaluator.copies(panel, evaluator.top)
            if copies[panel] != before:
                break
        else:
            return cast(DrawnPage, known[1])
    page = _drawn(Rows(arrangement, evaluator, area, copies), area, offered, legend)
    # A board is scrolled by one viewer, and drawn for their moves.
    if memo is not None and not any(box.board for box in page.boxes):
        memo.keep(key, (arrangement, legend, copies), page)
    return page


def _drawn(chosen: Rows, area: Area, offered: frozenset[str], legend: Signs) -> DrawnPage:
    rows = chosen.rows
    for band in (band for row in rows for stack in row for band in stack):
        if band.builtin is Builtin.LEGEND:
            band.most = _legend_height(legend, band.boxes[0].width)
    _size_boards(rows, area.height, offered)
    places, areas = _places(rows, area)
    find_signs = _sign_finder(legend)
    signs = [_signs_of(box, find_signs) if legend else frozenset() for box, _ in places]
    beside = _legend_area(areas, legend)
    feet: Sequence[Line] = [()] * len(places)
    if legend and not beside:
        rooms = (
            0 if box.picture or _is_short(box, place) else place.width - _CAPTION_MARGIN
            for box, place in places
        )
        coloured = (bool(box.panel and box.panel.ink) for box, _ in places)
        feet = captions(legend, tuple(zip(signs, rooms, coloured, strict=True)))
    boxes = [_placed(*it, foot) for it, foot in zip(places, feet, strict=True)]
    if beside:
        block = legend_box(beside, legend, frozenset().union(*signs))
        boxes.append(PlacedBox("", LEGEND_TITLE, block))
    holds_back = chosen.holds_back or any(_is_short(*it) for it in places)
    return DrawnPage(tuple(boxes), areas, holds_back or any(it.picture for it in boxes_of(rows)))


def _places(rows: Sequence[Row], area: Area) -> tuple[list[tuple[Box, Area]], dict[Builtin, Area]]:
    places, areas, y = [], {}, area.y
    for row, height in zip(rows, row_heights(rows, area.height), strict=True):
        for stack in row:
            top = y
            for band, size in zip(stack, band_heights(stack, height), strict=True):
                for box in band.boxes if size else ():
                    place = Area(box.x, top, box.width, size)
                    if band.builtin:
                        areas[band.builtin] = place
                    else:
                        places.append((box, place))
                top += size
        y += height
    return places, areas


def _is_short(box: Box, place: Area) -> bool:
    return len(box.lines) > place.inner_height


def _legend_height(legend: Signs, width: int) -> int:
    return len(in_columns(legend, max(width - BORDER_WIDTH, 2))) + BORDER_HEIGHT


def _legend_area(areas: dict[Builtin, Area], legend: Signs) -> Area | None:
    """Takes it out of `areas`: the one that a row gave it, or else the top of a tall log's."""
    if Builtin.LEGEND in areas or not legend or (log := areas.get(Builtin.LOG)) is None:
        return areas.pop(Builtin.LEGEND, None)
    spare, wanted = log.height - _EASY_LOG_HEIGHT, _legend_height(legend, log.width)
    if spare < min(wanted, _LEAST_LEGEND_HEIGHT):
        return None
    height = min(wanted, spare)
    areas[Builtin.LOG] = log._replace(y=log.y + height, height=log.height - height)
    return log._replace(height=height)


def _signs_of(box: Box, find: Callable[[Line], frozenset[Sign]]) -> frozenset[Sign]:
    if not (panel := box.panel):
        return frozenset()
    if (key := ("signs", box.width, box.growth)) not in panel.drawn:
        places = panel.body.places if isinstance(panel.body, BoardData) else ()
        lines = {*box.lines, *(line for it in places for line in it.texts)}
        panel.drawn[key] = frozenset().union(*map(find, lines))
    inside: frozenset[Sign] = panel.drawn[key]
    return find(panel.title + panel.corner) | inside


@lru_cache(maxsize=16)
def _sign_finder(legend: Signs) -> Callable[[Line], frozenset[Sign]]:
    """A move changes few of a box's lines."""
    return lru_cache(maxsize=2048)(lambda line: frozenset(signs_in(legend, [line])))


def _size_boards(rows: Sequence[Row], room: int, offered: frozenset[str]) -> None:
    """A board asks for all the height there is, and gives back what its cells cannot use."""
    if not any(band.has_board for row in rows for stack in row for band in stack):
        return
    for band in (band for row in rows for stack in row for band in stack):
        if band.has_board:
            band.height = 2 * room
        elif room >= _TALL:
            band.height = band.easy
    for row, height in zip(rows, row_heights(rows, room), strict=True):
        for stack in row:
            for band, size in zip(stack, band_heights(stack, height), strict=True):
                for box in band.boxes:
                    if box.panel and isinstance(data := box.panel.body, BoardData):
                        inside = Area(0, 0, box.width, size)
                        box.picture = picture_of(
                            data, inside.inner_width, inside.inner_height, offered
                        )
                if heights := [box.picture.height for box in band.boxes if box.picture]:
                    band.height = min(max(heights) + BORDER_HEIGHT, size)


def _placed(box: Box, place: Area, caption: Line) -> PlacedBox:
    panel = box.panel
    assert panel
    if box.picture:
        view = BoardView(box.picture, place, panel)
        return PlacedBox(box.name, panel.title, view.draw(), view)
    drawn_from = place, box.name, box.growth, panel.title, panel.corner, panel.ink
    # Viewers who share a panel may have different captions on it.
    was, known = panel.drawn.get(key := ("boxes", place.width), (None, {}))
    if was != drawn_from or len(known) > _MOST_CAPTIONS:
        panel.drawn[key] = drawn_from, (known := {})
    elif caption in known:
        return cast(PlacedBox, known[caption])
    lines = box.lines
    if isinstance(panel.body, DiceData | HandData):
        lines = in_the_middle(lines, place)
    foot = _CUT if _is_short(box, place) else caption
    block = boxed(place, lines, panel.title, ln.unsprung(panel.corner), foot, panel.ink)
    placed = known[caption] = PlacedBox(box.name, panel.title, block, growth=box.growth)
    return placed


def in_the_middle(lines: Sequence[Line], place: Area) -> list[Line]:
    above: list[Line] = [()] * ((place.inner_height - len(lines)) // 2)
    return [*above, *lines]
