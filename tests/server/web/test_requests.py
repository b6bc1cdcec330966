"""Who gets the page and a WebSocket, and what one connection may cost."""

import asyncio
import logging
import re
import socket
from ipaddress import ip_network

import aiohttp
import pytest

from backline_server.limits.gate import BANNED
from backline_server.terminal.session import CRASHED, STOPPING
from backline_server.web import server
from backline_server.web.session import Ending
from backline_server.web.site import Site
from tests.support.loopback import in_event_loop, until
from tests.support.pages import new_secret, serving

PROXY = [ip_network("127.0.0.1"), ip_network("10.0.0.0/8")]


async def waiting(terminal, identity, hello):
    terminal.tell(origin=identity.origin, size=terminal.size)
    await terminal.interrupted.wait()
    return Ending("", "")


async def admitted(web, **options):
    page = await web.open(**options)
    await page.until(lambda: "origin" in page.news)
    return page


@in_event_loop
async def test_the_page_loads_only_its_own_files_and_keeps_one_secret_from_scripts():
    async with serving() as web:
        page = await web.get()
        named = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', await page.text())
        loaded = {name: await web.get(f"/{name}") for name in named}
        cookie = page.cookies["backline"]
        again = await web.get(Cookie=f"theirs=1; backline={cookie.value}")
        etag = {"If-None-Match": loaded["emulator.js"].headers["ETag"]}

        assert [it.status for it in loaded.values()] == [200] * 4
        assert "window.xterm={Terminal:" in await loaded["emulator.js"].text()
        assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]
        assert (cookie["httponly"], cookie["samesite"], cookie["secure"]) == (True, "Lax", "")
        assert again.cookies["backline"].value == cookie.value
        assert (await web.get("/emulator.js", **etag)).status == 304
        assert (await web.get(method="HEAD")).status == 200
        assert (await web.get("/page/../server.py")).status == 404
        assert (await web.get(Host="elsewhere.example")).status == 421


@in_event_loop
async def test_only_the_servers_own_page_may_connect():
    async with serving(session=waiting, url="https://games.example/backline/") as web:
        for headers in (
            {"Origin": ""},
            {"Origin": "null"},
            {"Origin": "https://elsewhere.example"},
            {"Origin": "https://games.example.elsewhere.example"},
            {"Origin": f"http://127.0.0.1:{web.port + 1}"},
            {"Origin": "http://games.example", "Host": "games.example"},
            {"Origin": "http://elsewhere.example", "Host": "elsewhere.example"},
        ):
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await web.socket(**headers)

        await admitted(web, headers={"Origin": "https://games.example"})
        await admitted(web, headers={"Origin": "http://den.local:80", "Host": "den.local:80"})
        assert (await web.get(Host="games.example")).cookies["backline"]["secure"]
        assert "cookie" in (await (await web.socket("")).ending())[0]


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("192.0.2.1", ["198.51.100.7"], "192.0.2.1"),
        ("127.0.0.1", [], "127.0.0.1"),
        ("127.0.0.1", ["made up, 198.51.100.7"], "198.51.100.7"),
        ("::ffff:127.0.0.1", ["203.0.113.9", "2001:DB8::1 , 10.1.1.1"], "2001:db8::1"),
    ],
)
def test_an_address_is_taken_only_from_a_named_proxy(peer, forwarded, client):
    assert Site("", (), PROXY).client_address(peer, forwarded) == client


@in_event_loop
async def test_bans_and_limits_see_the_address_behind_the_proxy():
    one, other, banned = ({"X-Forwarded-For": f"192.0.2.{n}"} for n in (1, 2, 3))
    async with serving(session=waiting, proxies=PROXY, connections_per_address=1) as web:
        web.lists.banned.add("192.0.2.3")
        first = await admitted(web, headers=one)

        assert first.news["origin"] == "192.0.2.1"
        assert "already has 1 connections" in (await (await web.socket(**one)).ending())[0]
        assert (await web.get(**one)).status == 200
        assert (await (await web.socket(**banned)).ending())[0] == BANNED
        assert (await web.get(**banned)).status == 403
        assert (await web.get(**{"X-Forwarded-For": "unknown"})).status == 400
        await admitted(web, headers=other)

        await first.websocket.close()
        await until(lambda: len(web.server.admitted) == 1)
        await admitted(web, headers=one)


@in_event_loop
async def test_ssh_and_browsers_fill_one_server():
    async with serving(session=waiting, connections=1) as web:
        web.gate.admit("192.0.2.1")

        assert "The server is full" in (await (await web.socket()).ending())[0]


