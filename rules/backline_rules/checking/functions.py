"""The types of the built-in functions and operators."""

from backline_rules.checking.pieces import AnyCopy
from backline_rules.diagnostics import Mistake, Place, listed
from backline_rules.ir.expressions import Const, Expr, Operation, Outline, Read, Shown
from backline_rules.ir.program import PLAYERS
from backline_rules.ir.types import (
    NOTHING,
    NUMBER,
    PLAYER,
    TEXT,
    TRUTH,
    Kind,
    ListOf,
    Per,
    Simple,
    Type,
    common,
    described,
    fits,
    is_choosable,
)

_ENTRY = Simple("value")
"""In a signature, any one type: the same wherever it appears."""
_LIST = ListOf(_ENTRY)
_ITEM = Simple("item")

# A name's signatures, each as (operation, parameter types, result type).
_Signature = tuple[str, tuple[Type, ...], Type]
FUNCTIONS: dict[str, list[_Signature]] = {
    "count": [("length", (_LIST,), NUMBER)],
    "copies": [("copies", (_ENTRY, _LIST), NUMBER)],
    "position": [("position", (_ENTRY, _LIST), NUMBER)],
    "sum": [("sum", (ListOf(NUMBER),), NUMBER)],
    "min": [("least", (ListOf(NUMBER),), NUMBER), ("min", (NUMBER, NUMBER), NUMBER)],
    "max": [("most", (ListOf(NUMBER),), NUMBER), ("max", (NUMBER, NUMBER), NUMBER)],
    "any": [("any", (ListOf(TRUTH),), TRUTH)],
    "all": [("all", (ListOf(TRUTH),), TRUTH)],
    "first": [("first", (_LIST,), _ENTRY), ("take", (NUMBER, _LIST), _LIST)],
    "last": [("last", (_LIST,), _ENTRY)],
    "distinct": [("distinct", (_LIST,), _LIST)],
    "reversed": [("reversed", (_LIST,), _LIST)],
    "turned": [("turned", (_LIST, NUMBER), _LIST)],
    "merged": [("merged", (ListOf(_LIST),), _LIST)],
    "starting_with": [("starting_with", (_ENTRY, _LIST), _LIST)],
    "next": [("next", (_ENTRY, _LIST), _ENTRY), ("next", (PLAYER,), PLAYER)],
    "join": [("join", (ListOf(TEXT), TEXT), TEXT), ("join", (_LIST, TEXT), TEXT)],
    "paint": [
        ("paint", (TEXT, TEXT), TEXT),
        ("paint_as", (TEXT, _ITEM), TEXT),
        ("paint_as", (TEXT, PLAYER), TEXT),
    ],
}
_ARITHMETIC = (NUMBER, NUMBER)
OPERATORS: dict[str, list[_Signature]] = {
    "+": [
        ("+", _ARITHMETIC, NUMBER),
        ("text", (TEXT, TEXT), TEXT),
        ("concat", (_LIST,) * 2, _LIST),
    ],
    "-": [("-", _ARITHMETIC, NUMBER), ("without", (_LIST, _LIST), _LIST)],
    "*": [
        ("*", _ARITHMETIC, NUMBER),
        ("repeat_text", (TEXT, NUMBER), TEXT),
        ("repeat", (_LIST, NUMBER), _LIST),
    ],
    "/": [("/", _ARITHMETIC, NUMBER)],
    "%": [("%", _ARITHMETIC, NUMBER)],
    "in": [("in", (_ENTRY, _LIST), TRUTH)],
    **{symbol: [(symbol, _ARITHMETIC, TRUTH)] for symbol in ("<", "<=", ">", ">=")},
}


