"""Whatever players do, in whatever order, the journal says it all."""

import random
from contextlib import suppress

import pytest

from backline_engine.loading import load_game
from backline_engine.protocol import Refused
from backline_rules.content.sources import Source
from backline_server.tables import autopilot
from tests.support.hall import high_card, ladder, read, until, with_host

NAMES = ("ann", "bob", "cy", "di")
BIDS = """
each player has:
    points: number
rank players by points
to play:
    repeat 3 times:
        as each of players:
            choose bid from 1..3
            if bid > 1:
                choose more from 2..bid
            gain bid points
            say "{you} bids {bid}"
        turn of first(players):
            choose n from 1..2
"""


def sealed_bids():
    manifest = 'format = 1\nname = "Bids"\nplayers = [3]\n'
    return load_game([Source("bids", {"game.toml": manifest, "play.rules": BIDS})])


def seen(table):
    it = table.snapshot()
    position = it.view and it.view.to_json()
    seats = [(seat.label, seat.kind, seat.stand_in, seat.resigned) for seat in it.seats]
    mine = (it.seat, it.is_host, it.can_undo, it.decision, it.answer, it.answered)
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


@pytest.mark.parametrize("seed", range(8))
@with_host
async def test_a_table_read_back_is_the_table_that_was_left(host, monkeypatch, seed):
    def bots_are_done():
        return not tables[0].table.current.bots_deciding

    monkeypatch.setattr(autopilot, "DEFAULT_LEVEL", "random")
    chance, game = random.Random(seed), ("ladder", "ladder", "high-card", "bids")[seed % 4]
    games = [ladder(), high_card(), sealed_bids()]
    await host.restart(games)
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
        await host.restart(games)
        tables = [await host.join(name, first) for name in NAMES[:3]]
        tables.append(await host.watch("di", first))
        assert [*map(seen, tables)] == before

    assert tables[0].snapshot().status == "finished"
