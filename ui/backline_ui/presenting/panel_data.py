"""Panels once they are evaluated: what each says to one viewer, with no size or shape yet."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from backline_rules.ir.boards import Board, Spot
from backline_ui.presenting.lines import Line


class CellData(NamedTuple):
    """One row, slot, square, die or card."""

    texts: tuple[Line, ...]
    ink: str
    about: tuple[str, ...]
    picture: tuple[Line, ...] = ()


@dataclass(frozen=True)
class FormsData:
    """Ways to say one thing, the longest first. Most are never needed, so each is put off."""

    known: list[Sequence[Line | PanelData]]
    shorter: list[Callable[[], Sequence[Line | PanelData]]]

    def __iter__(self) -> Iterator[Sequence[Line | PanelData]]:
        """Each is worked out once, or resizing would use up the budget of the first frame."""
        yield from self.known
        while self.shorter:
            self.known.append(self.shorter[0]())
            del self.shorter[0]
            yield self.known[-1]


class LinesData(NamedTuple):
    lines: Sequence[Line | PanelData | FormsData]
    wrap: bool = False
    is_card: bool = False


class MeterData(NamedTuple):
    marks: Line


class SlotsData(NamedTuple):
    slots: Sequence[CellData]
    width: int
    widest: int


class TrackData(NamedTuple):
    spaces: Sequence[Line]
    at: int | None
    """The marked space, counted from 1."""
    link: str
    ink: str


class TableData(NamedTuple):
    heads: Sequence[Line]
    rows: Sequence[Sequence[Line]]


class GridData(NamedTuple):
    heads: Sequence[Line]
    squares: Sequence[CellData]
    columns: int


class DiceData(NamedTuple):
    apart: Sequence[CellData]
    loose: Sequence[CellData]


class HandData(NamedTuple):
    cards: Sequence[CellData]


class PlaceData(NamedTuple):
    """A place of a board, or a link between two."""

    spots: tuple[Spot, ...]
    """Where it lies. A link has its two ends."""
    name: str
    about: tuple[str, ...]
    """Its own tag, and then those of what stands on it."""
    texts: tuple[Line, ...] = ()
    ink: str = ""
    ground: str = ""
    move: str = ""
    """The id of the move that it stands for, where moves do not name it."""
    is_marked: bool = False

    @property
    def is_empty(self) -> bool:
        return not any(run.text.strip() for line in self.texts for run in line)


@dataclass(frozen=True, eq=False)
class BoardData:
    board: Board | None
    places: Sequence[PlaceData]
    links: Sequence[PlaceData]
    heads: Sequence[Line]
    edges: Sequence[str]
    is_chequered: bool
    is_flipped: bool
    has_own_marks: bool
    """Whether the screen says which places to mark. If not, it is those that last changed."""


InlineData = MeterData | SlotsData | TrackData
"""The kinds that keep a shape of their own when they stand among text."""
BodyData = LinesData | InlineData | TableData | GridData | DiceData | HandData | BoardData


@dataclass(eq=False, slots=True)
class PanelData:
    title: Line
    corner: Line
    body: BodyData
    ink: str
    about: tuple[str, ...]
    drawn: dict[Hashable, Any] = field(default_factory=dict)
    """For a renderer to keep what it makes of the body. It is handed on while that is alike."""


class Renderer(NamedTuple):
    """Turns the data into lines. There is one for character cells, and one for plain play."""

    inline: Callable[[InlineData], Line]
    body: Callable[[PanelData, int], Sequence[Line]]
    """Given the room, which a line may exceed."""
    wrap: Callable[[Iterable[Line], int, int], list[Line]]
    """Given the room and the hanging indent."""
    short_names: Callable[[tuple[str, ...], int], tuple[str, ...]]
