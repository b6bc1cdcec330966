import re
from dataclasses import replace

import pytest

from backline_engine.tracing.review import Review
from backline_ui.cells.ending import chart, point_sources
from backline_ui.presenting import lines as ln
from tests.support.fairground import fairground
from tests.support.table_screen import SeededTable, in_a_loop, viewing


@pytest.fixture
def table():
    """Each starts with 2 coins. Moth buys two tickets; Wasp buys one, and sells a whistle for 1."""
    table = SeededTable(fairground(), rivals_move=False)
    for move in ("visit:tent", "sell", "whistle", "visit:wheel", "visit:tent"):
        table.play_once(move)
    return table


def reviewed(table, **review):
    return replace(table.snapshot(), review=Review(**review))


@in_a_loop
async def test_the_last_screen_says_who_won_and_where_the_points_came_from(table):
    async with viewing(table) as viewer:
        assert "Final standings" in viewer.text
        assert "★ Wasp wins ★" in viewer.text
        assert re.search(r"Wasp +Moth", viewer.text)
        assert re.search(r"Tickets +-1 +-2", viewer.text)
        assert re.search(r"Prizes +1 +·", viewer.text)
        assert "Wasp's biggest lead over you" in viewer.text
        assert "Scores, turn by turn" in viewer.text


@in_a_loop
async def test_the_chat_takes_the_charts_place_while_a_rematch_is_talked_over(table):
    async with viewing(table) as viewer:
        own, other = table.snapshot().seats
        await table.say("again?")
        table.change(rematch="Wasp", seats=(own, replace(other, wants_rematch=True)))

        await viewer.sees("Wasp wants a rematch: r accepts, x declines")
        assert "Log and chat" in viewer.text and "<Moth> again?" in viewer.text


@in_a_loop
async def test_v_steps_through_the_game_and_comes_back(table):
    async with viewing(table) as viewer:
        await viewer.press("v")
        await viewer.sees("Move 1 of 5")

        await viewer.press("q")
        await viewer.sees("Final standings")
        assert not viewer.app.left


@in_a_loop
async def test_chat_is_seen_on_a_last_screen_that_has_no_room_for_the_log(table):
    async with viewing(table) as viewer:
        await viewer.press("c", "g", "g", "enter")

        assert "<Moth> gg" in viewer.text


def test_the_smallest_sources_share_a_row_when_there_is_no_room(table):
    sources = [{"a": 1, "b": 2, "c": 9}, {"b": 3, "c": 1}]

    rows = point_sources(reviewed(table, sources=sources), 40, height=3)

    assert [ln.text(row).split() for row in rows] == [
        ["Wasp", "Moth"],
        ["C", "1", "9"],
        ["The", "rest", "3", "3"],
    ]


def test_the_chart_draws_each_score_and_names_its_line(table):
    history = [[0, 2], [0, 2], [1, 2], [1, 4], [1, 4]]

    lines = chart(reviewed(table, by_turn=history), room=11, height=5)

    assert [ln.text(line) for line in lines] == [
        "4┤   ╭─ Was",
        " │   │ ",
        "2┤───╯ ",
        " │  ╭── Mot",
        "0┤──╯  ",
    ]


def test_players_who_end_level_are_both_named(table):
    text = "".join(map(ln.text, chart(reviewed(table, by_turn=[[0, 0]] * 3), 40, 4)))

    assert "Moth" in text and "Wasp" in text
