"""A screen as blocks, some over others, and the difference between two such screens."""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import is_not

from backline_ui.cells.boxes import Block
from backline_ui.cells.fitting import clip, skip_cells
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line

_Row = dict[tuple[int, int], Line]
"""The pieces of one line of the screen, by the columns at which they start and end."""
Change = tuple[int, int, Line, Line]
"""A column, a row, the line that began there, and one as wide that takes its place."""


class Layers:
    """`blocks` lie side by side, and each of `over` covers whatever came before it."""

    def __init__(self, blocks: Sequence[Block] = (), over: Sequence[Block] = ()) -> None:
        self.blocks, self.over = blocks, over
        self._by_place = {(0, area, len(lines)): lines for area, lines in blocks}
        self._highest: dict[int, int] = {}
        """For each row that has a cover, the level of the last."""
        for level, (area, lines) in enumerate(over, 1):
            self._by_place[level, area, len(lines)] = lines
            self._highest.update(dict.fromkeys(range(area.y, area.y + len(lines)), level))

    def line(self, y: int, width: int) -> Line:
        return _whole(self._row(y), width)

    def tags_at(self, x: int, y: int) -> tuple[str, ...]:
        for (start, end), line in self._row(y).items():
            if start <= x < end and (rest := skip_cells(line, x - start)):
                return rest[0].about
        return ()

    def changes_since(self, before: "Layers", width: int, height: int) -> Iterator[Change]:
        """Most blocks stay where they were, and most of their lines are the very same."""
        old, new = before._by_place, self._by_place
        # Only these have to be put together from all the blocks that cross them.
        tangled: set[int] = set()
        for _, area, count in old.keys() ^ new.keys():
            tangled.update(range(area.y, area.y + count))
        changes = []
        for place, lines in new.items():
            if (was := old.get(place, lines)) is lines:
                continue
            level, (x, top, _, _), count = place
            for at in compress(range(count), map(is_not, was, lines)):
                if self._highest.get(top + at, 0) > level:
                    tangled.add(top + at)
                elif was[at] != lines[at]:
                    changes.append((x, top + at, was[at], lines[at]))
        yield from (it for it in changes if 0 <= it[1] < height and it[1] not in tangled)
        for y in sorted(it for it in tangled if 0 <= it < height):
            old_row, new_row = before._row(y), self._row(y)
            if old_row.keys() != new_row.keys():
                old_row, new_row = ({(0, width): _whole(it, width)} for it in (old_row, new_row))
            for span, line in new_row.items():
                if line != old_row[span]:
                    yield span[0], y, old_row[span], line

    def _row(self, y: int) -> _Row:
        row = {
            (x, x + size): lines[y - top]
            for (x, top, size, _), lines in self.blocks
            if top <= y < top + len(lines)
        }
        for (x, top, size, _), lines in self.over:
            if top <= y < top + len(lines):
                row = {**dict(_uncovered(row, x, x + size)), (x, x + size): lines[y - top]}
        return row


def _whole(row: _Row, width: int) -> Line:
    whole: Line = ()
    at = 0
    for (start, end), line in sorted(row.items()):
        whole += ln.spaces(start - at) + line
        at = end
    return whole + ln.spaces(width - at) if at <= width else clip(whole, width, "")


def _uncovered(row: _Row, left: int, right: int) -> Iterator[tuple[tuple[int, int], Line]]:
    for (start, end), line in row.items():
        if end <= left or start >= right:
            yield (start, end), line
            continue
        if start < left:
            yield (start, left), clip(line, left - start, "")
        if end > right:
            yield (right, end), skip_cells(line, right - start)
