import asyncio
import logging
from dataclasses import replace

from backline_server.alerts import sending
from backline_server.alerts.courier import LOOK_SECONDS
from backline_server.store.errors import StoreError
from tests.support.alerts import DELAY, PASSWORD, TOKEN, alert_servers, code_in, opt_in
from tests.support.hall import move, until, with_host


async def after(host, *waits):
    await host.hall.courier.look()
    for seconds in waits:
        host.clock.advance(seconds)
        await host.hall.courier.look()


async def left_on_her_move(host, **request):
    ann, bob = await host.two_players(game="ladder", **request)
    code = ann.snapshot().code
    ann.close()
    return code, bob


async def plays(host, name, code, *moves):
    table = await (await host.visitor(name)).join(code)
    await move(table, *moves)
    table.close()


def warnings(caplog):
    ours = [it for it in caplog.records if it.name != "mail.log"]
    return [it.getMessage() for it in ours if it.levelno >= logging.WARNING]


@with_host
async def test_an_alert_comes_after_the_delay_and_says_how_to_come_back_and_stop(host):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        code, _ = await left_on_her_move(host, clock=12 * 3600)

        await after(host, DELAY - 1)
        assert not mail.mails
        await after(host, 1)

        assert mail.recipients == [["ann@example.org"]]
        assert mail.mails[0]["Subject"] == f"Backline: your move at table {code}"
        assert mail.texts[0].splitlines() == [
            f"It is your move in Ladder, at table {code} with bob.",
            "You have 11 hours left.",
            "",
            f"To play: ssh -t example join {code}",
            "",
            "To stop these alerts, choose Settings in the lobby, then Turn alerts."
            " In plain play, type alerts in the lobby.",
        ]


@with_host
async def test_a_turn_of_several_moves_has_one_alert_and_the_next_turn_another(host):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        code, bob = await left_on_her_move(host)
        await after(host, DELAY, 86400)
        await plays(host, "ann", code, "step")
        await after(host, DELAY, 86400)
        assert len(mail.mails) == 1

        # No look falls in bob's turn.
        await plays(host, "ann", code, "step")
        await move(bob, "step", "step")
        await after(host, DELAY)
        assert len(mail.mails) == 2


@with_host
async def test_none_comes_once_she_has_moved_or_while_she_is_connected(host):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        code, bob = await left_on_her_move(host)
        await after(host, DELAY - 1)
        await plays(host, "ann", code, "step", "step")
        await after(host, DELAY)
        in_lobby = await host.visitor("ann")
        await in_lobby.people.arrive()
        await move(bob, "step", "step")
        await after(host, DELAY, DELAY)
        in_lobby.close()
        await after(host, DELAY - 1)
        assert not mail.mails

        await after(host, 1)
        assert len(mail.mails) == 1


@with_host
async def test_a_turn_that_is_taken_back_and_given_again_still_has_one_alert(host):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail, "bob")
        ann, bob = await host.two_players(game="ladder")
        bob.close()
        await move(ann, "step")
        for wait, alerts in (1, 0), (DELAY, 1), (DELAY, 1):
            await move(ann, "step")
            await after(host, wait)
            await ann.undo(ann.snapshot().revision)
            await after(host, DELAY)
            assert len(mail.mails) == alerts


@with_host
async def test_a_restart_neither_loses_an_alert_nor_repeats_one(host):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        await left_on_her_move(host)
        await after(host, DELAY - 1)
        await host.restart()
        await host.hall.start()
        mail.answering.clear()
        await until(lambda: LOOK_SECONDS in host.clock.sleeping)
        host.clock.advance(LOOK_SECONDS)
        await until(lambda: mail.tries)

        restarting = asyncio.create_task(host.restart())
        await until(lambda: host.hall.services.closing)
        mail.answering.set()
        await restarting
        await after(host, 86400)

        assert len(mail.mails) == 1


@with_host
async def test_of_several_processes_one_sends(host):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        for _ in range(3):
            await left_on_her_move(host)
        others = [host.another_process() for _ in range(2)]
        try:
            for wait in 0, DELAY, 86400:
                host.clock.advance(wait)
                await asyncio.gather(*(it.courier.look() for it in (host.hall, *others)))
        finally:
            for other in others:
                await other.close()

        assert len({it["Subject"] for it in mail.mails}) == len(mail.mails) == 3


@with_host
async def test_a_claim_is_taken_once_and_a_dead_process_loses_it(host):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        await left_on_her_move(host)
        stored = host.hall.services.store.alerts
        (turn,) = await stored.review(0, lambda _: False)

        assert [await stored.claim(turn, 60) for _ in range(2)] == [True, False]
        await after(host, 59)
        assert not mail.mails
        await after(host, 1)
        assert len(mail.mails) == 1


