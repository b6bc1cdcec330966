import asyncio
import json
import shutil
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest

from backline.library import shipped_games, shipped_mods
from backline_engine import loading
from backline_engine.protocol import Refused, TableRequest
from backline_rules.content.sources import Source, read_source
from backline_server.uploads.checking import source_in
from tests.support.hall import LADDER, finish, move, with_host
from tests.support.uploads import ladder_files, mod_files, playtest, send, store


async def games_of(host, name):
    return [game.id for game in (await host.visitor(name)).games]


@with_host
async def test_nobody_may_send_until_the_host_says_so(host):
    with pytest.raises(Refused, match="takes no games or mods"):
        await send(host, "ann", "steps", LADDER)

    await host.restart(senders="named")
    with pytest.raises(Refused, match="allow your account, ann"):
        await send(host, "ann", "steps", LADDER)
    with pytest.raises(Refused, match="without an SSH key"):
        await host.hall.authors.send((await host.guest("ann")).person, "", None)

    await host.hall.admin.set_may_send("ann", True)
    await send(host, "ann", "ladder", LADDER)

    assert await games_of(host, "ann") == ["high-card", "ladder", "ann/ladder"]
    assert (await host.open("ann", "Ladder")).snapshot().game.id == "ladder"


@with_host
async def test_leave_to_send_belongs_to_the_account_and_not_to_its_name(host):
    await host.restart(senders="named")
    await store(host, "ann", "steps", LADDER)
    await host.hall.admin.set_may_send("ann", True)

    await (await host.visitor("ann")).rename("anna")
    await (await host.visitor("bob")).rename("ann")
    await host.hall.offers.refresh()

    with pytest.raises(Refused, match="whom its host has named"):
        await send(host, "bob", "steps", LADDER)
    assert "anna/steps" in await games_of(host, "ann")
    await host.hall.admin.set_may_send("anna", False)
    assert await games_of(host, "ann") == ["high-card", "ladder"]


@with_host
async def test_a_mistake_comes_back_with_its_place_and_leaves_the_last_version(host):
    await host.restart(senders="everyone")
    await store(host, "ann", "tweak", mod_files(), "high-card")

    with pytest.raises(Refused, match=r'^tweak/more.toml:2:1: .*did you mean "value"'):
        await send(host, "ann", "tweak", mod_files() | {"more.toml": "[card.jade]\nvalu = 1\n"})

    assert [it.version for it in await host.hall.admin.uploads()] == [1]


@with_host
async def test_a_mod_goes_on_its_authors_game_and_follows_it(host):
    await host.restart(senders="everyone")
    await store(host, "ann", "steps", LADDER)
    await send(host, "ann", "tweak", mod_files("steps"))
    await store(host, "ann", "steps", ladder_files(leap=7))

    table = await host.open("ann", "steps", mods=("tweak",), players=1)
    await move(table, "leap")

    assert [it.name for it in table.snapshot().game.sources] == ["ann/steps", "ann/tweak"]
    assert table.table.current.state.scores == [7]
    ann = (await host.visitor("ann")).person
    await host.hall.authors.withdraw(ann, "steps")
    ((_, offer),) = await host.hall.authors.uploads(ann)
    assert "Send that game first" in offer.problem


@with_host
async def test_a_check_that_needs_too_much_memory_is_cut_off(host):
    await host.restart(senders="everyone", upload_check_megabytes=1)
    cards = "".join(f"[card.c{n}]\nvalue = {n}\n" for n in range(15_000))

    with pytest.raises(Refused, match=r"more than 1 MB of memory|broke off"):
        await send(host, "ann", "tweak", mod_files() | {"more.toml": cards})

    assert await host.hall.admin.uploads() == []


@with_host
async def test_a_check_that_takes_too_long_is_cut_off(host):
    await host.restart(senders="everyone", upload_check_seconds=0)

    with pytest.raises(Refused, match="took more than 0 s"):
        await send(host, "ann", "steps", LADDER)


