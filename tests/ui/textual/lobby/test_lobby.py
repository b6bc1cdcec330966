import pytest

from backline_engine.protocol import TableRequest
from backline_ui.textual.lobby import home
from backline_ui.textual.table import pass_keyboard
from tests.support.hall import CARD_NAMES, until, with_host
from tests.support.visiting import visiting

MARKUP = "x[/][@click=a]"


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
@with_host
async def test_the_lobby_shows_a_games_credits_and_which_values_are_ours(host, size):
    async with visiting(await host.guest("ann"), size=size) as ann:
        await ann.sees(
            "ann (guest)", "2–3 players", "Made for these tests.", "Every value is ours."
        )


@with_host
async def test_arrows_and_enter_alone_go_from_the_lobby_to_the_final_standings(host):
    async with visiting(await host.visitor("ann")) as ann:
        await ann.pick("High Card")
        await ann.pick("Play against bots")
        await ann.go_to("Bot level")
        await ann.press("left", "left")
        await ann.pick("Start the game")
        for _ in range(40):
            await until(lambda: "Your move" in ann.screen or "Final standings" in ann.screen)
            if "Final standings" in ann.screen:
                break
            await ann.press("enter")

        await ann.sees("Final standings")


@with_host
async def test_the_form_opens_the_table_that_it_shows(host):
    visitor = await host.visitor("ann")
    async with visiting(visitor, size=(120, 36)) as ann:
        await ann.pick("High Card")
        await ann.pick("Play with friends")
        for row in ("Seats", "Bots", "Goes first", "Starting points", "Private", "Turn clock"):
            await ann.go_to(row)
            await ann.press("right")
        await ann.pick("Hints")
        await ann.pick("Force into the deal")
        await ann.sees("Nothing")
        await ann.press(*"qu")
        await ann.sees("Force into the deal: qu_")
        await ann.press("enter")
        await ann.go_to("Your crew name")
        await ann.press(*"jkq hlx", "backspace")
        await ann.pick("Open the table")
        await ann.sees("While you wait", "Forced into the deal: Quartz")
        [listed] = await visitor.tables()
        await ann.sees(f"Table {listed.code}", f"ssh -t example join {listed.code}")

    snapshot = (await visitor.join(listed.code)).snapshot()
    assert snapshot.labels == ("jkq hl", "", "Moth")
    assert (snapshot.first, snapshot.options) == (0, {"bonus": 5, "broken": False})
    assert (snapshot.private, snapshot.clock, snapshot.hints) == (True, 30, False)


@with_host
async def test_a_table_opened_elsewhere_appears_and_can_be_joined(host, monkeypatch):
    monkeypatch.setattr(home, "REFRESH_SECONDS", 0.01)
    async with visiting(await host.visitor("bob")) as bob:
        await bob.sees("High Card")
        ann = await host.open(first=1)

        await bob.pick(ann.snapshot().code)

        await bob.sees("Your move")


@with_host
async def test_watching_a_waiting_table_takes_no_seat(host):
    ann = await host.open()
    async with visiting(await host.visitor("bob")) as bob:
        await bob.go_to(ann.snapshot().code)
        await bob.press("w")

        await bob.sees("open seat", "1 watching")


@with_host
async def test_a_wrong_code_is_refused_in_the_dialog_and_can_be_corrected(host):
    code = (await host.open(first=1)).snapshot().code
    async with visiting(await host.visitor("bob")) as bob:
        await bob.pick("Join by code")
        await bob.press(*"[/]", "enter")
        await bob.sees('No table has the code "[/]"')

        await bob.press(*["backspace"] * 3, *code.lower(), "enter")

        await bob.sees("Your move")


@with_host
async def test_the_waiting_room_renames_fills_with_bots_and_starts(host):
    table = await host.open()
    async with visiting(await host.visitor("ann"), table) as ann:
        await ann.pick("Change your crew name")
        await ann.press(*MARKUP, "enter")
        await ann.sees(f"Goes first: {MARKUP}")

        await ann.pick("Fill with bots")

        await ann.sees("Your move")
        assert table.snapshot().labels == (MARKUP, "Moth")


@with_host
async def test_a_game_that_starts_behind_a_dialog_is_shown_once_it_closes(host):
    table = await host.open()
    async with visiting(await host.visitor("ann"), table) as ann:
        await ann.pick("Change your crew name")
        await ann.sees("Your crew name")
        await host.join("bob", table)

        await ann.press(*"Late", "enter")

        await ann.sees("Your move", "Late")


