"""A rematch and its running score, as one viewer stands to them."""

from backline_engine.protocol import Seat, Snapshot
from backline_ui.presenting.people import absence


def own_answer(snapshot: Snapshot) -> bool | None:
    return None if snapshot.seat is None else snapshot.seats[snapshot.seat].wants_rematch


def not_accepted(snapshot: Snapshot) -> list[Seat]:
    """The other people, who have declined or have yet to answer."""
    others = (seat for number, seat in enumerate(snapshot.seats) if number != snapshot.seat)
    return [seat for seat in others if seat.kind == "person" and not seat.wants_rematch]


def needs_no_answers(snapshot: Snapshot) -> bool:
    """Whether asking for a rematch leads straight to it."""
    return bool(snapshot.rematch_code or snapshot.workbench or not not_accepted(snapshot))


def is_led_on(snapshot: Snapshot, code_on_arrival: str) -> bool:
    """Spectators and those who accepted go to a rematch that opens while they are here."""
    is_watching = snapshot.seat is None and not snapshot.workbench
    return snapshot.rematch_code != code_on_arrival and bool(is_watching or own_answer(snapshot))


def answer_of(seat: Seat, snapshot: Snapshot) -> str:
    if seat.wants_rematch is not None:
        return "wants a rematch" if seat.wants_rematch else "declines"
    if seat.kind != "person" or not snapshot.rematch or snapshot.rematch_code:
        return ""
    return absence(seat) or "yet to answer"


def score(snapshot: Snapshot) -> str:
    """Empty in a first game."""
    if snapshot.game_number == 1:
        return ""
    players = [seat for seat in snapshot.seats if seat.kind in ("person", "bot")]
    tally = ", ".join(f"{it.label} {it.wins}" for it in sorted(players, key=lambda it: -it.wins))
    games = snapshot.game_number - (snapshot.status != "finished")
    return f"Wins after {games} game{'s' * (games > 1)}: {tally}"
