"""One SSH channel, as the terminal at its far end."""

import asyncio
from collections.abc import Mapping
from typing import Protocol

import asyncssh

from backline_rules.text import CONTROL_CHARACTERS
from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.ssh.terminal.lines import PipedLines
from backline_server.ssh.terminal.whole_input import WholeInput
from backline_server.terminal.display import Display

PIECE_LENGTH = 32_000
PIECE_WAIT_SECONDS = 0.02


class TerminalOwner(Protocol):
    """What a terminal needs of the connection that carries it."""

    share: CpuShare

    @property
    def unsent_output(self) -> int: ...
    def terminal_started(self, terminal: "Terminal") -> None: ...
    def terminal_finished(self, terminal: "Terminal") -> None: ...
    def terminal_closed(self, terminal: "Terminal") -> None: ...
    def check_unsent_output(self) -> None: ...


class Terminal(Display, asyncssh.SSHServerSession[bytes]):
    def __init__(
        self,
        channel: asyncssh.SSHServerChannel[bytes],
        connection: TerminalOwner,
        limits: ClientLimits,
    ):
        super().__init__(limits, connection.share)
        self.command = ""
        self.has_screen = False
        self.is_dumb = False
        """Whether the screen has said that it cannot move its cursor."""
        self.piped = PipedLines(channel, limits, connection.share)
        """Where input goes, in place of the keyboard, if there is no screen."""
        self.whole_input: WholeInput | None = None
        """Where it goes instead for `send`, whose input is neither lines nor keys."""
        self._channel = channel
        self._connection = connection

    def print(self, text: str, *, error: bool = False) -> None:
        """Write lines outside the full screen. They may quote players, so controls are removed."""
        self.leave_screen()
        lines = CONTROL_CHARACTERS.sub("", text) + "\n"
        if self.has_screen:
            # A terminal has one stream, and nothing at this end adds the carriage returns.
            self._write(lines.replace("\n", "\r\n"))
        else:
            self._send(lines.encode(), asyncssh.EXTENDED_DATA_STDERR if error else None)

    async def print_slowly(self, line: str) -> None:
        """Write a long line of plain ASCII, no faster than the client takes it."""
        line += "\r\n" if self.has_screen else "\n"
        for start in range(0, len(line), PIECE_LENGTH):
            await asyncio.sleep(self.share.delay())
            # A client's window can be larger than what may wait on its socket.
            while self._connection.unsent_output > PIECE_LENGTH:
                await asyncio.sleep(PIECE_WAIT_SECONDS)
            await self.caught_up.wait()
            self._write(line[start : start + PIECE_LENGTH])

    def echo(self, text: str) -> None:
        """Write to a screen's current line. `text` is the server's own, and may hold controls."""
        if self.caught_up.is_set():
            self._write(text)

    def exit(self, status: int) -> None:
        self.leave_screen()
        self._channel.exit(status)
        # A client need not close its end, or even read ours.
        self._connection.terminal_finished(self)

    def _send(self, data: bytes, stream: int | None = None) -> None:
        if not self._channel.is_closing():
            self._channel.write(data, stream)
            self._connection.check_unsent_output()

    # What follows is called by AsyncSSH. Subsystems, sftp among them, are refused by default.

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        chan.set_write_buffer_limits(high=self.limits.unread_output)

    def pty_requested(
        self, term_type: str, term_size: tuple[int, int, int, int], term_modes: Mapping[int, int]
    ) -> bool:
        self.has_screen = True
        self.is_dumb = term_type == "dumb"
        self.terminal_size_changed(*term_size)
        return True

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        self._resize(min(width, self.limits.columns), min(height, self.limits.rows))

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        self.command = command
        # Input may come before the session has read its command.
        if command == "send" and not self.has_screen:
            self.whole_input = WholeInput(self.limits)
        return True

    def session_started(self) -> None:
        self._connection.terminal_started(self)

    def data_received(self, data: bytes, datatype: asyncssh.DataType) -> None:
        (self.whole_input or (self.keyboard if self.has_screen else self.piped)).feed(data)

    def eof_received(self) -> bool:
        (self.whole_input or self.piped).end()
        self.keyboard.end()
        # A client with nothing more to type may still be reading.
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        self.interrupted.set()
        self._connection.terminal_closed(self)
