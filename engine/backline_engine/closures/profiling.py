"""Finds the lines that take the most steps, on a machine of its own. Other play pays nothing."""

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
    """Adds to `error` the lines that `work` spends most on."""
    counted = Profile(compilers)
    # The work may not be repeatable, as when a scenario set the position by hand.
    with suppress(RuleError, ValueError):
        work()
    if lines := costliest(counted.by_line(), counted.total):
        error.args = (f"{error}; most went on {lines}",)


def costliest(by_line: Counter[str], total: int) -> str:
    return ", ".join(
        f"{line} ({percent}%)"
        for line, used in by_line.most_common(_LINES_NAMED)
        if (percent := round(100 * used / max(total, 1))) >= _LEAST_PERCENT
    )


class Profile:
    """Counts the steps that `compilers` take from now on. It spoils them for other use."""

    def __init__(self, compilers: Iterable[StepCompiler]) -> None:
        self.by_step = Counter[tuple[StepCompiler, int]]()
        self.total = 0
        for steps in compilers:
            steps.steps = _Counted(steps, self)

    def by_line(self) -> Counter[str]:
        found = Counter[str]()
        for (steps, at), used in self.by_step.most_common(1000):
            found[str(steps.instruction_at(at).place)] += used
        return found


class _Counted(list[Closure]):
    """Steps that note what they use. A loop or a call pays for the plain lines inside it."""

    def __init__(self, steps: StepCompiler, profile: Profile) -> None:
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
