"""Finds the things in a drawn box, and draws keys, picks and the cursor on them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from string import digits
from typing import Literal, NamedTuple

from rich.cells import cell_len

from backline_ui.cells.boxes import BORDER_WIDTH, Block
from backline_ui.cells.fitting import CARD_EDGE, split_at, width_of
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, Run
from backline_ui.presenting.thing_pointer import ThingPointer
from backline_ui.presenting.things import Thing

_KEY_INK, _TICK_INK = "background/key", "background/tick"
_SEAT_TAG = "seat"
_about = attrgetter("about")
_FIRST_COLUMN = BORDER_WIDTH // 2


class _Edit(NamedTuple):
    x: int
    """From the left of the box."""
    width: int
    does: Literal["key", "write", "picked", "cursor"]
    text: str = ""


def things_in(block: Block) -> list[Thing]:
    """In reading order. A tile takes several lines, and anything else is a stretch of one."""
    left, top = corner = block.area[:2]
    found: list[tuple[dict[str, None], list[tuple[int, int, int]], str, bool]] = []
    tiles: dict[tuple[str, int], int] = {}
    box_owner = ""
    for y, line in enumerate(block.lines, top):
        if not any(map(_about, line)):
            continue
        owner = box_owner
        for start, width, about, tile, seat in _stretches(line):
            span, owner = (left + start, y, width), seat or owner
            above = tiles.get((tile, start))
            if above is not None and found[above][1][-1][1] == y - 1:
                found[above][0].update(dict.fromkeys(about))
                found[above][1].append(span)
                continue
            if tile:
                tiles[tile, start] = len(found)
            found.append((dict.fromkeys(about), [span], owner, bool(tile)))
        box_owner = owner if y == top else box_owner
    return [
        Thing(tuple(about), tuple(spans), corner, owner, is_tile)
        for about, spans, owner, is_tile in found
    ]


@lru_cache(maxsize=2048)
def _stretches(line: Line) -> list[tuple[int, int, tuple[str, ...], str, str]]:
    """Of each tagged part: its start, width and tags, and the tile and the seat among those."""
    found, x = [], 0
    for same, group in groupby(line, _identity):
        runs = tuple(group)
        start, x = x, x + width_of(runs)
        if same and x > start:
            tile = same[0] if same[0].startswith(ln.TILE_TAG) else ""
            about = tuple({it: None for run in runs for it in run.about if it != tile})
            found.append((start, x - start, about, tile, next(filter(_is_seat, about), "")))
    return found


def _identity(run: Run) -> tuple[str, ...]:
    return run.about[-1:] if run.about and run.about[-1].startswith(ln.TILE_TAG) else run.about


def _is_seat(tag: str) -> bool:
    return tag.startswith(_SEAT_TAG) and tag[len(_SEAT_TAG) :].isdecimal()


class ThingMarks:
    """For one pointer. The keys never change, so a cursor key redraws only a line or two."""

    def __init__(self, pointer: ThingPointer) -> None:
        self._pointer = pointer
        self._keyed: dict[tuple[int, int], tuple[Block, tuple[int, ...], Block]] = {}
        keys: dict[Thing, list[str]] = {}
        for row in pointer.rows:
            # Of the places at one space, the free ones come last.
            for thing in row.things if row.things and row.things[0].is_tile else row.things[-1:]:
                keys.setdefault(thing, []).append(row.key)
        # A thing with several moves has no one key. The list shows each.
        self._keys = [(it, of[0]) for it, of in keys.items() if len(of) == 1 and of[0]]
        self._boxes = {thing.box for thing in keys}

    def drawn_on(self, blocks: Sequence[Block]) -> list[Block]:
        pointer = self._pointer
        edits: dict[tuple[int, int], list[tuple[int, _Edit]]] = {}
        for thing in pointer.here.things:
            edits.setdefault(thing.box, []).extend(_over(thing, "cursor"))
        return [
            _with(self._with_keys(it), edits.get(corner, ()))
            if (corner := it.area[:2]) in self._boxes or corner in edits
            else it
            for it in blocks
        ]

    def _with_keys(self, block: Block) -> Block:
        """And with the picks."""
        if (corner := block.area[:2]) not in self._boxes:
            return block
        rows, picks = self._pointer.rows, tuple(self._pointer.chooser.picked)
        known = self._keyed.get(corner)
        if not known or known[0] is not block or known[1] != picks:
            picked = {it for row in picks for it in rows[row].things if it.box == corner}
            edits = [edit for it in picked for edit in (*_over(it, "picked"), _tick(it))]
            keyed = (it for it in self._keys if it[0].is_tile or it[0] not in picked)
            edits += [_key(thing, key) for thing, key in keyed if thing.box == corner]
            known = self._keyed[corner] = block, picks, _with(block, edits)
        return known[2]


def _over(thing: Thing, does: Literal["picked", "cursor"]) -> Iterator[tuple[int, _Edit]]:
    return ((y, _Edit(x - thing.box[0], width, does)) for x, y, width in thing.spans)


def _key(thing: Thing, key: str) -> tuple[int, _Edit]:
    x, y, width = thing.spans[0]
    if thing.is_tile:
        return y, _Edit(x - thing.box[0] + (width - 1) // 2, 1, "write", key)
    return y, _Edit(x - thing.box[0], width, "key", key)


def _tick(thing: Thing) -> tuple[int, _Edit]:
    """In a tile's lower edge, or else in place of the key."""
    return thing.spans[-1][1], _key(thing, "✓")[1]


