"""What the hall does unasked, and what the server's host may ask of it."""

import asyncio
import shutil
import time

import pytest

from backline_engine.protocol import Refused
from backline_server.hall import hall
from backline_server.hosting import admin_commands
from backline_server.hosting.backup import back_up
from backline_server.hosting.host_key import FILE_NAME as HOST_KEY
from backline_server.store import StoreError, copy_database, schema
from backline_server.tables import autopilot
from backline_server.tables.table_state import TableState
from tests.support.hall import finish, move, until, with_host

DAY = 86400


@pytest.fixture(autouse=True)
def quick_chores(monkeypatch):
    monkeypatch.setattr(hall, "CHORE_SECONDS", 0.01)


def days_pass(monkeypatch, days):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + days * DAY)


async def until_listed(visitor, condition):
    while not condition(tables := await visitor.tables()):
        await asyncio.sleep(0.01)
    return tables


@with_host
async def test_an_idle_table_leaves_memory_and_comes_back(host):
    await host.restart(idle_seconds=0)
    await host.hall.start()
    watched, idle = await host.open(), await host.open()
    code = idle.snapshot().code

    idle.close()
    del idle
    await until(lambda: host.hall.registry.in_memory == [watched.table])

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
async def test_a_table_closes_after_thirty_days_of_the_servers_own_time(host, monkeypatch):
    await host.hall.start()
    old, _ = await host.two_players()
    days_pass(monkeypatch, 20)
    newer, _ = await host.two_players()
    await host.restart()
    days_pass(monkeypatch, 100)
    await host.hall.start()
    await asyncio.sleep(0.05)
    assert len(await host.hall.admin.tables()) == 2

    days_pass(monkeypatch, 11)
    await until_listed(await host.visitor("cy"), lambda tables: len(tables) == 1)

    assert "closed after 30 days" in (await host.join("ann", old)).snapshot().problem
    await move(await host.join("ann", newer))


@pytest.mark.parametrize("clock", [1000, 3 * DAY])
@with_host
async def test_a_clock_stops_while_the_server_is_down(host, monkeypatch, clock):
    await host.hall.start()
    table, _ = await host.two_players(clock=clock)
    days_pass(monkeypatch, 500 / DAY)
    for _ in range(2):
        await host.restart()
        days_pass(monkeypatch, 10)
        await host.hall.start()

    left = (await host.join("ann", table)).snapshot().deadline - time.monotonic()

    assert clock - 600 < left <= clock - 500


@with_host
async def test_after_a_restart_a_short_clock_waits_until_somebody_is_back(host, monkeypatch):
    table, _ = await host.two_players(clock=100)
    await host.restart()
    await host.hall.start()

    days_pass(monkeypatch, 1)
    await asyncio.sleep(0.05)

    back = (await host.join("bob", table)).snapshot()
    assert back.deadline - time.monotonic() > 50 and not back.seats[0].stand_in


@with_host
async def test_a_slow_game_leaves_memory_and_is_woken_when_its_clock_runs_out(host, monkeypatch):
    monkeypatch.setattr(autopilot, "DEFAULT_LEVEL", "random")
    await host.restart(idle_seconds=0)
    await host.hall.start()
    for table in await host.two_players(clock=DAY):
        table.close()
    del table
    await until(lambda: not host.hall.registry.in_memory)

    days_pass(monkeypatch, 1)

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
async def test_the_host_lists_and_closes_tables_whether_or_not_they_are_in_memory(host):
    damaged = await host.open(private=True)
    with host.database() as db:
        db.execute("UPDATE journal SET entry = '{}'")
    await host.restart()
    live, _ = await host.two_players()
    admin = host.hall.admin
    codes = [table.code for table in await admin.tables()]
    assert codes == [live.snapshot().code, damaged.snapshot().code]

    for code in codes:
        await admin.close_table(code.lower())
        with pytest.raises(Refused, match="over already"):
            await admin.close_table(code)

    assert live.snapshot().problem == "The server's host closed this table."
    assert await admin.tables() == []
    with pytest.raises(Refused, match="No table"):
        await admin.close_table("AAAA")


