"""`backline simulate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from backline.cli.common import ModsOption, load_or_fail
from backline.cli.lab import arguments as given
from backline_engine.lab.report import report
from backline_engine.lab.tally import tally_games
from backline_rules.limits import GAME_MOVES

_FOR_BOTS = ("games", "bots", "rotate", "seed", "scheduler", "max_moves")


def simulate(
    context: typer.Context,
    game: Annotated[
        str | None,
        typer.Argument(
            metavar="GAME",
            help="A shipped game's name, or a game's or mod's folder. --from needs none.",
        ),
    ] = None,
    players: given.Players = None,
    games: given.Games = given.DEFAULT_GAMES,
    bots: given.Bots = given.DEFAULT_BOTS,
    rotate: given.Rotate = False,
    seed: given.Seed = 0,
    mod: ModsOption = None,
    options: given.Options = None,
    force: given.Force = None,
    jobs: given.Jobs = None,
    scheduler: given.Scheduler = None,
    max_moves: given.MaxMoves = GAME_MOVES,
    records: given.Records = given.DEFAULT_RECORDS,
    played: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="DIR", help="Report on the records here, and play no games."
        ),
    ] = None,
    as_json: given.AsJson = False,
    as_csv: given.AsCsv = False,
) -> None:
    """Play many games between bots, and report on the game's balance."""
    # Imported here so that the other commands start without the charts.
    from backline.cli.lab import from_records, running, simulation_page

    form = given.form_of(as_json, as_csv)
    if game is None and (played is None or mod):
        context.fail("Missing argument 'GAME'.")
    if played is not None:
        for name in _FOR_BOTS:
            if (source := context.get_parameter_source(name)) and source.name != "DEFAULT":
                raise typer.BadParameter(
                    f"--from plays no games, so it takes no --{name.replace('_', '-')}"
                )
        wanted = None if game is None else load_or_fail(game, mod)
        found = from_records.report_on(played, wanted, players, options or (), force or ())
        running.deliver(found, found["games"], running.Ending(), form, simulation_page.page)
    assert game is not None
    loaded = load_or_fail(game, mod)
    playtest = given.playtest_of(loaded, players, bots, rotate, seed, options, force, max_moves)
    tally, ending = running.play_all(partial(tally_games, playtest), games, jobs, scheduler)
    found = report(playtest, tally)
    found["records"] = running.save_records(playtest, tally.failures, records)
    running.deliver(found, games, ending, form, simulation_page.page)
