"""A workbook, with a sheet for each kind."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import range_boundaries

from backline.workshop.sheets import grid
from backline.workshop.sheets.cells import Column
from backline.workshop.sheets.grid import Cell, Sheet, Unusable
from backline_rules.diagnostics import ContentError

_AS_TEXT = "@"
_LONGEST_TAB_NAME = 28
"""Excel allows 31, and openpyxl numbers those that are alike."""
_WIDEST_COLUMN = 60
_MOST_LOOKED_AT = 3_000_000
"""Cells and rows. Formatting alone can stretch a sheet to its last row and column."""
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
_RETYPE = "format the cell as text, and type it again"


def write(sheets: Mapping[str, tuple[Sequence[Column], Sequence[Sequence[Cell]]]]) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    top = Alignment(vertical="top", wrap_text=True)
    for name, (columns, rows) in sheets.items():
        sheet = book.create_sheet(name[:_LONGEST_TAB_NAME])
        sheet.freeze_panes = "B2"
        for at, column in enumerate(columns, 1):
            values = [column.heading, *(row[at - 1] for row in rows)]
            whole = sheet.column_dimensions[grid.column_letters(at)]
            longest = max(len(line) for value in values for line in str(value).split("\n"))
            whole.width = min(_WIDEST_COLUMN, max(8, longest + 3))
            if column.is_text:
                # Or else what is typed into a new row may become a date or a formula.
                whole.number_format = _AS_TEXT
            for row, value in enumerate(values, 1):
                cell = sheet.cell(row, at, None if value == "" else value)
                cell.alignment = top
                if column.is_text:
                    cell.number_format = _AS_TEXT
                if value and isinstance(value, str):
                    # The cell's type is guard enough, but reading takes off an apostrophe.
                    cell.value = grid.guarded(value) if value[0] == "'" else value
                    cell.data_type = "s"
            heading = sheet.cell(1, at)
            heading.font = Font(name="Calibri", bold=True)
            heading.fill = PatternFill("solid", fgColor="DDE3EA")
            heading.comment = Comment(column.hint, "Backline", height=90, width=280)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def read(path: Path, data: bytes) -> list[Sheet]:
    """Raises ContentError."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked > grid.UNPACKED_BYTES:
            raise grid.too_large(path)
        # It warns of charts, validation and the like, which we have no use for.
        with warnings.catch_warnings(action="ignore"):
            return _Reader(path).sheets(data)
    except ContentError:
        raise
    except Exception:
        # A damaged file raises whatever the zip, XML or workbook code first trips over.
        message = "this is not a workbook that can be read; save it as .xlsx, with no password"
        raise ContentError.about(path, message) from None


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._looked_at = 0

    def sheets(self, data: bytes) -> list[Sheet]:
        results, formulas = (
            load_workbook(io.BytesIO(data), read_only=True, data_only=data_only, keep_links=False)
            for data_only in (True, False)
        )
        sheets, room = [], grid.CELLS
        for shown, typed in zip(results.worksheets, formulas.worksheets, strict=True):
            sheet = grid.filled(self._path, shown.title, self._cells(shown, typed), room)
            room -= sum(map(len, sheet.rows.values()))
            self._spread_merged(sheet, shown)
            sheets.append(sheet)
        return sheets

    def _look_at(self, count: int) -> None:
        self._looked_at += count
        if self._looked_at > _MOST_LOOKED_AT:
            raise grid.too_large(self._path)

    def _cells(self, shown: Any, typed: Any) -> Iterator[tuple[int, int, Cell]]:
        # Some programs state a sheet's size wrongly.
        shown.reset_dimensions()
        typed.reset_dimensions()
        for row, both in enumerate(zip(shown.rows, typed.rows, strict=True), 1):
            self._look_at(1 + len(both[0]))
            for column, (result, formula) in enumerate(zip(*both, strict=True), 1):
                if result.value is not None:
                    yield row, column, _cell(result)
                elif formula.data_type == "f" and result.data_type != "str":
                    why = "this formula has no result yet; open the file in a spreadsheet and save"
                    yield row, column, Unusable(why)

    def _spread_merged(self, sheet: Sheet, shown: Any) -> None:
        """A merged cell's value holds for all that it covers. Alone in its row, it is a title."""
        # When it streams a sheet, openpyxl does not report these.
        with shown._get_source() as source:
            merged = _MERGED.findall(source.read())
        for area in merged:
            left, top, right, bottom = (it or 1 for it in range_boundaries(area.decode()))
            if (value := sheet.rows.get(top, {}).get(left)) is None:
                continue
            if right > left and len(sheet.rows[top]) == 1:
                del sheet.rows[top]
                continue
            self._look_at(max(0, bottom - top + 1) * max(0, right - left + 1))
            for row, column in product(range(top, bottom + 1), range(left, right + 1)):
                if row in sheet.rows:
                    sheet.rows[row][column] = value


def _cell(cell: Any) -> Cell:
    value = cell.value
    if cell.data_type == "e":
        return Unusable(f"this cell shows the error {value}; if it is meant as text, {_RETYPE}")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Unusable(f"the spreadsheet has made a date or a time of this; {_RETYPE}")
    if isinstance(value, str):
        # That is how Excel keeps a carriage return.
        return value.replace("_x000D_", "")
    if "%" in cell.number_format or "?/" in cell.number_format:
        return Unusable(f"the spreadsheet has made a percentage or a fraction of this; {_RETYPE}")
    assert isinstance(value, int | float)
    return value
