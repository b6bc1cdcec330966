"""What the hall does unasked."""

import asyncio

import pytest

from backline_engine.protocol import Refused
from backline_server.tables import autopilot
from backline_server.tables.table_state import TableState
from tests.support.hall import move, until, with_host

DAY = 86400


async def until_listed(visitor, condition):
    while not condition(tables := await visitor.tables()):
        await asyncio.sleep(0.01)
    return tables


@with_host
async def test_an_idle_table_leaves_memory_and_comes_back(host):
    await host.hall.start()
    watched, idle = await host.open(), await host.open()
    code = idle.snapshot().code

    idle.close()
    del idle
    await host.time_passes(60)
    await until(lambda: [*host.hall.registry._tables.values()] == [watched.table])

    assert (await (await host.visitor("bob")).join(code)).snapshot().status == "playing"


@with_host
async def test_a_bot_that_was_to_move_moves_after_a_restart_with_nobody_looking(host):
    await host.restart(pace=3600)
    await host.open(bots=1, first=1)
    await host.restart()

    await host.hall.start()

    [table] = await until_listed(await host.visitor("ann"), lambda tables: tables[0].your_move)
    assert table.moves == 1


@with_host
async def test_a_table_closes_after_thirty_days_of_the_servers_own_time(host):
    await host.hall.start()
    old, _ = await host.two_players()
    await host.time_passes(20 * DAY)
    newer, _ = await host.two_players()
    await host.restart()
    host.clock.advance(100 * DAY)
    await host.hall.start()
    await host.time_passes(9 * DAY)
    assert len(await host.hall.admin.tables()) == 2

    await host.time_passes(2 * DAY)
    assert len(await host.hall.admin.tables()) == 1

    assert "closed after 30 days" in (await host.join("ann", old)).snapshot().problem
    await move(await host.join("ann", newer))


@pytest.mark.parametrize("seconds", [1000, 3 * DAY])
@with_host
async def test_a_clock_stops_while_the_server_is_down(host, seconds):
    await host.hall.start()
    table, _ = await host.two_players(clock=seconds)
    host.clock.advance(500)
    for _ in range(2):
        await host.restart()
        host.clock.advance(10 * DAY)
        await host.hall.start()

    left = (await host.join("ann", table)).snapshot().deadline - host.clock.monotonic()

    assert left == pytest.approx(seconds - 500, abs=0.01)


@with_host
async def test_after_a_restart_a_short_clock_waits_until_somebody_is_back(host):
    table, _ = await host.two_players(clock=100)
    await host.restart()
    await host.hall.start()

    await host.time_passes(DAY)

    back = (await host.join("bob", table)).snapshot()
    assert back.deadline - host.clock.monotonic() > 50 and not back.seats[0].stand_in


@with_host
async def test_a_slow_game_leaves_memory_and_is_woken_when_its_clock_runs_out(host, monkeypatch):
    monkeypatch.setattr(autopilot, "DEFAULT_LEVEL", "random")
    await host.hall.start()
    for table in await host.two_players(clock=DAY):
        table.close()
    del table
    await host.time_passes(60)
    await until(lambda: not host.hall.registry._tables)

    await host.time_passes(DAY)

    await until_listed(await host.visitor("bob"), lambda tables: tables[0].your_move)


@with_host
async def test_a_fault_of_ours_stops_one_table_until_the_server_is_corrected(host, monkeypatch):
    faulty, _ = await host.two_players()
    sound, _ = await host.two_players()

    with monkeypatch.context() as patch, pytest.raises(Refused, match="fault in Backline"):
        patch.setattr(TableState, "moved", lambda *_: 1 / 0)
        await move(faulty)

    assert faulty.snapshot().status == "stopped"
    await move(sound)
    await host.restart()
    await move(await host.join("ann", faulty))


@with_host
async def test_finished_games_add_no_work_to_the_lobby_or_to_housekeeping(host):
    async def steps():
        """SQLite's own count of its instructions, which a busy machine cannot disturb."""
        counted = []
        store = host.hall.services.store
        database = store.tables._database
        await database.read(lambda db: db.set_progress_handler(lambda: counted.append(1), 1))
        visitor = await host.visitor("ann", "here")
        await visitor.tables()
        await store.running.idle_for(DAY)
        await store.running.needing_attention(DAY)
        await store.tables.opened_from("here")
        return len(counted)

    def copy_finished(first, last):
        numbers = (
            f"WITH RECURSIVE n(i) AS (SELECT {first} UNION SELECT i + 1 FROM n WHERE i < {last})"
        )
        with host.database() as db:
            db.executescript(
                f"{numbers} INSERT INTO tables SELECT i, sources, players, options, settings,"
                f" opened, length, listing FROM n, tables WHERE code = '{code}';"
                f"{numbers} INSERT INTO seated SELECT i, person, seat, i FROM n, seated"
                f" WHERE code = '{code}'"
            )

    table = await host.open(bots=1)
    await table.resign()
    code = table.snapshot().code
    await host.open()
    copy_finished(1, 30)
    await steps()
    few = await steps()

    copy_finished(31, 10_000)
    await steps()

    assert await steps() == few
