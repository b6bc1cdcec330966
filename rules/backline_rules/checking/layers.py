"""Lays the items of each mod over those of the game, and notes who wrote what."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from backline_rules import limits
from backline_rules.checking.scope import Symbols
from backline_rules.content.manifest import unknown_setting
from backline_rules.content.toml_file import Key, TomlFile
from backline_rules.diagnostics import (
    AlreadyReported,
    Excerpt,
    Mistake,
    Place,
    Problems,
    listed,
    suggest,
)
from backline_rules.ir.types import ONGOING, Effect, Kind, described
from backline_rules.syntax.nodes import Node, parts_of


class ItemFile(NamedTuple):
    toml: TomlFile
    settings: tuple[str, ...] = ()
    """Top-level keys that are not kinds."""

    @property
    def layer(self) -> int:
        return self.toml.file.layer


class Origin(Protocol):
    """Where values are written: a TOML file, or the declaration that gives a default."""

    def place(self, *keys: Key) -> Place: ...
    def value_place(self, *keys: Key) -> Place: ...
    def excerpt(self, *keys: Key) -> Excerpt: ...


class Written(NamedTuple):
    """A value, and how to point at it or at a part of it."""

    value: Any
    origin: Origin
    keys: tuple[Key, ...] = ()

    @property
    def place(self) -> Place:
        return self.origin.value_place(*self.keys)

    @property
    def key_place(self) -> Place:
        return self.origin.place(*self.keys)

    @property
    def excerpt(self) -> Excerpt:
        return self.origin.excerpt(*self.keys)

    def part(self, key: Key) -> "Written":
        return self._replace(value=self.value[key], keys=(*self.keys, key))


class Edit(NamedTuple):
    """One `[kind.id]` table."""

    layer: int
    place: Place
    fields: dict[str, Written]
    removes: bool = False


@dataclass
class LayeredItem:
    """An item, as all that has been written about it."""

    edits: list[Edit]
    fields: dict[str, Written] = field(default_factory=dict)
    misspelt: set[str] = field(default_factory=set)
    """Fields that an unknown key was probably meant for. They are not reported as missing too."""

    @property
    def place(self) -> Place:
        return self.edits[-1].place

    @property
    def is_removed(self) -> bool:
        return self.edits[-1].removes


class _Declared(NamedTuple):
    """The Origin of a value that follows from a declaration."""

    at: Place

    def place(self, *keys: Key) -> Place:
        return self.at

    def value_place(self, *keys: Key) -> Place:
        return self.at

    def excerpt(self, *keys: Key) -> Excerpt:
        return Excerpt("", self.at.file)


def generated(value: Any, place: Place) -> Written:
    return Written(value, _Declared(place))


NAMED_IN_RULES = -1
"""The layer of an item in `kind … is …`, which any layer may then give fields."""


class Layers:
    def __init__(self) -> None:
        self.files: list[ItemFile] = []
        self.entries: dict[Kind, dict[str, LayeredItem]] = {}
        self.is_partial = False
        """Whether an item was lost to a mistake, so that counting them would mislead."""
        self._made = 0

    def count_made(self, values: int, place: Place, problems: Problems) -> None:
        """A line can ask for thousands of cells or copies, so their values are counted as made."""
        self._made += values
        check_size(self._made, place, problems)

    def stack(self, kind_nodes: dict[Kind, Node], symbols: Symbols) -> None:
        problems = symbols.problems
        self.is_partial = bool(symbols.broken)
        for kind, node in kind_nodes.items():
            entries = self.entries.setdefault(kind, {})
            for name in parts_of(node.parts[1]) if node.kind not in ("grid", "link") else ():
                if name.source in entries:
                    problems.add(name.place, f'"{name.source}" is in this list twice')
                entries[name.source] = LayeredItem([Edit(NAMED_IN_RULES, name.place, {})])
        for file in self.files:
            for name in file.toml.data:
                if name not in file.settings:
                    with self._reading(problems):
                        kind = self._kind_of_table(file, name, symbols)
                        for item_id in file.toml.data[name]:
                            with self._reading(problems):
                                self._lay_over(kind, item_id, file, symbols)

    @contextmanager
    def _reading(self, problems: Problems) -> Iterator[None]:
        with problems.collecting():
            try:
                yield
            except Mistake:
                self.is_partial = True
                raise

    def _kind_of_table(self, file: ItemFile, name: str, symbols: Symbols) -> Kind:
        kinds, table, place = symbols.program.kinds, file.toml.data[name], file.toml.place(name)
        if name in kinds:
            if isinstance(table, dict):
                return kinds[name]
            raise Mistake(place, f"give each {name} a heading with its id, as in [{name}.its_id]")
        if isinstance(table, dict):
            symbols.broken.update(table)
        if name in symbols.broken:
            raise AlreadyReported
        if file.settings and not (isinstance(table, dict) and suggest(name, kinds)):
            raise Mistake(place, unknown_setting(name, file.settings))
        if not isinstance(table, dict):
            raise Mistake(place, "this belongs to no item; put it under a line like [kind.its_id]")
        for kind, entries in self.entries.items():
            if name in entries:
                raise Mistake(place, f"an item's heading begins with its kind: [{kind}.{name}]")
        hint = suggest(name, kinds) or f"; the kinds are {listed(kinds, 'and')}" * bool(kinds)
        raise Mistake(place, f'no kind is called "{name}"{hint}')

    def _lay_over(self, kind: Kind, item_id: str, file: ItemFile, symbols: Symbols) -> None:
        toml, keys, entries = file.toml, (kind.name, item_id), self.entries[kind]
        table, place = toml.value(*keys), toml.place(*keys)
        if not isinstance(table, dict):
            message = f"this belongs to no {kind}; put it under a line like [{kind}.its_id]"
            raise Mistake(place, message)
        entry = entries.get(item_id)
        if entry and entry.edits[-1].layer == file.layer:
            message = f"[{kind}.{item_id}] is already written at {entry.place}"
            raise Mistake(place, f"{message}; if this is a new {kind}, give it another id")
        if not entry and item_id in symbols.broken and (file.layer or "remove" in table):
            raise AlreadyReported
        if "remove" in table:
            if table["remove"] is not True or len(table) > 1:
                raise Mistake(toml.place(*keys, "remove"), "write remove = true, and nothing else")
            if not entry:
                raise Mistake(place, f'no {kind} is called "{item_id}"{suggest(item_id, entries)}')
            entry.edits.append(Edit(file.layer, place, {}, removes=True))
            return

        fields = {
            name: Written(value, toml, (*keys, name))
            for name, value in table.items()
            if name in kind.fields
        }
        misspelt: set[str] = set()
        for name in table:
            if name not in kind.fields and name not in symbols.broken:
                hint = suggest(name, [*kind.fields, "remove"])
                misspelt.update(meant for meant in kind.fields if f'"{meant}"' in hint)
                hint = hint or f"; it can have {listed(kind.fields, 'and')}"
                message = f'{described(kind)} has no "{name}"{hint}'
                symbols.problems.add(toml.place(*keys, name), message)
        if not entry and file.layer:
            _refuse_misspelt_id(kind, item_id, {*fields, *misspelt}, entries, place)
        entry = entries.setdefault(item_id, LayeredItem([]))
        entry.edits.append(Edit(file.layer, place, fields))
        if any(_changes_effect(kind, name, it, entry) for name, it in fields.items()):
            # The game's own words for the old effect would now be untrue.
            entry.fields.pop("text", None)
        entry.fields |= fields
        entry.misspelt |= misspelt


def check_size(values: int, place: Place, problems: Problems) -> None:
    if values > limits.PRINTED_VALUES:
        message = f"the items of a game have at most {limits.PRINTED_VALUES:,} values in all"
        problems.add(place, message)
        problems.raise_if_any()


def differs(old: Any, new: Any) -> bool:
    if isinstance(old, str) and isinstance(new, str):
        return old.strip() != new.strip()
    return bool(old != new)


def _changes_effect(kind: Kind, name: str, new: Written, entry: LayeredItem) -> bool:
    printed = kind.fields[name]
    old = entry.fields[name].value if name in entry.fields else printed.default
    is_effect = isinstance(printed.type, Effect) or printed.type == ONGOING
    return is_effect and differs(old, new.value)


def missing_fields(kind: Kind, given: Collection[str]) -> list[str]:
    return [name for name, it in kind.fields.items() if it.required and name not in given]


def _refuse_misspelt_id(
    kind: Kind, item_id: str, given: set[str], entries: dict[str, LayeredItem], place: Place
) -> None:
    """A mod's table that could not be a new item was more likely meant for an old one."""
    missing = missing_fields(kind, given)
    if missing and len(missing) >= len(given) and (hint := suggest(item_id, entries)):
        raise Mistake(
            place,
            f'no {kind} is called "{item_id}"{hint}'
            f" A new {kind} would also need {listed(missing, 'and')}",
        )
