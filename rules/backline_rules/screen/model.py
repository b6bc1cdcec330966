"""A checked screen.toml. Every text and expression in it is ready to be evaluated.

A snippet's names are the loop variables around it, outermost first.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from backline_rules.ir.boards import Board
from backline_rules.ir.expressions import Snippet


class Mark(Enum):
    RIGHT = "right"
    """Pushes the rest of its line to the right edge."""


@dataclass(frozen=True, eq=False)
class Template:
    """One line: texts, with other panels set among them."""

    pieces: tuple[Snippet | Panel | Mark, ...] = ()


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
    POINT_SOURCES = "point_sources"
    SCORE_CHART = "score_chart"


@dataclass(frozen=True)
class Column:
    panels: tuple[Panel | Builtin, ...]
    percent: int | None = None


Arrangement = tuple[tuple[Column, ...], ...]


@dataclass(frozen=True)
class Page:
    when: Snippet | None
    headers: tuple[Template, ...]
    """The first that fits is shown."""
    wide: Arrangement
    narrow: Arrangement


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
