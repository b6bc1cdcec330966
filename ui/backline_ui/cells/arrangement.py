"""Places and draws the boxes of a page."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain, compress, count, repeat
from operator import attrgetter, is_not, ne
from typing import cast

from backline_engine.read_only import read_only
from backline_rules.screen.model import Arrangement, Builtin, Sign
from backline_ui.cells.board_picture import picture_of
from backline_ui.cells.board_view import BoardView
from backline_ui.cells.boxes import BORDER_HEIGHT, BORDER_WIDTH, Area, Block, boxed
from backline_ui.cells.legend_box import Signs, captions, in_columns, legend_box
from backline_ui.cells.rows import (
    Box,
    Copies,
    Row,
    Rows,
    Source,
    band_heights,
    boxes_of,
    row_heights,
)
from backline_ui.cells.thing_marks import things_in
from backline_ui.presenting import lines as ln
from backline_ui.presenting.legend import LEGEND_TITLE, signs_in
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import BoardData, DiceData, HandData, PanelData
from backline_ui.presenting.panel_evaluator import PanelEvaluator
from backline_ui.presenting.things import Thing

_CUT = ln.words("more: tab", "grey")
_CAPTION_MARGIN = 7
_MOST_CAPTIONS = 8
_TALL = 43
"""With this many lines, a board leaves the moves and the log more than their least."""
# A legend that no row names takes what a log has beyond this, if that makes a box of use.
_EASY_LOG_HEIGHT, _LEAST_LEGEND_HEIGHT = 12, 6


@read_only
class PlacedBox:
    """One of a game's own boxes, drawn."""

    name: str
    title: Line
    block: Block
    board: BoardView | None = None
    growth: int = 0

    def lit(self, touches: frozenset[str]) -> Block:
        """The box, with whatever stands for one of `touches` in reverse video."""
        if not touches or touches.isdisjoint(self._tags):
            return self.block
        return Block(self.block.area, tuple(map(ln.lit, self.block.lines, repeat(touches))))

    @cached_property
    def things(self) -> list[Thing]:
        return [] if self.board else things_in(self.block)

    @cached_property
    def _tags(self) -> frozenset[str]:
        return frozenset().union(*map(attrgetter("about"), chain(*self.block.lines)))


@read_only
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
    known = memo and memo.get(key)
    if known and known[0] == (arrangement, legend) and (page := known[1].again(evaluator, copies)):
        return cast(DrawnPage, page)
    layout = _Layout(Rows(arrangement, evaluator, area, copies), copies, area, offered, legend)
    # A board is scrolled by one viewer, and drawn for their moves.
    if memo is not None and not any(box.board for box in layout.page.boxes):
        memo.keep(key, (arrangement, legend), layout)
    return layout.page


class _Layout:
    """Where the boxes of a page are. Most moves change what a few of them hold, but not that."""

    def __init__(
        self, chosen: Rows, copies: Copies, area: Area, offered: frozenset[str], legend: Signs
    ) -> None:
        self._measurements, self._copies, self._legend = chosen.measurements, copies, legend
        rows = chosen.rows
        for band in (band for row in rows for stack in row for band in stack):
            if band.builtin is Builtin.LEGEND:
                band.most = _legend_height(legend, band.boxes[0].width)
        _size_boards(rows, area.height, offered)
        self._places, areas = _places(rows, area)
        self._beside = _legend_area(areas, legend)
        self._find_signs = _sign_finder(legend)
        self._signs = [self._signs_of(*it) for it in self._places]
        self._feet = self._captions()
        boxes = [_placed(*it, foot) for it, foot in zip(self._places, self._feet, strict=True)]
        holds_back = chosen.holds_back or any(_is_short(*it) for it in self._places)
        holds_back = holds_back or any(it.picture for it in boxes_of(rows))
        self.page = DrawnPage((*boxes, *self._legend_boxes()), areas, holds_back)

    def again(self, evaluator: PanelEvaluator, copies: Copies) -> DrawnPage | None:
        """The page for another position, unless its boxes must move. It adds to `copies`."""
        changed: dict[Source | None, PanelData] = {}
        for panel, before in self._copies.items():
            now = copies[panel] = evaluator.copies(panel, evaluator.top)
            if now == before:
                continue
            if len(now) != len(before):
                return None
            for at in compress(count(), map(is_not, before, now)):
                if not self._measurements.are_alike((panel, at), before[at], now[at]):
                    return None
                changed[panel, at] = now[at]
        if changed:
            self._refill(changed)
            self._copies = copies
        return self.page

    def _refill(self, changed: Mapping[Source | None, PanelData]) -> None:
        signs, feet, stale = self._signs[:], self._feet, set()
        for at, (box, place) in enumerate(self._places):
            if panel := changed.get(box.source):
                self._places[at] = box.holding(panel), place
                self._signs[at] = self._signs_of(*self._places[at])
                stale.add(at)
        boxes = [*self.page.boxes]
        if self._signs != signs:
            self._feet = self._captions()
            stale.update(compress(count(), map(ne, feet, self._feet)))
            boxes[len(self._places) :] = self._legend_boxes()
        for at in stale:
            boxes[at] = _placed(*self._places[at], self._feet[at])
        self.page = DrawnPage(tuple(boxes), self.page.areas, self.page.holds_back)

    def _signs_of(self, box: Box, place: Area) -> tuple[frozenset[Sign], int, bool]:
        """With the room for a caption, and whether the box has a colour."""
        if not (self._legend and (panel := box.panel)):
            return frozenset(), 0, False
        if (key := ("signs", box.width, box.growth)) not in panel.drawn:
            places = panel.body.places if isinstance(panel.body, BoardData) else ()
            lines = chain(box.lines, *[it.texts for it in places])
            panel.drawn[key] = frozenset().union(*map(self._find_signs, lines))
        room = 0 if box.picture or _is_short(box, place) else place.width - _CAPTION_MARGIN
        signs = self._find_signs(panel.title + panel.corner) | panel.drawn[key]
        return signs, room, bool(panel.ink)

    def _captions(self) -> Sequence[Line]:
        if self._legend and not self._beside:
            return captions(self._legend, tuple(self._signs))
        return [()] * len(self._places)

    def _legend_boxes(self) -> list[PlacedBox]:
        if not self._beside:
            return []
        on_screen = frozenset().union(*(signs for signs, _, _ in self._signs))
        return [PlacedBox("", LEGEND_TITLE, legend_box(self._beside, self._legend, on_screen))]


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
