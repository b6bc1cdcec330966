"""Lines drawn in box characters, for charts."""

from collections.abc import Sequence

from backline_ui.presenting.lines import Run

BLANK = Run(" ")
_GLYPHS = " ╵╷│╴╯╮┤╶╰╭├─┴┬┼"
"""Each one's place, in binary, says which of its arms reach right, left, down and up."""


def plot(cells: list[list[Run]], rows: Sequence[int], ink: str) -> None:
    for x, (before, y) in enumerate(zip([rows[0], *rows], rows, strict=False)):
        for between in range(min(before, y) + 1, max(before, y)):
            cells[between][x] = _joined(cells[between][x], "│", ink)
        leaving, arriving = "──" if y == before else "╯╭" if y < before else "╮╰"
        cells[before][x] = _joined(cells[before][x], leaving, ink)
        cells[y][x] = _joined(cells[y][x], arriving, ink)


def _joined(under: Run, glyph: str, ink: str) -> Run:
    """Lines that share a cell merge, or the lower one would show as loose pieces."""
    return Run(_GLYPHS[_GLYPHS.index(under.text) | _GLYPHS.index(glyph)], ink)


def apart(wanted: dict[int, int], height: int) -> dict[int, int]:
    """The seat to name on each row: in order, and as near as may be to the row that it wants."""
    seats = sorted(wanted, key=wanted.__getitem__)[:height]
    placed: dict[int, int] = {}
    y = -1
    for number, seat in enumerate(seats):
        y = min(max(wanted[seat], y + 1), height - len(seats) + number)
        placed[y] = seat
    return placed