@in_event_loop
async def test_a_message_that_the_page_would_not_send_closes_the_connection(caplog):
    async with serving(session=waiting) as web:
        for text in (
            *("", "[]", "7", "[" * 9000, '{"type": []}', '{"type": "keys"}'),
            '{"type": "size", "columns": 1e999, "rows": 1}',
            '{"type": "hello", "columns": 80, "rows": 24}',
        ):
            page = await admitted(web)
            await page.websocket.send_str(text)
            assert await page.close_code() == 1008

        page = await admitted(web)
        await page.send("keys", text="x" * 40_000)
        assert await page.close_code() in (1009, 1006)
        await until(lambda: not web.server.admitted)
    assert not caplog.records


@in_event_loop
async def test_a_page_from_a_later_release_may_send_a_new_kind_of_message():
    async with serving(session=waiting) as web:
        page = await admitted(web)

        await page.send("later", text="x")
        await page.send("size", columns=90, rows=30)

        (connection,) = web.server.admitted
        await until(lambda: connection.terminals[0].size == (90, 30))


@in_event_loop
async def test_a_size_is_kept_within_the_limits():
    async with serving(session=waiting) as web:
        page = await admitted(web, columns=10**9, rows=-5, from_a_later_release=True)

        assert page.news["size"] == [400, 24]


@in_event_loop
async def test_a_socket_that_never_becomes_a_session_is_cut():
    async with serving(session=waiting, login_seconds=0.05) as web:
        reader, writer = await asyncio.open_connection("127.0.0.1", web.port)

        assert await reader.read() == b""
        writer.close()


@in_event_loop
async def test_only_so_many_sockets_may_wait_and_a_faulty_request_is_not_logged(
    monkeypatch, caplog
):
    monkeypatch.setattr(server, "MOST_LOADING_PER_ADDRESS", 1)
    caplog.set_level(logging.DEBUG)
    secret = new_secret()
    async with serving() as web:
        first, second = [await asyncio.open_connection("127.0.0.1", web.port) for _ in range(2)]

        assert await second[0].read() == b""
        first[1].write(f"GET / HTTP/1.1\r\nCookie: backline={secret}\0\r\n\r\n".encode())
        assert b" 400 " in await first[0].read()
        first[1].close()
        second[1].close()
    assert secret not in caplog.text


@in_event_loop
async def test_a_silent_page_is_dropped():
    async with serving(session=waiting, keepalive_seconds=0.5) as web:
        # It answers a ping only while it is being read.
        await admitted(web)

        await until(lambda: not web.server.admitted)


@in_event_loop
async def test_frames_are_skipped_for_a_slow_reader_who_then_gets_a_whole_screen():
    drawn = []

    async def drawing(terminal, identity, hello):
        terminal.on_frames_lost = lambda: terminal.tell(redrawn=True)
        terminal.enter_screen()
        for number in range(400):
            drawn.append(terminal.caught_up.is_set())
            terminal.draw(f"{number}" + "\0" * 30_000)
            await asyncio.sleep(0)
            await asyncio.sleep(0)
        return await waiting(terminal, identity, hello)

    async with serving(session=drawing) as web:
        web.listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        page = await web.open()
        await until(lambda: len(drawn) == 400)

        assert drawn.count(False) > 100
        async for message in page.websocket:
            if message.data == '{"redrawn": true}':
                break
        else:
            pytest.fail("The connection was cut")


@in_event_loop
async def test_a_page_that_never_reads_is_cut():
    async def telling(terminal, identity, hello):
        for _ in range(400):
            terminal.tell(words="x" * 30_000)
            await asyncio.sleep(0)
        return await waiting(terminal, identity, hello)

    async with serving(session=telling) as web:
        web.listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        page = await web.socket()
        await until(lambda: web.server.admitted)
        await page.send("hello", columns=80, rows=24)

        await until(lambda: not web.server.admitted)


@in_event_loop
async def test_a_sessions_work_is_charged_to_its_connection():
    async def working(terminal, identity, hello):
        done = terminal.share.clock.cpu_time() + 0.05
        while terminal.share.clock.cpu_time() < done:
            pass
        return await waiting(terminal, identity, hello)

    async with serving(session=working, processor_per_connection=0.001) as web:
        await admitted(web)
        (connection,) = web.server.admitted

        assert connection.share.seconds_used >= 0.05
        assert connection.share.delay() > 0
        connection.dismiss("Enough.")


@in_event_loop
async def test_a_crash_and_a_stop_are_each_explained():
    async def crashing(terminal, identity, hello):
        assert not hello.table
        return await waiting(terminal, identity, hello)

    async with serving(session=crashing) as web:
        assert await (await web.open(table="X")).ending() == (CRASHED, "retry")

        page = await admitted(web)
        stopping = asyncio.create_task(web.server.stop())
        assert await page.ending() == (STOPPING, "wait")
        assert await page.close_code() == 1000
        await stopping
