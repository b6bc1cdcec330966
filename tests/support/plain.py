"""A player in plain play, with no connection."""

import asyncio
import re
import time

from backline_ui.plain.dialogue import InputLine
from backline_ui.plain.visit import PlainVisit
from tests.support.hall import until

ASKED = r"Choose 1.*:\n"


class Reader:
    """Implements `Console`."""

    def __init__(self, visitor, table=None):
        self.text = ""
        self.bells = 0
        self.visit = PlainVisit(visitor, self, table)
        self._heard_to = 0
        self._typed = asyncio.Queue()
        self.running = asyncio.create_task(self.visit.run())

    async def write(self, text):
        self.text += text + "\n"

    async def read(self):
        return await self._typed.get()

    def bell(self):
        self.bells += 1

    def type(self, line, at=None):
        self._typed.put_nowait(InputLine(str(line), at or time.monotonic()))

    def pipe(self, *lines):
        for line in lines:
            self._typed.put_nowait(InputLine(str(line), time.monotonic(), scripted=True))
        self._typed.put_nowait(None)

    async def hears(self, pattern=ASKED):
        """All that has been said since last time, up to the end of a match."""

        def found():
            return re.compile(pattern).search(self.text, self._heard_to)

        try:
            await until(lambda: found() or self.running.done())
        finally:
            if self.running.done():
                self.running.result()
            assert found(), f"Waited in vain for /{pattern}/ after:\n{self.text}"
        start, self._heard_to = self._heard_to, found().end()
        return self.text[start : self._heard_to]

    async def answer(self, line, pattern=ASKED):
        self.type(line)
        return await self.hears(pattern)

    async def pick(self, words, pattern=ASKED):
        """Answer with the number of the latest choice that begins with `words`."""
        return await self.answer(re.findall(rf"(\d+)\. {words}", self.text)[-1], pattern)
