"""Shapes made of several characters: large pieces, and lines from one point to another."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import hypot

JOINTS = " │─└││┌├─┘─┴┐┤┬┼"
"""By the sum of the ways that a line leaves a cell: up 1, right 2, down 4 and left 8."""
_BENDS = JOINTS.translate(str.maketrans("└┌┘┐", "╰╭╯╮"))
_WAYS = {(0, -1): 1, (1, 0): 2, (0, 1): 4, (-1, 0): 8}


def _ring(x: float, y: float, dot: float) -> bool:
    return 1 - max(dot, 0.3) < hypot(x, y) <= 1.02


# Whether a point is inked. It lies within 1 of the middle, and `dot` is the size of a dot.
_SHAPES: dict[str, Callable[[float, float, float], bool]] = {
    "●": lambda x, y, dot: hypot(x, y) <= 1.02,
    "○": _ring,
    "O": _ring,
    "X": lambda x, y, dot: abs(abs(x) - abs(y)) < max(dot * 0.6, 0.25),
    "■": lambda x, y, dot: max(abs(x), abs(y)) < 1 - dot / 2 - 0.01,
}
_FIGURES = {
    glyph: lines
    for glyphs, lines in {
        "♔♚": ("  ▄█▄  ", "▄▄▄█▄▄▄", "▀█████▀", " ▄███▄ "),
        "♕♛": ("█  █  █", "▀█▄█▄█▀", " ▀███▀ ", " ▄███▄ "),
        "♖♜": (" ▄ ▄ ▄ ", " ▀███▀ ", "  ███  ", " █████ "),
        "♗♝": ("  ▄█   ", " ██▄██ ", "  ▀█▀  ", " ▄███▄ "),
        "♘♞": ("  ▄█▄▄ ", "▄██▄███", "▀▀ ███▀", " ▄████▄"),
        "♙♟": ("       ", "  ███  ", "  ▄█▄  ", " ▄███▄ "),
    }.items()
    for glyph in glyphs
}
"""A hollow figure and a filled one share a shape, so the glyph itself stays under it."""


@lru_cache(maxsize=256)
def enlarged(glyph: str, width: int, height: int) -> tuple[str, ...]:
    """`glyph` drawn in half blocks. Empty if there is no room, or it has no larger form."""
    if (figure := _FIGURES.get(glyph)) and width > len(figure[0]) + 1 and height > len(figure):
        return (*figure, glyph.center(len(figure[0])))
    if glyph not in _SHAPES or height < 2 or width < 4:
        return ()
    width = min(width, 2 * height + width % 2 * (height > 2))
    down = 2 * height
    if height > 2 and width % 2:
        # One dot less each way keeps it round, and clear of its neighbours.
        width, down = width - 2, down - 1

    def is_inked(x: int, y: int) -> bool:
        return y < down and _SHAPES[glyph](
            (2 * x + 1) / width - 1, (2 * y + 1) / down - 1, 2 / down
        )

    return tuple(
        "".join(" ▀▄█"[is_inked(x, 2 * y) + 2 * is_inked(x, 2 * y + 1)] for x in range(width))
        for y in range(height)
    )


def stairs(x: int, y: int, to_x: int, to_y: int) -> Iterator[tuple[int, int, str]]:
    """The cells and characters of an unbroken line that keeps close to the straight one."""
    wide, tall = abs(to_x - x), abs(to_y - y)
    across = down = came_from = 0
    while (x, y) != (to_x, to_y):
        if (2 * across + 1) * tall < (2 * down + 1) * wide:
            dx, dy, across = 1 if to_x > x else -1, 0, across + 1
        else:
            dx, dy, down = 0, 1 if to_y > y else -1, down + 1
        yield x, y, _BENDS[came_from | _WAYS[dx, dy]]
        x, y, came_from = x + dx, y + dy, _WAYS[-dx, -dy]
