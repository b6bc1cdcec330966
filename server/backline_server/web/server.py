"""Accepts browsers: gives them the page, and runs a session on each WebSocket that they open."""

import asyncio
import logging
import re
import secrets
import socket
from dataclasses import replace
from typing import cast

from aiohttp import web

from backline_server.accounts.accounts import browser_key
from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.gate import BANNED, Gate
from backline_server.limits.listener import NO_BALANCERS, Balancers, Listener
from backline_server.terminal.session import STOPPING, finish_within
from backline_server.web.connection import Connection, HttpSocket, Session
from backline_server.web.files import File, load_files
from backline_server.web.site import Site

log = logging.getLogger(__name__)
# aiohttp quotes a faulty request in its log, cookie and all.
_silent = logging.Logger("aiohttp", logging.CRITICAL + 1)

COOKIE = "backline"
# The longest that browsers allow. Each visit starts it again.
COOKIE_SECONDS = 400 * 24 * 3600
_SECRET = re.compile(r"[\w-]{43}", re.ASCII)
# Sockets that are fetching the page, or have not yet become a session.
MOST_LOADING, MOST_LOADING_PER_ADDRESS = 256, 64
HEADERS = {
    # xterm.js writes its own style elements.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self';"
    " style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Server": "Backline",
}
UNKNOWN_NAME = "This server does not know itself by that name. Its host can give it as --web-url."
NOT_OUR_PAGE = "Only this server's own page may connect."
NO_COOKIE = "This page needs its one cookie, to keep your seat. Allow cookies for it, and reload."


