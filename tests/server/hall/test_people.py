from ipaddress import ip_network

import pytest

from backline_engine.protocol import Preferences, Refused, TableRequest
from tests.support.hall import until, with_host


async def arrived(coming):
    visitor = await coming
    await visitor.people.arrive()
    return visitor


def online(visitor):
    return [(it.name, it.doing, it.code) for it in visitor.people.online()]


def chat(visitor):
    return [f"{it.speaker}: {it.text}" for it in visitor.people.chat()]


@with_host
async def test_everyone_is_listed_with_their_place_until_they_go(host):
    ann, bob, cy = [await arrived(host.visitor(name)) for name in ("ann", "bob", "cy")]
    await host.visitor("only-a-command")
    code = (await bob.new(TableRequest("ladder", 2))).snapshot().code
    await cy.watch(code)

    assert online(ann) == [("ann", "lobby", ""), ("bob", "playing", code), ("cy", "watching", code)]
    bob.close()
    assert [name for name, *_ in online(ann)] == ["ann", "cy"]


@with_host
async def test_a_private_table_gives_away_neither_its_code_nor_its_game(host):
    ann = await host.visitor("ann")
    table = await host.open("bob", private=True, players=2)
    await host.watch("cy", table)

    assert {(it.code, it.game, it.game_name) for it in ann.people.online()} == {("", "", "")}


@with_host
async def test_the_invisible_are_unlisted_unnamed_and_away(host):
    ann, bobs_seat = await host.two_players()
    bob, cy = await arrived(host.visitor("bob")), await host.visitor("cy")
    bobs_seat.close()
    await cy.watch(ann.snapshot().code)
    assert (ann.snapshot().spectators, ann.snapshot().seats[1].elsewhere) == (("cy",), "lobby")

    for visitor in (bob, cy):
        await visitor.prefer(Preferences(invisible=True))

    now = ann.snapshot()
    assert (now.watchers, now.spectators, now.seats[1].elsewhere) == (1, (), "")
    assert [name for name, *_ in online(bob)] == ["ann"]


@with_host
async def test_at_another_table_is_not_away(host):
    ann, bob = await host.two_players()
    told = []
    bob.close()
    ann.subscribe(lambda: told.append(ann.snapshot().seats[1].elsewhere))

    (await host.open("bob", "ladder", players=1)).close()

    assert told == ["table", ""]


@with_host
async def test_guests_cannot_pass_for_an_account_or_for_each_other(host):
    ann = await arrived(host.visitor("ann"))
    await arrived(host.visitor("bob"))
    await arrived(host.guest("bob"))
    await arrived(host.guest("di"))
    assert [name for name, *_ in online(ann)] == ["ann", "bob", "bob (guest)", "di (guest)"]
    assert [(await ann.people.find(it))[0] for it in ("BOB", "di")] == ["bob", "di (guest)"]

    await arrived(host.guest("Di"))

    with pytest.raises(Refused, match=r"Say which you mean: Di \(guest \w+\), di \(guest \w+\)"):
        await ann.people.find("di")
    assert (await ann.people.find(last := online(ann)[-1][0]))[0] == last


@with_host
async def test_an_account_cannot_pass_for_a_guest(host):
    ann, new = await arrived(host.visitor("ann")), await host.visitor("Ed (Guest)")
    assert new.name == "Ed"
    with pytest.raises(Refused, match="marks guests"):
        await new.rename("di \N{FULLWIDTH LEFT PARENTHESIS}guest)")

    # As release 0.1.0 allowed.
    await host.hall.services.store.accounts.rename(new.person.id, "di (guest)")
    new.close()
    guest = await arrived(host.guest("di"))
    await ann.people.mute("di (guest)", True)
    assert ann.person.muted == (guest.person.id,)

    await host.restart()
    ann, old = [await arrived(host.visitor(it)) for it in ("ann", "Ed (Guest)")]
    guest = await arrived(host.guest("di"))
    marked = f"di (guest {guest.person.id[-4:]})"
    assert {name for name, *_ in online(ann)} == {"ann", "di (guest)", marked}
    await ann.people.mute("di (guest)", True)
    await ann.people.mute(marked, True)
    assert ann.person.muted[-2:] == (old.person.id, guest.person.id)


@with_host
async def test_the_lobbys_chat_outlives_a_restart_but_not_a_day(host, clock):
    await (await host.guest("di")).people.say("  anyone\x1b for  Pig? ")
    await host.restart()
    ann = await arrived(host.visitor("ann"))

    assert chat(ann) == ["di (guest): anyone for Pig?"]
    clock.advance(24 * 3600)
    assert chat(ann) == []


@with_host
async def test_mutes_and_bans_take_lines_out_of_the_chat(host):
    ann = await arrived(host.visitor("ann"))
    for coming in (host.visitor("bob"), host.visitor("cy"), host.guest("di", "192.0.2.7")):
        await (await coming).people.say("hi")

    await ann.people.mute("bob", True)
    assert chat(ann) == ["cy: hi", "di (guest): hi"]
    await host.hall.admin.set_banned("cy", True)
    await host.hall.admin.silence(ip_network("192.0.2.0/24"))
    await until(lambda: not chat(ann))
    await ann.people.mute("bob", False)
    assert chat(ann) == ["bob: hi"]


@with_host
async def test_a_muted_guest_who_connects_again_is_still_muted_but_not_to_themselves(host):
    ann = await arrived(host.visitor("ann"))
    first = await arrived(host.guest("di", "192.0.2.7"))
    await ann.people.mute("di", True)
    first.close()
    await (await host.guest("flo", "192.0.2.7")).people.say("hi")
    await (await host.hall.visitor("bob", "SHA256:bob", "192.0.2.7")).people.say("hi")
    await (await host.guest("gus", "192.0.2.8")).people.say("hi")
    assert chat(ann) == ["bob: hi", "gus (guest): hi"]

    own = await arrived(host.guest("hal", "192.0.2.7"))
    await own.people.mute("flo", True)
    await own.people.say("hi")
    assert chat(own)[-1] == "hal (guest): hi"

    await ann.people.mute("hal", False)
    assert len(chat(ann)) == 4


@with_host
async def test_the_lobby_and_the_tables_share_one_limit_on_chat(host):
    await host.restart(chat_burst=2)
    table, ann = await host.open(players=2), await host.visitor("ann")
    await table.say("one")
    await ann.people.say("two")

    with pytest.raises(Refused, match="too fast"):
        await ann.people.say("three")
