"""A checked screen.toml. Every text and expression in it is ready to be evaluated.

A snippet's names are the loop variables around it, outermost first.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from backline_rules.ir.boards import Board
from backline_rules.ir.expressions import Snippet

NARROW, WIDE = (80, 24), (120, 36)
LARGEST = (240, 70)


class Mark(Enum):
    RIGHT = "right"
    """Pushes the rest of its line to the right edge."""


@dataclass(frozen=True, eq=False)
class Template:
    """One line: texts, with other panels set among them."""

    pieces: tuple[Snippet | Panel | Mark, ...] = ()
    shorter: tuple[Template, ...] = ()
    """For a line of a text or a card: what to draw if it does not fit, the longest first."""


@dataclass(frozen=True)
class Loop:
    over: Snippet
    name: str

    @property
    def is_you(self) -> bool:
        """Whether each element becomes `you`, in place of being a value for the snippets."""
        return self.name == "you"


@dataclass(frozen=True)
class Subject:
    """The item, items or player that something on the screen stands for."""

    value: Snippet
    card: tuple[Snippet, ...] = ()
    """For an item: its name, text and note, each given only the item."""
    only_with: Snippet | None = None
    """An item that a move must name as well, to light this up."""


@dataclass(frozen=True, eq=False)
class Cells:
    """The rows, slots, spaces, dice or cards of a panel: one for each element of a list."""

    each: Loop
    texts: tuple[Template, ...]
    color: Snippet | None = None
    about: tuple[Subject, ...] = ()
    picture: Snippet | None = None
    """The lines of a drawing, for a die or a card that has room to grow."""


@dataclass(frozen=True)
class LinesBody:
    lines: tuple[Template, ...]
    wrap: bool = False
    is_card: bool = False


@dataclass(frozen=True)
class MeterBody:
    value: Snippet
    most: Snippet
    full: Template
    empty: Template


@dataclass(frozen=True)
class SlotsBody:
    cells: Cells
    width: int
    widest: int


@dataclass(frozen=True)
class TrackBody:
    cells: Cells
    at: Snippet | None
    marker: Template
    link: str


@dataclass(frozen=True)
class TableBody:
    cells: Cells
    heads: tuple[Template, ...] = ()
    sideways: bool = False


@dataclass(frozen=True)
class GridBody:
    cells: Cells
    columns: int
    heads: tuple[Template, ...] = ()


@dataclass(frozen=True)
class DiceBody:
    cells: Cells
    apart: Snippet | None
    first_apart: Snippet | None = None
    """How many are set apart, counted from the first, where no condition says which."""


@dataclass(frozen=True)
class HandBody:
    cells: Cells


@dataclass(frozen=True)
class BoardBody:
    cells: Cells
    board: Board | None
    """None for places that are not those of a grid or a map. `spot` then says where each lies."""
    spot: tuple[Snippet, ...]
    heads: tuple[Template, ...]
    move: Template
    ground: Snippet | None
    marked: Snippet | None
    flipped: Snippet | None
    edges: tuple[Snippet, ...]
    is_chequered: bool
    links: Cells | None


CelledBody = TableBody | GridBody | DiceBody | HandBody | BoardBody
Body = LinesBody | MeterBody | SlotsBody | TrackBody | CelledBody


@dataclass(frozen=True, eq=False)
class Panel:
    name: str
    body: Body
    repeat: Loop | None = None
    when: Snippet | None = None
    title: Template = Template()
    corner: Template = Template()
    color: Snippet | None = None
    about: tuple[Subject, ...] = ()
    across: int = 1
    """How many of a repeated panel's boxes stand side by side."""
    explained: bool = False
    """Whether it says what its items do, so that looking at it need not add their texts."""


class Builtin(Enum):
    """The boxes that every table has. The last two stand under the final standings."""

    MOVES = "moves"
    LOG = "log"
    LEGEND = "legend"
    POINT_SOURCES = "point_sources"
    SCORE_CHART = "score_chart"

    # Every frame looks these up, and an Enum's own hash is written in Python.
    __hash__ = object.__hash__


class Choice(NamedTuple):
    """A place for a box, which holds the first of its forms that fits."""

    forms: tuple[Panel, ...]
    is_optional: bool = False
    """Whether the place is given up if none fits. If not, the last is cut."""


@dataclass(frozen=True)
class Column:
    panels: tuple[Choice | Builtin, ...]
    percent: int | None = None


Arrangement = tuple[tuple[Column, ...], ...]


@dataclass(frozen=True)
class Page:
    when: Snippet | None
    headers: tuple[Template, ...]
    """The first that fits is shown."""
    arrangements: Mapping[tuple[int, int], Arrangement]
    """By the least terminal that each is for."""

    def rows_for(self, width: int, height: int) -> Arrangement:
        fitting = (it for it in self.arrangements if it[0] <= width and it[1] <= height)
        return self.arrangements[max(fitting, key=lambda it: (it[0] * it[1], it), default=NARROW)]


class Sign(NamedTuple):
    """An entry of the legend."""

    symbols: tuple[str, ...]
    meaning: str
    color: str = ""

    @property
    def briefly(self) -> str:
        return self.meaning.partition(":")[0]


@dataclass(frozen=True)
class Animation:
    """A brief animation. Its panel is given the moment's values, and then the frame's number."""

    panel: Panel
    frames: Snippet | None
    seconds: float
    over: str
    """The name of the box that it takes the place of, if it does not pop up."""


@dataclass(frozen=True)
class Screen:
    pages: tuple[Page, ...]
    """The first whose condition holds is shown. The last has no condition."""
    final: Page
    """What stands under the final standings."""
    look: tuple[Panel, ...]
    preview: tuple[Template, ...] = ()
    ascii: Mapping[str, str] = field(default_factory=dict)
    moments: Mapping[str, Animation] = field(default_factory=dict)
    legend: tuple[Sign, ...] = ()
    item_colors: frozenset[str] = frozenset()
    """No seat is given one of these."""
