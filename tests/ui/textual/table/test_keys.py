import pytest
from rich.cells import cell_len
from textual import events

from backline_engine.protocol import Preferences, Seat
from tests.support.fairground import SCREEN, fairground
from tests.support.table_screen import NARROW, WIDE, SeededTable, in_a_loop, viewing


@pytest.fixture
def table():
    return SeededTable(fairground())


@in_a_loop
async def test_arrows_and_enter_play_the_highlighted_move(table):
    async with viewing(table) as viewer:
        await viewer.press("down", "down", "up", "enter")

        assert table.played == ["visit:wheel"]
        assert "Moth visits the Wheel" in viewer.text


@in_a_loop
async def test_a_number_plays_its_move_and_a_number_with_none_does_nothing(table):
    async with viewing(table) as viewer:
        await viewer.press("9", "2")

        assert table.played == ["visit:wheel"]


@in_a_loop
async def test_the_highlighted_move_lights_its_place_and_shows_what_it_changes(table):
    async with viewing(table) as viewer:
        assert viewer.lit == "[Tent ]"
        assert "coins 2 → 1" in viewer.text

        await viewer.press("down")
        assert viewer.lit == "[Wheel]"

        await viewer.press("enter")
        assert "coins 1 → 0   Broke!" in viewer.text


@in_a_loop
async def test_a_move_that_is_not_on_offer_is_listed_with_its_reason(table):
    async with viewing(table) as viewer:
        assert "✗ Ride the coaster (it costs 9" in viewer.text
        assert "coins)" in viewer.text


@in_a_loop
async def test_several_are_picked_with_space_and_confirmed_once(table):
    async with viewing(table) as viewer:
        await viewer.press("3", "space", "down", "space")
        assert "coins 2 → 7" in viewer.text
        assert "enter confirm" in viewer.footer

        await viewer.press("enter")

        assert len(table.played) == 2
        assert table.state.scores[0] == 7


@in_a_loop
async def test_the_list_is_titled_your_move_only_while_it_is():
    table = SeededTable(fairground(), rivals_move=False)
    async with viewing(table) as viewer:
        assert "Your move" in viewer.text

        await viewer.press("enter", "enter")

        assert table.played == ["visit:tent"]
        assert "Your move" not in viewer.text
        assert "Waiting for Wasp" in viewer.text
        assert "enter" not in viewer.footer


@in_a_loop
async def test_a_refused_move_shows_its_reason_until_the_next_key(table):
    table.refusal = "The disk is full"
    async with viewing(table) as viewer:
        await viewer.press("enter")
        assert "The disk is full" in viewer.footer

        await viewer.press("down")
        assert "enter play" in viewer.footer


@in_a_loop
async def test_a_refusal_outlasts_chat_but_not_a_change_of_position(table):
    table.refusal = "The disk is full"
    async with viewing(table) as viewer:
        await viewer.press("enter")
        await table.say("hello")
        await viewer.press()
        assert "The disk is full" in viewer.footer

        table.play_once()
        await viewer.press()
        assert "The disk is full" not in viewer.footer


@in_a_loop
async def test_chat_takes_every_key_as_text_and_leaves_the_cursor_where_it_was(table):
    async with viewing(table) as viewer:
        await viewer.press("down", "c", *"q1[/]x", "backspace", "enter")

        assert "<Moth> q1[/] " in viewer.text
        assert "▶ 2 " in viewer.text
        assert not table.played
        assert not viewer.app.left


@in_a_loop
async def test_tab_walks_the_board_and_ends_at_the_table_and_its_invitation(table):
    table.change(ssh_command="ssh -t host", ticket="KXQD-7HF3K9QM")
    async with viewing(table) as viewer:
        assert "join KXQD-7HF3K9QM" in viewer.text

        await viewer.press("tab", "tab")
        assert "Bear: Its price is ours" in viewer.text

        await viewer.press("down")
        assert "ssh -t host join KXQD" in viewer.text
        assert "All made up." in viewer.text

        await viewer.press("escape")
        assert "Your move" in viewer.text


@in_a_loop
async def test_vi_keys_move_through_the_list(table):
    async with viewing(table) as viewer:
        await viewer.press("G", "k", "g", "j", "enter")

        assert table.played == ["visit:wheel"]


@in_a_loop
async def test_a_key_pressed_before_the_prompt_appeared_makes_no_move(table):
    async with viewing(table) as viewer:
        for key in [events.Key("1", "1"), events.Key("1", "1"), events.Key("enter", None)]:
            viewer.app.post_message(key)
        await viewer.press()

        assert table.played == ["visit:tent"]
        assert "Your move" in viewer.text


@in_a_loop
async def test_a_key_that_was_on_its_way_as_a_rival_moved_makes_no_move(monkeypatch):
    monkeypatch.setattr("backline_ui.textual.table.base._REACTION_SECONDS", 3600)
    table = SeededTable(fairground(), seat=1, rivals_move=False)
    table.pace = 1
    async with viewing(table) as viewer:
        table.play_once("visit:tent")
        await viewer.press("down", "enter", "1")

        assert "▶ 2 " in viewer.text
        assert not table.played


