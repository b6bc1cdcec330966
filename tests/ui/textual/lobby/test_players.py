"""Settings, accounts, past games, and the menu at a table."""

import re

from backline_engine.protocol import Preferences
from backline_server.tables import autopilot
from backline_ui.textual.lobby import past_games
from tests.support.hall import finish, read, think_on_threads, until, with_host
from tests.support.table_screen import viewing
from tests.support.visiting import visiting


@with_host
async def test_settings_show_at_once_and_on_the_next_visit(host):
    async with visiting(await host.visitor("ann")) as ann:
        await ann.pick("Settings")
        await ann.pick("Colours")
        await ann.pick("Characters")
        await until(lambda: ann.screen.isascii() and not ann.app.current_theme.dark)
    await host.restart()

    visitor = await host.visitor("ann")
    async with visiting(visitor) as ann:
        await ann.sees("> High Card")
        assert ann.screen.isascii() and not ann.app.current_theme.dark
    assert visitor.preferences == Preferences(theme="light", ascii=True)


@with_host
async def test_a_link_code_from_one_lobby_is_typed_into_another(host):
    # As markup, this name would be an error.
    async with visiting(await host.visitor("x[/]")) as desk:
        await desk.pick("Your name and keys")
        await desk.pick("Add another key")
        await desk.sees("Your link code")
        [code] = re.findall(r"\w{4}-\w{4}-\w{4}", desk.screen)

    async with visiting(await host.visitor("laptop"), notifications=True) as laptop:
        await laptop.pick("Your name and keys")
        await laptop.pick("I have a link code")
        await laptop.sees("Link code")
        await laptop.press(*code, "enter")
        await laptop.sees("This key now plays as x[/].")
        await until(lambda: "laptop" not in laptop.screen)

    assert (await host.visitor("laptop")).name == "x[/]"


@with_host
async def test_a_past_game_shows_its_result_and_can_be_stepped_through(host, monkeypatch):
    think_on_threads(monkeypatch)
    monkeypatch.setattr(past_games, "PAGE", 1)
    won, bob = await host.two_players(game="ladder")
    await bob.resign()
    await (await host.open(bots=1)).resign()

    async with visiting(await host.visitor("ann")) as ann:
        await ann.pick("Your past games")
        await ann.sees("2nd")
        await ann.pick("Older")
        await ann.sees("won", "1st     0  ● ann")
        await ann.pick(won.snapshot().code)
        await ann.sees("Final standings")
        await ann.press("v")

        await until(lambda: type(ann.app.screen).__name__ == "ReplayScreen")


@with_host
async def test_a_rematch_is_agreed_on_the_last_screen_and_a_spectator_follows_it(host):
    table, bob = await host.two_players(game="ladder")
    await finish(table, bob)
    cy = await host.watch("cy", bob)
    async with visiting(await host.visitor("ann"), table) as ann, viewing(cy) as spectator:
        await ann.sees("Final standings")

        await ann.press("r")
        await ann.sees("yet to answer", "b begins without them")
        await bob.say("not tonight")
        await bob.answer_rematch(False)
        await ann.sees("Final standings", "<bob> not tonight", "Declined")
        await bob.answer_rematch(True)

        await ann.sees(f"Table {bob.snapshot().rematch_code}", "Game 2. Wins so far")
        await until(lambda: spectator.app.left)
        assert spectator.app.left_with.snapshot().code == bob.snapshot().rematch_code


@with_host
async def test_the_menu_mutes_replaces_and_resigns(host):
    table, bob = await host.two_players(game="ladder")
    await bob.say("rude")
    async with visiting(await host.visitor("ann"), table) as ann:
        await ann.sees("rude")
        await ann.press("m")
        await ann.pick("Mute bob")
        await ann.sees("Unmute bob")
        await ann.pick("Have a bot play for bob")
        await until(lambda: bob.snapshot().seats[1].stand_in and "Unmute" not in ann.screen)
        assert "rude" not in ann.screen

        await ann.press("m")
        await ann.pick("Resign")
        await ann.pick("Yes, resign")

        await ann.sees("Final standings")
        await until(lambda: "Back to the table" not in ann.screen)
    assert read(bob)[-1] == "* ann resigns"


@with_host
async def test_leaving_to_a_bot_goes_to_the_lobby_and_returning_takes_over(host, monkeypatch):
    monkeypatch.setattr(autopilot, "DEFAULT_LEVEL", "random")
    table, bob = await host.two_players(game="ladder")
    async with visiting(await host.visitor("ann"), table) as ann:
        await ann.sees("Your move")
        await ann.press("m")
        await ann.pick("Leave, and let a bot play")
        await until(lambda: bob.snapshot().decision)

        await ann.sees("Your tables")
        await ann.pick(table.snapshot().code)

        await until(lambda: not bob.snapshot().seats[0].stand_in)
