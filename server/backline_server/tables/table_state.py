"""A table's seating and its game at one moment, and the changes that can follow."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from backline_engine.errors import IllegalMove, RuleError
from backline_engine.game import Game
from backline_engine.messages import Standing
from backline_engine.protocol import Refused, Status
from backline_engine.state import State
from backline_rules import limits
from backline_rules.limits import GAME_MOVES
from backline_server.store.tables import Listing, Setup
from backline_server.tables.journal import Entry, Move, Seating, Start, Stop, Undo
from backline_server.tables.rules_pool import GivingWay, give_way
from backline_server.user_text import one_line

STATES_KEPT_FOR_UNDO = 4


@dataclass(frozen=True)
class TableState:
    """Never changed in place: a change is the entries to commit, and the table after them."""

    game: Game
    setup: Setup
    seating: Seating
    state: State | None = None
    before_last_choice: "TableState | None" = None
    """Kept while that choice can be taken back, to save replaying the game."""

    @staticmethod
    def empty(game: Game, setup: Setup) -> "TableState":
        return TableState(game, setup, Seating(seats=(None,) * setup.players))

    @staticmethod
    def replayed(game: Game, setup: Setup, seating: Seating) -> "TableState":
        if not seating.start:
            return TableState(game, setup, seating)
        force, steps = setup.settings.forced, GivingWay(seating.steps)
        state = game.resume(setup.players, setup.options, steps, logged=True, force=force)
        return TableState(game, setup, seating, state)

    @cached_property
    def status(self) -> Status:
        if self.seating.problem:
            return "stopped"
        if self.state is None:
            return "waiting"
        return "finished" if self.state.over or self.seating.conceded else "playing"

    @property
    def to_act(self) -> int | None:
        return self.state.to_act if self.state and self.status == "playing" else None

    @property
    def public_lines(self) -> int:
        return self.state.public_lines if self.state else 0

    def prepare(self) -> None:
        """Runs the rules for all that viewers will ask, so that the loop need not."""
        give_way()
        if self.state and not self.standings and (seat := self.to_act) is not None:
            # Rules that break here stop the table when it is shown, with the move kept.
            with suppress(RuleError):
                self.state.moves()
                if not self.seating.played_by_bot(seat):
                    self.state.decision()

    @cached_property
    def standings(self) -> tuple[Standing, ...]:
        """Empty until the game is finished. Those who resigned come after all who did not."""
        if self.state is None or self.status != "finished":
            return ()
        return tuple(self.state.standings(self.seating.resigned))

    def listing(self, now: float, clock_left: float | None) -> Listing:
        seating, to_act, settings = self.seating, self.to_act, self.setup.settings
        holders = [holder for holder in seating.seats if holder]
        return Listing(
            code=self.setup.code,
            game=self.game.id,
            game_name=self.game.name,
            mods=[mod.name for mod in self.game.program.mods],
            private=settings.private,
            clock=settings.clock,
            status=self.status,
            changed=now,
            moves=len(seating.moves) + (seating.start.moves if seating.start else 0),
            labels=[holder.label for holder in holders],
            open_seats=len(seating.open_seats),
            seats={holder.person: holder.seat for holder in holders if holder.person},
            waits_for=None if to_act is None or seating.played_by_bot(to_act) else to_act,
            results=[(it.seat, it.place, it.score) for it in self.standings],
            clock_left=clock_left,
            forced=self.game.names_of(settings.forced),
        )

    def in_play(self, revision: int | None = None) -> State:
        """The game, if it is under way and is still where it was at `revision`."""
        if self.status == "stopped":
            raise Refused(f"This table has stopped. {self.seating.problem}")
        if self.state is None:
            raise Refused("The game has not begun.")
        if self.status == "finished":
            raise Refused("The game is over.")
        if revision not in (None, self.seating.revision):
            raise Refused("The table has moved on since you saw that choice.")
        return self.state

    def arranged(self, entries: Sequence[Entry]) -> "Change":
        """After entries that make no move. The game starts once its seats are full."""
        seating, setup = self.seating.after(*entries), self.setup
        if seating.start or seating.open_seats or seating.problem:
            return Change(entries, replace(self, seating=seating))
        first = secrets.randbelow(setup.players) if seating.first is None else seating.first
        force = setup.settings.forced
        state = self.game.new(setup.players, None, setup.options, logged=True, force=force)
        return self.started(entries, first, state)

    def started(self, entries: Sequence[Entry], first: int, state: State) -> "Change":
        entries = [*entries, Start(first, state.steps())]
        forced, seating = _play_forced(state, self.seating.after(*entries))
        return Change([*entries, *forced], replace(self, seating=seating, state=state))

    def moved(self, move_id: str, by: Literal["person", "bot"], revision: int) -> "Change":
        """After a move and those that it forces."""
        state = self.in_play(revision).clone()
        try:
            move = _play(state, move_id, by)
        except IllegalMove as error:
            # Everyone is told why a bot cannot move, and the reason may name its secrets.
            cause = one_line(str(error)) if by == "person" else "Its move was not on offer."
            raise Refused(cause) from error
        forced, seating = _play_forced(state, self.seating.after(move))
        entries: list[Entry] = [move, *forced]
        if not state.over and len(seating.moves) >= GAME_MOVES:
            problem = (
                f"The game was not over after {GAME_MOVES:,} moves, the limit."
                f" It was last at the decision at {state.waiting_at}."
            )
            entries.append(Stop(problem))
            seating = seating.after(entries[-1])
        before = None
        if seating.may_undo is not None:
            same_turn = seating.settled < len(self.seating.moves)
            before = self._keeping(STATES_KEPT_FOR_UNDO - 1 if same_turn else 0)
        return Change(entries, TableState(self.game, self.setup, seating, state, before))

    def _keeping(self, earlier: int) -> "TableState":
        before = self.before_last_choice if earlier else None
        return replace(self, before_last_choice=before and before._keeping(earlier - 1))

    def undone(self) -> "Change":
        """Replays the game, unless the state before the move was kept."""
        undo = Undo(self.seating.last_choice)
        seating = self.seating.after(undo)
        if self.before_last_choice:
            return Change([undo], replace(self.before_last_choice, seating=seating))
        return Change([undo], TableState.replayed(self.game, self.setup, seating))


@dataclass(frozen=True)
class Change:
    entries: Sequence[Entry]
    after: TableState

    def prepared(self) -> "Change":
        self.after.prepare()
        return self


def _play(state: State, move_id: str, by: Literal["person", "bot", "rules"]) -> Move:
    seat, turn, since = state.to_act, state.turn, state.step_count
    assert seat is not None
    state.play(move_id)
    return Move(seat, by, state.steps(since=since), turn, state.revealed)


def _play_forced(state: State, seating: Seating) -> tuple[list[Move], Seating]:
    moves: list[Move] = []
    while True:
        _check_size(state, seating)
        give_way()
        if state.over or (move_id := state.forced_move()) is None:
            return moves, seating
        if len(moves) == limits.FORCED_MOVES:
            cause = f"{limits.FORCED_MOVES:,} moves in a row left nobody a choice"
            raise RuleError(f"{state.waiting_at}: {cause}")
        moves.append(_play(state, move_id, "rules"))
        seating = seating.after(moves[-1])


def _check_size(state: State, seating: Seating) -> None:
    """Only new moves are held to these limits, so a stored table opens whatever its size."""
    for size, most, what in (
        (seating.step_count, limits.TABLE_STEPS, "moves, rolls and shuffles"),
        (seating.characters, limits.TABLE_CHARACTERS, "characters in its record"),
        (state.count_entries(), limits.POSITION_ENTRIES, "entries in its lists"),
    ):
        if size > most and not state.over:
            cause = f"by this choice the game had more than {most:,} {what}, which is the limit"
            raise RuleError(f"{state.waiting_at}: {cause}")
