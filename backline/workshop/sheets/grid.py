"""A sheet as rows of cells, whichever sort of file it is in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from backline_rules.diagnostics import ContentError

ID = "id"
"""The heading of the column that says which item a row is."""

FILE_BYTES = 5_000_000
UNPACKED_BYTES = 12_000_000
ROWS = 10_000
COLUMNS = 500
CELLS = 250_000
"""With something in them, in all the sheets of a file."""

# Text that begins with apostrophes gets one more, so that taking one off is never wrong.
_LIKE_A_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")


class Unusable(NamedTuple):
    """A cell that no longer holds what was typed into it."""

    why: str


Cell = str | int | float | bool | Unusable


@dataclass
class Sheet:
    name: str
    """Its tab's, or else its file's."""
    rows: dict[int, dict[int, Cell]] = field(default_factory=dict)
    """Rows and columns count from 1. Those that are empty are left out."""

    def heading_row(self) -> int | None:
        """Titles and remarks may stand above it."""
        return next((at for at, row in self.rows.items() if any(map(is_id, row.values()))), None)


def is_id(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.strip().casefold() == ID


def guarded(text: str) -> str:
    """With the apostrophe that keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if _LIKE_A_FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _LIKE_A_FORMULA.match(text) else text


def column_letters(column: int) -> str:
    before, last = divmod(column - 1, len(ascii_uppercase))
    return (column_letters(before) if before else "") + ascii_uppercase[last]


def filled(
    path: Path, name: str, cells: Iterator[tuple[int, int, Cell]], room: int = CELLS
) -> Sheet:
    """The sheet of these rows, columns and values. Raises ContentError past the limits."""
    sheet = Sheet(name)
    for row, column, cell in cells:
        if isinstance(cell, str) and not cell.strip():
            continue
        if row > ROWS or column > COLUMNS or (room := room - 1) < 0:
            raise too_large(path)
        # A CSV file keeps its apostrophes when it is saved as a workbook.
        sheet.rows.setdefault(row, {})[column] = unguarded(cell) if isinstance(cell, str) else cell
    return sheet


def too_large(path: Path) -> ContentError:
    return ContentError.about(
        path,
        f"this is too large: a spreadsheet has at most {FILE_BYTES // 10**6} MB"
        f" ({UNPACKED_BYTES // 10**6} MB unpacked) and {CELLS:,} filled cells,"
        f" within {ROWS:,} rows and {COLUMNS} columns",
    )
