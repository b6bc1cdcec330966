"""Reads the declarations of kinds and of the position, and the types written in them."""

from typing import Any, Literal

from backline_rules import limits
from backline_rules.checking.scope import Scope, Symbols, check_name
from backline_rules.checking.values import check, whole_number
from backline_rules.content.manifest import GAME_KEYS, MOD_KEYS, checked_prose
from backline_rules.diagnostics import Mistake, Place
from backline_rules.ir.expressions import Const, Local, Variable
from backline_rules.ir.phrases import Blank, Phrase, PhraseParts, words_of
from backline_rules.ir.types import (
    NUMBER,
    ONGOING,
    PLAYER,
    TEXT,
    TRUTH,
    Effect,
    Field,
    Kind,
    ListOf,
    Per,
    Type,
    described,
    is_choosable,
)
from backline_rules.syntax.nodes import Node, parts_of
from backline_rules.syntax.templates import read_phrase

COMMON_FIELDS = ("name", "short", "glyph", "color", "text", "note")
"""Every item has these texts."""

_SIMPLE_TYPES = {simple.name: simple for simple in (NUMBER, TRUTH, TEXT, PLAYER)}
_NOT_KIND_NAMES = {*_SIMPLE_TYPES, *GAME_KEYS, *MOD_KEYS, "effect", "ongoing"}
_NUMBER_TRAITS = ("extra_is_lost", "shown_as")
_ZONE_TRAITS = ("holding", "top_face_up", "in_force")


def declare_kind(node: Node, symbols: Symbols) -> None:
    name = node.parts[0]
    if name.source in _NOT_KIND_NAMES:
        raise Mistake(name.place, f'"{name.source}" has a meaning already; pick another name')
    symbols.claim("kind", name.source, name.place)
    symbols.program.kinds[name.source] = new_kind(name.source, name.place)


def new_kind(name: str, place: Place) -> Kind:
    return Kind(name, place, {it: Field(it, TEXT, place, default="") for it in COMMON_FIELDS})


def give_field(kind: Kind, printed: Field, symbols: Symbols) -> None:
    """For a field that comes with the sort of declaration, as `column` does with a grid."""
    symbols.claim(f"field of {kind}", printed.name, kind.place)
    kind.fields[printed.name] = printed


def declare_piece(kind: Kind, symbols: Symbols) -> None:
    kind.is_piece = True
    give_field(kind, Field("copies", NUMBER, kind.place, False, 1, 1, limits.LIST_LENGTH), symbols)
    give_field(kind, Field("sort", kind, kind.place, default="nothing"), symbols)


def declare_field(kind: Kind, node: Node, symbols: Symbols) -> None:
    name, label, type_node, default = node.parts
    symbols.claim(f"field of {kind}", name.source, name.place)
    base, *keys = type_node.parts
    type_ = read_type(base, symbols)
    if PLAYER in (type_, getattr(type_, "of", None)):
        raise Mistake(base.place, f'a player is not printed on an item; use "each {kind} has:"')
    for key in filter(None, reversed(keys)):
        type_ = Per(type_, symbols.kind(key))
    if name.source in COMMON_FIELDS and type_ != TEXT:
        raise Mistake(name.place, f'every item has a "{name.source}", and it is text')
    low, high = (_literal_number(bound) for bound in _bounds(base))
    written = literal(default) if default else None
    kind.fields[name.source] = Field(
        name.source, type_, (default or name).place, default is None, written, low, high
    )
    if label:
        kind.fields[name.source].label = checked_prose(label.quoted.text, label.place)


def read_type(node: Node, symbols: Symbols, collections: tuple[str, ...] = ("list",)) -> Type:
    if node.kind == "ongoing_type":
        return ONGOING
    if node.kind == "effect_type":
        parameters = read_parameters(node.parts[0], Scope(symbols))
        return Effect(tuple((parameter.name, parameter.type) for parameter in parameters))
    name = node.parts[0]
    if node.kind == "collection_type":
        if name.source not in collections:
            wanted = " or ".join(f'"{word} of"' for word in collections)
            raise Mistake(name.place, f"write {wanted} here")
        return ListOf(read_type(node.parts[1], symbols))
    if node.kind == "bounded_type" and name.source != NUMBER.name:
        raise Mistake(name.place, "only a number has limits")
    if name.source not in _SIMPLE_TYPES and name.source not in symbols.program.kinds:
        symbols.unknown(name, "type or kind", [*_SIMPLE_TYPES, *symbols.program.kinds, "effect"])
    return _SIMPLE_TYPES.get(name.source) or symbols.kind(name)


def read_parameters(parameters: Node | None, scope: Scope) -> tuple[Local, ...]:
    """Binds them in `scope`."""
    read = []
    for parameter in parts_of(parameters):
        name, type_node = parameter.parts
        if name.source in scope.names:
            raise Mistake(name.place, f'there is already a "{name.source}" here')
        read.append(scope.bind(name, read_type(type_node, scope.symbols)))
    return tuple(read)


def literal(node: Node) -> Any:
    """A plain value written in the rules, as TOML would give it."""
    match node.kind:
        case "number":
            return whole_number(node)
        case "negative" if node.parts[0].kind == "number":
            return -whole_number(node.parts[0])
        case "true" | "false":
            return node.kind == "true"
        case "name" | "nothing":
            return node.source
        case "template":
            return node.quoted.text
        case "list":
            return [literal(part) for part in node.parts]
    raise Mistake(node.place, "this must be a plain value, with nothing to work out")


