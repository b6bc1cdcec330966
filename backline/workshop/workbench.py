"""A designer's tools at a local table: reloading the files, and saving what has been played."""

import asyncio
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from shlex import quote

from backline_engine.catalogue import Catalogue
from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.inspection import Inspection, inspect_game
from backline_engine.protocol import Refused, TableHandle
from backline_engine.records.reloading import replay_under
from backline_engine.scenarios import save_scenario
from backline_rules.content.manifest import MOD_FILE
from backline_rules.diagnostics import ContentError
from backline_rules.limits import FORMAT
from backline_server.hall.visitor import Visitor
from backline_server.tables import new_table
from backline_server.tables.handle import Handle
from backline_server.tables.journal import Stop, Vacate
from backline_server.tables.table_state import Change


class Workbench:
    """Implements `backline_engine.protocol.Workbench`.

    `own` are the user's games and mods, which scenarios may be added to, unlike the shipped ones.
    `load_opening` reads again the scenario that play began from.
    """

    def __init__(
        self,
        visitor: Visitor,
        catalogue: Catalogue,
        own: Sequence[Path],
        load_opening: Callable[[], Game] | None = None,
    ) -> None:
        self._visitor = visitor
        self._catalogue = catalogue
        self._own = {folder.resolve().name: folder for folder in own}
        self._load_opening = load_opening

    async def reload(self, table: TableHandle) -> tuple[TableHandle, str]:
        """A table's sources never change, so a new table takes over from the old one."""

        def plan(code: str) -> Change:
            empty = new_table.empty_like(old, game, code, private=old.setup.settings.private)
            seats = new_table.same_seats(old, empty, self._visitor.person, 0)
            return empty.started(seats, 0, replayed.state.clone())

        assert isinstance(table, Handle)
        game = await self._as_now_saved(table.table.current.game)
        old = table.table.current
        if game.sources == old.game.sources:
            raise Refused("No file has changed since this table was opened.")
        try:
            replayed = await asyncio.to_thread(
                replay_under, game, old.setup.players, old.setup.options, old.seating.steps
            )
        except (RuleError, ValueError) as error:
            raise Refused(f"The edited game cannot be set up: {error}") from error
        new = await self._visitor.open(new_table.TablePlan(plan, private=False))
        if old.status == "playing":
            # With its seats empty, the old table is in nobody's list of past games.
            gone = [Stop(f"It goes on as table {new.table.code}.")]
            await table.table.arrange(lambda _: [*gone, *map(Vacate, range(old.setup.players))])
        if replayed.stopped_by:
            return new, (
                f"Reloaded, and replayed {replayed.kept} of {replayed.total} moves."
                f" Then: {replayed.stopped_by}"
            )
        return new, f"Reloaded, and replayed every move ({replayed.total})."

    async def inspect(self, table: TableHandle) -> Inspection:
        assert isinstance(table, Handle)
        current = table.table.current
        if current.state is None:
            raise Refused("The game has not begun.")
        labels = table.snapshot().labels
        return await asyncio.to_thread(inspect_game, current.game, current.state.clone(), labels)

    async def save(self, table: TableHandle) -> str:
        assert isinstance(table, Handle)
        current = table.table.current
        if current.state is None:
            raise Refused("The game has not begun.")
        try:
            if current.status == "finished":
                path = Path(f"{current.game.id}-{table.table.code}.json")
                path.write_text(json.dumps(table.record()), encoding="utf-8")
                return f"Saved. To step through it: backline replay {quote(str(path))}"
            folder = self._scenario_folder(current.game)
            path = await asyncio.to_thread(save_scenario, current.state.clone(), folder)
        except OSError as error:
            raise Refused(f"Cannot write {error.filename}: {error.strerror}.") from error
        return f"Saved. To play on from here: backline play --scenario {quote(str(path))}"

    async def _as_now_saved(self, game: Game) -> Game:
        if game.opening:
            if not self._load_opening:
                raise Refused("To reload this table's scenario, start with --scenario again.")
            try:
                return await asyncio.to_thread(self._load_opening)
            except ContentError as error:
                raise Refused(str(error)) from None
        await asyncio.to_thread(self._catalogue.refresh)
        names = [source.name for source in game.sources]
        for folder, problem in self._catalogue.problems.items():
            if folder.name in names:
                raise Refused(str(problem))
        return await self._visitor.modded(names[0], names[1:])

    def _scenario_folder(self, game: Game) -> Path:
        """A scenario lives in a game or a mod. For a shipped game, an empty mod is made for it."""
        name = game.sources[-1].name
        if name in self._own:
            return self._own[name]
        folder = Path(f"{game.id}-scenarios")
        if name not in (game.id, folder.name):
            raise Refused(f"Scenarios are saved in a mod's folder, and {name} is not one of yours.")
        folder.mkdir(exist_ok=True)
        if not (manifest := folder / MOD_FILE).exists():
            game_name = json.dumps(game.id, ensure_ascii=False)
            manifest.write_text(f"format = {FORMAT}\ngame = {game_name}\n", encoding="utf-8")
        return folder
