"""Running `backline simulate` and `backline compare` in a test's own folder."""

from pathlib import Path

from typer.testing import CliRunner

from backline.cli import app


def run(command):
    here = [] if "--jobs" in command or "--scheduler" in command else ["--jobs", "1"]
    return CliRunner().invoke(app, [*command.split(), *here], catch_exceptions=False)


def own_bot(name, body):
    """Each has a name of its own, since a process reads a bot's file once."""
    Path(f"{name}.py").write_text(
        f"import os, pathlib, random, time\nclass Mine:\n    def choose(self, state):\n{body}\n"
    )
    return f"{Path(name).resolve()}.py:Mine"
