import math
import re

import pytest

from backline import library
from backline_engine.scenarios.lessons import chapters_of, lesson
from backline_ui.textual.table.guide import GuideScreen, Learner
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


CHAPTERS = """
scenario "Visiting" for 2 players:
    teach "Hello, {you}. This is {players[2]}."
    ask "Go to a stall.":
        wrong "sell" because "Keep your {coins} coins' worth."
        right "visit:wheel" because "Round it goes."
        right "visit:tent"
    teach "You are left with {coins}."

scenario "Selling" for 2 players:
    play "sell"
    ask "Sell the bear with something.":
        right "bear+*"
        wrong "*" because "That is not a pair with the bear."
"""


def in_chapters(learner):
    game = fairground(more={"scenarios/guide.rules": CHAPTERS})
    return showing(lambda: GuideScreen(game, learner, paced=False))


@in_a_loop
async def test_a_wrong_answer_gets_its_reply_and_any_right_one_passes_the_chapter():
    passed = []

    async def remember(chapter):
        passed.append(chapter)

    async with in_chapters(Learner("ann", remember=remember)) as viewer:
        assert "Hello, ann." in viewer.text
        await viewer.press("enter")
        assert "←" not in viewer.text.removesuffix(viewer.footer)

        await answer(viewer, "sell")
        assert "✗ Keep your 2 coins" in viewer.text
        assert passed == []

        await answer(viewer, "visit:wheel")
        assert "✓ Round it goes." in viewer.text
        await viewer.press("escape")
        await answer(viewer, "visit:tent")
        assert "✓ Right." in viewer.text
        assert viewer.app.screen.snapshot.view.to_json() == after("visit:tent")
        assert passed == ["Visiting"]


def after(move):
    guide = f'scenario "A visit" for 2 players:\n    teach "Go."\n    play "{move}"\n'
    return lesson(fairground(more={"scenarios/guide.rules": guide}))[-1].state.view_for(0).to_json()


async def answer(viewer, move_id):
    assert viewer.app.screen.move_list.pointer.go_to(move_id)
    await viewer.press("enter")


@in_a_loop
async def test_chapters_are_resumed_listed_repeated_and_skipped():
    async with in_chapters(Learner(passed=["Visiting"])) as viewer:
        await viewer.sees("Chapters")
        assert re.search(r"1 Visiting +✓ done", viewer.text)
        assert re.search(r"▶ +2 Selling", viewer.text)

        await viewer.press("up", "enter")
        assert "Chapter 1 of 2" in viewer.text
        await viewer.press("n")
        assert "Sell the bear" in viewer.text

        await viewer.press("c", "down", "enter")
        assert viewer.app.left_with is True


@pytest.mark.slow
@pytest.mark.parametrize("name", ["garage-rock", "rock-and-roll", "label-legends"])
@in_a_loop
async def test_enter_alone_answers_no_question_of_a_main_game(name):
    game = library.load_with_scenarios(name)
    async with showing(lambda: GuideScreen(game, paced=False)) as viewer:
        screen = viewer.app.screen
        for chapter in chapters_of(game):
            for beat in chapter.beats[:-1]:
                # Straight to the screen, as drawing after each of these keys would take seconds.
                for _ in range(3 if beat.question else 1):
                    await screen._press("enter", math.inf)
                if beat.question:
                    assert screen._beat is beat, chapter.name
                    await screen.play(
                        next(it for it in screen.snapshot.decision.moves if it.id == beat.move)
                    )
            await screen._press("n", math.inf)
        assert screen._passed == {it.name for it in chapters_of(game)}


@pytest.mark.parametrize("name", ["garage-rock", "rock-and-roll", "label-legends"])
@in_a_loop
async def test_a_main_games_guide_ends_on_the_standings_and_offers_a_real_game(name):
    game = library.load_with_scenarios(name)
    *earlier, last = chapters_of(game)
    learner = Learner("ann", passed=[it.name for it in earlier])
    async with showing(lambda: GuideScreen(game, learner, paced=False)) as viewer:
        await viewer.sees("Chapters")
        await viewer.press("enter")
        for beat in last.beats[:-1]:
            await (answer(viewer, beat.move) if beat.question else viewer.press("enter"))

        assert "Final standings" in viewer.text
        await viewer.press("enter")
        assert viewer.app.left_with is True
