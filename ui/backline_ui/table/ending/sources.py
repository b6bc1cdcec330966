"""Where each player's points came from."""

from backline_engine.protocol import Snapshot
from backline_ui.board import lines as ln
from backline_ui.board import shapes
from backline_ui.board.boxes import Area, Block, boxed
from backline_ui.board.lines import Line
from backline_ui.theme import seat_ink

SOURCES_TITLE = ln.words("Where the points came from")
_LEAST_LABEL_ROOM = 12


def sources_box(area: Area, snapshot: Snapshot) -> Block:
    return boxed(area, point_sources(snapshot, area.inner_width, area.inner_height), SOURCES_TITLE)


def point_sources(snapshot: Snapshot, room: int, height: int | None = None) -> list[Line]:
    """A row for each source, largest first. Those that `height` has no room for share one."""
    if not snapshot.review or not any(snapshot.review.sources):
        return [ln.words("Nobody scored.", "grey")]
    seats = [standing.seat for standing in snapshot.standings]
    columns = [snapshot.review.sources[seat] for seat in seats]
    names = dict.fromkeys(source for column in columns for source in column)
    rows = [(name, [column.get(name, 0) for column in columns]) for name in names]
    rows.sort(key=lambda row: -sum(map(abs, row[1])))
    if height is not None and len(rows) >= height > 1:
        rest = [sum(points) for points in zip(*(row[1] for row in rows[height - 2 :]), strict=True)]
        rows[height - 2 :] = [("the rest", rest)]
    label_room = max(_LEAST_LABEL_ROOM, min(max(len(name) for name, _ in rows), room // 2))
    short = shapes.abbreviations(snapshot.labels, max((room - label_room) // len(seats) - 1, 3))
    heads = [(), *(ln.words(short[seat], seat_ink(seat)) for seat in seats)]
    cells = [
        [ln.words(name[:1].upper() + name[1:]), *(_figure(it, max(points)) for it in points)]
        for name, points in rows
    ]
    return shapes.table(heads, cells, room)


def _figure(points: int, best: int) -> Line:
    if not points:
        return ln.words("·", "grey")
    return ln.words(str(points), "white" if points == best else "", bold=points == best)