@with_host
async def test_uploads_are_limited_in_number_and_in_rate(host):
    await host.restart(senders="everyone", uploads_per_player=1, uploads_in_all=2, send_burst=2)
    await store(host, "ann", "one", LADDER)
    await store(host, "bob", "one", LADDER)

    with pytest.raises(Refused, match="server is full"):
        await send(host, "cat", "one", LADDER)
    for refusal in ("Withdraw one first", "Withdraw one first", "too fast"):
        with pytest.raises(Refused, match=refusal):
            await send(host, "ann", "two", LADDER)


@with_host
async def test_few_uploads_can_be_under_way_at_once(host):
    await host.restart(senders="everyone", sends_at_once_per_address=1)
    ann, arriving = (await host.visitor("ann")).person, asyncio.Event()

    async def never_arrive():
        arriving.set()
        await asyncio.Future()

    slow = asyncio.create_task(host.hall.authors.send(ann, "", never_arrive))
    await arriving.wait()

    for name, refusal in (("ann", "Another upload of yours"), ("bob", "Your address has 1")):
        with pytest.raises(Refused, match=refusal):
            await send(host, name, "steps", LADDER)
    slow.cancel()
    await asyncio.wait([slow])
    with pytest.raises(Refused, match="The folder has no"):
        await send(host, "ann", "steps", {})


@pytest.mark.parametrize(
    "path",
    [
        *("../x.toml", "/etc/x.toml", "a/../x.rules", "a//x.toml", "a\\x.toml", ".x.toml", ""),
        *("x.py", "x.zip", "opening", "scenarios/x.rules", "x" * 200 + ".toml", "a\nb.toml"),
    ],
)
def test_only_content_files_inside_the_folder_are_taken(path):
    with pytest.raises(Refused, match=r"not a plain path|cannot be sent"):
        source_in(json.dumps({"name": "steps", "files": LADDER | {path: ""}}).encode())


@pytest.mark.parametrize(
    "name", ["", "..", "bob/steps", "a\x1b[2J", "a\u202eb", " a", "-a", "x" * 41]
)
def test_an_upload_has_a_plain_name(name):
    with pytest.raises(Refused, match="cannot be called"):
        source_in(json.dumps({"name": name, "files": LADDER}).encode())


@pytest.mark.parametrize(
    "data",
    [
        *(b"", b"\xff", b"[]", b'{"name": "a", "files": {"game.toml": {"link": "x"}}}'),
        b'{"name": "a", "files": {"game.toml": "\\ud800"}}',
        pytest.param(b"[" * 100_000, id="nested"),
    ],
)
def test_what_is_not_an_upload_is_refused(data):
    with pytest.raises(Refused, match="not a game or a mod"):
        source_in(data)


def test_every_kind_of_file_that_is_shipped_can_be_sent():
    for folder in (shipped_games() | shipped_mods()).values():
        source = read_source(folder)
        assert source_in(json.dumps(source.to_json()).encode()) == source


@with_host
async def test_an_upload_and_its_tables_are_unlisted_until_the_host_lists_it(host):
    table = await playtest(host)
    bob = await host.visitor("bob")

    assert await bob.tables() == []
    with pytest.raises(Refused, match=r"are: high-card and ladder\.$"):
        await bob.new(TableRequest("ann/steps"))
    assert (await host.join("bob", table)).snapshot().status == "playing"

    await host.hall.admin.set_listed("ann/steps", True)
    await bob.new(TableRequest("ann/steps", 2))

    (seen,) = await (await host.visitor("cat")).tables()
    assert (seen.game_name, seen.authors) == ("Ladder (by ann)", ("ann",))
    await host.hall.admin.set_banned("ann", True)
    assert await games_of(host, "bob") == ["high-card", "ladder"]


@pytest.mark.parametrize("change", ["update", "withdraw", "remove"])
@with_host
async def test_a_running_table_keeps_its_version(host, change):
    table = await playtest(host, bots=1)

    if change == "update":
        await store(host, "ann", "steps", ladder_files(leap=7))
    elif change == "withdraw":
        await host.hall.authors.withdraw((await host.visitor("ann")).person, "STEPS")
    else:
        await host.hall.admin.remove_upload("ann/steps")
    await host.restart(senders="everyone")
    table = await host.join("ann", table)
    await move(table, "leap")

    assert table.table.current.state.scores[0] == 2


