import asyncio
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import backline
from backline_engine import coaching
from backline_engine.bots import TIME_CAP, bot
from backline_engine.game import Game
from backline_engine.protocol import Preferences, Refused, TableRequest
from backline_engine.wasm.emitting.routines import RoutineCompiler
from backline_server.tables import bot_pool
from tests.support.hall import finish, ladder, think_on_threads, until, with_host


@with_host
async def test_the_default_opponent_is_medium_and_thinks_in_a_process_that_may_die(host, caplog):
    visitor, before = await host.visitor("ann"), set(multiprocessing.active_children())
    ann = await visitor.new(TableRequest("ladder", bots=1, first=1))
    assert ann.snapshot().seats[0].player == "medium"
    await finish(ann)

    for process in set(multiprocessing.active_children()) - before:
        os.kill(process.pid, signal.SIGKILL)
    again = await ann.rematch()
    await finish(again)

    assert caplog.text.count("A bot's process failed") == 1


def test_a_bot_whose_process_cannot_start_still_moves(monkeypatch):
    def fail(*_):
        raise OSError("no more processes")

    monkeypatch.setattr(bot_pool, "ProcessPoolExecutor", fail)
    state = ladder().new(2)

    assert asyncio.run(bot_pool.BotPool(1).choose("hard", state)) in state.moves()


@pytest.fixture
def pool(monkeypatch):
    """With one worker to a pool. The workers are threads, so they see what a test patches."""
    monkeypatch.setattr(bot_pool, "ProcessPoolExecutor", lambda size, *_: ThreadPoolExecutor(size))
    with closing(bot_pool.BotPool(1)) as pool:
        yield pool


def test_a_medium_bot_moves_while_hard_bots_fill_their_pool(pool, monkeypatch):
    state, begun, released = ladder().new(2), [], threading.Event()

    def think(level, sample):
        begun.append(level)
        if level == "hard":
            released.wait()
        return "leap"

    async def play():
        hard = [asyncio.create_task(pool.choose("hard", state)) for _ in range(3)]
        try:
            await until(lambda: begun)
            medium = asyncio.create_task(pool.choose("medium", state))
            await until(medium.done)
            assert (medium.result(), begun) == ("leap", ["hard", "medium"])
        finally:
            released.set()
        assert await asyncio.gather(*hard) == ["leap"] * 3

    monkeypatch.setattr(bot_pool, "_think", think)
    asyncio.run(play())


def test_a_table_goes_on_while_its_game_is_compiled_for_a_bot(pool, monkeypatch):
    # Not the loaded one, which may have been compiled already.
    game = Game(backline.load("kuhn-poker").sources)
    state, compile_routine = game.new(seed=1), RoutineCompiler.compile
    begun, released, was_released = threading.Event(), threading.Event(), []

    def held_up(*arguments):
        begun.set()
        was_released.append(released.wait(30))
        released.set()
        compile_routine(*arguments)

    async def play():
        thought, table = asyncio.create_task(pool.choose("medium", state)), state.clone()
        await until(begun.is_set)
        # Each of these is done for the first time, and so makes closures.
        table.view(table.to_act)
        table.play(table.moves()[0])
        released.set()
        assert await thought in state.moves()

    monkeypatch.setattr(RoutineCompiler, "compile", held_up)
    asyncio.run(play())

    assert set(was_released) == {True}


@pytest.mark.parametrize("level", ["easy", "medium", "hard"])
def test_a_bot_at_a_live_table_thinks_under_the_time_cap(pool, monkeypatch, level):
    made = []

    def noted_bot(level, time_cap=None):
        made.append((level, time_cap))
        return bot("random")

    monkeypatch.setattr(bot_pool, "bot", noted_bot)

    asyncio.run(pool.choose(level, ladder().new(2)))

    assert made == [(level, TIME_CAP)]


@with_host
async def test_a_hint_is_for_the_player_to_move_and_is_worked_out_once(host, monkeypatch):
    asked = []

    def suggest(sample):
        asked.append(sample.to_act)
        return real(sample)

    real = coaching.suggest
    think_on_threads(monkeypatch)
    monkeypatch.setattr(coaching, "suggest", suggest)
    ann, bob = await host.two_players(game="ladder")
    strict, _ = await host.two_players(game="ladder", hints=False)

    assert await ann.hint() == await ann.hint()
    assert {it.move.id for it in await ann.hint()} == {"step", "leap", "gamble"}
    with pytest.raises(Refused, match="ann's move"):
        await bob.hint()
    with pytest.raises(Refused, match="does not allow hints"):
        await strict.hint()
    assert asked == [0]


@with_host
async def test_bots_keep_to_the_slowest_pace_that_a_player_at_the_table_wants(host):
    await host.restart(pace=1)
    ann, bob = await host.two_players()
    await (await host.watch("cy", ann)).prefer(Preferences(pace="slow"))

    await ann.prefer(Preferences(pace="fast"))
    assert ann.pace == 1
    bob.close()
    assert ann.pace == 0.3
