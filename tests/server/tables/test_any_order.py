"""Whatever players do, in whatever order, the journal says it all."""

import random
from contextlib import suppress

import pytest

from backline_engine.protocol import Refused
from backline_server.tables import autopilot
from tests.support.hall import read, until, with_host

NAMES = ("ann", "bob", "cy", "di")


def seen(table):
    it = table.snapshot()
    position = it.view and it.view.to_json()
    seats = [(seat.label, seat.kind, seat.stand_in, seat.resigned) for seat in it.seats]
    mine = (it.seat, it.is_host, it.can_undo, it.decision)
    return it.status, it.revision, seats, mine, position, read(table), it.standings


def anything(chance, table):
    it, seat = table.snapshot(), chance.randrange(4)
    move_id = chance.choice(it.decision.moves).id if it.decision else "step"
    requests = {
        lambda: table.play(move_id, it.revision): 60,
        lambda: table.undo(it.revision): 15,
        lambda: table.say("hello"): 3,
        lambda: table.rename(f"name {seat}"): 3,
        lambda: table.stand_in(seat): 2,
        lambda: table.remove(seat): 1,
        table.come_back: 6,
        table.resign: 0.5,
    }
    return chance.choices(list(requests), requests.values())[0]()


@pytest.mark.parametrize("seed", range(6))
@with_host
async def test_a_table_read_back_is_the_table_that_was_left(host, monkeypatch, seed):
    def bots_are_done():
        it = tables[0].snapshot()
        return it.to_act is None or not tables[0].table.current.seating.played_by_bot(it.to_act)

    monkeypatch.setattr(autopilot, "DEFAULT_LEVEL", "random")
    chance, game = random.Random(seed), ("ladder", "ladder", "high-card")[seed % 3]
    first = await host.open(game=game, players=3, first=None)
    tables = [first, await host.join("bob", first), await host.join("cy", first)]
    tables.append(await host.watch("di", first))

    while tables[0].snapshot().status == "playing":
        for _ in range(25):
            with suppress(Refused):
                await anything(chance, chance.choice(tables))
        for table in tables:
            with suppress(Refused):
                await table.come_back()
        await until(bots_are_done)
        before = [*map(seen, tables)]
        await host.restart()
        tables = [await host.join(name, first) for name in NAMES[:3]]
        tables.append(await host.watch("di", first))
        assert [*map(seen, tables)] == before

    assert tables[0].snapshot().status == "finished"
