"""`backline new mod` and `backline new game`."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from backline import library
from backline.cli.common import fail, load_or_fail
from backline.workshop import starters
from backline_rules.diagnostics import ContentError
from backline_rules.text import CONTROL_CHARACTERS

app = typer.Typer(help="Start a mod or a game.", no_args_is_help=True, rich_markup_mode=None)

NameArgument = Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make.")]


@app.command()
def mod(
    folder: NameArgument,
    game: Annotated[
        str, typer.Option(metavar="GAME", help="A shipped game's name, or a game's folder.")
    ],
    copy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ITEM",
            help=f"Start from an item (kind.id), every item of a kind, or {starters.EVERY_ITEM}."
            " May be repeated.",
        ),
    ] = None,
) -> None:
    """Write a small mod that works, with comments."""
    name, base = _name_of(folder), load_or_fail(game)
    if base.program.mods:
        fail(f"{game} is a mod; give its game, {base.id}, and stack the two with --mod")
    try:
        files = starters.mod_files(name, base, copy or ())
    except LookupError as error:
        fail(str(error))
    _write(folder, files, play=f"{shlex.quote(game)} --mod {shlex.quote(str(folder))}")
    typer.echo(f"The game's own files, to read, are in {library.game_folder(game)}")
    try:
        library.load_with_scenarios(folder)
    except ContentError as error:
        typer.echo(f"\n{error}", err=True)


@app.command()
def game(
    folder: NameArgument,
    example: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="EXAMPLE",
            help="Start from a copy of a shipped game, or of a game's folder.",
        ),
    ] = None,
) -> None:
    """Write a small game that can be played at once."""
    name = _name_of(folder)
    if example is None:
        files = starters.game_files(name)
    elif (original := load_or_fail(example)).program.mods:
        fail(f"{example} is a mod; give its game, {original.id}")
    else:
        files = starters.game_files(name, library.game_folder(example))
    _write(folder, files, play=shlex.quote(str(folder)))


def _name_of(folder: Path) -> str:
    name = folder.resolve().name
    if not name.strip() or name.startswith(".") or CONTROL_CHARACTERS.search(name):
        raise typer.BadParameter("use a plain name, such as my-idea", param_hint="NAME")
    return name


def _write(folder: Path, files: Mapping[str, str], play: str) -> None:
    try:
        if folder.exists() and (
            not folder.is_dir() or any(not it.name.startswith(".") for it in folder.iterdir())
        ):
            fail(f"{folder} exists already; choose another name")
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        fail(f"{folder} cannot be written: {error.strerror}")
    typer.echo(f"Wrote {folder}: {', '.join(sorted(files))}")
    typer.echo(f"Play it:  backline play {play}")
    typer.echo(f"Check it: backline check {shlex.quote(str(folder))}")
    if len(words := (name := folder.resolve().name).split()) > 1:
        typer.echo(
            f"Over ssh, a name with spaces needs two sets of quotes: '\"{name}\"'."
            f" A folder called {'-'.join(words).lower()} would need none."
        )
