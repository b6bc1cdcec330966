import pytest

from backline_engine.protocol import Preferences, Refused, TableRequest
from tests.support.hall import move, read, with_host


@with_host
async def test_a_key_keeps_its_name_and_no_other_key_can_take_it(host):
    await host.visitor("ann")
    await host.restart()

    assert (await host.hall.visitor("root", "SHA256:ann")).name == "ann"
    other = await host.hall.visitor("Ann", "SHA256:other")
    assert other.name == "Ann2"
    for look_alike in ("ANN", "ａｎｎ", "a n\u200dn"):
        with pytest.raises(Refused, match="Another player"):
            await other.rename(look_alike)
    await other.rename("Bea")
    await host.restart()
    assert (await host.hall.visitor("Ann", "SHA256:other")).name == "Bea"


@with_host
async def test_a_guest_with_a_players_name_is_marked_and_has_none_of_their_seats(host):
    ann = await host.open()

    guest = await (await host.guest("ann")).join(ann.snapshot().code)

    assert guest.snapshot().seat == 1
    assert [seat.guest for seat in ann.snapshot().seats] == [False, True]


@with_host
async def test_a_link_code_adds_a_key_and_brings_its_games_along(host):
    desk, _ = await host.two_players()
    past = await host.open("laptop", bots=1)
    await past.resign()
    running = await host.open("laptop", game="ladder", players=1)
    laptop = await host.visitor("laptop")
    code = await (await host.visitor("ann")).link_code()

    await laptop.link(f" {code.lower()} ")

    assert laptop.name == "ann"
    await move(running)
    await host.restart()
    await move(await host.join("laptop", desk))
    await move(await host.join("ann", running))
    assert len(await (await host.visitor("ann")).past_games(0, 9)) == 1
    assert [it.name for it in await host.hall.admin.accounts()] == ["ann", "bob"]


@with_host
async def test_a_link_code_works_once_and_not_for_long(host, clock):
    ann, eve = await host.visitor("ann"), await host.visitor("eve")
    used = await ann.link_code()
    await (await host.visitor("laptop")).link(used)
    with pytest.raises(Refused, match="wrong, used or"):
        await eve.link(used)

    old = await ann.link_code()
    clock.advance(600)
    with pytest.raises(Refused, match="wrong, used or"):
        await eve.link(old)


@with_host
async def test_two_seats_at_one_table_cannot_become_one_players(host):
    await host.two_players()
    code = await (await host.visitor("ann")).link_code()

    with pytest.raises(Refused, match="Both keys have a seat"):
        await (await host.visitor("bob")).link(code)
    with pytest.raises(Refused, match="without an SSH key"):
        await (await host.guest("cy")).link(code)


@with_host
async def test_settings_reach_every_session_and_are_remembered(host):
    table, wanted = await host.open(), Preferences(theme="light", ascii=True, bell=False)
    heard = []
    table.subscribe(lambda: heard.append(table.snapshot().preferences))

    await (await host.visitor("ann")).prefer(wanted)
    with pytest.raises(Refused, match="theme"):
        await table.prefer(Preferences(theme="neon"))
    await host.restart()

    assert heard == [wanted]
    assert (await host.visitor("ann")).preferences == wanted
    assert (await host.guest("ann")).preferences == Preferences()


@with_host
async def test_a_mute_follows_the_person_through_new_names_and_tables(host):
    ann, bob = await host.two_players(game="ladder")
    await bob.say("one")

    await ann.mute("bob", True)
    await bob.rename("Robert")
    await bob.say("two")
    assert (read(ann), ann.snapshot().speakers) == ([], {"Robert": True})
    assert read(bob) == ["<bob> one", "<Robert> two"]

    await host.restart()
    ann, bob = await host.two_players(game="ladder")
    await bob.say("three")
    assert read(ann) == []
    await ann.mute("bob", False)
    assert read(ann) == ["<bob> three"]


@with_host
async def test_a_lobby_hears_of_a_move_only_if_it_is_at_its_own_table(host):
    ann, _ = await host.two_players()
    bob, cy, heard = await host.visitor("bob"), await host.visitor("cy"), []
    bob.subscribe(lambda: heard.append("bob"))
    cy.subscribe(lambda: heard.append("cy"))

    await move(ann)
    assert heard == ["bob"]
    await bob.new(TableRequest("ladder", players=2))
    assert heard == ["bob", "bob", "cy"]
