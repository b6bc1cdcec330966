"""A clock that runs out, what a player is shown on coming back, and nudges."""

import json

import pytest

from backline_engine.loading import load_game
from backline_engine.protocol import Refused
from backline_rules.content.sources import Source
from backline_rules.text import plain
from backline_server.tables.bot_pool import BotPool
from backline_ui.presenting.replay import Replay
from tests.support.hall import LADDER, finish, move, read, until, with_host

NO_TURNS = """
each player has:
    points: number
rank players by points
to play:
    repeat 3 times:
        for each p in players:
            as p:
                repeat 2 times:
                    choose n from 1..2
                    say "{you} takes {n}"
"""
MISSED = "* ann ran out of time, so a bot plays this turn"


@pytest.fixture(autouse=True)
def bots_take_the_first_move(monkeypatch):
    async def choose(self, level, state):
        return state.moves()[0]

    monkeypatch.setattr(BotPool, "choose", choose)


def game(rules):
    return load_game([Source("ladder", {**LADDER, "play.rules": rules})])


async def run_out(host):
    await until(lambda: host.clock.sleeping == [60])
    host.clock.advance(60)


def news(table):
    snapshot = table.snapshot()
    return None if snapshot.news_from is None else read(table)[snapshot.news_from :]


async def told(host, name):
    inbox = (await host.visitor(name)).inbox
    return lambda: [it.text for it in inbox.items() if it.kind == "news"]


@with_host
async def test_a_miss_costs_one_turn_which_is_marked_in_the_log_and_the_replay(host):
    ann, bob = await host.two_players(game="ladder", clock=60)
    await move(ann, "leap")

    await run_out(host)
    await move(bob, "leap", "leap")

    assert read(bob) == ["ann leaps", MISSED, "ann (bot) steps", "bob leaps", "bob leaps"]
    assert ann.snapshot().decision
    await finish(ann, bob)
    replay = Replay(json.loads(json.dumps(ann.record())))
    assert [replay.mover(at, 0) for at in (0, 1, 4)] == ["ann", "ann (bot)", "ann"]
    log = replay.marked_log(replay.after(3).log(None), 3)
    assert [plain(it.text, replay.labels) for it in log] == [
        "ann leaps",
        "ann (bot) steps",
        "bob leaps",
    ]


@with_host
async def test_the_bot_pauses_over_each_choice_and_finishes_its_turn_after_a_restart(host):
    await host.restart(pace=5)
    ann, bob = await host.two_players(game="ladder", clock=60)
    await run_out(host)
    await until(lambda: host.clock.sleeping == [5])
    with pytest.raises(Refused, match="time ran out"):
        await ann.play("leap", ann.snapshot().revision)

    await host.restart()
    ann, bob = await host.join("ann", ann), await host.join("bob", ann)
    await move(bob, "leap", "leap")

    assert read(ann)[:3] == [MISSED, "ann (bot) steps", "ann (bot) steps"]
    assert ann.snapshot().decision


@with_host
async def test_a_turn_that_was_missed_cannot_be_undone_from_under_the_bot(host):
    await host.restart(pace=5)
    ann, bob = await host.two_players(game="ladder", clock=60)
    await move(ann, "step", "step")

    await run_out(host)
    await until(lambda: bob.snapshot().seats[1].missed)

    assert not ann.snapshot().can_undo


@pytest.mark.parametrize(("plays_between", "handed_over"), [(False, True), (True, False)])
@with_host
async def test_only_three_misses_in_a_row_hand_the_seat_over(host, plays_between, handed_over):
    ann, bob = await host.two_players(game="ladder", clock=60)
    heard = await told(host, "ann")

    for turn in range(3):
        if plays_between and turn == 1:
            await move(ann, "leap")
        await run_out(host)
        await until(lambda: bob.snapshot().decision)
        if turn < 2:
            assert not bob.snapshot().seats[0].stand_in
            await move(bob, "step", "step")

    where = f"in Ladder at {ann.snapshot().code}"
    once = f"Out of time {where}: a bot plays one turn."
    last = f"Out of time {where}: a bot has your seat." if handed_over else once
    assert (bob.snapshot().seats[0].stand_in, heard()) == (handed_over, [once, once, last])


