"""Finds the lines that used up the step limit, by doing the work again. Other play pays nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from backline_engine.closures.steps.compiler import StepCompiler
from backline_engine.errors import RuleError
from backline_engine.runtime.layout import FUEL, LOG_FUEL, Closure, Slots

_LINES_NAMED = 3
_LEAST_PERCENT = 5


def profile(
    error: RuleError, compilers: Iterable[StepCompiler], work: Callable[[], object]
) -> None:
    """Adds to `error` the lines that `work` spends most on. It spoils `compilers` for other use."""
    profile = _Profile()
    for steps in compilers:
        steps.steps = _Counted(steps, profile)
    # The work may not be repeatable, as when a scenario set the position by hand.
    with suppress(RuleError, ValueError):
        work()
    by_line = Counter[str]()
    for (steps, at), used in profile.by_step.most_common(1000):
        by_line[str(steps.instruction_at(at).place)] += used
    shares = [
        f"{line} ({percent}%)"
        for line, used in by_line.most_common(_LINES_NAMED)
        if (percent := round(100 * used / max(profile.total, 1))) >= _LEAST_PERCENT
    ]
    if shares:
        error.args = (f"{error}; most went on {', '.join(shares)}",)


class _Profile:
    def __init__(self) -> None:
        self.by_step = Counter[tuple[StepCompiler, int]]()
        self.total = 0


class _Counted(list[Closure]):
    """Steps that note what they use. A loop or a call pays for the plain lines inside it."""

    def __init__(self, steps: StepCompiler, profile: _Profile) -> None:
        super().__init__(steps.steps)
        self._steps = steps
        self._profile = profile

    def __getitem__(self, at: Any) -> Any:
        step, profile = super().__getitem__(at), self._profile

        def run(s: Slots) -> Any:
            before, counted = s[FUEL] + s[LOG_FUEL], profile.total
            try:
                return step(s)
            finally:
                # A step that looks ahead runs others, which have been counted already.
                used = max(0, before - s[FUEL] - s[LOG_FUEL] - (profile.total - counted))
                profile.by_step[self._steps, at] += used
                profile.total += used

        return run
