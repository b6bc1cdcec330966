"""A game's legend in words, and which of its signs some text holds."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter

from backline_rules.screen.model import Sign
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import Renderer

LEGEND_TITLE = ln.words("Signs")
_WORD = re.compile("[A-Za-z]+")
_WIDEST_COLUMN = 6
_text_and_ink = itemgetter(0, 1)


def signs_in(legend: Sequence[Sign], lines: Iterable[Line]) -> list[Sign]:
    """A symbol of letters counts only as a whole word, and an item's only in its colour."""
    runs = set(map(_text_and_ink, chain.from_iterable(lines)))
    text = "\n".join([words for words, _ in runs])
    words = set(_WORD.findall(text))
    found = []
    for sign in legend:
        for symbol in sign.symbols:
            if symbol in text and (
                not (symbol.isascii() and symbol.isalpha())
                or ((symbol, sign.color) in runs if sign.color else symbol in words)
            ):
                found.append(sign)
                break
    return found


def symbols_of(sign: Sign) -> Line:
    return ln.strong(" ".join(sign.symbols), sign.color)


@lru_cache(maxsize=256)
def briefly(sign: Sign) -> Line:
    return ln.words(" ".join(sign.symbols), sign.color) + ln.muted(
        f"{':' * (not sign.color)} {sign.briefly}"
    )


def in_full(signs: Sequence[Sign], renderer: Renderer, room: int) -> list[Line]:
    sizes = [len(" ".join(sign.symbols)) for sign in signs]
    column = max((size for size in sizes if size <= _WIDEST_COLUMN), default=0)
    lines = (
        symbols_of(sign)
        + ln.spaces(max(column - size, 0) + 2)
        + ln.words(sign.briefly)
        + ln.muted(sign.meaning.removeprefix(sign.briefly))
        for sign, size in zip(signs, sizes, strict=True)
    )
    return renderer.wrap(lines, room, column + 2)
