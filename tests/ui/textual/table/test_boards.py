import pytest

from backline_engine.protocol import Preferences
from backline_ui.presenting.panel_evaluator import PanelEvaluator
from tests.support.boards import DISCS, claiming, paving, skirmish, sowing, spreading, walking
from tests.support.table_screen import SeededTable, in_a_loop, viewing


@pytest.mark.parametrize(
    ("make", "keys", "move"),
    [
        (claiming, "right up enter", "place:d4"),
        (claiming, "B 2 enter", "place:b2"),
        (claiming, "space enter", "pass"),
        (claiming, "space escape left enter", "place:b3"),
        (lambda: claiming("5 by 5, hexagonal"), "up up enter", "place:b5"),
        (lambda: claiming(screen=DISCS + 'flipped = "true"'), "right up enter", "place:b2"),
        (walking, "d 1 enter escape left enter C 1 enter", "walk:b1:c1"),
        (walking, "d 1 e 1 enter", "walk:d1:e1"),
        (walking, "d 1 space d 2 enter down enter", "run:d1:d2"),
        (skirmish, "enter up enter", "march:scout_1:b2"),
        (skirmish, "enter enter", "rest:scout_1"),
        (paving, "up up enter", "pave:high_road"),
        (lambda: spreading(None), "enter", "place:centre"),
        (lambda: claiming("19 by 19"), "q 1 6 enter", "place:q16"),
        (walking, "e 4 enter d 1 e 1 enter", "walk:d1:e1"),
        (claiming, "c escape c 4 enter", "place:c4"),
        (sowing, "A 1 enter right enter enter", "a1+b1"),
        (sowing, "A 1 enter up space space up enter escape right enter enter", "a1+b3"),
    ],
)
@in_a_loop
async def test_keys_on_the_board_make_one_move(make, keys, move):
    table = SeededTable(make(), rivals_move=False)
    async with viewing(table) as viewer:
        await viewer.press(*keys.split())

    assert table.played == [move]


@in_a_loop
async def test_a_refused_place_gives_its_reason_and_a_wrong_name_plays_nothing():
    table = SeededTable(claiming("10 by 10"), rivals_move=False)
    table.play_once("place:a1")
    table.play_once("place:b1")
    async with viewing(table) as viewer:
        await viewer.press("b", "1", "enter")
        assert "✗ it is taken" in viewer.text

        await viewer.press("Z", "9", "enter", "h", "1")
        assert table.played == []


@in_a_loop
async def test_marks_have_shapes_in_monochrome_ascii():
    table = SeededTable(skirmish(), rivals_move=False)
    table.preferences = Preferences(theme="mono", ascii=True)
    table.play_once("rest:scout_1")
    async with viewing(table) as viewer:
        table.play_once("march:scout_2:e5")
        await viewer.press()

        assert "<oS2>" in viewer.text
        assert viewer.text.isascii()
        assert "[*S1]" in viewer.lit


@in_a_loop
async def test_clicks_pick_a_piece_and_then_where_it_goes():
    table = SeededTable(skirmish(), rivals_move=False)
    async with viewing(table) as viewer:
        await viewer.click("●S")
        await viewer.pilot.resize_terminal(100, 30)
        await viewer.press()
        await viewer.click("+")

    assert table.played == ["march:scout_1:b2"]


@in_a_loop
async def test_a_large_board_scrolls_with_the_cursor_and_keys_evaluate_nothing(monkeypatch):
    async with viewing(SeededTable(claiming("30 by 30"))) as viewer:
        assert "more ←↑↓→" in viewer.text
        monkeypatch.setattr(PanelEvaluator, "value", None)

        await viewer.press("A", "3", "0", "right")

        assert "more ↓→" in viewer.text
        assert "Claim b30" in viewer.text


@in_a_loop
async def test_a_watcher_scrolls_hexagons_and_the_coordinates_stay_in_sight():
    table = SeededTable(claiming("26 by 26, hexagonal"), seat=None)
    async with viewing(table) as viewer:
        await viewer.press(*["up", "right"] * 4)

        assert "more ←↓" in viewer.text
        assert viewer.text.splitlines()[2].split()[1] == "26"
        assert "x y z" in viewer.text


@in_a_loop
async def test_shift_scrolls_away_from_the_cursor_until_it_moves():
    async with viewing(SeededTable(claiming("30 by 30"))) as viewer:
        await viewer.press("shift+up", "shift+up")
        assert "more ←↓→" in viewer.text

        await viewer.press("down", "down", "down", "down", "down")
        assert "more ←↑↓→" in viewer.text


@in_a_loop
async def test_the_cursor_and_the_last_move_differ_in_shape_on_narrow_hexagons():
    table = SeededTable(claiming("13 by 13, hexagonal"), rivals_move=False)
    table.play_once("place:a1")
    async with viewing(table) as viewer:
        table.play_once("place:b1")
        await viewer.press()

        assert (viewer.text.count("○‹"), viewer.text.count("[]")) == (1, 1)


@in_a_loop
async def test_a_columns_letter_is_the_tables_key_unless_a_digit_follows():
    table = SeededTable(claiming("19 by 19"))
    async with viewing(table) as viewer:
        await viewer.press("c", "h", "i", "enter")
        assert table.snapshot().feed[-1].text == "hi"

        await viewer.press("q")
        assert "enter leave" in viewer.footer
        await viewer.press("enter")
        assert viewer.app.left


@in_a_loop
async def test_a_colour_may_come_from_what_most_places_lack_and_the_footer_leads_to_passing():
    screen = DISCS.replace('"cell.owner"', '"first(cell.owner.mine)"')
    async with viewing(SeededTable(walking(screen))) as viewer:
        assert "cannot be drawn" not in viewer.text
        assert "space to Pass" in viewer.footer


@in_a_loop
async def test_a_column_of_plain_numbers_can_stand_for_a_move():
    screen = """
[board.field]
each = "n in 0..5"
column = "n % 3 + 1"
row = "n / 3 + 1"
show = "{''}"
move = "place:{'a1' if n % 3 == 0 else 'b1' if n % 3 == 1 else 'c1'}"
"""
    table = SeededTable(claiming("3 by 1", screen), rivals_move=False)
    async with viewing(table) as viewer:
        await viewer.press("right", "right", "enter")

    assert table.played == ["place:c1"]
