"""The scores over a game, as lines that end in their players' names."""

from collections.abc import Sequence

from backline_engine.protocol import Snapshot
from backline_ui.board import lines as ln
from backline_ui.board import shapes
from backline_ui.board.boxes import Area, Block, boxed
from backline_ui.board.lines import Line, Run
from backline_ui.theme import seat_ink

CHART_TITLE = ln.words("Scores, turn by turn")
_BLANK = Run(" ")
_GLYPHS = " ╵╷│╴╯╮┤╶╰╭├─┴┬┼"
"""Each one's place, in binary, says which of its arms reach right, left, down and up."""


def chart_box(area: Area, snapshot: Snapshot) -> Block:
    return boxed(area, chart(snapshot, area.inner_width, area.inner_height), CHART_TITLE)


def chart(snapshot: Snapshot, room: int, height: int) -> list[Line]:
    history = snapshot.review.by_turn if snapshot.review else []
    if len(history) < 2 or height < 2:
        return []
    low = min(0, *map(min, history))
    high = max(low + 1, *map(max, history))
    scale = max(len(str(low)), len(str(high)))
    names = shapes.abbreviations(snapshot.labels[: len(history[0])], max(min(room // 5, 12), 3))
    width = room - scale - 2 - max(ln.width(ln.words(name)) for name in names)
    if width < 2:
        return []

    def row_of(score: int) -> int:
        return round((high - score) * (height - 1) / (high - low))

    cells = [[_BLANK] * width for _ in range(height)]
    turns = [round(x * (len(history) - 1) / (width - 1)) for x in range(width)]
    # Where lines cross, the viewer's is on top, and then the better player's.
    ranked = [standing.seat for standing in snapshot.standings]
    for seat in sorted(ranked, key=lambda it: (it == snapshot.seat, -ranked.index(it))):
        _plot(cells, [row_of(history[turn][seat]) for turn in turns], seat_ink(seat))
    ends = _apart({seat: row_of(history[-1][seat]) for seat in ranked}, height)
    middle = (high + low) // 2
    marks = {row_of(score): str(score) for score in (middle, low, high)}
    return [
        (
            *ln.words(marks.get(y, "").rjust(scale), "grey"),
            Run("┤" if y in marks else "│", "frame"),
            *row,
            *(ln.words(f" {names[ends[y]]}", seat_ink(ends[y])) if y in ends else ()),
        )
        for y, row in enumerate(cells)
    ]


def _plot(cells: list[list[Run]], rows: Sequence[int], ink: str) -> None:
    for x, (before, y) in enumerate(zip([rows[0], *rows], rows, strict=False)):
        for between in range(min(before, y) + 1, max(before, y)):
            cells[between][x] = _joined(cells[between][x], "│", ink)
        leaving, arriving = "──" if y == before else "╯╭" if y < before else "╮╰"
        cells[before][x] = _joined(cells[before][x], leaving, ink)
        cells[y][x] = _joined(cells[y][x], arriving, ink)


def _joined(under: Run, glyph: str, ink: str) -> Run:
    """Lines that share a cell merge, or the lower one would show as loose pieces."""
    return Run(_GLYPHS[_GLYPHS.index(under.text) | _GLYPHS.index(glyph)], ink)


def _apart(wanted: dict[int, int], height: int) -> dict[int, int]:
    """The seat to name on each row: in order, and as near as may be to the row that it wants."""
    seats = sorted(wanted, key=wanted.__getitem__)[:height]
    placed: dict[int, int] = {}
    y = -1
    for number, seat in enumerate(seats):
        y = min(max(wanted[seat], y + 1), height - len(seats) + number)
        placed[y] = seat
    return placed
