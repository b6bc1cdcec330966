import asyncio
import json
import threading
from contextlib import closing

import pytest

import backline
from backline_engine import coaching
from backline_engine.protocol import Refused
from backline_rules.text import plain
from backline_server.store.tables import Setup, TableSettings
from backline_server.tables import bot_pool, hint_warming, new_table
from backline_server.tables.table_state import TableState
from tests.support.hall import finish, ladder, move, read, think_on_threads, until, with_host


@pytest.fixture(autouse=True)
def on_threads(monkeypatch):
    think_on_threads(monkeypatch)


class Gate:
    """Stands in for some thinking, which ends only when the test lets it."""

    def __init__(self, result=None):
        self.begun, self._result, self._passes = 0, result, threading.Semaphore(0)

    def __call__(self, *_, **__):
        self.begun += 1
        assert self._passes.acquire(timeout=30)
        return self._result

    def let_through(self, count=1):
        self._passes.release(count)

    def close(self):
        self.let_through(1000)


async def ladder_game(host):
    """Ann gives up one point with her last step but one, and loses by it."""
    ann, bob = await host.two_players(game="ladder")
    for table, *moves in [(ann, "leap", "leap"), (bob, "leap", "leap")] * 2:
        await move(table, *moves)
    await move(ann, "step", "leap")
    await move(bob, "leap", "leap")
    return ann, bob


def test_a_hint_is_given_while_every_bots_process_is_taken_and_more_bots_queue(monkeypatch):
    state = ladder().new(2)

    async def play(pool, bots, judging):
        waiting = [asyncio.create_task(pool.judge(state, "step"))]
        await until(lambda: judging.begun)
        waiting += (asyncio.create_task(pool.choose(it, state)) for it in ["hard", "easy"] * 20)
        await until(lambda: bots.begun == 3)

        assert (await pool.suggest(state))[0].move.id == "leap"
        assert not any(it.done() for it in waiting)

    with closing(Gate("step")) as bots, closing(Gate()) as judging:
        monkeypatch.setattr(bot_pool, "_think", bots)
        monkeypatch.setattr(coaching, "judge", judging)
        with closing(bot_pool.BotPool(2)) as pool:
            asyncio.run(play(pool, bots, judging))


def test_a_hint_is_given_while_other_bots_are_slow_to_draw_their_samples(monkeypatch):
    own, other = ladder().new(2), ladder().new(3)
    draw = bot_pool._sample_for_bot

    async def play(pool):
        with closing(Gate()) as slow:
            monkeypatch.setattr(
                bot_pool, "_sample_for_bot", lambda it: (it.players == 3 and slow()) or draw(it)
            )
            bots = [asyncio.create_task(pool.choose("easy", other)) for _ in range(40)]
            await until(lambda: slow.begun)

            assert await asyncio.wait_for(pool.suggest(own), 20)
            assert not any(it.done() for it in bots)

    with closing(bot_pool.BotPool(1)) as pool:
        asyncio.run(play(pool))


@with_host
async def test_hints_are_kept_ready_only_while_a_player_could_ask_for_one(host, monkeypatch):
    async def look(seconds=hint_warming.LOOK_SECONDS):
        await until(lambda: hint_warming.LOOK_SECONDS in host.clock.sleeping)
        host.clock.advance(seconds)
        await until(lambda: hint_warming.LOOK_SECONDS in host.clock.sleeping)
        return [*services.bot_pool._pools]

    services, compiled = host.hall.services, []
    monkeypatch.setattr(bot_pool, "_compile", lambda it: compiled.append(it.game.name))
    services.in_background(hint_warming.keep_hints_warm(host.hall.registry, services))
    await host.two_players(hints=False)
    assert await look() == []

    ann, bob = await host.two_players(game="ladder")
    await host.watch("cy", ann)
    assert await look() == await look(3600) == ["hints"]
    assert compiled == ["Ladder"]

    ann.close()
    bob.close()
    assert await look() == ["hints"]
    assert await look(hint_warming.REST_SECONDS) == []


def test_a_hard_bot_waits_for_one_judgement_however_many_games_are_being_judged(monkeypatch):
    state, order = ladder().new(2), []

    async def play(pool, judging):
        games = [asyncio.create_task(pool.judge(state, "step")) for _ in range(5)]
        await until(lambda: judging.begun)
        bot = asyncio.create_task(pool.choose("hard", state))
        await until(lambda: pool._pools["slow"]._work_queue.qsize())
        judging.let_through(5)
        await asyncio.gather(bot, *games)

    with closing(Gate()) as judging, closing(bot_pool.BotPool(1)) as pool:
        monkeypatch.setattr(bot_pool, "_think", lambda *_: order.append(judging.begun) or "step")
        monkeypatch.setattr(coaching, "judge", judging)
        asyncio.run(play(pool, judging))

    assert order == [1]


