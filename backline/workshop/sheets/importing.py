"""Works out what a spreadsheet changes in a game or mod, and checks the result."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from backline.workshop.sheets.cells import is_same, to_cell, value_of
from backline.workshop.sheets.rows import Row, RowReader
from backline.workshop.sheets.toml_edits import EditedFile
from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_rules.content.file_names import SCREEN_FILE, SETTINGS_FILES
from backline_rules.content.sources import Source, path_in
from backline_rules.content.toml_file import TomlFile, parse_toml
from backline_rules.diagnostics import ContentError, Diagnostic, Mistake
from backline_rules.ir.types import ONGOING, Effect, Field, Kind
from backline_rules.text import CONTROL_CHARACTERS

_ANY_ITEMS = "items.toml"

_Homes = dict[tuple[str, str], tuple[str, dict[str, Any]]]
"""By an item's kind and id, the file that has its table, and that table."""


@dataclass
class Plan:
    changes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: dict[Path, bytes] = field(default_factory=dict)


def plan_import(spreadsheet: Path, game: Game, only: Kind | None) -> Plan:
    """For the last of the game's folders. Writes nothing. Raises ContentError."""
    reader = RowReader(spreadsheet, list(game.program.kinds.values()))
    planner = _Planner(game)
    for row in reader.read(only):
        planner.take(row)
    planner.plan.notes[:0] = reader.notes
    return planner.checked(spreadsheet)


class _Planner:
    def __init__(self, game: Game) -> None:
        *self._earlier, self._target = game.sources
        self._beneath = load_game(self._earlier).program.kinds if self._earlier else {}
        self._homes = [_homes(source) for source in game.sources]
        self._edited: dict[str, EditedFile] = {}
        self._rows: dict[str, list[Row]] = {}
        self._changed: list[tuple[Row, list[str]]] = []
        self.plan = Plan()

    def take(self, row: Row) -> None:
        kind, label = row.kind, f"{row.kind}.{row.id}"
        is_new = row.id not in kind.given
        if is_new and any((kind.name, row.id) in homes for homes in self._homes):
            self.plan.notes.append(f"{label} is left out, as a mod has remove = true for it.")
            return
        given = kind.given.get(row.id, {})
        changed = {
            name: value
            for name, value in row.values.items()
            if (is_new and kind.fields[name].required)
            or not is_same(kind.fields[name], value, value_of(kind.fields[name], given))
        }
        if not (changed or is_new):
            return
        keeps_text = not is_new and row.values.get("text") and "text" not in changed
        if keeps_text and _has_effect(kind, changed):
            self.plan.notes.append(
                f"{label} has a new effect and its old text."
                " Empty the text's cell to have it written from the effect."
            )
        self._changed.append((row, list(changed)))
        self._write(row, changed)

    def _write(self, row: Row, changed: dict[str, Any]) -> None:
        kind = row.kind
        name, own = self._homes[-1].get((kind.name, row.id)) or (self._home_for(row), {})
        if name not in self._edited:
            on_disk = self._target.spellings.get(name, name)
            self._edited[name] = EditedFile(Path(self._target.folder, on_disk))
        file = self._edited[name]
        self._rows.setdefault(name, []).append(row)

        beneath = self._beneath[kind.name].given.get(row.id) if kind.name in self._beneath else None
        if beneath is not None:

            def is_inherited(key: str, value: Any) -> bool:
                return is_same(kind.fields[key], value, value_of(kind.fields[key], beneath))

            differing = {k: it for k, it in (own | changed).items() if not is_inherited(k, it)}
            # An item loses the text beneath when a mod changes its effect, so it is said again.
            loses_text = _has_effect(kind, differing)
            if loses_text and row.values.get("text") and "text" not in own:
                changed["text"] = row.values["text"]
            needless = [
                key
                for key in changed
                if key in own and key not in differing and not (key == "text" and loses_text)
            ]
            file.set(kind.name, row.id, {k: it for k, it in changed.items() if k not in needless})
            changed = {k: changed[k] for k in needless if not file.drop(kind.name, row.id, k)}
            if not changed:
                return
        file.set(kind.name, row.id, changed)

    def _home_for(self, row: Row) -> str:
        """With the last of its kind, or else in a file named as the game's is."""
        for homes in reversed(self._homes):
            names = [name for (kind, _), (name, _) in homes.items() if kind == row.kind.name]
            if names and (homes is self._homes[-1] or names[-1] not in SETTINGS_FILES):
                return self._spelt(names[-1] if homes is self._homes[-1] else Path(names[-1]).name)
        return self._spelt(_ANY_ITEMS)

    def _spelt(self, name: str) -> str:
        """Some computers take two names that differ in letter case for one file."""
        if name in self._target.files:
            return name
        on_disk = path_in(Path(self._target.folder), name).name
        return next((it for it, typed in self._target.spellings.items() if typed == on_disk), name)

    def checked(self, spreadsheet: Path) -> Plan:
        texts = {}
        try:
            for name, file in self._edited.items():
                self.plan.files[file.path] = data = file.to_bytes()
                text = data.decode("utf-8-sig").replace("\r\n", "\n")
                texts[name] = unicodedata.normalize("NFC", text)
        except Mistake as mistake:
            raise ContentError.about(spreadsheet, mistake.message) from None
        result = replace(self._target, files={**self._target.files, **texts})
        try:
            load_game([*self._earlier, result])
        except ContentError as error:
            found = self._in_cells(error.diagnostics, result, spreadsheet)
            raise ContentError(dict.fromkeys(found)) from None
        self.plan.changes = [line for it in self._changed for line in _in_words(*it)]
        return self.plan

    def _in_cells(
        self, mistakes: Sequence[Diagnostic], result: Source, spreadsheet: Path
    ) -> Iterator[Diagnostic]:
        """The checker points into TOML that was never saved, so point at the cell instead."""
        tomls = {name: TomlFile(result.file(name)) for name in self._rows}
        for mistake in mistakes:
            cells = (
                cell
                for name, toml in tomls.items()
                if toml.file.path == mistake.path
                for cell in _cells_at(mistake, toml, self._rows[name])
            )
            where = next(cells, None) or f"with these changes, {mistake.path}:{mistake.line}"
            yield Diagnostic(str(spreadsheet), 0, 0, f"{where}: {mistake.message}")


