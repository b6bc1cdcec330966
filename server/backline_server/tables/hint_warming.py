"""Keeps the hints' processes ready while somebody might ask for a hint, and only then."""

import logging

from backline_engine.state import State
from backline_server.tables.registry import Registry
from backline_server.tables.services import Services

log = logging.getLogger(__name__)

LOOK_SECONDS = 4.0
REST_SECONDS = 300


async def keep_hints_warm(registry: Registry, services: Services) -> None:
    """Runs until it is cancelled. One game is warmed at a time, so a hint waits for one at most."""
    clock, bots = services.clock, services.bot_pool
    last_wanted = clock.monotonic()
    while True:
        await clock.sleep(LOOK_SECONDS)
        if await _warm(_open_to_hints(registry), services):
            last_wanted = clock.monotonic()
        elif clock.monotonic() - last_wanted > REST_SECONDS:
            bots.rest_hints()


def _open_to_hints(registry: Registry) -> list[State]:
    return [
        table.current.in_play()
        for table in registry.in_memory
        if table.status == "playing" and table.current.setup.settings.hints
        if any(it.id_at(table.code) in table.current.seating.people for it in table.viewers)
    ]


async def _warm(states: list[State], services: Services) -> bool:
    for state in states:
        try:
            await services.bot_pool.warm_hints(state)
        except Exception:
            log.exception("Hints could not be made ready for %s", state.game.name)
    return bool(states)
