"""Reads `[legend]`, and holds it complete for the symbols that the screen draws."""

import unicodedata
from collections import Counter
from collections.abc import Iterator

from backline_rules.diagnostics import Mistake, Place, Problems
from backline_rules.ir import expressions as ir
from backline_rules.ir.types import TEXT, Kind, ListOf
from backline_rules.screen.inputs import everything_in
from backline_rules.screen.model import Screen, Sign
from backline_rules.screen.section import Section
from backline_rules.text import plain

_MOST_SIGNS, _LONGEST_SYMBOLS, _LONGEST_MEANING = 60, 24, 200
_LINES_AND_BLOCKS = range(0x2500, 0x25A0)
"""These draw frames and pictures, and mean nothing alone."""


def read_legend(
    top: Section, screen: Screen, problems: Problems, *, is_modded: bool
) -> tuple[Sign, ...]:
    """The file's own entries, and then one for each item that is drawn by its glyph."""
    pages = (*screen.pages, screen.final)
    rows = [[*page.arrangements.values()] for page in pages]
    parts = [*everything_in((pages, rows, screen.look, screen.preview, [*screen.moments.values()]))]
    signs = [*_written(top.section("legend"))] if "legend" in top else []
    known = {symbol for sign in signs for symbol in sign.symbols}
    signs += [it for it in _of_items(parts) if it.symbols[0] not in known][:_MOST_SIGNS]
    # A mod cannot add to a legend, so it is not held to one.
    if "legend" in top and not is_modded and not problems:
        explained = {glyph for sign in signs for symbol in sign.symbols for glyph in symbol}
        for glyph, place in _glyphs(top, screen, parts).items():
            if glyph not in explained and ord(glyph) not in _LINES_AND_BLOCKS:
                message = f'the legend lacks "{glyph}"; under [legend], write "{glyph}" = "meaning"'
                problems.add(place, message)
    return tuple(signs)


def _written(section: Section) -> Iterator[Sign]:
    for number, key in enumerate(section):
        meaning = section.excerpt(key).text.strip()
        if number == _MOST_SIGNS:
            raise Mistake(section.place(key), f"a legend has room for {_MOST_SIGNS} entries")
        if not (key.strip() and key.isprintable() and len(key) <= _LONGEST_SYMBOLS):
            message = f"write symbols or words here, in at most {_LONGEST_SYMBOLS} characters"
            raise Mistake(section.place(key), message)
        if not 0 < len(meaning) <= _LONGEST_MEANING:
            message = f"say what it means, in at most {_LONGEST_MEANING} characters"
            raise Mistake(section.value_place(key), message)
        yield Sign(tuple(key.split()), meaning)


def _of_items(parts: list[tuple[object, ir.Snippet | None]]) -> list[Sign]:
    shown = (it.value.type for it, _ in parts if isinstance(it, ir.Shown) and it.form == "glyph")
    types = (it.of if isinstance(it, ListOf) else it for it in shown)
    names: dict[tuple[str, str], list[str]] = {}
    for kind in dict.fromkeys(it for it in types if isinstance(it, Kind)):
        items = [
            [plain(kind.fields[key].values[item] or ()) for key in ("glyph", "color", "name")]
            for item in kind.written().values()
        ]
        # A glyph that several items of a kind share, in one colour, stands for none of them.
        uses = Counter((glyph, color) for glyph, color, _ in items)
        for glyph, color, name in items:
            if uses[glyph, color] == 1 and glyph.strip() and glyph != name:
                names.setdefault((glyph, color), []).append(name)
    return [Sign((glyph,), " or ".join(it), color) for (glyph, color), it in names.items()]


def _glyphs(
    top: Section, screen: Screen, parts: list[tuple[object, ir.Snippet | None]]
) -> dict[str, Place]:
    """Those of `[ascii]`, and the symbols in texts. Each with a place that brings it in."""
    glyphs = {glyph: top.place("ascii", glyph) for glyph in screen.ascii}
    for part, snippet in parts:
        if snippet and isinstance(part, ir.Const) and part.type in (TEXT, ListOf(TEXT)):
            texts = [part.value] if part.type == TEXT else part.value
            for glyph in "".join(plain(text or ()) for text in texts or ()):
                if unicodedata.category(glyph) == "So":
                    glyphs.setdefault(glyph, snippet.place)
    return glyphs
