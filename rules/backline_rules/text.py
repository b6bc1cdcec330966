"""Text as players read it: runs of characters that may carry a colour or stand for a seat."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from backline_rules import limits

# Terminal controls, the marks that reorder or break a line, and the halves of surrogate pairs,
# which cannot be written out. A newline is left to the caller.
CONTROL_CHARACTERS = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
COLORS = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "white", "grey")
SEAT_COLORS = tuple(f"seat{seat}" for seat in range(2 * limits.SEATS))
"""Each stands for whichever colour a screen gives that seat."""


class Span(NamedTuple):
    """A run of text. Names are not part of a game, so a player is a span with `seat` set.

    Whoever shows the span puts that seat's name in place of `text`, which holds a default.
    """

    text: str
    color: str = ""
    seat: int | None = None


Text = tuple[Span, ...]


def text_of(words: str, color: str = "") -> Text:
    return (Span(words, color),) if words else ()


def joined(texts: Iterable[Text], separator: str) -> Text:
    """The texts that are not empty, with `separator` between them."""
    spans: list[Span] = []
    between = Span(separator)
    for text in texts:
        if spans and text:
            spans.append(between)
        spans += text
    return tuple(spans)


def plain(text: Text, names: Sequence[str] = ()) -> str:
    """`text` without its colours, with `names` for the seats that have one."""
    if not names:
        return text[0].text if len(text) == 1 else "".join([span.text for span in text])
    return "".join(
        names[span.seat] if span.seat is not None and span.seat < len(names) else span.text
        for span in text
    )
