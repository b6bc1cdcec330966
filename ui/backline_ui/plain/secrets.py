"""Tells a player what they have been dealt or shown, as no screen keeps it before their eyes."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from backline_engine.knowledge.masks import value_of
from backline_engine.protocol import Snapshot
from backline_engine.view import View
from backline_rules.ir.expressions import Variable
from backline_rules.ir.walk import entry_type
from backline_ui.plain.speech import spoken
from backline_ui.presenting import lines as ln

_MOST_NAMED = 20


def newly_seen(before: Snapshot | None, now: Snapshot) -> list[str]:
    """A line for each secret place in which the viewer sees something that they did not."""
    if now.view is None or now.seat is None or now.status == "finished":
        return []
    earlier, lines = before.view if before and before.seat == now.seat else None, []
    for variable, owner, whose in _secret_places(now, now.view):
        seen = _seen(now.view, variable, owner)
        start = [variable.initial] if variable.is_secret_value else []
        if Counter(seen) - Counter(_seen(earlier, variable, owner) if earlier else start):
            texts = (now.view.text(it, entry_type(variable.type)) for it in seen[:_MOST_NAMED])
            names = ", ".join(spoken(ln.styled(it, now.labels)) for it in texts)
            more = f" and {len(seen) - _MOST_NAMED} more" * (len(seen) > _MOST_NAMED)
            lines.append(f"You see {whose} {variable.label.replace('_', ' ')}: {names}{more}.")
    return lines


def _secret_places(snapshot: Snapshot, view: View) -> Iterator[tuple[Variable, int, str]]:
    for variable in snapshot.game.program.variables:
        if not variable.secret or variable.keys is not None:
            continue
        if variable.owner == "table":
            yield variable, 0, "the"
        for seat in range(view.seats) if variable.owner == "player" else ():
            yield variable, seat, "your" if seat == snapshot.seat else f"{snapshot.labels[seat]}'s"


def _seen(view: View, variable: Variable, owner: int) -> list[Any]:
    """A card that lies face up on top is no secret."""
    (held,) = view.held_by(variable, owner)
    return [value for it in held[variable.top_face_up :] if (value := value_of(it)) is not None]
