"""The server's log, on standard error. Whatever happens to that stream, play goes on."""

import logging
import os
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from backline_rules.text import CONTROL_CHARACTERS
from backline_server.clock import SYSTEM_CLOCK, Clock
from backline_server.limits.rate import RateLimit

# Not sys.stderr, which any library may swap for something else.
STANDARD_ERROR = 2
LINES_PER_SECOND, LINE_BURST = 20, 2000
_MOST_WAITING = 2000


@contextmanager
def logging_to_standard_error(level: str, writer: str = "") -> Iterator[None]:
    """`writer` is named in each line, where several processes share the stream."""
    handler, root = LogWriter(STANDARD_ERROR, writer=writer), logging.getLogger()
    ours, root_level = logging.getLogger("backline_server"), root.level
    root.addHandler(handler)
    # Libraries stay at warnings: AsyncSSH's notes quote commands, which can hold a guest's ticket.
    root.setLevel(max(logging.WARNING, logging.getLevelNamesMapping()[level.upper()]))
    ours.setLevel(level.upper())
    try:
        yield
    finally:
        root.removeHandler(handler)
        root.setLevel(root_level)
        ours.setLevel(logging.NOTSET)
        handler.finish()


class LogWriter(logging.Handler):
    """Writes from a thread of its own, and drops lines rather than wait or fill the disk."""

    def __init__(self, descriptor: int, clock: Clock = SYSTEM_CLOCK, writer: str = "") -> None:
        super().__init__()
        whose = f"[{writer}] " if writer else ""
        self.setFormatter(logging.Formatter(f"%(asctime)s %(levelname)s {whose}%(message)s"))
        self._descriptor = descriptor
        # Apart, so that a flood of connections cannot crowd out a crash.
        self._routine = RateLimit(LINES_PER_SECOND, LINE_BURST, longest_wait=1, clock=clock)
        self._serious = RateLimit(LINES_PER_SECOND, LINE_BURST, longest_wait=1, clock=clock)
        self._dropped = 0
        self._waiting: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._write_lines, name="log", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        rate_limit = self._routine if record.levelno <= logging.INFO else self._serious
        if rate_limit.spend(0) or self._waiting.qsize() >= _MOST_WAITING:
            self._dropped += 1
            return
        rate_limit.spend(1)
        # Indenting keeps a line break in a player's words from forging a line of the log.
        text = CONTROL_CHARACTERS.sub("?", self.format(record)).replace("\n", "\n    ")
        if self._dropped:
            text += f" (and {self._dropped} earlier lines were dropped)"
            self._dropped = 0
        self._waiting.put(text + "\n")

    def finish(self) -> None:
        self._waiting.put("")
        self._thread.join(timeout=2)

    def _write_lines(self) -> None:
        while text := self._waiting.get():
            data = text.encode(errors="replace")
            with suppress(OSError):
                while data:
                    data = data[os.write(self._descriptor, data) :]
