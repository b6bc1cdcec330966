"""Values and records as the words of the sandbox's memory."""

from array import array
from collections.abc import Callable, Iterable
from typing import Any

from backline_engine.knowledge.masks import Hidden
from backline_engine.wasm.abi import COLOR_CODES, EMPTY, NOTHING
from backline_engine.wasm.errors import TooLarge
from backline_rules.ir.types import TEXT, ListOf, Per, Type
from backline_rules.text import COLORS, SEAT_COLORS, Span

COLOR_NAMES = ("", *COLORS, *SEAT_COLORS)


def depth_of(type_: Type) -> int:
    """How many lists deep its values are. A text is one."""
    return 1 + depth_of(type_.of) if isinstance(type_, ListOf | Per) else int(type_ == TEXT)


class Data:
    """Words that are to lie from `start` on."""

    def __init__(self, start: int, end: int, card: Callable[[Hidden], int] = int) -> None:
        self.start, self._end, self._card = start, end, card
        self.words = array("i")
        self._lists: dict[tuple[int, ...], int] = {(): EMPTY}

    @property
    def top(self) -> int:
        return self.start + 4 * len(self.words)

    def add(self, *records: Iterable[int]) -> int:
        address = self.top
        for words in records:
            self.words.extend(words)
        if self.top > self._end:
            raise TooLarge
        return address

    def list(self, entries: Iterable[int]) -> int:
        """Equal lists are written once."""
        if (entries := tuple(entries)) not in self._lists:
            self._lists[entries] = self.add((len(entries), *entries))
        return self._lists[entries]

    def value(self, value: Any) -> int:
        if value is None:
            return NOTHING
        if isinstance(value, int):
            return self._card(value) if type(value) is Hidden else int(value)
        if isinstance(value, range):
            # What "repeat N times" goes through is kept as its length.
            return len(value)
        if value and isinstance(value[0], Span):
            return self.list(code for span in value for code in _codes(span))
        return self.list(map(self.value, value))


def _codes(span: Span) -> tuple[int, ...]:
    seat = 0 if span.seat is None else span.seat + 1
    return (*map(ord, span.text), -1 - seat * COLOR_CODES - color_code(span.color))


def color_code(color: str) -> int:
    return COLOR_NAMES.index(color)


def spans_of(codes: Iterable[int]) -> tuple[Span, ...]:
    spans, characters = [], ""
    for code in codes:
        if code >= 0:
            characters += chr(code)
            continue
        seat, color = divmod(-1 - code, COLOR_CODES)
        spans.append(Span(characters, COLOR_NAMES[color], seat - 1 if seat else None))
        characters = ""
    return tuple(spans)
