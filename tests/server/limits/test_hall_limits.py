import asyncio

import pytest

from backline_engine.protocol import Refused, TableRequest
from backline_server import codes as random_codes
from backline_server.store import tables
from tests.support.hall import move, read, with_host

WAITING = TableRequest("high-card")


@with_host
async def test_a_player_has_only_so_many_unfinished_tables(host):
    await host.restart(tables_per_player=2)
    ann, bobs = await host.visitor("ann"), await host.open("bob")

    opened = await asyncio.gather(*(ann.new(WAITING) for _ in range(3)), return_exceptions=True)

    assert str(opened[2]) == "You have 2 unfinished tables, which is the limit."
    with pytest.raises(Refused, match="limit"):
        await host.join("ann", bobs)
    await host.join("ann", opened[0])
    await opened[0].give_up_seat()
    await host.join("ann", bobs)


@with_host
async def test_new_keys_and_guests_do_not_get_an_address_more_tables(host):
    await host.restart(tables_per_address=2)
    await (await host.visitor("a", "one")).new(WAITING)
    await (await host.guest("b", "one")).new(WAITING)

    with pytest.raises(Refused, match="Your address has 2"):
        await (await host.guest("c", "one")).new(WAITING)
    await (await host.guest("c", "two")).new(WAITING)


@with_host
async def test_chat_is_rate_limited_for_each_player_and_moves_are_not(host):
    await host.restart(chat_burst=2, chat_lines_per_minute=0.01)
    ann, bob = await host.two_players(game="ladder")
    await ann.say("one")
    await ann.say("two")

    with pytest.raises(Refused, match="too fast"):
        await (await host.join("ann", ann)).say("three")
    await bob.say("four")

    assert read(bob) == ["<ann> one", "<ann> two", "<bob> four"]
    await move(ann)


@with_host
async def test_only_the_latest_chat_is_stored(host, monkeypatch):
    monkeypatch.setattr(tables, "CHAT_LINES_KEPT", 2)
    ann = await host.open()
    for text in "abc":
        await ann.say(text)
    await host.restart()

    assert read(await host.join("ann", ann)) == ["<ann> b", "<ann> c"]


@with_host
async def test_a_journal_cannot_be_flooded_with_names(host):
    await host.restart(change_burst=3, changes_per_minute=0.01)
    ann = await host.open()
    await ann.rename("a")
    await ann.rename("b")

    with pytest.raises(Refused, match="too fast"):
        await ann.rename("c")


@pytest.mark.parametrize("guess", ["code", "ticket", "link"])
@with_host
async def test_an_address_out_of_guesses_learns_nothing_but_keeps_its_lobby(host, guess):
    await host.restart(wrong_code_burst=3, wrong_codes_per_minute=0.01)
    secret = (
        await (await host.guest("ann")).new(TableRequest("high-card", private=True))
    ).snapshot()
    public = (await host.open("bob")).snapshot().code

    async def wrong(number):
        eve = await host.visitor(f"eve{number}", "one")
        attempt = eve.link if guess == "link" else eve.join
        await attempt(f"{public}-AAAA" if guess == "ticket" else "AAAA")

    refusals = await asyncio.gather(*map(wrong, range(6)), return_exceptions=True)

    assert sum("Too many wrong codes" in str(refusal) for refusal in refusals) == 3
    eve = await host.guest("eve", "one")
    for code in (secret.code, secret.ticket, "AAAA"):
        with pytest.raises(Refused, match="Too many wrong codes"):
            await eve.join(code)
    await eve.join(public)
    await (await host.guest("ann", "two")).join(secret.ticket)


@with_host
async def test_codes_grow_longer_once_the_short_ones_are_taken(host, monkeypatch):
    monkeypatch.setattr(random_codes, "new_table_code", lambda length: "B" * length)

    codes = [(await host.open()).snapshot().code for _ in range(2)]

    assert codes == ["BBBB", "BBBBB"]


@with_host
async def test_sitting_down_is_rate_limited_and_coming_back_is_not(host):
    await host.restart(change_burst=2, changes_per_minute=0.01)
    tables = [await host.open(name) for name in "abc"]
    eve = await host.visitor("eve")
    for table in tables[:2]:
        await eve.join(table.snapshot().code)

    with pytest.raises(Refused, match="too fast"):
        await eve.join(tables[2].snapshot().code)
    await eve.join(tables[0].snapshot().code)


@with_host
async def test_guests_from_one_address_hold_only_so_many_public_seats(host):
    await host.restart(guest_seats_per_address=2)
    codes = [(await host.open(players=3)).snapshot().code for _ in range(3)]

    async def join(code, address="one"):
        return await (await host.guest("eve", address)).join(code)

    joined = await asyncio.gather(*map(join, codes), return_exceptions=True)

    (refused,) = (at for at, it in enumerate(joined) if isinstance(it, Refused))
    assert "hold 2 seats" in str(joined.pop(refused))
    await join(joined[0].snapshot().ticket)
    await join((await host.open(private=True)).snapshot().code)
    await join(codes[refused], "two")
    await (await host.visitor("friend", "one")).join(joined[0].snapshot().code)
    await joined[1].give_up_seat()
    await join(codes[refused])


@with_host
async def test_whoever_is_removed_cannot_come_back_as_a_new_guest(host, clock):
    ann, other = await host.open(players=3), await host.open()
    code = ann.snapshot().code
    await (await host.guest("eve", "one")).join(code)
    await ann.remove(1)

    with pytest.raises(Refused, match="removed someone at your address"):
        await (await host.guest("eva", "one")).join(code)
    await (await host.guest("eva", "one")).join(other.snapshot().code)
    await (await host.visitor("flatmate", "one")).join(code)
    clock.advance(24 * 3600)
    host.hall.guest_limits.forget_old()
    await (await host.guest("eva", "one")).join(code)
