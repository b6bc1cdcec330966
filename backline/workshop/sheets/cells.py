"""Between the value of a field, as TOML gives it, and one cell."""

import json
import re
import textwrap
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from backline.workshop.sheets.grid import ID, Cell, Unusable
from backline_rules.checking.declarations import COMMON_FIELDS
from backline_rules.content.toml_file import parse_toml
from backline_rules.ir.types import NUMBER, TEXT, TRUTH, Field, Kind, ListOf, Per, Type, described

_NOTHING = "nothing"
_WHOLE = re.compile(r"([+-]?\d{1,18})(?:[.,](?!000$)0*)?")
_CURRENCIES = "$€£¥ \xa0"
"""A column of prices may be saved with them."""
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:[.,\s]\d{3})+")
# A spreadsheet writes TRUE and FALSE to CSV in its own language.
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "x", "1", "wahr", "vrai", "verdadero", "vero"), True),
    **dict.fromkeys(("false", "no", "n", "0", "falsch", "faux", "falso"), False),
}
_BETWEEN_WORDS = re.compile(r"[,;|\n]")
_PAIR = re.compile(r"(.+?)(?:\s*[=:]\s*|\s+)(\S+)")


class Column(NamedTuple):
    heading: str
    is_text: bool
    hint: str


def fields_of(kind: Kind) -> list[Field]:
    """In the order of their columns: the name, the kind's own, and then those seldom used."""
    fields = [it for it in kind.fields.values() if not (kind.is_piece and it.name == "sort")]
    return sorted(fields, key=lambda it: (it.name != "name", it.name in COMMON_FIELDS))


def columns_of(kind: Kind) -> list[Column]:
    first = Column(ID, True, f"What the rules call it. A new id adds {described(kind)}.")
    return [
        first,
        *(Column(it.name, it.type not in (NUMBER, TRUTH), _hint(it)) for it in fields_of(kind)),
    ]


def _hint(printed: Field) -> str:
    type_, how = printed.type, ""
    if printed.name == "text":
        return "What the card does. Leave it empty to have it written from the card's effects."
    if isinstance(type_, ListOf | Per) and isinstance(type_.of, ListOf | Per):
        how = ", as in TOML"
    elif isinstance(type_, ListOf):
        how = f", with {'commas' if _is_word(type_.of) else '|'} between the entries"
    elif isinstance(type_, Per):
        how = ", as in: id = value, id = value"
    elif isinstance(type_, Kind):
        how = ", by its id"
    words = described(type_)
    return f"{words[0].upper()}{words[1:]}{how}."


def value_of(printed: Field, given: Mapping[str, Any]) -> Any:
    """What an item has, given what is written for it. None if it lacks a required field."""
    if printed.name in given:
        return given[printed.name]
    return {} if isinstance(printed.type, Per) else printed.default


def is_same(printed: Field, one: Any, other: Any) -> bool:
    """Whether two values differ only in spacing, or in spelling out a default."""
    # As JSON, 1 is not true.
    first, second = (
        json.dumps(_plainest(it, printed.type, printed), sort_keys=True, default=str)
        for it in (one, other)
    )
    return first == second


def _plainest(value: Any, type_: Type, printed: Field) -> Any:
    if isinstance(type_, Per) and isinstance(value, dict):
        left_out = (
            {} if isinstance(type_.of, Per) else _plainest(printed.default, type_.of, printed)
        )
        entries = ((key, _plainest(it, type_.of, printed)) for key, it in value.items())
        return {key: it for key, it in entries if it != left_out}
    if isinstance(type_, ListOf) and isinstance(value, list):
        return [_plainest(it, type_.of, printed) for it in value]
    if isinstance(value, str):
        return " ".join(value.split()) if type_ == TEXT else _trimmed(value)
    return value


def _trimmed(text: str) -> str:
    lines = re.split(r"\r\n?|\n", unicodedata.normalize("NFC", text))
    return textwrap.dedent("\n".join(line.rstrip() for line in lines)).strip()


def _is_word(type_: Type) -> bool:
    return type_ in (NUMBER, TRUTH) or isinstance(type_, Kind)


def to_cell(printed: Field, value: Any) -> Cell:
    type_ = printed.type
    if isinstance(type_, Per):
        if _is_word(type_.of):
            return ", ".join(f"{key} = {_word(it)}" for key, it in value.items())
        return _as_toml(value)[1:-1].strip()
    if isinstance(type_, ListOf):
        if not isinstance(type_.of, ListOf):
            plain = (", " if _is_word(type_.of) else " | ").join(map(_word, value)).strip()
            # An entry may hold a | of its own, or be the only one and empty.
            with suppress(ValueError):
                if is_same(printed, from_cell(printed, plain, {}), value):
                    return plain
        return _as_toml(value) if value else ""
    if isinstance(type_, Kind) and value == printed.default == _NOTHING:
        return ""
    return _trimmed(value) if isinstance(value, str) else value


def _word(value: Any) -> str:
    return _trimmed(value) if isinstance(value, str) else json.dumps(value)


