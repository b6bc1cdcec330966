"""What several commands share: their arguments, and how they report a problem."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from platformdirs import user_data_path

from backline import library
from backline_engine.game import Game
from backline_rules.content.sources import is_game_or_mod, read_source
from backline_rules.diagnostics import ContentError, Diagnostic, listed, suggest
from backline_rules.ir.types import Kind

GameArgument = Annotated[
    str, typer.Argument(metavar="GAME", help="A shipped game's name, or a game's or mod's folder.")
]
PathsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[PATH]...",
        help="Games or mods, by folder or by name.",
        show_default="the game or mod that you are in, or else the shipped ones",
    ),
]
DataOption = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="Where your games are saved.", show_default="your user data folder"
    ),
]
ModsOption = Annotated[
    list[Path] | None,
    typer.Option("--mod", metavar="DIR", help="A mod's folder. Repeat it to stack mods in order."),
]


def local_data(given: Path | None) -> Path:
    """Apart from a server's data, so that a private game is never listed to its visitors."""
    return given or user_data_path("backline") / "local"


def fail(cause: str) -> NoReturn:
    typer.echo(cause, err=True)
    raise typer.Exit(1)


def current_folder() -> list[str]:
    """What a command that is given no path works on, if it is run inside a game or mod."""
    here = Path.cwd()
    return ["."] if any(map(is_game_or_mod, (here, *here.parents))) else []


def label_of(folder: Path) -> str:
    return str(folder) if folder.name else folder.resolve().name


def load_or_fail(game: str, mods: Iterable[Path] | None = None) -> Game:
    """`game` may be a mod, which stands for its game with that mod."""
    try:
        base, mods = library.game_and_mods(game, mods or ())
        for folder in (library.game_folder(base), *map(library.mod_folder, mods)):
            warn_of_files(folder, scenarios=False)
        with warnings.catch_warnings(action="ignore"):
            loaded = library.load(base, mods)
    except ContentError as error:
        fail(str(error))
    warn([*loaded.program.warnings, *library.overlaps(loaded)])
    return loaded


def kind_or_fail(name: str, game: Game) -> Kind:
    kinds = game.program.kinds
    if name not in kinds:
        hint = suggest(name, kinds) or f"; the kinds are {listed(kinds, 'and')}" * bool(kinds)
        fail(f"{game.name} has no kind {name!r}{hint}")
    return kinds[name]


def warn_of_files(folder: Path, *, scenarios: bool = True) -> None:
    """Comes before loading, as an unread file may be the cause of mistakes. Raises ContentError."""
    warn(read_source(folder, scenarios=scenarios).warnings)


def warn(found: Iterable[Diagnostic]) -> None:
    for it in found:
        typer.echo(replace(it, message=f"warning: {it.message}"), err=True)
