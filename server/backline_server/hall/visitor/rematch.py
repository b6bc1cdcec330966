"""Playing a finished table's game again, from the start or from one of its moves."""

from collections.abc import Sequence
from contextlib import suppress

from backline_engine.game import Game
from backline_engine.protocol import (
    Refused,
    author_of,
)
from backline_server.hall.visitor.tables import TablesArea
from backline_server.store.errors import refusing_store_errors
from backline_server.store.uploads import Upload, UploadKey
from backline_server.tables import new_table
from backline_server.tables.handle import Handle
from backline_server.tables.journal import Rematch
from backline_server.tables.table import Table
from backline_server.tables.table_state import TableState


class RematchArea(TablesArea):
    async def rematch(self, old: Table, seat: int) -> Handle:
        current = old.current
        async with old.rematch_lock:
            if offer := old.current.seating.rematch:
                table = await self.hall.registry.find(offer.code)
                if table.status != "stopped":
                    holder = current.seating.seats[seat]
                    await self._sit(table, holder.label if holder else "")
                    return self._handle(table, watching=False)
            game = current.game
            uploads: Sequence[Upload] = ()
            if current.setup.settings.uploads:
                game, uploads = await self._as_now_sent(current)
            elif not game.opening:
                with suppress(Refused):
                    game = await self.modded(game.id, [mod.id for mod in game.program.mods])
            handle = await self.open(new_table.rematch(current, game, self.person, uploads))
            with suppress(Refused):
                await old.arrange(lambda _: [Rematch(seat, handle.table.code)])
            return handle

    async def play_from(self, old: Table, moves: int, seat: int) -> Handle:
        current = old.current
        if current.setup.settings.uploads:
            await self._as_now_sent(current)
        plan = new_table.branch(current, current.seating.steps, moves, seat, self.person)
        return await self.open(plan)

    async def _as_now_sent(self, current: TableState) -> tuple[Game, Sequence[Upload]]:
        """Whoever played an unlisted upload may play it again, but only while it is on offer."""
        with refusing_store_errors():
            await self.hall.offers.refresh()
        keys, names = iter(current.setup.settings.uploads), []
        for source in current.game.sources:
            if not author_of(source.name):
                names.append(source.name)
            elif offer := self.hall.offers.offer(UploadKey(*next(keys))):
                names.append(offer.upload.id)
            else:
                raise Refused(f"{source.name} is no longer on offer.")
        try:
            return await self._chosen(None, names[0], names[1:])
        except Refused:
            # The refusal would name everyone's unlisted uploads.
            raise Refused("This game and its mods are no longer on offer together.") from None