@in_a_loop
async def test_a_click_highlights_a_move_and_a_second_plays_it(table):
    async with viewing(table) as viewer:
        await viewer.click("Visit the Wheel")
        assert (viewer.lit, table.played) == ("[Wheel]", [])

        await viewer.click("Visit the Wheel")
        assert table.played == ["visit:wheel"]


@in_a_loop
async def test_a_place_on_the_board_and_a_key_in_the_footer_can_be_clicked(table):
    async with viewing(table) as viewer:
        await viewer.click("[Wheel]")
        await viewer.click("[Wheel]")
        assert table.played == ["visit:wheel"]

        await viewer.click("rules")
        await viewer.click("The wheel")
        assert "It goes round" in viewer.text


@in_a_loop
async def test_a_hint_goes_to_its_move_makes_its_picks_and_shows_its_preview(table):
    async with viewing(table) as viewer:
        await viewer.press("h")
        await viewer.sees("▶ 3 Sell prizes ← hint")

        await viewer.press("enter", "h")
        await viewer.sees("← hint")
        await viewer.sees("[✓] Kite")
        await viewer.sees("coins 2 → 4")
        hinted = table.state.moves()[-1]
        await viewer.press("enter")

        assert table.played == ["sell", hinted]


@in_a_loop
async def test_a_spectator_sees_the_watchers_and_no_secrets():
    table = SeededTable(fairground(), seat=None)
    table.change(watchers=2)
    async with viewing(table) as viewer:
        assert "Table KXQD · 2 watching" in viewer.text
        assert "Moth's bag" in viewer.text
        assert "Bear" not in viewer.text
        assert "name" not in viewer.footer


@in_a_loop
async def test_a_player_who_has_dropped_is_said_to_be_away():
    table = SeededTable(fairground(), seat=1, rivals_move=False)
    table.change(seats=(Seat("Moth", "person", present=False), Seat("Wasp", "person")))
    async with viewing(table) as viewer:
        assert "Moth is away" in viewer.text


@in_a_loop
async def test_a_stopped_table_shows_its_problem(table):
    async with viewing(table) as viewer:
        table.change(status="stopped", problem="game.rules:9: too long", decision=None, view=None)
        await viewer.press("tab", "escape")

        assert "game.rules:9: too long" in viewer.text


@in_a_loop
async def test_a_screen_that_fails_says_where_and_the_game_goes_on():
    table = SeededTable(fairground(SCREEN.replace('"Stalls"', '"{6 / (coins - 2)}"')))
    async with viewing(table) as viewer:
        assert "screen.toml:7" in viewer.text

        await viewer.press("tab", "escape", "enter")

        assert table.played == ["visit:tent"]


@in_a_loop
async def test_q_leaves_and_stops_listening(table):
    async with viewing(table) as viewer:
        await viewer.press("q")

        assert viewer.app.left
    assert not table.listeners


@in_a_loop
async def test_a_small_window_gets_a_notice_and_makes_no_moves_until_it_grows(table):
    async with viewing(table, (79, 24)) as viewer:
        assert "needs 80×24" in viewer.text
        for size in [(1, 1), (0, 0), (5, 40)]:
            await viewer.pilot.resize_terminal(*size)
            await viewer.press("enter")
        await viewer.pilot.resize_terminal(200, 60)
        await viewer.press()

        assert not table.played
        assert "Your move" in viewer.text


@in_a_loop
async def test_the_header_is_the_first_that_fits(table):
    async with viewing(table) as viewer:
        assert "FAIRGROUND   the fair" in viewer.text

        await viewer.pilot.resize_terminal(*WIDE)
        await viewer.press()
        assert "FAIRGROUND   a header" in viewer.text


@pytest.mark.parametrize("size", [NARROW, WIDE])
@in_a_loop
async def test_long_wide_and_markup_names_stay_text_inside_their_borders(size):
    table = SeededTable(fairground(), names=("日本語のバンド名はとても長いです", "x[/][@click=a]"))
    async with viewing(table, size) as viewer:
        await viewer.press("enter")

        assert "x[/][@click=a]" in viewer.text
        for line in viewer.text.splitlines()[1:-1]:
            assert cell_len(line) == size[0]
            assert line[-1] in "╮│╯"


@in_a_loop
async def test_the_plainest_terminal_gets_only_ascii(table):
    table.change(preferences=Preferences("mono", ascii=True))
    async with viewing(table) as viewer:
        assert viewer.text.isascii()
        assert viewer.lit == "[Tent ]"


@in_a_loop
async def test_no_color_in_a_local_terminal_is_honoured(table, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with viewing(table) as viewer:
        assert not any(segment.style.color for strip in viewer.strips for segment in strip)


@in_a_loop
async def test_a_running_table_invites_friends_to_watch_as_it_has_no_seat_for_them():
    table = SeededTable(fairground(), seat=1, rivals_move=False)
    table.change(ssh_command="ssh -t host")
    async with viewing(table) as viewer:
        assert "ssh -t host watch KXQD" in viewer.text
