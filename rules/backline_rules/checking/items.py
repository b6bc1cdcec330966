"""Checks the fields of items against their kinds."""

from typing import Any, NamedTuple

from backline_rules import limits
from backline_rules.checking import pieces
from backline_rules.checking.declarations import new_kind
from backline_rules.checking.layers import (
    Edit,
    LayeredItem,
    Layers,
    Written,
    check_size,
    missing_fields,
)
from backline_rules.checking.scope import Symbols
from backline_rules.content.manifest import GameOption, checked_prose
from backline_rules.content.toml_file import Key
from backline_rules.diagnostics import AlreadyReported, Excerpt, Mistake, Place, listed, suggest
from backline_rules.ir.expressions import Const
from backline_rules.ir.instructions import Routine
from backline_rules.ir.phrases import words_of
from backline_rules.ir.types import (
    NUMBER,
    ONGOING,
    TEXT,
    TRUTH,
    Effect,
    Field,
    Kind,
    ListOf,
    Per,
    Type,
    described,
)
from backline_rules.syntax.nodes import Node
from backline_rules.text import COLORS, plain, text_of

_MOST_IDS_LISTED = 8


class PrintedEffect(NamedTuple):
    """An effect on an item, waiting to be compiled."""

    routine: Routine
    text: Excerpt
    item: Const


def read_items(
    kind_nodes: dict[Kind, Node], layers: Layers, symbols: Symbols
) -> list[PrintedEffect]:
    layers.stack(kind_nodes, symbols)
    for kind in (it for it in layers.entries if it.is_piece):
        for entry in layers.entries[kind].values():
            size = len(kind.fields) + sum(_size(it.value) for it in entry.fields.values())
            layers.count_made(size * pieces.count_copies(entry), entry.place, symbols.problems)
    named = {kind: _name_items(kind, entries, symbols) for kind, entries in layers.entries.items()}
    _check_size(layers, symbols)
    reader = _FieldReader(symbols)
    for kind, entries in named.items():
        for index, item_id in enumerate(kind.ids):
            reader.read_item(Const(kind, index), kind, entries[item_id])
    return reader.effects


def name_option_values(option: GameOption, symbols: Symbols) -> Kind:
    """The kind whose items an option's values are. If the game has none, one is made."""
    names = [str(value) for value in option.values]
    kinds = symbols.program.kinds
    if found := next((it for it in kinds.values() if set(names) <= set(it.ids)), None):
        return found
    symbols.claim("kind", option.id, option.place)
    kind = kinds[option.id] = new_kind(option.id, option.place)
    kind.is_generated = True
    entries = {name: LayeredItem([Edit(0, option.place, {})]) for name in names}
    _name_items(kind, entries, symbols)
    for index, item_id in enumerate(kind.ids):
        _FieldReader(symbols).read_item(Const(kind, index), kind, entries[item_id])
    return kind


def _name_items(
    kind: Kind, entries: dict[str, LayeredItem], symbols: Symbols
) -> dict[str, LayeredItem]:
    """Gives them by their ids in the rules."""
    named = {}
    for written_id, entry in entries.items():
        if entry.is_removed:
            symbols.removed[written_id] = entry.place
            continue
        kind.given[written_id] = {name: it.value for name, it in entry.fields.items()}
        copies = pieces.copies_of(written_id, entry) if kind.is_piece else {written_id: entry}
        if (first := len(kind.ids)) + len(copies) > limits.LIST_LENGTH:
            symbols.problems.add(entry.place, f"a kind has at most {limits.LIST_LENGTH:,} items")
            symbols.problems.raise_if_any()
        with symbols.problems.collecting():
            for item_id, copy in copies.items():
                symbols.define(item_id, Const(kind, len(kind.ids)), entry.place)
                named[item_id] = copy
                kind.ids.append(item_id)
                kind.written_ids.append(written_id)
                kind.places.append(entry.place)
            if len(copies) > 1:
                every = Const(ListOf(kind), tuple(range(first, len(kind.ids))))
                name = pieces.name_of_sort(written_id, entry)
                symbols.define(
                    written_id, pieces.AnyCopy(kind, first, written_id, name, every), entry.place
                )
    return named


def _check_size(layers: Layers, symbols: Symbols) -> None:
    """Defaults let a few lines ask for millions of values, so these are counted first."""
    size = 0
    for kind in layers.entries:
        for printed in kind.fields.values():
            keys = printed.type.size if isinstance(printed.type, Per) else 1
            size += len(kind.ids) * keys * _size(printed.default)
            check_size(size, printed.place, symbols.problems)


def _size(default: Any) -> int:
    if isinstance(default, dict):
        return sum(map(_size, default.values()))
    if isinstance(default, list):
        return 1 + sum(map(_size, default))
    return 1 + len(default) // 4 if isinstance(default, str) else 1


