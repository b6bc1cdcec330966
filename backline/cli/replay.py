"""`backline replay`: steps through a saved record in this terminal."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from backline.cli.common import DataOption, fail
from backline_engine.errors import RuleError
from backline_engine.protocol import Preferences
from backline_engine.records.reader import read_json


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A game's record, as JSON.")],
    theme: Annotated[Literal["dark", "light", "mono"], typer.Option(help="The colours.")] = "dark",
    ascii_only: Annotated[bool, typer.Option("--ascii", help="Draw with ASCII alone.")] = False,
    data: DataOption = None,
) -> None:
    """Step through a saved game with a coach, or play on from one of its moves."""
    # Imported here so that the other commands start without Textual.
    import asyncio

    from backline.cli.replaying import show_replay
    from backline_ui.presenting.replay import Replay

    try:
        with file.open("rb") as saved:
            game = Replay(record := read_json(saved))
    except OSError as error:
        fail(f"{file}: {error.strerror}")
    except (ValueError, RuleError) as error:
        fail(f"{file}: {error}")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        fail("backline replay needs a terminal; its input or output is redirected")
    raise typer.Exit(asyncio.run(show_replay(record, game, Preferences(theme, ascii_only), data)))
