"""The options of both commands, and the playtest that they describe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from backline_engine.game import Game
from backline_engine.lab.entrants import BotError, enter
from backline_engine.lab.playtest import Playtest
from backline_engine.lab.variations import parse_options
from backline_engine.processes import in_usable_folder

DEFAULT_GAMES = 200
DEFAULT_BOTS = "easy"
DEFAULT_RECORDS = Path("failed-games")


def _anchored(folder: Path) -> Path | None:
    """The lab leaves a current folder that it cannot use, and this must not move with it."""
    if in_usable_folder():
        return folder
    try:
        return folder.absolute()
    except FileNotFoundError:
        return None


Players = Annotated[
    int | None,
    typer.Option(metavar="N", help="How many seats.", show_default="one a bot, or the fewest"),
]
Games = Annotated[int, typer.Option(min=1, metavar="N", help="How many games to play.")]
Bots = Annotated[
    str,
    typer.Option(
        metavar="LEVEL,...",
        help="Each seat's bot: random, easy, medium, hard, or your own as FILE.py:CLASS."
        " The last one fills the remaining seats.",
    ),
]
Rotate = Annotated[bool, typer.Option("--rotate", help="Move the bots on one seat each game.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same report.")]
Options = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="One of the game's options. Repeatable."),
]
Force = Annotated[
    list[str] | None,
    typer.Option(metavar="ITEM", help="Put this item on top of its first shuffle. Repeatable."),
]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, max=256, metavar="N", help="Processes to use.", show_default="every core"),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on the Dask cluster at this address.")
]
MaxMoves = Annotated[
    int, typer.Option(min=1, metavar="N", help="A game still going after this many has failed.")
]
Records = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where failed games are saved.", callback=_anchored),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the report as one JSON object.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print the report as CSV, a figure a row.")]


@contextmanager
def blaming(option: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, BotError) as error:
        raise typer.BadParameter(str(error), param_hint=option) from None


def form_of(as_json: bool, as_csv: bool) -> str:
    if as_json and as_csv:
        raise typer.BadParameter("give --json or --csv, not both")
    return "json" if as_json else "csv" if as_csv else "text"


def playtest_of(
    game: Game,
    players: int | None,
    bots: str,
    rotate: bool,
    seed: int,
    options: Sequence[str] | None,
    force: Sequence[str] | None,
    most_moves: int,
) -> Playtest:
    names = [name.strip() for name in bots.split(",")]
    if players is None:
        players = next(
            (it for it in game.player_counts if it >= len(names)), game.player_counts[-1]
        )
    with blaming("--players"):
        game.manifest.settle(players, {})
    with blaming("--bots"):
        if len(names) > players:
            raise ValueError(f"there are {len(names)} bots for {players} seat{'s' * (players > 1)}")
        for name in dict.fromkeys(names):
            enter(name, seed)
    with blaming("--option"):
        settled = parse_options(game, options or ())
    with blaming("--force"):
        forced = game.forced(force or (), players, settled)
    seating = names + names[-1:] * (players - len(names))
    return Playtest(game, seating, seed, settled, rotate, forced, most_moves)