def _literal_number(node: Node | None) -> int | None:
    value = literal(node) if node else None
    if node and type(value) is not int:
        raise Mistake(node.place, "this must be a plain number")
    return value


def _bounds(base: Node) -> tuple[Node | None, Node | None]:
    while base.kind == "collection_type":
        base = base.parts[1]
    return (base.parts[1], base.parts[2]) if base.kind == "bounded_type" else (None, None)


def declare_variable(
    owner: Kind | Literal["player", "table"], node: Node, symbols: Symbols
) -> Variable:
    name, label, type_node, *traits = node.parts
    base, *key_nodes = type_node.parts
    type_ = read_type(base, symbols, ("pile", "group"))
    keys = [_keys(node, symbols) for node in key_nodes if node]
    is_zone = isinstance(type_, ListOf)
    if not (is_choosable(type_.of if isinstance(type_, ListOf) else type_) or type_ == TRUTH):
        raise Mistake(base.place, f"the position cannot hold {described(type_)}")
    low = None if is_zone else _literal_number(_bounds(base)[0])
    variable = Variable(
        name.source,
        checked_prose(label.quoted.text, label.place) if label else words_of(name.source),
        name.place,
        owner,
        type_,
        keys=keys[0] if keys else None,
        initial=() if is_zone else False if type_ == TRUTH else None,
        low=low,
        zone=base.parts[0].source if is_zone else None,
    )
    if len(keys) == 2:
        variable.key_pair = keys[0], keys[1]
        variable.keys = range(Per(Per(type_, keys[1]), keys[0]).size)
    if type_ == NUMBER:
        variable.initial = max(0, low or 0)
        key: PhraseParts = (" at ", Blank("key")) if len(keys) == 1 else ()
        wording: PhraseParts = (Blank("n"), f" {variable.label}", *key)
        variable.shown_as = Phrase(wording, wording)
    for trait in traits:
        _apply_trait(variable, trait)
    if isinstance(owner, Kind):
        if name.source in COMMON_FIELDS:
            raise Mistake(name.place, f'every item has a "{name.source}" already')
        symbols.claim(f"field of {owner}", name.source, name.place)
        symbols.item_variables[owner, name.source] = variable
    else:
        symbols.define(name.source, variable, name.place)
    symbols.program.variables.append(variable)
    return variable


def _keys(node: Node, symbols: Symbols) -> Kind | range:
    if node.kind == "NAME":
        check_name(node.source, node.place)
        return symbols.kind(node)
    first, last = map(whole_number, node.parts)
    if not 0 < last - first + 1 <= limits.LIST_LENGTH:
        raise Mistake(node.place, f"this must cover from 1 to {limits.LIST_LENGTH:,} numbers")
    return range(first, last + 1)


def _apply_trait(variable: Variable, trait: Node) -> None:
    if trait.kind in _NUMBER_TRAITS and variable.type != NUMBER:
        raise Mistake(trait.place, "this can be said only of a number")
    if trait.kind in _ZONE_TRAITS and not variable.zone:
        raise Mistake(trait.place, "this can be said only of a pile or a group")
    match trait.kind:
        case "extra_is_lost":
            variable.extra_is_lost = True
        case "shown_as":
            has_key = variable.keys is not None and not variable.key_pair
            variable.shown_as = read_phrase(trait.parts[0], ("n", "key")[: 1 + has_key])
        case "holding":
            variable.capacity = whole_number(trait.parts[0])
        case "seen_by" if variable.owner != "player" and trait.parts[0].source != "nobody":
            raise Mistake(
                trait.place, 'only what "each player has" has an owner; write "seen by nobody"'
            )
        case "seen_by":
            variable.seen_by = trait.parts[0].source
        case "top_face_up" if variable.zone != "pile":
            raise Mistake(trait.place, "a group has no order, so it has no top")
        case "top_face_up":
            variable.top_face_up = True
        case "in_force" if variable.keys or isinstance(variable.owner, Kind):
            raise Mistake(trait.place, "only a plain zone of a player or the table is in force")
        case "in_force":
            variable.in_force = True
    if variable.secret and variable.in_force:
        raise Mistake(trait.place, 'a secret zone cannot be "in force"')


def complete_variable(variable: Variable, node: Node, symbols: Symbols) -> None:
    """Checks the parts of a declaration that may use any other name."""
    high = _bounds(node.parts[2].parts[0])[1]
    if high and not variable.zone:
        variable.high = check(high, Scope(symbols), NUMBER)
    for trait in node.parts[3:]:
        if trait.kind != "starting_at":
            continue
        value = check(trait.parts[0], Scope(symbols), variable.type)
        if variable.zone or not isinstance(value, Const):
            raise Mistake(trait.place, "give a plain value here, or set this in set_up")
        too_high = isinstance(variable.high, Const) and value.value > variable.high.value
        if too_high or (variable.low is not None and value.value < variable.low):
            raise Mistake(trait.place, f"this is outside the limits of {variable.name}")
        variable.initial = value.value
