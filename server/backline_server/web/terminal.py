"""One WebSocket, as the terminal in the page at its far end."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web

from backline_rules.text import CONTROL_CHARACTERS
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.paced_socket import PacedSocket
from backline_server.terminal.display import Display
from backline_server.web import messages

# Erase the line on both sides of the cursor, paste, and press enter.
_RETYPE = "\x05\x15\x1b[200~{}\x1b[201~\r"


class PageTerminal(Display):
    def __init__(self, socket: PacedSocket, limits: ClientLimits) -> None:
        super().__init__(limits, socket.share)
        self.on_drawn: Callable[[], object] | None = None
        self.is_typing = False
        """Whether the screen is asking for a line of text."""
        self._socket = socket
        self._outbox: asyncio.Queue[bytes | str | None] = asyncio.Queue()

    def take(self, message: messages.Message) -> None:
        match message:
            case messages.Size(columns, rows):
                most = self.limits
                self._resize(min(max(columns, 0), most.columns), min(max(rows, 0), most.rows))
            case messages.Keys(text):
                self.keyboard.feed(text.encode(errors="ignore"))
            # With nothing asking for text, the enter would play a move.
            case messages.Line(text) if self.is_typing:
                line = CONTROL_CHARACTERS.sub("", text)
                self.keyboard.feed(_RETYPE.format(line).encode(errors="ignore"))
            case messages.Ping():
                self.tell()

    def tell(self, **news: object) -> None:
        """Say something to the page itself, and not to its terminal."""
        self._outbox.put_nowait(json.dumps(news))

    def use_mouse(self, wanted: bool) -> None:
        """Always: a phone has little else, and the page has its own way to copy an invitation."""
        super().use_mouse(True)

    def leave_screen(self) -> None:
        """The last picture stays, under whatever the page says next."""
        self._on_screen = False

    def close(self) -> None:
        self._outbox.put_nowait(None)

    async def deliver(self, websocket: web.WebSocketResponse) -> None:
        """Runs until `close`. It never waits for the client, so nothing piles up in the outbox."""
        with suppress(ConnectionError):
            while (item := await self._outbox.get()) is not None:
                if isinstance(item, str):
                    await websocket.send_str(item)
                else:
                    await websocket.send_bytes(item)
                self._socket.check_unsent_output()

    def _send(self, data: bytes) -> None:
        self._outbox.put_nowait(data)
        if self.on_drawn:
            self.on_drawn()
