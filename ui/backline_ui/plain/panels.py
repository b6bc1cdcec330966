"""Reads evaluated panels out as bare lines: no frames, no padding and no wrapping."""

from collections.abc import Iterable, Sequence
from typing import assert_never

from backline_ui.presenting import lines as ln
from backline_ui.presenting import panel_data
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import InlineData, PanelData, Renderer

_GAP = ln.spaces(2)


def _body(panel: PanelData, room: int) -> list[Line]:
    match body := panel.body:
        case panel_data.LinesData():
            lines: list[Line] = []
            for it in body.lines:
                if isinstance(it, PanelData):
                    lines += [ln.join((it.title, it.corner), _GAP), *_body(it, room)]
                else:
                    lines.append(it)
            return lines
        case panel_data.MeterData() | panel_data.TrackData() | panel_data.SlotsData():
            return [_inline(body)]
        case panel_data.TableData():
            return _rows([body.heads, *body.rows])
        case panel_data.GridData():
            squares, size = [square.texts[0] for square in body.squares], body.columns
            rows = (squares[n : n + size] for n in range(0, len(squares), size))
            return _rows([body.heads, *rows])
        case panel_data.DiceData():
            return _rows(zip(*(die.texts for die in (*body.apart, *body.loose)), strict=True))
        case panel_data.HandData():
            return _rows(zip(*(card.texts for card in body.cards), strict=True))
        case _:
            assert_never(body)


def _inline(body: InlineData) -> Line:
    match body:
        case panel_data.MeterData():
            return body.marks
        case panel_data.TrackData():
            return ln.join(body.spaces, ln.spaces(1))
        case panel_data.SlotsData():
            slots = (ln.words("[") + slot.texts[0] + ln.words("]") for slot in body.slots)
            return ln.join(slots, ln.spaces(1))
        case _:
            assert_never(body)


def _rows(rows: Iterable[Sequence[Line]]) -> list[Line]:
    return [ln.join(row, _GAP) for row in rows]


IN_WORDS = Renderer(_inline, _body, lambda lines, *_: [*lines], lambda names, _: names)