def _cells_at(mistake: Diagnostic, toml: TomlFile, rows: Sequence[Row]) -> Iterator[str]:
    lines_before = toml.file.text.split("\n")[: max(0, mistake.line - 1)]
    at = sum(len(line) + 1 for line in lines_before) + mistake.column - 1
    for row in rows:
        if (table := toml.data.get(row.kind.name, {}).get(row.id)) is None:
            continue
        keys = (row.kind.name, row.id)
        for name in table:
            if toml.place(*keys, name).find()[0] <= at <= toml.value_place(*keys, name).find()[1]:
                yield row.cell_of(name) + _read_as_one(row.values.get(name))
        if toml.place(*keys).find()[0] == at:
            yield row.cell_of(None)


def _read_as_one(value: Any) -> str:
    """Commas and new lines may be part of an effect, so they cannot part a list of them."""
    match value:
        case [str(entry)] if any(sign in entry for sign in ",;\n"):
            return ", which has no | and so is one entry"
    return ""


def _homes(source: Source) -> _Homes:
    return {
        (kind, item): (name, table)
        for name in sorted(source.files)
        if name.endswith(".toml") and name != SCREEN_FILE
        for kind, items in parse_toml(source.files[name]).items()
        if isinstance(items, dict)
        for item, table in items.items()
    }


def _has_effect(kind: Kind, values: dict[str, Any]) -> bool:
    types = (kind.fields[name].type for name in values)
    return any(isinstance(it, Effect) or it == ONGOING for it in types)


def _in_words(row: Row, changed: Sequence[str]) -> Iterator[str]:
    if (given := row.kind.given.get(row.id)) is None:
        yield f"{row.kind}.{row.id}: added"
        return
    for printed in (row.kind.fields[name] for name in changed):
        old, new = (
            _shown(printed, value_of(printed, given)),
            _shown(printed, row.values[printed.name]),
        )
        yield f"{row.kind}.{row.id}: {printed.name} {old} → {new}"


def _shown(printed: Field, value: Any) -> str:
    cell = to_cell(printed, value)
    if isinstance(cell, str):
        words = CONTROL_CHARACTERS.sub("?", " ".join(cell.split()))
        return f'"{words}"' if words else "(empty)"
    return str(cell).lower()
