"""One browser's connection: its socket, and the WebSocket that it may become."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from aiohttp import WSCloseCode, WSMsgType, web

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.gate import Gate, origin_of
from backline_server.limits.paced_socket import PacedSocket
from backline_server.terminal.session import CRASHED, DRAINED, STOPPING, Identity
from backline_server.web import messages
from backline_server.web.session import Ending
from backline_server.web.terminal import PageTerminal

log = logging.getLogger(__name__)

Session = Callable[[PageTerminal, Identity, messages.Hello], Awaitable[Ending]]


class HttpSocket(PacedSocket):
    """A socket, which has only so long and so many bytes to become a session."""

    def __init__(
        self,
        transport: asyncio.Transport,
        peer: str,
        http: asyncio.Protocol,
        share: CpuShare,
        limits: ClientLimits,
        on_lost: Callable[["HttpSocket"], None],
    ) -> None:
        super().__init__(transport, http, share, limits)
        self.peer = peer
        self.terminal: PageTerminal | None = None
        self.closed = asyncio.Event()
        self._on_lost = on_lost
        self._request_bytes_left = limits.input_window
        self._deadline = asyncio.get_running_loop().call_later(limits.login_seconds, self.abort)
        transport.set_write_buffer_limits(high=limits.unread_output)
        http.connection_made(transport)

    def cut_in(self, seconds: float | None) -> None:
        self._deadline.cancel()
        if seconds is not None and not self.closed.is_set():
            self._deadline = asyncio.get_running_loop().call_later(seconds, self.abort)

    def data_received(self, data: bytes) -> None:
        if not self.terminal:
            self._request_bytes_left -= len(data)
        if self._request_bytes_left < 0:
            self.abort()
        else:
            super().data_received(data)

    def pause_writing(self) -> None:
        if self.terminal:
            self.terminal.pause_writing()

    def resume_writing(self) -> None:
        if self.terminal:
            self.terminal.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()
        self._deadline.cancel()
        super().connection_lost(exc)
        self._on_lost(self)


class Connection:
    """A WebSocket that the gate has let in. Implements `terminal.session.Client`."""

    def __init__(self, socket: HttpSocket, address: str, key: str, gate: Gate) -> None:
        self.address = address
        self.identity: Identity | None = None
        self.share = socket.share = gate.new_share(address)
        self.opened_at = gate.clock.monotonic()
        self._terminal = socket.terminal = PageTerminal(socket, gate.limits)
        self.terminals = (self._terminal,)
        self._socket = socket
        self._key = key
        self._playing: asyncio.Task[None] | None = None

    def dismiss(self, reason: str, *, may_return: bool = True) -> None:
        self._terminal.interrupt(reason, may_return=may_return)
        if not self._playing:
            self._end(_dismissal(reason))

    async def serve(self, websocket: web.WebSocketResponse, session: Session) -> None:
        with self.share.paying():
            reading = asyncio.create_task(self._read(websocket, session))
            delivering = asyncio.create_task(self._terminal.deliver(websocket))
        try:
            await asyncio.wait([reading, delivering], return_when=asyncio.FIRST_COMPLETED)
            self._socket.cut_in(self._terminal.limits.stop_seconds)
            await websocket.close(code=reading.result() if reading.done() else WSCloseCode.OK)
        finally:
            reading.cancel()
            delivering.cancel()
            self._terminal.interrupted.set()
            if self._playing:
                await self._playing

    async def _read(self, websocket: web.WebSocketResponse, session: Session) -> int:
        """Returns the code to close with."""
        async for frame in websocket:
            try:
                if frame.type != WSMsgType.TEXT:
                    raise messages.BadMessage
                message = messages.parse(frame.data)
                if isinstance(message, messages.Hello) != (self._playing is None):
                    raise messages.BadMessage
            except messages.BadMessage:
                return WSCloseCode.POLICY_VIOLATION
            self._terminal.take(message)
            if isinstance(message, messages.Hello):
                self._socket.cut_in(None)
                self._playing = asyncio.create_task(self._play(session, message))
        return WSCloseCode.OK

    async def _play(self, session: Session, hello: messages.Hello) -> None:
        name = hello.guest.get("name")
        origin, terminal = origin_of(self.address), self._terminal
        self.identity = Identity(name if isinstance(name, str) else "", self._key, origin)
        ending = Ending(CRASHED, "retry")
        try:
            if not terminal.interrupted.is_set():
                ending = await session(terminal, self.identity, hello)
        except Exception:
            log.exception("A session from %s crashed", origin)
        finally:
            if words := terminal.parting_words:
                ending = _dismissal(words)
            self._end(ending)

    def _end(self, ending: Ending) -> None:
        self._terminal.tell(end=ending.words, then=ending.then)
        self._terminal.close()


def _dismissal(words: str) -> Ending:
    """A page that is told to wait connects again by itself."""
    return Ending(words, "wait" if words in (STOPPING, DRAINED) else "retry")
