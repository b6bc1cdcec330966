"""What Rock & Roll's screen says about a roll."""

from backline import library
from backline_ui.textual.table.guide import GuideScreen
from tests.support.table_screen import NARROW, WIDE, SeededTable, in_a_loop, showing, viewing


@in_a_loop
async def test_a_roll_that_could_finish_the_song_is_not_called_hopeless():
    game = library.load_with_scenarios("rock-and-roll")
    async with showing(lambda: GuideScreen(game, paced=False), WIDE) as viewer:
        # The second chapter's question.
        await viewer.press("n", "enter")

        # Guitar and Bass are left, and three dice are free.
        assert "Keep B, roll 2" in viewer.text
        assert "too few dice" not in viewer.text


@in_a_loop
async def test_the_narrow_screen_shows_what_the_labels_want():
    game = library.load("rock-and-roll")
    table = SeededTable(game, players=2)
    table.state = game.new(2, 1, {"record_labels": True}, force=["magpie"], logged=True)
    table.play_until(lambda _: True)

    async with viewing(table, NARROW) as viewer:
        assert "labels: PMFB 14♥" in viewer.text
