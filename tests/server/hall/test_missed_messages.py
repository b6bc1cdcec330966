"""What one process has stored reaches another, even when no message says so."""

import asyncio

import pytest

from backline_engine.catalogue import Catalogue
from backline_engine.protocol import Preferences, Refused, TableRequest
from backline_server.hall.hall import Hall
from backline_server.store import Store
from tests.support.hall import move, until
from tests.support.two_processes import die, seconds_pass, silence, with_two_processes
from tests.support.uploads import ladder_files, store


@with_two_processes
async def test_an_accounts_name_settings_and_new_key(one, other):
    here, there = await one.visitor("ann"), await other.visitor("ann")
    laptop_here, laptop = await one.visitor("laptop"), await other.visitor("laptop")
    silence(one)

    await laptop_here.link(await here.link_code())
    await here.rename("Annie")
    await here.prefer(Preferences(theme="light"))
    await seconds_pass(one, 5)

    everyone = there, laptop, laptop_here
    await until(
        lambda: {(it.name, it.preferences.theme) for it in everyone} == {("Annie", "light")}
    )
    assert laptop.person.id == here.person.id


@with_two_processes
async def test_reading_an_account_again_loses_no_choice_made_meanwhile(one, other):
    ann, accounts = await one.visitor("ann"), one.hall.services.store.accounts
    read, has_read, may_answer = accounts.outlines, asyncio.Event(), asyncio.Event()

    async def slowly(keys):
        found = await read(keys)
        has_read.set()
        await may_answer.wait()
        return found

    accounts.outlines = slowly
    await (await other.visitor("ann")).rename("Annie")
    await has_read.wait()
    choosing = asyncio.create_task(ann.prefer(Preferences(theme="light")))
    await until(lambda: ann.preferences.theme == "light")
    may_answer.set()
    await choosing
    await seconds_pass(one, 5)

    await until(lambda: ann.name == "Annie")
    assert ann.preferences.theme == "light"


@with_two_processes
async def test_a_turn_and_the_lobbys_chat_that_a_dying_process_never_announced(one, other):
    ann, seat = await other.two_players(game="ladder")
    seat.close()
    bob = await one.visitor("bob")
    await bob.people.arrive()
    bob.inbox.subscribe(lambda: None)
    waiting = asyncio.create_task(bob.alerts.wait())
    await seconds_pass(one, 1)
    silence(other)

    await move(ann, "step", "step")
    await (await other.visitor("ann")).people.say("Your move")
    await die(other)
    await seconds_pass(one, 4, beating=1)

    assert await waiting == ann.table.code
    await until(lambda: [it.kind for it in bob.inbox.items()] == ["turn"])
    await until(lambda: [it.text for it in bob.people.chat()] == ["Your move"])


@with_two_processes
async def test_a_new_table_has_the_version_that_was_just_sent_to_another_process(one, other):
    await store(one, "ann", "steps", ladder_files(leap=2))
    ann = await other.visitor("ann")
    await until(lambda: "ann/steps" in [it.id for it in ann.games])
    silence(one)

    await store(one, "ann", "steps", ladder_files(leap=7))
    table = await ann.new(TableRequest("ann/steps", 1))
    assert "gain 7" in table.snapshot().game.sources[0].files["play.rules"]

    await one.hall.authors.withdraw((await one.visitor("ann")).person, "steps")
    with pytest.raises(Refused, match="ann/steps"):
        await ann.new(TableRequest("ann/steps", 1))


@with_two_processes
async def test_the_lobby_shows_at_once_what_the_host_lists_and_removes(one, other):
    await store(one, "ann", "steps", ladder_files())
    bob = await one.visitor("bob")
    await other.hall.close()
    # As `backline admin` makes it.
    command = Hall(Store(one.place, one.clock), Catalogue([]), clock=one.clock)

    try:
        await command.admin.set_listed("ann/steps", True)
        await until(lambda: "ann/steps" in [it.id for it in bob.games])
        await command.admin.remove_upload("ann/steps")
        await until(lambda: "ann/steps" not in [it.id for it in bob.games])
    finally:
        await command.close()
