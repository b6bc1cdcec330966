from ipaddress import ip_network
from unittest.mock import AsyncMock

import pytest

from backline_engine.protocol import Refused, TableRequest
from backline_server.tables.messages import Told
from tests.support.hall import move, until, with_host


def waiting(visitor):
    items = visitor.inbox.items()
    return [(it.kind, it.text or it.code) for it in items if not it.is_hidden]


async def read(visitor):
    await visitor.inbox.refresh()
    return waiting(visitor)


async def invitation(host, **request):
    ann, bob = await host.visitor("ann", "192.0.2.7"), await host.visitor("bob")
    table = await ann.new(TableRequest("ladder", **{"players": 2, "first": 0, **request}))
    await ann.people.invite("Bob", table.snapshot().code)
    return ann, bob, table, table.snapshot().code


@with_host
async def test_an_invitation_and_its_answer_wait_through_restarts(host):
    *_, code = await invitation(host, private=True)
    await host.restart()
    bob = await host.visitor("bob")
    assert await read(bob) == [("invitation", code)]

    assert (await bob.inbox.accept(code)).snapshot().seat == 1

    await host.restart()
    ann = await host.visitor("ann")
    assert await read(ann) == [("news", "bob accepted your invitation."), ("turn", code)]


@with_host
async def test_the_inviter_is_told_of_a_refusal_once(host):
    ann, bob, _, code = await invitation(host)
    assert await read(ann) == []

    await bob.inbox.decline(code)

    await until(lambda: waiting(ann) == [("news", "bob declined your invitation.")])
    assert (waiting(bob), await ann.people.invited(code)) == ([], [("bob", "declined")])
    again = await host.visitor("ann")
    assert await read(again) == waiting(ann)
    ann.inbox.dismiss(ann.inbox.items()[0])
    await until(lambda: not waiting(again))


@pytest.mark.parametrize("how", ["full", "left", "banned", "address banned", "muted"])
@with_host
async def test_an_invitation_lapses(host, how):
    _, bob, table, code = await invitation(host)
    assert await read(bob)

    await {
        "full": lambda: host.join("cy", table),
        "left": table.give_up_seat,
        "banned": lambda: host.hall.admin.set_banned("ann", True),
        "address banned": lambda: host.hall.admin.silence(ip_network("192.0.2.7")),
        "muted": lambda: bob.people.mute("ann", True),
    }[how]()

    await until(lambda: not waiting(bob))
    with pytest.raises(Refused, match="no longer stands"):
        await bob.inbox.accept(code)


@with_host
async def test_who_may_invite_whom_and_how_often(host):
    await host.restart(invitation_burst=2)
    ann, bob, _, code = await invitation(host, private=True)
    for name in ("cy", "di"):
        await host.visitor(name)
    await ann.people.invite("cy", code)

    for sender, name, table, refusal in [
        (ann, "bob", code, "invited bob already"),
        (ann, "ann", code, "That is you"),
        (ann, "zed", code, 'No player is called "zed"'),
        (ann, "di", code, "too fast"),
        (bob, "di", code, "at which you sit"),
        (bob, "di", "NOSUCH", "at which you sit"),
    ]:
        with pytest.raises(Refused, match=refusal):
            await sender.people.invite(name, table)


@with_host
async def test_a_turn_at_another_table_comes_and_goes(host):
    ann, bob = await host.open(players=2, clock=60), await host.visitor("bob")
    code = ann.snapshot().code
    (await bob.join(code)).close()
    await bob.new(TableRequest("ladder", 1))
    assert await read(bob) == []

    await move(ann)

    await until(lambda: waiting(bob) == [("turn", code)])
    table = await bob.join(code)
    assert code not in dict(map(reversed, waiting(bob)))
    await move(table)
    table.close()
    assert await read(bob) == []


@with_host
async def test_going_on_and_on_reaches_every_table_the_nearest_clock_first(host):
    codes = [
        (await host.open(players=2, bots=1, clock=it)).snapshot().code for it in (None, 90, 30)
    ]
    ann, table, visited = await host.visitor("ann"), None, []
    for _ in range(4):
        visited.append((await read(ann))[0][1])
        table, left = await ann.join(visited[-1]), table
        if left:
            left.close()

    assert visited == [codes[2], codes[1], codes[0], codes[2]]


@with_host
async def test_a_game_against_bots_comes_last_and_stops_calling_after_an_hour(host, clock):
    await host.open(players=2, bots=1)
    with_bob, _ = await host.two_players()
    first, _ = await read(await host.visitor("ann"))
    assert first == ("turn", with_bob.snapshot().code)
    clock.advance(3601)

    assert await read(await host.visitor("ann")) == [("turn", with_bob.snapshot().code)]


@with_host
async def test_a_move_at_the_table_in_sight_reads_nothing(host, monkeypatch):
    ann = await host.visitor("ann")
    table = await ann.new(TableRequest("high-card", 2, first=0))
    bob = await host.join("bob", table)
    await read(ann)
    reads = AsyncMock(return_value=[])
    monkeypatch.setattr(host.hall.services.store.seats, "of", reads)

    await move(table)
    await move(bob)

    reads.assert_not_called()


@with_host
async def test_a_passing_word_is_shown_unless_its_sender_is_muted(host):
    ann, bob, cy = [await host.visitor(name) for name in ("ann", "bob", "cy")]
    await ann.people.mute("cy", True)
    await read(ann)

    for sender in (bob, cy):
        host.hall.services.bus.publish(Told(ann.person.id, sender.person.id, f"From {sender.name}"))

    assert waiting(ann) == [("news", "From bob")]


@with_host
async def test_a_row_has_whose_turn_it_is_the_time_left_and_unread_chat(host, clock):
    ann, bob = await host.open(players=2, clock=60), await host.visitor("bob")
    seat = await bob.join(ann.snapshot().code)
    await ann.say("seen")
    seat.close()
    await bob.tables()
    await ann.say("one")
    await ann.say("two")
    clock.advance(20)

    (row,) = await bob.tables()
    assert (row.waiting_for, row.unread) == (("ann",), 2)
    assert row.deadline - clock.monotonic() == pytest.approx(40, abs=0.1)
    await bob.people.mute("ann", True)
    assert (await bob.tables())[0].unread == 0


@with_host
async def test_a_clock_that_a_restart_has_paused_shows_no_deadline(host):
    await host.two_players(clock=60)
    assert (await (await host.visitor("ann")).tables())[0].deadline
    await host.restart()
    await host.hall.start()

    (table,) = await (await host.visitor("ann")).tables()

    assert (table.your_move, table.deadline) == (True, None)
