"""Redraws a screen without Textual's messages and timers, which cost as much as a small frame."""

import asyncio
from collections.abc import Callable
from typing import Any

from textual.app import App

from backline_ui.textual import terminal

Call = Callable[[], object]


class DirectCalls:
    """Each call is made in one task of the screen's own, so that its player pays for the time."""

    def __init__(self) -> None:
        self._due: dict[Call, None] = {}
        self._timers: dict[Call, asyncio.TimerHandle] = {}
        self._has_work = asyncio.Event()
        self._calling: asyncio.Task[None] | None = None
        self.is_held = False

    def start(self, app: App[Any]) -> None:
        """To be called by a handler of the screen. The calls never outlast its messages."""
        self._calling = asyncio.create_task(self._keep_calling(app))
        messages = asyncio.current_task()
        assert messages
        messages.add_done_callback(lambda _: self.stop())

    def stop(self) -> None:
        """Not even a call that is already due is made."""
        if self._calling:
            self._calling.cancel()
            self._calling = None

    def soon(self, call: Call) -> None:
        """Once, however often it is asked for meanwhile."""
        self._due[call] = None
        if not self.is_held:
            self._has_work.set()

    def after(self, seconds: float, call: Call) -> None:
        self.cancel(call)
        self._timers[call] = asyncio.get_running_loop().call_later(seconds, self.soon, call)

    def is_timed(self, call: Call) -> bool:
        return call in self._timers

    def cancel(self, call: Call) -> None:
        if timer := self._timers.pop(call, None):
            timer.cancel()
            self._due.pop(call, None)

    def hold(self) -> None:
        """For a handler that waits: nothing may change the screen under it."""
        self.is_held = True

    def release(self) -> None:
        self.is_held = False
        if self._due:
            self._has_work.set()

    async def _keep_calling(self, app: App[Any]) -> None:
        try:
            while await self._has_work.wait():
                self._has_work.clear()
                while self._due and not self.is_held and not terminal.is_closing(app):
                    del self._due[call := next(iter(self._due))]
                    self._timers.pop(call, None)
                    call()
        except Exception as error:
            terminal.crash(app, error)
        finally:
            for call in [*self._timers]:
                self.cancel(call)
