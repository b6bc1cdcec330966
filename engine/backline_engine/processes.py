"""What the lab and a server's bots both need in order to start worker processes."""

import multiprocessing
import os
import threading
from pathlib import Path

from backline_engine.wasm.errors import word_warnings_plainly


def core_count() -> int:
    """Those that this process may use, which in a container is fewer than the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_usable_folder() -> bool:
    try:
        return os.access(Path.cwd(), os.X_OK)
    except OSError:
        return False


def leave_unusable_folder() -> None:
    """A spawned process starts by entering the current folder, which may be shut or deleted."""
    if not in_usable_folder():
        os.chdir("/")


def prepare_worker() -> None:
    """It dies with its parent, and warns as a command does."""
    word_warnings_plainly()

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
