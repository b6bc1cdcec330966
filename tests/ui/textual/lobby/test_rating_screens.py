from backline_engine.protocol import TableRequest
from tests.support.hall import with_host
from tests.support.visiting import visiting


@with_host
async def test_a_player_is_warned_resigns_and_finds_the_result(host):
    ann = await host.open(game="ladder", players=2, first=None, rated=True)
    code = ann.snapshot().code
    async with visiting(await host.visitor("bob")) as bob:
        await bob.pick(f"{code} ★Ladder")
        await bob.sees("Before you sit down", "This table is rated.")
        assert ann.snapshot().status == "waiting"
        await bob.press("enter")
        await bob.sees(f"Table {code} · rated")
        await bob.press("m")
        await bob.sees("Resign…")
        assert "let a bot" not in bob.screen
        await bob.pick("Resign…")
        await bob.go_to("Yes, resign")
        await bob.sees("You are rated as last.")
        await bob.press("enter")
        await bob.sees("rating 1105  +105", "-105")

    async with visiting(await host.visitor("bob")) as bob:
        await bob.go_to("Ladder")
        await bob.press("r")
        await bob.sees("medium bot", "1105?", "895?")
        await bob.press("enter")
        await bob.pick("ann")
        await bob.sees("Rating 1105?, after 1 game", "1st of 2")


@with_host
async def test_switching_rated_on_puts_the_rules_back_to_standard(host):
    visitor = await host.visitor("ann")
    async with visiting(visitor, wish=TableRequest("high-card", 2)) as ann:
        await ann.pick("Starting points")
        await ann.pick("Rated")
        assert "Starting points" not in ann.screen
        await ann.pick("Open the table")
        await ann.sees("While you wait", "★ Rated")

    (table,) = await visitor.tables()
    snapshot = (await visitor.join(table.code)).snapshot()
    assert (snapshot.rated, snapshot.hints, snapshot.options["bonus"]) == (True, False, 0)
