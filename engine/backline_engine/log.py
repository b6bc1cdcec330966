"""A game's log, which lets go of its oldest lines so that it never fills the memory."""

from collections.abc import Iterator
from typing import Any

from backline_engine.messages import LogLine
from backline_rules import limits

Log = tuple[Any, ...]
"""Empty, or (newest line, the log before it, bytes kept, lines kept, public lines ever written)."""

_EMPTY = (None, (), 0, 0, 0)


def appended(log: Log, line: LogLine, size: int) -> Log:
    """`size` is about the bytes that `line` holds on to."""
    _, _, kept, lines, public = log or _EMPTY
    if lines >= limits.LOG_LINES or (lines and kept + size > limits.LOG_BYTES):
        _, _, kept, lines, _ = log = _newer_half(log)
    return line, log, kept + size, lines + 1, public + (line.only_for is None)


def newest_first(log: Log) -> Iterator[LogLine]:
    while log:
        yield log[0]
        log = log[1]


def added_since(earlier: Log, log: Log) -> tuple[list[LogLine], bool]:
    """The lines after `earlier`, oldest first, and whether `log` goes on from that at all."""
    lines = []
    while log and log is not earlier:
        lines.append(log[0])
        log = log[1]
    return lines[::-1], log is earlier


def public_lines(log: Log) -> int:
    return int((log or _EMPTY)[4])


def _newer_half(log: Log) -> Log:
    links, older = [log], log[1]
    while (
        older
        and len(links) < limits.LOG_LINES // 2
        and log[2] - (older[1] or _EMPTY)[2] <= limits.LOG_BYTES // 2
    ):
        links.append(older)
        older = older[1]
    _, _, lost_size, lost_lines, _ = older or _EMPTY
    half: Log = ()
    for line, _, size, lines, public in reversed(links):
        half = line, half, size - lost_size, lines - lost_lines, public
    return half
