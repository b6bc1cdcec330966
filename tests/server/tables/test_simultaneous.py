"""Tables at which several seats answer at once."""

from dataclasses import replace

import pytest

from backline_engine import coaching
from backline_engine.loading import load_game
from backline_engine.protocol import Refused, TableRequest
from backline_engine.records.timeline import Timeline
from backline_rules.content.sources import Source
from backline_rules.text import plain
from backline_server.tables import autopilot
from tests.support.hall import move, read, think_on_threads, until, with_host

RULES = """
each player has:
    points: number
    is_wolf: truth, seen by owner
rank players by points
to set_up:
    set players[2].is_wolf to true
to play:
"""
BIDS = """
    repeat 2 times:
        as each of players:
            choose tens from 1..3
            choose ones from 4..6
            gain 10 * tens + ones points
            say "{you} bids {tens}{ones}"
    as players[1]:
        choose last from 1..2
"""
NIGHT = """
    as each of players:
        if is_wolf:
            repeat 3 times:
                choose bite from 1..2
                gain bite points
    as players[1]:
        choose last from 1..2
"""


def game(play):
    manifest = 'format = 1\nname = "Together"\nplayers = [2, 3]\n'
    return load_game([Source("together", {"game.toml": manifest, "play.rules": RULES + play})])


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(autopilot, "DEFAULT_LEVEL", "random")


async def three(host, play=BIDS, **request):
    await host.restart([game(play)])
    ann = await host.open(game="together", players=3, **request)
    return ann, await host.join("bob", ann), await host.join("cy", ann)


async def one_keyboard(host, *labels):
    await host.restart([game(BIDS)])
    visitor = await host.hall.local_visitor("ann")
    table = await visitor.new(TableRequest("together", labels=labels, first=0, clock=60))
    table.take_keyboard()
    return table


async def undo(table):
    await table.undo(table.snapshot().revision)


def answer(table):
    return [plain(label) for label in table.snapshot().answer]


def seconds_left(table):
    return table.snapshot().deadline - table.table.services.clock.monotonic()


async def summary(host, name):
    [table] = await (await host.visitor(name)).tables()
    # The deadline is read against the wall clock, which moves between two readings.
    return replace(table, deadline=table.deadline and round(table.deadline, -1))


@with_host
async def test_seats_answer_in_any_order_and_no_answer_makes_anothers_move_stale(host):
    ann, bob, cy = await three(host)
    watcher, seen = await host.watch("di", ann), ann.snapshot()

    await move(cy, "3", "6")
    await move(bob, "2")
    await undo(bob)
    await ann.play("1", seen.revision)

    it = watcher.snapshot()
    assert (it.is_simultaneous, it.to_act, it.deciding, it.answered) == (True, 0, (0, 1), (2,))
    assert [*map(answer, (ann, bob, cy, watcher))] == [["1"], [], ["3", "6"], []]
    assert [(await summary(host, it)).your_move for it in ("ann", "bob", "cy")] == [1, 1, 0]
    with pytest.raises(Refused, match="moved on"):
        await ann.play("4", seen.revision)
    with pytest.raises(Refused, match="answered already"):
        await cy.play("1", cy.snapshot().revision)
    assert read(watcher) == []
    await move(ann, "4")
    await move(bob, "2", "5")
    assert read(watcher) == ["ann bids 14", "bob bids 25", "cy bids 36"]


@with_host
async def test_half_an_answer_reaches_nobody_else(host):
    ann, bob, _ = await three(host, clock=60)
    watcher, heard = await host.watch("di", ann), []
    for name, source in {"ann": ann, "bob": bob, "di": watcher}.items():
        source.subscribe(lambda name=name: heard.append(name))
    (await host.visitor("bob")).subscribe(lambda: heard.append("lobby"))
    before = bob.snapshot(), watcher.snapshot(), await summary(host, "bob")

    await move(ann, "1")
    await undo(ann)
    await move(ann, "2")

    assert heard == ["ann"] * 3
    assert (bob.snapshot(), watcher.snapshot(), await summary(host, "bob")) == before


@with_host
async def test_no_revision_tells_how_many_moves_the_others_made(host):
    async def revisions(withdrawals):
        ann, bob, cy = await three(host)
        for _ in range(withdrawals):
            await move(ann, "1")
            await undo(ann)
        for table in (ann, bob, cy):
            await move(table, "1", "4")
        return bob.snapshot().revision, (await host.watch("di", ann)).snapshot().revision

    assert await revisions(0) == await revisions(2)


