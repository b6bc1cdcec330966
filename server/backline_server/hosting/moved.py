"""The note that `admin migrate` leaves, so that nobody works on the old data by mistake."""

import os
from pathlib import Path

from backline_server.hosting import HostingError

FILE_NAME = "moved_to_postgresql"


def note_moved(data: Path, address: object) -> str:
    """Returns what the host should do next."""
    try:
        (data / FILE_NAME).write_text(f"{address}\n", encoding="utf-8")
    except OSError:
        return "Now set `database` in settings.toml, or `serve` and `admin` will go on with SQLite."
    return "Now set `database` in settings.toml. `serve` and `admin` refuse the old data."


def refuse_if_moved(data: Path) -> None:
    # Path.exists raises for a folder that cannot be read, which the callers explain better.
    if os.path.exists(note := data / FILE_NAME):  # noqa: PTH110
        raise HostingError(
            f"the data in {data} has moved to PostgreSQL: set `database` in settings.toml, or give"
            f" --database. To use it as it was before the move, delete {note}"
        )
