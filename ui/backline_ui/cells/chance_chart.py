"""Each player's chance to win through a game, and the moves that cost most."""

from bisect import bisect_right
from collections.abc import Sequence

from backline_ui.cells.boxes import BORDER_HEIGHT, Area, Block, boxed, corner_beside, wrap_inside
from backline_ui.cells.fitting import clip, width_of
from backline_ui.cells.footer import pressing
from backline_ui.cells.panels import abbreviations
from backline_ui.cells.plotting import BLANK, apart, plot
from backline_ui.presenting import lines as ln
from backline_ui.presenting.coaching import GameReport, move_words, percent
from backline_ui.presenting.lines import Line, Run, seat_ink

MOVE_KEY = "move:"
"""With a number, what a click on a move presses."""
_SCALE = len("100%")
_HERE_HEIGHT = 4
_EACH_ALONE = ln.muted("as each could see it")


def page(area: Area, report: GameReport, at: int, seat: int | None) -> list[Block]:
    """The chart, over the costliest moves and what the coach makes of the move `at`."""
    moves = report.costliest(seat)
    rows = max(min(len(moves), area.height // 5), 1)
    said = _HERE_HEIGHT + (area.height > 30)
    # Only a chart of even height has a row for 50%.
    said += (area.height - said - rows) % 2
    here = area._replace(y=area.y + area.height - said - BORDER_HEIGHT, height=said + BORDER_HEIGHT)
    listed = area._replace(y=here.y - rows - BORDER_HEIGHT, height=rows + BORDER_HEIGHT)
    return [
        chart_box(area._replace(height=listed.y - area.y), report, at, seat),
        _list_box(listed, report, moves, at, seat),
        _move_box(here, report, at),
    ]


def chart_box(area: Area, report: GameReport, at: int, seat: int | None) -> Block:
    title = ln.words(report.measure.capitalize())
    corner = ln.muted(report.progress) or corner_beside(title, area, _EACH_ALONE)
    lines = _chart(report, area.inner_width, area.inner_height - 1, at, seat)
    return boxed(area, lines, title, corner)


def _chart(report: GameReport, room: int, height: int, at: int, seat: int | None) -> list[Line]:
    """`height` lines, and an axis that marks the costliest moves and the move `at`."""
    names = abbreviations(tuple(report.names), max(min(room // 6, 12), 3))
    width = room - _SCALE - 2 - max(width_of(ln.words(name)) for name in names)
    if width < 2 or height < 2:
        return []
    last = max(len(report.replay.moves), 1)
    cells, ends = [[BLANK] * width for _ in range(height)], dict[int, int]()

    def row_of(chance: float) -> int:
        return round((1 - chance) * (height - 1))

    def column_of(move: int) -> int:
        return round(move * (width - 1) / last)

    def ink_of(line: int) -> str:
        is_dimmed = len(names) > 3 and seat not in (None, line)
        return "frame" if is_dimmed else seat_ink(line)

    # Where lines cross, that of the seat being looked at is on top.
    for line, points in sorted(enumerate(report.chances()), key=lambda it: it[0] == seat):
        if points:
            placed = [(column_of(move), chance) for move, chance in points]
            rows = [row_of(_held(placed, x)) for x in range(width)]
            plot(cells, rows, ink_of(line))
            ends[line] = rows[-1]
    for row in cells:
        if row[column_of(at)] == BLANK:
            row[column_of(at)] = Run("·", "accent")
    axis = [Run("─", "frame", about=_pressing(round(x * last / (width - 1)))) for x in range(width)]
    for move in reversed(report.costliest(seat)):
        axis[column_of(move)] = Run("✗", "red", about=_pressing(move))
    axis[column_of(at)] = Run("▲", "accent", bold=True)
    named, marks = apart(ends, height), {row_of(it): percent(it) for it in (0, 1)}
    marks |= {row_of(0.5): percent(0.5)} if height % 2 else {}
    return [
        *(
            (
                *ln.muted(marks.get(y, "").rjust(_SCALE)),
                Run("┤" if y in marks else "│", "frame"),
                *row,
                *(ln.words(f" {names[named[y]]}", seat_ink(named[y])) if y in named else ()),
            )
            for y, row in enumerate(cells)
        ),
        (*ln.spaces(_SCALE), Run("╰", "frame"), *axis),
    ]


def _pressing(move: int) -> tuple[str, ...]:
    return pressing(f"{MOVE_KEY}{move}", (BLANK,))[0].about


def _held(points: Sequence[tuple[int, float]], column: int) -> float:
    """A chance stands until the next that is known."""
    return points[max(bisect_right(points, column, key=lambda it: it[0]) - 1, 0)][1]


def _list_box(area: Area, report: GameReport, moves: list[int], at: int, seat: int | None) -> Block:
    top = max(moves.index(at) + 1 - area.inner_height, 0) if at in moves else 0
    lines = [
        pressing(
            f"{MOVE_KEY}{move}",
            clip(
                ln.words("▶ " if move == at else "  ", "accent") + report.summary(move),
                area.inner_width,
            ),
        )
        for move in moves[top:]
    ]
    whose = "everyone's" if seat is None else f"{report.replay.labels[seat]}'s"
    more = len(lines) - area.inner_height
    foot = ln.words(f"↓ {more} more", "accent") if more > 0 else ()
    lines = lines or [ln.muted(report.why_none(seat))]
    return boxed(area, lines, ln.words("Moves that cost most"), ln.muted(whose), foot)


def _move_box(area: Area, report: GameReport, at: int) -> Block:
    replay, lines = report.replay, report.verdict(at)
    if at >= len(replay.moves):
        lines = [ln.muted("There are no more moves.")]
    elif it := report.analysis.judgements.get(at):
        name = ln.words(f"{replay.labels[it.seat]}: ", seat_ink(it.seat))
        lines.insert(0, name + move_words(it.played.move, replay.seat_names))
    title = ln.words(f"Move {min(at + 1, len(replay.moves))} of {len(replay.moves)}")
    lines = lines or [ln.muted("There is nothing to judge in this move.")]
    return boxed(area, wrap_inside(lines, area), title, ink="accent")
