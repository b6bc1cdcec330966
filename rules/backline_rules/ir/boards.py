"""Grids and maps: kinds whose items are places, and how those lie beside one another."""

from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Literal, NamedTuple

from backline_rules.ir.types import Kind

Spot = tuple[int, int]
"""A column and a row. Columns count to the right, and rows upwards."""

SQUARE_SIDES: tuple[Spot, ...] = ((0, 1), (1, 0), (0, -1), (-1, 0))
DIAGONALS: tuple[Spot, ...] = ((1, 1), (1, -1), (-1, -1), (-1, 1))
HEXAGON_SIDES: tuple[Spot, ...] = ((0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1))
"""Clockwise from the upper right. Each row lies half a cell to the right of the one below."""


class Link(NamedTuple):
    """A way between two places of a map, in both directions."""

    ends: tuple[int, int]
    length: int = 1
    kind: Kind | None = None
    item: int | None = None
    """Which item of `kind` it is. One that is only listed in a place's `links` has neither."""


@dataclass(eq=False)
class Board:
    places: Kind
    shape: Literal["square", "hexagonal", "map"]
    size: tuple[int | str, ...] = ()
    """A fixed grid's columns and rows, each a number or the id of an option."""
    has_diagonals: bool = False
    spots: list[Spot] = field(default_factory=list)
    """For each place. Where options give the size, these fill the largest."""
    link_kinds: list[Kind] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    @property
    def is_growing(self) -> bool:
        return self.shape != "map" and not self.size

    @property
    def sides(self) -> tuple[Spot, ...]:
        return HEXAGON_SIDES if self.shape == "hexagonal" else SQUARE_SIDES


def column_letters(column: int) -> str:
    """As in a spreadsheet: after z comes aa."""
    before, last = divmod(column - 1, len(ascii_lowercase))
    return (column_letters(before) if before else "") + ascii_lowercase[last]
