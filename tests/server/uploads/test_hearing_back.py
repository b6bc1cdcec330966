import json

import pytest

import backline
from backline_engine.protocol import Refused
from tests.support.hall import finish, move, read, with_host
from tests.support.plain import Reader
from tests.support.uploads import fetched, mod_files, playtest, store
from tests.support.visiting import visiting


async def pin(table, text):
    await table.pin_note(text, table.snapshot().moves)


@with_host
async def test_the_author_gets_a_finished_game_with_its_notes_and_without_its_chat(host):
    ann = await playtest(host)
    bob = await host.join("bob", ann)
    await move(ann, "leap")
    seen = bob.snapshot().moves
    await move(ann, "step")
    await bob.pin_note("Leaping\x1b is  free", seen)
    await bob.say("between ourselves")
    assert await fetched(host) == []

    await finish(ann, bob)
    await pin(bob, "Short")
    await host.hall.admin.remove_upload("ann/steps")

    (record,) = await fetched(host)
    assert record["notes"] == [
        {"move": 1, "seat": 1, "text": "Leaping is free"},
        {"move": 12, "seat": 1, "text": "Short"},
    ]
    assert backline.replay(record).scores == [7, 6]
    assert "ourselves" not in json.dumps(record)
    assert "Leaping" not in json.dumps([ann.record(), read(ann)])
    with pytest.raises(Refused, match="Nothing of yours"):
        await fetched(host, "bob", "ann/steps")


@with_host
async def test_a_note_on_a_move_that_is_taken_back_goes_to_where_play_went_on(host):
    ann = await playtest(host, bots=1)
    await move(ann, "leap")
    await pin(ann, "before")
    await ann.undo(ann.snapshot().revision)
    await move(ann, "step")
    await pin(ann, "after")
    await host.hall.admin.close_table(ann.snapshot().code)

    (record,) = await fetched(host)

    assert [(it["move"], it["text"]) for it in record["notes"]] == [(0, "before"), (1, "after")]
    assert (record["bots"], "closed" in record["problem"]) == ([None, "random"], True)


@with_host
async def test_the_authors_of_a_game_and_of_its_mod_both_get_it(host):
    await playtest(host)
    await host.hall.admin.set_listed("ann/steps", True)
    await store(host, "bob", "tweak", mod_files("steps"), "steps")

    table = await host.open("bob", "ann/steps", mods=("tweak",), players=1)
    await finish(table)

    assert await fetched(host) == await fetched(host, "bob", "tweak") != []


@with_host
async def test_notes_are_for_the_players_of_a_playtest_and_are_limited(host):
    ann = await playtest(host)
    with pytest.raises(Refused, match="not begun"):
        await pin(ann, "early")
    await host.restart(senders="everyone", notes_per_seat=1)
    ann, _ = await host.join("ann", ann), await host.join("bob", ann)
    await pin(ann, "x" * 300)

    for table, text, refusal in (
        (ann, "again", "1 notes to this game"),
        (ann, "x" * 301, "at most 300"),
        (ann, "\u200b", "can be seen"),
        (await host.watch("cat", ann), "hello", "no seat"),
        (await host.open("cat", "ladder"), "hello", "that a player has sent"),
    ):
        with pytest.raises(Refused, match=refusal):
            await pin(table, text)


@with_host
async def test_plain_play_tells_before_the_seat_is_taken(host):
    ann = await playtest(host)
    bob = Reader(await host.visitor("bob"))
    await bob.hears()

    assert "playtest for ann" in await bob.answer(f"join {ann.snapshot().code}")
    await bob.pick("Go back")
    assert ann.snapshot().status == "waiting"

    await bob.answer(f"join {ann.snapshot().code}")
    await bob.pick("Sit down", "Waiting for ann")
    assert "to ann alone" in await bob.answer("note Slow start", r"ended\.")
    bob.running.cancel()


@with_host
async def test_the_screens_tell_before_the_seat_is_taken_and_pin_notes(host):
    ann = await playtest(host)

    async with visiting(await host.visitor("bob")) as bob:
        await bob.pick("Join by code")
        await bob.press(*ann.snapshot().code, "enter")
        await bob.sees("Before you sit down", "playtest for ann")
        assert ann.snapshot().status == "waiting"
        await bob.press("enter")
        await bob.sees("! note")
        await bob.press("!")
        await bob.sees("Pin a note")
        await move(ann, "leap")
        await bob.press(*"[b]", "enter")
        await bob.sees("ann leaps")
    await host.hall.admin.close_table(ann.snapshot().code)

    assert (await fetched(host))[0]["notes"] == [{"move": 0, "seat": 1, "text": "[b]"}]
