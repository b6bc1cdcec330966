"""The write-ahead log, in which SQLite keeps a database's latest changes beside it.

Its layout is in section 4 of https://www.sqlite.org/fileformat2.html.
"""

import struct
from contextlib import suppress
from pathlib import Path

_HEADER = struct.Struct(">16x8s8x")
"""Gives the salt, which tells the current frames from those left over."""
_FRAME_HEADER = struct.Struct(">I4x8s8x")
"""Gives a page's number, and the salt."""


def path_of(database: Path) -> Path:
    return Path(f"{database.resolve()}-wal")


def size(database: Path) -> int:
    try:
        return path_of(database).stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return 0


def pages(database: Path, page_size: int) -> set[int]:
    """The numbers of the pages that the log holds."""
    found = set()
    with suppress(FileNotFoundError, struct.error), path_of(database).open("rb") as log:
        (current,) = _HEADER.unpack(log.read(_HEADER.size))
        while frame := log.read(_FRAME_HEADER.size + page_size):
            page, salt = _FRAME_HEADER.unpack_from(frame)
            if salt != current:
                break
            found.add(page)
    return found
