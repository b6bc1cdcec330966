import asyncio

import pytest

from backline_engine.protocol import Refused
from backline_server.bus import Reconnected
from tests.support.hall import move, with_host


async def waiting(host, name, code=""):
    """Returns once its first look at the store is over."""
    visitor = await host.visitor(name)
    task = asyncio.create_task(visitor.alerts.wait(code))
    for _ in range(3):
        await visitor.own_tables()
    return task


@with_host
async def test_it_returns_when_the_turn_comes_and_at_once_if_it_has(host):
    ann, _ = await host.two_players(game="ladder")
    code, bob = ann.snapshot().code, await waiting(host, "bob")

    assert await (await waiting(host, "ann")) == code
    await move(ann, "step")
    assert not bob.done()
    await move(ann, "step")
    assert await bob == code


@with_host
async def test_the_nearest_clock_comes_first_then_a_game_with_people(host):
    await host.open(game="ladder", players=1)
    shared, _ = await host.two_players(game="ladder")
    assert await (await waiting(host, "ann")) == shared.snapshot().code

    timed = await host.open(game="ladder", players=1, clock=7200)
    assert await (await waiting(host, "ann")) == timed.snapshot().code


@with_host
async def test_with_a_code_only_that_table_counts_and_its_end_is_told(host):
    await host.open("bob", "ladder", players=1)
    ann, _ = await host.two_players(game="ladder")
    code = ann.snapshot().code
    bob = await waiting(host, "bob", code.lower())
    assert not bob.done()

    await host.hall.admin.close_table(code)

    with pytest.raises(Refused, match=f"no seat in an unfinished game at table {code}"):
        await bob


@with_host
async def test_it_looks_again_after_messages_may_have_been_missed(host, monkeypatch):
    ann, _ = await host.two_players(game="ladder")
    bob, bus = await waiting(host, "bob"), host.hall.services.bus
    with monkeypatch.context() as patched:
        patched.setattr(bus, "publish", lambda _: None)
        await move(ann, "step", "step")
    assert not bob.done()

    bus.publish(Reconnected())

    assert await bob == ann.snapshot().code


@with_host
async def test_it_hears_of_a_move_made_on_another_process(host):
    if not isinstance(host.place, str):
        pytest.skip("Only PostgreSQL carries messages between processes")
    other = host.another_process()
    try:
        await host.hall.start()
        await other.start()
        ann, _ = await host.two_players(game="ladder")
        bob = await other.visitor("bob", "SHA256:bob")
        wait = asyncio.create_task(bob.alerts.wait())
        await move(ann, "step")
        assert not wait.done()
        await move(ann, "step")

        assert await wait == ann.snapshot().code
    finally:
        await other.close()
