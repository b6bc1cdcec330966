"""What Garage Rock's screen shows only later in a game."""

import pytest

import backline
from backline_engine.loading import load_game
from backline_rules.content.sources import Source
from tests.support.table_screen import NARROW, WIDE, SeededTable, in_a_loop, viewing

LATE = """
when band_formed:
    set week to last_week
    add super_fans to abilities
    gain 1 shop_fans[zinkos]
"""


def late_in_the_summer():
    files = {"mod.toml": 'format = 1\ngame = "garage-rock"\n', "late.rules": LATE}
    return SeededTable(load_game([*backline.load("garage-rock").sources, Source("late", files)]))


@pytest.mark.parametrize(("size", "super_fan"), [(NARROW, "☻ Zinko's"), (WIDE, "☻☺")])
@in_a_loop
async def test_abilities_super_fans_and_the_last_round_are_in_view(size, super_fan):
    async with viewing(late_in_the_summer(), size) as viewer:
        for words in ("LAST ROUND", "✪ Super Fans", super_fan):
            assert words in viewer.text
        assert "more: tab" not in viewer.text


@pytest.mark.parametrize("size", [NARROW, WIDE])
@in_a_loop
async def test_a_guests_ticket_is_shown_whole(size):
    table = SeededTable(backline.load("garage-rock"))
    table.change(ticket="KXQDVV-7HF3K9QM")
    async with viewing(table, size) as viewer:
        assert "KXQDVV-7HF3K9QM" in viewer.text


@in_a_loop
async def test_one_key_shows_the_battles_goals_all_popularity_and_the_next_gig():
    async with viewing(late_in_the_summer()) as viewer:
        await viewer.press("tab")

        for words in (
            "Songs written",
            "Demo tapes",
            "Popularity",
            "Wasp",
            "The next gig",
            "made up",
        ):
            assert words in viewer.text
