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
from backline_server.tables import new_table, seat_rules
from backline_server.tables.handle import Handle
from backline_server.tables.journal import Entry, Rematch
from backline_server.tables.seating import Seating
from backline_server.tables.table import Table
from backline_server.tables.table_state import TableState


class RematchArea(TablesArea):
    async def answer_rematch(self, old: Table, seats: Sequence[int], accepts: bool) -> None:
        self.count_change()
        if accepts:
            # Another's answer may be the one that opens the table, so its refusals come now.
            await self._require_room()
            await self._game_for_rematch(old.current)
            if old.current.seating.rematch_answers.get(seats[0]) is False:
                self._count_repeated_offer()
        async with old.rematch_lock:
            await old.arrange(lambda seating: seat_rules.answer_rematch(seating, seats, accepts))
            seating = old.current.seating
            is_agreed = {it.person for it in seating.accepting} == {*seating.people}
            if is_agreed and not seating.rematch:
                await self._open_rematch(old, seats[0])

    async def rematch(self, old: Table, seat: int | None) -> Handle:
        async with old.rematch_lock:
            offer = old.current.seating.rematch
            table = await self.hall.registry.find(offer.code) if offer else None
            if seat is not None and (table is None or table.status == "stopped"):
                table = await self._open_rematch(old, seat)
        if table is None:
            raise Refused("Only those who played can ask for a rematch.")
        holder = None if seat is None else old.current.seating.seats[seat]
        seating = table.current.seating
        # A guest who came back by ticket is seated under the id that they first had.
        if holder and holder.person in seating.people and holder.person != self.person.id:
            self.person.aliases[table.code] = self.person.id_at(old.code)
        if self.person.id_at(table.code) in seating.people or (holder and seating.open_seats):
            return await self._sit_and_look(table, holder.label if holder else "")
        return self._handle(table, watching=True)

    async def _open_rematch(self, old: Table, seat: int) -> Table:
        """If another process opens one meanwhile, that is the one."""

        def link(seating: Seating) -> list[Entry]:
            if seating.rematch != current.seating.rematch:
                raise Refused("Another player has just opened the rematch.")
            return [Rematch(seat, table.code)]

        current = old.current
        game, uploads = await self._game_for_rematch(current)
        accepting = [it for it in current.seating.accepting if it.seat != seat]
        if current.seating.rematch:
            self._count_repeated_offer()
            # The answers were for the first rematch, not for one that replaces it.
            accepting = []
        # No clock may begin for somebody who has gone, or been banned, since they accepted.
        here = {self.person.id_at(old.code), *old.attendance.present, *old.attendance.elsewhere}
        coming = [it for it in accepting if it.person in here]
        plan = new_table.rematch(current, game, self.person, uploads, tuple(old.chat), coming)
        table = await self._open_table(plan)
        try:
            await old.arrange(link)
        except Refused:
            # Nobody would be led to it, and its clock would run.
            with suppress(Refused):
                await self.hall.registry.close(table.code, "This rematch was not taken up.")
            if not (offer := old.current.seating.rematch) or offer == current.seating.rematch:
                raise
            return await self.hall.registry.find(offer.code)
        for holder in accepting:
            if holder.person and holder not in coming:
                with suppress(Refused):
                    await self.invite(
                        table.code, self.person.id_at(old.code), holder.person, holder.label
                    )
        return table

    def _count_repeated_offer(self) -> None:
        """Each rings the others' bells, wherever they are."""
        self.hall.services.invitation_limit.take(self.person, self.address)

    async def _game_for_rematch(self, current: TableState) -> tuple[Game, Sequence[Upload]]:
        game = current.game
        if current.setup.settings.uploads:
            return await self._as_now_sent(current)
        if not game.opening:
            with suppress(Refused):
                game = await self.modded(game.id, [mod.id for mod in game.program.mods])
        return game, ()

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
