import asyncio

import pytest

from backline_engine.protocol import ChatLine, Refused
from backline_rules.text import plain
from tests.support.hall import CARD_NAMES, move, read, until, with_host


def hand(table):
    return [plain(offered.label) for offered in table.snapshot().decision.moves]


@with_host
async def test_only_the_seat_to_act_is_given_the_decision(host):
    ann, bob = await host.two_players()
    watcher = await host.watch("cy", ann)

    assert len(ann.snapshot().decision.moves) == 2
    assert bob.snapshot().decision is None
    assert watcher.snapshot().decision is None
    assert [table.snapshot().seat for table in (ann, bob, watcher)] == [0, 1, None]
    assert ann.snapshot().watchers == 1


@with_host
async def test_a_hand_is_in_nobody_elses_log_or_preview(host):
    ann, bob = await host.two_players()
    watcher = await host.watch("cy", ann)
    move_id = ann.snapshot().decision.moves[0].id

    for card in hand(ann):
        assert card in " ".join(read(ann))
        assert card not in " ".join(read(bob) + read(watcher))
    assert ann.preview(move_id) is not None
    assert bob.preview(move_id) is None
    assert watcher.preview(move_id) is None
    assert ann.preview("no such move") is None


@with_host
async def test_a_wrong_move_is_refused_with_the_reason_and_changes_nothing(host):
    ann, bob = await host.two_players()
    watcher = await host.watch("cy", ann)
    before = ann.snapshot()
    move_id = before.decision.moves[0].id

    with pytest.raises(Refused, match="It is ann's move"):
        await bob.play(move_id, before.revision)
    with pytest.raises(Refused, match="watching"):
        await watcher.play(move_id, before.revision)
    with pytest.raises(Refused, match="moved on"):
        await ann.play(move_id, before.revision - 1)
    with pytest.raises(Refused, match="nonsense"):
        await ann.play("nonsense", before.revision)
    assert ann.snapshot() is before


@with_host
async def test_a_move_before_the_start_is_refused(host):
    ann = await host.open()

    with pytest.raises(Refused, match="not begun"):
        await ann.play("anything", ann.snapshot().revision)


@with_host
async def test_two_sessions_of_one_player_make_one_move_between_them(host):
    ann, _ = await host.two_players()
    again = await host.join("ann", ann)
    snapshot = again.snapshot()
    first, second = (offered.id for offered in snapshot.decision.moves)

    results = await asyncio.gather(
        ann.play(first, snapshot.revision),
        again.play(second, snapshot.revision),
        return_exceptions=True,
    )

    assert results[0] is None and isinstance(results[1], Refused)
    assert read(ann) == read(again)
    assert sum("ann plays" in line for line in read(ann)) == 1


@with_host
async def test_a_new_name_or_a_chat_line_does_not_make_a_move_stale(host):
    ann, bob = await host.two_players()
    seen = ann.snapshot()

    await bob.rename("The Bobs")
    await bob.say("hello")
    await ann.play(seen.decision.moves[0].id, seen.revision)

    assert ann.snapshot().to_act == 1


@with_host
async def test_a_player_who_drops_mid_move_leaves_the_table_in_step(host):
    ann, bob = await host.two_players()
    snapshot = ann.snapshot()

    playing = asyncio.create_task(ann.play(snapshot.decision.moves[0].id, snapshot.revision))
    await asyncio.sleep(0)
    playing.cancel()
    await move(bob)

    assert ann.snapshot().to_act == 0


@with_host
async def test_the_table_plays_a_forced_move_and_counts_it(host):
    ann, bob = await host.two_players()

    for table in (ann, bob, ann, bob):
        await move(table)

    assert ann.snapshot().status == "finished"
    assert "ann bows" in read(bob)
    [summary] = await (await host.visitor("ann")).tables()
    assert (summary.status, summary.moves) == ("finished", 5)
    with pytest.raises(Refused, match="over"):
        await ann.play("bow", ann.snapshot().revision)


@with_host
async def test_the_standings_add_up_the_cards_played(host):
    ann, bob = await host.two_players(options={"bonus": 5})
    scores = [5, 5]

    for seat, table in [(0, ann), (1, bob)] * 2:
        scores[seat] += CARD_NAMES.index(hand(table)[0]) + 1
        await move(table)

    standings = bob.snapshot().standings
    assert {standing.seat: standing.score for standing in standings} == dict(enumerate(scores))


@with_host
async def test_many_tables_with_bots_play_to_the_end_at_once(host):
    async def play(name):
        table = await host.open(name, players=3, bots=2, first=None)
        await move(table)
        await move(table)
        await until(lambda: table.snapshot().status == "finished")
        return table.snapshot().code

    assert len(set(await asyncio.gather(*(play(f"p{n}") for n in range(12))))) == 12


@with_host
async def test_a_broken_rule_stops_its_own_table_only(host):
    broken, _ = await host.two_players(options={"broken": True})
    sound, _ = await host.two_players()

    with pytest.raises(Refused, match=r"play\.rules:\d+"):
        await move(broken)
    await move(sound)

    assert broken.snapshot().status == "stopped"
    assert broken.snapshot().decision is None
    assert sound.snapshot().status == "playing"
    await host.restart()
    assert "play.rules" in (await host.join("ann", broken)).snapshot().problem


@with_host
async def test_a_rule_that_breaks_under_a_bot_stops_the_table(host):
    table = await host.open(bots=1, first=1, options={"broken": True})

    await until(lambda: table.snapshot().status == "stopped")

    assert "play.rules" in table.snapshot().problem


@with_host
async def test_a_failing_subscriber_keeps_a_move_from_nobody(host):
    ann, bob = await host.two_players()
    heard = []
    ann.subscribe(lambda: 1 / 0)
    bob.subscribe(lambda: heard.append(bob.snapshot().to_act))

    await move(ann)

    assert heard == [1]


@with_host
async def test_chat_sits_where_it_was_said_in_every_log(host):
    ann, bob = await host.two_players()
    watcher = await host.watch("cy", ann)

    await move(ann)
    await bob.say("good\x1b[2J\none")
    await watcher.say("agreed")
    await move(bob)

    for table in (ann, bob, watcher):
        said = [line for line in read(table) if "plays" in line or line.startswith("<")]
        assert said[1:3] == ["<bob> good[2J one", "<cy (watching)> agreed"]
        assert len(said) == 4


@with_host
async def test_an_empty_chat_line_is_dropped_and_a_long_one_refused(host):
    ann, _ = await host.two_players()

    await ann.say(" \t")
    with pytest.raises(Refused, match="at most 200"):
        await ann.say("x" * 201)

    assert not any(isinstance(line, ChatLine) for line in ann.snapshot().feed)
