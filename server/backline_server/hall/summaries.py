"""A stored listing, as one visitor's lobby shows it."""

from collections.abc import Callable
from dataclasses import replace

from backline_engine.messages import Standing
from backline_engine.outcomes import verdict_at
from backline_engine.protocol import (
    TableSummary,
)
from backline_server.store.seats import OwnTable
from backline_server.store.tables import Listing


def summary(listing: Listing, seat: int | None) -> TableSummary:
    """`seat` is the visitor's, if they have one."""
    results = tuple(Standing(seat, place, score) for seat, place, score in listing.results)
    # People who share a keyboard share an id, and the listing holds one seat for each id.
    is_only_person = seat is not None and len(listing.seats) == 1
    waits_for = (listing.waits_for, *listing.also_waits_for)
    place = next((it.place for it in results if it.seat == seat), None)
    return TableSummary(
        code=listing.code,
        game=listing.game,
        game_name=listing.game_name,
        status=listing.status,
        moves=listing.moves,
        labels=tuple(listing.labels),
        open_seats=listing.open_seats,
        yours=seat is not None,
        your_move=listing.waits_for is not None and (is_only_person or seat in waits_for),
        changed=listing.changed,
        mods=tuple(listing.mods),
        private=listing.private,
        clock=listing.clock,
        results=results,
        verdict=verdict_at(place, listing.verdict),
        forced=tuple(listing.forced),
        your_place=place,
        authors=tuple(listing.authors),
        rated=listing.rated,
    )


def own_summary(own: OwnTable, now: float, is_muted: Callable[[str], bool]) -> TableSummary:
    """`now` is the clock's `monotonic()`."""
    listing, table = own.listing, summary(own.listing, own.seat)
    seats = () if listing.waits_for is None else (listing.waits_for, *listing.also_waits_for)
    deadline = None
    if seats and own.clock_left is not None:
        leads = (lead for seat, lead in listing.clock_leads if seat == own.seat and table.your_move)
        deadline = now + own.clock_left + sum(leads)
    return replace(
        table,
        waiting_for=tuple(listing.labels[seat] for seat in seats),
        deadline=deadline,
        unread=sum(not is_muted(speaker) for speaker in own.unread),
    )
