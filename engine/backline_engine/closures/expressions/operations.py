"""The operators and built-in functions."""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NoReturn

from backline_engine.runtime.faults import Fault, bounded, check_length, spend
from backline_engine.runtime.layout import Slots, Value
from backline_engine.runtime.text import (
    concatenated,
    joined_text,
    named_color,
    paid_paint,
    repeated,
)
from backline_rules import limits
from backline_rules.text import plain

Values = tuple[Any, ...]

_MOST = limits.NUMBER
_SHORT = 16
"""Going through a list no longer than this costs no extra steps."""


def _no_entry(values: Values, position: int) -> NoReturn:
    raise Fault(f"a list of {len(values)} has no entry number {position}")


def _starting_with(entry: Any, values: Values) -> Values:
    at = values.index(entry) if entry in values else 0
    return values[at:] + values[:at]


def _next(entry: Any, values: Values) -> Any:
    """An entry that is not there, such as a player who is out, is followed by the next above it."""
    if entry in values:
        return values[(values.index(entry) + 1) % len(values)]
    return min(values, key=lambda it: (it < entry, it), default=None)


def _without(s: Slots, values: Values, unwanted: Values) -> Values:
    if (size := len(values) + len(unwanted)) > _SHORT:
        spend(s, size >> 1)
    if len(unwanted) <= _SHORT:
        rest = list(values)
        for value in unwanted:
            if value in rest:
                rest.remove(value)
        return tuple(rest)
    rest, to_go = [], Counter(unwanted)
    for value in values:
        to_go[value] -= 1
        if to_go[value] < 0:
            rest.append(value)
    return tuple(rest)


def _concat(s: Slots, left: Values, right: Values) -> Values:
    if len(both := left + right) > _SHORT:
        check_length(s, len(both))
    return both


def _range(s: Slots, first: int, last: int) -> Values:
    check_length(s, last - first + 1)
    return tuple(range(first, last + 1))


def _repeat(s: Slots, values: Values, times: int) -> Values:
    if times <= 0 or not values:
        return ()
    check_length(s, len(values) * times)
    return values * times


def _turned(s: Slots, values: Values, times: int) -> Values:
    at = -times % len(values) if values else 0
    return _concat(s, values[at:], values[:at])


def _merged(s: Slots, lists: Sequence[Values]) -> Values:
    check_length(s, sum(map(len, _paid_for(s, tuple(lists)))))
    return tuple(chain.from_iterable(lists))


_PURE: dict[str, Callable[..., Any]] = {
    "/": operator.floordiv,
    "%": operator.mod,
    "counting": range,
    "last": lambda values: values[-1] if values else None,
}

# These go through a whole list, their last operand, so they cost steps in proportion.
_SCANS: dict[str, Callable[..., Any]] = {
    "same_list": operator.eq,
    "different_list": operator.ne,
    "position": lambda entry, values: values.index(entry) + 1 if entry in values else 0,
    "sum": lambda values: bounded(sum(values)),
    "least": lambda values: min(values, default=0),
    "most": lambda values: max(values, default=0),
    "any": any,
    "all": all,
    "distinct": lambda values: tuple(dict.fromkeys(values)),
    "reversed": lambda values: values[::-1],
    "starting_with": _starting_with,
    "next": _next,
    "same_entries": lambda left, right: len(left) == len(right) and sorted(left) == sorted(right),
}

# These build something that may be large, so they check the budgets themselves.
_GROWING: dict[str, Callable[..., Any]] = {
    "concat": _concat,
    "without": _without,
    "range": _range,
    "repeat": _repeat,
    "merged": _merged,
    "turned": _turned,
    "text": concatenated,
    "repeat_text": repeated,
    "join": joined_text,
    "same_text": lambda s, left, right: plain(_paid_for(s, left)) == plain(_paid_for(s, right)),
    "paint": lambda s, text, color: paid_paint(s, text, named_color(_paid_for(s, color))),
}

