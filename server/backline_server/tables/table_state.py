"""A table's seating and its game at one moment, and the changes that can follow."""

import secrets
from collections.abc import Collection, Container, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

from backline_engine.errors import IllegalMove, RuleError
from backline_engine.game import Game
from backline_engine.messages import Outcome, Standing
from backline_engine.outcomes import has_no_rivals
from backline_engine.protocol import Refused, Status, authors_of, credited
from backline_engine.stand_ins import StandInLines
from backline_engine.state import State
from backline_rules import limits
from backline_rules.limits import GAME_MOVES
from backline_server.store.tables import Listing, Setup
from backline_server.tables.journal import (
    Aside,
    Entry,
    MissOver,
    Move,
    Mover,
    Private,
    Resign,
    Seal,
    Sit,
    StandIn,
    Start,
    Stop,
    Undo,
    Withdraw,
)
from backline_server.tables.rules_pool import GivingWay, give_way
from backline_server.tables.seating import Seating
from backline_server.user_text import one_line

STATES_KEPT_FOR_UNDO = 4

ClockPeriod = tuple[int, int | None, int]
"""A seat, a turn, and the number of moves before that seat's run of choices in it.

A simultaneous decision is in no turn. One period is what a clock times, and what a miss costs.
"""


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
        return TableState(game, setup, seating, _with_answers(state, seating))

    def followed(self, entries: Sequence[Entry]) -> "TableState":
        """After entries that were made elsewhere. Only an undo costs a replay."""
        seating = self.seating.after(*entries)
        if self.state is None or any(isinstance(it, Undo) for it in entries):
            return self.replayed(self.game, self.setup, seating)
        if not any(isinstance(it, Move | Private) for it in entries):
            return replace(self, seating=seating)
        steps = GivingWay(step for it in entries if isinstance(it, Move) for step in it.steps)
        state = self.game.carried_on(self.state, steps)
        return TableState(self.game, self.setup, seating, _with_answers(state, seating))

    @cached_property
    def status(self) -> Status:
        if self.seating.problem:
            return "stopped"
        if self.state is None:
            return "waiting"
        return "finished" if self.state.over or self.seating.conceded else "playing"

    @cached_property
    def deciding(self) -> tuple[int, ...]:
        return tuple(self.state.deciding) if self.state and self.status == "playing" else ()

    @cached_property
    def asked(self) -> tuple[int, ...]:
        """During a simultaneous decision, its seats, whether or not they have answered."""
        return tuple(self.state.sealed) if self.state and self.status == "playing" else ()

    @property
    def bots_deciding(self) -> tuple[int, ...]:
        return tuple(filter(self.seating.played_by_bot, self.deciding))

    @property
    def people_deciding(self) -> tuple[int, ...]:
        return tuple(seat for seat in self.deciding if not self.seating.played_by_bot(seat))

    def decision_key(self, seat: int) -> Hashable:
        """The same for as long as `seat` faces one choice, whatever the others answer."""
        return self.seating.revision, tuple(it for it in self.seating.sealed if it.seat == seat)

    def period_of(self, seat: int) -> ClockPeriod | None:
        moves = self.seating.moves
        if seat in self.asked:
            return seat, None, len(moves)
        if self.state is None or seat not in self.deciding:
            return None
        began, turn = len(moves), self.state.turn
        # Alone and outside any turn, the run of choices could be the whole game.
        if self.state.players > 1 or self.state.turn_seat is not None:
            while began and (moves[began - 1].seat, moves[began - 1].turn) == (seat, turn):
                began -= 1
        return seat, turn, began

    @cached_property
    def stand_in_lines(self) -> list[StandInLines]:
        moves = filter(attrgetter("stood_in"), self.seating.moves)
        return [StandInLines(seat, it.turn, *it.lines) for it in moves for seat in it.stood_in]

    def can_withdraw(self, seat: int) -> bool:
        has_chosen = any(it.seat == seat and it.by != "rules" for it in self.seating.sealed)
        return bool(has_chosen and self.asked and self.state and self.state.can_withdraw(seat))

    @property
    def public_lines(self) -> int:
        return self.state.public_lines if self.state else 0

    def prepare(self, elsewhere: Container[str] = ()) -> None:
        """Runs the rules for all that viewers will ask, so that the loop need not. Putting a
        decision in words is half of that, and is left to other processes for people `elsewhere`."""
        give_way()
        if self.state and not self.standings:
            # Rules that break here stop the table when it is shown, with the move kept.
            with suppress(RuleError):
                for seat in self.deciding:
                    give_way()
                    self.state.moves(seat)
                    holder = self.seating.seats[seat]
                    is_elsewhere = holder and holder.person and holder.person in elsewhere
                    if not (self.seating.played_by_bot(seat) or is_elsewhere):
                        self.state.decision(seat)
        _ = self.outcome

    @cached_property
    def standings(self) -> tuple[Standing, ...]:
        """Empty until the game is finished. Those who resigned come after all who did not."""
        if self.state is None or self.status != "finished":
            return ()
        return tuple(self.state.standings(self.seating.resigned, no_rivals=self.seating.no_rivals))

    @cached_property
    def outcome(self) -> Outcome:
        """Empty until the game is finished."""
        if self.state is None or self.status != "finished":
            return Outcome()
        return self.state.outcome(no_rivals=self.seating.no_rivals)

    def listing(self, now: float, clocks_left: Mapping[int, float]) -> Listing:
        seating, people, settings = self.seating, self.people_deciding, self.setup.settings
        # With only bots to wait for, the time to change an answer runs on.
        longest = max(clocks_left.values(), default=None)
        left = min((clocks_left[seat] for seat in people if seat in clocks_left), default=longest)
        holders = [holder for holder in seating.seats if holder]
        return Listing(
            code=self.setup.code,
            game=self.game.id,
            game_name=credited(self.game),
            mods=[credited(mod) for mod in self.game.program.mods],
            private=settings.private,
            clock=settings.clock,
            status=self.status,
            changed=now,
            moves=len(seating.moves) + (seating.start.moves if seating.start else 0),
            labels=[holder.label for holder in holders],
            open_seats=len(seating.open_seats),
            seats={holder.person: holder.seat for holder in holders if holder.person},
            waits_for=people[0] if people else None,
            also_waits_for=people[1:],
            waits_for_bot=bool(self.bots_deciding),
            turn_began=period[2] if people and (period := self.period_of(people[0])) else 0,
            verdict=self.outcome.verdict,
            results=[(it.seat, it.place, it.score) for it in self.standings],
            clock_left=left,
            clock_leads=[]
            if left is None
            else [(seat, own - left) for seat, own in clocks_left.items() if own != left],
            forced=self.game.names_of(settings.forced),
            authors=authors_of(self.game),
            branched_from=settings.branched_from,
            rated=settings.rated,
            sides=self._sides(),
            levels=["" if it.person else it.name for it in holders] if self.standings else (),
            resigned=sorted(seating.resigned),
        )

    def _sides(self) -> list[int]:
        seats, teams = range(len(self.standings)), self.outcome.teams
        if self.game.program.is_cooperative:
            return [0 for _ in seats]
        return [teams.index(teams[seat]) if teams and teams[seat] else seat for seat in seats]

    def in_play(self, revision: int | None = None, seats: Collection[int] = ()) -> State:
        """The game, if it is under way and, for `seats`, is still where it was at `revision`."""
        if self.status == "stopped":
            raise Refused(f"This table has stopped. {self.seating.problem}")
        if self.state is None:
            raise Refused("The game has not begun.")
        if self.status == "finished":
            raise Refused("The game is over.")
        if revision not in (None, self.seating.revision_for(seats)):
            raise Refused("The table has moved on since you saw that choice.")
        return self.state

    def arranged(self, entries: Sequence[Entry]) -> "Change":
        """After entries that make no move. The game starts once its seats are full."""
        if self.setup.settings.rated and self.status == "playing":
            # Or a player who is losing could leave a better one to play for their rating.
            no_rivals = has_no_rivals(self.game.program, self.setup.players)
            left = [it.seat for it in entries if isinstance(it, StandIn)]
            entries = [*entries, *(Resign(seat, no_rivals) for seat in left)]
        seating, setup = self.seating.after(*entries), self.setup
        if seating.start or seating.open_seats or seating.problem:
            return Change(entries, replace(self, seating=seating))
        first = secrets.randbelow(setup.players) if seating.first is None else seating.first
        force = setup.settings.forced
        state = self.game.new(setup.players, None, setup.options, logged=True, force=force)
        return self.started(entries, first, state)

    def started(self, entries: Sequence[Entry], first: int, state: State) -> "Change":
        entries = [*entries, Start(first, state.steps())]
        if any(state.sealed.values()):
            # A reload can stop among answers. They are not in `steps`, so they are given again.
            state = self.replayed(self.game, self.setup, self.seating.after(*entries)).in_play()
        forced, seating = _play_forced(state, self.seating.after(*entries))
        return Change([*entries, *forced], replace(self, seating=seating, state=state))

    def moved(self, moves: Sequence[tuple[int, str]], by: Mover) -> "Change":
        """After some seats' moves, and those that they force."""
        state = self.in_play().clone()
        made: list[Move | Seal] = []
        try:
            for seat, move_id in moves:
                made.append(_play(state, self.seating.after(*made), seat, move_id, by))
        except IllegalMove as error:
            # Everyone is told why a bot cannot move, and the reason may name its secrets.
            cause = one_line(str(error)) if by == "person" else "Its move was not on offer."
            raise Refused(cause) from error
        forced, seating = _play_forced(state, self.seating.after(*made))
        entries: list[Entry] = [*made, *forced]
        if not state.over and len(seating.moves) >= GAME_MOVES:
            problem = (
                f"The game was not over after {GAME_MOVES:,} moves, the limit."
                f" It was last at the decision at {state.waiting_at}."
            )
            entries.append(Stop(problem))
            seating = seating.after(entries[-1])
        before = None
        if seating.may_undo is not None and not state.sealed:
            same_turn = seating.settled < len(self.seating.moves)
            before = self._keeping(STATES_KEPT_FOR_UNDO - 1 if same_turn else 0)
        return self._ending_misses(
            entries, TableState(self.game, self.setup, seating, state, before)
        )

    def _ending_misses(self, entries: Sequence[Entry], after: "TableState") -> "Change":
        missed = sorted(self.seating.missed)
        over = [MissOver(seat) for seat in missed if after.period_of(seat) != self.period_of(seat)]
        after = replace(after, seating=after.seating.after(*over)) if over else after
        return Change([*entries, *over], after)

    def _keeping(self, earlier: int) -> "TableState":
        before = self.before_last_choice if earlier else None
        return replace(self, before_last_choice=before and before._keeping(earlier - 1))

    def require_room_to_undo(self) -> None:
        """What is taken back still counts towards the journal's limits, and those stop a table.
        A player who is losing could otherwise have a rated game stopped, and so never rated."""
        steps, characters = self.seating.step_count, self.seating.characters
        is_half_full = 2 * steps > limits.TABLE_STEPS or 2 * characters > limits.TABLE_CHARACTERS
        if self.setup.settings.rated and is_half_full:
            raise Refused("This rated game's record is too long to take more moves back.")

    def withdrawn(self, seat: int) -> "Change":
        state, entry = self.in_play().clone(), Withdraw(seat)
        state.withdraw(seat)
        forced, seating = _play_forced(state, self.seating.after(entry))
        after = TableState(self.game, self.setup, seating, state)
        return self._ending_misses([entry, *forced], after)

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

    def prepared(self, elsewhere: Container[str] = ()) -> "Change":
        self.after.prepare(elsewhere)
        return self

    def is_private(self, before: TableState) -> bool:
        """Whether only the seat that made it may know that anything has happened."""
        is_sealed = all(isinstance(it, Private) for it in self.entries)
        return is_sealed and self.after.deciding == before.deciding

    def is_stalling(self, before: TableState) -> bool:
        """Whether an untimed rated game is no further on, as after a new name. Whoever is losing
        could otherwise put off their forfeit for ever."""
        settings, waited_for = before.setup.settings, before.people_deciding
        is_aside = all(isinstance(it, Aside | Sit) for it in self.entries)
        is_same_wait = bool(waited_for) and self.after.people_deciding == waited_for
        return settings.rated and not settings.clock and is_aside and is_same_wait


