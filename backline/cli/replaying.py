"""Shows a record in this terminal with its coach, and any table that is opened from it."""

import getpass
import logging
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import typer

from backline import library
from backline.cli.common import local_data
from backline.workshop.workbench import Workbench
from backline_engine.catalogue import Catalogue
from backline_engine.protocol import Preferences, Refused, TableHandle
from backline_engine.records.reader import unpack
from backline_rules.content.sources import read_source
from backline_server.hall.hall import Hall
from backline_server.hall.visitor import Visitor
from backline_server.limits.defaults import HallLimits
from backline_server.store import Store
from backline_server.store.errors import StoreError
from backline_server.store.tables import Setup, TableSettings
from backline_server.tables import new_table
from backline_server.tables.analysis import Analysis
from backline_server.tables.bot_pool import BotPool
from backline_server.tables.rules_pool import RulesPool
from backline_server.tables.table_state import TableState
from backline_server.terminal.local import run_locally
from backline_ui.presenting.replay import Replay
from backline_ui.textual.app import BacklineApp
from backline_ui.textual.table.replay import ReplayApp


async def show_replay(
    record: Any, replay: Replay, preferences: Preferences, data: Path | None
) -> int:
    """Gives the exit status. Nothing is stored unless the viewer plays on."""
    visitor: Visitor | None = None
    record = _with_training(record)

    async def play_from(moves: int, seat: int) -> TableHandle:
        nonlocal visitor
        if visitor is None:
            try:
                hall = Hall(Store(local_data(data)), Catalogue([library.CONTENT]))
            except StoreError as error:
                raise Refused(str(error)) from None
            closing.push_async_callback(hall.close)
            visitor = await hall.local_visitor(getpass.getuser())
        game, players, options, steps = unpack(record)
        old = TableState.empty(game, Setup("", game.sources, players, options, TableSettings()))
        return await visitor.open(new_table.branch(old, steps, moves, seat, visitor.person))

    # As a log, what the bots have to say would be written over the screen.
    logging.getLogger("backline_server").setLevel(logging.ERROR)
    async with AsyncExitStack() as closing:
        bots, rules = BotPool(1), RulesPool()
        closing.callback(rules.close)
        closing.callback(bots.close)
        analysis = Analysis(record, bots, rules, HallLimits().moves_judged)
        viewer = ReplayApp(replay, preferences, analysis, play_from)
        status = await run_locally(viewer)
        if status or not (visitor and viewer.return_value):
            return status
        workbench = Workbench(visitor, visitor.hall.catalogue, [])
        app = BacklineApp(visitor, viewer.return_value, workbench=workbench)
        status = await run_locally(app)
    if app.farewell and not status:
        typer.echo(app.farewell)
    return status


def _with_training(record: Any) -> Any:
    """A record leaves out what bots have learned, but a shipped game that is unchanged has it."""
    played = unpack(record)[0].sources[0]
    if (folder := library.shipped_games().get(played.name)) is None:
        return record
    if (shipped := read_source(folder)).untrained().digest != played.digest:
        return record
    return {**record, "sources": [shipped.to_json(), *record["sources"][1:]]}
