"""Reads a place in the position, which may be a secret one."""

from collections.abc import Callable
from typing import Any, assert_never

from backline_engine.knowledge.masks import value_of
from backline_engine.knowledge.visibility import Visibility
from backline_engine.runtime.faults import check_nesting
from backline_engine.runtime.layout import Slots, Value
from backline_engine.runtime.naming import in_rows
from backline_rules.ir.expressions import Outline, Read
from backline_rules.ir.types import Per


def reader(read: Read, address: Callable[[Slots], int], visibility: Visibility) -> Value:
    variable, look = read.variable, visibility.looking(read.variable)

    def read_zone(s: Slots) -> Any:
        if cards := s[slot := address(s)]:
            look(s, slot)
        return cards

    def read_value(s: Slots) -> Any:
        look(s, slot := address(s))
        return value_of(s[slot][0])

    if not isinstance(read.type, Per):
        if variable.secret:
            return read_zone if variable.zone else read_value
        return lambda s: s[address(s)]
    width = read.type.size

    def every_key(s: Slots) -> Any:
        values = tuple(s[(start := address(s)) : start + width])
        if variable.zone or width > 16:
            check_nesting(s, values)
        return values

    def every_secret(s: Slots) -> Any:
        for slot in range(start := address(s), start + width):
            if s[slot]:
                look(s, slot)
        return every_key(s) if variable.zone else tuple([value_of(it) for (it,) in every_key(s)])

    flat = every_secret if variable.secret else every_key
    return (lambda s: in_rows(flat(s), read.type)) if isinstance(read.type.of, Per) else flat


def outline(outline: Outline, address: Callable[[Slots], int]) -> Value:
    match outline.part:
        case "size":
            return lambda s: len(s[address(s)])
        case "top":
            return lambda s: int(cards[0]) if (cards := s[address(s)]) else None
        case "seen":
            return lambda s: (cards := s[address(s)]).count(None) < max(1, len(cards))
    assert_never(outline.part)
