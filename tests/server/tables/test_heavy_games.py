import asyncio
import threading

import pytest

from backline_engine.protocol import Refused
from backline_engine.state import State
from backline_rules import limits
from backline_server.tables import rules_pool
from tests.support.hall import ladder, move, read, with_host
from tests.support.heavy import TALK, files, heavy


@with_host
async def test_another_table_plays_while_one_is_in_a_run_of_forced_moves(host, monkeypatch):
    await host.restart([heavy(files("choose m from [77]")), ladder()])
    slow, quick = await host.open(game="heavy"), await host.open("bob", "ladder", players=1)
    begun, may_end, play = threading.Event(), threading.Event(), State.play

    def held_up(state, move_id, seat=None):
        if move_id == "77":
            begun.set()
            assert may_end.wait(20)
        play(state, move_id, seat)

    monkeypatch.setattr(State, "play", held_up)
    run = asyncio.create_task(move(slow))
    await asyncio.to_thread(begun.wait, 20)
    await move(quick, "step")
    may_end.set()
    await run

    assert len(read(quick)) == 1
    assert slow.snapshot().status == "playing"


@with_host
async def test_a_slow_replay_does_not_hold_up_a_shutdown(host, monkeypatch):
    monkeypatch.setattr(rules_pool, "QUICK_SECONDS", 0)
    game, workers = heavy(files()), rules_pool.RulesPool()
    workers.closing = True

    with pytest.raises(Refused, match="shutting down"):
        await workers.run(lambda: game.resume(1, {}, rules_pool.GivingWay(["1"])))


@with_host
async def test_a_log_keeps_its_newest_lines_and_its_chat_in_place_over_a_restart(host):
    await host.restart([heavy(TALK)])
    table = await host.open(game="heavy")
    await move(table, "1", "1")
    await table.say("hello")
    before = read(table)

    await host.restart()

    assert 5_000 <= len(before) <= 10_001
    assert before[-2] == "line 2000"
    assert before[-1].endswith("hello")
    assert read(await host.join("ann", table)) == before


@pytest.mark.parametrize(
    ("then", "limit", "words"),
    [
        ("repeat 40 times: roll die from 1..6", "TABLE_STEPS", "moves, rolls and shuffles"),
        ("roll 20 dice from 1..6", "TABLE_CHARACTERS", "characters in its record"),
        ("let kept = [tick] * (25 * tick)", "POSITION_ENTRIES", "entries in its lists"),
    ],
)
@with_host
async def test_a_table_stops_growing_but_a_stored_one_opens(host, monkeypatch, then, limit, words):
    await host.restart([heavy(files(then))])
    table = await host.open(game="heavy")
    await move(table, *"11111")
    monkeypatch.setattr(limits, limit, 100)
    await host.restart()
    table = await host.join("ann", table)
    assert table.snapshot().status == "playing"

    with pytest.raises(Refused, match=f"heavy/play.rules:4: .* more than 100 {words}"):
        await move(table)

    assert table.snapshot().status == "stopped"