@with_host
async def test_an_alert_is_not_repeated_because_the_store_failed_after_it(host, monkeypatch):
    async def fail(_):
        monkeypatch.undo()
        raise StoreError("the disk is full")

    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        await left_on_her_move(host)
        monkeypatch.setattr(host.hall.services.store.alerts, "finish", fail)
        (failure,) = await asyncio.gather(after(host, DELAY), return_exceptions=True)
        await after(host, 86400)

        assert isinstance(failure, StoreError)
        assert len(mail.mails) == 1


@with_host
async def test_a_failing_server_gets_four_tries_and_the_host_is_told_once(host, caplog):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        await left_on_her_move(host)
        mail.reply = f"451 No, games:{PASSWORD}, nothing for ann@example.org"

        await after(host, DELAY, 59)
        assert mail.tries == 1
        await after(host, *[1800] * 6)

        assert mail.tries == 4
        assert warnings(caplog) == ["Alerts by email are failing: the server refused (SMTP 451)."]


@with_host
async def test_an_address_that_is_refused_is_not_tried_again(host):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        await left_on_her_move(host)
        mail.recipient_reply = "550 Nobody here"

        await after(host, DELAY, 1800, 1800)

        assert mail.tries == 1


@with_host
async def test_a_hanging_server_holds_up_no_move_and_no_other_sender(host):
    async with alert_servers(host) as (mail, ntfy):
        await opt_in(host, mail)
        cy = (await host.visitor("cy")).alerts
        await cy.send_code("ntfy", "cy-topic")
        await cy.confirm(code_in(ntfy.messages.pop()["message"]))
        code, _ = await left_on_her_move(host)
        (await host.open("cy", "ladder", players=1)).close()
        mail.answering.clear()

        looking = asyncio.create_task(after(host, DELAY))
        await until(lambda: mail.tries and ntfy.messages)
        await plays(host, "ann", code, "step", "step")

        assert not looking.done()
        assert ntfy.messages[0]["topic"] == "cy-topic"
        assert ntfy.messages[0]["message"].startswith("It is your move in Ladder, at table")
        mail.answering.set()
        await looking


@with_host
async def test_a_silent_server_is_given_up_and_tried_later(host, monkeypatch, caplog):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        await left_on_her_move(host)
        mail.answering.clear()
        monkeypatch.setattr(sending, "SEND_SECONDS", 0.05)
        await after(host, DELAY)
        monkeypatch.undo()
        mail.answering.set()
        await after(host, 60)

        assert len(mail.mails) == 1
        assert "Alerts by email are failing: the server gave no answer in 0.05 s." in caplog.text


@with_host
async def test_the_host_is_told_the_cause_and_no_secret(host, caplog):
    async with alert_servers(host) as (mail, ntfy):
        ntfy.status = 307
        for channel, changed, cause in [
            ("email", replace(mail.settings, password=f"{PASSWORD}2"), "password (SMTP 535)"),
            ("email", replace(mail.settings, security="starttls"), "lacks STARTTLS"),
            ("email", replace(mail.settings, security="tls"), "TLS could not be agreed"),
            ("ntfy", replace(ntfy.settings, token=f"{TOKEN}2"), "token (HTTP 401)"),
            ("ntfy", ntfy.settings, "answered HTTP 307"),
        ]:
            host.alerts = replace(host.alerts, **{channel: changed})
            await host.restart()
            to = {"email": "ann@example.org", "ntfy": "ann"}[channel]
            asking = (await host.visitor("ann")).alerts.send_code(channel, to)
            (refusal,) = await asyncio.gather(asking, return_exceptions=True)

            assert str(refusal) == "The code could not be sent. Try later, or tell the host."
            assert cause in warnings(caplog)[-1]
        assert "secret" not in " ".join(warnings(caplog)) + repr(host.alerts)
        assert (mail.tries, ntfy.paths) == (0, ["/", "/"])


@with_host
async def test_a_players_name_stays_text(host):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        ann = await host.open(game="ladder", players=2)
        await (await host.guest("Bcc: é@x.io <b>")).join(ann.snapshot().code)
        ann.close()

        await after(host, DELAY)

        assert "with Bcc: é@x.io <b>" in mail.texts[0]
        assert mail.mails[0].get_content_type() == "text/plain"
        assert mail.recipients == [["ann@example.org"]]
        assert not any("x.io" in value for value in mail.mails[0].values())


@with_host
async def test_none_comes_after_a_ban_or_once_the_address_is_removed(host):
    async with alert_servers(host) as (mail, _):
        await opt_in(host, mail)
        cy = await opt_in(host, mail, "cy")
        await left_on_her_move(host)
        (await host.open("cy", "ladder", players=1)).close()
        await after(host, DELAY - 1)

        # Not through the admin, whose bots would take her turn away as well.
        await host.hall.services.store.accounts.set_banned(
            (await host.visitor("ann")).person.id, True
        )
        await cy.alerts.remove()
        await after(host, DELAY)

        assert not mail.mails
