"""Converts between an editor's positions and offsets in a text as the checker reads it."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

_LINE_END = re.compile(r"\r\n?|\n")


def as_read(text: str) -> str:
    """An editor's text, as reading it from a saved file would give it."""
    return _composed(_LINE_END.sub("\n", text))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


class Positions:
    """`units` measures a text as the editor does, which is usually in UTF-16."""

    def __init__(self, text: str, units: Callable[[str], int]) -> None:
        self._lines = _LINE_END.split(text)
        self._units = units
        self._starts = [0, *accumulate(len(it) + 1 for it in as_read(text).split("\n"))]

    def line_start(self, line: int) -> int:
        return self._starts[min(line, len(self._lines) - 1)]

    def offset(self, line: int, character: int) -> int:
        if line >= len(self._lines):
            return self._starts[-1] - 1
        text = self._lines[line]
        before = _longest_start(text, self._units, character)
        return self._starts[line] + len(_composed(before))

    def position(self, offset: int) -> tuple[int, int]:
        line = min(bisect_right(self._starts, offset), len(self._lines)) - 1
        text, column = self._lines[line], offset - self._starts[line]
        if text.isascii():
            return line, min(column, len(text))
        return line, self._units(_longest_start(text, lambda it: len(_composed(it)), column))


def _longest_start(text: str, measure: Callable[[str], int], most: int) -> str:
    return text[: bisect_right(range(1, len(text) + 1), most, key=lambda n: measure(text[:n]))]
