"""A copy of a data folder, safe to make while its server runs."""

import os
import shutil
import tempfile
from pathlib import Path

from backline_server.hosting import HostingError, access, host_key, settings
from backline_server.hosting.admin_commands import require_database
from backline_server.store.errors import StoreError
from backline_server.store.sqlite import FILE_NAME as DATABASE
from backline_server.store.sqlite import copy_database


def back_up(data: Path, target: Path) -> None:
    """Make `target` a data folder like `data`. It appears whole or not at all."""
    require_database(data)
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise HostingError(f"{target} exists already; name a new or empty folder")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backline-") as scratch:
            draft = Path(scratch, "data")
            draft.mkdir(mode=0o700)
            # In this process, not the server's, which may be allowed to write nowhere else.
            copy_database(data, draft / DATABASE)
            for name in _other_files(data):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                with Path(shutil.copy(data / name, draft / name)).open("rb") as copy:
                    os.fsync(copy.fileno())
            draft.replace(target)
    except OSError as error:
        raise HostingError(f"cannot back up to {target}: {error.strerror}") from error
    except StoreError as error:
        raise HostingError(f"cannot back up to {target}: {error}") from error


def _other_files(data: Path) -> list[Path]:
    if not (data / host_key.FILE_NAME).exists():
        raise HostingError(f"{data} has no host key, so a backup of it would not be whole")
    names = [Path(host_key.FILE_NAME), Path(settings.FILE_NAME), Path(access.BANNED_FILE)]
    if keys := settings.read_settings(data).allowed_keys:
        keys, folder = keys.resolve(), data.resolve()
        names += [keys.relative_to(folder)] if keys.is_relative_to(folder) else []
    return [name for name in names if (data / name).exists()]
