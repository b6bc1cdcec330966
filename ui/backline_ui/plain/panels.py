"""Reads evaluated panels out as bare lines: no frames, no padding and no wrapping."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import assert_never

from backline_ui.presenting import lines as ln
from backline_ui.presenting import panel_data
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import FormsData, InlineData, PanelData, Renderer

_GAP = ln.spaces(2)


def _body(panel: PanelData, room: int) -> list[Line]:
    match body := panel.body:
        case panel_data.LinesData():
            lines: list[Line] = []
            longest = (it.known[0] if isinstance(it, FormsData) else [it] for it in body.lines)
            for it in chain.from_iterable(longest):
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
        case panel_data.BoardData():
            return _board(body)
        case _:
            assert_never(body)


def _board(data: panel_data.BoardData) -> list[Line]:
    """What there is, and where: "●: a1, b2". Of a map, also what each place is joined to."""
    heads = dict(enumerate(map(ln.text, data.heads), 1))
    names = {
        it.spots[0]: it.name or f"column {heads.get(x, x)} row {y}"
        for it in data.places
        for x, y in it.spots
    }
    is_map = data.board is not None and data.board.shape == "map"
    lines: list[Line] = []
    holding: dict[Line, list[str]] = {}
    for place in data.places:
        content, name = ln.join(place.texts, ln.spaces(1)), names[place.spots[0]]
        if is_map:
            lines.append(content if name in ln.text(content) else ln.words(f"{name} ") + content)
        elif not place.is_empty:
            holding.setdefault(content, []).append(name)
    lines += [content + ln.words(f": {', '.join(where)}") for content, where in holding.items()]
    for link in data.links:
        if all(end in names for end in link.spots):
            ends = ln.words(" to ".join(names[end] for end in link.spots))
            lines.append(ln.join((ends, *link.texts), ln.words(": ")))
    if not is_map and (empty := sum(place.is_empty for place in data.places)):
        lines.append(ln.words(f"{empty} of {len(data.places)} places are empty."))
    return lines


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
