"""Who won, and by how much."""

from backline_engine.messages import Standing
from backline_engine.protocol import Snapshot
from backline_ui.board import lines as ln
from backline_ui.board import shapes
from backline_ui.board.boxes import BORDER_HEIGHT, Area, Block, boxed
from backline_ui.board.lines import Line
from backline_ui.table.footer import pressing
from backline_ui.theme import seat_ink

_LONGEST_BAR = 40


def standings_height(snapshot: Snapshot, roomy: bool) -> int:
    return len(snapshot.standings) + (6 if roomy else 2) + BORDER_HEIGHT


def standings_box(area: Area, snapshot: Snapshot, corner: Line = ()) -> Block:
    room = area.inner_width
    table = shapes.table((), [_row(it, snapshot, room) for it in snapshot.standings], room)
    gap: list[Line] = [()] * (area.inner_height >= len(table) + 6)
    lines = [*gap, _verdict(snapshot), *gap, *table, *gap, _the_difference(snapshot)]
    foot: Line = ()
    if snapshot.rematch and snapshot.seat is not None:
        foot = pressing("r", ln.words(f"{snapshot.rematch} wants a rematch: r joins", "accent"))
    centered = [ln.centered(line, room) for line in lines]
    return boxed(area, centered, ln.words("Final standings"), corner, foot, "accent")


def _row(standing: Standing, snapshot: Snapshot, room: int) -> list[Line]:
    scores = [other.score for other in snapshot.standings]
    seat, ink, best = snapshot.seats[standing.seat], seat_ink(standing.seat), max(scores)
    bar = max(standing.score, 0) * min(_LONGEST_BAR, room // 3, 2 * best) // max(best, 1)
    who = "you" if standing.seat == snapshot.seat else "bot" if seat.kind == "bot" else ""
    tied = scores.count(standing.score) > 1 and standing.tie_breaks
    remark = "tie-break " + ", ".join(map(str, standing.tie_breaks)) if tied else ""
    return [
        ln.words(f"{standing.place}."),
        ln.words(seat.label, ink, bold=standing.place == 1),
        ln.words(who, "grey"),
        ln.words(str(standing.score), bold=True),
        ln.words("━" * bar, ink),
        ln.words("resigned" if seat.resigned else remark, "grey"),
    ]


def _name(snapshot: Snapshot, seat: int) -> Line:
    return ln.words(snapshot.seats[seat].label, seat_ink(seat))


def _verdict(snapshot: Snapshot) -> Line:
    winners = [standing.seat for standing in snapshot.standings if standing.place == 1]
    if len(winners) == len(snapshot.standings) > 1:
        return ln.words("A draw", bold=True)
    names = ln.join((_name(snapshot, seat) for seat in winners), ln.words(" and "))
    verb = " wins" if len(winners) == 1 else " share the win"
    star = ln.words("★", "accent")
    return ln.join((star, ln.emboldened(names + ln.words(verb)), star), ln.spaces(1))


def _the_difference(snapshot: Snapshot) -> Line:
    """Where the winner gained most on the viewer, or else on the runner-up."""
    behind = [it for it in snapshot.standings if it.place > 1]
    if not behind or not snapshot.review or not snapshot.review.sources:
        return ()
    winner = snapshot.standings[0]
    loser = next((it for it in behind if it.seat == snapshot.seat), behind[0])
    won, lost = (snapshot.review.sources[it.seat] for it in (winner, loser))
    leads = {source: won.get(source, 0) - lost.get(source, 0) for source in {**won, **lost}}
    if len(leads) < 2 or winner.score <= loser.score:
        return ()
    source = max(leads, key=leads.__getitem__)
    them = ln.words("you") if loser.seat == snapshot.seat else _name(snapshot, loser.seat)
    whose = _name(snapshot, winner.seat) + ln.words("'s")
    whose = ln.words("Your") if winner.seat == snapshot.seat else whose
    name = source[:1].upper() + source[1:]
    figures = ln.words(f": {name}, {won.get(source, 0)} to {lost.get(source, 0)}")
    return ln.tinted(whose + ln.words(" biggest lead over ") + them + figures, "grey")