def _with(block: Block, edits: Sequence[tuple[int, _Edit]]) -> Block:
    if not edits:
        return block
    lines = list(block.lines)
    for y, edit in edits:
        lines[y - block.area.y] = _edited(lines[y - block.area.y], edit)
    return Block(block.area, tuple(lines))


@lru_cache(maxsize=2048)
def _edited(line: Line, edit: _Edit) -> Line:
    x, width, does, text = edit
    if does == "key":
        if (place := _place_of_key(line, x, width)) is None:
            return line
        x, width = place, 1
    before, rest = split_at(line, x)
    inside, after = split_at(rest, width)
    if text:
        inside = (Run(text, _TICK_INK if text == "✓" else _KEY_INK, True, about=inside[0].about),)
    else:
        inside = tuple(
            it if it.ink in (_KEY_INK, _TICK_INK) else _marked(it, does) for it in inside
        )
    return before + inside + after


@lru_cache(maxsize=1024)
def _marked(run: Run, does: str) -> Run:
    is_border = len(run.about) == 1 and run.about[0].startswith(ln.TILE_TAG)
    if does == "picked":
        return run._replace(ink="green" if is_border else run.ink, bold=True)
    if is_border:
        return Run(run.text, run.ink if run.bold else "white", True, False, run.about)
    return Run(*run[:3], True, run.about)


def _place_of_key(line: Line, x: int, width: int) -> int | None:
    """A cell that says nothing: a blank or a border before the thing, or else a slot's bracket."""

    cells = ln.text(line)
    if len(cells) != width_of(line):
        cells = "".join(it * cell_len(it) for it in cells)

    def is_free(at: int, glyphs: str = " ") -> bool:
        return 0 <= at < len(cells) and cells[at] in glyphs

    # Key 1 must not touch "3 fans".
    is_figure = is_free(x, digits)
    if is_free(x) and not is_free(x + 1, digits):
        return x
    if is_free(x - 1) and (
        (is_figure and (x == _FIRST_COLUMN or is_free(x - 2)))
        or (is_free(x - 2) and is_free(x - 3))
    ):
        return x - 2
    if is_free(x - 1, " " + CARD_EDGE) and not is_figure:
        return x - 1
    if is_free(x, "[") and not is_free(x + 1, digits):
        return x
    return x + width + 1 if is_free(x + width) and is_free(x + width + 1) else None
