import pytest

from backline_engine.protocol import Refused
from backline_engine.protocol.alerts import Address, AlertStatus
from backline_server.alerts.addresses import typed_address
from tests.support.alerts import alert_servers, code_in, opt_in
from tests.support.hall import with_host
from tests.support.plain import Reader
from tests.support.visiting import visiting

ANN = Address("email", "ann@example.org")


@pytest.mark.parametrize(
    ("typed", "taken"),
    [
        (" Ann.O'Hara+go@Mail.Example.ORG\n", "Ann.O'Hara+go@mail.example.org"),
        ("\u200bann@example.org\u00a0", "ann@example.org"),
    ],
)
def test_an_address_is_taken_as_people_paste_it(typed, taken):
    assert typed_address("email", typed).text == taken


@pytest.mark.parametrize(
    ("channel", "typed"),
    [
        ("email", "ann"),
        ("email", "ann@localhost"),
        ("email", "ann@127.0.0.1"),
        ("email", "ann@[127.0.0.1]"),
        ("email", "ann@example.org,bob@example.org"),
        ("email", "ann@example.org\r\nBcc: bob@example.org"),
        ("email", "Ann <ann@example.org>"),
        ("email", "bob%example.net@example.org"),
        ("email", "=?utf-8?q?a=0Ab?=@example.org"),
        ("email", "änn@example.org"),
        ("email", f"{'a' * 65}@example.org"),
        ("ntfy", "https://ntfy.example.org/ann"),
        ("ntfy", "ann,bob"),
        ("ntfy", "../ann"),
        ("ntfy", "ann?email=bob@example.org"),
        ("ntfy", "a" * 65),
        ("ntfy", ""),
    ],
)
def test_anything_but_one_plain_address_is_refused(channel, typed):
    with pytest.raises(Refused):
        typed_address(channel, typed)


@with_host
async def test_the_old_address_stays_until_the_new_one_is_confirmed(host):
    async with alert_servers(host) as (mail, ntfy):
        alerts, topic = (await opt_in(host, mail)).alerts, Address("ntfy", "ann-k3x9")

        await alerts.send_code(*topic)
        assert await alerts.status() == AlertStatus(ANN, topic)
        code = code_in(ntfy.messages[0]["message"])
        await alerts.confirm(f" {code[:3]} {code[3:]}.")
        assert await alerts.status() == AlertStatus(topic)
        await alerts.remove()
        assert await alerts.status() == AlertStatus()


@with_host
async def test_a_code_ends_after_five_wrong_tries_or_half_an_hour(host):
    async with alert_servers(host) as (mail, _):
        alerts = (await host.visitor("ann")).alerts
        await alerts.send_code(*ANN)
        for message in "left: 4", "left: 3", "left: 2", "left: 1", "Ask for a new one":
            with pytest.raises(Refused, match=message):
                await alerts.confirm(f"{(int(mail.code) + 1) % 10**6:06}")
        with pytest.raises(Refused, match="no longer works"):
            await alerts.confirm(mail.code)

        await alerts.send_code(*ANN)
        host.clock.advance(1800)
        with pytest.raises(Refused, match="no longer works"):
            await alerts.confirm(mail.code)
        assert await alerts.status() == AlertStatus()


@with_host
async def test_a_mailbox_gets_three_codes_a_day_whoever_asks_and_however_it_is_spelt(host):
    async with alert_servers(host) as (mail, _):
        for name, spelling in ("a", "di"), ("b", "D.i"), ("c", "di+1"):
            await (await host.visitor(name)).alerts.send_code("email", f"{spelling}@example.org")
        await host.restart()
        alerts = (await host.visitor("d")).alerts

        with pytest.raises(Refused, match=r"too many codes\. Try again in 24 hours"):
            await alerts.send_code("email", "di+2@example.org")
        assert len(mail.mails) == 3
        host.clock.advance(24 * 3600)
        await alerts.send_code("email", "di+2@example.org")
        assert len(mail.mails) == 4


@with_host
async def test_an_account_may_ask_for_ten_codes_a_day_and_a_network_for_thirty(host):
    async with alert_servers(host) as (_, ntfy):
        for name in "abc":
            alerts = (await host.visitor(name, "192.0.2.1")).alerts
            for number in range(10):
                await alerts.send_code("ntfy", f"{name}{number}")

        with pytest.raises(Refused, match="You have asked for too many"):
            await (await host.visitor("a", "192.0.2.2")).alerts.send_code("ntfy", "more")
        with pytest.raises(Refused, match="from your network"):
            await (await host.visitor("d", "192.0.2.1")).alerts.send_code("ntfy", "more")
        assert len(ntfy.messages) == 30


@with_host
async def test_it_takes_an_account_and_a_host_who_has_set_it_up(host):
    with pytest.raises(Refused, match="has not set that up"):
        await (await host.visitor("ann")).alerts.send_code(*ANN)
    async with alert_servers(host):
        with pytest.raises(Refused, match="A guest has no account"):
            await (await host.guest("di")).alerts.send_code(*ANN)


@pytest.mark.parametrize(
    ("opted_in", "kept"), [(["ann"], "ann"), (["laptop"], "laptop"), (["ann", "laptop"], "ann")]
)
@with_host
async def test_merged_accounts_keep_a_confirmed_address(host, opted_in, kept):
    async with alert_servers(host) as (mail, _):
        for name in opted_in:
            await opt_in(host, mail, name)
        ann, laptop = await host.visitor("ann"), await host.visitor("laptop")

        await laptop.link(await ann.link_code())

        assert (await ann.alerts.status()).confirmed.text == f"{kept}@example.org"


@with_host
async def test_in_plain_play(host):
    async with alert_servers(host) as (mail, _):
        ann = Reader(await host.visitor("ann"))
        await ann.hears()

        assert "Alerts are off." in await ann.pick("Turn alerts")
        await ann.pick("Use e-mail", "Type your e-mail address")
        await ann.answer("ann@example.org", "A code has been sent to ann@example.org.")
        await ann.answer("12", "The code is 6 digits.")
        assert "Alerts go to ann@example.org." in await ann.answer(mail.code)
        await ann.answer("back")
        await ann.answer("alerts")
        assert "Alerts are off." in await ann.pick("Stop alerts")
        ann.type("quit")
        await ann.running


@with_host
async def test_on_the_settings_screen(host):
    async with alert_servers(host) as (mail, _), visiting(await host.visitor("ann")) as ann:
        await ann.pick("Settings")
        await ann.pick("Turn alerts")
        await ann.pick("Use e-mail")
        await ann.press(*"a@example.org", "enter")
        await ann.sees("A code has been sent to a@example.org.", "The code")
        await ann.press(*mail.code, "enter")
        await ann.sees("Alerts go to a@example.org.", "waited for 5 minutes")
        await ann.pick("Stop alerts")
        await ann.sees("Alerts are off.")
