"""Runs a Textual app on a terminal."""

import asyncio
from functools import partial
from typing import Any, BinaryIO, TextIO, cast

from textual import events
from textual.app import App
from textual.driver import Driver
from textual.screen import Screen

from backline_server.limits.cpu_share import meter_tasks
from backline_server.terminal import textual_internals
from backline_server.terminal.display import Display
from backline_server.terminal.redraw_queue import redraw_queue


async def run_app(app: App[Any], terminal: Display) -> None:
    """Show `app` to a stranger, beside many others. A crash in it is raised here."""
    textual_internals.confine(app)
    try:
        await show_app(app, terminal)
    finally:
        textual_internals.forget_closed_apps()
    if crash := textual_internals.crash_of(app):
        raise crash


async def show_app(app: App[Any], terminal: Display) -> None:
    """Returns when `app` exits or the terminal is interrupted."""
    app.driver_class = cast(type[Driver], partial(_TerminalDriver, terminal))
    running = asyncio.create_task(app.run_async(size=terminal.size))
    interrupted = asyncio.create_task(terminal.interrupted.wait())
    try:
        await asyncio.wait([running, interrupted], return_when=asyncio.FIRST_COMPLETED)
        terminal.leave_screen()
        if not running.done():
            app.exit()
        await asyncio.wait_for(running, terminal.limits.stop_seconds)
    finally:
        running.cancel()
        interrupted.cancel()


class _TerminalDriver(Driver):
    def __init__(self, terminal: Display, app: App[Any], **settings: Any) -> None:
        super().__init__(app, **settings)
        # From Python 3.12, `run_async` has just made the loop's tasks eager, which hangs logins.
        meter_tasks()
        self.terminal = terminal
        self.app = app
        self.listeners: list[asyncio.Task[None]] = []

    def write(self, data: str) -> None:
        self.terminal.draw(data)
        self.terminal.use_mouse(not any(map(_leaves_mouse, self.app.screen_stack[-1:])))

    def start_application_mode(self) -> None:
        self.terminal.enter_screen()
        self.terminal.on_frames_lost = self.app.refresh
        self.listeners = [
            asyncio.create_task(self._follow_keyboard()),
            asyncio.create_task(self._follow_size()),
        ]

    def disable_input(self) -> None:
        self.terminal.on_frames_lost = None
        while self.listeners:
            self.listeners.pop().cancel()

    def stop_application_mode(self) -> None:
        self.disable_input()
        self.terminal.leave_screen()

    def open_url(self, url: str, new_tab: bool = True) -> None:
        """Do nothing: the browser would open on the server."""

    def deliver_binary(self, binary: BinaryIO | TextIO, **details: Any) -> None:
        """Discard the file: it would land on the server's disk."""
        binary.close()

    def _post(self, event: events.Event) -> None:
        self.app.post_message(event.set_sender(self.app))

    async def _follow_keyboard(self) -> None:
        async for event in self.terminal.keyboard.typed():
            redraw_queue().make_way_for_key()
            self._post(event)

    async def _follow_size(self) -> None:
        while await self.terminal.resized.wait():
            self.terminal.resized.clear()
            self._post(events.Resize.from_dimensions(self.terminal.size, None))
            await asyncio.sleep(self.terminal.limits.resize_seconds)
            await asyncio.sleep(self.terminal.share.delay())


def _leaves_mouse(screen: Screen[Any]) -> bool:
    """Such a screen shows something to copy, which takes the terminal's own way of selecting."""
    return screen.has_class("copyable")
