"""How `backline admin` reaches a running server: a socket that only the data's owner can open."""

import asyncio
import fcntl
import json
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path

from backline_server.hosting import HostingError

SOCKET_NAME = "admin.socket"
PATIENCE_SECONDS = 60

Answerer = Callable[[Sequence[str]], Awaitable[str]]
"""Carries out a request and describes the outcome, or raises `HostingError`."""


class InUse(HostingError):
    pass


@contextmanager
def locking(data: Path) -> Iterator[None]:
    """Keep every other server off the folder `data`. The lock ends with the process."""
    try:
        # The folder holds the host key and every hidden hand.
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(data, os.O_RDONLY)
    except FileExistsError:
        raise HostingError(f"cannot keep data in {data}: it is not a folder") from None
    except OSError as error:
        raise HostingError(f"cannot keep data in {data}: {error.strerror}") from error
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InUse(f"another server is using {data}; stop it, or choose --data") from None
        yield
    finally:
        os.close(descriptor)


@asynccontextmanager
async def answering(data: Path, answer: Answerer) -> AsyncIterator[None]:
    """The caller must be `locking` the folder."""

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError):
            if line := await reader.readline():
                try:
                    reply = {"answer": await answer(json.loads(line))}
                except HostingError as error:
                    reply = {"error": str(error)}
                writer.write(json.dumps(reply).encode())
                await writer.drain()

    path = data / SOCKET_NAME
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            path.unlink(missing_ok=True)
            with _socket_address(data) as address:
                listener.bind(address)
            path.chmod(0o600)
        except OSError as error:
            raise HostingError(f"cannot keep data in {data}: {error.strerror or error}") from error
        server = await asyncio.start_unix_server(serve, sock=listener)
        try:
            yield
        finally:
            server.close()
            path.unlink(missing_ok=True)


def ask_server(data: Path, request: Sequence[str]) -> str:
    try:
        with socket.socket(socket.AF_UNIX) as client:
            # A rebuild takes as long as there are games to replay.
            client.settimeout(None if request[0] == "rebuild-ratings" else PATIENCE_SECONDS)
            with _socket_address(data) as address:
                client.connect(address)
            client.sendall(json.dumps(request).encode() + b"\n")
            reply = json.loads(b"".join(iter(lambda: client.recv(1 << 16), b"")))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it gave no answer"
        raise HostingError(f"cannot reach the server that is using {data}: {cause}") from error
    if "error" in reply:
        raise HostingError(reply["error"])
    return str(reply["answer"])


@contextmanager
def _socket_address(data: Path) -> Iterator[str]:
    """An address holds about a hundred bytes, and Linux gives an open folder a short name."""
    descriptor = os.open(data, os.O_RDONLY)
    try:
        short = Path(f"/proc/self/fd/{descriptor}")
        yield str((short if short.is_dir() else data) / SOCKET_NAME)
    finally:
        os.close(descriptor)
