"""Keeps the answers of an expression, by the values of its inputs."""

from collections.abc import Callable, Mapping
from typing import Any

from backline_engine.closures.memo import Memo
from backline_engine.runtime.faults import out_of_fuel
from backline_engine.runtime.layout import FUEL, YOU, Slots, Value


def remembered(
    value: Value, cost: int, readers: Mapping[int | None, Callable[[Slots], Any]], memory: Memo
) -> Value:
    """An answer costs the same steps each time, so budgets do not depend on earlier games."""
    answers: dict[Any, tuple[Any, int]] = {}
    remember, recall = memory.table(answers), answers.get

    def run(s: Slots) -> Any:
        if known := recall(key := readers[s[YOU]](s)):
            s[FUEL] = left = s[FUEL] - known[1]
            if left < 0:
                out_of_fuel()
            return known[0]
        before = s[FUEL]
        answer = value(s)
        entries = 0
        for part in key:
            if type(part) is tuple:
                entries += len(part)
        s[FUEL] = left = s[FUEL] - cost - (entries >> 4)
        if left < 0:
            out_of_fuel()
        spent = before - left
        remember(key, (answer, spent), 1 + (entries + len(key) + (spent >> 2) >> 4))
        return answer

    return run
