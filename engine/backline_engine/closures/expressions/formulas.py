"""Uses a formula: gives it its values, and its player."""

from collections.abc import Sequence
from typing import Any

from backline_engine.runtime.faults import out_of_fuel
from backline_engine.runtime.layout import FUEL, YOU, Slots, Value


def charged(body: Value, cost: int) -> Value:
    def run(s: Slots) -> Any:
        s[FUEL] = left = s[FUEL] - cost
        if left < 0:
            out_of_fuel()
        return body(s)

    return run


def applied(
    body: Value, slots: Sequence[int], arguments: Sequence[Value], player: Value | None
) -> Value:
    """All values are worked out before any is stored, as one of them may use this formula too."""
    if not slots:
        return as_player(player, body) if player else body
    if not player and len(slots) == 1:
        (slot,), (argument,) = slots, arguments

        def with_one(s: Slots) -> Any:
            s[slot] = argument(s)
            return body(s)

        return with_one
    if not player and len(slots) == 2:
        (first_slot, second_slot), (first, second) = slots, arguments

        def with_two(s: Slots) -> Any:
            s[first_slot], s[second_slot] = first(s), second(s)
            return body(s)

        return with_two

    def with_any(s: Slots) -> Any:
        values = [argument(s) for argument in arguments]
        before = s[YOU]
        s[YOU] = player(s) if player else before
        try:
            for slot, value in zip(slots, values):  # noqa: B905
                s[slot] = value
            return body(s)
        finally:
            s[YOU] = before

    return with_any


def as_player(player: Value, value: Value) -> Value:
    def run(s: Slots) -> Any:
        before, s[YOU] = s[YOU], player(s)
        try:
            return value(s)
        finally:
            s[YOU] = before

    return run
