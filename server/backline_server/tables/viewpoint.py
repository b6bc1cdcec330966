"""What one viewer is shown of a table. Everything that a screen learns passes through here."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple

from backline_engine.protocol import Refused, Seat, Snapshot
from backline_engine.stand_ins import marked
from backline_engine.state import State
from backline_server.accounts.person import Person
from backline_server.tables import chat, series
from backline_server.tables.journal import Sit
from backline_server.tables.seating import Seating
from backline_server.tables.table import Table
from backline_server.tables.unseen import Unseen, place_in


class Viewpoint:
    def __init__(self, table: Table, person: Person, *, watching: bool, looked: int | None) -> None:
        self._table = table
        self._person = person
        self._watching = watching
        self._at_keyboard: int | None = None
        self._last_to_take_keyboard: int | None = None
        self._cached: tuple[tuple[int, int], Snapshot] | None = None
        self._own: tuple[object, list[int]] = (None, [])
        self._known_seats: tuple[object, tuple[Seat, ...]] = (None, ())
        self._looked = looked
        self._unseen = Unseen(table.current, looked, self.own_seats)

    @property
    def own_seats(self) -> list[int]:
        """More than one when several people share a keyboard."""
        person, seating = self._person.id_at(self._table.code), self._table.current.seating
        if not self._watching and self._own[0] != (found_from := (person, seating.seats)):
            self._own = found_from, seating.seats_of(person)
        return self._own[1]

    @property
    def newly_seen(self) -> int | None:
        if len(own := self.own_seats) != 1:
            return None
        seen = self._unseen.seen(self._table.current, own[0])
        return None if seen == self._looked else seen

    @property
    def revision(self) -> int:
        seating = self._table.current.seating
        return seating.revision_for(self.own_seats) if seating.own_revisions else seating.revision

    @property
    def version(self) -> tuple[int, int]:
        """Changes whenever the table does in a way that this viewer may notice."""
        return self._table.version, self.revision

    def seat_and_next_holder(self) -> tuple[int | None, int | None]:
        """The viewer's seat, and the seat that must take the keyboard."""
        current, own = self._table.current, self.own_seats
        if len(own) < 2 or current.state is None:
            return (own[0] if own else None), None
        ours = next((seat for seat in current.people_deciding if seat in own), None)
        if current.game.has_secrets:
            if not current.deciding:
                return None, None
            if ours not in (None, self._at_keyboard):
                self._at_keyboard = None
                return None, ours
        elif ours is not None:
            self._at_keyboard = ours
        elif self._at_keyboard is None:
            self._at_keyboard = own[0]
        return self._at_keyboard, None

    def take_keyboard(self) -> None:
        if (pass_to := self.seat_and_next_holder()[1]) is not None:
            self._at_keyboard = self._last_to_take_keyboard = pass_to
            self._cached = None

    def undoing_seat(self) -> int | None:
        """The seat whose last move, or whose whole answer, this viewer can take back."""
        table, current, own = self._table, self._table.current, self.own_seats
        seating, holder = current.seating, self.seat_and_next_holder()[0]
        mover = seating.may_undo
        if current.asked:
            mover = self._last_to_take_keyboard if holder is None else holder
            # An answer stands once its time is up.
            is_late = mover is not None and table.turn_clock.left_by_seat.get(mover) == 0
            if mover is None or is_late or not current.can_withdraw(mover):
                return None
        if mover is None or mover not in own or table.status != "playing":
            return None
        # Once the next person has the keyboard, the last one's move is not theirs to take back.
        has_passed = current.game.has_secrets and holder not in (None, mover)
        return None if has_passed or seating.played_by_bot(mover) else mover

    def speakers(self) -> dict[str, str]:
        """The id of each other person who sits here or has spoken, by the name that is shown."""
        table = self._table
        seated = {it.person: it.label for it in table.current.seating.seats if it and it.person}
        names = {entry.person: entry.speaker for entry in table.chat if entry.person} | seated
        names.pop(self._person.id_at(table.code), None)
        speakers: dict[str, str] = {}
        for person, name in names.items():
            # Watching guests may share a name.
            speakers[f"{name} {len(speakers) + 1}" if name in speakers else name] = person
        return speakers

    def forget(self) -> None:
        """To be called when the viewer has changed, though the table has not."""
        self._cached = None

    def snapshot(self) -> Snapshot:
        table = self._table
        if self._cached is None or self._cached[0] != self.version:
            snapshot = None
            if state := table.current.state:
                with suppress(Refused), table.stopping_on_failure():
                    snapshot = self._with_game(state)
            self._cached = (self.version, snapshot or self._without_game()())
        return self._cached[1]

    def _without_game(self) -> partial[Snapshot]:
        """Put off, as making a snapshot costs more than finding what goes in it."""
        table, current, person = self._table, self._table.current, self._person
        seating, settings = current.seating, current.setup.settings
        seat, pass_to = self.seat_and_next_holder()
        own = None if seat is None else seating.seats[seat]
        opener = seating.seats[seating.rematch.seat] if seating.rematch else None
        offerer = next(iter(seating.accepting), opener) if seating.rematch_answers else opener
        return partial(
            Snapshot,
            code=table.code,
            game=current.game,
            options=current.setup.options,
            status=table.status,
            revision=self.revision,
            seats=self._seats(),
            watchers=table.attendance.watchers,
            spectators=table.attendance.spectators,
            seat=seat,
            feed=() if current.state else chat.merged((), self._heard()),
            problem=table.problem,
            ssh_command=table.services.ssh_command,
            link=table.services.web_url and f"{table.services.web_url}#{table.code}",
            ticket=own.ticket if own else "",
            is_host=own is not None and seating.host == own.person,
            first=seating.first,
            pass_to=pass_to,
            preferences=person.preferences,
            hints=settings.hints,
            clock=settings.clock,
            private=settings.private,
            forced=tuple(settings.forced),
            speakers={name: person.has_muted(it) for name, it in self.speakers().items()},
            rematch=offerer.label if offerer else "",
            rematch_code=seating.rematch.code if seating.rematch else "",
            game_number=settings.games_before + 1,
            moves=len(seating.moves),
            workbench=person.is_local,
            rated=settings.rated,
            rating_changes=table.rating_changes,
        )

    def _with_game(self, state: State) -> Snapshot:
        table, snapshot = self._table, self._without_game()
        seat = self.seat_and_next_holder()[0]
        current, is_playing = table.current, table.status == "playing"
        deciding, asked = (current.deciding, current.asked) if is_playing else ((), ())
        chooses = is_playing and seat in current.people_deciding
        log, written = state.log(seat), state.public_lines
        if current.stand_in_lines:
            log = marked(log, written, current.stand_in_lines)
        feed = chat.merged(log, self._heard(), written)
        own = self.own_seats
        news = self._unseen.news(current, own[0]) if len(own) == 1 else None
        return snapshot(
            view=state.view_for(seat),
            to_act=deciding[0] if deciding else None,
            deciding=deciding,
            answered=tuple([it for it in asked if it not in deciding]),
            answer=state.answer(seat) if asked and seat is not None else (),
            is_simultaneous=bool(asked),
            decision=state.decision(seat) if chooses else None,
            feed=feed,
            news_from=place_in(feed, written, news.since) if news else None,
            has_returned=bool(news and news.has_returned),
            bot_has_played=bool(news and news.bot_has_played),
            standings=current.standings,
            outcome=current.outcome,
            review=table.review,
            can_undo=self.undoing_seat() is not None,
            deadline=table.turn_clock.deadline_for(seat) if deciding else None,
        )

    def _heard(self) -> list[chat.ChatEntry]:
        return [entry for entry in self._table.chat if not self._person.has_muted(entry.person)]

    def _seats(self) -> tuple[Seat, ...]:
        table, current = self._table, self._table.current
        seating = current.seating
        facts = _SeatFacts(
            seating.seats,
            current.state.scripted_seats if current.state else (),
            {viewer.id_at(table.code) for viewer in table.viewers} | table.attendance.present,
            table.attendance.elsewhere,
            seating.stood_in,
            seating.resigned,
            seating.missed,
            seating.rematch_answers,
            series.wins(current),
        )
        # Most moves change none of them.
        if facts != self._known_seats[0]:
            held = (_seat(holder, seating, facts) for holder in facts.holders)
            self._known_seats = facts, (*held, *(Seat(it, "scripted") for it in facts.scripted))
        return self._known_seats[1]


class _SeatFacts(NamedTuple):
    """All that a snapshot's seats are made from."""

    holders: tuple[Sit | None, ...]
    scripted: tuple[str, ...]
    present: set[str]
    elsewhere: Mapping[str, Literal["lobby", "table"]]
    stood_in: frozenset[int]
    resigned: frozenset[int]
    missed: frozenset[int]
    rematch_answers: Mapping[int, bool]
    wins: Mapping[str, int]


def _seat(holder: Sit | None, seating: Seating, facts: _SeatFacts) -> Seat:
    if holder is None:
        return Seat("", "open", present=False)
    wins = facts.wins.get(series.key(seating, holder), 0)
    if holder.person is None:
        return Seat(holder.label, "bot", player=holder.name, wins=wins)
    return Seat(
        holder.label,
        "person",
        present=holder.person in facts.present,
        player=holder.name,
        guest=bool(holder.ticket),
        stand_in=holder.seat in facts.stood_in,
        resigned=holder.seat in facts.resigned,
        elsewhere=facts.elsewhere.get(holder.person, ""),
        missed=holder.seat in facts.missed,
        wins=wins,
        wants_rematch=facts.rematch_answers.get(holder.seat),
    )
