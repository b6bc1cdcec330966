"""Agreeing on a rematch, and what it keeps."""

import asyncio

import pytest

from backline_engine.protocol import Refused
from tests.support.hall import finish, read, until, with_host


def wins(table):
    return {seat.label: seat.wins for seat in table.snapshot().seats}


async def three_who_have_finished(host, **request):
    ann = await host.open(game="ladder", players=3, **request)
    bob, cy = await host.join("bob", ann), await host.join("cy", ann)
    await bob.resign()
    await cy.resign()
    return ann, bob, cy


@with_host
async def test_a_rematch_brings_the_same_company_to_one_new_table(host):
    ann, bob = await host.two_players(players=3, bots=1, options={"bonus": 5}, clock=900)
    await bob.rename("The Bobs")
    with pytest.raises(Refused, match="once this game is finished"):
        await ann.answer_rematch(True)
    await finish(ann, bob)
    cy = await host.watch("cy", ann)
    for asking in (cy.rematch(), cy.answer_rematch(True)):
        with pytest.raises(Refused, match="Only those who played"):
            await asking
    await cy.say("again!")

    await asyncio.gather(ann.answer_rematch(True), bob.answer_rematch(True))

    tables = [await it.rematch() for it in (ann, bob, cy)]
    again = tables[0].snapshot()
    assert {it.snapshot().code for it in tables} == {cy.snapshot().rematch_code}
    assert (again.status, again.private, tables[2].snapshot().seat) == ("playing", False, None)
    assert sorted(again.labels) == ["Moth", "The Bobs", "ann"]
    assert (again.options["bonus"], again.clock) == (5, 900)
    assert "<cy (watching)> again!" in read(tables[1])


@with_host
async def test_answers_outlast_a_restart_and_reach_those_who_have_left(host):
    ann, bob, cy = await three_who_have_finished(host, private=True)
    inbox, code = cy._visitor.inbox, ann.snapshot().code
    cy.close()
    await ann.answer_rematch(True)
    await bob.answer_rematch(False)
    await until(inbox.items)
    assert [(it.text, it.code) for it in inbox.items()] == [
        (f"ann offers a rematch of Ladder at {code}.", code)
    ]

    await host.restart()
    ann, bob, cy = [await host.join(name, ann) for name in ("ann", "bob", "cy")]
    assert [it.wants_rematch for it in cy.snapshot().seats] == [True, False, None]
    await cy.answer_rematch(True)
    assert not ann.snapshot().rematch_code
    await bob.answer_rematch(True)

    again = (await ann.rematch()).snapshot()
    assert (again.status, again.private) == ("playing", True)


@with_host
async def test_beginning_without_somebody_leaves_their_seat_open(host):
    ann, bob, cy = await three_who_have_finished(host)
    await cy.answer_rematch(True)
    await bob.answer_rematch(False)
    await ann.answer_rematch(True)

    again = await cy.rematch()

    assert (again.snapshot().labels, again.snapshot().is_host) == (("ann", "", "cy"), True)
    with pytest.raises(Refused, match="opened already"):
        await ann.answer_rematch(False)
    await again.fill_with_bots()
    assert (await bob.rematch()).snapshot().seat is None


@with_host
async def test_a_rematch_that_was_given_up_can_be_opened_again(host):
    ann, bob = await host.two_players()
    await ann.resign()
    await (await ann.rematch()).give_up_seat()

    assert (await bob.rematch()).snapshot().labels == ("", "bob")


@with_host
async def test_the_score_runs_through_the_series_and_a_draw_is_nobodys_win(host):
    ann, bob = await host.two_players(game="ladder")
    await bob.resign()
    ann, bob = await ann.rematch(), await bob.rematch()
    assert read(ann) == ["* Game 2. Wins so far: ann 1, bob 0"]
    await finish(ann, bob)
    assert wins(bob) == {"ann": 1, "bob": 0}

    ann, bob = await ann.rematch(), await bob.rematch()
    await ann.rename("Annie")
    await bob.resign()
    await host.restart()

    bob = await host.join("bob", ann)
    assert (wins(bob), bob.snapshot().game_number) == ({"Annie": 2, "bob": 0}, 3)


@with_host
async def test_a_guest_who_came_back_by_ticket_has_their_seat_and_a_new_ticket(host):
    ann = await host.open(game="ladder", players=2)
    ticket = (await (await host.guest("di")).join(ann.snapshot().code)).snapshot().ticket
    di = await (await host.guest("di")).join(ticket)
    await ann.resign()

    await di.answer_rematch(True)
    await ann.answer_rematch(True)

    again = (await di.rematch()).snapshot()
    assert again.labels[again.seat] == "di"
    assert again.ticket.startswith(f"{again.code}-") and again.ticket[-8:] != ticket[-8:]


@with_host
async def test_whoever_accepts_and_goes_is_invited_and_no_clock_runs_without_them(host):
    ann, bob, cy = await three_who_have_finished(host, clock=60)
    await cy._visitor.people.arrive()
    for table in (bob, cy):
        await table.answer_rematch(True)
        table.close()

    await ann.answer_rematch(True)

    again = await ann.rematch()
    assert (again.snapshot().status, sorted(again.snapshot().labels)) == (
        "waiting",
        ["", "ann", "cy"],
    )
    await host.restart()
    inbox = (await host.visitor("bob")).inbox
    assert (await inbox.accept(again.snapshot().code)).snapshot().status == "playing"


@with_host
async def test_offering_a_rematch_again_and_again_meets_the_limit_on_invitations(host):
    await host.restart(invitation_burst=2)
    ann, bob = await host.two_players()
    await bob.resign()
    for accepts in [True, False] * 3:
        await ann.answer_rematch(accepts)

    with pytest.raises(Refused, match="too fast"):
        await ann.answer_rematch(True)
