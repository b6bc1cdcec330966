"""A screen as blocks, some over others, and the difference between two such screens."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import compress, count, repeat
from operator import is_not

from backline_ui.cells.boxes import Block
from backline_ui.cells.fitting import clip, skip_cells, split_at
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
        return _whole(self._rows([y])[y], width)

    def tags_at(self, x: int, y: int) -> tuple[str, ...]:
        for (start, end), line in self._rows([y])[y].items():
            if start <= x < end and (rest := skip_cells(line, x - start)):
                return rest[0].about
        return ()

    def changes_since(self, before: "Layers", width: int, height: int) -> list[Change]:
        """Most blocks stay where they were, and most of their lines are the very same.

        A line that is only equal to the one before it may be among the changes.
        """
        old, new, highest = before._by_place, self._by_place, self._highest
        # Only these have to be put together from all the blocks that cross them.
        tangled: set[int] = set()
        if old.keys() != new.keys():
            for _, area, size in old.keys() ^ new.keys():
                tangled.update(range(area.y, area.y + size))
        changes: list[Change] = []
        overflows = False
        for place, lines in new.items():
            if (was := old.get(place, lines)) is lines:
                continue
            level, (x, top, _, _), _ = place
            rows = zip(repeat(x), count(top), was, lines)
            changes += (found := [*compress(rows, map(is_not, was, lines))])
            if highest:
                tangled.update([y for _, y, _, _ in found if highest.get(y, 0) > level])
            overflows = overflows or top < 0 or top + len(lines) > height
        if tangled or overflows:
            changes = [it for it in changes if 0 <= it[1] < height and it[1] not in tangled]
        if crossed := tangled and sorted(tangled.intersection(range(height))):
            old_rows = before._rows(crossed)
            for y, new_row in self._rows(crossed).items():
                if (old_row := old_rows[y]).keys() != new_row.keys():
                    old_row = {(0, width): _whole(old_row, width)}
                    new_row = {(0, width): _whole(new_row, width)}
                for span, line in new_row.items():
                    if line != old_row[span]:
                        changes.append((span[0], y, old_row[span], line))
        return changes

    def _rows(self, wanted: Sequence[int]) -> dict[int, _Row]:
        """`wanted` is in order."""
        rows: dict[int, _Row] = {y: {} for y in wanted}
        for (level, (x, top, size, _), height), lines in self._by_place.items():
            span = x, x + size
            for y in wanted[bisect_left(wanted, top) : bisect_left(wanted, top + height)]:
                if level:
                    rows[y] = dict(_uncovered(rows[y], *span))
                rows[y][span] = lines[y - top]
        return rows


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
            yield (start, left), split_at(line, left - start)[0]
        if end > right:
            yield (right, end), split_at(line, right - start)[1]
