"""`backline play`: the lobby and its tables in this terminal, without SSH."""

import getpass
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from backline import library
from backline.cli.common import DataOption, ModsOption, fail, load_or_fail, local_data
from backline.cli.lab.arguments import blaming
from backline_engine.bots import DEFAULT_LEVEL, LEVELS
from backline_engine.game import Game
from backline_engine.protocol import Refused, TableRequest
from backline_rules.content.manifest import MOD_FILE
from backline_rules.content.sources import has_manifest, read_source
from backline_rules.diagnostics import ContentError, listed
from backline_rules.loading import game_of_mod
from backline_server.limits.defaults import DEFAULT_PACE, LONGEST_PACE


def play(
    game: Annotated[
        str | None,
        typer.Argument(
            metavar="[GAME]", help="A shipped game's name, or a game's or mod's folder."
        ),
    ] = None,
    mod: ModsOption = None,
    content: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Also offer the games and mods in this folder."),
    ] = None,
    force: Annotated[
        list[str] | None,
        typer.Option(metavar="ITEM", help="Force an item into the deal. May be repeated."),
    ] = None,
    scenario: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Start where a scenario ends. FILE:WORDS picks by name."),
    ] = None,
    players: Annotated[int | None, typer.Option(help="Seats, bots included.")] = None,
    bots: Annotated[
        int | None, typer.Option(min=0, help="Seats for bots.", show_default="all but yours")
    ] = None,
    level: Annotated[str, typer.Option(help=f"The bots': {listed(LEVELS)}.")] = DEFAULT_LEVEL,
    pace: Annotated[
        float,
        typer.Option(
            min=0, max=LONGEST_PACE, metavar="SECONDS", help="The pause before a bot's move."
        ),
    ] = DEFAULT_PACE,
    data: DataOption = None,
) -> None:
    """Play in this terminal, against bots or with several people at one keyboard."""
    import asyncio

    if level not in LEVELS:
        raise typer.BadParameter(f"the levels are {listed(LEVELS, 'and')}", param_hint="--level")
    if scenario and (game or force or players is not None):
        raise typer.BadParameter("a scenario sets its own game, players and deal")
    if not (scenario or game or mod) and (force or players is not None or bots is not None):
        raise typer.BadParameter("name the game too: backline play GAME")
    for folder in content or []:
        if not folder.is_dir():
            fail(f"{folder}: there is no such folder")
    try:
        start = _from_scenario(scenario, mod or []) if scenario else _from_names(game, mod or [])
    except (ContentError, ValueError) as error:
        fail(str(error))
    request = _request(start.game, players, bots, level, force or []) if start.game else None
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        fail("backline play needs a terminal; its input or output is redirected")
    start = replace(start, folders=[*start.folders, *(content or [])])
    raise typer.Exit(asyncio.run(_run(start, request, pace, data)))


@dataclass(frozen=True)
class _Start:
    folders: Sequence[Path]
    """What the lobby offers."""
    game: Game | None = None
    load_opening: Callable[[], Game] | None = None

    @property
    def own(self) -> list[Path]:
        named = (it for it in self.folders if not it.is_relative_to(library.CONTENT))
        return [folder for root in named for folder in library.folders_meant_by(root)]


def _from_names(game: str | None, mods: Sequence[Path]) -> _Start:
    if game and has_manifest(Path(game), MOD_FILE):
        return _from_names(None, [Path(game), *mods])
    if not (game or mods):
        return _Start([library.CONTENT, *library.shipped_mods().values()])
    mod_folders = [library.mod_folder(mod) for mod in mods]
    game = game or library.load_with_scenarios(mod_folders[0]).sources[0].folder
    loaded, folder = load_or_fail(game, mod_folders), library.game_folder(game)
    shipped = library.shipped_mods().values() if folder.is_relative_to(library.CONTENT) else []
    fitting = [mod for mod in shipped if game_of_mod(read_source(mod)) == loaded.id]
    return _Start([folder, *fitting, *mod_folders], loaded)


def _from_scenario(scenario: str, mods: Sequence[Path]) -> _Start:
    from backline.workshop.openings import load_opening

    load = partial(load_opening, scenario, [library.mod_folder(mod) for mod in mods])
    game = load()
    return _Start([Path(source.folder) for source in game.sources], game, load)


def _request(
    game: Game, players: int | None, bots: int | None, level: str, force: Sequence[str]
) -> TableRequest:
    """Raises BadParameter for a table that cannot be."""
    mods = tuple(mod.id for mod in game.program.mods)
    with blaming("--force"):
        request = TableRequest(game.id, mods=mods, forced=tuple(game.forced(force)), level=level)
    if game.opening:
        players = game.opening.players
        request = replace(request, options=game.opening.options, first=0)
    elif request == TableRequest(game.id) and players is None and bots is None:
        return request
    if players is None:
        enough = (count for count in game.player_counts if count > (1 if bots is None else bots))
        players = min(enough, default=max(game.player_counts))
    with blaming("--players"):
        game.manifest.settle(players, {})
    bots = players - 1 if bots is None else bots
    if bots >= players:
        room = f"a table of {players} has room for you and {players - 1} more"
        raise typer.BadParameter(room, param_hint="--bots")
    return replace(request, players=players, bots=bots, labels=("",) * (players - bots))


async def _run(start: _Start, request: TableRequest | None, pace: float, data: Path | None) -> int:
    # Imported here so that the other commands start without Textual.
    import asyncio
    import logging

    from backline.workshop.workbench import Workbench
    from backline_engine.catalogue import Catalogue
    from backline_server.hall.hall import Hall
    from backline_server.store import Store
    from backline_server.store.errors import StoreError
    from backline_server.tables import new_table
    from backline_server.terminal.local import run_locally
    from backline_ui.textual.app import BacklineApp

    # Whatever the hall has to say reaches the screen; as a log, it would be written over it.
    logging.getLogger("backline_server").setLevel(logging.ERROR)
    catalogue = Catalogue(start.folders)
    try:
        hall = Hall(Store(local_data(data)), catalogue, pace=pace)
    except StoreError as error:
        fail(str(error))
    watching = asyncio.create_task(catalogue.watch(lambda _: hall.content_changed()))
    try:
        visitor, table = await hall.local_visitor(getpass.getuser()), None
        if start.game and start.game.opening and request:
            table = await visitor.open(new_table.requested(start.game, request, visitor.person))
        workbench = Workbench(visitor, catalogue, start.own, start.load_opening)
        app = BacklineApp(visitor, table, wish=request, workbench=workbench)
        status = await run_locally(app)
    except Refused as refusal:
        fail(str(refusal))
    finally:
        watching.cancel()
        with suppress(asyncio.CancelledError):
            await watching
        await hall.close()
    # A terminal that has closed no longer counts as one.
    if app.farewell and sys.stdout.isatty():
        typer.echo(app.farewell)
    return status
