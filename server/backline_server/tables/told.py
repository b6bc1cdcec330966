"""What a change at a table tells its players, wherever they are."""

from collections.abc import Container, Iterator

from backline_server.tables.journal import Miss, Move, Rematch, RematchAnswer, Sit, StandIn
from backline_server.tables.messages import Told
from backline_server.tables.table_state import Change, TableState
from backline_server.user_text import short_title


def told(before: TableState, change: Change, present: Container[str]) -> Iterator[Told]:
    """The people who are `present` see a rematch's news on the table itself."""
    if all(isinstance(it, Move) for it in change.entries):
        return
    seating, code = change.after.seating, before.setup.code
    game = short_title(before.game.name)
    where = f"{game} at {code}"

    def to_own(seat: int, text: str) -> Iterator[Told]:
        if (holder := seating.seats[seat]) and holder.person:
            yield Told(holder.person, "", text, code)

    def to_absent(seat: int, whom: list[Sit], words: str, leads_to: str) -> Iterator[Told]:
        if (sender := seating.seats[seat]) and sender.person:
            for person in {it.person for it in whom if it.person} - {sender.person}:
                if person not in present:
                    yield Told(person, sender.person, f"{sender.label} {words}", leads_to)

    players = [holder for holder in seating.seats if holder]
    for entry in change.entries:
        match entry:
            case Miss(seat):
                yield from to_own(seat, f"Out of time in {where}: a bot plays one turn.")
            case StandIn(seat, "clock") if seat in seating.resigned:
                yield from to_own(seat, f"Out of time in {where}: you are placed last.")
            case StandIn(seat, "clock"):
                yield from to_own(seat, f"Out of time in {where}: a bot has your seat.")
            case StandIn(seat, "host"):
                yield from to_own(seat, f"The host has a bot play for you in {where}.")
            case RematchAnswer(seat, True) if not before.seating.accepting:
                yield from to_absent(seat, players, f"offers a rematch of {where}.", code)
            case RematchAnswer(seat, False):
                words = f"declines a rematch of {where}."
                yield from to_absent(seat, seating.accepting, words, code)
            case Rematch(seat, following):
                words = f"opens the rematch of {game}, at {following}."
                yield from to_absent(seat, seating.accepting, words, following)
