"""Seats, reloads and accounts, through a WebSocket to the real screens."""

import logging

import pytest

from backline_engine.protocol import ChatLine, Preferences, Refused
from backline_server.accounts.accounts import browser_key
from backline_server.accounts.person import Person
from backline_server.accounts.profile import load_profile
from tests.support.hall import until, with_host
from tests.support.pages import new_secret, serving
from tests.support.uploads import playtest


def kinds(table):
    return [seat.kind == "open" for seat in table.snapshot().seats]


@with_host
async def test_a_link_seats_a_guest_who_is_known_to_any_later_process(host, caplog):
    caplog.set_level(logging.DEBUG, "backline_server")
    secret, ann = new_secret(), await host.open(players=2, first=1)
    code = ann.snapshot().code
    async with serving(host.hall) as web:
        page = await web.open(secret, table=code.lower(), guest={"name": "Sam\x1b"})
        await page.sees("Your move")

    assert ann.snapshot().labels == ("Sam", "ann")
    assert page.news["place"] == {"table": code, "ticket": "", "invitation": "", "typing": False}

    await host.restart()
    async with serving(host.hall) as web:
        page = await web.open(secret, table=code, returning=True)
        await page.sees("Your move")
        stranger = await web.open(table=code)
        await stranger.sees("watching")

    assert secret not in caplog.text
    assert f"{code}-" not in caplog.text


@with_host
async def test_coming_back_takes_no_new_seat_and_a_wrong_code_is_explained(host):
    ann = await host.open(players=2)
    async with serving(host.hall) as web:
        page = await web.open(table=ann.snapshot().code, returning=True)
        await page.sees("open seat")
        words, then = await (await web.open(table="AAAA")).ending()

    assert kinds(ann) == [False, True]
    assert ("AAAA" in words, then) == (True, "lobby")


@with_host
async def test_a_seat_that_came_by_ticket_is_kept_through_a_reload(host):
    ann = await host.open(players=2, first=1)
    code = ann.snapshot().code
    ticket = (await (await host.guest("sam")).join(code)).snapshot().ticket
    async with serving(host.hall) as web:
        page = await web.open(table=code, returning=True, ticket=ticket)
        await page.sees("Your move")

    assert page.news["place"]["ticket"] == ticket


@with_host
async def test_a_phones_line_is_chat_and_never_a_move(host):
    ann = await host.open(players=2, first=1)
    async with serving(host.hall) as web:
        page = await web.open(table=ann.snapshot().code)
        await page.sees("Your move")
        await page.send("line", text="too soon")
        await page.send("keys", text="cold words")
        await page.sees("Say: old words")
        await page.send("line", text="grüß [b]dich\x1b[201~\r")
        await page.until(lambda: not page.news["place"]["typing"])

    said = [line.text for line in ann.snapshot().feed if isinstance(line, ChatLine)]
    assert said == ["grüß [b]dich[201~"]
    assert ann.snapshot().moves == 0


@with_host
async def test_a_playtest_seats_nobody_who_has_not_agreed(host):
    ann = await playtest(host)
    code = ann.snapshot().code
    async with serving(host.hall) as web:
        words, then = await (await web.open(table=code)).ending()

        assert ("ann" in words, then, kinds(ann)) == (True, "agree", [False, True])
        await web.open(table=code, agree=True)
        await until(lambda: kinds(ann) == [False, False])


@with_host
async def test_a_link_code_gives_the_account_the_browser_and_its_seats(host):
    key, ann = browser_key(new_secret()), await host.open(players=3)
    by_ticket = await host.open(players=3)
    ticket = (await (await host.guest("sam")).join(by_ticket.snapshot().code)).snapshot().ticket
    browser, bob = await host.hall.visitor("", key), await host.visitor("bob")
    seat = await browser.join(ann.snapshot().code)
    await browser.join(ticket)

    await browser.link(await bob.link_code())

    assert (browser.is_guest, seat.snapshot().seat, seat.snapshot().ticket) == (False, 1, "")
    assert [table.yours for table in await bob.tables()] == [True, True]
    await host.restart()
    assert (await host.hall.visitor("", key)).name == "bob"
    await host.hall.admin.set_banned("bob", True)
    with pytest.raises(Refused, match="banned"):
        await host.hall.visitor("", key)


@with_host
async def test_under_an_allow_list_a_browser_comes_in_by_its_accounts_key(host):
    secret, ann = new_secret(), await host.visitor("ann")
    async with serving(host.hall) as web:
        web.lists.allowed = {"SHA256:ann"}

        assert "by invitation" in (await (await web.open(secret)).ending())[0]
        assert "wrong" in (await (await web.open(secret, link_code="BCDF")).ending())[0]
        page = await web.open(secret, link_code=await ann.link_code())
        await page.sees("Your name and keys")

        web.lists.allowed = set()
        assert (await (await web.open(secret)).ending())[1] == "link"


@pytest.mark.parametrize(
    "profile",
    [
        {"preferences": [], "muted": 5, "learned": "x"},
        {"preferences": {"theme": ["light"], "bell": "no", "x": 1}, "muted": [{}], "learned": None},
    ],
)
def test_nonsense_in_a_browsers_storage_is_left_out(profile):
    load_profile(person := Person("id", "sam", is_guest=True), profile)

    assert (person.preferences, person.muted, person.learned) == (Preferences(), (), {})
