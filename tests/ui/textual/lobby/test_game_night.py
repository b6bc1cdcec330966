from backline_engine.protocol import TableRequest
from tests.support.hall import move, until, with_host
from tests.support.visiting import visiting


@with_host
async def test_a_player_is_seen_spoken_to_and_invited_to_a_new_game(host):
    bob = await host.visitor("bob")
    async with visiting(await host.visitor("ann")) as ann:
        await bob.people.arrive()
        await bob.people.say("[b]anyone?")
        await ann.sees("Online: bob", "<bob> [b]anyone?")
        await ann.press("c", "q", "enter")
        await ann.sees("<ann> q")

        await ann.press("p")
        for row in ("bob", "Invite to a new game", "High Card"):
            await ann.pick(row)
        await ann.sees("New table")
        await ann.pick("Open the table")
        await ann.sees("bob  no answer yet")
        await bob.inbox.refresh()
        await bob.inbox.decline(bob.inbox.items()[0].code)

        await ann.sees("bob declined your invitation.", "bob  declined")


@with_host
async def test_one_key_leads_from_under_a_dialog_to_an_invitation_or_a_turn(host):
    visitor, ann = await host.visitor("bob"), await host.visitor("ann")
    solo = await visitor.new(TableRequest("ladder", 1))
    code = (await ann.new(TableRequest("high-card", 2, first=0))).snapshot().code
    async with visiting(visitor, solo) as bob:
        await bob.sees("Your move")
        await ann.people.invite("bob", code)
        await bob.sees(f"ann invites you to High Card at {code}")
        await bob.press("m", "ctrl+g")
        await bob.pick("Accept")
        await bob.sees(f"Table {code}", "Your turn in Ladder")
        assert "Your move" not in bob.screen

        await bob.press("ctrl+g")
        await bob.sees(f"Table {solo.snapshot().code}")
        await move(await ann.join(code))
        await bob.sees(f"Your turn in High Card at {code}")
        await bob.pilot.click(offset=(50, 22))
        await bob.sees(f"Table {code}", "Your turn in Ladder")
        await bob.press("ctrl+x")
        await until(lambda: "Your turn in" not in bob.screen)


@with_host
async def test_a_spectator_takes_an_open_seat(host):
    ann, visitor = await host.open(players=2), await host.visitor("bob")
    async with visiting(visitor, await visitor.watch(ann.snapshot().code)) as bob:
        await bob.sees("1 watching: bob")
        await bob.pick("Take a seat")
        await bob.sees("Waiting for ann")

        assert (ann.snapshot().labels, ann.snapshot().watchers) == (("ann", "bob"), 0)