@with_host
async def test_a_whole_answer_can_be_withdrawn_until_the_last_is_in(host):
    ann, bob, cy = await three(host)
    await move(ann, "1", "4")
    await move(bob, "2")
    assert [it.snapshot().can_undo for it in (ann, bob, cy)] == [True, True, False]

    await undo(ann)

    assert (answer(ann), answer(bob), cy.snapshot().answered, read(cy)) == ([], ["2"], (), [])
    await undo(bob)
    for table in (ann, bob, cy) * 2:
        await move(table, "3", "4")
        if table is cy:
            assert not any(it.snapshot().can_undo for it in (ann, bob, cy))
            with pytest.raises(Refused, match="to take back"):
                await undo(cy)


@with_host
async def test_the_move_before_a_simultaneous_decision_cannot_be_taken_back(host):
    ann, _, _ = await three(host, "    as players[1]:\n        choose start from 1..2" + BIDS)

    await move(ann, "1")

    with pytest.raises(Refused, match="no answer to take back"):
        await undo(ann)


@with_host
async def test_a_restart_keeps_early_answers_and_the_record_replays(host):
    ann, bob, cy = await three(host)
    await move(cy, "1", "4")
    await undo(cy)
    await move(cy, "3", "6")
    await move(bob, "2")
    seen = bob.snapshot()

    await host.restart([game(BIDS)])
    ann, bob, cy = [await host.join(name, ann) for name in ("ann", "bob", "cy")]

    assert [*map(answer, (ann, bob, cy))] == [[], ["2"], ["3", "6"]]
    await bob.play("5", seen.revision)
    for table in (ann, cy, bob, ann):
        await move(table, "1", "4")
    await move(ann, "1")
    assert [it.score for it in ann.snapshot().standings] == [36 + 14, 25 + 14, 14 + 14]
    assert Timeline(ann.record()).after(13).scores == [28, 39, 50]


@with_host
async def test_those_who_have_not_answered_run_out_of_time_together(host):
    ann, bob, cy = await three(host, clock=60)
    host.clock.advance(20)
    await move(ann, "3", "6")
    await move(bob, "2")
    await undo(ann)
    assert [*map(seconds_left, (ann, bob, cy))] == [40] * 3
    await move(ann, "3", "6")

    await until(lambda: host.clock.sleeping == [40])
    host.clock.advance(40)
    await until(lambda: len(read(ann)) == 5)

    assert (read(ann)[2], read(ann)[3][:-1]) == ("ann bids 36", "bob (bot) bids 2")
    assert bob.snapshot().decision and cy.snapshot().decision
    assert seconds_left(ann) == 60


@with_host
async def test_each_seat_keeps_its_own_deadline_through_a_restart(host):
    table = await one_keyboard(host, "ann", "bob")
    host.clock.advance(25)
    await move(table, "1", "4")

    await host.restart([game(BIDS)])

    table = await (await host.hall.local_visitor("ann")).join(table.snapshot().code)
    assert table.table.turn_clock.left_by_seat == pytest.approx({0: 35, 1: 60}, abs=0.01)


@with_host
async def test_going_away_and_coming_back_gains_no_time_to_answer(host):
    ann, bob, cy = await three(host, clock=60)
    await bob.stand_in(1)
    await until(lambda: ann.snapshot().answered == (1,))
    host.clock.advance(30)

    await bob.come_back()
    await undo(bob)

    assert [*map(seconds_left, (bob, cy))] == [30, 30]


@with_host
async def test_whoever_is_back_after_their_time_but_before_the_bot_has_time_to_answer(host):
    await host.restart([game(BIDS)], pace=3600)
    ann = await host.open(game="together", players=2, clock=60)
    await move(await host.join("bob", ann), "1", "4")
    await ann.stand_in(0)
    host.clock.advance(70)

    await ann.come_back()

    assert seconds_left(ann) == 60


@pytest.mark.parametrize(("seconds", "can_undo"), [(20, True), (100, False)])
@with_host
async def test_a_restart_gives_no_more_time_to_change_an_answer(host, seconds, can_undo):
    await host.restart([game(BIDS)], pace=3600)
    ann = await host.open(game="together", bots=1, clock=60)
    await move(ann, "1", "4")
    host.clock.advance(seconds)

    await host.restart([game(BIDS)], pace=3600)

    assert (await host.join("ann", ann)).snapshot().can_undo == can_undo


@with_host
async def test_at_one_keyboard_nobody_takes_back_an_earlier_players_answer(host):
    table = await one_keyboard(host, "ann", "bob", "cy")
    await move(table, "1", "4")
    table.take_keyboard()
    await move(table, "2", "4")
    await undo(table)

    with pytest.raises(Refused, match="only your own"):
        await undo(table)

    assert (table.snapshot().answered, table.snapshot().pass_to) == ((0,), 1)


