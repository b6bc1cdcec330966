"""What a full-screen app needs of a terminal, at the end of a channel or in front of us."""

import asyncio
from collections.abc import Callable

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.terminal.keyboard import Keyboard

# The window's title is put by; then the alternate screen, no cursor, no line wrap, marked pastes.
ENTER_SCREEN = "\x1b[22;0t\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h"
# Clicks and the wheel. Every movement would be a packet and an event, for nothing.
TAKE_MOUSE = "\x1b[?1000h\x1b[?1006h"
RELEASE_MOUSE = "\x1b[?1006l\x1b[?1000l"
LEAVE_SCREEN = f"\x1b[0m{RELEASE_MOUSE}\x1b[?2004l\x1b[?7h\x1b[?1049l\x1b[?25h\x1b[23;0t"
DEFAULT_COLUMNS, DEFAULT_ROWS = 80, 24
# Something this short may be a bell, which means something each time.
_LONGEST_SIGNAL = 100


class Display:
    """A subclass gives `_send`, feeds the keyboard and reports each new size."""

    def __init__(self, limits: ClientLimits, share: CpuShare) -> None:
        self.limits = limits
        self.share = share
        self.size = (DEFAULT_COLUMNS, DEFAULT_ROWS)
        self.keyboard = Keyboard(limits, share)
        self.resized = asyncio.Event()
        self.interrupted = asyncio.Event()
        """Set when the player has gone or is being sent away."""
        self.caught_up = asyncio.Event()
        """Clear while the terminal is far behind with its reading."""
        self.caught_up.set()
        self.on_frames_lost: Callable[[], object] | None = None
        self.parting_words = ""
        self.may_return = True
        """Whether a client that is sent away should be told its way back."""
        self._on_screen = False
        self._has_mouse = False
        self._unflushed: list[str] = []
        self._last_frame = ""

    def interrupt(self, reason: str, *, may_return: bool = True) -> None:
        self.parting_words = reason
        self.may_return = may_return
        self.interrupted.set()

    def pause_writing(self) -> None:
        self.caught_up.clear()

    def resume_writing(self) -> None:
        self.caught_up.set()
        if self.on_frames_lost:
            self.on_frames_lost()

    def enter_screen(self) -> None:
        if not self.interrupted.is_set():
            self._on_screen, self._has_mouse, self._last_frame = True, False, ""
            self._write(ENTER_SCREEN)

    def use_mouse(self, wanted: bool) -> None:
        if self._on_screen and wanted != self._has_mouse:
            self._has_mouse = wanted
            self._write(TAKE_MOUSE if wanted else RELEASE_MOUSE)

    def draw(self, frame: str) -> None:
        # Textual paints a new screen three times over.
        is_repeat = frame == self._last_frame and len(frame) > _LONGEST_SIGNAL
        if self._on_screen and self.caught_up.is_set() and not is_repeat:
            self._last_frame = frame
            if not self._unflushed:
                # A frame, its title and a bell then cost one packet between them.
                asyncio.get_running_loop().call_soon(self._write, "")
            self._unflushed.append(frame)

    def leave_screen(self) -> None:
        if self._on_screen:
            self._on_screen = False
            self._write(LEAVE_SCREEN)

    def _resize(self, columns: int, rows: int) -> None:
        self.size = (columns or DEFAULT_COLUMNS, rows or DEFAULT_ROWS)
        self._last_frame = ""
        self.resized.set()

    def _write(self, text: str) -> None:
        text, self._unflushed = "".join(self._unflushed) + text, []
        if text:
            self._send(text.encode(errors="replace"))

    def _send(self, data: bytes) -> None:
        raise NotImplementedError
