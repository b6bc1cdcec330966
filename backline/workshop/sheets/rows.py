"""Finds the items in a spreadsheet: which kind a sheet holds, and which field a column."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from backline.workshop.sheets.cells import (
    fields_of,
    folded,
    from_cell,
    item_named,
    meant_by,
    text_in,
)
from backline.workshop.sheets.files import is_workbook, read_sheets
from backline.workshop.sheets.grid import ID, Cell, Sheet, column_letters, is_id
from backline_rules import limits
from backline_rules.diagnostics import ContentError, Diagnostic, listed, suggest
from backline_rules.ir.types import Kind
from backline_rules.words import NAME

_REMARK = "#"
"""Begins the name of a sheet, a heading or an id that is for people only."""
_COPY_NUMBER = re.compile(r"(?: \(\d+\)| \d+|(?: -)? copy)$", re.IGNORECASE)


@dataclass
class Row:
    kind: Kind
    id: str
    place: str
    """Its sheet and number, in words."""
    columns: dict[str, int]
    """Of each field that the sheet has."""
    id_column: int
    cells: dict[int, Cell]
    values: dict[str, Any] = field(default_factory=dict)

    def cell_of(self, name: str | None) -> str:
        """Where a field is, in words; or with None, the id."""
        if name is None:
            return _cell(self.place, self.id_column, ID)
        return _cell(self.place, self.columns[name], name) if name in self.columns else self.place


def _cell(row: str, column: int, heading: str = "") -> str:
    return f"{row}, column {column_letters(column)}{f' ({heading})' if heading else ''}"


def kind_named(name: str, kinds: Sequence[Kind]) -> Kind | None:
    """A sheet or a file is as likely to be called by the plural, or "Book - Gigs (1)"."""
    bare = _COPY_NUMBER.sub("", name).rpartition(" - ")[2]
    return _kind_called(name, kinds) or _kind_called(bare, kinds)


def _kind_called(name: str, kinds: Sequence[Kind]) -> Kind | None:
    by_name = {kind.name: kind for kind in kinds}
    name = name.strip().lower() if name not in by_name else name
    forms = (name, name.removesuffix("s"), name.removesuffix("es"), f"{name.removesuffix('ies')}y")
    return next((by_name[it] for form in forms if (it := meant_by(form, by_name))), None)


class RowReader:
    def __init__(self, path: Path, kinds: Sequence[Kind]) -> None:
        self._path = path
        self._kinds = kinds
        self._mistakes: list[Diagnostic] = []
        self.notes: list[str] = []

    def read(self, only: Kind | None) -> list[Row]:
        """Raises ContentError, with every mistake."""
        rows: dict[tuple[Kind, str], Row] = {}
        for sheet, kind in self._sheets(only):
            for row in self._rows(sheet, kind):
                with self._at(row.cell_of(None)):
                    if (first := rows.setdefault((kind, row.id), row)) is not row:
                        raise ValueError(f"{row.id} is also in {first.place}")
        new_ids: dict[Kind, list[str]] = {}
        for kind, item in rows:
            if item not in kind.given:
                new_ids.setdefault(kind, []).append(item)
        for row in rows.values():
            for name, column in row.columns.items():
                with self._at(row.cell_of(name)):
                    cell = row.cells.get(column, "")
                    row.values[name] = from_cell(row.kind.fields[name], cell, new_ids)
        if self._mistakes:
            raise ContentError(self._mistakes)
        return list(rows.values())

    @contextmanager
    def _at(self, where: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            message = f"{where}: {error}" if where else str(error)
            self._mistakes.append(Diagnostic(str(self._path), 0, 0, message))
            if len(self._mistakes) == limits.MISTAKES:
                more = f"there may be more mistakes; these are the first {limits.MISTAKES}"
                self._mistakes.append(Diagnostic(str(self._path), 0, 0, more))
                raise ContentError(self._mistakes) from None

    def _name(self, sheet: Sheet) -> str:
        return f'sheet "{sheet.name}"' if is_workbook(self._path) else ""

    def _place(self, sheet: Sheet, row: int) -> str:
        return ", ".join(filter(None, (self._name(sheet), f"row {row}")))

    def _sheets(self, only: Kind | None) -> Iterator[tuple[Sheet, Kind]]:
        sheets = [it for it in read_sheets(self._path) if not self._name(it) or _is_read(it)]
        tables = [sheet for sheet in sheets if sheet.heading_row()]
        if not tables:
            message = f'no row has the heading "{ID}", which must stand above the ids or names'
            raise ContentError.about(self._path, message)
        if only and len(tables) == 1:
            yield tables[0], only
            return
        if only:
            if not (chosen := [it for it in tables if self._kind_of(it) is only]):
                raise ContentError.about(self._path, f'no sheet is called "{only}"')
            yield from ((sheet, only) for sheet in chosen)
            return
        for sheet in sheets:
            kind = self._kind_of(sheet)
            with self._at(self._name(sheet)):
                if kind and sheet.heading_row():
                    yield sheet, kind
                elif kind:
                    raise ValueError(f'no row has the heading "{ID}"')
                elif sheet.heading_row():
                    raise ValueError(
                        "nothing says which kind these items are; name the sheet after it, or give"
                        f" --kind. The kinds are {listed(self._kinds, 'and')}"
                    )
                else:
                    self.notes.append(f'The {self._name(sheet)} is not read: it has no "{ID}".')

    def _kind_of(self, sheet: Sheet) -> Kind | None:
        """By its name, or else by its ids, or else by its headings."""
        if (named := kind_named(sheet.name, self._kinds)) or not (top := sheet.heading_row()):
            return named
        column = _id_column(sheet.rows[top])
        items = [(kind, *it) for kind in self._kinds for it in kind.given.items()]
        kinds = {folded(given["name"]): kind for kind, _, given in items if "name" in given}
        kinds |= {folded(item): kind for kind, item, _ in items}
        ids = (folded(str(row.get(column, ""))) for row in sheet.rows.values())
        if found := Counter(kinds[item] for item in ids if item and item in kinds):
            return found.most_common(1)[0][0]
        headings = [str(it).strip() for at, it in sheet.rows[top].items() if at != column]
        fitting = [
            kind
            for kind in self._kinds
            if all(it.startswith(_REMARK) or meant_by(it, kind.fields) for it in headings)
        ]
        return fitting[0] if len(fitting) == 1 else None

    def _rows(self, sheet: Sheet, kind: Kind) -> Iterator[Row]:
        top = sheet.heading_row()
        assert top
        headings, id_column = sheet.rows[top], _id_column(sheet.rows[top])
        columns = self._columns(sheet, top, kind)
        known, read = set(kind.given), {id_column, *columns.values()}
        added = 0
        for number, cells in sheet.rows.items():
            place = self._place(sheet, number)
            if number <= top or cells == headings or str(cells.get(id_column)).startswith(_REMARK):
                continue
            for column in sorted(cells.keys() - headings.keys()):
                with self._at(_cell(place, column)):
                    raise ValueError(f"this column has no heading; for remarks, head it {_REMARK}")
            if not read & cells.keys():
                continue
            with self._at(_cell(place, id_column, ID)):
                item = _item(text_in(cells.get(id_column, "")), kind, known)
                if len(known) + (added := added + (item not in known)) > limits.LIST_LENGTH:
                    message = f"{place}: a kind has at most {limits.LIST_LENGTH:,} items"
                    raise ContentError.about(self._path, message)
                yield Row(kind, item, place, columns, id_column, cells)

    def _columns(self, sheet: Sheet, top: int, kind: Kind) -> dict[str, int]:
        names = [it.name for it in fields_of(kind)]
        columns: dict[str, int] = {}
        for column, cell in sheet.rows[top].items():
            with self._at(_cell(self._place(sheet, top), column)):
                heading = text_in(cell)
                if column == _id_column(sheet.rows[top]) or heading.startswith(_REMARK):
                    continue
                if not (name := meant_by(heading, names)):
                    hint = suggest(heading, names) or f"; it can have {listed(names, 'and')}."
                    raise ValueError(
                        f'no {kind} has a "{heading:.40}"{hint}'
                        f" For a column of your own, begin its heading with {_REMARK}"
                    )
                if (first := columns.setdefault(name, column)) != column:
                    raise ValueError(f"{name} is also in column {column_letters(first)}")
        return columns


def _is_read(sheet: Sheet) -> bool:
    return bool(sheet.rows) and not sheet.name.startswith(_REMARK)


def _id_column(headings: dict[int, Cell]) -> int:
    return next(column for column, cell in headings.items() if is_id(cell))


def _item(text: str, kind: Kind, known: set[str]) -> str:
    if not text:
        raise ValueError("this row has no id")
    if found := meant_by(text.removeprefix(f"{kind}."), known):
        return found
    # A word that could be a new id is one, even if some item has it as a name.
    if not NAME.fullmatch(text):
        if found := item_named(text, kind):
            return found
        raise ValueError(
            f'"{text:.40}" is not an id: use letters, digits and _, with a letter first.'
            f" For a title or a remark, begin it with {_REMARK}"
        )
    return text