class WebServer:
    def __init__(self, session: Session, gate: Gate, site: Site) -> None:
        self.admitted: set[Connection] = set()
        self._session = session
        self._gate = gate
        self._site = site
        self._limits = limits = gate.limits
        self._files = load_files()
        self._sockets: set[HttpSocket] = set()
        self._loading: dict[HttpSocket, Gate] = {}
        # Counted apart from sessions, so that a full server can still show a page that says so.
        self._from_proxies, self._from_others = (
            Gate(
                replace(limits, connections=MOST_LOADING, connections_per_address=most),
                _Anyone(),
                gate.clock,
            )
            for most in (MOST_LOADING, MOST_LOADING_PER_ADDRESS)
        )
        self._serving: set[asyncio.Task[object]] = set()

    async def start(self, listener: socket.socket, balancers: Balancers = NO_BALANCERS) -> None:
        """After the SSH server's start, which readies the process for many apps."""
        self._http = web.Server(self._answer, logger=_silent, access_log=None)
        # A proxy that speaks HTTP has its own way to name the client.
        balancers = replace(balancers, but=self._site.proxies)
        self.listener = Listener(listener, self._arrive, balancers)
        await self.listener.start()

    async def stop(self, reason: str = STOPPING) -> None:
        self.listener.close()
        for waiting in list(self._loading):
            waiting.abort()
        for connection in list(self.admitted):
            connection.dismiss(reason)
        await finish_within(self._limits.stop_seconds, self._serving)
        for left in list(self._sockets):
            left.abort()
            await left.closed.wait()

    def _arrive(self, transport: asyncio.Transport, address: str) -> None:
        is_proxy = self._site.is_proxy(address)
        gate = self._from_proxies if is_proxy else self._from_others
        if refusal := gate.admit(address):
            log.info("Refused %s a page: %s", address, refusal)
            transport.abort()
            return
        share = CpuShare() if is_proxy else self._gate.new_share(address)
        arrived = HttpSocket(transport, address, self._http(), share, self._limits, self._depart)
        self._sockets.add(arrived)
        self._loading[arrived] = gate

    def _depart(self, departed: HttpSocket) -> None:
        self._sockets.discard(departed)
        self._stop_loading(departed)

    def _stop_loading(self, loaded: HttpSocket) -> None:
        if gate := self._loading.pop(loaded, None):
            gate.release(loaded.peer)

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            response = await self._route(request)
        except web.HTTPException as refusal:
            response = web.Response(status=refusal.status, text=refusal.text)
        except ConnectionError:
            response = web.Response(status=400)
        except Exception:
            log.exception("A browser's request crashed")
            response = web.Response(status=500)
        if not response.prepared:
            response.headers.update(HEADERS)
        response.force_close()
        return response

    async def _route(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.transport is None:
            raise ConnectionResetError
        client = cast(HttpSocket, request.transport.get_protocol())
        forwarded_for = request.headers.getall("X-Forwarded-For", [])
        try:
            address = self._site.client_address(client.peer, forwarded_for)
        except ValueError:
            log.warning("The proxy at %s put no plain address in X-Forwarded-For", client.peer)
            raise web.HTTPBadRequest(text="The proxy did not give your address.") from None
        if request.method not in ("GET", "HEAD"):
            raise web.HTTPNotImplemented
        if request.path == "/socket":
            return await self._play(request, client, address)
        if self._gate.access.bans(address):
            raise web.HTTPForbidden(text=BANNED)
        if not self._site.is_own_name(request.headers.get("Host", "")):
            raise web.HTTPMisdirectedRequest(text=UNKNOWN_NAME)
        if not (file := self._files.get(request.path)):
            raise web.HTTPNotFound
        response = _sending(file, request)
        if request.path == "/":
            response.headers["Cache-Control"] = "no-store"
            response.set_cookie(
                COOKIE,
                _secret_in(request) or secrets.token_urlsafe(32),
                max_age=COOKIE_SECONDS,
                httponly=True,
                # A strict one would not come with a click on an invitation, and be replaced.
                samesite="Lax",
                secure=self._site.has_tls(request.host) or None,
            )
        return response

    async def _play(
        self, request: web.BaseRequest, client: HttpSocket, address: str
    ) -> web.WebSocketResponse:
        origin = request.headers.get("Origin", "")
        if not self._site.is_own_page(origin, request.headers.get("Host", "")):
            log.info("Refused %s: its page is at %.80r, which is not --web-url", address, origin)
            raise web.HTTPForbidden(text=NOT_OUR_PAGE)
        websocket = web.WebSocketResponse(
            heartbeat=self._limits.keepalive_seconds,
            max_msg_size=self._limits.input_window,
            # A small message can unpack to a large one.
            compress=False,
        )
        await websocket.prepare(request)
        secret = _secret_in(request)
        # A page is never shown why its handshake failed, so these are told afterwards.
        if refusal := self._gate.admit(address) if secret else NO_COOKIE:
            log.info("Refused %s: %s", address, refusal)
            await websocket.send_json({"end": refusal, "then": "retry"})
            await websocket.close()
            return websocket
        self._stop_loading(client)
        self.admitted.add(
            connection := Connection(client, address, browser_key(secret), self._gate)
        )
        self._serving.add(
            serving := asyncio.create_task(connection.serve(websocket, self._session))
        )
        try:
            await serving
        finally:
            self._serving.remove(serving)
            self.admitted.remove(connection)
            self._gate.release(address)
        return websocket


class _Anyone:
    """Someone who is banned gets far enough to be told so."""

    def bans(self, address: str) -> bool:
        return False

    def allows(self, fingerprint: str | None) -> bool:
        return True


def _secret_in(request: web.BaseRequest) -> str:
    secret = request.cookies.get(COOKIE, "")
    return secret if _SECRET.fullmatch(secret) else ""


def _sending(file: File, request: web.BaseRequest) -> web.Response:
    headers = {"ETag": file.etag, "Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
    if request.headers.get("If-None-Match") == file.etag:
        return web.Response(status=304, headers=headers)
    body = file.body
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        body, headers["Content-Encoding"] = file.gzipped, "gzip"
    return web.Response(body=body, content_type=file.kind, charset="utf-8", headers=headers)
