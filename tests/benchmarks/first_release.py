"""Runs Backline 0.1.0, from this repository's history, for benchmarks to be measured against."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path

COMMIT = "611c0c0"
_ROOT = Path(__file__).parents[2]


@cache
def _unpacked():
    folder = tempfile.TemporaryDirectory(prefix="backline-0.1.0-")
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=_ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder.name, filter="data")
    return folder


def first_release():
    """The folder of its files, which lasts as long as this process."""
    return Path(_unpacked().name)


def first_release_environment():
    """With this, Python imports that release. It needs no library that today's does not."""
    layers = (first_release() / it for it in (".", "rules", "engine", "ui", "server"))
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, layers))}


def run_in_first_release(arguments):
    """What Python prints with these arguments."""
    return subprocess.check_output(
        [sys.executable, *arguments],
        cwd=first_release(),
        env=first_release_environment(),
        text=True,
    )
