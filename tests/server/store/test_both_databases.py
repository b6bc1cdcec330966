"""What a store promises, whichever database holds it."""

import asyncio
import functools
from dataclasses import replace

import pytest

from backline_rules.content.sources import Source
from backline_server.store import Store
from backline_server.store.errors import Conflict
from backline_server.store.tables import CHAT_LINES_KEPT, Listing, Setup, TableSettings
from backline_server.store.uploads import NoRoom, Note, UploadKey

SOURCE = Source("duel", {"game.toml": "name = 'Duel ♥'"})
SETUP = Setup("ABCD", [SOURCE], 2, {"rounds": 3}, TableSettings([], uploads=[], wins_before=[]))
LISTING = Listing("ABCD", "duel", "Duel", [], False, 60, "playing", 0, 0, [], 0, {"ann": 0}, 0, [])


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    return tmp_path if request.param == "sqlite" else request.getfixturevalue("postgres_url")


def with_two_stores(test):
    """They share a database, as two processes would."""

    @functools.wraps(test)
    def run(place, clock):
        async def main():
            one, other = Store(place, clock), Store(place, clock)
            try:
                await test(one, other, clock)
            finally:
                await one.close()
                await other.close()

        asyncio.run(main())

    del run.__wrapped__
    return run


async def outcomes(*calls):
    found = await asyncio.gather(*calls, return_exceptions=True)
    return sorted(type(it).__name__ if isinstance(it, Exception) else "done" for it in found)


@with_two_stores
async def test_a_table_is_read_back_as_it_was_stored(one, other, clock):
    hostile = {"text": "'); DROP TABLE chat; -- ? $1 %s \0 \ud800 猫"}
    await one.tables.create(SETUP, [{"n": 1}], LISTING, "", [hostile])
    await one.tables.append(1, [{"n": 2}, {"n": 3}], replace(LISTING, clock_left=59.25))
    clock.advance(9)

    saved = await other.tables.load("ABCD")

    assert (saved.setup, saved.chat) == (SETUP, [hostile])
    assert saved.journal == [{"n": 1}, {"n": 2}, {"n": 3}]
    assert saved.clock_left == pytest.approx(50.25, abs=0.001)
    assert await other.tables.load("WXYZ") is None


@with_two_stores
async def test_of_two_appends_at_once_exactly_one_stands(one, other, clock):
    await one.tables.create(SETUP, [], LISTING, "")

    for length in range(10):
        both = [it.tables.append(length, [{"n": length}], LISTING) for it in (one, other)]
        assert await outcomes(*both) == ["Conflict", "done"]

    assert (await one.tables.load("ABCD")).journal == [{"n": n} for n in range(10)]


@with_two_stores
async def test_a_code_is_given_once_and_a_source_is_shared(one, other, clock):
    def create(store, code):
        return store.tables.create(replace(SETUP, code=code), [], replace(LISTING, code=code), "a")

    assert await outcomes(create(one, "AAAA"), create(other, "BBBB")) == ["done", "done"]
    assert await outcomes(create(one, "CCCC"), create(other, "CCCC")) == ["Conflict", "done"]
    assert await one.tables.opened_from("a") == 3


@with_two_stores
async def test_a_table_that_ends_moves_to_its_players_past(one, other, clock):
    await one.tables.create(SETUP, [], replace(LISTING, private=True, waits_for_bot=True), "")
    assert await other.tables.running(private=False) == []
    assert [it.code for it in await other.tables.running(private=True)] == ["ABCD"]
    assert await other.running.needing_attention(0) == ["ABCD"]

    await one.tables.append(0, [{}], replace(LISTING, status="finished"))

    assert await other.tables.running_of("ann") == await other.running.needing_attention(0) == []
    assert [(it.code, seat) for it, seat in await other.tables.past_of("ann", 0, 9)] == [
        ("ABCD", 0)
    ]


@with_two_stores
async def test_only_the_latest_chat_is_kept(one, other, clock):
    await one.tables.create(SETUP, [], LISTING, "", [{"n": n} for n in range(CHAT_LINES_KEPT)])
    await other.tables.add_chat("ABCD", {"n": "last"})

    chat = (await one.tables.load("ABCD")).chat

    assert (len(chat), chat[0], chat[-1]) == (CHAT_LINES_KEPT, {"n": 1}, {"n": "last"})


@with_two_stores
async def test_downtime_comes_off_a_clock(one, other, clock):
    await one.tables.create(SETUP, [], replace(LISTING, clock_left=5000), "")
    clock.advance(1000)
    await one.running.note_alive()
    clock.advance(86400)

    await other.running.discount_downtime(pause_within=60)

    assert (await other.tables.load("ABCD")).clock_left == pytest.approx(4000, abs=0.001)
    assert await other.running.idle_for(1001) == []


@with_two_stores
async def test_two_keys_that_come_at_once_get_different_names(one, other, clock):
    made = await asyncio.gather(
        one.accounts.create("a", "key-a", ["Zoë", "Zoë2"]),
        other.accounts.create("b", "key-b", ["ZOË", "ZOË2"]),
    )

    assert sorted(it.name.casefold() for it in made) == ["zoë", "zoë2"]
    with pytest.raises(Conflict):
        await one.accounts.rename("a", made[1].name)


@with_two_stores
async def test_merged_accounts_share_keys_and_past_games(one, other, clock):
    for name in ("ann", "bob"):
        await one.accounts.create(name, f"key-{name}", [name])
    for code, seats in [("BOTH", {"ann": 0, "bob": 1}), ("BOBS", {"bob": 1})]:
        over = replace(LISTING, code=code, seats=seats, status="finished")
        await one.tables.create(replace(SETUP, code=code), [], over, "")
    await one.accounts.set_banned("ann", True)

    merged = await other.accounts.merge("bob", "ann")

    assert (merged.fingerprints, merged.banned) == (("key-ann", "key-bob"), True)
    past = await one.tables.past_of("ann", 0, 9)
    assert [(it.code, seat) for it, seat in past] == [("BOBS", 1), ("BOTH", 0)]


@with_two_stores
async def test_quotas_hold_against_two_writers_at_once(one, other, clock):
    await one.accounts.create("ann", "key", ["ann"])
    await one.tables.create(SETUP, [], LISTING, "")
    sources = [Source(name, SOURCE.files) for name in ("first", "second")]

    sent = [
        store.uploads.put("ann", source, "", each=1, in_all=9)
        for store, source in zip((one, other), sources, strict=True)
    ]
    noted = [it.uploads.add_note("ABCD", Note(0, 0, 0, "Hm"), most=1) for it in (one, other)]

    assert await outcomes(*sent) == await outcomes(*noted) == ["NoRoom", "done"]


@with_two_stores
async def test_a_refused_table_leaves_nothing_behind(one, other, clock):
    uploaded = TableSettings(uploads=[UploadKey("ann", "duel")])
    setup = replace(SETUP, sources=[Source("ann/duel", SOURCE.files)], settings=uploaded)

    with pytest.raises(NoRoom):
        await one.tables.create(setup, [], LISTING, "", room=(10, 10))

    assert await other.tables.load("ABCD") is None
