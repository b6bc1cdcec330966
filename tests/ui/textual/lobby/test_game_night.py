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


@with_host
async def test_the_banner_leaves_a_guests_ticket_in_view(host):
    visitor = await host.guest("di")
    solo, other = [await visitor.new(TableRequest("ladder", 1)) for _ in range(2)]
    other.close()
    async with visiting(visitor, solo) as di:
        await di.sees(solo.snapshot().ticket, "Your turn", other.snapshot().code, "^g")


@with_host
async def test_a_nudge_is_not_counted_beside_its_turn(host):
    visitor = await host.visitor("bob")
    own = await visitor.new(TableRequest("high-card", 2, first=0, clock=3600))
    ann = await (await host.visitor("ann")).join(own.snapshot().code)
    own.close()
    async with visiting(visitor, size=(100, 24)) as bob:
        await bob.sees("Your turn in High Card")
        await ann.nudge()

        await bob.sees(f"ann nudges you: your turn in High Card at {ann.snapshot().code} · ")
        assert "+1 more" not in bob.screen


@with_host
async def test_an_open_table_comes_before_the_games_but_not_under_the_cursor(host):
    code = (await host.open(players=2)).snapshot().code
    async with visiting(await host.visitor("bob")) as bob:
        await bob.sees(code, "enter play")

        assert bob.screen.index(code) < bob.screen.index("\n│ Play")


@with_host
async def test_a_row_to_watch_names_the_players(host):
    ann = await host.open(players=2)
    await (await host.visitor("cy")).join(ann.snapshot().code)
    async with visiting(await host.visitor("bob")) as bob:
        await bob.sees("ann, cy │")


@with_host
async def test_a_guest_at_a_rated_table_is_told_why_they_only_watch(host):
    ann, guest = await host.open(players=2, rated=True, first=None), await host.guest("di")
    async with visiting(guest, await guest.watch(ann.snapshot().code)) as di:
        await di.sees("This table is rated, so a seat")

        assert "Take a seat" not in di.screen


@with_host
async def test_a_nameless_guest_is_shown_the_way_to_a_name_and_the_menu_has_alerts(host):
    ann, guest = await host.open(players=2), await host.guest("guest")
    async with visiting(guest, await guest.join(ann.snapshot().code)) as di:
        await di.sees("m give your name")
        await di.press("m")
        await di.pick("Settings")
        await di.sees("Turn alerts")


@with_host
async def test_a_phone_gets_its_keyboard_for_the_forms_search_and_names(host):
    wish = TableRequest("high-card", 2)
    async with visiting(await host.visitor("ann"), wish=wish) as ann:
        await ann.go_to("Your crew name")
        assert not ann.app.is_typing
        row = next(y for y, it in enumerate(ann.screen.splitlines()) if "▶" in it)
        await ann.pilot.click(offset=(8, row))
        await until(lambda: ann.app.is_typing)
        await ann.press(*"Owls", "enter")
        await ann.sees("● Owls")

        await ann.pick("Force into the deal")
        await until(lambda: ann.app.is_typing)


@with_host
async def test_a_tap_on_a_key_in_the_lobbys_footer_presses_it(host):
    async with visiting(await host.visitor("ann")) as ann:
        await ann.sees("p players")

        await ann.pilot.click(offset=(ann.screen.splitlines()[23].index("p players"), 23))

        await ann.sees("PLAYERS AND CHAT")
