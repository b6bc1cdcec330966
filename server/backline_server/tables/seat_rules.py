"""Who may sit where, and under what label. Each function returns the entries to commit."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from secrets import compare_digest

from backline_engine.game import Game
from backline_engine.protocol import LABEL_LIMIT, Refused
from backline_server.accounts.person import HOW_TO_HAVE_AN_ACCOUNT, Person
from backline_server.codes import new_secret
from backline_server.tables.journal import (
    ChooseFirst,
    Entry,
    RematchAnswer,
    Rename,
    Return,
    Sit,
    Stop,
    Vacate,
)
from backline_server.tables.seating import Seating
from backline_server.user_text import typed, typed_name

# For games that suggest no labels of their own.
BOT_LABELS = ("Cog", "Rivet", "Dynamo", "Piston", "Gasket", "Widget")


def sit(seating: Seating, game: Game, code: str, person: Person, label: str = "") -> list[Entry]:
    if seating.problem:
        raise Refused(f"Table {code} has stopped. {seating.problem}")
    if person.id_at(code) in seating.barred:
        raise Refused(f"The host has removed you from table {code}.")
    if not seating.open_seats:
        hint = " A guest returns to a seat with its ticket in place of the code."
        has_guests = any(holder and holder.ticket for holder in seating.seats)
        message = f'Table {code} has no open seat, but "watch {code}" shows it.'
        raise Refused(message + (hint if has_guests else ""))
    seat = seating.open_seats[0]
    if label := typed(label, "name", LABEL_LIMIT):
        _require_free(seating, seat, label)
    elif seating.seats_of(person.id):
        numbered = f"{game.manifest.seat_word.capitalize()} {seat + 1}"
        label = _first_free(seating, [*game.manifest.seat_names, numbered])
    else:
        label = _first_free(seating, [person.name])
    return [seated(seat, label, person, code)]


def seated(seat: int, label: str, person: Person, code: str) -> Sit:
    ticket = new_ticket(code) if person.is_guest else ""
    return Sit(seat, label, person.name, person.id_at(code), ticket)


def new_ticket(code: str) -> str:
    return f"{code}-{new_secret(8)}"


def with_ticket(seating: Seating, ticket: str) -> Sit | None:
    for holder in seating.seats:
        if holder and holder.ticket and compare_digest(holder.ticket.encode(), ticket.encode()):
            return holder
    return None


def transfer_seats(seating: Seating, giver: str, person: Person) -> list[Entry]:
    """Pass the seat of the person with the id `giver` to an account. Its ticket ends."""
    if seating.seats_of(person.id):
        raise Refused("You already have another seat at that table.")
    holders = [holder for holder in seating.seats if holder and holder.person == giver]
    return [Sit(holder.seat, holder.label, person.name, person.id) for holder in holders]


def come_back(seating: Seating, seats: Sequence[int]) -> list[Entry]:
    return [Return(seat) for seat in seats if seat in seating.stood_in]


def seat_bots(seating: Seating, game: Game, seats: Iterable[int], level: str) -> list[Entry]:
    entries: list[Entry] = []
    for seat in seats:
        label = _first_free(seating.after(*entries), [*game.manifest.seat_names, *BOT_LABELS])
        entries.append(Sit(seat, label, level))
    return entries


def vacate(seating: Seating, seats: Sequence[int]) -> list[Entry]:
    require_waiting(seating)
    entries: list[Entry] = [Vacate(seat) for seat in seats]
    if not entries:
        raise Refused("You have no seat at this table.")
    if not seating.after(*entries).people:
        entries.append(Stop("Everyone left before the game began."))
    return entries


def remove(seating: Seating, seat: int) -> list[Entry]:
    require_waiting(seating)
    require_seat(seating, seat)
    if (holder := seating.seats[seat]) is None:
        raise Refused("That seat is open already.")
    if holder.person == seating.host:
        raise Refused("To go yourself, give up your seat.")
    return [Vacate(seat, barred=holder.person is not None)]


def rename(seating: Seating, seat: int, text: str) -> list[Entry]:
    label = typed_name(text)
    _require_free(seating, seat, label)
    return [Rename(seat, label)]


def choose_first(seating: Seating, seat: int | None) -> list[Entry]:
    require_waiting(seating)
    if seat is not None:
        require_seat(seating, seat)
    return [ChooseFirst(seat)]


def answer_rematch(seating: Seating, seats: Sequence[int], accepts: bool) -> list[Entry]:
    if seating.rematch:
        raise Refused(f"The rematch has opened already, at table {seating.rematch.code}.")
    answers = seating.rematch_answers
    return [RematchAnswer(seat, accepts) for seat in seats if answers.get(seat) != accepts]


def require_account(person: Person) -> None:
    """For a seat at a rated table."""
    if person.is_guest:
        raise Refused(f"A rated table is for accounts only. {HOW_TO_HAVE_AN_ACCOUNT}")
    if person.is_local:
        raise Refused("Local play is not rated, as it can look at every hidden card.")


def require_seat(seating: Seating, seat: int) -> None:
    if seat not in range(len(seating.seats)):
        raise Refused(f"This table has only {len(seating.seats)} seats.")


def require_waiting(seating: Seating) -> None:
    if seating.problem:
        raise Refused("This table has stopped.")
    if seating.start:
        raise Refused("The game has already begun.")


def _require_free(seating: Seating, seat: int, label: str) -> None:
    if label.casefold() in _labels(seating, but=seat):
        raise Refused(f"Someone at this table is already called {label}.")


def is_free(seating: Seating, label: str) -> bool:
    return label.casefold() not in _labels(seating)


def _first_free(seating: Seating, wanted: list[str]) -> str:
    numbered = (f"{wanted[-1][: LABEL_LIMIT - 3]} {n}" for n in count(2))
    taken = _labels(seating)
    return next(label for label in chain(wanted, numbered) if label.casefold() not in taken)


def _labels(seating: Seating, but: int | None = None) -> set[str]:
    return {holder.label.casefold() for holder in seating.seats if holder and holder.seat != but}
