"""What the entries of a table's journal add up to."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import field, replace
from typing import Any

from backline_engine.read_only import read_only
from backline_server.tables.journal import (
    Aside,
    ChooseFirst,
    Entry,
    Miss,
    MissOver,
    Move,
    Private,
    Rematch,
    RematchAnswer,
    Rename,
    Resign,
    Return,
    Seal,
    Sit,
    StandIn,
    Start,
    Stop,
    Undo,
    Vacate,
    Withdraw,
)


@read_only
class Seating:
    """A table as its journal leaves it."""

    seats: tuple[Sit | None, ...]
    length: int = 0
    revision: int = 0
    """The number of the last entry that could have changed what a move means to anyone."""
    private_entries: int = 0
    """How many entries `revision` does not number."""
    own_revisions: Mapping[int, int] = field(default_factory=dict)
    """How many of those each seat's person has made."""
    host: str | None = None
    first: int | None = None
    start: Start | None = None
    moves: tuple[Move, ...] = ()
    sealed: tuple[Seal, ...] = ()
    settled: int = 0
    """How many of the moves can no longer be taken back."""
    step_count: int = 0
    characters: int = 0
    """With `step_count`, the size of every move in the journal, those taken back included."""
    stood_in: frozenset[int] = frozenset()
    missed: frozenset[int] = frozenset()
    misses: Mapping[int, int] = field(default_factory=dict)
    """How many each seat has had since its person last chose anything, or came back."""
    chose_at: Mapping[int, int] = field(default_factory=dict)
    """How many moves stood just after each seat's person last chose anything."""
    resigned: frozenset[int] = frozenset()
    no_rivals: bool = False
    """As the last `Resign` has it."""
    barred: frozenset[str | None] = frozenset()
    rematch_answers: Mapping[int, bool] = field(default_factory=dict)
    """By seat, the latest last."""
    rematch: Rematch | None = None
    problem: str = ""

    @property
    def steps(self) -> list[Any]:
        """The record: every step that still stands."""
        set_up = self.start.steps if self.start else ()
        return [*set_up, *(step for move in self.moves for step in move.steps)]

    @property
    def open_seats(self) -> list[int]:
        return [seat for seat, holder in enumerate(self.seats) if holder is None]

    @property
    def people(self) -> list[str]:
        return [holder.person for holder in self.seats if holder and holder.person]

    @property
    def conceded(self) -> bool:
        """Whether resignations have left no contest: only bots, or one seat of several rivals."""
        left = [held for held in self.seats if held and held.seat not in self.resigned]
        is_unopposed = len(left) < 2 and not self.no_rivals
        return bool(self.resigned) and (is_unopposed or not any(held.person for held in left))

    @property
    def last_choice(self) -> int:
        """The index of the last move that was not forced, or -1."""
        latest_first = reversed(range(len(self.moves)))
        return next((index for index in latest_first if self.moves[index].by != "rules"), -1)

    @property
    def may_undo(self) -> int | None:
        """The seat that can take its last move back."""
        index = self.last_choice
        return self.moves[index].seat if index >= self.settled else None

    @property
    def accepting(self) -> list[Sit]:
        """Those who want a rematch, from the one who has wanted it longest."""
        holders = (self.seats[seat] for seat, accepts in self.rematch_answers.items() if accepts)
        return [holder for holder in holders if holder]

    @property
    def record_notes(self) -> dict[str, Any]:
        """For a record: each seat that a bot stood in for, with a range of the record's moves."""
        ranges, first = [], self.start.moves if self.start else 0
        for move in self.moves:
            end = first + sum(isinstance(step, str) for step in move.steps)
            ranges += [[seat, first, end] for seat in move.stood_in]
            first = end
        return {"stand_ins": ranges} if ranges else {}

    def revision_for(self, seats: Collection[int]) -> int:
        """What a move of the person with these seats must quote. Others' answers leave it alone."""
        return self.revision + sum(self.own_revisions.get(seat, 0) for seat in seats)

    def played_by_bot(self, seat: int) -> bool:
        return seat in self.missed or self.left_to_bot(seat)

    def left_to_bot(self, seat: int) -> bool:
        """Whether a bot plays the seat for more than one missed turn."""
        holder = self.seats[seat]
        return not (holder and holder.person) or seat in self.stood_in or seat in self.resigned

    def seats_of(self, person: str) -> list[int]:
        return [seat for seat, held in enumerate(self.seats) if held and held.person == person]

    def after(self, *entries: Entry) -> "Seating":
        seating = self
        for entry in entries:
            seating = seating._changed_by(entry)._counting(entry)
        return seating

    def _counting(self, entry: Entry) -> "Seating":
        length = self.length + 1
        if not isinstance(entry, Private):
            revision = self.revision if isinstance(entry, Aside) else length - self.private_entries
            return replace(self, length=length, revision=revision)
        own = dict(self.own_revisions)
        if isinstance(entry, Withdraw) or entry.by == "person":
            own[entry.seat] = own.get(entry.seat, 0) + 1
        private = self.private_entries + 1
        return replace(self, length=length, private_entries=private, own_revisions=own)

    def _changed_by(self, entry: Entry) -> "Seating":
        match entry:
            case Sit(seat):
                return self._with_holder(seat, entry)
            case Vacate(seat, barred):
                holder, seating = self.seats[seat], self._with_holder(seat, None)
                if barred and holder:
                    return replace(seating, barred=self.barred | {holder.person})
                return seating
            case Rename(seat, label):
                holder = self.seats[seat]
                return self._with_holder(seat, holder and replace(holder, label=label))
            case ChooseFirst(seat):
                return replace(self, first=seat)
            case Start(first):
                turned = self.seats[first:] + self.seats[:first]
                seats = tuple(held and replace(held, seat=n) for n, held in enumerate(turned))
                return replace(self, seats=seats, start=entry, first=None)._grown(entry.steps)
            case Move():
                moves, settled = (*self.moves, entry), self._settled_by(entry)
                seating = replace(self, moves=moves, settled=settled, sealed=())
                return seating._grown(entry.steps)._chosen(entry)
            case Seal():
                return replace(self, sealed=(*self.sealed, entry))._chosen(entry)
            case Withdraw(seat):
                kept = tuple(it for it in self.sealed if it.seat != seat)
                gone = [it.move for it in self.sealed if it.seat == seat]
                return replace(self, sealed=kept)._grown(gone)
            case Undo(keep):
                chose_at = {seat: min(at, keep) for seat, at in self.chose_at.items()}
                return replace(self, moves=self.moves[:keep], chose_at=chose_at)
            case StandIn(seat):
                return replace(self, stood_in=self.stood_in | {seat})
            case Return(seat):
                return replace(
                    self, stood_in=self.stood_in - {seat}, misses={**self.misses, seat: 0}
                )
            case Miss(seat):
                misses = {**self.misses, seat: self.misses.get(seat, 0) + 1}
                # An undo would leave the miss standing, for a turn that had not begun.
                settled = len(self.moves)
                return replace(self, missed=self.missed | {seat}, misses=misses, settled=settled)
            case MissOver(seat):
                return replace(self, missed=self.missed - {seat})
            case Resign(seat, no_rivals):
                resigned, stood_in = self.resigned | {seat}, self.stood_in - {seat}
                seating = replace(self, resigned=resigned, stood_in=stood_in, no_rivals=no_rivals)
                return seating._with_a_host()
            case RematchAnswer(seat, accepts):
                others = {it: answer for it, answer in self.rematch_answers.items() if it != seat}
                return replace(self, rematch_answers={**others, seat: accepts})
            case Rematch():
                return replace(self, rematch=entry)
            case Stop(problem):
                return replace(self, problem=problem)

    def _chosen(self, entry: Move | Seal) -> "Seating":
        if entry.by != "person":
            return self
        chose_at = {**self.chose_at, entry.seat: len(self.moves)}
        return replace(self, chose_at=chose_at, misses={**self.misses, entry.seat: 0})

    def _grown(self, steps: Sequence[Any]) -> "Seating":
        ids = (it for step in steps for it in ([step] if isinstance(step, str) else step["chance"]))
        characters = self.characters + sum(len(it) + 1 for it in ids)
        return replace(self, step_count=self.step_count + len(steps), characters=characters)

    def _settled_by(self, move: Move) -> int:
        if move.revealed or move.by == "bot":
            return len(self.moves) + 1
        if move.by == "person" and (index := self.last_choice) >= 0:
            earlier = self.moves[index]
            if (earlier.seat, earlier.turn) != (move.seat, move.turn):
                return len(self.moves)
        return self.settled

    def _with_holder(self, seat: int, holder: Sit | None) -> "Seating":
        seats = (*self.seats[:seat], holder, *self.seats[seat + 1 :])
        return replace(self, seats=seats)._with_a_host(holder.person if holder else None)

    def _with_a_host(self, heir: str | None = None) -> "Seating":
        people = [
            held.person
            for held in self.seats
            if held and held.person and held.seat not in self.resigned
        ]
        return self if self.host in people else replace(self, host=heir or next(iter(people), None))