def applied(name: str, operands: list[Expr], place: Place) -> Expr:
    signatures = FUNCTIONS.get(name) or OPERATORS[name]
    for operation, parameters, result in signatures:
        entry: list[Type] = [NOTHING]
        if len(operands) == len(parameters) and all(
            _matches(operand.type, parameter, entry)
            for operand, parameter in zip(operands, parameters, strict=True)
        ):
            return _built(operation, operands, _substituted(result, entry[0]))
    given = listed((described(operand.type) for operand in operands), "and")
    wanted = "; or ".join(listed(map(described, signature[1]), "and") for signature in signatures)
    raise Mistake(place, f'"{name}" takes {wanted}, not {given}')


def _matches(given: Type, wanted: Type, entry: list[Type]) -> bool:
    if wanted == _ENTRY:
        shared = given if entry[0] == NOTHING else common(entry[0], given)
        entry[0] = shared or entry[0]
        return shared is not None
    if wanted == _ITEM:
        return isinstance(given, Kind)
    if isinstance(wanted, ListOf) and isinstance(given, ListOf | Per):
        return given.of == NOTHING or _matches(given.of, wanted.of, entry)
    return fits(given, wanted)


def _substituted(result: Type, entry: Type) -> Type:
    return entry if result == _ENTRY else ListOf(entry) if result == _LIST else result


def _built(operation: str, operands: list[Expr], result: Type) -> Expr:
    first = operands[0]
    if operation == "length":
        return size_of(first)
    if operation == "next" and len(operands) == 1:
        operands = [first, PLAYERS]
    is_zone = isinstance(first.type, ListOf)
    if operation == "first" and isinstance(first, Read) and first.variable.top_face_up and is_zone:
        return Outline(result, "top", first)
    return Operation(result, operation, tuple(operands))


def size_of(values: Expr) -> Expr:
    # Counting a secret zone is not looking at it: everyone can see how thick a deck is.
    if isinstance(values, Read) and values.variable.secret and isinstance(values.type, ListOf):
        return Outline(NUMBER, "size", values)
    return Operation(NUMBER, "length", (values,))


def negated(condition: Expr) -> Expr:
    return Operation(TRUTH, "not", (condition,))


def equal(left: Expr, right: Expr, place: Place) -> Expr:
    shared = common(left.type, right.type)
    if shared is None:
        raise Mistake(place, f"{described(left.type)} is never {described(right.type)}")
    sides = (left, right)
    if shared == TEXT:
        return Operation(TRUTH, "same_text", sides)
    unordered = any(isinstance(side, Read) and side.variable.zone == "group" for side in sides)
    if unordered and isinstance(shared, ListOf) and is_choosable(shared.of):
        return Operation(TRUTH, "same_entries", sides)
    return Operation(TRUTH, "==", sides)


def compared(symbol: str, left: Expr, right: Expr, place: Place) -> Expr:
    result = equal(left, right, place) if symbol == "==" else applied(symbol, [left, right], place)
    if isinstance(right, AnyCopy):
        return right.includes(left)
    if not isinstance(left, AnyCopy):
        return result
    if symbol == "==":
        return left.includes(right)
    return Operation(TRUTH, ">", (size_of(left.among(right)), Const(NUMBER, 0)))


def shown(value: Expr, form: str = "") -> Expr:
    return value if value.type == TEXT else Shown(TEXT, value, form)


def key_of_pair(type_: Per, key: Expr, row: Expr | None) -> Expr:
    step = type_.size // max(1, type_.count)
    if isinstance(type_.keys, range):
        # Going by a list, so that a number out of range is refused and not read from the next row.
        offsets = Const(ListOf(NUMBER), tuple(range(0, type_.size, step)))
        position = Operation(NUMBER, "-", (key, Const(NUMBER, type_.keys.start - 1)))
        offset = Operation(NUMBER, "entry", (offsets, position))
    else:
        offset = Operation(NUMBER, "*", (key, Const(NUMBER, step)))
    return Operation(NUMBER, "+", (row, offset)) if row else offset


def list_of(type_: Type, entries: tuple[Expr, ...]) -> Expr:
    constants = tuple(entry.value for entry in entries if isinstance(entry, Const))
    if len(constants) == len(entries):
        return Const(type_, constants)
    return Operation(type_, "list", entries)
