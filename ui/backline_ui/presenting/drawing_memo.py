"""Remembers what was drawn, as a move changes only a little of a board."""

from collections.abc import Hashable
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from backline_rules.screen.inputs import ScreenInputs, inputs_of

_MOST_ENTRIES = 3000
_MOST_STEPS = 2_000_000
"""Drawing pays for its text, so this bounds the memory that the entries take."""


class DrawingMemo(dict[Hashable, tuple[Any, Any, int]]):
    """For each thing drawn: what it was drawn from, the result, and the steps it took.

    An entry is used only by a painter that would have drawn it from the very same values. So the
    viewers of one table can share a memo, whatever secrets each of them sees.
    """

    _steps = 0

    def keep(self, key: Hashable, drawn_from: Any, result: Any, cost: int = 0) -> None:
        if len(self) >= _MOST_ENTRIES or self._steps > _MOST_STEPS:
            self.clear()
            self._steps = 0
        self._steps += cost - (self[key][2] if key in self else 0)
        self[key] = drawn_from, result, cost


_memos: WeakValueDictionary[Hashable, DrawingMemo] = WeakValueDictionary()
_inputs: WeakKeyDictionary[object, ScreenInputs] = WeakKeyDictionary()


def shared_memo(table: Hashable) -> DrawingMemo:
    """It lasts for as long as someone holds it."""
    return _memos.setdefault(table, DrawingMemo())


def inputs(part: object) -> ScreenInputs:
    if (found := _inputs.get(part)) is None:
        found = _inputs[part] = inputs_of(part)
    return found
