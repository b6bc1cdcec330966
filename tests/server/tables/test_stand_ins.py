"""Stand-ins, clocks and resignations."""

import pytest

from backline_engine.protocol import Refused
from backline_server.tables import autopilot
from tests.support.hall import finish, move, read, until, with_host


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(autopilot, "DEFAULT_LEVEL", "random")


def seconds_left(table):
    return table.snapshot().deadline - table.table.services.clock.monotonic()


@with_host
async def test_a_bot_plays_for_whoever_leaves_to_one_until_they_return(host):
    ann, bob = await host.two_players(game="ladder")

    await ann.stand_in(0)
    assert ann.snapshot().decision is None
    await until(lambda: bob.snapshot().decision)
    back = await host.join("ann", ann)
    await move(bob, "step", "step")

    assert back.snapshot().decision
    notices = [line for line in read(bob) if line.startswith("*")]
    assert notices == ["* ann lets a bot play for now", "* ann is back"]


@with_host
async def test_a_player_who_comes_back_during_the_bots_pause_keeps_the_move(host):
    await host.restart(pace=3600)
    ann, _ = await host.two_players(game="ladder")
    await ann.stand_in(0)
    with pytest.raises(Refused, match="bot is playing for you"):
        await ann.play("step", ann.snapshot().revision)

    await ann.come_back()

    await move(ann, "leap")


@with_host
async def test_only_the_host_has_a_bot_stand_in_for_another(host):
    ann, bob = await host.two_players(game="ladder")

    with pytest.raises(Refused, match="host"):
        await bob.stand_in(0)
    with pytest.raises(Refused, match="only 2 seats"):
        await ann.stand_in(-1)
    await ann.stand_in(1)

    await finish(ann)
    assert bob.snapshot().seats[1].stand_in


@with_host
async def test_a_dropped_connection_alone_brings_in_no_bot(host):
    ann, bob = await host.two_players(game="ladder")
    await host.hall.start()

    ann.close()
    await host.time_passes(24 * 3600)
    # This waits its turn behind any change that the day has set off.
    await bob.table.arrange(lambda _: [])

    seat = bob.snapshot().seats[0]
    assert (seat.present, seat.stand_in, bob.snapshot().to_act, read(bob)) == (False, False, 0, [])


@with_host
async def test_a_turn_has_one_clock_and_an_undo_does_not_wind_it_up(host):
    ann, bob = await host.two_players(game="ladder", clock=1000)
    host.clock.advance(500)

    await move(ann, "step")
    assert seconds_left(bob) == 500
    await move(ann, "step")
    assert seconds_left(bob) == 1000
    await ann.undo(ann.snapshot().revision)
    assert seconds_left(bob) == 500


@with_host
async def test_an_undo_does_not_drain_the_next_players_clock(host):
    ann, bob = await host.two_players(game="ladder", clock=1000)
    await move(ann, "step", "step")
    host.clock.advance(998)

    await ann.undo(ann.snapshot().revision)
    await move(ann, "leap")

    assert seconds_left(bob) == 1000


@with_host
async def test_a_move_that_the_store_refuses_gives_the_time_back(host):
    ann, _ = await host.two_players(game="ladder", clock=1000)
    host.clock.advance(900)

    with host.database() as db, pytest.raises(Refused):
        db.execute(
            "CREATE TRIGGER t BEFORE INSERT ON journal BEGIN SELECT RAISE(FAIL, 'full'); END"
        )
        await move(ann)

    assert seconds_left(ann) == 1000


@with_host
async def test_resigning_from_two_ends_the_game_whatever_the_score(host):
    ann, _ = await host.two_players(game="ladder")
    await move(ann, "leap", "leap")

    await ann.resign()
    await host.restart()

    over = (await host.join("bob", ann)).snapshot()
    assert (over.status, over.decision) == ("finished", None)
    assert [(it.seat, it.place, it.score) for it in over.standings] == [(1, 1, 0), (0, 2, 4)]
    [past] = await (await host.visitor("ann")).past_games(0, 10)
    assert (past.your_place, past.results) == (2, over.standings)


@with_host
async def test_the_others_play_on_after_a_resignation_which_is_final(host):
    ann = await host.open(game="ladder", players=3)
    bob, cy = await host.join("bob", ann), await host.join("cy", ann)

    await ann.resign()
    again = await host.join("ann", ann)
    with pytest.raises(Refused, match="resigned"):
        await again.play("step", again.snapshot().revision)
    assert bob.snapshot().is_host
    await finish(bob, cy)

    assert [(it.seat, it.place) for it in bob.snapshot().standings] == [(1, 1), (2, 1), (0, 3)]


@with_host
async def test_a_game_ends_when_its_last_person_resigns(host):
    ann = await host.open(game="ladder", bots=2)

    await ann.resign()

    assert ann.snapshot().standings[-1].seat == 0
    with pytest.raises(Refused, match="over"):
        await ann.resign()
