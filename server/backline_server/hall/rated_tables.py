"""What the hall does about rated tables, with no player asking."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from backline_engine.protocol import Refused
from backline_server.rating import Result
from backline_server.store import Store
from backline_server.store.errors import StoreRefused
from backline_server.tables.journal import Entry, StandIn
from backline_server.tables.registry import Registry
from backline_server.tables.seating import Seating


async def forfeit_abandoned(store: Store, registry: Registry, code: str, length: int) -> bool:
    """Closing a rated game would spare whoever walked away from it, so they lose their seat
    instead. `length` is that of the idle journal. Returns whether the table is to stay open."""

    def plan(seating: Seating) -> Sequence[Entry]:
        late = table.current.people_deciding if seating.length == length else ()
        return [StandIn(seat, "clock") for seat in late]

    if not (found := await store.tables.listing(code)):
        return False
    listing, length_now = found
    if not (listing.rated and listing.status == "playing"):
        return False
    # Another process has just seen to it, and the player who is now to move is not late.
    if length_now != length:
        return True
    try:
        table = await registry.find(code)
    except StoreRefused:
        raise
    except Refused:
        return False
    if table.status == "stopped" or listing.waits_for is None:
        return False
    await table.arrange(plan)
    return True


class Rebuilt(NamedTuple):
    games: int
    differences: int
    unreadable: Sequence[str]
    """The tables whose journals could not be replayed, so that their listings were believed."""


async def rebuild_ratings(store: Store, registry: Registry) -> Rebuilt:
    results: dict[str, Result | None] = {}
    unreadable = []
    differences = None
    # Games may end while the others are replayed.
    while differences is None:
        for code in await store.ratings.ended_tables():
            if code in results:
                continue
            with suppress(Refused):
                results[code] = (await registry.find(code)).current.listing(0, {}).rated_result
            if code not in results:
                unreadable.append(code)
                stored = await store.tables.listing(code)
                results[code] = stored[0].rated_result if stored else None
        differences = await store.ratings.rebuild(results)
    return Rebuilt(sum(it is not None for it in results.values()), differences, unreadable)
