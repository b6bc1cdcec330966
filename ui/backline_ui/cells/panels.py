"""Lays evaluated panels out in character cells."""

from collections.abc import Sequence
from typing import assert_never
from weakref import WeakKeyDictionary

from backline_ui.cells import shapes
from backline_ui.cells.fitting import wrap, wrap_all
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import (
    DiceData,
    GridData,
    HandData,
    InlineData,
    LinesData,
    MeterData,
    PanelData,
    Renderer,
    SlotsData,
    TableData,
    TrackData,
)

_laid_out: WeakKeyDictionary[PanelData, dict[int, Sequence[Line]]] = WeakKeyDictionary()
"""By room. The memo gives the same data again for a panel that has not changed."""


def _body(panel: PanelData, room: int) -> Sequence[Line]:
    known = _laid_out.setdefault(panel, {})
    if room not in known:
        known[room] = _lay_out(panel, room)
    return known[room]


def _lay_out(panel: PanelData, room: int) -> list[Line]:
    match body := panel.body:
        case LinesData():
            lines: list[Line] = []
            for it in body.lines:
                lines += _embedded(it, room) if isinstance(it, PanelData) else [it]
            return [part for line in lines for part in wrap(line, room)] if body.wrap else lines
        case MeterData() | TrackData():
            return [ln.tagged(_inline(body), panel.about)]
        case SlotsData():
            return shapes.flow([[slot] for slot in shapes.slots(body)], room, gap=1)
        case TableData():
            return shapes.table(body.heads, body.rows, room)
        case GridData():
            return shapes.grid(body, room)
        case DiceData():
            return shapes.dice(body, room)
        case HandData():
            return shapes.hand(body, room)
        case _:
            assert_never(body)


def _inline(body: InlineData) -> Line:
    match body:
        case MeterData():
            return body.marks
        case TrackData():
            return shapes.track(body)
        case SlotsData():
            return ln.join(shapes.slots(body), ln.spaces(bool(body.widest)))
        case _:
            assert_never(body)


def _embedded(panel: PanelData, room: int) -> list[Line]:
    """A panel on lines of its own, inside another."""
    title, corner = panel.title, panel.corner
    if isinstance(panel.body, LinesData) and panel.body.is_card:
        return shapes.card(title, corner, _body(panel, room - 1), panel.ink)
    lines = _body(panel, room)
    if title or corner:
        return [(*ln.emboldened(ln.tinted(title, panel.ink)), ln.SPRING, *corner), *lines]
    return [ln.tagged(line, panel.about) for line in lines]


IN_CELLS = Renderer(_inline, _body, wrap_all, shapes.abbreviations)