@pytest.mark.parametrize(("players", "choices"), [(1, 1), (2, 2)])
@with_host
async def test_without_turns_a_miss_costs_a_run_of_choices_or_alone_just_one(
    host, players, choices
):
    await host.restart([game(NO_TURNS)])
    ann = await host.open(game="ladder", players=players, bots=players - 1, clock=60)

    await run_out(host)
    await until(lambda: read(ann) and ann.snapshot().decision)

    assert [it for it in read(ann) if it.startswith("ann")] == ["ann (bot) takes 1"] * choices


@pytest.mark.parametrize("leaves", [True, False])
@with_host
async def test_on_return_the_news_holds_the_bots_turn_even_after_a_restart(host, leaves):
    ann, bob = await host.two_players(game="ladder", clock=60)
    await move(ann, "leap", "leap")
    await move(bob, "step")
    if leaves:
        ann.close()
        await ann._visitor.tables()
    await move(bob, "leap")
    await run_out(host)
    await move(bob, "leap", "leap")

    await host.restart()
    ann = await host.join("ann", ann)

    missed = ["bob leaps", MISSED, *["ann (bot) steps"] * 2, *["bob leaps"] * 2]
    assert news(ann) == ["bob steps"] * (not leaves) + missed
    assert ann.snapshot().has_returned and ann.snapshot().bot_has_played
    await move(ann, "step")
    assert news(ann) is None


@with_host
async def test_what_was_seen_once_is_not_news_again(host):
    ann, bob = await host.two_players(game="ladder", clock=60)
    visitor, code = ann._visitor, ann.snapshot().code
    await run_out(host)
    await until(lambda: bob.snapshot().decision)
    ann.close()

    ann = await visitor.join(code)
    assert news(ann) == [MISSED, *["ann (bot) steps"] * 2]
    ann.close()
    await move(bob, "leap")

    assert news(await visitor.join(code)) == ["bob leaps"]


@with_host
async def test_a_nudge_reaches_whoever_must_move_within_a_limit_and_unless_muted(host):
    ann, bob = await host.two_players(game="ladder")
    heard = await told(host, "ann")
    with pytest.raises(Refused, match="no other person"):
        await ann.nudge()
    with pytest.raises(Refused, match="Only those who are playing"):
        await (await host.watch("cy", ann)).nudge()

    assert await bob.nudge() == ["ann"]
    await until(heard)
    await ann.mute("bob", True)
    await bob.nudge()
    with pytest.raises(Refused, match="2 nudges a minute"):
        await bob.nudge()

    assert heard() == [f"bob nudges you: your turn in Ladder at {ann.snapshot().code}."]


@with_host
async def test_at_a_rated_table_the_third_miss_says_that_the_game_is_lost(host):
    tables = await host.two_players(game="ladder", clock=60, rated=True, first=None)
    first, second = sorted(tables, key=lambda it: it.snapshot().seat)
    heard = await told(host, first.snapshot().labels[0])

    for _ in range(2):
        await run_out(host)
        await move(second, "step", "step")
    await run_out(host)

    await until(lambda: len(heard()) == 3)
    assert heard()[-1].endswith("you are placed last.")
    assert second.snapshot().standings[-1].seat == 0


@pytest.mark.parametrize(("rated", "level"), [(False, "medium"), (True, "random")])
@with_host
async def test_a_missed_turn_earns_nobody_a_rating(host, monkeypatch, rated, level):
    async def choose(self, level, state):
        levels.append(level)
        return state.moves()[0]

    levels = []
    monkeypatch.setattr(BotPool, "choose", choose)
    await host.two_players(game="ladder", clock=60, rated=rated, first=None)

    await run_out(host)

    await until(lambda: len(levels) == 2)
    assert levels == [level, level]


@with_host
async def test_a_game_with_a_very_long_name_can_still_send_its_notices(host):
    manifest = LADDER["game.toml"].replace("Ladder", "\N{GAME DIE}" * 1000)
    await host.restart([load_game([Source("ladder", {**LADDER, "game.toml": manifest})])])
    _, bob = await host.two_players(game="ladder", clock=60)
    heard = await told(host, "ann")

    await bob.nudge()
    await run_out(host)
    await move(bob, "leap")

    assert [it.split()[:2] for it in heard()] == [["bob", "nudges"], ["Out", "of"]]
