"""Draws dice and playing cards, at one of three sizes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from backline_ui.cells.fitting import centered, width_of
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import CellData, DiceData, HandData

MOST_GROWTH = 2
_PIPS = {
    "1": ("     ", "  ●  ", "     "),
    "2": ("●    ", "     ", "    ●"),
    "3": ("●    ", "  ●  ", "    ●"),
    "4": ("●   ●", "     ", "●   ●"),
    "5": ("●   ●", "  ●  ", "●   ●"),
    "6": ("●   ●", "●   ●", "●   ●"),
}
_DOUBLED = tuple(
    str.maketrans(dict(zip(" █▀▄●", halves, strict=True)))
    for halves in (("  ", "██", "██", "  ", "▄▄"), ("  ", "██", "  ", "██", "▀▀"))
)
"""The upper and the lower half of each mark, at twice its size."""
_WIDEST_INDEX = 4
_USUAL_HAND = 6
_CARD_SIZES = {1: (7, 5), 2: (11, 7)}
"""The least width and height inside the border, by growth."""
_GAP = 3
"""Between the dice that are set apart and the others."""


Tile = Sequence[Line]


def dice(data: DiceData, room: int, growth: int) -> list[Line]:
    """They grow only as far as they stay on one row."""
    cells = (*data.apart, *data.loose)
    for level in range(growth, -1, -1):
        faces = [_die_face(it, level) for it in cells]
        size = max((face.width for face in faces), default=1) + 2
        if (size + 2) * len(cells) + _GAP <= room:
            break
    height = max((len(face.lines) for face in faces), default=0)
    tiles = [
        _tile(cell, _padded(face.lines, height), size, number, number < len(data.apart))
        for number, (cell, face) in enumerate(zip(cells, faces, strict=True))
    ]
    if data.apart and data.loose:
        tiles.insert(len(data.apart), [ln.spaces(_GAP)] * len(tiles[0]))
    return _in_the_middle(tiles, room) if level else flow(tiles, room)


def hand(data: HandData, room: int, growth: int) -> list[Line]:
    share = room // max(len(data.cards), 1) - 2
    is_in_hand = _has_index(data.cards)
    for level in range(growth, 0, -1):
        # The largest size is only for a box that could hold a full hand at it, or the cards
        # would jump as they are played.
        most = min(share, room // _USUAL_HAND - 2) if level == MOST_GROWTH and is_in_hand else share
        if tiles := _large_cards(data.cards, most, level):
            return _in_the_middle(tiles, room)
    widest = max((_face(card.texts).width for card in data.cards), default=1)
    # Cards narrow a little to stay on one row, before they take a second.
    size = min(widest + 2, max(share, min(widest, 8)))
    return flow([_tile(it, it.texts, size, number) for number, it in enumerate(data.cards)], room)


def _has_index(cards: Sequence[CellData]) -> bool:
    return all(width_of(card.texts[0]) <= _WIDEST_INDEX for card in cards)


def _large_cards(cards: Sequence[CellData], share: int, growth: int) -> list[Tile]:
    """No cards, if each needs more than its share. A short first line goes in two corners."""
    has_index = _has_index(cards)
    least_width, least_height = _CARD_SIZES[growth]
    middles = [_card_middle(card, growth, has_index) for card in cards]
    widest = max((middle.width for middle in middles), default=0)
    size = max(widest + 2 * (widest + 2 <= share), least_width)
    if size > share or not cards:
        return []
    height = max(least_height - 2 * has_index, *(len(middle.lines) for middle in middles))
    tiles = []
    for number, (card, middle) in enumerate(zip(cards, middles, strict=True)):
        face = _padded(middle.lines, height)
        if has_index:
            index = ln.emboldened(card.texts[0])
            rest = ln.spaces(size - width_of(index))
            face = (index + rest, *face, rest + index)
        tiles.append(_tile(card, face, size, number))
    return tiles


class _Face(NamedTuple):
    lines: tuple[Line, ...]
    width: int


def _face(lines: Sequence[Line]) -> _Face:
    return _Face(tuple(lines), max(map(width_of, lines), default=0))


@lru_cache(maxsize=512)
def _card_middle(card: CellData, growth: int, has_index: bool) -> _Face:
    index = ln.text(card.texts[0]).strip() if has_index else ""
    # A small card may have had the second corner written out.
    rest = (it for it in card.texts if it and not (index and ln.text(it).strip() == index))
    return _face([*_enlarged(card.picture, growth), *rest])


@lru_cache(maxsize=256)
def _die_face(die: CellData, growth: int) -> _Face:
    """A picture, or the pips of a number, takes the place of a first line that is only a sign."""
    if not growth:
        return _face(die.texts)
    first = die.texts[0]
    pips = [ln.words(it, first[0].ink) for it in _PIPS.get(ln.text(first), ())]
    if picture := die.picture or pips:
        return _face([*_enlarged(picture, growth), *die.texts[width_of(first) <= 2 :]])
    return _face(_enlarged(_padded(die.texts, 3), growth))


def _enlarged(picture: Sequence[Line], growth: int) -> Sequence[Line]:
    """Only blocks and pips can be doubled."""
    if growth < MOST_GROWTH or any(ln.text(line).strip(" █▀▄●") for line in picture):
        return picture
    return [
        tuple(run._replace(text=run.text.translate(half)) for run in line)
        for line in picture
        for half in _DOUBLED
    ]


def _padded(face: tuple[Line, ...], height: int) -> tuple[Line, ...]:
    above = max(height - len(face), 0) // 2
    return ((),) * above + face + ((),) * (height - len(face) - above)


@lru_cache(maxsize=1024)
def _tile(
    cell: CellData, face: tuple[Line, ...], size: int, number: int, double: bool = False
) -> Tile:
    """A die or a playing card, `size` cells wide inside its border."""
    ink = cell.ink
    corners, across, down = ("╔╗╚╝", "═", "║") if double else ("╭╮╰╯", "─", "│")
    border = ink or "grey"
    side = ln.words(down, border)
    about = next((run.about for line in cell.texts for run in line if run.about), ())
    # The padding takes the ink too, so that the face lights up in one colour. If it has several,
    # or a drawing, which would be lost in reverse, only the line with its name does.
    lines = [ln.tinted(centered(it, size), ink) for it in face]
    is_plain = all(run.ink == ink and "█" not in run.text for line in lines for run in line)
    lines = [
        ln.tagged(it, about) if is_plain or any(run.about for run in it) else it for it in lines
    ]
    framed = [
        ln.words(corners[0] + across * size + corners[1], border),
        *(side + line + side for line in lines),
        ln.words(corners[2] + across * size + corners[3], border),
    ]
    return ln.as_tile(framed, number)


def _in_the_middle(tiles: Sequence[Sequence[Line]], room: int) -> list[Line]:
    spare = room - sum(width_of(tile[0]) for tile in tiles)
    lines = flow(tiles, room, gap=int(spare >= len(tiles)))
    margin = ln.spaces((room - width_of(lines[0])) // 2) if lines else ()
    return [margin + line for line in lines]


def flow(tiles: Sequence[Sequence[Line]], room: int, gap: int = 0) -> list[Line]:
    """Blocks of equal height side by side, on as many rows as they need."""
    rows: list[list[Sequence[Line]]] = []
    used = 0
    for block in tiles:
        size = width_of(block[0])
        if not rows or used + size > room:
            rows.append([])
            used = 0
        rows[-1].append(block)
        used += size + gap
    return [ln.join(parts, ln.spaces(gap)) for row in rows for parts in zip(*row, strict=True)]