@with_host
async def test_a_ban_keeps_a_player_out_and_keeps_nobody_waiting_for_them(host):
    _, playing = await host.two_players(first=1)
    waiting = await host.open("cy", players=3)
    await host.join("ann", waiting)

    banned = await host.hall.admin.set_banned("ANN", True)

    assert banned.fingerprints == ("SHA256:ann",)
    assert playing.snapshot().seats[1].stand_in
    assert waiting.snapshot().seats[1].kind == "open"
    with pytest.raises(Refused, match="banned"):
        await host.visitor("ann")
    await host.hall.admin.set_banned("ann", False)
    assert not (await host.join("ann", playing)).snapshot().seats[1].stand_in


@with_host
async def test_a_new_key_takes_over_an_account_and_the_lost_one_is_a_strangers(host):
    table, _ = await host.two_players()
    await host.visitor("fresh")
    admin = host.hall.admin
    with pytest.raises(Refused, match="in use by bob"):
        await admin.replace_key("ann", "SHA256:bob")
    with pytest.raises(Refused, match='No player is called "anne"'):
        await admin.replace_key("anne", "SHA256:fresh")

    await admin.replace_key("ann", "SHA256:fresh")

    await move(await host.join("fresh", table))
    with pytest.raises(Refused, match="no open seat"):
        await host.join("ann", table)


@with_host
async def test_a_backup_made_during_play_resumes_in_an_empty_folder(host, tmp_path):
    ann, bob = await host.two_players()
    await move(ann)
    decision, copy = bob.snapshot().decision, tmp_path / "copy.db"

    copy_database(host.folder, copy)
    with pytest.raises(StoreError, match="File exists"):
        copy_database(host.folder, copy)
    await finish(ann, bob)

    assert copy.stat().st_mode & 0o077 == 0
    host.folder = tmp_path / "restored"
    host.folder.mkdir()
    shutil.copy(copy, host.folder / "backline.db")
    await host.restart()
    assert (await host.join("bob", ann)).snapshot().decision == decision


@with_host
async def test_finished_games_add_no_work_to_the_lobby_or_to_housekeeping(host):
    async def steps():
        """SQLite's own count of its instructions, which a busy machine cannot disturb."""
        counted = []
        store = host.hall.services.store
        await store.database.read(lambda db: db.set_progress_handler(lambda: counted.append(1), 1))
        visitor = await host.visitor("ann", "here")
        await visitor.tables()
        await store.tables.idle_for(DAY)
        await store.tables.needing_attention(DAY)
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


@with_host
async def test_a_backup_by_a_newer_release_leaves_the_database_as_it_was(host, monkeypatch):
    await host.two_players()
    await host.hall.close()
    (host.folder / HOST_KEY).touch()
    before = (host.folder / "backline.db").read_bytes()
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "CREATE TABLE later (x)"))

    back_up(host.folder, host.folder / "copy")

    assert (host.folder / "backline.db").read_bytes() == before
    host.folder /= "copy"
    with host.database() as db:
        assert db.execute("PRAGMA user_version").fetchone() == (len(schema.MIGRATIONS) - 1,)


@with_host
async def test_a_ban_on_a_stopped_server_runs_nobody_elses_clock(host):
    await host.hall.start()
    ann, _ = await host.two_players(clock=600)
    await host.hall.close()
    with host.database() as db:
        db.execute("UPDATE running SET active = active - 3600, clock_due = clock_due - 3600")
        db.execute("UPDATE server SET last_seen = last_seen - 3600")

    await asyncio.to_thread(admin_commands.ask, host.folder, "ban", "bob")

    await host.restart()
    await host.hall.start()
    assert 550 < (await host.join("ann", ann)).table.clock.left <= 600