@with_host
async def test_a_finished_games_viewers_share_one_analysis_that_finds_the_losing_move(host):
    ann, bob = await ladder_game(host)
    analysis = ann.analysis()
    analysis.subscribe(lambda: None)
    await until(lambda: analysis.progress == 1)

    assert bob.analysis() is analysis
    assert [analysis.judgements[at].seat for at in range(12)] == [0, 0, 1, 1] * 3
    slip = analysis.judgements[8]
    assert (slip.is_costly, plain(slip.best.move.label)) == (True, "Leap")
    assert [it.id for it in slip.best.then] == ["leap"]
    assert analysis.judgements[11].played.chance == 1


@with_host
async def test_the_analysis_stops_when_nobody_looks_and_takes_a_viewers_move_first(
    host, monkeypatch
):
    analysis = (await ladder_game(host))[0].analysis()
    with closing(Gate()) as judging:
        monkeypatch.setattr(coaching, "judge", judging)
        leave = analysis.subscribe(lambda: None)
        await until(lambda: judging.begun)
        leave()
        judging.let_through()
        await analysis._task
        assert judging.begun == 1

        analysis.subscribe(lambda: None)
        analysis.look_at(11)
        judging.let_through()
        await until(lambda: judging.begun == 3)
        assert [at for at in range(12) if analysis.has_seen(at)] == [0, 11]


@with_host
async def test_analyses_are_bounded_and_rate_limited_and_wait_for_the_end(host):
    await host.restart(moves_judged=4, analysis_burst=1, analyses_per_minute=0.001)
    with pytest.raises(Refused, match="once it is finished"):
        (await host.two_players())[0].analysis()
    (first, _), (second, _) = await ladder_game(host), await ladder_game(host)

    analysis = first.analysis()
    analysis.subscribe(lambda: None)
    await until(lambda: analysis.progress == 1)

    assert (len(analysis.judgements), analysis.is_partial) == (4, True)
    assert max(analysis.judgements) > 6
    with pytest.raises(Refused, match="too fast"):
        second.analysis()


@with_host
async def test_play_from_here_keeps_every_card_survives_a_restart_and_replays(host):
    ann, bob = await host.two_players(clock=60, hints=False)
    await move(ann)
    then = bob.snapshot()
    await finish(ann, bob)
    watcher = await host.watch("cy", ann)

    code = (await watcher.play_from(1, 1)).snapshot().code
    await host.restart()
    cy = await (await host.visitor("cy")).join(code)

    now = cy.snapshot()
    assert [(it.kind, it.player) for it in now.seats] == [("bot", "medium"), ("person", "cy")]
    assert (now.decision, now.view.to_json()) == (then.decision, then.view.to_json())
    assert (now.private, now.clock, now.hints, now.can_undo) == (True, None, True, False)
    assert read(cy)[-1] == "* Play goes on from move 2 of an earlier game, for practice"
    await finish(cy)
    record = json.loads(json.dumps(cy.record()))
    assert backline.replay(record).over
    assert record["branched_at"] == 1

    async def origin(table):
        return (await host.hall.services.store.tables.listing(table.snapshot().code))[
            0
        ].branched_from

    assert [await origin(it) for it in (cy, ann, await cy.rematch())] == [then.code, "", ""]


@with_host
async def test_play_goes_on_only_from_a_move_and_a_seat_of_a_finished_game(host):
    ann, bob = await host.two_players(game="ladder")
    with pytest.raises(Refused, match="once this game is finished"):
        await ann.play_from(0, 0)
    await finish(ann, bob)

    for moves, seat, cause in [(12, 0, "is over here"), (-1, 0, "no move"), (3, 2, "2 seats")]:
        with pytest.raises(Refused, match=cause):
            await ann.play_from(moves, seat)


@with_host
async def test_a_resigned_game_can_be_played_on_from_where_it_was_given_up(host):
    ann = await host.open(game="ladder", bots=1, level="easy")
    await move(ann, "leap")
    await ann.resign()

    again = await ann.play_from(1, 0)

    rival, as_before = again.snapshot().seats[1], ann.snapshot().seats[1]
    assert (rival.label, rival.player, rival.wins) == (as_before.label, "easy", 0)
    assert (await ann.play_from(1, 1)).snapshot().seats[0].player == "easy"
    await finish(again)


@with_host
async def test_playing_on_from_among_sealed_answers_asks_for_them_all_again(host):
    await host.restart([backline.load("goofspiel")])
    ann, bob = await host.two_players(game="goofspiel", options={"cards": 4})
    await finish(ann, bob)

    again = await ann.play_from(1, 0)

    assert len(again.snapshot().decision.moves) == 4
    await finish(again)
    assert backline.replay(again.record()).over


@with_host
async def test_play_goes_on_from_a_record_that_no_table_has_held(host):
    game, visitor = ladder(), await host.hall.local_visitor("ann")
    old = TableState.empty(game, Setup("", game.sources, 2, {}, TableSettings()))
    steps = ["gamble", {"chance": ["1"]}, "leap", "step"]

    table = await visitor.open(new_table.branch(old, steps, 2, 1, visitor.person))

    assert [it["points"] for it in table.snapshot().view.to_json()["seats"]] == [3, 0]
    assert table.snapshot().decision.seat == 1
    assert table.table.current.setup.settings.branched_from == "record"
