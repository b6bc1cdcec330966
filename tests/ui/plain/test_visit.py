from tests.support.hall import finish, move, with_host
from tests.support.plain import Reader


@with_host
async def test_a_table_is_opened_from_the_lobby_with_its_settings(host):
    ann = Reader(await host.visitor("ann"))
    await ann.hears()

    for choice in ("Open a new", "High Card", "Three players", "One bot", "Bot level", "random"):
        await ann.pick(choice)
    await ann.pick("Starting points")
    await ann.pick("5")
    await ann.pick("Turn clock")
    await ann.pick("5 minutes")
    await ann.pick("Private: no")
    await ann.pick("yes")
    heard = await ann.pick("Open the table", "Type bots")

    (table,) = await (await host.visitor("ann")).tables()
    assert (table.private, table.open_seats) == (True, 1)
    assert f"ssh -t example join {table.code}" in heard
    about = await ann.answer("table", "Invitation")
    assert "Starting points: 5" in about
    assert "Turn clock: 5 minutes." in about


@with_host
async def test_plain_play_has_every_answer_of_the_screens_form(host):
    ann = Reader(await host.visitor("ann"))
    await ann.hears()
    for choice in ("Open a new", "High Card", "Two players", "No bots"):
        await ann.pick(choice)

    for choice in ("Turn clock", "30 seconds", "Hints: yes", "no", "Goes first", "seat 2"):
        await ann.pick(choice)
    await ann.pick(r"Your \w+ name: ann", "go back:\n")
    assert "too long" in await ann.answer("M" * 17)
    await ann.pick(r"Your \w+ name: ann", "go back:\n")
    await ann.answer("Moth")
    await ann.pick("Force into the deal: nothing", "for a list:\n")
    assert "1. Nothing\n2. Ruby\nChoose" in await ann.answer("rub")
    assert "Force into the deal: Ruby" in await ann.pick("Ruby")
    await ann.pick("Open the table", "Type bots")

    (listed,) = await (await host.visitor("ann")).tables()
    table = (await (await host.visitor("cy")).watch(listed.code)).snapshot()
    assert (table.clock, table.hints, table.first, table.labels[0]) == (30, False, 1, "Moth")
    assert listed.forced == ("Ruby",)


@with_host
async def test_a_player_joins_leaves_finds_their_turn_and_asks_for_a_rematch(host):
    bob = await host.open("bob", first=1)
    ann = Reader(await host.visitor("ann"))
    await ann.hears()

    await ann.pick("Join a table: 1")
    assert "Your move" in await ann.pick(bob.snapshot().code)
    assert "Your tables: 1, and it is your move at 1" in await ann.answer("leave")
    await ann.pick("Your tables")
    await ann.pick(".*High Card, your move")
    await finish(await host.join("ann", bob), bob)
    await ann.hears("(?s)Final standings.*What next")
    await ann.pick("Play a rematch", r"The rematch waits for bob \(yet to answer\)")
    await bob.say("one more")
    await ann.hears("Chat, bob: one more")
    await bob.answer_rematch(True)

    await ann.hears("Game 2. Wins so far")


@with_host
async def test_a_refusal_and_going_back_both_lead_to_the_lobby(host):
    ann = Reader(await host.visitor("ann"))
    await ann.hears()

    assert 'No table has the code "AAAA"' in await ann.answer("join aaaa")
    assert "Type a number" in await ann.answer("dance")
    await ann.answer("new")
    assert "not a choice" in await ann.answer("99")
    assert "Lobby" in await ann.answer("back")


@with_host
async def test_a_guest_who_quits_is_told_the_plain_way_back(host):
    code = (await host.open("bob")).snapshot().code
    guest = Reader(await host.guest("ann"))

    guest.pipe(f"join {code}", "quit")

    await guest.running
    *_, ticket = guest.visit.farewell.split()
    assert guest.visit.farewell.endswith(f"ssh example plain join {ticket}")
    assert (await (await host.guest("ann")).join(ticket)).snapshot().seat == 1


@with_host
async def test_a_player_nudges_and_on_return_hears_all_that_they_missed(host):
    bob = await host.open("bob", game="ladder", players=2)
    ann = Reader(await host.visitor("ann"))
    await ann.hears()
    join = f"join {bob.snapshot().code}"
    await ann.answer(join, "Waiting for bob")
    await ann.answer("nudge", "You have nudged bob")
    await ann.answer("leave")

    await move(bob, "leap", "step")

    assert "Since you last looked:\nbob leaps\nbob steps" in await ann.answer(join)


@with_host
async def test_a_spectator_follows_a_rematch_and_a_word_for_the_lobby_still_reaches_it(host):
    ann, bob = await host.two_players(game="ladder")
    cy = Reader(await host.visitor("cy"))
    await cy.hears()
    await cy.answer(f"watch {ann.snapshot().code}", "You are watching")
    await bob.resign()
    await cy.hears("follow any rematch")

    for table in (ann, bob):
        await table.answer_rematch(True)
    await cy.hears(f"Table {ann.snapshot().rematch_code}: Ladder. You are watching")
    await (await bob.rematch()).resign()
    await cy.hears("(?s)Wins after 2 games: ann 2, bob 0.*follow any rematch")

    await cy.answer("join aaaa", "No table has the code")


@with_host
async def test_the_lobby_asks_before_it_tries_a_failed_database_again(host):
    ann = Reader(await host.visitor("ann"))
    await ann.hears()
    await host.hall.close()

    await ann.answer("", "Press enter to try again")
    ann.type("quit")
    await ann.running

    assert ann.text.count("the database failed") == 1