@with_host
async def test_a_friends_rematch_has_the_latest_version_for_as_long_as_there_is_one(host):
    ann = await playtest(host)
    bob = await host.join("bob", ann)
    await finish(ann, bob)
    await store(host, "ann", "steps", ladder_files(leap=7))

    again = await bob.rematch()

    assert "gain 7" in again.snapshot().game.sources[0].files["play.rules"]
    await host.hall.admin.close_table(again.snapshot().code)
    await host.hall.admin.remove_upload("ann/steps")
    with pytest.raises(Refused, match="no longer on offer"):
        await bob.rematch()


@with_host
async def test_uploads_follow_a_key_into_another_account(host):
    await host.restart(senders="everyone")
    await store(host, "ann", "steps", LADDER)
    await store(host, "laptop", "steps", LADDER)
    await store(host, "laptop", "more", LADDER)
    ann, laptop = await host.visitor("ann"), await host.visitor("laptop")

    with pytest.raises(Refused, match="Withdraw one first"):
        await laptop.link(await ann.link_code())
    await host.hall.authors.withdraw(laptop.person, "steps")
    await laptop.link(await ann.link_code())

    assert [it.id for it in await host.hall.admin.uploads()] == ["ann/more", "ann/steps"]


@with_host
async def test_another_process_on_the_database_finds_an_upload(host):
    await host.restart(senders="everyone")
    other = host.another_process(senders="everyone")
    await store(host, "ann", "steps", LADDER)

    table = await (await other.visitor("ann", "SHA256:ann")).new(TableRequest("ann/steps"))

    assert table.snapshot().game.id == "ann/steps"
    await other.close()


@with_host
async def test_the_first_releases_database_takes_uploads_and_notes(host):
    await host.hall.close()
    shutil.copy(Path(__file__).parents[2] / "fixtures/0.1.0/backline.db", host.folder)
    table = await playtest(host, bots=1)

    await table.pin_note("It still opens", 0)

    (note,) = await host.hall.services.store.uploads.notes(table.snapshot().code)
    assert note.text == "It still opens"
    assert (await host.visitor("ann")).preferences.theme == "light"


@with_host
async def test_an_update_stays_listed_only_if_the_host_has_named_its_author(host):
    await host.restart(senders="everyone")
    for author in ("ann", "bob"):
        await store(host, author, "steps", LADDER)
        await host.hall.admin.set_listed(f"{author}/steps", True)
    await host.hall.admin.set_may_send("bob", True)

    await store(host, "ann", "steps", LADDER)
    assert "ann/steps" in await games_of(host, "cat")
    for author in ("ann", "bob"):
        await store(host, author, "steps", ladder_files(leap=7))

    assert await games_of(host, "cat") == ["high-card", "ladder", "bob/steps"]


@pytest.mark.parametrize("limit", ["played_bytes_per_player", "played_bytes_in_all"])
@with_host
async def test_the_versions_that_tables_keep_are_limited(host, limit):
    await host.restart(senders="everyone", **{limit: 15_000})
    big = {"help.md": "x" * 10_000}
    await store(host, "ann", "steps", LADDER | big)
    for _ in range(2):
        await host.open("ann", "steps")
    await store(host, "ann", "steps", ladder_files(leap=7) | big)

    with pytest.raises(Refused, match="at most 15,000 bytes"):
        await host.open("ann", "steps")

    assert len(await (await host.visitor("ann")).tables()) == 2


def test_a_slow_upload_does_not_hold_up_the_loading_of_the_servers_own_games(monkeypatch):
    began, own_is_loaded = threading.Event(), threading.Event()
    waits = []

    def load(sources):
        if sources[0].name == "ann/slow":
            began.set()
            waits.append(own_is_loaded.wait(10))
        return Mock()

    monkeypatch.setattr(loading, "Game", load)
    slow = threading.Thread(target=loading.load_game, args=[[Source("ann/slow", {})]])
    slow.start()
    began.wait(10)
    loading.load_game([Source("not-sent", {})])
    own_is_loaded.set()
    slow.join()

    assert waits == [True]