def _with_answers(state: State, seating: Seating) -> State:
    for seal in seating.sealed:
        give_way()
        state.play(seal.move, seal.seat)
    return state


def _play(state: State, seating: Seating, seat: int, move_id: str, by: Mover) -> Move | Seal:
    turn, since, lines = state.turn, state.step_count, state.public_lines
    state.play(move_id, seat)
    choice = Seal(seat, by, move_id)
    if not (steps := state.steps(since=since)):
        return choice
    by_bots = {it.seat for it in (*seating.sealed, choice) if it.by == "bot"}
    stood_in = [it.seat for it in seating.seats if it and it.person and it.seat in by_bots]
    return Move(seat, by, steps, turn, state.revealed, [lines, state.public_lines], stood_in)


def _play_forced(state: State, seating: Seating) -> tuple[list[Move | Seal], Seating]:
    moves: list[Move | Seal] = []
    while True:
        _check_size(state, seating)
        give_way()
        if (move := _forced_move(state)) is None:
            return moves, seating
        if len(moves) == limits.FORCED_MOVES:
            cause = f"{limits.FORCED_MOVES:,} moves in a row left nobody a choice"
            raise RuleError(f"{state.waiting_at}: {cause}")
        moves.append(_play(state, seating, *move, "rules"))
        seating = seating.after(moves[-1])


def _forced_move(state: State) -> tuple[int, str] | None:
    for seat in state.deciding:
        if move_id := state.forced_move(seat):
            return seat, move_id
    return None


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
