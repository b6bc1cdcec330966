import asyncio
import gc
import weakref

import pytest

from tests.support.fairground import fairground
from tests.support.table_screen import SeededTable, in_a_loop, viewing


@in_a_loop
async def test_news_waits_for_the_key_that_is_being_handled():
    table, asked, answered = SeededTable(fairground()), asyncio.Event(), asyncio.Event()

    async def play(move_id, revision):
        asked.set()
        await answered.wait()

    table.play = play
    async with viewing(table) as viewer:
        viewer.app.simulate_key("enter")
        await asked.wait()
        table.change(code="NEWS")
        for _ in range(10):
            await asyncio.sleep(0)
        assert viewer.app.screen.snapshot.code == "KXQD"

        answered.set()

        await viewer.sees("Table NEWS")


@in_a_loop
async def test_an_error_in_a_redraw_ends_the_app_as_a_crash():
    table = SeededTable(fairground())
    with pytest.raises(TypeError):
        async with viewing(table) as viewer, asyncio.timeout(20):
            table.change(seats=None)
            while viewer.app.return_code is None:
                await asyncio.sleep(0)


@in_a_loop
async def test_a_closed_table_frees_what_it_drew_without_the_collector():
    async with viewing(SeededTable(fairground())) as viewer:
        screen = viewer.app.screen
        scene, memo = weakref.ref(screen.scene), screen._memo
        assert memo
        gc.disable()
        try:
            await viewer.press("q")
            async with asyncio.timeout(20):
                while screen.is_attached:
                    await asyncio.sleep(0.01)
        finally:
            gc.enable()

        assert scene() is None
        assert not memo


@in_a_loop
async def test_news_that_comes_as_a_table_closes_is_not_drawn():
    table = SeededTable(fairground())
    async with viewing(table) as viewer:
        screen = viewer.app.screen
        unsubscribe = screen._unsubscribe

        def at_the_last_moment():
            table.change(code="NEWS")
            unsubscribe()

        screen._unsubscribe = at_the_last_moment
        await viewer.press("q")
        async with asyncio.timeout(20):
            while screen.is_attached:
                await asyncio.sleep(0.01)

        assert screen.scene is None
        assert not screen._window_title._title
