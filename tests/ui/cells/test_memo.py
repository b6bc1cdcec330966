import random

import pytest

import backline
from backline_ui.cells.arrangement import arrange
from backline_ui.cells.boxes import Area
from backline_ui.cells.panels import IN_CELLS
from backline_ui.presenting.drawing_memo import DrawingMemo, OverBudget
from backline_ui.presenting.panel_evaluator import PanelEvaluator
from tests.support.fairground import fairground

ROWS = 'narrow = ["a", "moves | log"]\n'


def board(state, seat, memo, size=(120, 36)):
    evaluator = PanelEvaluator(
        state.view_for(seat), ("Moth", "Wasp", "Sleet"), seat or 0, IN_CELLS, memo
    )
    page = evaluator.page(state.game.screen)
    area, legend = Area(0, 0, size[0], size[1] - 2), state.game.screen.legend
    return arrange(page.rows_for(*size), evaluator, area, legend=legend).boxes


@pytest.mark.slow
@pytest.mark.parametrize("name", ["garage-rock", "rock-and-roll", "label-legends", None])
def test_viewers_who_share_a_memo_see_what_they_would_without_one(name):
    game = backline.load(name) if name else fairground(screen=None)
    state, dice, memo = game.new(3, seed=2), random.Random(2), DrawingMemo()
    for _ in range(40):
        size = dice.choice([(120, 36), (120, 36), (120, 36), (80, 24), (160, 45)])
        for seat in dice.sample([0, 1, 2, None], 2):
            assert board(state, seat, memo, size) == board(state, seat, None, size)
        for _ in range(dice.choice([0, 1, 1, 20])):
            if not state.over:
                state.play(dice.choice(state.moves()))


def test_a_panel_that_is_drawn_for_each_player_follows_them_all():
    game = fairground(ROWS + '[table.a]\neach = "you in players"\nshow = "{coins}"')
    state, memo = game.new(3, seed=1), DrawingMemo()
    before = board(state, 1, memo)

    state.play("visit:tent")

    assert board(state, 1, memo) == board(state, 1, None) != before


def test_a_formula_that_is_asked_of_each_player_is_drawn_once_for_all_viewers():
    game = backline.load("garage-rock")
    state, memo = game.new(3, seed=1), DrawingMemo()

    first, second = (
        next(it for it in board(state, seat, memo) if it.name == "bands") for seat in (0, 1)
    )

    assert first is second


def test_what_is_remembered_still_counts_toward_the_limit():
    levels = [f'[text.{a}]\nlines = "{f"<{b}>" * 20}"\n' for a, b in ("ab", "bc", "cd", "de")]
    game = fairground(ROWS + "".join(levels) + '[text.e]\nlines = "x"')

    with pytest.raises(OverBudget):
        board(game.new(3, seed=1), 0, DrawingMemo())


SHAPES = {
    "taller": ("a", 'repeat = "it in 1..coins"\nlines = "coin {it}"'),
    "too wide": ("a or short", "lines = \"{'x' * (100 - 20 * coins)}\""),
    "left out": ("a?", 'repeat = "it in 1..(21 - 10 * coins)"\nlines = "{it}"'),
    "with another sign": ("a", "lines = \"{'♥' if coins == 2 else '♪'}\""),
    "secret": ("a", 'lines = "{bag} {coins}"'),
}


@pytest.mark.parametrize(("choice", "inner"), SHAPES.values(), ids=SHAPES)
def test_a_kept_layout_follows_a_box_that_changes(choice, inner):
    game = fairground(
        f'narrow = ["{choice}", "moves | log"]\n[legend]\n"♥" = "love"\n"♪" = "music"\n'
        f'[text.a]\nlines = "<inner>"\n[text.inner]\n{inner}\n'
        + '[text.short]\nlines = "short"\n'
        * ("short" in choice)
    )
    state, memo, seen = game.new(3, seed=1), DrawingMemo(), set()
    while not state.over:
        for seat in (0, None, 1):
            boxes = board(state, seat, memo, (80, 24))
            assert boxes == board(state, seat, None, (80, 24))
            seen.add((seat, *(it.block for it in boxes)))
        state.play("visit:tent")
    assert sum(it[0] == 0 for it in seen) > 1
