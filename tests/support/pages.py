"""The web server in the test's own process, and clients that speak to it as the page does."""

import asyncio
import contextlib
import functools
import json
import secrets

import aiohttp
import pyte

from backline_server.hosting.address import listen_on
from backline_server.limits.cpu_share import meter_tasks
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.gate import Gate
from backline_server.limits.listener import NO_BALANCERS
from backline_server.web.server import WebServer
from backline_server.web.session import run_session
from backline_server.web.site import Site
from tests.support.loopback import PATIENCE, Lists


class Page:
    def __init__(self, websocket):
        self.websocket = websocket
        self.news = {}
        self._screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self._screen)

    @property
    def text(self):
        return "\n".join(self._screen.display)

    async def send(self, kind, **fields):
        await self.websocket.send_json({"type": kind, **fields})

    async def until(self, condition):
        while not condition():
            message = await self.websocket.receive(PATIENCE)
            if message.type == aiohttp.WSMsgType.BINARY:
                self._stream.feed(message.data)
            else:
                assert message.type == aiohttp.WSMsgType.TEXT, (self.text, self.news)
                self.news |= json.loads(message.data)

    async def sees(self, words):
        await self.until(lambda: words in self.text)

    async def ending(self):
        await self.until(lambda: "end" in self.news)
        return self.news["end"], self.news["then"]

    async def close_code(self):
        async with asyncio.timeout(PATIENCE):
            async for _ in self.websocket:
                pass
        return self.websocket.close_code


class Web:
    def __init__(self, hall, client, session, limits, url, proxies):
        self.lists = Lists()
        self.gate = Gate(ClientLimits(**limits), self.lists)
        self.listener = listen_on("127.0.0.1", 0)
        self.port = self.listener.getsockname()[1]
        self.origin = f"http://127.0.0.1:{self.port}"
        session = session or functools.partial(run_session, hall, self.lists)
        self.server = WebServer(session, self.gate, Site(url or f"{self.origin}/", (), proxies))
        self.client = client
        self._pages = []

    async def get(self, path="/", method="GET", **headers):
        response = await self.client.request(method, self.origin + path, headers=headers)
        await response.read()
        return response

    async def socket(self, secret=None, **headers):
        cookie = f"backline={new_secret() if secret is None else secret}"
        headers = {"Origin": self.origin, "Cookie": cookie} | headers
        given = {name: value for name, value in headers.items() if value}
        page = Page(await self.client.ws_connect(f"{self.origin}/socket", headers=given))
        # One that was collected would close.
        self._pages.append(page)
        return page

    async def open(self, secret=None, headers=(), **hello):
        page = await self.socket(secret, **dict(headers))
        await page.send("hello", **{"columns": 80, "rows": 24} | hello)
        return page


def new_secret():
    return secrets.token_urlsafe(32)


@contextlib.asynccontextmanager
async def serving(hall=None, *, session=None, url="", proxies=(), balancers=NO_BALANCERS, **limits):
    meter_tasks()
    client = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
    web = Web(hall, client, session, limits, url, proxies)
    await web.server.start(web.listener, balancers)
    try:
        yield web
    finally:
        await client.close()
        await web.server.stop()
