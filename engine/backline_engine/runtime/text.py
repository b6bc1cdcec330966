"""Builds text, within its limits."""

from collections.abc import Sequence
from itertools import chain

from backline_engine.runtime.faults import Fault, spend
from backline_engine.runtime.layout import FUEL, Slots
from backline_rules.ir.types import Kind, Type
from backline_rules.limits import FILLED_TEXT_LENGTH as _LONGEST_TEXT
from backline_rules.text import COLORS, SEAT_COLORS, Span, Text, joined, plain

_SHORT = 16


def _check_text_length(s: Slots, length: int) -> None:
    if length > _LONGEST_TEXT:
        raise Fault(f"a text grew past {_LONGEST_TEXT:,} characters")
    spend(s, 1 + (length >> 3))


def _characters(text: Text) -> int:
    length = 0
    for span in text:
        length += len(span[0])
    return length


def joined_text(s: Slots, texts: Sequence[Text], separator: Text) -> Text:
    spend(s, len(texts) >> 1)
    length, between = 0, _characters(separator)
    for text in texts:
        if (length := length + _characters(text) + between) > _LONGEST_TEXT:
            break
    _check_text_length(s, length)
    return joined(texts, plain(separator))


def concatenated(s: Slots, *parts: Text) -> Text:
    """Every line of a screen comes through here, so the checks are written out."""
    text, length = tuple(chain.from_iterable(parts)), 0
    for span in text:
        length += len(span[0])
    if length > _LONGEST_TEXT or (left := s[FUEL] - 1 - (length >> 3)) < 0:
        _check_text_length(s, length)
    else:
        s[FUEL] = left
    return text


def repeated(s: Slots, text: Text, times: int) -> Text:
    _check_text_length(s, _characters(text) * times)
    return text * max(0, times) if text else ()


def colors_of(type_: Type) -> Sequence[str]:
    """Of each item of a kind, or else of each seat."""
    if isinstance(type_, Kind):
        return [plain(color) for color in type_.fields["color"].values]
    return SEAT_COLORS


def paint(text: Text, color: str) -> Text:
    return tuple([Span(words, color, seat) for words, _, seat in text]) if color else text


def named_color(name: Text) -> str:
    if len(name) == 1 and name[0][0] in COLORS:
        return name[0][0]
    if (color := plain(name)) and color not in COLORS:
        raise Fault(f'there is no colour "{color}"')
    return color


def paid_paint(s: Slots, text: Text, color: str) -> Text:
    if len(text) > _SHORT:
        spend(s, len(text))
    return paint(text, color)
