import asyncio

import pytest

from backline_server.limits.cpu_share import CpuShare, TableLoad, meter_tasks
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.gate import Gate
from backline_server.ssh.connection import Connection
from tests.support.loopback import Lists, in_event_loop, serving, until


@in_event_loop
async def test_a_client_pays_for_the_tasks_that_its_tasks_start_and_not_for_waiting(clock):
    async def child():
        clock.work(2)

    async def parent():
        await asyncio.sleep(0.01)
        await asyncio.create_task(child())

    meter_tasks()
    share = CpuShare(clock=clock)
    with share.paying():
        paid = asyncio.create_task(parent())
    await asyncio.gather(paid, parent())

    assert share.seconds_used == 2


@in_event_loop
async def test_a_metered_task_can_be_cancelled_before_it_starts(recwarn):
    meter_tasks()
    with CpuShare().paying():
        task = asyncio.create_task(asyncio.sleep(60))
    task.cancel()

    with pytest.raises(asyncio.CancelledError):
        await task
    assert not recwarn


def test_connecting_again_does_not_clear_what_an_address_owes():
    gate = Gate(ClientLimits(processor_per_address=0.1, processor_burst_seconds=1), Lists())
    gate.admit("192.0.2.9")
    gate.new_share("192.0.2.1").charge(60)

    assert gate.new_share("192.0.2.2").delay() == 0
    assert gate.new_share("192.0.2.1").delay() > 1


def test_an_address_with_the_server_to_itself_is_not_held_to_a_part_of_it():
    gate = Gate(ClientLimits(), Lists())
    gate.admit("192.0.2.1")
    gate.new_share("192.0.2.1").charge(60)
    gate.admit("192.0.2.9")

    assert gate.new_share("192.0.2.1").delay() == 0


@in_event_loop
async def test_costly_keys_wait_once_a_client_has_had_its_share_and_other_players_do_not():
    async with serving(processor_per_connection=0.01, processor_burst_seconds=30) as host:
        ann, anns_app = await host.open()
        bob, bobs_app = await host.open()

        ann.channel.write(b"$" * 150)
        await until(lambda: len(anns_app.keys) >= 3)
        for count in range(1, 31):
            bob.channel.write(b"b")
            await until(lambda count=count: len(bobs_app.keys) == count)

        # Her 0.3 s buys 15 of these keys. A few more were on their way by then.
        assert len(anns_app.keys) < 30


@in_event_loop
async def test_a_flood_of_packets_that_reach_no_terminal_is_held_to_the_same_share(
    clock, monkeypatch
):
    monkeypatch.setattr(Connection, "debug_msg_received", lambda *_: clock.work(0.001))
    async with serving(clock, processor_per_connection=0.001, processor_burst_seconds=100) as host:
        flooder = await host.connect()
        (connection,) = host.server.admitted

        for _ in range(4000):
            flooder.send_debug("")
        await until(lambda: connection.share.seconds_used >= 0.1)
        await host.open()

        # The share buys 100 of these packets, and each slice after that some 50 more.
        assert connection.share.seconds_used < 1


@in_event_loop
async def test_the_viewers_of_a_slow_table_take_turns_and_let_others_go_first(clock, monkeypatch):
    async def view(name, load, seconds):
        load.join()
        await moved.wait()
        clock.work(seconds)
        drawn.append(name)

    monkeypatch.setattr("backline_server.limits.cpu_share._LONGEST_REST", 0.01)
    meter_tasks()
    moved, drawn, slow, tasks = asyncio.Event(), [], TableLoad(clock), []
    for viewer in [("a", slow, 1), ("b", slow, 1), ("c", slow, 1), ("other", TableLoad(clock), 0)]:
        with CpuShare(clock=clock).paying():
            tasks.append(asyncio.create_task(view(*viewer)))
    await asyncio.sleep(0)
    moved.set()
    await asyncio.gather(*tasks)

    assert drawn == ["a", "other", "b", "c"]
