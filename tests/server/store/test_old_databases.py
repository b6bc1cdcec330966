"""What earlier releases saved must go on opening. If one of these fails, mend the code."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import backline
from backline_engine.catalogue import Catalogue
from backline_server.hall.hall import Hall
from backline_server.store import Store, schema
from backline_server.store.postgres import Address
from backline_server.store.transfer import copying
from tests.support.clock import FakeClock
from tests.support.hall import move, with_host
from tests.support.releases import (
    FIXTURES,
    LATER_RELEASES,
    RELEASES,
    ROOMY,
    as_far_as,
    codes_of,
    described,
    everything,
    replayed,
    saved_json,
)


def test_there_is_a_release_to_open():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES)
def test_each_saved_record_replays_to_its_scores(release):
    saved = saved_json(release, "expected")
    for name, scores in saved["records"].items():
        state = backline.replay(saved_json(release, name))

        assert (state.game.id, state.over, state.scores) == (name.partition(".")[0], True, scores)
    for name, as_left in saved.get("other records", {}).items():
        assert as_far_as(as_left, replayed(backline.replay(saved_json(release, name)))) == as_left


def reopen(release, place, check, games=()):
    """A minute after it was saved, as some things last only so long."""

    async def main():
        clock = FakeClock(saved["saved at"] + 60 if "saved at" in saved else None)
        given = {"clock": clock, "pace": 0, "limits": ROOMY, "senders": "named"}
        hall = Hall(Store(place, clock), Catalogue(games), **given)
        try:
            await hall.start()
            await check(hall, saved)
        finally:
            await hall.close()

    saved = saved_json(release, "expected")
    asyncio.run(main())


@pytest.mark.parametrize("release", RELEASES)
def test_a_saved_database_opens_with_every_table_as_it_was_left(release, tmp_path):
    async def check(hall, saved):
        ann = await hall.visitor("ann", "SHA256:ann")
        assert ann.preferences.theme == "light"
        assert await codes_of(ann) == sorted(saved["tables"])
        for code, as_left in saved["tables"].items():
            table = await ann.join(code)
            assert described(table) == as_left
            if as_left["moves"]:
                await move(table)
        assert (await (await hall.visitor("di", None)).join(saved["ticket"])).snapshot().seat == 0

    shutil.copy(FIXTURES / release / "backline.db", tmp_path)
    reopen(release, tmp_path, check)


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
@pytest.mark.parametrize("release", LATER_RELEASES)
def test_all_else_that_a_server_stored_is_as_it_was_left(release, database, tmp_path, request):
    async def check(hall, saved):
        as_left = saved_json(release, "everything")
        assert as_far_as(as_left, await everything(hall)) == as_left
        assert (await hall.admin.rebuild_ratings())[1:] == (0, [])
        phone = await hall.visitor("phone", "SHA256:phone")
        await phone.link(saved["cy's link code"])
        assert phone.name == "cy"

    place, file = tmp_path, shutil.copy(FIXTURES / release / "backline.db", tmp_path)
    if database == "PostgreSQL":
        place = request.getfixturevalue("postgres_url")
        with closing(sqlite3.connect(file)) as db, pytest.MonkeyPatch.context() as then:
            # In that release's schema, so that today's scripts migrate it there.
            (version,) = db.execute("PRAGMA user_version").fetchone()
            then.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:version])
            with copying(file, Address(place)):
                pass
    shutil.unpack_archive(FIXTURES / release / "content.zip", content := tmp_path / "content")
    reopen(release, place, check, [content])


@with_host
async def test_chat_from_before_it_was_counted_is_not_unread(host, tmp_path):
    await host.hall.close()
    shutil.copy(FIXTURES / "0.1.0" / "backline.db", tmp_path)
    host.folder = tmp_path
    with host.database() as db:
        (code,) = db.execute(
            "SELECT code FROM running JOIN seated USING (code)"
            " JOIN accounts ON id = person WHERE name = 'ann'"
        ).fetchone()
        line = json.dumps({"after": 0, "text": "old", "person": "bob", "speaker": "bob"})
        db.execute("INSERT INTO chat (code, written, line) VALUES (?, 0, ?)", (code, line))
    host.hall = host.another_process()
    ann, di = await host.visitor("ann"), await host.guest("di")

    await (await di.watch(code)).say("new")
    await di.people.say("hello")

    assert {it.code: it.unread for it in await ann.tables() if it.unread} == {code: 1}
    assert [it.text for it in ann.people.chat()] == ["hello"]
