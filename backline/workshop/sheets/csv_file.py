"""One sheet as text, with commas, semicolons or tabs between its cells."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from backline.workshop.sheets.grid import ROWS, Cell, Sheet, filled, guarded, is_id
from backline_rules.diagnostics import ContentError

_SEPARATORS = ",;\t"


def write(rows: Sequence[Sequence[Cell]], separator: str) -> bytes:
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(map(_written, row) for row in rows)
    # Excel misreads accents without the mark, and some scripts trip over it.
    return out.getvalue().encode("ascii" if out.getvalue().isascii() else "utf-8-sig")


def _written(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return str(cell).upper()
    return guarded(cell) if isinstance(cell, str) else cell


def read(path: Path, data: bytes) -> Sheet:
    """Raises ContentError."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        message = 'this file is not UTF-8 text; save it again as "CSV UTF-8", or as .xlsx'
        raise ContentError.about(path, message) from None
    separator = max(_SEPARATORS, key=lambda it: _count_headings(text, it))
    cells = (
        (row, column, cell)
        for row, line in enumerate(_rows(text, separator), 1)
        for column, cell in enumerate(line, 1)
        if cell
    )
    try:
        sheet = filled(path, path.stem, cells)
    except csv.Error:
        raise ContentError.about(path, "a cell is too long; is a quote left open?") from None
    _refuse_open_quotes(path, text, separator)
    return sheet


def _rows(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _count_headings(text: str, separator: str) -> int:
    with suppress(csv.Error):
        for row in islice(_rows(text, separator), ROWS):
            if any(map(is_id, row)):
                return len(row)
    return 0


def _refuse_open_quotes(path: Path, text: str, separator: str) -> None:
    """One would swallow the rows after it. Spaces after a closing quote do no harm."""
    row = 1
    try:
        for _ in _rows(re.sub('" +', '"', text), separator, strict=True):
            row += 1
    except csv.Error:
        message = f"row {row}: a cell that begins with a quote must end with one"
        raise ContentError.about(path, message) from None
