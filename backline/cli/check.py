"""`backline check`."""

from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from backline import library
from backline.cli.common import PathsArgument, current_folder, label_of, warn, warn_of_files
from backline_engine.estimates.trained import Estimate
from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_engine.scenarios import guide_scenarios, run_scenario
from backline_engine.testing.costs import costs
from backline_rules.content.file_names import ESTIMATE_FILE
from backline_rules.content.sources import Source, path_in, read_source
from backline_rules.diagnostics import ContentError, listed

_MOST_FAILURES_SHOWN = 3


def check(
    paths: PathsArgument = None,
    play: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, help="Also play N random games at each number of players."
        ),
    ] = 0,
) -> None:
    """Report the mistakes in games or mods, as path:line:column: message.

    Mods of one game that are named together are also tried stacked, in that order.
    """
    paths = paths or current_folder()
    failed = False
    folders: dict[Path, str] = {}
    named: set[Path] = set()
    for path in paths or [*library.shipped_games(), *library.shipped_mods()]:
        try:
            found = library.folders_meant_by(path)
        except ContentError as error:
            typer.echo(error)
            failed = True
            continue
        folders |= {it: path if it.name == path else label_of(it) for it in found}
        named.update(found if paths and len(found) == 1 else ())

    stacks: dict[Source, list[Path]] = defaultdict(list)
    for folder, label in folders.items():
        game = _check_one(folder, label, list(folders), play)
        failed |= game is None
        if game and game.program.mods and folder in named:
            stacks[game.sources[0]].append(folder)
    for base, mods in stacks.items():
        if len(mods) > 1:
            _check_stacked(base, mods)
    raise typer.Exit(int(failed))


def _check_one(folder: Path, label: str, others: list[Path], games: int) -> Game | None:
    try:
        warn_of_files(folder)
        game = library.load_with_scenarios(folder, others)
    except ContentError as error:
        count = len(error.diagnostics)
        typer.echo(f"{error}\n{label}: {count} mistakes" if count > 1 else error)
        return None
    # A mod's author is not told of the game's own cards.
    layer = len(game.program.mods)
    warn([*game.program.warnings, *(it for at, it in game.program.texts_needed if at == layer)])
    if not _check_guide(game):
        return None
    if games:
        # Drawing the screens needs the whole user interface, which is slow to import.
        from backline.workshop.conformance import check_games

        if failures := list(islice(check_games(game, games), _MOST_FAILURES_SHOWN)):
            typer.echo("\n".join(map(str, failures)))
            return None
    played = f", in {games} random games at each number of players too" if games else ""
    typer.echo(f"{label}: ok{played}")
    for sentence in costs(game) if games else ():
        typer.echo(f"  {sentence}")
    for mod in game.program.mods:
        for change in mod.changes or ["It changes nothing yet."]:
            typer.echo(f"  {change}")
    # A shipped game's training is not news to the author of a mod.
    if game.estimate and (game.id not in library.shipped_games() or _is_trained(folder)):
        typer.echo(f"  {_training(game.estimate, game)}")
    return game


def _is_trained(folder: Path) -> bool:
    return path_in(folder, ESTIMATE_FILE).exists()


def _training(estimate: Estimate, game: Game) -> str:
    trained = [it for it in game.player_counts if it in estimate.spans]
    others = [it for it in game.player_counts if it not in trained]
    if not trained:
        return "Bots are trained for no number of players that the game now allows."
    board = "".join(f", with {name}={it}" for name, it in estimate.sizes.items())
    untrained = f", but not for {listed(others)}" if others else ""
    return f"Bots are trained for tables of {listed(trained, 'and')}{board}{untrained}."


def _check_guide(game: Game) -> bool:
    """A fault in a guide without questions is only a warning, as 0.1.0 let those pass."""
    is_sound = True
    for scenario in guide_scenarios(game):
        if (failure := run_scenario(game, scenario)) and scenario.has("ask"):
            typer.echo(failure)
            is_sound = False
        elif failure:
            warn([failure])
    return is_sound


def _check_stacked(base: Source, folders: list[Path]) -> None:
    """Each of these mods works alone, so what is found here is only a warning."""
    mods = [read_source(folder) for folder in folders]
    try:
        warn(library.overlaps(load_game([base, *mods])))
    except ContentError as error:
        names = listed((mod.name for mod in mods), "and")
        typer.echo(f"warning: {names} cannot be used together:\n{error}", err=True)
