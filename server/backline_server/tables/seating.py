"""Who may sit where, and under what label. Each function returns the entries to commit."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from secrets import compare_digest

from backline_engine.game import Game
from backline_engine.protocol import LABEL_LIMIT, Refused
from backline_server.accounts.people import Person, new_ticket, typed
from backline_server.tables.journal import (
    ChooseFirst,
    Entry,
    Rename,
    Return,
    Seating,
    Sit,
    Stop,
    Vacate,
)

# For games that suggest no labels of their own.
BOT_LABELS = ("Cog", "Rivet", "Dynamo", "Piston", "Gasket", "Widget")


def sit(ledger: Seating, game: Game, code: str, person: Person, label: str = "") -> list[Entry]:
    if ledger.problem:
        raise Refused(f"Table {code} has stopped. {ledger.problem}")
    if person.id_at(code) in ledger.barred:
        raise Refused(f"The host has removed you from table {code}.")
    if not ledger.open_seats:
        hint = " A guest returns to a seat with its ticket in place of the code."
        has_guests = any(holder and holder.ticket for holder in ledger.seats)
        message = f'Table {code} has no open seat, but "watch {code}" shows it.'
        raise Refused(message + (hint if has_guests else ""))
    seat = ledger.open_seats[0]
    if label := typed(label, "name", LABEL_LIMIT):
        _require_free(ledger, seat, label)
    elif ledger.seats_of(person.id):
        numbered = f"{game.manifest.seat_word.capitalize()} {seat + 1}"
        label = _first_free(ledger, [*game.manifest.seat_names, numbered])
    else:
        label = _first_free(ledger, [person.name])
    return [seated(seat, label, person, code)]


def seated(seat: int, label: str, person: Person, code: str) -> Sit:
    ticket = new_ticket(code) if person.is_guest else ""
    return Sit(seat, label, person.name, person.id_at(code), ticket)


def with_ticket(ledger: Seating, ticket: str) -> Sit | None:
    for holder in ledger.seats:
        if holder and holder.ticket and compare_digest(holder.ticket.encode(), ticket.encode()):
            return holder
    return None


def hand_over(ledger: Seating, giver: str, person: Person) -> list[Entry]:
    """Pass the seat of the person with the id `giver` to an account. Its ticket ends."""
    if ledger.seats_of(person.id):
        raise Refused("You already have another seat at that table.")
    holders = [holder for holder in ledger.seats if holder and holder.person == giver]
    return [Sit(holder.seat, holder.label, person.name, person.id) for holder in holders]


def come_back(ledger: Seating, seats: Sequence[int]) -> list[Entry]:
    return [Return(seat) for seat in seats if seat in ledger.stood_in]


def seat_bots(ledger: Seating, game: Game, seats: Iterable[int], level: str) -> list[Entry]:
    entries: list[Entry] = []
    for seat in seats:
        label = _first_free(ledger.after(*entries), [*game.manifest.seat_names, *BOT_LABELS])
        entries.append(Sit(seat, label, level))
    return entries


def vacate(ledger: Seating, seats: Sequence[int]) -> list[Entry]:
    require_waiting(ledger)
    entries: list[Entry] = [Vacate(seat) for seat in seats]
    if not entries:
        raise Refused("You have no seat at this table.")
    if not ledger.after(*entries).people:
        entries.append(Stop("Everyone left before the game began."))
    return entries


def remove(ledger: Seating, seat: int) -> list[Entry]:
    require_waiting(ledger)
    require_seat(ledger, seat)
    if (holder := ledger.seats[seat]) is None:
        raise Refused("That seat is open already.")
    if holder.person == ledger.host:
        raise Refused("To go yourself, give up your seat.")
    return [Vacate(seat, barred=holder.person is not None)]


def rename(ledger: Seating, seat: int, text: str) -> list[Entry]:
    label = typed(text, "name", LABEL_LIMIT)
    if not label:
        raise Refused("A name needs at least one character that can be seen.")
    _require_free(ledger, seat, label)
    return [Rename(seat, label)]


def choose_first(ledger: Seating, seat: int | None) -> list[Entry]:
    require_waiting(ledger)
    if seat is not None:
        require_seat(ledger, seat)
    return [ChooseFirst(seat)]


def require_seat(ledger: Seating, seat: int) -> None:
    if seat not in range(len(ledger.seats)):
        raise Refused(f"This table has only {len(ledger.seats)} seats.")


def require_waiting(ledger: Seating) -> None:
    if ledger.problem:
        raise Refused("This table has stopped.")
    if ledger.start:
        raise Refused("The game has already begun.")


def _require_free(ledger: Seating, seat: int, label: str) -> None:
    if label.casefold() in _labels(ledger, but=seat):
        raise Refused(f"Someone at this table is already called {label}.")


def is_free(ledger: Seating, label: str) -> bool:
    return label.casefold() not in _labels(ledger)


def _first_free(ledger: Seating, wishes: list[str]) -> str:
    numbered = (f"{wishes[-1][: LABEL_LIMIT - 3]} {n}" for n in count(2))
    taken = _labels(ledger)
    return next(label for label in chain(wishes, numbered) if label.casefold() not in taken)


def _labels(ledger: Seating, but: int | None = None) -> set[str]:
    return {holder.label.casefold() for holder in ledger.seats if holder and holder.seat != but}
