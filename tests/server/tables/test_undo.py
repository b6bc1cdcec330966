import pytest

from backline_engine.protocol import Refused, TableRequest
from tests.support.hall import move, read, until, with_host


async def undo(table):
    await table.undo(table.snapshot().revision)


async def assert_no_undo(table):
    assert not table.snapshot().can_undo
    with pytest.raises(Refused, match="no move to take back"):
        await undo(table)


@pytest.mark.parametrize("restart", [False, True])
@with_host
async def test_a_whole_turn_can_be_taken_back_until_the_next_player_acts(host, restart):
    ann, bob = await host.two_players(game="ladder")
    await move(ann, "step", "leap")
    if restart:
        await host.restart()
        ann, bob = await host.join("ann", ann), await host.join("bob", ann)
    await assert_no_undo(bob)

    await undo(ann)
    assert read(bob) == ["ann steps", "* ann takes a move back"]
    await undo(ann)

    assert ann.snapshot().view.to_json()["seats"][0]["points"] == 0
    assert (await (await host.visitor("ann")).tables())[0].moves == 0
    await assert_no_undo(ann)


@with_host
async def test_a_move_chosen_before_an_undo_is_stale_though_the_position_is_the_same(host):
    ann, bob = await host.two_players(game="ladder")
    await move(ann, "step", "leap")
    seen = bob.snapshot().revision

    await undo(ann)
    await move(ann, "leap")

    with pytest.raises(Refused, match="moved on"):
        await bob.play("step", seen)


@with_host
async def test_the_next_players_move_settles_a_turn_even_if_they_take_it_back(host):
    ann, bob = await host.two_players(game="ladder")
    await move(ann, "step", "step")
    await move(bob, "leap")

    await assert_no_undo(ann)
    await undo(bob)
    await assert_no_undo(ann)


@with_host
async def test_undo_stops_at_the_start_of_the_turn_when_playing_alone(host):
    ann = await host.open(game="ladder", players=1)
    await move(ann, "step", "step", "leap")

    await undo(ann)

    await assert_no_undo(ann)


@with_host
async def test_undo_stops_at_chance(host):
    ann, _ = await host.two_players(game="ladder")
    await move(ann, "gamble")
    await assert_no_undo(ann)

    await move(ann, "step")
    await undo(ann)

    await assert_no_undo(ann)


@with_host
async def test_a_drawn_card_cannot_be_put_back(host):
    ann, _ = await host.two_players()

    await move(ann)

    await assert_no_undo(ann)


@with_host
async def test_an_undo_during_a_bots_pause_calls_its_move_off(host):
    await host.restart(pace=3600)
    ann = await host.open(game="ladder", bots=1)
    await move(ann, "step", "step")

    await undo(ann)
    host.hall.services.pace = 0
    await move(ann, "leap")

    await until(lambda: ann.snapshot().decision)
    assert read(ann)[:3] == ["ann steps", "* ann takes a move back", "ann leaps"]
    await assert_no_undo(ann)


@with_host
async def test_chat_keeps_its_order_round_an_undo_and_a_restart(host):
    ann, bob = await host.two_players(game="ladder")
    await move(ann, "step", "step")
    await bob.say("sure?")
    await undo(ann)
    await move(ann, "leap")
    await host.restart()

    assert read(await host.join("bob", ann)) == [
        "ann steps",
        "<bob> sure?",
        "* ann takes a move back",
        "ann leaps",
    ]


@with_host
async def test_at_one_keyboard_the_last_players_move_can_be_taken_back(host):
    visitor = await host.hall.local_visitor("ann")
    table = await visitor.new(TableRequest("ladder", labels=("", ""), first=0))
    await move(table, "step", "step")
    assert table.snapshot().seat == 1

    await undo(table)

    assert table.snapshot().seat == 0
