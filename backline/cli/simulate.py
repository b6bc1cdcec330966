"""`backline simulate`."""

from functools import partial

from backline.cli.common import GameArgument, ModsOption, load_or_fail
from backline.cli.lab import arguments as given
from backline_engine.lab.report import report
from backline_engine.lab.tally import tally_games
from backline_rules.limits import GAME_MOVES


def simulate(
    game: GameArgument,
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
    as_json: given.AsJson = False,
    as_csv: given.AsCsv = False,
) -> None:
    """Play many games between bots, and report on the game's balance."""
    # Imported here so that the other commands start without the charts.
    from backline.cli.lab import running, simulation_page

    form = given.form_of(as_json, as_csv)
    loaded = load_or_fail(game, mod)
    playtest = given.playtest_of(loaded, players, bots, rotate, seed, options, force, max_moves)
    tally, ending = running.play_all(partial(tally_games, playtest), games, jobs, scheduler)
    found = report(playtest, tally)
    found["records"] = running.save_records(playtest, tally.failures, records)
    running.deliver(found, games, ending, form, simulation_page.page)
