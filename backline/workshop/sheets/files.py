"""Reads and writes a spreadsheet, in the format that its name asks for."""

from collections.abc import Sequence
from pathlib import Path

from backline.workshop.saving import save
from backline.workshop.sheets import csv_file, grid
from backline.workshop.sheets.cells import columns_of, fields_of, to_cell, value_of
from backline.workshop.sheets.grid import Cell, Sheet
from backline_rules.diagnostics import ContentError
from backline_rules.ir.types import Kind

_WORKBOOK = ".xlsx"
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def is_workbook(path: Path) -> bool:
    """Raises ContentError for a name that is of neither format."""
    if path.suffix.lower() not in (_WORKBOOK, *_SEPARATORS):
        raise ContentError.about(path, "a spreadsheet must be an .xlsx, .csv or .tsv file")
    return path.suffix.lower() == _WORKBOOK


def read_sheets(path: Path) -> list[Sheet]:
    """Raises ContentError."""
    try:
        if path.stat().st_size > grid.FILE_BYTES:
            raise grid.too_large(path)
        if not path.is_file():
            raise ContentError.about(path, "this is not an ordinary file")
        data = path.read_bytes()
    except OSError as error:
        raise ContentError.about(path, f"this file cannot be read: {error.strerror}") from None
    if not is_workbook(path):
        return [csv_file.read(path, data)]
    from backline.workshop.sheets import xlsx_file

    return xlsx_file.read(path, data)


def write_sheets(path: Path, kinds: Sequence[Kind]) -> Path | None:
    """Only a workbook can hold more than one kind. Raises ContentError.

    A file that is there may hold work that was never imported. Returns where that is kept.
    """
    if is_workbook(path):
        from backline.workshop.sheets import xlsx_file

        data = xlsx_file.write({kind.name: (columns_of(kind), _rows(kind)) for kind in kinds})
    else:
        (kind,) = kinds
        headings = [column.heading for column in columns_of(kind)]
        data = csv_file.write([headings, *_rows(kind)], _SEPARATORS[path.suffix.lower()])
    if not path.is_file() or (old := path.read_bytes()) == data:
        save({path: data})
        return None
    kept = path.with_suffix(f".old{path.suffix}")
    save({kept: old, path: data})
    return kept


def _rows(kind: Kind) -> list[list[Cell]]:
    fields = fields_of(kind)
    return [
        [item, *(to_cell(it, value_of(it, given)) for it in fields)]
        for item, given in kind.given.items()
    ]
