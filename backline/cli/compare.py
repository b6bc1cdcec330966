"""`backline compare`."""

from functools import partial
from typing import Annotated

import typer

from backline.cli.common import GameArgument, ModsOption, load_or_fail
from backline.cli.lab import arguments as given
from backline_engine.lab.comparison import compare_games, comparison_report
from backline_engine.lab.variations import swept, with_and_without_mods
from backline_rules.limits import GAME_MOVES

Vary = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KIND.ITEM.FIELD=A,B",
        help="Try each of these values, on top of any mods. option.NAME=A,B varies an option.",
    ),
]


def compare(
    game: GameArgument,
    mod: ModsOption = None,
    vary: Vary = None,
    players: given.Players = None,
    games: given.Games = given.DEFAULT_GAMES,
    bots: given.Bots = given.DEFAULT_BOTS,
    rotate: given.Rotate = False,
    seed: given.Seed = 0,
    options: given.Options = None,
    force: given.Force = None,
    jobs: given.Jobs = None,
    scheduler: given.Scheduler = None,
    max_moves: given.MaxMoves = GAME_MOVES,
    records: given.Records = given.DEFAULT_RECORDS,
    as_json: given.AsJson = False,
    as_csv: given.AsCsv = False,
) -> None:
    """Play a game with and without a change, on the same seeds, and report what differs."""
    # Imported here so that the other commands start without the charts.
    from backline.cli.lab import comparison_page, running

    form = given.form_of(as_json, as_csv)
    as_named = load_or_fail(game)
    if not (mod or vary or as_named.program.mods):
        raise typer.BadParameter("name the change: --mod DIR or --vary KIND.ITEM.FIELD=A,B")
    if vary and len(vary) > 1:
        raise typer.BadParameter("vary one value at a time", param_hint="--vary")
    loaded = load_or_fail(game, mod) if mod else as_named
    playtest = given.playtest_of(loaded, players, bots, rotate, seed, options, force, max_moves)
    # A mod named in place of a game is the change only if no other is named.
    kept = len(as_named.program.mods) if mod else 0
    with given.blaming("--vary"):
        versions = swept(playtest, vary[0]) if vary else with_and_without_mods(playtest, kept)
    comparison, ending = running.play_all(partial(compare_games, versions), games, jobs, scheduler)
    found = comparison_report(versions, comparison)
    entries = (found["baseline"], *found["versions"])
    for entry, version, played in zip(entries, versions, comparison.versions, strict=True):
        entry["records"] = running.save_records(version.playtest, played.failures, records)
    unforced = set(playtest.game.forceable) - set(playtest.force)
    running.deliver(found, games, ending, form, partial(comparison_page.page, unforced))
