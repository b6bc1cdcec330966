"""A JSON Schema for a game's TOML, so that editors can complete and check it."""

from typing import Any
from urllib.parse import quote

from backline_rules import limits
from backline_rules.ir.program import Program
from backline_rules.ir.types import NUMBER, TRUTH, Field, Kind, ListOf, Per, Type, described
from backline_rules.text import COLORS

Schema = dict[str, Any]

_COMMON_FIELDS = {
    "name": "What players call it.",
    "short": "Its name where room is tight.",
    "glyph": "One character that stands for it.",
    "color": "The colour of its name.",
    "text": "Words to show in place of those written from its effects.",
    "note": "A remark under the card.",
}


def _text(description: str) -> Schema:
    return {"type": "string", "description": description}


def _table(properties: Schema, others: Schema | bool = False) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": others}


_OPTION = {
    "name": _text("What the lobby calls this option."),
    "about": _text("What it does."),
    "values": {"type": "array", "items": {"type": ["integer", "string"]}},
    "default": {"type": ["boolean", "integer", "string"]},
}
_SETTINGS = {
    "format": {"const": limits.FORMAT, "description": "The version of the content format."},
    "game": _text("In mod.toml: the name of the game's folder."),
    "name": _text("What the lobby calls this game or mod."),
    "about": _text("A line about it, for the lobby."),
    "credits": _text("Who made it."),
    "notice": _text("A remark for the lobby, such as which values are your own."),
    "players": {
        "type": "array",
        "items": {"type": "integer", "minimum": 1, "maximum": limits.SEATS},
        "description": "Each allowed number of players.",
    },
    "minutes": {"type": "integer", "minimum": 1, "description": "Roughly how long a game takes."},
    "seat_word": _text("What a seat is called."),
    "seat_names": {"type": "array", "items": {"type": "string"}},
    "option": _table({}, _table(_OPTION)),
}


def toml_schema(program: Program) -> Schema:
    """For game.toml, mod.toml and files of items. No field is required, as a mod gives few."""
    kinds = program.kinds.values()
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"{program.manifest.name}: items and settings",
        **_table(_SETTINGS | {kind.name: _items(kind) for kind in kinds}),
        "definitions": {kind.name: _item(kind) for kind in kinds},
    }


def _items(kind: Kind) -> Schema:
    item = {"$ref": f"#/definitions/{quote(kind.name)}"}
    return _table(dict.fromkeys(kind.written_ids, item), item)


def _item(kind: Kind) -> Schema:
    fields = {name: _field(printed) for name, printed in kind.fields.items()}
    fields["color"]["enum"] = ["", *COLORS]
    fields["remove"] = {"const": True, "description": "In a mod: takes this out of the game."}
    return _table(fields)


def _field(printed: Field) -> Schema:
    schema = _value(printed.type, printed)
    if printed.name in _COMMON_FIELDS:
        return schema | {"description": _COMMON_FIELDS[printed.name]}
    needed = ", which a new item must have" if printed.required else ""
    schema["description"] = f"{described(printed.type).capitalize()}{needed}."
    if not (printed.required or isinstance(printed.type, Per)):
        schema["default"] = printed.default
    return schema


def _value(type_: Type, printed: Field) -> Schema:
    if isinstance(type_, ListOf):
        return {"type": "array", "items": _value(type_.of, printed)}
    if isinstance(type_, Per):
        assert isinstance(type_.keys, Kind)
        return _table(dict.fromkeys(type_.keys.written_ids, _value(type_.of, printed)))
    if isinstance(type_, Kind):
        return {"enum": [*dict.fromkeys((*type_.written_ids, *type_.ids)), "nothing"]}
    if type_ == NUMBER:
        return {
            "type": "integer",
            "minimum": -limits.NUMBER if printed.low is None else printed.low,
            "maximum": limits.NUMBER if printed.high is None else printed.high,
        }
    return {"type": "boolean" if type_ == TRUTH else "string"}
