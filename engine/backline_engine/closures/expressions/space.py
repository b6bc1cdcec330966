"""Closures for the functions that go over a grid or a map."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

from backline_engine.runtime.faults import spend
from backline_engine.runtime.geometry import SHUT, Cost, Geometry
from backline_engine.runtime.layout import Slots, Value
from backline_rules.ir.boards import Board, Link
from backline_rules.ir.expressions import Const, Query, Spatial
from backline_rules.ir.types import NUMBER, Kind, Type
from backline_rules.ir.walk import entry_type

Costs = Callable[[Slots], Cost]

_WITH_COST = ("ray", "rays", "reachable", "regions", "distance", "longest_path")


class Geometries:
    """Keeps the boards at the sizes that are in use."""

    def __init__(self) -> None:
        self._sizes_of = cache(lambda board: lru_cache(maxsize=8)(partial(Geometry, board)))

    def finder(self, board: Board, size: Sequence[Value]) -> Callable[[Slots], Geometry]:
        sized: Callable[[tuple[int, ...]], Geometry] = self._sizes_of(board)
        if not size:
            fixed = sized(())
            return lambda s: fixed
        columns, rows = size
        return lambda s: sized((columns(s), rows(s)))


def spatial(
    expr: Spatial, geometry: Callable[[Slots], Geometry], operands: Sequence[Value], costs: Costs
) -> Value:
    function = getattr(Geometry, expr.name)
    if expr.name == "longest_path":
        function = partial(function, by_links=walked_type(expr) is not expr.board.places)
    if expr.name in _WITH_COST:
        return lambda s: function(geometry(s), s, costs(s), *[it(s) for it in operands])
    return lambda s: function(geometry(s), s, *[it(s) for it in operands])


def walked_type(expr: Spatial) -> Type:
    """Whether its way is told by places or by a kind of link."""
    if expr.way:
        return expr.way.parameters[0].type
    return entry_type(expr.through.type) if expr.through else expr.board.places


def anywhere(s: Slots) -> Cost:
    return lambda start, end, link: link.length


def among(expr: Spatial, values: Value) -> Costs:
    kind = walked_type(expr)

    def costs(s: Slots) -> Cost:
        allowed = set(listed := values(s))
        spend(s, len(listed) >> 3)
        if kind is expr.board.places:
            return lambda start, end, link: link.length if end in allowed else SHUT
        return lambda start, end, link: (
            link.length if link.kind is kind and link.item in allowed else SHUT
        )

    return costs


def by_rule(expr: Spatial, slots: Sequence[int], rule: Value, steps: int) -> Costs:
    """`rule` is asked only about the places or links that a search comes to."""
    kind, last = walked_type(expr), slots[-1]
    is_price = bool(expr.way and expr.way.body.type == NUMBER)
    by_links, first = kind is not expr.board.places, slots[0]

    def cost(s: Slots, start: int, end: int, link: Link) -> Any:
        if by_links and link.kind is not kind:
            return SHUT
        spend(s, steps)
        s[first] = start
        s[last] = link.item if by_links else end
        return rule(s) if is_price else link.length if rule(s) else SHUT

    return lambda s: partial(cost, s)


def is_whole(query: Query) -> bool:
    """Whether it goes through all the items of a kind."""
    match query.source, query.each.type:
        case Const(value=items), Kind(ids=ids):
            return len(set(items)) == len(ids)
    return isinstance(query.source, Spatial) and query.source.name == "every"
