"""One viewer's place at a table, and what they may do there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Protocol

from backline_engine.coaching import Suggestion
from backline_engine.errors import IllegalMove, RuleError
from backline_engine.outcomes import has_no_rivals
from backline_engine.protocol import (
    CHAT_LIMIT,
    DEFAULT_LEVEL,
    NOTE_LIMIT,
    Preferences,
    Refused,
    Snapshot,
    Unsubscribe,
    credited,
)
from backline_engine.view import View
from backline_server.accounts.person import Person
from backline_server.presence import Place
from backline_server.store.errors import refusing_store_errors
from backline_server.store.uploads import Note
from backline_server.subscribers import Subscribers
from backline_server.tables import seat_rules
from backline_server.tables.analysis import Analysis
from backline_server.tables.journal import Entry, Resign, StandIn
from backline_server.tables.messages import Told
from backline_server.tables.seating import Seating
from backline_server.tables.table import Table
from backline_server.tables.table_state import Change, TableState
from backline_server.tables.viewpoint import Viewpoint
from backline_server.user_text import quoted, short_title, typed


class HandleOwner(Protocol):
    """What a handle needs of the visitor who holds it."""

    person: Person
    address: str

    def left(self, handle: Handle) -> None: ...
    def count_change(self) -> None: ...
    async def prefer(self, preferences: Preferences) -> None: ...
    async def mute(self, person: str, muted: bool) -> None: ...
    async def answer_rematch(self, old: Table, seats: Sequence[int], accepts: bool) -> None: ...
    async def rematch(self, old: Table, seat: int | None) -> Handle: ...
    async def play_from(self, old: Table, moves: int, seat: int) -> Handle: ...


class Handle:
    """Implements `backline_engine.protocol.TableHandle`."""

    def __init__(
        self, table: Table, visitor: HandleOwner, *, watching: bool, looked: int | None = None
    ) -> None:
        self.table = table
        self.watching = watching
        self._visitor = visitor
        self._person = person = visitor.person
        self._viewpoint = Viewpoint(table, person, watching=watching, looked=looked)
        self._subscribers = Subscribers()
        self._told = self._viewpoint.version
        self._has_analysis = False
        game, private = table.current.game, table.current.setup.settings.private
        # Nobody is shown what is played at a private table, and an upload's name can be huge.
        name = "" if private else credited(game)
        place = Place(table.code, game.id, name, private, not self._viewpoint.own_seats)
        self._subscriptions = [
            table.services.presence.enter(person, place),
            table.subscribers.add(self._table_changed),
            person.subscribers.add(self._viewer_changed),
            table.load.join(),
        ]
        table.add_viewer(person)

    @property
    def pace(self) -> float:
        return self.table.pace

    @property
    def newly_seen(self) -> int | None:
        """How much of the log a player has seen, if that is not what the store holds."""
        return self._viewpoint.newly_seen

    def snapshot(self) -> Snapshot:
        return self._viewpoint.snapshot()

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        return self._subscribers.add(changed)

    def close(self) -> None:
        if not self._subscriptions:
            return
        while self._subscriptions:
            self._subscriptions.pop()()
        self.table.viewers.remove(self._person)
        self.table.changed()
        self._visitor.left(self)

    def take_keyboard(self) -> None:
        self._viewpoint.take_keyboard()
        self._subscribers.notify()

    # Playing

    def preview(self, move_id: str) -> View | None:
        snapshot, state = self.snapshot(), self.table.current.state
        if state and snapshot.decision:
            # Rules that break after a move that is only being looked at stop nothing.
            unforeseeable = suppress(IllegalMove, RuleError)
            with suppress(Refused), self.table.stopping_on_failure(), unforeseeable:
                return state.preview(move_id, snapshot.seat).view_for(snapshot.seat)
        return None

    async def play(self, move_id: str, revision: int) -> None:
        def plan(current: TableState) -> Change:
            return current.moved([(self._deciding_seat(current, revision), move_id)], "person")

        await self.table.change(plan)

    async def undo(self, revision: int) -> None:
        def plan(current: TableState) -> Change:
            current.in_play(revision, self._viewpoint.own_seats)
            current.require_room_to_undo()
            seat = self._viewpoint.undoing_seat()
            if current.asked:
                if seat is None:
                    raise Refused(
                        "There is no answer to take back: only your own can be, while you have"
                        " time, and not once it has shown you something."
                    )
                return current.withdrawn(seat)
            if seat is None:
                raise Refused(
                    "There is no move to take back: only your own can be, in the same turn, and"
                    " not once chance, a secret or another player has come into it."
                )
            return current.undone()

        self._visitor.count_change()
        await self.table.change(plan)

    async def hint(self) -> list[Suggestion]:
        if not self.table.current.setup.settings.hints:
            raise Refused("This table does not allow hints.")
        table, current = self.table, self.table.current
        seat = self._deciding_seat(current)
        return await table.hints.give(current, seat, table.stopping_on_failure)

    def record(self) -> dict[str, Any]:
        current = self.table.current
        if current.state is None or current.status != "finished":
            raise Refused("A game's record shows every secret, so it is given only at the end.")
        labels = [holder.label for holder in current.seating.seats if holder]
        resigned = sorted(current.seating.resigned)
        record = {**current.state.record(), "labels": labels, "resigned": resigned}
        record |= current.seating.record_notes
        if current.setup.settings.branched_from and current.seating.start:
            record["branched_at"] = current.seating.start.moves
        return record | {"no_rivals": True} if current.seating.no_rivals else record

    def analysis(self) -> Analysis:
        table, services = self.table, self.table.services
        if table.status != "finished":
            raise Refused("A game's moves are judged once it is finished.")
        if not (self._has_analysis or (table.analysis and table.analysis.progress == 1)):
            services.analysis_limit.take(self._person, self._visitor.address)
        self._has_analysis = True
        if not table.analysis:
            # A record leaves out what the bots have learned of its game.
            record = self.record() | {
                "sources": [it.to_json() for it in table.current.game.sources]
            }
            most = services.limits.moves_judged
            table.analysis = Analysis(record, services.bot_pool, services.rules_pool, most)
        return table.analysis

    async def play_from(self, moves: int, seat: int) -> Handle:
        if self.table.status != "finished":
            raise Refused("You can play on from a move once this game is finished.")
        if self.table.current.setup.settings.uploads and not self._viewpoint.own_seats:
            raise Refused("A game that a player has sent here is only for those who played it.")
        return await self._visitor.play_from(self.table, moves, seat)

    async def answer_rematch(self, accepts: bool) -> None:
        self._require_finished()
        if not (seats := self._viewpoint.own_seats):
            raise Refused("Only those who played can ask for a rematch.")
        await self._visitor.answer_rematch(self.table, seats, accepts)

    async def rematch(self) -> Handle:
        self._require_finished()
        return await self._visitor.rematch(self.table, next(iter(self._viewpoint.own_seats), None))

    def _require_finished(self) -> None:
        if self.table.status != "finished":
            raise Refused("A rematch can begin once this game is finished.")

    # Talking

    async def nudge(self) -> list[str]:
        table, current = self.table, self.table.current
        current.in_play()
        if not (seats := self._viewpoint.own_seats) or not (own := current.seating.seats[seats[0]]):
            raise Refused("Only those who are playing can nudge.")
        due = (current.seating.seats[it] for it in current.people_deciding if it not in seats)
        if not (nudged := {it.person: it.label for it in due if it and it.person}):
            raise Refused("The table is waiting for no other person.")
        table.services.nudge_limit.take(self._person, self._visitor.address)
        game = short_title(current.game.name)
        text = f"{own.label} nudges you: your turn in {game} at {table.code}."
        for person in nudged:
            table.services.bus.publish(
                Told(person, self._person.id_at(table.code), text, table.code)
            )
        return [*nudged.values()]

    async def say(self, text: str) -> None:
        if not (text := typed(text, "chat line", CHAT_LIMIT)):
            return
        table, person, seating = self.table, self._person, self.table.current.seating
        table.services.chat_limit.take(person, self._visitor.address)
        seat, _ = self._viewpoint.seat_and_next_holder()
        holder = None if seat is None else seating.seats[seat]
        speaker = f"{person.name} ({'guest, ' * person.is_guest}watching)"
        # Seats are numbered anew at the start.
        seat = seat if seating.start else None
        await table.say(text, person.id_at(table.code), holder.label if holder else speaker, seat)

    async def pin_note(self, text: str, moves: int) -> None:
        services, current = self.table.services, self.table.current
        if not current.setup.settings.uploads:
            raise Refused("Notes are for the author of a game or mod that a player has sent here.")
        seat, seating = self._seat(), current.seating
        if not seating.start:
            raise Refused("The game has not begun.")
        if not (text := typed(text, "note", NOTE_LIMIT)):
            raise Refused("A note needs at least one character that can be seen.")
        services.chat_limit.take(self._person, self._visitor.address)
        note = Note(seat, min(moves, len(seating.moves)), seating.length, text)
        with refusing_store_errors():
            most = services.limits.notes_per_seat
            await services.store.uploads.add_note(self.table.code, note, most)

    async def mute(self, speaker: str, muted: bool) -> None:
        if not (person := self._viewpoint.speakers().get(speaker)):
            raise Refused(f'Nobody else here is called "{quoted(speaker)}".')
        await self._visitor.mute(person, muted)

    async def prefer(self, preferences: Preferences) -> None:
        await self._visitor.prefer(preferences)

    # Seats

    async def rename(self, label: str) -> None:
        await self._arrange(lambda seating: seat_rules.rename(seating, self._seat(), label))

    async def fill_with_bots(self) -> None:
        def plan(seating: Seating) -> list[Entry]:
            seat_rules.require_waiting(seating)
            game = self.table.current.game
            return seat_rules.seat_bots(seating, game, seating.open_seats, DEFAULT_LEVEL)

        await self._arrange(plan, as_host=True)

    async def choose_first(self, seat: int | None) -> None:
        if self.table.current.setup.settings.rated and seat is not None:
            raise Refused("At a rated table, chance decides who goes first.")
        await self._arrange(lambda seating: seat_rules.choose_first(seating, seat), as_host=True)

    async def give_up_seat(self) -> None:
        await self._arrange(lambda seating: seat_rules.vacate(seating, self._viewpoint.own_seats))

    async def remove(self, seat: int) -> None:
        await self._arrange(lambda seating: seat_rules.remove(seating, seat), as_host=True)

    async def stand_in(self, seat: int) -> None:
        def plan(seating: Seating) -> list[Entry]:
            self.table.current.in_play()
            seat_rules.require_seat(seating, seat)
            if seating.left_to_bot(seat):
                raise Refused("A bot plays that seat already.")
            return [StandIn(seat, "left" if is_own else "host")]

        is_own = seat in self._viewpoint.own_seats
        if self.table.current.setup.settings.rated and not is_own:
            raise Refused("At a rated table, nobody can give another's seat to a bot.")
        await self._arrange(plan, as_host=not is_own)

    async def come_back(self) -> None:
        def plan(seating: Seating) -> list[Entry]:
            self.table.current.in_play()
            if not (entries := seat_rules.come_back(seating, self._viewpoint.own_seats)):
                raise Refused("No bot is standing in for you.")
            return entries

        await self._arrange(plan)

    async def resign(self) -> None:
        def plan(seating: Seating) -> list[Entry]:
            players = self.table.current.in_play().players
            if self._seat() in seating.resigned:
                raise Refused("You have resigned already.")
            no_rivals = has_no_rivals(self.table.current.game.program, players)
            return [Resign(self._seat(), no_rivals)]

        await self._arrange(plan)

    async def _arrange(
        self, plan: Callable[[Seating], Sequence[Entry]], *, as_host: bool = False
    ) -> None:
        def checked(seating: Seating) -> Sequence[Entry]:
            is_host = self._viewpoint.own_seats and seating.host == self._person.id_at(
                self.table.code
            )
            if as_host and not is_host:
                raise Refused("Only the table's host can do that.")
            return plan(seating)

        self._visitor.count_change()
        await self.table.arrange(checked)

    def _seat(self) -> int:
        seat, pass_to = self._viewpoint.seat_and_next_holder()
        if pass_to is not None:
            raise Refused("Pass the keyboard first.")
        if seat is None:
            raise Refused("You have no seat at this table.")
        return seat

    def _deciding_seat(self, current: TableState, revision: int | None = None) -> int:
        if not self._viewpoint.own_seats:
            raise Refused("You are watching this table, not playing at it.")
        current.in_play()
        seating, seat = current.seating, self._seat()
        if seat in seating.resigned:
            raise Refused("You have resigned.")
        if seat in seating.stood_in:
            raise Refused("A bot is playing for you. Take your seat back first.")
        if seat in seating.missed:
            raise Refused("Your time ran out, so a bot is playing this turn. The next is yours.")
        current.in_play(revision, self._viewpoint.own_seats)
        if seat in current.deciding:
            return seat
        if seat in current.asked:
            raise Refused("You have answered already.")
        holder = seating.seats[current.deciding[0]]
        raise Refused(f"It is {holder.label if holder else 'another'}'s move, not yours.")

    def _table_changed(self) -> None:
        if (version := self._viewpoint.version) != self._told:
            self._told = version
            self._subscribers.notify()

    def _viewer_changed(self) -> None:
        self._viewpoint.forget()
        self._subscribers.notify()
