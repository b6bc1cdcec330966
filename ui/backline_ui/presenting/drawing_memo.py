"""Keeps drawing cheap: a memo, as a move changes only a little of a board, and a budget."""

from collections.abc import Hashable
from typing import Any
from weakref import WeakValueDictionary, finalize

from backline_engine.errors import RuleError
from backline_rules import limits
from backline_rules.diagnostics import Place

_MOST_ENTRIES = 3000
_MOST_STEPS = 2_000_000
"""Drawing pays for its text, so this bounds the memory that the entries take."""


class DrawingMemo(dict[Hashable, tuple[Any, Any, int]]):
    """For each thing drawn: what it was drawn from, the result, and the steps it took.

    An entry is used only by an evaluator that would have drawn it from the very same values. So the
    viewers of one table can share a memo, whatever secrets each of them sees.
    """

    _steps = 0

    def keep(self, key: Hashable, drawn_from: Any, result: Any, cost: int = 0) -> None:
        if len(self) >= _MOST_ENTRIES or self._steps > _MOST_STEPS:
            self.clear()
            self._steps = 0
        self._steps += cost - (old[2] if (old := self.get(key)) else 0)
        self[key] = drawn_from, result, cost


class SharedMemo:
    """A table's memo, for as long as someone holds this."""

    def __init__(self) -> None:
        self.memo = DrawingMemo()
        # Entries that are partly put off refer to the memo, so only the collector would free it.
        finalize(self, self.memo.clear)


_shared: WeakValueDictionary[Hashable, SharedMemo] = WeakValueDictionary()


def shared_memo(table: Hashable) -> SharedMemo:
    return _shared.get(table) or _shared.setdefault(table, SharedMemo())


class OverBudget(Exception):
    pass


# Either means that the content is broken. The screen says so and the game goes on.
DRAWING_ERRORS = (RuleError, OverBudget)


class DrawingBudget:
    """The steps left for some drawing. Evaluators that are given the same one share it."""

    def __init__(self, steps: int = limits.FRAME_STEPS) -> None:
        self.steps = self.left = steps
        self.place: Place | None = None
        """Of the expression that was last worked out."""

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise OverBudget(
                f"{self.place or 'screen.toml'}: drawing this and what came before it took more"
                f" than {self.steps:,} steps, which is the limit"
            )
