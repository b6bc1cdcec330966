"""Values as ids, for moves and records, and as text, for people."""

from collections.abc import Callable, Sequence
from typing import Any

from backline_engine.chance import Namer
from backline_engine.runtime.layout import SEAT_NAMES, Slots
from backline_engine.runtime.text import colors_of, joined_text, paint
from backline_rules import limits
from backline_rules.ir.program import Program
from backline_rules.ir.types import (
    NUMBER,
    ONGOING,
    PLAYER,
    TEXT,
    TRUTH,
    Effect,
    Kind,
    ListOf,
    Per,
    Type,
)
from backline_rules.text import Span, Text, plain, text_of

Formatter = Callable[[Slots, Any], Text]

_SEAT_IDS = tuple(f"seat{seat}" for seat in range(2 * limits.SEATS))
UNSEEN = text_of("?")
_COMMA = text_of(", ")


def namer(type_: Type) -> Namer:
    if isinstance(type_, Kind):
        return type_.ids.__getitem__
    return _SEAT_IDS.__getitem__ if type_ == PLAYER else "%d".__mod__


def items_in(value: Any, type_: Type) -> tuple[str, ...]:
    """The items in `value`, each as `kind.id`."""
    if value is not None and isinstance(type_, Kind):
        return (f"{type_}.{type_.ids[value]}",)
    if isinstance(type_, ListOf | Per):
        return tuple(item for entry in value for item in items_in(entry, type_.of))
    return ()


def in_rows(values: Sequence[Any], type_: Type) -> Sequence[Any]:
    """The slots of a value with two keys, as a row for each first key."""
    if not (isinstance(type_, Per) and isinstance(type_.of, Per)):
        return values
    width = type_.of.count
    return tuple([values[row * width : (row + 1) * width] for row in range(type_.count)])


def as_json(value: Any, type_: Type) -> Any:
    if value is None or type_ == TRUTH:
        return None if value is None else bool(value)
    if isinstance(type_, Kind):
        return type_.ids[value]
    if isinstance(type_, ListOf):
        return [as_json(entry, type_.of) for entry in value]
    if isinstance(type_, Per):
        keys = type_.keys.ids if isinstance(type_.keys, Kind) else map(str, type_.keys)
        return {key: as_json(entry, type_.of) for key, entry in zip(keys, value, strict=True)}
    return int(value)


class Formatters:
    """Makes, once for each type and form, the function that turns a value into text."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._made: dict[tuple[Type, str], Formatter] = {}

    def of(self, type_: Type, form: str = "") -> Formatter:
        if (type_, form) not in self._made:
            show = self._make(type_, form)
            self._made[type_, form] = lambda s, value: () if value is None else show(s, value)
        return self._made[type_, form]

    def _make(self, type_: Type, form: str) -> Formatter:
        if type_ == TEXT:
            return lambda s, text: text
        if type_ == NUMBER:
            return lambda s, number: (Span(str(int(number))),)
        if type_ == TRUTH:
            return lambda s, truth: text_of("yes" if truth else "no")
        if type_ == PLAYER:
            return lambda s, seat: (s[SEAT_NAMES][seat],)
        if isinstance(type_, ListOf | Per):
            show = self.of(type_.of, form)
            return lambda s, values: joined_text(
                s, [UNSEEN if value is None else show(s, value) for value in values], _COMMA
            )
        if isinstance(type_, Kind):
            texts = list(map(paint, type_.fields[form or "name"].values, colors_of(type_)))
            return lambda s, item: texts[item]
        routines = self._program.routines
        return lambda s, at: text_of(routines[at].short_text if form else routines[at].text)


def written(value: Any, type_: Type, program: Program | None = None) -> str:
    """`value` as a scenario would write it. With `program`, an effect is given by its text."""
    if value is None:
        return "nothing"
    if isinstance(type_, ListOf | Per):
        return f"[{', '.join(written(entry, type_.of, program) for entry in value)}]"
    if isinstance(type_, Kind):
        return type_.ids[int(value)]
    if program and (isinstance(type_, Effect) or type_ == ONGOING):
        return f'the effect "{program.routines[value].text}"'
    if type_ == TEXT:
        return f'"{plain(value)}"'
    if type_ == PLAYER:
        return f"seats[{value + 1}]"
    return str(bool(value)).lower() if type_ == TRUTH else str(int(value))
