from backline_engine.loading import load_game
from backline_rules.content.sources import Source
from tests.support.hall import LADDER, move, with_host
from tests.support.plain import Reader


@with_host
async def test_two_friends_find_each_other_and_play(host):
    ann, bob = Reader(await host.visitor("ann")), Reader(await host.visitor("bob"))
    await ann.hears()
    await bob.hears()
    assert "Online, bob: in the lobby." in await ann.answer("who")
    ann.type("say Choose 1 to 9:")
    await bob.hears("Lobby chat, ann: Choose 1 to 9:\n")
    code = (await host.open(players=2)).snapshot().code

    await ann.answer("invite bob", "You have invited bob.")
    await bob.hears(f"Notice: ann invites you to High Card at {code}. Type accept or decline.")
    await bob.answer("accept", "Waiting for ann.")

    await ann.hears(f"Notice: Your turn in High Card at {code}. Type next to go there.")
    assert "Notice: bob accepted your invitation." in ann.text
    await ann.answer("next", f"Table {code}: High Card.")


@with_host
async def test_a_spectator_sits_down(host):
    ann, bob = await host.open(players=2), await host.visitor("bob")
    reader = Reader(bob, await bob.watch(ann.snapshot().code))
    await reader.hears("type: sit")

    await reader.answer("sit", "Waiting for ann.")

    assert ann.snapshot().labels == ("ann", "bob")


@with_host
async def test_a_games_own_move_wins_over_a_command_even_from_a_script(host):
    rules = LADDER["play.rules"].replace('step "Step"', 'accept "Accept"')
    await host.restart([load_game([Source("ladder", LADDER | {"play.rules": rules})])])
    ann, bob = await host.open(game="ladder", players=2), await host.visitor("bob")
    reader = Reader(bob, await bob.join(ann.snapshot().code))
    reader.pipe("accept", "accept")
    await reader.hears("Waiting for ann.")

    await move(ann, "leap", "leap")

    await reader.hears("(?s)bob steps.*bob steps")


@with_host
async def test_next_leads_to_an_offer_of_a_rematch(host):
    ann, visitor = await host.open(players=2), await host.visitor("bob")
    code = ann.snapshot().code
    table = await visitor.join(code)
    await table.resign()
    table.close()
    bob = Reader(visitor)
    await bob.hears()

    await ann.answer_rematch(True)
    await bob.hears(f"ann offers a rematch of High Card at {code}. Type next to go there.")

    assert "Play a rematch" in await bob.answer("next")


@with_host
async def test_talk_in_the_lobby_does_not_repeat_its_menu(host):
    ann = Reader(await host.visitor("ann"))
    await ann.hears()

    for line in ("who", "say hello", "help"):
        assert "Open a new table" not in await ann.answer(line)

    assert "Open a new table" in await ann.answer("")
    assert "Leaderboard of High Card" in await ann.answer("ratings high card")
