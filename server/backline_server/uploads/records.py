"""The record that an author gets of a table. It is made without replaying, and holds no chat."""

from collections.abc import Sequence
from typing import Any

from backline_engine.state import RECORD_FORMAT
from backline_server.store.tables import SavedTable
from backline_server.store.uploads import Note
from backline_server.tables import journal
from backline_server.tables.journal import Undo
from backline_server.tables.seating import Seating


def record_for_author(saved: SavedTable, notes: Sequence[Note]) -> dict[str, Any] | None:
    """None if the game never began."""
    setup, entries = saved.setup, [*map(journal.from_json, saved.journal)]
    seating = Seating(seats=(None,) * setup.players).after(*entries)
    if not seating.start:
        return None
    holders = [holder for holder in seating.seats if holder]
    undos = [(at, it.keep) for at, it in enumerate(entries) if isinstance(it, Undo)]
    # One entry of the journal may hold several of the record's moves.
    moves_before = [seating.start.moves]
    for move in seating.moves:
        moves_before.append(moves_before[-1] + sum(isinstance(it, str) for it in move.steps))

    def place_of(note: Note) -> int:
        """A note on a move that was taken back goes to where play went on from."""
        return moves_before[min([note.moves, *(keep for at, keep in undos if at >= note.length)])]

    return {
        "format": RECORD_FORMAT,
        "players": setup.players,
        "options": dict(setup.options),
        "sources": [source.untrained().to_json() for source in setup.sources],
        "steps": seating.steps,
        "labels": [holder.label for holder in holders],
        "resigned": sorted(seating.resigned),
        **seating.record_notes,
        **({"no_rivals": True} if seating.no_rivals else {}),
        **({"problem": seating.problem} if seating.problem else {}),
        **({"branched_at": seating.start.moves} if setup.settings.branched_from else {}),
        "table": setup.code,
        "bots": [None if holder.person else holder.name for holder in holders],
        "forced": list(setup.settings.forced),
        "notes": [{"move": place_of(it), "seat": it.seat, "text": it.text} for it in notes],
    }
