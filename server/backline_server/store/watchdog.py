"""Gives up on a database that has stopped answering.

A frozen server's kernel still answers keepalives and takes in what is sent, and the server's own
timeouts are frozen with it. Neither libpq nor psycopg offers a limit on the wait for an answer.
"""

import math
import socket
import threading
import time
from contextlib import suppress

ANSWER_SECONDS = 5.0
"""For one statement. The wait for a lock ends sooner."""
_LOOKS = 5


class Watchdog:
    """Times each `with` block, and shuts the connection's socket under one that takes too long.
    The statement then fails as if the connection had been lost."""

    def __init__(self, descriptor: int) -> None:
        self.has_hung_up = False
        self._deadline = math.inf
        self._ended = threading.Event()
        # A copy, as libpq may close its own at any moment, and the number then goes to another.
        copy = socket.socket(fileno=socket.dup(descriptor))
        self._thread = threading.Thread(target=self._watch, args=[copy], daemon=True)
        self._thread.start()

    def __enter__(self) -> None:
        self._deadline = time.monotonic() + ANSWER_SECONDS

    def __exit__(self, *_: object) -> None:
        self._deadline = math.inf

    def close(self) -> None:
        self._ended.set()
        self._thread.join()

    def _watch(self, connection: socket.socket) -> None:
        with connection, suppress(OSError):
            while not self._ended.wait(ANSWER_SECONDS / _LOOKS):
                if time.monotonic() > self._deadline:
                    self.has_hung_up = True
                    connection.shutdown(socket.SHUT_RDWR)
                    return
