"""What earlier releases saved must go on opening. If one of these fails, mend the code."""

import json
import shutil
from pathlib import Path

import pytest

import backline
from backline_engine.catalogue import Catalogue
from backline_server.hall.hall import Hall
from backline_server.store import Store
from tests.support.hall import move, with_host
from tests.tools.save_fixtures import described

FIXTURES = Path(__file__).parents[2] / "fixtures"
RELEASES = sorted(path.parent.name for path in FIXTURES.glob("*/backline.db"))


def expected(release):
    return json.loads((FIXTURES / release / "expected.json").read_text())


def test_there_is_a_release_to_open():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES)
def test_each_saved_record_replays_to_its_scores(release):
    for name, scores in expected(release)["records"].items():
        state = backline.replay(json.loads((FIXTURES / release / f"{name}.json").read_text()))

        assert (state.game.id, state.over, state.scores) == (name.partition(".")[0], True, scores)


@pytest.mark.parametrize("release", RELEASES)
@with_host
async def test_a_saved_database_opens_with_every_table_as_it_was_left(host, release, tmp_path):
    await host.hall.close()
    shutil.copy(FIXTURES / release / "backline.db", tmp_path)
    host.hall = Hall(Store(tmp_path), Catalogue([]), pace=0)
    await host.hall.start()
    ann, saved = await host.visitor("ann"), expected(release)

    assert ann.preferences.theme == "light"
    assert {table.code for table in await ann.tables()} == set(saved["tables"])
    for code, as_left in saved["tables"].items():
        table = await ann.join(code)
        assert described(table) == as_left
        if as_left["moves"]:
            await move(table)
    assert (await (await host.guest("di")).join(saved["ticket"])).snapshot().seat == 0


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