# Written out, because they are the most used or must leave an operand unread.
_DIRECT: dict[str, Callable[..., Value]] = {
    "+": lambda a, b: lambda s: a(s) + b(s),
    "-": lambda a, b: lambda s: a(s) - b(s),
    "==": lambda a, b: lambda s: a(s) == b(s),
    "*": lambda a, b: lambda s: n if -_MOST <= (n := a(s) * b(s)) <= _MOST else bounded(n),
    "min": lambda a, b: lambda s: x if (x := a(s)) <= (y := b(s)) else y,
    "max": lambda a, b: lambda s: x if (x := a(s)) >= (y := b(s)) else y,
    "!=": lambda a, b: lambda s: a(s) != b(s),
    "in": lambda a, b: lambda s: a(s) in (v if len(v := b(s)) <= _SHORT else _paid_for(s, v)),
    "not_in": lambda a, b: (
        lambda s: a(s) not in (v if len(v := b(s)) <= _SHORT else _paid_for(s, v))
    ),
    "length": lambda a: lambda s: len(a(s)),
    "entry": lambda a, b: (
        lambda s: v[n - 1] if 0 < (n := b(s)) <= len(v := a(s)) else _no_entry(a(s), n)
    ),
    "for_key": lambda a, b: lambda s: a(s)[b(s)],
    "take": lambda a, b: (
        lambda s: v if len(v := b(s)[: max(0, a(s))]) <= _SHORT else _paid_for(s, v)
    ),
    "copies": lambda a, b: (
        lambda s: (v if len(v := b(s)) <= _SHORT else _paid_for(s, v)).count(a(s))
    ),
    "first": lambda a: lambda s: values[0] if (values := a(s)) else None,
    "<": lambda a, b: lambda s: a(s) < b(s),
    "<=": lambda a, b: lambda s: a(s) <= b(s),
    ">": lambda a, b: lambda s: a(s) > b(s),
    ">=": lambda a, b: lambda s: a(s) >= b(s),
    "and": lambda a, b: lambda s: a(s) and b(s),
    "or": lambda a, b: lambda s: a(s) or b(s),
    "not": lambda a: lambda s: not a(s),
    "if": lambda test, then, otherwise: lambda s: then(s) if test(s) else otherwise(s),
    "list": lambda *entries: lambda s: tuple([entry(s) for entry in entries]),
    "if_anyone": lambda player, count: lambda s: 0 if player(s) is None else count(s),
    "for_each_copy": lambda copies, amount: lambda s: (n := copies(s)) and n * amount(s),
}

WITH_CONSTANT: dict[str, Callable[[Value, Any], Value]] = {
    "+": lambda a, b: lambda s: a(s) + b,
    "-": lambda a, b: lambda s: a(s) - b,
    "==": lambda a, b: lambda s: a(s) == b,
    "*": lambda a, b: lambda s: n if -_MOST <= (n := a(s) * b) <= _MOST else bounded(n),
    "/": lambda a, b: lambda s: a(s) // b,
    "taken_from": lambda a, b: lambda s: b - a(s),
    "min": lambda a, b: lambda s: x if (x := a(s)) <= b else b,
    "max": lambda a, b: lambda s: x if (x := a(s)) >= b else b,
    "entry_of": lambda a, b: lambda s: b[n - 1] if 0 < (n := a(s)) <= len(b) else _no_entry(b, n),
    "!=": lambda a, b: lambda s: a(s) != b,
    "<": lambda a, b: lambda s: a(s) < b,
    "<=": lambda a, b: lambda s: a(s) <= b,
    ">": lambda a, b: lambda s: a(s) > b,
    ">=": lambda a, b: lambda s: a(s) >= b,
}
"""Quicker forms, for when the second operand never changes."""

SLOT_WITH_CONSTANT: dict[str, Callable[[int, int, Any], Value]] = {
    "==": lambda base, index, b: lambda s: s[base + s[index]] == b,
    "+": lambda base, index, b: lambda s: s[base + s[index]] + b,
    "!=": lambda base, index, b: lambda s: s[base + s[index]] != b,
    "<": lambda base, index, b: lambda s: s[base + s[index]] < b,
    ">": lambda base, index, b: lambda s: s[base + s[index]] > b,
    ">=": lambda base, index, b: lambda s: s[base + s[index]] >= b,
}
"""Quicker still, for when the first operand is in a slot that is easy to find."""


def operation(name: str, operands: Sequence[Value]) -> Value:
    first, last = operands[0], operands[-1]
    if name == "list" and len(operands) == 1:
        return lambda s: (first(s),)
    if name in _DIRECT:
        return _DIRECT[name](*operands)
    if grow := _GROWING.get(name):
        if len(operands) == 2:
            return lambda s: grow(s, first(s), last(s))
        return lambda s: grow(s, *[operand(s) for operand in operands])
    if scan := _SCANS.get(name):
        if len(operands) == 1:
            return lambda s: scan(v if len(v := last(s)) <= _SHORT else _paid_for(s, v))
        return lambda s: scan(first(s), v if len(v := last(s)) <= _SHORT else _paid_for(s, v))
    pure = _PURE[name]
    if len(operands) == 1:
        return lambda s: pure(first(s))
    return lambda s: pure(first(s), last(s))


def _paid_for(s: Slots, values: Values) -> Values:
    spend(s, len(values) >> 4)
    return values
