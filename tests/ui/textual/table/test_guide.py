import pytest

from backline import library
from backline_ui.textual.table.guide import GuideScreen
from tests.support.fairground import fairground
from tests.support.table_screen import in_a_loop, showing

GUIDE = """
scenario "A first visit" for 2 players:
    teach "You have {coins} coins. Try the wheel."
    play "visit:wheel"
    teach "Now your rival moves."
    play "visit:tent"
    teach "Sell the bear and a kite."
    play "sell", "bear+kite"
    teach "That is all there is to it."
    expect coins == 6
"""


def guided():
    game = fairground(more={"scenarios/guide.rules": GUIDE})
    return showing(lambda: GuideScreen(game, paced=False))


@in_a_loop
async def test_the_learner_makes_the_moves_that_the_guide_explains():
    async with guided() as viewer:
        assert "You have 2 coins." in viewer.text
        assert "▶ 2 Visit the Wheel ← here" in viewer.text

        await viewer.press("enter")
        assert "Now your rival moves." in viewer.text
        assert "Your move" not in viewer.text

        await viewer.press("enter", "enter")
        assert "Sell the bear" in viewer.text
        assert "coins 1 → 6" in viewer.text

        await viewer.press("enter", "enter")
        assert viewer.app.left_with is True


@in_a_loop
async def test_another_move_is_turned_back_and_a_step_can_be_gone_over_again():
    async with guided() as viewer:
        await viewer.press("1")
        assert "follow the arrow" in viewer.footer
        assert "▶ 2 " in viewer.text

        await viewer.press("enter", "u")
        assert "Try the wheel." in viewer.text

        await viewer.press("q")
        assert viewer.app.left_with is False


@pytest.mark.parametrize("name", ["garage-rock", "rock-and-roll", "label-legends"])
@in_a_loop
async def test_enter_alone_gets_through_each_shipped_guide(name):
    game = library.load_with_scenarios(name)
    async with showing(lambda: GuideScreen(game, paced=False)) as viewer:
        steps = 0
        while "play a real game" not in viewer.footer:
            assert f" {(steps := steps + 1)} of " in viewer.text
            await viewer.press("enter")

        assert steps > 5
