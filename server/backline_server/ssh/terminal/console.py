"""A terminal, as the lines in and out that plain play needs."""

from rich.cells import cell_len, split_graphemes
from textual import events

from backline_server.ssh.terminal.terminal import Terminal
from backline_ui.cells import line_editor
from backline_ui.plain.dialogue import Console, InputLine
from backline_ui.textual.terminal import character_of


def console_of(terminal: Terminal) -> Console:
    return _EchoingConsole(terminal) if terminal.has_screen else _PipedConsole(terminal)


class _PipedConsole:
    """The client's own terminal, if it has one, does the echoing and the editing."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal

    async def write(self, text: str) -> None:
        self._terminal.print(text)
        await self._terminal.caught_up.wait()

    async def read(self) -> InputLine | None:
        return await self._terminal.piped.read()

    def bell(self) -> None:
        """A script would find the bell among its words."""


class _EchoingConsole:
    """Keys come one by one. It edits with backspaces alone, which screen readers follow."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._keys = terminal.keyboard.typed()
        self._line = line_editor.LineEditor(terminal.limits.paste_length)
        self._shown: list[str] = []
        """The letters on the terminal's last line."""
        self._cursor = 0
        """How many of them are left of the terminal's cursor."""

    async def write(self, text: str) -> None:
        self._show("", "")
        self._terminal.print(text)
        self._show_line()
        await self._terminal.caught_up.wait()

    async def read(self) -> InputLine | None:
        async for event in self._keys:
            match event:
                case events.Key(key="enter" | "ctrl+j"):
                    line = self._line.text
                    self._show(line, "")
                    self._terminal.echo("\r\n")
                    self._line.clear()
                    self._shown, self._cursor = [], 0
                    return InputLine(line, event.time)
                case events.Key(key=key) if key == "ctrl+c" or (
                    key == "ctrl+d" and not self._line.text
                ):
                    self._line.clear()
                    self._show_line()
                    return InputLine("quit", event.time)
                case events.Key():
                    self._line.edit(event.key, character_of(event))
                case events.Paste():
                    self._line.add(event.text)
            self._show_line()
        return None

    def bell(self) -> None:
        self._terminal.echo("\a")

    def _show_line(self) -> None:
        # A backspace cannot climb to the row above, so a long line scrolls and never wraps. It
        # does so seldom, as a screen reader then says it again.
        room = max(self._terminal.size[0] - 1, 2)
        self._show(*self._line.visible(room, step=room // 2))

    def _show(self, before: str, after: str) -> None:
        """Rewrites the last line from its first change, and leaves the cursor after `before`."""
        old, was_at = self._shown, self._cursor
        new = _letters(before)
        at = len(new)
        new += _letters(after)
        if new == old:
            start, end = min(was_at, at), at
        else:
            pairs = enumerate(zip(old, new, strict=False))
            change = next((n for n, (a, b) in pairs if a != b), min(len(old), len(new)))
            start, end = min(was_at, change), len(new)
        left_over = max(_cells(old) - _cells(new), 0)
        self._terminal.echo(
            "\b" * _cells(old[start:was_at])
            + "".join(new[start:end])
            + " " * left_over
            + "\b" * (left_over + _cells(new[at:end]))
        )
        self._shown, self._cursor = new, at


def _letters(text: str) -> list[str]:
    return [text[start:end] for start, end, _ in split_graphemes(text)[0]]


def _cells(letters: list[str]) -> int:
    return cell_len("".join(letters))