@with_host
async def test_an_answer_stands_once_its_time_is_up(host):
    await host.restart([game(BIDS)], pace=3600)
    ann = await host.open(game="together", bots=1, clock=60)
    await move(ann, "1", "4")
    assert ann.snapshot().can_undo

    host.clock.advance(60)

    with pytest.raises(Refused, match="while you have time"):
        await undo(ann)


@with_host
async def test_bots_answer_together_after_one_pause_whatever_they_had_to_choose(host):
    await host.restart([game(NIGHT)], pace=0.3)
    ann, seen = await host.open(game="together", bots=2), []
    ann.subscribe(lambda: seen.append(ann.snapshot().answered))
    assert [it.id for it in ann.snapshot().decision.moves] == ["nothing"]

    await until(lambda: host.clock.sleeping == [autopilot.ANSWER_SECONDS])
    assert ann.snapshot().deciding == (0, 1, 2)
    host.clock.advance(autopilot.ANSWER_SECONDS)
    await until(lambda: seen)

    assert seen == [(1, 2)]


@with_host
async def test_a_persons_answer_does_not_restart_the_bots_pause(host):
    await host.restart([game(BIDS)], pace=10)
    ann = await host.open(game="together", bots=2)
    await until(lambda: host.clock.sleeping == [10])
    host.clock.advance(6)

    await move(ann, "1", "4")
    host.clock.advance(4)

    await until(lambda: len(read(ann)) == 3)


@with_host
async def test_a_restarted_server_wakes_bots_that_decide_alongside_a_person(host):
    await host.restart([game(BIDS)], pace=3600)
    ann = await host.open(game="together", bots=2)

    assert await host.hall.services.store.running.needing_attention(0) == [ann.snapshot().code]
    assert (await summary(host, "ann")).your_move


@with_host
async def test_a_forced_move_is_not_played_if_that_would_show_who_has_more_to_answer(host):
    play = """
    as each of players:
        choose one_way from [7]
        if is_wolf:
            choose bite from 1..2
"""
    ann, _, _ = await three(host, play)

    assert ann.snapshot().deciding == (0, 1, 2)


@with_host
async def test_the_forced_rest_of_an_answer_is_played_and_withdrawn_with_it(host):
    ann, _, _ = await three(host, BIDS.replace("4..6", "[4]"))

    await move(ann, "2")
    assert answer(ann) == ["2", "4"]
    await undo(ann)

    assert answer(ann) == []


@with_host
async def test_a_hint_is_for_the_askers_seat_and_knows_no_other_answer(host, monkeypatch):
    def suggest(sample):
        samples.append((sample.to_act, sample.sealed))
        return real(sample)

    samples, real = [], coaching.suggest
    think_on_threads(monkeypatch)
    monkeypatch.setattr(coaching, "suggest", suggest)
    ann, bob, cy = await three(host)
    await move(bob, "1", "4")
    await move(cy, "2")

    hint = await cy.hint()
    await move(ann, "1")

    assert {it.move.id for it in hint} == {"4", "5", "6"}
    assert await cy.hint() == hint
    assert samples == [(2, {0: [], 1: [], 2: ["2"]})]
    assert cy.preview("5").to_json()["seats"][0]["points"] == 0
    with pytest.raises(Refused, match="answered already"):
        await bob.hint()


@with_host
async def test_a_bot_finishes_the_answer_of_a_player_who_resigns(host):
    ann, bob, cy = await three(host)
    await move(bob, "2")
    seen = ann.snapshot()

    await bob.resign()
    await until(lambda: cy.snapshot().answered == (1,))
    await ann.play("1", seen.revision)

    assert (answer(bob)[0], bob.snapshot().can_undo) == ("2", False)


@with_host
async def test_people_at_one_keyboard_answer_in_turn_each_with_a_whole_clock(host):
    table = await one_keyboard(host, "ann", "bob")
    host.clock.advance(50)
    await move(table, "1", "4")

    it = table.snapshot()
    assert (it.seat, it.pass_to, it.answer, it.decision, it.can_undo) == (None, 1, (), None, True)
    await undo(table)
    assert table.snapshot().pass_to == 0
    table.take_keyboard()
    await move(table, "2", "4")
    table.take_keyboard()
    it = table.snapshot()
    assert (it.seat, it.answer, it.can_undo, seconds_left(table)) == (1, (), False, 60)
    await move(table, "3", "5")
    assert (table.snapshot().pass_to, read(table)) == (0, ["ann bids 24", "bob bids 35"])
