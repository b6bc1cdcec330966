"""The key by which clients know this server."""

import os
import tempfile
from pathlib import Path

import asyncssh

from backline_server.hosting import HostingError

FILE_NAME = "ssh_host_ed25519_key"


def load_host_key(data: Path) -> asyncssh.SSHKey:
    """The key in the folder `data`, made on first use.

    A damaged key is never replaced: a new one would look like an attack to every player.
    """
    path = data / FILE_NAME
    try:
        if not path.exists():
            _write_new_key(path)
        return asyncssh.read_private_key(path)
    except OSError as error:
        raise HostingError(f"cannot keep the host key in {data}: {error.strerror}") from error
    except asyncssh.KeyImportError as error:
        raise HostingError(
            f"the host key {path} is damaged; restore it, or delete it to make a new one"
        ) from error


def new_key() -> asyncssh.SSHKey:
    return asyncssh.generate_private_key("ssh-ed25519")


def existing_host_key(data: Path) -> asyncssh.SSHKey | None:
    # Unlike Path.exists, this raises nothing for a folder that may not be entered.
    return load_host_key(data) if os.path.exists(data / FILE_NAME) else None  # noqa: PTH110


def _write_new_key(path: Path) -> None:
    # A temporary file is private from its first byte, and the rename leaves no half-written key.
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(new_key().export_private_key())
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
