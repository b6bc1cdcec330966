"""What the server's host may ask of the hall."""

import asyncio
import shutil

import pytest

from backline_engine.protocol import Refused
from backline_server.hosting import admin_commands
from backline_server.hosting.backup import back_up
from backline_server.hosting.host_key import FILE_NAME as HOST_KEY
from backline_server.store import schema
from backline_server.store.errors import StoreError
from backline_server.store.sqlite import copy_database
from tests.support.hall import finish, move, with_host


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
    assert 550 < (await host.join("ann", ann)).table.turn_clock.left <= 600
