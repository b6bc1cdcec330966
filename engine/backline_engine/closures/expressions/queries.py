"""Expressions that go through a list, with a name for each entry."""

from collections.abc import Sequence
from typing import Any

from backline_engine.runtime.faults import BREAKDOWNS, out_of_fuel, spend
from backline_engine.runtime.layout import FUEL, Slots, Value


def query(
    each: int,
    source: Value,
    where: Value | None,
    order: Sequence[Value],
    select: Value | None,
    cost: int,
) -> Value:
    """`each` is the slot of the name, and `cost` is for one entry."""
    cost += len(order)
    rank = order[0] if len(order) == 1 else _all_of(order) if order else None

    def run(s: Slots) -> Any:
        values = source(s)
        s[FUEL] = left = s[FUEL] - len(values) * cost
        if left < 0:
            out_of_fuel()
        # On short lists, plain loops are quicker than comprehensions.
        if where:
            kept = []
            for value in values:
                s[each] = value
                if where(s):
                    kept.append(value)
            values = kept
        if rank:
            ranks = []
            for s[each] in values:
                ranks.append(rank(s))
            values = map(values.__getitem__, sorted(range(len(ranks)), key=ranks.__getitem__))
        if select:
            results = []
            for s[each] in values:
                results.append(select(s))
            values = results
        return tuple(values)

    return run


def sieve(source: Value, verdicts: Value, one_by_one: Value) -> Value:
    """Keeps the items that pass, going by a table of every item's verdict."""

    def run(s: Slots) -> Any:
        if len(values := source(s)) > 8:
            spend(s, len(values) >> 3)
        try:
            return values and tuple(filter(verdicts(s).__getitem__, values))
        except BREAKDOWNS:
            # The list holds `nothing`, or the test makes no sense for an item that it lacks.
            return one_by_one(s)

    return run


def _all_of(keys: Sequence[Value]) -> Value:
    return lambda s: [key(s) for key in keys]


def pairs(left: Value, right: Value, left_slot: int, right_slot: int, test: Value) -> Value:
    def run(s: Slots) -> int:
        seekers, candidates = left(s), right(s)
        spend(s, len(seekers) * len(candidates) * (1 + (len(seekers) >> 3)))
        return _most_pairs(
            [
                [at for at, s[right_slot] in enumerate(candidates) if test(s)]
                for s[left_slot] in seekers
            ]
        )

    return run


def _most_pairs(partners: Sequence[Sequence[int]]) -> int:
    """The size of a largest matching, where `partners[i]` are the indexes that suit `i`."""
    paired_with: dict[int, int] = {}
    return sum(
        _find_partner(seeker, set(), partners, paired_with) for seeker in range(len(partners))
    )


# Nested, it would refer to itself, and leave garbage that only the collector frees.
def _find_partner(
    seeker: int, tried: set[int], partners: Sequence[Sequence[int]], paired_with: dict[int, int]
) -> bool:
    for partner in partners[seeker]:
        if partner not in tried:
            tried.add(partner)
            rival = paired_with.get(partner)
            if rival is None or _find_partner(rival, tried, partners, paired_with):
                paired_with[partner] = seeker
                return True
    return False
