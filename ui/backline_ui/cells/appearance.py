"""How content's colours and glyphs appear in a terminal."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from rich.cells import cell_len
from rich.style import Style

from backline_rules.text import SEAT_COLORS

# Each ink on a dark and on a light background. All are among xterm's 256 colours, so nothing
# shifts on the way to the terminal.
_INKS = {
    "": ("#dadada", "#303030"),
    "red": ("#ff5f5f", "#d70000"),
    "orange": ("#ffaf5f", "#d75f00"),
    "yellow": ("#ffd700", "#af8700"),
    "green": ("#5fd75f", "#008700"),
    "cyan": ("#5fd7d7", "#008787"),
    "blue": ("#5fafff", "#005fd7"),
    "purple": ("#af87ff", "#8700d7"),
    "pink": ("#ff87d7", "#d70087"),
    "white": ("#ffffff", "#000000"),
    "grey": ("#8a8a8a", "#6c6c6c"),
    # The screen's own inks, which content cannot name.
    "mint": ("#87ffd7", "#00875f"),
    "magenta": ("#ff00ff", "#af00af"),
    "tan": ("#d7af87", "#875f5f"),
    "lime": ("#d7ff87", "#5f8700"),
    "rose": ("#ffd7d7", "#af5f87"),
    "teal": ("#00af87", "#005f5f"),
    "ice": ("#afd7ff", "#5f5faf"),
    "olive": ("#afaf5f", "#5f5f00"),
    "rust": ("#d75f00", "#870000"),
    "indigo": ("#5f5fff", "#000087"),
    "frame": ("#585858", "#a8a8a8"),
    "accent": ("#ffd787", "#875f00"),
    "background": ("#121212", "#ffffff"),
    "surface": ("#1c1c1c", "#eeeeee"),
    "panel": ("#303030", "#dadada"),
}
# What lies behind a place of a board. An ink names one after a slash, as in "pink/cursor".
_GROUNDS = {
    "red": ("#5f0000", "#ffd7d7"),
    "orange": ("#875f00", "#ffd7af"),
    "yellow": ("#5f5f00", "#ffffaf"),
    "green": ("#005f00", "#d7ffd7"),
    "cyan": ("#005f5f", "#d7ffff"),
    "blue": ("#00005f", "#afd7ff"),
    "purple": ("#5f0087", "#d7d7ff"),
    "pink": ("#5f005f", "#ffd7ff"),
    "white": ("#585858", "#eeeeee"),
    "grey": ("#3a3a3a", "#d0d0d0"),
    "panel": ("#303030", "#dadada"),
    "light": ("#444444", "#eeeeee"),
    "dark": ("#262626", "#c6c6c6"),
    "last": ("#5f5f00", "#ffffaf"),
    "picked": ("#5f5f87", "#afafd7"),
    "cursor": ("#005faf", "#afd7ff"),
    "key": ("#ffd787", "#875f00"),
    "tick": ("#5fd75f", "#008700"),
}
# The seats take these in turn, less any that an item has. Each with the ground that goes with it.
_SEAT_INKS = {
    **{it: it for it in ("pink", "cyan", "orange", "purple", "green", "yellow", "blue", "red")},
    **{"lime": "yellow", "magenta": "pink", "teal": "green", "tan": "orange", "indigo": "blue"},
    **{"rose": "red", "olive": "yellow", "rust": "orange", "ice": "blue", "mint": "cyan"},
}
SHADING = "shading"
"""The ink of a pattern that stands in for a ground, and so is seen only in monochrome."""
PALETTES = {
    theme: {ink: colors[number] for ink, colors in _INKS.items()}
    for number, theme in enumerate(("dark", "light"))
}

ASCII_STAND_INS = {
    glyph: stand_in
    for stand_in, glyphs in {
        "+": "╭╮╰╯┌┐└┘├┤┬┴┼╔╗╚╝✓",
        "-": "─–—−╌",
        "=": "━═",
        "|": "│║▌┃",
        ">": "▶→›▸",
        "<": "←‹◀",
        "^": "↑▲",
        "v": "↓▼",
        "*": "●★•",
        "@": "◉✉",
        "o": "○☆",
        "#": "▮█▀▄▅▆▇■",
        "_": "▁▂▃",
        ".": "▯·…░",
        "x": "✗×",
        "/": "╱",
        "\\": "╲",
        "%": "◆",
        "'": "‘’",
        '"': "“”",
    }.items()
    for glyph in glyphs
}


@dataclass(frozen=True)
class Appearance:
    """What a player's terminal can show."""

    theme: str = "dark"
    ascii: bool = False
    item_colors: frozenset[str] = frozenset()
    """The game's, which its seats keep clear of."""

    def style(self, ink: str, bold: bool, reverse: bool) -> Style:
        return _style(self.theme, self.item_colors, ink, bold, reverse)

    def spell(self, text: str, stand_ins: Mapping[str, str]) -> str:
        """`text` in characters that the terminal has, at the same width."""
        if not self.ascii or text.isascii():
            return text
        return "".join(stand_ins.get(glyph) or _stand_in(glyph) for glyph in text)


@cache
def _style(theme: str, taken: frozenset[str], ink: str, bold: bool, reverse: bool) -> Style:
    weight = Style(bold=bold or None, reverse=reverse or None)
    ink, _, ground = ink.partition("/")
    free = [it for it in _SEAT_INKS if it not in taken]
    if ink in SEAT_COLORS:
        ink = free[SEAT_COLORS.index(ink) % len(free)]
    if ground in SEAT_COLORS:
        ground = _SEAT_INKS[free[SEAT_COLORS.index(ground) % len(free)]]
    if palette := PALETTES.get(theme):
        behind = _GROUNDS[ground][theme == "light"] if ground in _GROUNDS else palette["background"]
        color = behind if ink == SHADING else palette.get(ink, palette[""])
        return weight + Style(color=color, bgcolor=behind)
    if ground in ("cursor", "picked"):
        return weight + Style(reverse=True)
    if ground in ("last", "key", "tick") and ink != SHADING:
        return weight + Style(underline=True)
    # With no colours of its own, the screen suits whatever background the terminal has.
    return weight + Style(dim=(ink in ("grey", "frame", SHADING) and not reverse) or None)


def _stand_in(glyph: str) -> str:
    if glyph in ASCII_STAND_INS:
        return ASCII_STAND_INS[glyph]
    bare = unicodedata.normalize("NFKD", glyph)[0]
    return (bare if bare.isascii() else "?") * cell_len(glyph)
