"""The command line. Exit status: 0 for success, 1 for a problem found, 2 for wrong usage."""

import atexit
import contextlib
import gc
import io
import sys
from typing import Annotated

import typer

from backline.cli import (
    admin,
    cards,
    check,
    compare,
    lsp,
    new,
    play,
    printing,
    replay,
    schema,
    send,
    serve,
    sheets,
    simulate,
    test,
    train,
)
from backline_engine.wasm.errors import word_warnings_plainly

app = typer.Typer(
    help="Multiplayer board games in the terminal, over SSH.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    serve.serve,
    play.play,
    replay.replay,
    check.check,
    cards.cards,
    schema.schema,
    lsp.lsp,
    test.test,
    simulate.simulate,
    compare.compare,
    train.train,
    sheets.export,
    send.send,
    send.fetch,
):
    app.command()(command)
app.command("import")(sheets.import_)
app.command("print")(printing.print_)
app.add_typer(new.app, name="new")
app.add_typer(admin.app, name="admin")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"backline {version('backline')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    serve.hide_database_url()
    word_warnings_plainly()
    # Collecting a loaded game on the way out would be a fifth of the time that `check` takes.
    atexit.register(gc.freeze)
    # Cards and charts hold characters that a locale's own encoding may lack.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        app(prog_name="backline")
    except OSError as error:
        # Asking for the current folder is the one way to miss a file that has no name.
        if isinstance(error, FileNotFoundError) and error.filename is None:
            sys.exit("The current folder has been deleted. Change to another, or give full paths.")
        # Such as a full disk behind `> report.txt`. Unwritten text would fail again at exit.
        with contextlib.suppress(OSError):
            sys.stdout.close()
        sys.exit(f"Stopped: {error}")