class _FieldReader:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self.effects: list[PrintedEffect] = []

    def read_item(self, item: Const, kind: Kind, entry: LayeredItem) -> None:
        item_id, problems = kind.written_ids[item.value], self._symbols.problems
        missing = missing_fields(kind, entry.fields)
        unexplained = [name for name in missing if name not in entry.misspelt]
        if unexplained and item_id not in self._symbols.broken:
            problems.add(entry.place, f"{kind}.{item_id} also needs {listed(unexplained, 'and')}")
        for name, printed in kind.fields.items():
            printed.values.append(None)
            if name not in missing:
                with problems.collecting():
                    printed.values[-1] = self._field(printed, entry.fields.get(name), item)
        names, shorts, glyphs = (kind.fields[key].values for key in ("name", "short", "glyph"))
        names[-1] = names[-1] or text_of(words_of(item_id).strip().capitalize() or item_id)
        shorts[-1] = shorts[-1] or names[-1]
        glyphs[-1] = glyphs[-1] or text_of(plain(names[-1])[:1])

    def _field(self, printed: Field, written: Written | None, item: Const) -> Any:
        if printed.name == "color" and (color := written or _default(printed)).value not in (
            "",
            *COLORS,
        ):
            hint = suggest(str(color.value), COLORS) or f"; write {listed(COLORS)}"
            raise Mistake(color.place, f"there is no such colour{hint}")
        return self._per_key(printed, printed.type, written, item)

    def _per_key(self, printed: Field, type_: Type, written: Written | None, item: Const) -> Any:
        if not isinstance(type_, Per):
            return self._value(printed, type_, written or _default(printed), item)
        assert isinstance(type_.keys, Kind)
        given = self._keyed(printed, type_.keys, written) if written else {}
        return tuple(
            self._per_key(printed, type_.of, given.get(key), item) for key in range(type_.count)
        )

    def _keyed(self, printed: Field, kind: Kind, written: Written) -> dict[int, Written]:
        if not isinstance(written.value, dict):
            raise Mistake(
                written.place,
                f"{printed.name} needs a value for each {kind}, in braces:"
                f" {{ {''.join(kind.ids[:1])} = … }}",
            )
        given: dict[int, Written] = {}
        for key in written.value:
            part = written.part(key)
            item, meant = self._index_of(key, kind, part, is_key=True), self._symbols.values[key]
            copies = meant.copies.value if isinstance(meant, pieces.AnyCopy) else [item]
            given |= dict.fromkeys(copies, part)
        lacking = [*dict.fromkeys(it for at, it in enumerate(kind.written_ids) if at not in given)]
        if printed.required and lacking:
            raise Mistake(written.place, f"{printed.name} has nothing for {listed(lacking)}")
        return given

    def _value(self, printed: Field, type_: Type, written: Written, item: Const) -> Any:
        value = written.value
        if isinstance(type_, ListOf) and isinstance(value, list):
            return self._list(printed, type_, written, item)
        if type_ == NUMBER and type(value) is int:
            low = -limits.NUMBER if printed.low is None else printed.low
            high = limits.NUMBER if printed.high is None else printed.high
            if not low <= value <= high:
                limit = f"less than {low:,}" if value < low else f"more than {high:,}"
                raise Mistake(written.place, f"{printed.name} cannot be {limit}")
            return value
        if type_ == TRUTH and type(value) is bool:
            return value
        if isinstance(value, str):
            if type_ == TEXT:
                return text_of(checked_prose(value, written.place)) if value else ()
            if isinstance(type_, Kind):
                return None if value == "nothing" else self._index_of(value, type_, written)
            if isinstance(type_, Effect) or type_ == ONGOING:
                return self._effect(type_, written, item)
        what = printed.name if isinstance(printed.type, type(type_)) else f"each of {printed.name}"
        raise Mistake(written.place, f"{what} needs {_how_to_write(type_, value)}")

    def _list(self, printed: Field, type_: ListOf, written: Written, item: Const) -> Any:
        if len(written.value) > limits.LIST_LENGTH:
            raise Mistake(written.place, f"a list holds at most {limits.LIST_LENGTH:,} entries")
        entries = []
        for at in range(len(written.value)):
            with self._symbols.problems.collecting():
                entries.append(self._value(printed, type_.of, written.part(at), item))
        if len(entries) < len(written.value):
            raise AlreadyReported
        return tuple(entries)

    def _effect(self, type_: Type, written: Written, item: Const) -> int:
        assert isinstance(item.type, Kind)
        routine = Routine(f"{item.type}.{item.type.ids[item.value]}", written.place)
        routine.effect = type_ if isinstance(type_, Effect) else None
        self.effects.append(PrintedEffect(routine, written.excerpt, item))
        routines = self._symbols.program.routines
        routines.append(routine)
        return len(routines) - 1

    def _index_of(self, item_id: str, kind: Kind, written: Written, is_key: bool = False) -> int:
        item = self._symbols.values.get(item_id)
        place = written.key_place if is_key else written.place
        if isinstance(item, Const) and item.type is kind:
            self._symbols.observer.named("value", item_id, place)
            return int(item.value)
        self._symbols.refuse_if_gone(item_id, place)
        hint = suggest(item_id, kind.ids)
        if not hint and 0 < len(kind.ids) <= _MOST_IDS_LISTED:
            hint = f"; write {listed(kind.ids)}"
        raise Mistake(place, f'no {kind} is called "{item_id}"{hint}')


class _Declaration(NamedTuple):
    """The Origin of a default."""

    printed: Field

    def place(self, *keys: Key) -> Place:
        return self.printed.place

    def value_place(self, *keys: Key) -> Place:
        return self.printed.place

    def excerpt(self, *keys: Key) -> Excerpt:
        text, place = self.printed.default, self.printed.place
        for key in keys:
            text = text[key]
        return Excerpt(text, place.file, lambda offset: place.find()[0] + 1 + offset)


def _default(printed: Field) -> Written:
    return Written(printed.default, _Declaration(printed))


def _how_to_write(type_: Type, given: Any) -> str:
    unquoted = ", with no quotes" if isinstance(given, str) else ""
    if isinstance(type_, ListOf):
        return "a list in [brackets]"
    if isinstance(type_, Kind):
        return f"the id of {described(type_)}, in quotes"
    if type_ == NUMBER:
        return f"a whole number{unquoted}"
    return f"true or false{unquoted}" if type_ == TRUTH else f"{described(type_)} in quotes"
