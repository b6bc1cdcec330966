"""Other players, and what waits elsewhere, in words."""

import math
import time

from backline_engine.protocol import Seat, Snapshot
from backline_engine.protocol.inbox import InboxItem
from backline_engine.protocol.people import OnlinePlayer

_UNITS = (("d", 86400), ("h", 3600), ("m", 60))


def whereabouts(player: OnlinePlayer) -> str:
    if player.doing == "lobby":
        return "in the lobby"
    if not player.code:
        return f"{'watching' if player.doing == 'watching' else 'at'} a private table"
    return f"{player.doing} {player.game_name} at {player.code}"


def absence(seat: Seat) -> str:
    """Where a person is, if not at the table."""
    if seat.present:
        return ""
    return {"": "away", "lobby": "in the lobby", "table": "at another table"}[seat.elsewhere]


def audience(snapshot: Snapshot) -> str:
    """Who is watching, if anyone. The invisible are only counted."""
    names = f": {', '.join(snapshot.spectators)}" if snapshot.spectators else ""
    return f"{snapshot.watchers} watching{names}" if snapshot.watchers else ""


def time_left(deadline: float) -> tuple[str, float | None]:
    """In a few characters, and the seconds until that reads differently."""
    left = deadline - time.monotonic()
    if left <= 0:
        return "0s", None
    unit, size = next(((unit, size) for unit, size in _UNITS if left >= 2 * size), ("s", 1))
    return f"{math.floor(left / size)}{unit}", left % size + 0.01


def inbox_line(item: InboxItem) -> str:
    """Scripts take "Your move" and "Table CODE" to be about the table in front of them."""
    if item.table is None:
        return item.text
    where = f"{item.table.game_name} at {item.code}"
    if item.kind == "invitation":
        return f"{item.sender} invites you to {where}"
    return f"Your turn in {where}"


def may_nudge(snapshot: Snapshot) -> bool:
    """Whether the viewer is a player who is waiting for another person."""
    if snapshot.seat is None or snapshot.decision or snapshot.workbench:
        return False
    due = (snapshot.seats[seat] for seat in snapshot.deciding if seat != snapshot.seat)
    return any(it.kind == "person" and not (it.stand_in or it.missed or it.resigned) for it in due)
