"""A board's picture in its box: scrolled, and with the cursor and other marks laid over it."""

from collections.abc import Iterable

from backline_ui.cells.appearance import SHADING
from backline_ui.cells.board_picture import BoardPicture, Dot, joined
from backline_ui.cells.boxes import BORDER_HEIGHT, Area, Block, boxed
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import BoardData, PanelData, PlaceData
from backline_ui.presenting.pointer import Mark, Stop

_BRACKETS = {"last": "‹›", "target": "()", "picked": "{}", "cursor": "[]"}
_LONE_SIGNS = {"last": "‹", "target": "+", "picked": "}", "cursor": "]"}
_FREE = " ░‹›"
"""What a mark may be drawn over."""
_MOST_LINES_KEPT = 2000


class BoardView:
    def __init__(self, picture: BoardPicture, area: Area, panel: PanelData) -> None:
        self.picture = picture
        self.area = area
        self._panel = panel
        self._last = [it.about[0] for it in picture.data.places if it.is_marked]
        self._cursor: list[str] = []
        self._frames: dict[str, Block] = {}
        self._lines: dict[object, Line] = {}
        self.corner = (
            (picture.width - area.inner_width) // 2,
            (picture.height - area.inner_height) // 2,
        )
        """The point of the picture that is at the top left of the box."""

    def _scroll_to(self, corner: tuple[int, int]) -> None:
        spare = (
            self.picture.width - self.area.inner_width,
            self.picture.height - self.area.inner_height,
        )
        x, y = (
            max(0, min(at, most)) if most > 0 else most // 2
            for at, most in zip(corner, spare, strict=True)
        )
        self.corner = x, y

    def stops(self) -> list[Stop]:
        # A character is about twice as tall as it is wide.
        x, y = self.area[:2]
        return [
            Stop(it.about, it.name, point, it.move, it.is_empty)
            for it, at in self.picture.places.values()
            for point in [(x + at.x + at.width / 2, 2 * (y + at.y) + at.height)]
        ]

    def follow(self, earlier: "BoardView") -> None:
        """Stays scrolled as `earlier` was, and marks the places that have changed since."""
        old, new = earlier.picture.data, self.picture.data
        if not new.has_own_marks:
            self._last = (_changed(old, new) if old is not new else []) or earlier._last
        self._scroll_to(earlier.corner)
        if self._last != earlier._last:
            self._bring_into_view(self._last)

    def scroll(self, across: int, down: int) -> None:
        """By a third of the box."""
        (x, y), width, height = self.corner, self.area.inner_width, self.area.inner_height
        self._scroll_to((x + across * (width // 3 + 1), y + down * (height // 3 + 1)))

    def follow_cursor(self, tags: list[str]) -> None:
        """Only as it moves, so that the viewer can scroll away from it."""
        if tags != self._cursor:
            self._cursor = tags
            self._bring_into_view(tags)

    def _bring_into_view(self, tags: Iterable[str]) -> None:
        """Half a box at a time, as scrolling by a cell would resend the board at every key."""
        places = self.picture.places
        if (place := next((places[it][1] for it in tags if it in places), None)) is None:
            return
        (x, y), width, height = self.corner, self.area.inner_width, self.area.inner_height
        if not x + self.picture.margin <= place.x <= x + width - place.width:
            x = place.x + (place.width - width) // 2
        if not y <= place.y <= y + height - place.height - self.picture.has_letters:
            y = place.y + (place.height - height) // 2
        self._scroll_to((x, y))

    def draw(self, marks: Iterable[tuple[str, Mark]] = ()) -> Block:
        """`marks` are by the places' own tags. Only a row whose marks are new is worked out."""
        picture, area, panel, (left, top) = self.picture, self.area, self._panel, self.corner
        by_row: dict[int, list[tuple[str, Mark]]] = {}
        last: list[tuple[str, Mark]] = [(tag, "last") for tag in self._last]
        for tag, mark in (*last, *marks):
            if tag in picture.places:
                place, inside = picture.places[tag]
                is_link = len(place.spots) > 1
                for y in picture.rows if is_link else range(inside.y, inside.y + inside.height):
                    by_row.setdefault(y, []).append((tag, mark))
        if len(self._lines) > _MOST_LINES_KEPT:
            self._lines.clear()
        lines = []
        rows = [*range(top, top + area.inner_height)]
        # The coordinates stay in sight as the board scrolls.
        lefts = [left] * len(rows)
        if picture.has_letters and len(rows) > 1 and rows[-1] < picture.height - 1:
            rows[-1], lefts[-1] = picture.height - 1, left - picture.slant_at(rows[-2])
        for x, y in zip(lefts, rows, strict=True):
            if (key := (x, y, *by_row.get(y, ()))) not in self._lines:
                dots = picture.dots(y, x, area.inner_width)
                for tag, mark in by_row.get(y, ()):
                    self._mark(dots, y, tag, mark)
                if x > (start := picture.indents.get(y, 0)):
                    dots[: picture.margin] = picture.dots(y, start, min(picture.margin, len(dots)))
                strip = area._replace(height=BORDER_HEIGHT + 1)
                self._lines[key] = boxed(strip, [joined(dots)], (), ink=panel.ink).lines[1]
            lines.append(self._lines[key])
        beyond = {
            "←": left > 0,
            "↑": top > 0,
            "↓": top + area.inner_height < picture.height,
            "→": left + area.inner_width < picture.width,
        }
        arrows = "".join(arrow for arrow, is_more in beyond.items() if is_more)
        if arrows not in self._frames:
            foot = ln.words(f"more {arrows}", "accent") if arrows else ()
            corner = ln.unsprung(panel.corner)
            self._frames[arrows] = boxed(area, [], panel.title, corner, foot, panel.ink)
        frame = self._frames[arrows]
        return Block(area, (frame.lines[0], *lines, frame.lines[-1])) if lines else frame

    def _mark(self, dots: list[Dot], y: int, tag: str, mark: Mark) -> None:
        """Each mark has a shape as well as a colour."""
        place, inside = self.picture.places[tag]
        start, is_link = inside.x - self.corner[0], len(place.spots) > 1
        span = range(len(dots)) if is_link else range(start, start + inside.width)
        own = [x for x in span if 0 <= x < len(dots) and dots[x].about[:1] == (tag,)]
        for x in own:
            if mark != "target":
                glyph = " " if dots[x].ink == SHADING and mark != "last" else dots[x].glyph
                dots[x] = dots[x]._replace(glyph=glyph, ground=mark)
        if y != inside.y + (inside.height - 1) // 2:
            return
        ends = (start - 1, start + inside.width) if is_link else (start, start + inside.width - 1)
        signs = dict(zip(ends, _BRACKETS[mark], strict=True))
        free = _FREE + "·" * place.is_empty
        if is_link:
            own += [x for x in ends if 0 <= x < len(dots) and not dots[x].about]
        if mark == "target" and place.is_empty:
            signs = {start + (inside.width - 1) // 2: "+"}
        elif mark == "last" and place.is_empty and not is_link and inside.width < 3:
            signs = {}
        elif not all(x in own and (is_link or dots[x].glyph in free) for x in signs):
            # With no room for both brackets, one sign follows the text, or else it is bold.
            last = start + inside.width - 1
            is_free = last in own and dots[last].glyph in _FREE
            signs = {last: _LONE_SIGNS[mark]} if is_free else {}
            for x in () if is_free else own:
                dots[x] = dots[x]._replace(bold=True, ground=mark if mark != "target" else "green")
        ink = "green" if mark == "target" else "accent" if mark == "last" else "white"
        for x, glyph in signs.items():
            if x in own:
                dots[x] = dots[x]._replace(glyph=glyph, ink=ink, bold=True)


def _changed(old: BoardData, new: BoardData) -> list[str]:
    was = {it.about[0]: _look(it) for it in (*old.places, *old.links) if it.about}
    now = ((it.about[0], _look(it)) for it in (*new.places, *new.links) if it.about)
    return [tag for tag, look in now if look != was.get(tag, ("", ()))]


def _look(place: PlaceData) -> tuple[str, tuple[Line, ...]]:
    return ("", ()) if place.is_empty and len(place.spots) == 1 else (place.ink, place.texts)
