"""Puts a legend on the table: in a box of its own, or else along the other boxes' borders."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, zip_longest

from backline_rules.screen.model import Sign
from backline_ui.cells.boxes import Area, Block, boxed
from backline_ui.cells.fitting import fit, width_of
from backline_ui.cells.footer import pressing
from backline_ui.cells.panels import IN_CELLS
from backline_ui.cells.tiles import flow
from backline_ui.presenting import lines as ln
from backline_ui.presenting.legend import LEGEND_TITLE, briefly, in_full
from backline_ui.presenting.lines import Line

Signs = tuple[Sign, ...]
_Boxes = tuple[tuple[frozenset[Sign], int, bool], ...]
_LEAST_COLUMN = 48
_GAP = 2
_MORE = pressing("s", ln.words("s", "accent") + ln.muted(" in full"))


@lru_cache(maxsize=64)
def legend_box(area: Area, legend: Signs, on_screen: frozenset[Sign]) -> Block:
    """As much as fits: the signs that are on the screen come before the others."""
    ways = _ever_shorter(legend, tuple(it for it in legend if it in on_screen), area.inner_width)
    lines = whole = next(ways)
    while len(lines) > area.inner_height and (shorter := next(ways, None)) is not None:
        lines = shorter
    return boxed(area, lines, LEGEND_TITLE, foot=() if lines is whole else _MORE)


def _ever_shorter(legend: Signs, shown: Signs, room: int) -> Iterator[list[Line]]:
    yield in_columns(legend, room)
    if shown:
        yield in_columns(shown, room)
    for signs in filter(None, (legend, shown)):
        entries = [briefly(sign) for sign in signs]
        size = max(map(width_of, entries))
        yield flow([[fit(it, size)] for it in entries], room, _GAP)
        yield flow([[it] for it in entries], room, _GAP)


@lru_cache(maxsize=64)
def in_columns(signs: Signs, room: int) -> list[Line]:
    """The glyphs of coloured items have only a name, so they share lines at the end."""
    named = flow([[briefly(it)] for it in signs if it.color], room, _GAP)
    signs = tuple(it for it in signs if not it.color)
    count = max(room // _LEAST_COLUMN, 1)
    size, each = (room + _GAP) // count - _GAP, max(-(-len(signs) // count), 1)
    columns = [in_full(signs[at : at + each], IN_CELLS, size) for at in range(0, len(signs), each)]
    rows = zip_longest(*columns, fillvalue=())
    return [*(ln.join((fit(it, size) for it in row), ln.spaces(_GAP)) for row in rows), *named]


@lru_cache(maxsize=256)
def captions(legend: Signs, boxes: _Boxes) -> Sequence[Line]:
    """For boxes, each with its signs, its room and whether it has a colour: a line of meanings.

    Each sign is explained once, in the legend's order, and on a box that has it if there is room.
    A box in a player's or a place's colour takes no other, which would seem to be about them.
    The glyphs of items are read as one key, so they share a border if that crowds out nothing.
    """
    shown = [it for it in legend if any(it in signs for signs, _, _ in boxes)]
    placed = _shared_out([[it] for it in shown], boxes)
    if len(glyphs := [it for it in shown if it.color]) > 1:
        together = _shared_out([glyphs, *([it] for it in shown if not it.color)], boxes)
        placed = together if set(chain(*together)) >= set(chain(*placed)) else placed
    return [_caption(it) for it in placed]


def _shared_out(groups: Sequence[Sequence[Sign]], boxes: _Boxes) -> list[list[Sign]]:
    left = [room + _GAP for _, room, _ in boxes]
    neutral = [number for number, (_, _, has_colour) in enumerate(boxes) if not has_colour]
    placed: list[list[Sign]] = [[] for _ in boxes]
    for group in filter(None, groups):
        holders = [number for number, (signs, _, _) in enumerate(boxes) if signs & set(group)]
        size = width_of(_caption(group)) + _GAP
        for choices in filter(None, (holders, neutral)):
            if left[home := max(choices, key=left.__getitem__)] >= size:
                placed[home] += group
                left[home] -= size
                break
    return placed


def _caption(signs: Sequence[Sign]) -> Line:
    return ln.join(map(briefly, signs), ln.spaces(_GAP))
