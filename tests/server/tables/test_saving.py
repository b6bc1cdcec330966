import asyncio
from contextlib import contextmanager

import pytest

from backline_engine.protocol import Refused
from backline_server import codes as random_codes
from backline_server.store import sqlite
from backline_server.tables import autopilot
from tests.support.hall import CARD_NAMES, high_card, move, until, with_host


@contextmanager
def failing_journal(host):
    """Fails the second half of an append, once the table's own row has been changed."""
    with host.database() as db:
        db.execute(
            "CREATE TRIGGER full BEFORE INSERT ON journal"
            " BEGIN SELECT RAISE(FAIL, 'disk is full'); END"
        )
        yield
        db.execute("DROP TRIGGER full")


def seen(table):
    snapshot = table.snapshot()
    return snapshot.revision, snapshot.labels, snapshot.seat, snapshot.decision, snapshot.feed


@with_host
async def test_a_restart_picks_up_where_it_was_with_nothing_dealt_anew(host):
    ann, bob = await host.two_players()
    await move(ann)
    await ann.say("back soon")
    await bob.rename("The Bobs")
    before = [seen(ann), seen(bob)]

    await host.restart()

    assert [seen(await host.join("ann", ann)), seen(await host.join("bob", ann))] == before


@with_host
async def test_a_waiting_table_and_a_bot_in_mid_pause_survive_a_restart(host):
    await host.restart(pace=3600)
    waiting, paused = await host.open(), await host.open(bots=1, first=1)

    await host.restart()

    assert (await host.join("bob", waiting)).snapshot().status == "playing"
    back = await host.join("ann", paused)
    await until(lambda: back.snapshot().decision)


@with_host
async def test_editing_a_card_leaves_a_running_game_unchanged(host):
    ann, _ = await host.two_players()

    await host.restart([high_card(worth=1000)])
    tables = [await host.join(name, ann) for name in ("ann", "bob")]
    for table in tables * 2:
        await move(table)

    assert tables[0].snapshot().standings[0].score < 2 * len(CARD_NAMES)


@with_host
async def test_tables_of_one_game_share_its_source(host):
    await host.open()
    await host.open()

    with host.database() as db:
        assert db.execute("SELECT count(*) FROM sources").fetchone() == (1,)


@with_host
async def test_a_move_is_on_the_disk_before_anyone_hears_of_it(host):
    ann, bob = await host.two_players()
    stored = []

    with host.database() as db:
        count = "SELECT count(*) FROM journal WHERE entry LIKE '%\"Move\"%'"
        bob.subscribe(lambda: stored.append(db.execute(count).fetchone()[0]))
        await move(ann)

    assert stored == [1]


@with_host
async def test_a_failed_commit_refuses_the_move_and_play_goes_on_once_it_clears(host):
    ann, bob = await host.two_players()
    before = seen(ann)

    with failing_journal(host), pytest.raises(Refused, match=r"Nothing was changed.*disk is full"):
        await move(ann)

    assert seen(ann) == before
    await move(ann)
    assert bob.snapshot().decision


@with_host
async def test_a_locked_database_refuses_the_move(host, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_WAIT_SECONDS", 0.01)
    ann, _ = await host.two_players()

    with host.database() as db, pytest.raises(Refused, match="locked"):
        db.execute("BEGIN IMMEDIATE")
        await move(ann)

    await move(ann)


@with_host
async def test_players_come_and_look_while_a_move_waits_for_a_lock(host, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_WAIT_SECONDS", 50)
    ann, _ = await host.two_players()

    with host.database() as db:
        db.execute("BEGIN IMMEDIATE")
        moving = asyncio.create_task(move(ann))
        assert len(await (await host.visitor("bob")).tables()) == 1
        bob = await host.join("bob", ann)
        assert not moving.done()

    await moving
    assert bob.snapshot().decision


@with_host
async def test_a_database_that_cannot_grow_refuses_the_move_until_it_can(host):
    assert host.folder

    async def allow(pages):
        await host.hall.services.store.tables._database.write(
            lambda db: db.execute(f"PRAGMA max_page_count = {pages}").fetchall()
        )

    tables = [await host.two_players() for _ in range(15)]
    await allow(1)

    with pytest.raises(Refused, match="disk is full"):
        for table in [table for pair in tables for table in pair * 2]:
            before = seen(table)
            await move(table)

    assert seen(table) == before
    await allow(100_000)
    await move(table)


@with_host
async def test_a_bot_says_why_it_cannot_move_and_tries_again(host, clock):
    ann = await host.open(bots=1, first=1)

    with failing_journal(host):
        await until(lambda: "disk is full" in ann.snapshot().problem)
    clock.advance(autopilot.RETRY_SECONDS)

    await until(lambda: ann.snapshot().decision)
    assert ann.snapshot().problem == ""


@with_host
async def test_of_two_processes_on_one_database_the_later_is_refused_and_catches_up(host):
    ann, _ = await host.two_players()
    second = host.another_process()
    elsewhere = await (await second.visitor("ann", "SHA256:ann")).join(ann.snapshot().code)

    await move(ann)
    with pytest.raises(Refused, match="moved on"):
        await move(elsewhere)

    assert seen(elsewhere) == seen(ann)
    await second.close()


@with_host
async def test_a_code_in_use_is_not_given_out_again(host, monkeypatch):
    codes = iter(["BBBB", "BBBB", "CCCC"])
    monkeypatch.setattr(random_codes, "new_table_code", lambda length: next(codes))

    tables = [await host.open(), await host.open("bob")]

    assert [table.snapshot().code for table in tables] == ["BBBB", "CCCC"]


@pytest.mark.parametrize(
    "entry", ['{"kind":"Sit"}', '{"kind":"Move","seat":0,"by":"bot","steps":["nonsense"]}']
)
@with_host
async def test_a_damaged_journal_refuses_its_own_table_only(host, entry):
    damaged, _ = await host.two_players()
    sound, _ = await host.two_players()
    with host.database() as db:
        db.execute("INSERT INTO journal VALUES (?, 99, 0, ?)", (damaged.snapshot().code, entry))
    await host.restart()

    with pytest.raises(Refused, match="journal is damaged"):
        await host.join("ann", damaged)
    await move(await host.join("ann", sound))


@with_host
async def test_a_move_during_shutdown_is_refused(host):
    ann, _ = await host.two_players()

    await host.hall.close()

    with pytest.raises(Refused, match="shutting down"):
        await move(ann)