@with_host
async def test_markup_in_a_name_is_shown_as_typed_in_the_lobby(host):
    code = (await host.open(MARKUP)).snapshot().code
    async with visiting(await host.guest(MARKUP)) as guest:
        await guest.go_to(code)

        await guest.sees(f"{MARKUP} (guest)", f"● {MARKUP}")


@with_host
async def test_a_guest_is_shown_a_ticket_and_given_it_again_on_leaving(host):
    visitor = await host.guest("ann")
    table = await visitor.new(TableRequest("high-card"))
    ticket = table.snapshot().ticket
    async with visiting(visitor, table) as ann:
        await ann.sees(ticket)
        await ann.pick("Back to the lobby")
        await ann.sees("Your tables")

    assert ann.app.farewell.endswith(f"ssh -t example join {ticket}")


@with_host
async def test_a_seat_given_up_is_in_neither_the_lobby_nor_the_farewell(host):
    table = await host.open()
    async with visiting(await host.visitor("ann"), table) as ann:
        await ann.pick("Give up your seat")
        await ann.sees("Lobby", "High Card")

        assert table.snapshot().code not in ann.screen + ann.app.farewell


@with_host
async def test_a_curtain_hides_each_hand_until_its_owner_has_the_keyboard(host):
    visitor = await host.hall.local_visitor("ann")
    async with visiting(visitor, size=(120, 36), wish=TableRequest("high-card")) as players:
        await players.pick("Play with friends")
        await players.go_to("Goes first")
        await players.press("right")
        await players.pick("Start the game")

        for played, label in enumerate(["ann", "Moth"]):
            await players.sees("Pass the keyboard", f"It is {label}'s move")
            behind = players.app.screen_stack[-2]._compositor.render_strips()
            assert sum(any(card in line.text for line in behind) for card in CARD_NAMES) == played
            await players.press("enter")
            await players.sees("Your move")
            await players.press_until_gone("enter", "Your move")

        await players.sees("Pass the keyboard")
        await players.press("q")
        await players.sees("Your tables")


@with_host
async def test_a_doubled_enter_does_not_lift_the_curtain(host, monkeypatch):
    monkeypatch.setattr(pass_keyboard, "QUIET_SECONDS", 3600)
    await host.restart(pace=1)
    visitor = await host.hall.local_visitor("ann")
    table = await visitor.new(TableRequest("high-card", labels=("", "")))
    async with visiting(visitor, table) as players:
        await players.sees("Pass the keyboard")

        await players.press("enter", "enter")

        assert "Pass the keyboard" in players.screen and table.snapshot().seat is None


@pytest.mark.parametrize("size", [(0, 0), (1, 1), (12, 4)])
@with_host
async def test_a_table_can_be_opened_blind_in_a_tiny_terminal(host, size):
    visitor = await host.visitor("ann")
    async with visiting(visitor, size=size) as ann:
        for screen in ("LobbyScreen", "Pick", "NewTable"):
            await until(lambda screen=screen: type(ann.app.screen).__name__ == screen)
            await until(lambda: ann.app.screen.menu.cursor)
            await ann.press("enter")
        await until(lambda: type(ann.app.screen).__name__ == "TableScreen")

    assert len(await visitor.tables()) == 1


@with_host
async def test_the_host_removes_a_player_who_is_sent_back_to_the_lobby(host):
    table = await host.open(players=3)
    async with visiting(await host.visitor("bob"), await host.join("bob", table)) as bob:
        await bob.sees("While you wait")
        await bob.press("c")
        await bob.sees("confirm   esc cancel")
        await bob.press(*"hi", "enter")
        await bob.sees("<bob> hi")

        await table.remove(1)

        await bob.sees("Lobby", "2 seats open")


@with_host
async def test_a_click_highlights_a_row_and_another_chooses_it(host):
    async with visiting(await host.visitor("ann")) as ann:
        await ann.sees("Ladder")
        row = next(n for n, line in enumerate(ann.screen.splitlines()) if "  Ladder" in line)

        await ann.pilot.click(offset=(8, row))
        await ann.sees("▶ Ladder")
        await ann.pilot.click(offset=(8, row))

        await ann.sees("Play against bots")


@with_host
async def test_a_long_lobby_scrolls_to_its_last_row(host):
    for number in range(25):
        await host.open(f"p{number}")
    async with visiting(await host.visitor("ann")) as ann:
        await ann.sees("▼ more")

        await ann.press("up")

        await ann.sees("▲ more", "▶ Leave")
