"""Writes files so that a failure, such as a full disk, leaves the old ones as they were."""

import errno
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from backline_rules.diagnostics import ContentError


def save(files: Mapping[Path, bytes]) -> None:
    """All are written out before any takes its place. Raises ContentError."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            real = Path(os.path.realpath(path))
            if real.exists() and not real.is_file():
                raise ContentError.about(path, "this is not an ordinary file; choose another name")
            if real.exists() and not os.access(real, os.W_OK):
                raise PermissionError(errno.EACCES, "it is read-only")
            # A server that watches the folder passes over names that begin with a dot.
            draft = real.with_name(f".backline-{os.urandom(6).hex()}")
            with draft.open("xb") as file:
                drafts[real] = draft
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if real.exists():
                shutil.copymode(real, draft)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise ContentError.about(path, f"this file cannot be written: {error.strerror}") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
