"""Decides which boxes of a page are shown, in which form, and how tall each is."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, cycle, islice
from math import ceil
from typing import NamedTuple

from backline_rules.screen.model import Arrangement, Builtin, Choice, Column, Panel
from backline_ui.cells.board_picture import BoardPicture
from backline_ui.cells.boxes import BORDER_HEIGHT, BORDER_WIDTH, Area
from backline_ui.cells.panels import can_grow, is_too_wide, laid_out, shaved
from backline_ui.cells.tiles import MOST_GROWTH
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import BoardData, DiceData, HandData, PanelData
from backline_ui.presenting.panel_evaluator import PanelEvaluator


class _Heights(NamedTuple):
    """With the border."""

    least: int
    """The moves keep theirs even if the board must be cut for it."""
    easy: int
    """No other box appears or grows at the cost of this."""
    most: int = 1000
    """Passed only if nothing else can take the room."""


_BUILTIN = {
    Builtin.MOVES: _Heights(8, 10, 16),
    Builtin.LOG: _Heights(4, 7, 20),
    Builtin.LEGEND: _Heights(3, 5),
    Builtin.POINT_SOURCES: _Heights(7, 7, 16),
    Builtin.SCORE_CHART: _Heights(7, 7),
}
_LEAST_PANEL_HEIGHT = 3
_BOARD_HEIGHT = 19
"""What is kept for a board, while other boxes are tried."""


Source = tuple[Panel, int]
"""A panel of the screen, and which of its copies."""


@dataclass
class Box:
    x: int
    width: int
    name: str = ""
    panel: PanelData | None = None
    lines: Sequence[Line] = ()
    growth: int = 0
    picture: BoardPicture | None = None
    source: Source | None = None

    def holding(self, panel: PanelData) -> "Box":
        lines = _lines(panel, self.width, self.growth)
        return Box(self.x, self.width, self.name, panel, lines, self.growth, None, self.source)

    @property
    def is_too_narrow(self) -> bool:
        room = self.width - BORDER_WIDTH
        return bool(self.panel and self.lines and is_too_wide(self.panel, room, self.growth))


@dataclass
class Band:
    """Boxes of one height, side by side within a column."""

    height: int
    boxes: list[Box] = field(default_factory=list)
    builtin: Builtin | None = None
    most: int = 0
    """How tall spare room may make a built-in box."""

    @property
    def least(self) -> int:
        return _BUILTIN[self.builtin].least if self.builtin else _LEAST_PANEL_HEIGHT

    @property
    def easy(self) -> int:
        if self.builtin:
            return _BUILTIN[self.builtin].easy
        return _BOARD_HEIGHT if self.has_board else self.height

    @property
    def stretches(self) -> bool:
        """Whether it looks well at any height: a log fills, and the rest stand in the middle."""
        bodies = (box.panel.body for box in self.boxes if box.panel)
        centred = BoardData | DiceData | HandData
        return self.builtin is Builtin.LOG or any(isinstance(it, centred) for it in bodies)

    @property
    def has_board(self) -> bool:
        return any(box.panel and isinstance(box.panel.body, BoardData) for box in self.boxes)


Stack = list[Band]
Row = list[Stack]
Copies = dict[Panel, list[PanelData]]


class _Form(NamedTuple):
    panel: Panel
    growth: int = 0


class Measurements:
    """All that `Rows` has asked of the panels. Others that answer alike would be given the same."""

    def __init__(self) -> None:
        self.are_close = False
        """Whether forms were compared. If not, only their heights have counted."""
        self._sizes: defaultdict[Source, set[tuple[int, int]]] = defaultdict(set)

    def lines(self, source: Source, panel: PanelData, width: int, growth: int) -> Sequence[Line]:
        self._sizes[source].add((width, growth))
        return _lines(panel, width, growth)

    def are_alike(self, source: Source, old: PanelData, new: PanelData) -> bool:
        if old.drawn is new.drawn:
            return True
        for width, growth in self._sizes[source]:
            if self._shape(old, width, growth) != self._shape(new, width, growth):
                return False
        return can_grow(old) == can_grow(new)

    def _shape(self, panel: PanelData, width: int, growth: int) -> object:
        lines = _lines(panel, width, growth)
        if not (lines and self.are_close):
            return len(lines)
        has_grown = growth and lines != _lines(panel, width, growth - 1)
        return len(lines), has_grown, is_too_wide(panel, width - BORDER_WIDTH, growth)


class Rows:
    """Starts from the shortest form of every box, and then spends the room that is left.

    It goes first to optional boxes, then to longer forms, and last to larger dice and cards.
    """

    def __init__(
        self, arrangement: Arrangement, evaluator: PanelEvaluator, area: Area, copies: Copies
    ) -> None:
        """`copies` has the panels that are already evaluated, and gains the others."""
        self._arrangement, self._evaluator, self._area = arrangement, evaluator, area
        self._copies = copies
        self.measurements = Measurements()
        choices = [
            (number, it)
            for number, row in enumerate(arrangement)
            for column in row
            for it in column.panels
            if isinstance(it, Choice)
        ]
        self.holds_back = False
        """Whether a box, or a longer form of one, found no room."""
        # Where everything fits, the shorter forms need not be worked out at all.
        self._forms = {it: _Form(it.forms[0]) for _, it in choices}
        self._rows = [self._row(columns) for columns in arrangement]
        open_choices = [it for it in choices if it[1].is_optional or len(it[1].forms) > 1]
        if open_choices and not self._fit({it.forms[0].name for _, it in open_choices}):
            self._choose(open_choices)
        growing = [it for it in choices if it[1] in self._forms and self._can_grow(it[1])]
        self.measurements.are_close = bool(open_choices or growing)
        for growth in range(1, MOST_GROWTH + 1):
            growing = [
                (number, it)
                for number, it in growing
                if self._grow(number, it, self._forms[it]._replace(growth=growth))
            ]
        self.rows = [row for row in self._rows if row]

    def _can_grow(self, choice: Choice) -> bool:
        return any(map(can_grow, self._of(self._forms[choice].panel)))

    def _grow(self, number: int, choice: Choice, form: _Form) -> bool:
        """Whether it is now larger."""
        boxes = (it for it in boxes_of([self._rows[number]]) if it.name == form.panel.name)
        measure = self.measurements.lines
        differs = any(
            measure(it.source, it.panel, it.width, form.growth) != it.lines
            for it in boxes
            if it.source and it.panel
        )
        return differs and self._try(number, choice, form)

    def _fit(self, names: Collection[str]) -> bool:
        """Whether the rows are not too tall, and none of these boxes is too narrow."""
        boxes = (box for box in boxes_of(self._rows) if box.name in names)
        return self._spare() >= 0 and not any(box.is_too_narrow for box in boxes)

    def _spare(self) -> int:
        return self._area.height - sum(map(_easy_height, self._rows))

    def _choose(self, choices: Sequence[tuple[int, Choice]]) -> None:
        """`choices` come with the numbers of their rows."""
        self._forms = {it: _Form(it.forms[-1]) for it in self._forms if not it.is_optional}
        self._rows = [self._row(columns) for columns in self._arrangement]
        for number, choice in choices:
            if choice.is_optional:
                self.holds_back |= not self._try(number, choice, _Form(choice.forms[-1]))
        for number, choice in choices:
            if choice in self._forms:
                any(self._try(number, choice, _Form(it)) for it in choice.forms[:-1])
                self.holds_back |= self._forms[choice].panel is not choice.forms[0]

    def _try(self, number: int, choice: Choice, form: _Form) -> bool:
        """Puts `form` in place, if it is shown whole and the rest fare no worse."""
        forms, before = self._forms, self._rows[number]
        self._forms = {**forms, choice: form}
        after = self._row(self._arrangement[number])
        if _easy_height(after) - _easy_height(before) <= max(self._spare(), 0):
            cut = {*_cut(after, before)}
            if not cut or (form.panel.name not in cut and cut <= {*_cut(before, after)}):
                self._rows[number] = after
                return True
        self._forms = forms
        return False

    def _of(self, panel: Panel) -> list[PanelData]:
        if (copies := self._copies.get(panel)) is None:
            copies = self._copies[panel] = self._evaluator.copies(panel, self._evaluator.top)
        return copies

    def _is_shown(self, place: Choice | Builtin) -> bool:
        if isinstance(place, Builtin):
            return True
        return place in self._forms and bool(self._of(self._forms[place].panel))

    def _row(self, columns: Sequence[Column]) -> Row:
        shown = [it for it in columns if any(map(self._is_shown, it.panels))]
        places = _divide(self._area.x, self._area.width, tuple([it.percent for it in shown]))
        return [
            [band for it in column.panels for band in self._bands(it, x, width)]
            for column, (x, width) in zip(shown, places, strict=True)
        ]

    def _bands(self, place: Choice | Builtin, x: int, width: int) -> Iterator[Band]:
        if isinstance(place, Builtin):
            yield Band(_BUILTIN[place].least, [Box(x, width)], place, _BUILTIN[place].most)
        elif place in self._forms:
            panel, growth = self._forms[place]
            copies = self._of(panel)
            # Five boxes, four across, stand as three and two.
            across = ceil(len(copies) / ceil(len(copies) / panel.across)) if copies else 1
            for start in range(0, len(copies), across):
                neighbours = copies[start : start + across]
                places = _divide(x, width, (None,) * len(neighbours))
                boxes = []
                for at, (left, size) in enumerate(places, start):
                    data, source = copies[at], (panel, at)
                    lines = self.measurements.lines(source, data, size, growth)
                    boxes.append(Box(left, size, panel.name, data, lines, growth, source=source))
                yield Band(max(1, *(len(box.lines) for box in boxes)) + BORDER_HEIGHT, boxes)


def boxes_of(rows: Sequence[Row]) -> list[Box]:
    return [box for row in rows for stack in row for band in stack for box in band.boxes]


def _cut(row: Row, other: Row) -> Iterator[str]:
    """The boxes that lose some of their width, of those that are drawn differently in `other`."""
    alike = {id(box.lines) for box in boxes_of([other])}
    for box in boxes_of([row]):
        if id(box.lines) not in alike and box.is_too_narrow:
            yield box.name


def _easy_height(row: Row) -> int:
    return max((sum(band.easy for band in stack) for stack in row), default=0)


def _lines(panel: PanelData, width: int, growth: int) -> Sequence[Line]:
    """A board is drawn later, once its height is known."""
    return (
        () if isinstance(panel.body, BoardData) else laid_out(panel, width - BORDER_WIDTH, growth)
    )


@lru_cache(maxsize=512)
def _divide(start: int, length: int, percents: tuple[int | None, ...]) -> list[tuple[int, int]]:
    """Those with no percentage share what the others leave."""
    left_over = 100 - sum(filter(None, percents))
    shares = [it or left_over / percents.count(None) for it in percents]
    edges = [start + round(length * part / sum(shares)) for part in accumulate(shares)]
    return [(left, right - left) for left, right in zip([start, *edges], edges, strict=False)]


def band_heights(stack: Stack, room: int) -> list[int]:
    return [room] if len(stack) == 1 else row_heights([[[band]] for band in stack], room)


def row_heights(rows: Sequence[Row], room: int) -> list[int]:
    """Heights that add up to `room`. What is spare goes to the built-in boxes, or a board."""
    heights = [max(sum(band.height for band in stack) for stack in row) for row in rows]
    if sum(heights) == room:
        return heights
    least = [max(sum(band.least for band in stack) for stack in row) for row in rows]
    holds = [[band for stack in row for band in stack] for row in rows]
    builtins = [{band.builtin for band in bands} for bands in holds]
    growing = [n for builtin in Builtin for n, held in enumerate(builtins) if builtin in held]
    most = [max(sum(it.most or it.height for it in stack) for stack in row) for row in rows]
    spare = room - sum(heights)
    while spare > 0 and (wanting := [n for n in growing if heights[n] < most[n]][:spare]):
        for n in wanting:
            heights[n] += 1
        spare -= len(wanting)
    stretching = [n for n, bands in enumerate(holds) if any(it.stretches for it in bands)]
    for n in islice(cycle(stretching or growing or reversed(range(len(rows)))), max(spare, 0)):
        heights[n] += 1
    if spare >= 0:
        return heights
    slack = [height - floor for height, floor in zip(heights, least, strict=True)]
    slack = shaved(slack, sum(heights) - room)
    heights = [floor + rest for floor, rest in zip(least, slack, strict=True)]
    excess = sum(heights) - room
    for n in sorted(range(len(heights)), key=lambda n: (n in growing[:1], -n)):
        cut = max(min(heights[n], excess), 0)
        heights[n] -= cut
        excess -= cut
    return heights
