"""A stored listing, as one visitor is shown it."""

from backline_engine.messages import Standing
from backline_engine.protocol import TableSummary
from backline_server.store.tables import Listing


def summary(listing: Listing, seat: int | None) -> TableSummary:
    """`seat` is the visitor's, if they have one."""
    results = tuple(Standing(seat, place, score) for seat, place, score in listing.results)
    # People who share a keyboard share an id, and the listing holds one seat for each id.
    is_only_person = seat is not None and len(listing.seats) == 1
    return TableSummary(
        code=listing.code,
        game=listing.game,
        game_name=listing.game_name,
        status=listing.status,
        moves=listing.moves,
        labels=tuple(listing.labels),
        open_seats=listing.open_seats,
        yours=seat is not None,
        your_move=listing.waits_for is not None and (is_only_person or listing.waits_for == seat),
        changed=listing.changed,
        mods=tuple(listing.mods),
        private=listing.private,
        clock=listing.clock,
        results=results,
        forced=tuple(listing.forced),
        your_place=next((it.place for it in results if it.seat == seat), None),
    )
