"""Turns a terminal's bytes into key presses, clicks and pastes, at a bounded cost."""

import asyncio
import codecs
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable

from textual import events

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.rate import RateLimit
from backline_server.terminal.sequences import Splitter, Token
from backline_server.terminal.textual_internals import Press, presses_of

# How long after an ESC the rest of an arrow key may arrive.
ESCAPE_SECONDS = 0.1
# Any other sequence is dropped. That includes a report of the size, which would escape its limit.
_KEY_OR_CLICK = re.compile(
    r"""\x1b (?:
        .?                                                  # escape, or alt and a key
      | O[A-Za-z]                                           # arrows and the keypad
      | \[ (?: (1;\d\d?|5)?[A-D] | (1;\d\d?)?[FHPQS] | Z    # arrows, home, end, shift+tab
             | ([1-8]|1[1-57-9]|2[0134])(;\d\d?)?~          # editing and function keys
             | [35-8][$^] | \[[A-E]                         # the same, in rxvt and Linux
             | \d{1,7}(;\d{1,3})?u                          # any key, in kitty's protocol
             | <\d{1,2};\d{1,4};\d{1,4}[Mm] )               # the mouse, in the form we ask for
    )""",
    re.VERBOSE | re.DOTALL,
)


class Keyboard:
    def __init__(self, limits: ClientLimits, share: CpuShare) -> None:
        self._limits = limits
        self._share = share
        self._ended = False
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="surrogateescape")
        self._splitter = Splitter(limits.paste_length)
        self._rate_limit = RateLimit(limits.keys_per_second, limits.key_burst)
        self._waiting: deque[tuple[Token, float]] = deque()
        """With the time of arrival, by which a screen knows a key that came before its prompt."""
        self._waiting_length = 0
        self._arrived = asyncio.Event()
        self._arrived_at = 0.0

    def feed(self, data: bytes) -> None:
        self._arrived_at = time.monotonic()
        self._queue(self._splitter.feed(self._decoder.decode(data)))

    def end(self) -> None:
        self._ended = True
        self._queue(self._splitter.give_up())

    async def typed(self) -> AsyncIterator[Press | events.Paste]:
        """All that is typed, no faster than the limits allow."""
        while True:
            while self._waiting:
                token, arrived_at = self._waiting.popleft()
                for part in token.text if token.kind == "text" else [token.text]:
                    self._waiting_length -= len(part)
                    for event in _events_of(token._replace(text=part)):
                        event.time = arrived_at
                        yield event
                    await asyncio.sleep(max(self._rate_limit.spend(1), self._share.delay()))
            if self._ended:
                return
            await self._wait_for_more()

    async def _wait_for_more(self) -> None:
        splitter = self._splitter
        patience = self._limits.paste_seconds if splitter.has_paused else ESCAPE_SECONDS
        self._arrived.clear()
        try:
            async with asyncio.timeout(patience if splitter.is_waiting else None):
                await self._arrived.wait()
        except TimeoutError:
            # On a busy loop the input and the timeout can come together; the input wins.
            if not self._arrived.is_set():
                self._queue(splitter.give_up() if splitter.has_paused else splitter.pause())

    def _queue(self, tokens: Iterable[Token]) -> None:
        for token in tokens:
            room = self._limits.typed_ahead - self._waiting_length
            if room <= 0:
                break
            if token.kind == "text":
                token = token._replace(text=token.text[:room])
            if token.text and (token.kind != "sequence" or _KEY_OR_CLICK.fullmatch(token.text)):
                self._waiting.append((token, self._arrived_at))
                self._waiting_length += len(token.text)
        self._arrived.set()


def _events_of(token: Token) -> list[Press] | list[events.Paste]:
    return [events.Paste(token.text)] if token.kind == "paste" else presses_of(token.text)
