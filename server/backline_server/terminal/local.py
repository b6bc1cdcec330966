"""Runs a Textual app in this process's own terminal, with the same input as over SSH."""

import asyncio
import os
import select
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from textual.app import App

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.terminal.display import Display
from backline_server.terminal.driver import show_app

if sys.platform != "win32":
    import termios
    import tty

_INPUT, _OUTPUT = 0, 1
# A shell reports a program that a signal ended as this, plus the signal's number.
_SIGNALLED = 128


async def run_locally(app: App[Any]) -> int:
    """Show `app` until it exits, a signal ends it or the terminal closes. Gives the exit status."""
    if sys.platform == "win32":
        await app.run_async()
        return app.return_code or 0
    terminal = _LocalTerminal()
    with terminal.borrowed():
        await show_app(app, terminal)
    return terminal.status or app.return_code or 0


class _LocalTerminal(Display):
    def __init__(self) -> None:
        super().__init__(ClientLimits(), CpuShare())
        self.status = 0
        self._usual_modes = termios.tcgetattr(_INPUT)
        self._measure()

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        endings = [signal.SIGTERM, signal.SIGINT, signal.SIGQUIT]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            endings.append(signal.SIGHUP)
        for number in endings:
            loop.add_signal_handler(number, self._end, number)
        loop.add_signal_handler(signal.SIGWINCH, self._measure)
        loop.add_signal_handler(signal.SIGTSTP, self._suspend)
        loop.add_reader(_INPUT, self._read)
        try:
            yield
        finally:
            self.leave_screen()
            loop.remove_reader(_INPUT)
            for number in (*endings, signal.SIGWINCH, signal.SIGTSTP):
                loop.remove_signal_handler(number)

    def enter_screen(self) -> None:
        if not self.interrupted.is_set():
            with suppress(termios.error):
                tty.setraw(_INPUT, termios.TCSANOW)
            super().enter_screen()

    def leave_screen(self) -> None:
        if self._on_screen:
            super().leave_screen()
            with suppress(termios.error):
                # Unread keys and clicks are thrown away, or the shell would get them.
                termios.tcsetattr(_INPUT, termios.TCSAFLUSH, self._usual_modes)

    def _end(self, signal_number: int) -> None:
        self.status = self.status or _SIGNALLED + signal_number
        self.interrupted.set()
        asyncio.get_running_loop().remove_reader(_INPUT)

    def _suspend(self) -> None:
        was_on_screen = self._on_screen
        self.leave_screen()
        signal.raise_signal(signal.SIGSTOP)
        if was_on_screen:
            self.enter_screen()
            self._measure()
            if self.on_frames_lost:
                self.on_frames_lost()

    def _measure(self) -> None:
        with suppress(OSError):
            self._resize(*os.get_terminal_size(_OUTPUT))

    def _read(self) -> None:
        # Leaving the screen throws input away, perhaps the very input that this was called for.
        if not select.select([_INPUT], [], [], 0)[0]:
            return
        try:
            data = os.read(_INPUT, self.limits.input_window)
        except OSError:
            data = b""
        if data:
            self.keyboard.feed(data)
        else:
            self._end(signal.SIGHUP)

    def _send(self, data: bytes) -> None:
        while data:
            try:
                data = data[os.write(_OUTPUT, data) :]
            except BlockingIOError:
                # An earlier program may have left the terminal in non-blocking mode.
                select.select([], [_OUTPUT], [])
            except OSError:
                self._end(signal.SIGHUP)
                return