def _as_toml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_toml, value))}]"
    if isinstance(value, dict):
        pairs = (
            f"{key if key.isascii() else _as_toml(key)} = {_as_toml(it)}"
            for key, it in value.items()
        )
        return f"{{ {', '.join(pairs)} }}"
    return json.dumps(value, ensure_ascii=False)


def text_in(cell: Cell) -> str:
    """Raises ValueError, with the cause, for an unusable cell."""
    if isinstance(cell, Unusable):
        raise ValueError(cell.why)
    if isinstance(cell, bool):
        return str(cell).upper()
    # Spreadsheets show 15 digits, which hides a formula's rounding errors.
    return f"{cell:.15g}" if isinstance(cell, float) else _trimmed(str(cell))


def from_cell(printed: Field, cell: Cell, new_ids: Mapping[Kind, Collection[str]]) -> Any:
    """Raises ValueError, with the cause. Ranges, ids and effects are left to the game's checker."""
    text = text_in(cell)
    if not text and _is_word(printed.type):
        if printed.required:
            raise ValueError(f"this cell is empty, and needs {described(printed.type)}")
        return printed.default
    return _value(text.lower() if printed.name == "color" else text, printed.type, new_ids)


def _value(text: str, type_: Type, new_ids: Mapping[Kind, Collection[str]]) -> Any:
    if type_ == NUMBER:
        if whole := _WHOLE.fullmatch(text.replace("−", "-").strip(_CURRENCIES)):
            return int(whole[1])
        advice = "; write it with nothing between the thousands" * bool(_GROUPED.fullmatch(text))
        raise ValueError(f'"{text:.40}" is not a whole number{advice}')
    if type_ == TRUTH:
        if text.casefold() not in _TRUTHS:
            raise ValueError(f'"{text:.40}" is neither TRUE nor FALSE')
        return _TRUTHS[text.casefold()]
    if isinstance(type_, Kind):
        return _id_of(text, type_, new_ids)
    if isinstance(type_, ListOf):
        return _list(text, type_.of, new_ids)
    if isinstance(type_, Per):
        return _table(text, type_, new_ids)
    return text


def _list(text: str, of: Type, new_ids: Mapping[Kind, Collection[str]]) -> Any:
    if not text:
        return []
    if text.startswith("["):
        with suppress(ValueError):
            return parse_toml(f"it = {text}")["it"]
    if isinstance(of, ListOf):
        raise ValueError("write a list of lists as in TOML: [[1, 2], [3]]")
    if _is_word(of):
        return [_value(it, of, new_ids) for it in _words(text.strip("[]"))]
    return [_trimmed(entry) for entry in text.split("|")]


def _table(text: str, type_: Per, new_ids: Mapping[Kind, Collection[str]]) -> Any:
    keys = type_.keys
    assert isinstance(keys, Kind)
    inside = text[1:-1] if text.startswith("{") and text.endswith("}") else text
    pairs: list[tuple[str, Any]] = []
    if _is_word(type_.of):
        for entry in _words(inside):
            if not (pair := _PAIR.fullmatch(entry)):
                first = "".join(keys.ids[:1])
                raise ValueError(f"write each {keys} and then its value, as in: {first} = …")
            key, value = pair.groups()
            if type_.of == NUMBER and _WHOLE.fullmatch(key) and not _WHOLE.fullmatch(value):
                key, value = value, key
            pairs.append((key, _value(value, type_.of, new_ids)))
    else:
        try:
            pairs += parse_toml(f"it = {{{inside}}}")["it"].items()
        except ValueError:
            raise ValueError(f"write a value for each {keys} as in TOML: id = …, id = …") from None
    table = {_id_of(key, keys, new_ids): it for key, it in pairs}
    if len(table) < len(pairs):
        raise ValueError(f"this names the same {keys} twice")
    return table


def _words(text: str) -> list[str]:
    return [word for entry in _BETWEEN_WORDS.split(text) if (word := entry.strip())]


def _id_of(text: str, kind: Kind, new_ids: Mapping[Kind, Collection[str]]) -> str:
    """An item may also be given by its name, if no other of its kind has that."""
    if (text := text.strip('"')) in kind.given:
        return text
    ids = dict.fromkeys([*kind.given, *kind.ids, *new_ids.get(kind, ()), _NOTHING])
    return meant_by(text, ids) or item_named(text, kind) or text


def item_named(text: str, kind: Kind) -> str | None:
    """The id of the one item that has this name."""
    name = folded(text)
    named = [it for it, given in kind.given.items() if folded(given.get("name", "")) == name]
    return named[0] if name and len(named) == 1 else None


def meant_by(text: str, names: Collection[str]) -> str | None:
    """The one name that `text` is, in any letter case, and with spaces for its underscores."""
    if text in names:
        return text
    wanted = folded(text)
    alike = [name for name in names if folded(name) == wanted]
    return alike[0] if len(alike) == 1 else None


@lru_cache(maxsize=10_000)
def folded(text: str) -> str:
    """Text that was pasted in may hold characters that cannot be seen."""
    seen = "".join(it for it in text if unicodedata.category(it) != "Cf")
    return "_".join(seen.casefold().replace("-", " ").split())
