"""What stands in place of the moves, for a viewer who has none to choose from."""

from backline_engine.protocol import Seat, Snapshot
from backline_ui.cells.boxes import Area, Block, boxed, wrap_inside
from backline_ui.cells.footer import pressing
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import seat_ink


def waiting_box(area: Area, snapshot: Snapshot) -> Block:
    paragraphs = [ln.words(line, "red") for line in snapshot.problem.splitlines()]
    if snapshot.status == "stopped":
        paragraphs.insert(0, ln.words("This game cannot go on.", bold=True))
        return boxed(area, wrap_inside(paragraphs, area), ln.words("Table stopped"), ink="red")
    if has_stand_in(snapshot):
        paragraphs += [ln.words("A bot is playing for you.", bold=True), ()]
        paragraphs.append(pressing("enter", ln.words("enter", "accent") + ln.words(" takes over")))
        return boxed(area, wrap_inside(paragraphs, area), ln.words("Your seat"), ink="accent")
    if snapshot.to_act is None:
        return boxed(area, wrap_inside(paragraphs, area), ln.words("Waiting"))
    seat = snapshot.seats[snapshot.to_act]
    name = ln.words(seat.label, seat_ink(snapshot.to_act))
    paragraphs.append(name + ln.words(_doing(seat, is_timed=snapshot.deadline is not None)))
    if snapshot.can_undo:
        undo = ln.words("u", "accent") + ln.words(" takes your move back until they act.", "grey")
        paragraphs.append(pressing("u", undo))
    if snapshot.ssh_command:
        command = f"{snapshot.ssh_command} watch {snapshot.code}"
        paragraphs += [(), ln.words("Friends can watch:", "grey"), ln.words(command, "grey")]
    corner = ln.words("watching", "grey") if snapshot.seat is None else ()
    return boxed(area, wrap_inside(paragraphs, area), ln.words("Waiting for ") + name, corner)


def has_stand_in(snapshot: Snapshot) -> bool:
    """Whether a bot is playing a seat that the viewer could take back."""
    if snapshot.seat is None or snapshot.status != "playing":
        return False
    seat = snapshot.seats[snapshot.seat]
    return seat.stand_in and not seat.resigned


def _doing(seat: Seat, *, is_timed: bool) -> str:
    if seat.resigned or seat.stand_in:
        return f" {'has resigned' if seat.resigned else 'is away'}, so a bot is choosing…"
    if seat.kind == "person" and not seat.present:
        if is_timed:
            return " is away. A bot stands in when the clock runs out."
        return " is away. The seat is kept until they return."
    return " is choosing…"
