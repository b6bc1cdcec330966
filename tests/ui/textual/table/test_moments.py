import pytest

import backline
from backline_engine.protocol import Preferences
from backline_ui.cells.moments import frames
from backline_ui.cells.scene import Scene
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import DrawingMemo
from tests.support.fairground import SCREEN, fairground
from tests.support.table_screen import SeededTable, in_a_loop, viewing

MOMENT = """
[text.walk]
title = "{you} arrives"
lines = "{'.' * frame} {place}, with {coins} left"

[moment.arrived]
show = "walk"
frames = 2
"""


def paced(screen=MOMENT + "seconds = 2", rivals_move=False):
    table = SeededTable(fairground(SCREEN + screen), rivals_move=rivals_move)
    table.pace = 1
    return table


def test_each_frame_is_drawn_from_the_position_at_that_instant():
    table = paced(MOMENT + 'over = "stalls"')
    scene = Scene(table.snapshot(), 80, 24)
    for move in ("visit:wheel", "visit:tent", "visit:tent"):
        table.play_once(move)

    drawn = frames(scene, table.snapshot().feed[0])

    assert [ln.text(it.block.lines[1]).strip("│ ") for it in drawn] == [
        ". Wheel, with 1 left",
        ".. Wheel, with 1 left",
    ]
    assert {it.block.area for it in drawn} == {scene.boxes[0].block.area}


@in_a_loop
async def test_a_moment_comes_before_its_outcome_and_a_key_only_skips_it():
    table = paced(rivals_move=True)
    async with viewing(table) as viewer:
        await viewer.press("enter")
        assert "Moth arrives" in viewer.text
        assert "Moth visits" not in viewer.text

        await viewer.press("1")

        assert "arrives" not in viewer.text
        assert "Moth visits the Tent" in viewer.text
        assert table.played == ["visit:tent"]


@in_a_loop
async def test_chat_opens_during_a_moment_so_that_its_words_make_no_move():
    table = paced(rivals_move=True)
    async with viewing(table) as viewer:
        await viewer.press("enter")
        assert "Moth arrives" in viewer.text

        await viewer.press("c", "1", "2")

        assert "Say: 12" in viewer.footer
        assert table.played == ["visit:tent"]


@in_a_loop
async def test_a_moment_ends_by_itself():
    async with viewing(paced(MOMENT + "seconds = 0.05")) as viewer:
        await viewer.press("enter")

        await viewer.sees("Moth visits the Tent")
        assert "arrives" not in viewer.text


@pytest.mark.parametrize("why", ["turned off", "no pace", "broken"])
@in_a_loop
async def test_a_moment_is_left_out(why):
    table = paced(MOMENT.replace("{coins}", "{1 / (coins - 1)}" if why == "broken" else "{coins}"))
    table.pace = 0 if why == "no pace" else 1
    table.preferences = Preferences(moments=why != "turned off")
    async with viewing(table) as viewer:
        await viewer.press("enter")

        assert "arrives" not in viewer.text
        assert "Moth visits the Tent" in viewer.text


@in_a_loop
async def test_a_moment_does_not_interrupt_someone_who_is_typing():
    table = paced()
    async with viewing(table) as viewer:
        await viewer.press("c", "h")
        table.play_once("visit:tent")
        await viewer.press("i")

        assert "arrives" not in viewer.text
        assert "Say: hi" in viewer.footer


@pytest.mark.slow
@pytest.mark.parametrize("name", ["garage-rock", "rock-and-roll", "label-legends"])
def test_every_moment_of_a_shipped_game_is_brief_and_fits_the_smallest_screen(name):
    table = SeededTable(backline.load(name), players=4, seed=3)
    scene = Scene(table.snapshot(), 80, 24)
    log = table.play_until(lambda state: False).snapshot().feed
    latest = {line.moment.name: line for line in log if line.moment}

    assert latest.keys() == table.state.game.screen.moments.keys()
    for line in latest.values():
        drawn = frames(scene, line)
        assert 0 < sum(frame.seconds for frame in drawn) < 6
        assert not any("…" in ln.text(row) for frame in drawn for row in frame.block.lines)


def test_a_moment_that_recurs_is_not_taken_from_the_memo():
    table, memo = paced(), DrawingMemo()
    scene = Scene(table.snapshot(), 80, 24)
    for _ in range(3):
        table.play_once("visit:tent")
    first, _, again = table.snapshot().feed

    shown = [frames(scene, it, memo)[0].block.lines for it in (first, first, again)]

    assert shown[0] is shown[1]
    assert "with 1 left" in "".join(map(ln.text, shown[0]))
    assert "with 0 left" in "".join(map(ln.text, shown[2]))
