"""A whole app, driven by its keys."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from textual import events
from textual.keys import _character_to_key

from backline_ui.textual.app import BacklineApp
from tests.support.hall import until


class Player:
    """Drives an app by its keys, and reads its screen."""

    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    async def press(self, *keys):
        """Unlike Pilot's, this does not wait for the whole process to fall idle after each key."""
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            event = events.Key(name, key if len(key) == 1 else None)
            event.set_sender(self.app)
            self.app._driver.send_message(event)
            for _ in range(2):
                await asyncio.sleep(0.002)
                await self.pilot._wait_for_screen()

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def sees(self, *texts):
        try:
            await until(lambda: all(text in self.screen for text in texts))
        except TimeoutError:
            pytest.fail(f"{texts} never all appeared:\n{self.screen}")

    async def go_to(self, row):
        await self.sees(row)
        for _ in range(40):
            if f"▶ {row}" in self.screen:
                return
            await self.press("down")
        pytest.fail(f"{row} cannot be reached:\n{self.screen}")

    async def press_until_gone(self, key, text):
        """A table ignores keys for a moment after it shows a new choice."""
        while text in self.screen:
            await self.press(key)

    async def pick(self, row):
        await self.go_to(row)
        await self.press("enter")


@asynccontextmanager
async def visiting(visitor, table=None, size=(80, 24), notifications=False, **start):
    app = BacklineApp(visitor, table, **start)
    async with app.run_test(size=size, notifications=notifications) as pilot:
        yield Player(app, pilot)
