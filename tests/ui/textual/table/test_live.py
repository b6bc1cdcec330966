"""The screen at a real table."""

import re
import time

import pytest

from backline_engine.protocol import Preferences
from tests.support.fairground import fairground
from tests.support.hall import finish, move, until, with_host
from tests.support.table_screen import SeededTable, in_a_loop, viewing


@with_host
async def test_the_end_of_a_turn_can_be_undone_until_the_next_player_acts(host):
    ann, bob = await host.two_players(game="ladder")
    await move(ann, "step", "leap")
    async with viewing(ann) as viewer:
        assert "u undo" in viewer.footer

        await viewer.press("u")
        await viewer.sees("Your move")
        assert "leaps" not in viewer.text

        await move(ann, "leap")
        await move(bob, "step")
        await viewer.press()
        assert "undo" not in viewer.footer

        await viewer.press("u")
        await viewer.sees("✗")
        assert "leaps" in viewer.text


@with_host
async def test_the_bell_rings_and_the_title_changes_once_when_the_turn_comes(host, sent):
    ann, bob = await host.two_players(game="ladder")

    def titles():
        return re.findall("\x1b]2;(.*?)\x1b", "".join(sent))

    async with viewing(bob) as viewer:
        await move(ann, "step", "step")
        await viewer.sees("Your move")
        await viewer.press("enter")
        await until(lambda: len(bob.snapshot().feed) == 3)

        assert sent.count("\a") == 1
        assert titles() == ["Ladder - Backline", "Your turn! Ladder - Backline"]

        await bob.prefer(Preferences(bell=False))
        await move(bob, "step")
        await viewer.sees("Waiting for")
        await move(ann, "step", "step")
        await viewer.sees("Your move")

        assert sent.count("\a") == 1


@with_host
async def test_enter_takes_a_seat_back_from_its_stand_in(host):
    _, bob = await host.two_players(game="ladder")
    await bob.stand_in(1)
    async with viewing(bob) as viewer:
        assert "A bot is playing for you" in viewer.text

        await viewer.press("enter")

        await viewer.sees("Waiting for")
        assert not bob.snapshot().seats[1].stand_in


@with_host
async def test_r_joins_the_rematch_that_a_rival_offers(host):
    ann, bob = await host.two_players(game="ladder")
    await finish(ann, bob)
    async with viewing(bob) as viewer:
        await ann.answer_rematch(True)
        await viewer.sees("ann wants a rematch")

        await viewer.press("r")

        await until(lambda: viewer.app.left)
        assert viewer.app.left_with.snapshot().code == ann.snapshot().rematch_code


@with_host
async def test_a_change_of_theme_shows_at_once(host):
    ann, _ = await host.two_players(game="ladder")
    async with viewing(ann) as viewer:

        def backgrounds():
            styles = {segment.style for strip in viewer.strips for segment in strip}
            return {style.bgcolor and style.bgcolor.name for style in styles}

        for theme, background in [("light", "#ffffff"), ("mono", None), ("dark", "#121212")]:
            await ann.prefer(Preferences(theme))
            await viewer.press()
            assert backgrounds() == {background}


@pytest.mark.parametrize(
    ("seconds", "shown"), [(-3, "0:00"), (590, "9:"), (3570, "60 min"), (250_000, "3 days")]
)
@in_a_loop
async def test_the_header_says_how_long_is_left(seconds, shown):
    table = SeededTable(fairground())
    table.change(deadline=time.monotonic() + seconds)
    async with viewing(table) as viewer:
        assert re.search(rf" {shown}\d* left  Table KXQD", viewer.text)


@in_a_loop
async def test_the_clock_counts_down_by_itself():
    table = SeededTable(fairground())
    async with viewing(table) as viewer:
        table.change(deadline=time.monotonic() + 0.3)

        await viewer.sees("0:00 left")
