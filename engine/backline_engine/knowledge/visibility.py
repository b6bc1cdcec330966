"""Which seats see a place. Views, knowledge and look-ahead all ask here."""

from collections.abc import Callable
from typing import assert_never

from backline_engine.runtime.layout import Layout, Slots
from backline_rules.ir.expressions import Variable

Viewers = Callable[[Slots, int], tuple[int, ...]]
"""Gives the seats that see into a slot. Spectators see only what is no secret."""


def viewers_of(variable: Variable, layout: Layout) -> Viewers:
    first = layout.slot(variable)
    match variable.seen_by:
        case "everyone":
            return lambda s, slot: tuple(range(layout.seats))
        case "owner":
            return lambda s, slot: (slot - first,)
        case "nobody":
            return lambda s, slot: ()
    assert_never(variable.seen_by)
