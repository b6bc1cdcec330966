"""Paints a board in character cells, as large as its room allows."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from rich.cells import cell_len

from backline_rules.ir.boards import Spot, column_letters
from backline_rules.text import plain
from backline_ui.cells.appearance import SHADING
from backline_ui.cells.boxes import Area
from backline_ui.cells.fitting import clip, width_of
from backline_ui.cells.strokes import JOINTS, enlarged, stairs
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, Run
from backline_ui.presenting.panel_data import BoardData, PlaceData

_WIDEST_TEXT, _TALLEST_TEXT = 24, 8
_MOST_MAP_WIDTH, _MOST_MAP_HEIGHT = 400, 200
_MOST_ABREAST, _LABEL_TRIES = 3, 12
_HEXAGON_SLOPES = {4: "╱ ╲", 6: ".' '.", 8: ".-' '-."}
"""The top of a hexagon, by the distance from one to the next."""


class Dot(NamedTuple):
    """One character cell."""

    glyph: str = " "
    ink: str = ""
    bold: bool = False
    ground: str = ""
    about: tuple[str, ...] = ()


_BLANK = Dot()


class _Size(NamedTuple):
    """Of the inside of a cell."""

    width: int
    height: int
    is_ruled: bool = False

    @property
    def pitch(self) -> Spot:
        return self.width + self.is_ruled, self.height + self.is_ruled


class BoardPicture:
    """It may be larger than its room, if even the smallest cells are."""

    def __init__(self, data: BoardData, room: int, height: int, offered: frozenset[str]) -> None:
        self.data = data
        self.places: dict[str, tuple[PlaceData, Area]] = {}
        """By each one's own tag. A link's area is that of its label."""
        self.rows: dict[int, dict[int, Dot]] = {}
        self.margin = 0
        """The width of the rows' numbers."""
        self.indents: dict[int, int] = {}
        """For each line of a slanting grid, where its margin begins."""
        self.has_letters = False
        """Whether the last row names the columns."""
        self._last_row, self._pitch = 0, (0, 1)
        self._shape = data.board.shape if data.board else "square"
        self._is_growing = data.board is not None and data.board.is_growing
        places = _in_use(data, offered) if self._is_growing else data.places
        if places:
            texts = [_trimmed(it.texts) for it in places if not it.is_empty]
            widest = max((width_of(line) for it in texts for line in it), default=1)
            self._text = _Size(min(widest, _WIDEST_TEXT), max(map(len, texts), default=1))
            self._turn = -1 if data.is_flipped else 1
            (self._map if self._shape == "map" else self._grid)(places, room, height)
        self.width = max((max(row) + 1 for row in self.rows.values()), default=0)
        self.height = max(self.rows, default=0) + 1

    def whole(self, room: int) -> list[Line]:
        left = min((self.width - room) // 2, 0)
        return [joined(self.dots(y, left, room)) for y in range(self.height)]

    def dots(self, y: int, left: int, count: int) -> list[Dot]:
        row = self.rows.get(y, {})
        return [row.get(x, _BLANK) for x in range(left, left + count)]

    def slant_at(self, y: int) -> int:
        """How much further right a column is on line `y` than in the last row."""
        across, down = self._pitch
        rows_below = max(-((y - self._last_row) // down), 0)
        return rows_below * across // 2 if self._shape == "hexagonal" else 0

    def _write(self, x: int, y: int, line: Line, under: Dot = _BLANK) -> None:
        for run in line:
            for glyph in run.text:
                # Anything wider or narrower would push the rest of the row out of line.
                for shown in glyph if cell_len(glyph) == 1 else "?" * cell_len(glyph):
                    dot = Dot(shown, run.ink, run.bold, under.ground, under.about)
                    self.rows.setdefault(y, {})[x] = dot
                    x += 1

    def _fill(self, place: PlaceData, area: Area, under: Dot, texts: Sequence[Line]) -> None:
        self.places[place.about[0]] = place, area
        for y in range(area.y, area.y + area.height):
            row = self.rows.setdefault(y, {})
            row.update(dict.fromkeys(range(area.x, area.x + area.width), under))
        texts = [clip(line, area.width, "") for line in texts[: area.height]]
        for y, line in enumerate(texts, area.y + (area.height - len(texts)) // 2):
            self._write(area.x + (area.width - width_of(line)) // 2, y, line, under)

    # Grids.

    def _sizes(self) -> Iterator[_Size]:
        """Those that hold the text, from the largest down."""
        width, height, _ = self._text
        if self._is_growing:
            width = max(width, 3)
            yield _Size(width + width % 2 * (self._shape == "hexagonal"), height)
            return
        if self._shape == "hexagonal":
            sizes = [_Size(pitch - 1, pitch // 2 - 1, True) for pitch in (8, 6, 4)]
            sizes += [_Size(4, 1)] * (width > 1)
            least = _Size(width + 2 - width % 2, height)
        elif self.data.is_chequered:
            sizes = [_Size(max(2 * n + 1, width), n) for n in range(7, 0, -1)]
            least = _Size(max(width, 2), height)
        else:
            # If it can, a cell leaves room for a mark on each side of its text.
            sizes = [
                _Size(max(2 * n + 2 - n % 2, width + spare), n, True)
                for n in range(7, 0, -1)
                for spare in (2, 0)
            ]
            sizes.insert(-2, _Size(max(4, width + 2), 2, True))
            sizes.append(_Size(max(width + 1, 3), height))
            least = _Size(width + 1, height)
        yield from (it for it in sizes if it.width >= width and it.height >= height)
        yield least

    def _grid(self, places: Sequence[PlaceData], room: int, height: int) -> None:
        is_hexagonal, turn, data = self._shape == "hexagonal", self._turn, self.data
        # Across, the unit is half a cell.
        spots = {
            (column, row): (turn * (2 * column + row * is_hexagonal), -turn * row)
            for column, row in (it.spots[0] for it in places)
        }
        (left, right), (top, bottom) = (
            (min(it), max(it)) for it in zip(*spots.values(), strict=True)
        )
        is_numbered = data.board is not None
        numbers = {row: self._row_label(row) for _, row in spots} if is_numbered else {}
        margin = max((len(it) + 1 for it in numbers.values()), default=0) + 2 * bool(data.edges)
        under = int(is_numbered or bool(data.heads))
        for size in self._sizes():
            across, down = size.pitch
            rim = int(size.is_ruled or bool(data.edges))
            wide = (right - left + 2) * across // 2 + size.is_ruled + margin + bool(data.edges)
            tall = (bottom - top + 1) * down - size.is_ruled + 2 * rim + under
            if wide <= room and tall <= height:
                break
        areas = {
            spot: Area(
                margin + size.is_ruled + (x - left) * across // 2, rim + (y - top) * down, *size[:2]
            )
            for spot, (x, y) in spots.items()
        }
        if size.is_ruled:
            (self._outline_hexagons if is_hexagonal else self._rule)([*areas.values()])
        for place in places:
            self._square(place, areas[place.spots[0]], size)
        self.margin, self.has_letters = margin, bool(under)
        self._last_row, self._pitch = max(it.y for it in areas.values()), size.pitch
        self._label(areas, numbers, size)

    def _square(self, place: PlaceData, area: Area, size: _Size) -> None:
        under, texts = Dot(ground=place.ground, about=place.about), place.texts
        is_chequered = self.data.is_chequered and self._shape == "square"
        if is_chequered and sum(place.spots[0]) % 2:
            under = under._replace(ground=place.ground or "light")
        elif is_chequered:
            under = Dot("░", SHADING, False, place.ground or "dark", place.about)
        if place.is_empty:
            texts = () if size.is_ruled or is_chequered else (ln.words("·", "grey"),)
        elif len(lines := [it for it in texts if it]) == 1 and not self._is_growing:
            glyph, ink = ln.text(lines[0]), lines[0][0].ink
            if large := enlarged(glyph, area.width, area.height):
                texts = tuple(ln.words(it, ink) for it in large)
            elif len(glyph) == 1:
                texts = (ln.strong(f" {glyph} " if area.width > 2 else glyph, ink),)
        self._fill(place, area, under, texts)

    def _rule(self, areas: Sequence[Area]) -> None:
        ways: dict[Spot, int] = {}
        for x, y, width, height in areas:
            left, top, right, bottom = x - 1, y - 1, x + width, y + height
            for edge in (top, bottom):
                for at in range(left, right + 1):
                    ways[at, edge] = ways.get((at, edge), 0) | 2 * (at < right) | 8 * (at > left)
            for edge in (left, right):
                for at in range(top, bottom + 1):
                    ways[edge, at] = ways.get((edge, at), 0) | (at > top) | 4 * (at < bottom)
        for (x, y), way in ways.items():
            self.rows.setdefault(y, {})[x] = Dot(JOINTS[way], "frame")

    def _outline_hexagons(self, areas: Sequence[Area]) -> None:
        for x, y, width, height in areas:
            above = _HEXAGON_SLOPES[width + 1]
            below = above.translate(str.maketrans("╱╲.'", "╲╱'."))
            self._write(x, y - 1, ln.words(above, "frame"))
            self._write(x, y + height, ln.words(below, "frame"))
            for at in range(y, y + height):
                for side in (x - 1, x + width):
                    self._write(side, at, ln.words("│", "frame"))

    def _row_label(self, row: int) -> str:
        return f"{abs(row)}{'NS'[row < 0] * bool(row)}" if self._is_growing else str(row)

    def _column_label(self, column: int) -> Line:
        if heads := self.data.heads:
            return heads[column - 1] if 0 < column <= len(heads) else ()
        if self._is_growing:
            return ln.words(f"{abs(column)}{'EW'[column < 0] * bool(column)}")
        return ln.words(column_letters(column)) if self.data.board else ()

    def _label(self, areas: dict[Spot, Area], numbers: dict[int, str], size: _Size) -> None:
        """The coordinates, and the coloured edges."""
        ends, sides = self.data.edges or ("", "")
        ruled, has_edges = int(size.is_ruled), bool(self.data.edges)
        rim, is_hexagonal = int(ruled or has_edges), self._shape == "hexagonal"
        rows: dict[int, list[Area]] = {}
        for (_, row), area in areas.items():
            rows.setdefault(row, []).append(area)
        margin = min(area.x for area in areas.values())
        for row, cells in rows.items():
            first, last = min(cells), max(cells)
            start = first.x if is_hexagonal and not self._is_growing else margin
            self.indents |= dict.fromkeys(range(first.y, first.y + first.height), start - margin)
            x = start - (2 - ruled if has_edges else ruled)
            number = numbers.get(row, "")
            middle = first.y + (first.height - 1) // 2
            self._write(x - 1 - len(number), middle, ln.words(number, sides or "grey"))
            for y in range(first.y, first.y + first.height) if has_edges else ():
                for edge in (first.x - 1 - (not ruled), last.x + last.width):
                    self._write(edge, y, ln.words("┃", sides))
        tops = sorted(cells[0].y for cells in rows.values())
        for area in areas.values() if has_edges else ():
            for y in [area.y - 1] * (area.y == tops[0]) + [area.y + area.height] * (
                area.y == tops[-1]
            ):
                for x in range(area.x, area.x + area.width):
                    dot = self.rows.setdefault(y, {}).get(x, Dot("━"))
                    self.rows[y][x] = dot._replace(ink=ends, bold=True)
        columns = {}
        for (column, _), area in areas.items():
            # A column of hexagons slants, so its label goes where it would meet the last row.
            columns[column] = area.x - self.slant_at(area.y)
        for column, x in columns.items():
            label = clip(ln.tinted(self._column_label(column), ends or "grey"), size.pitch[0], "")
            if x >= 0:
                at = x + max(size.width - width_of(label), 0) // 2
                self._write(at, tops[-1] + size.height + rim, label)

    # Maps.

    def _map(self, places: Sequence[PlaceData], room: int, height: int) -> None:
        turn, (wide, tall, _) = self._turn, self._text
        wide += 2
        spots = {it.spots[0]: (turn * it.spots[0][0], -turn * it.spots[0][1]) for it in places}
        (left, right), (top, bottom) = (
            (min(it), max(it)) for it in zip(*spots.values(), strict=True)
        )
        columns, rows = max(right - left, 1), max(bottom - top, 1)
        across, down = max(room - wide, 1) / columns, max(height - tall, 1) / rows
        across, down = min(across, 6 * down + wide), min(down, across / 2 + tall)
        # Places that would cover one another are moved apart, and the map then scrolls.
        ordered = sorted(spots.values(), key=lambda spot: spot[::-1])
        for (x, y), (next_x, next_y) in pairwise(ordered):
            if y != next_y:
                down = max(down, min(tall / (next_y - y), _MOST_MAP_HEIGHT / rows))
            elif x != next_x:
                across = max(across, min((wide + 1) / (next_x - x), _MOST_MAP_WIDTH / columns))
        centres = {
            spot: (
                wide // 2 + round((x - left) * across),
                (tall - 1) // 2 + round((y - top) * down),
            )
            for spot, (x, y) in spots.items()
        }
        areas = {}
        for place in places:
            (x, y), texts = centres[place.spots[0]], [it for it in place.texts if it][:tall]
            size = min(max(map(width_of, texts), default=1) + 2, wide)
            areas[place] = Area(
                x - size // 2, y - max(len(texts) - 1, 0) // 2, size, len(texts) or 1
            )
        self._link(centres, [*areas.values()])
        for place, area in areas.items():
            lines = [ln.emboldened(it) for it in place.texts if it] or [ln.words("○", place.ink)]
            self._fill(place, area, Dot(ground=place.ground or "panel", about=place.about), lines)

    def _link(self, centres: dict[Spot, Spot], areas: Sequence[Area]) -> None:
        taken = {
            (x, y)
            for it in areas
            for x in range(it.x, it.x + it.width)
            for y in range(it.y, it.y + it.height)
        }
        labels, doubles = [], dict[frozenset[Spot], int]()
        for link in self.data.links:
            if not all(end in centres for end in link.spots):
                continue
            (x, y), (to_x, to_y) = sorted(centres[end] for end in link.spots)
            before = doubles[frozenset(link.spots)] = doubles.get(frozenset(link.spots), -1) + 1
            before %= _MOST_ABREAST
            dx, dy = (0, before) if to_x - x > 2 * abs(to_y - y) else (2 * before, 0)
            path = [
                it for it in stairs(x + dx, y + dy, to_x + dx, to_y + dy) if it[:2] not in taken
            ]
            for at, row, glyph in path:
                dot = Dot(glyph, link.ink or "grey", about=link.about)
                self.rows.setdefault(row, {})[at] = dot
            if link.about:
                labels.append((link, [it[:2] for it in path] or [(x, y)]))
        for link, way in labels:
            text = clip(link.texts[0], _WIDEST_TEXT) if link.texts else ()
            size = width_of(text) or 1
            nearest = sorted(enumerate(way), key=lambda it: abs(it[0] - len(way) // 2))
            spans = [
                [(max(x - size // 2, 0) + n, y) for n in range(size)]
                for _, (x, y) in nearest[:_LABEL_TRIES]
            ]
            span = next((it for it in spans if taken.isdisjoint(it)), spans[0])
            taken.update((x + n, y) for x, y in span for n in (-1, 0, 1))
            self._write(*span[0], text, Dot(about=link.about))
            self.places[link.about[0]] = link, Area(*span[0], size, 1)


def _trimmed(texts: Sequence[Line]) -> Sequence[Line]:
    """Without the empty lines at the end, for which no cell need be taller."""
    used = max((n for n, line in enumerate(texts, 1) if ln.text(line)), default=1)
    return texts[: min(used, _TALLEST_TEXT)]


def _in_use(data: BoardData, offered: frozenset[str]) -> list[PlaceData]:
    """Of a growing grid: the places that show something, and those that moves name."""
    assert data.board
    kind, spots = data.board.places, data.board.spots
    used = {it.about[0]: it for it in data.places if not it.is_empty}
    for item, item_id in enumerate(kind.ids):
        if (tag := f"{kind}.{item_id}") in offered and tag not in used:
            used[tag] = PlaceData((spots[item],), plain(kind.fields["name"].values[item]), (tag,))
    return [*used.values()]


def joined(dots: Sequence[Dot]) -> Line:
    return tuple(
        Run(
            "".join([it[0] for it in run]), f"{ink}/{ground}" if ground else ink, bold, False, about
        )
        for (ink, bold, ground, about), run in groupby(dots, key=lambda dot: dot[1:])
    )


def picture_of(data: BoardData, room: int, height: int, offered: frozenset[str]) -> BoardPicture:
    """A table's viewers share one, unless what they are offered is a part of it."""
    is_growing = data.board is not None and data.board.is_growing
    return _painted(data, room, height, offered if is_growing else frozenset())


_painted = lru_cache(maxsize=32)(BoardPicture)
