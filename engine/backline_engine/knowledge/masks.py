"""Keeps track of who knows what about the cards in secret zones.

Each such card has a serial number, and a set of cards is a bit mask of serials. KNOWN_TO_ALL and
each seat's KNOWN_TO hold the cards that they can name. POOLS holds sets of cards that were mixed:
to a seat that does not know it, a card could be any other unknown card of its pool. A sample deals
each pool afresh, so it keeps what the seat knows, such as the order of a deck's sections. BURIED
holds the cards that left the game unseen, as they are still candidates.

A value that was chosen, rolled or worked out in private comes from no pool. GUESSES holds what else
each could have been, and a sample picks among those before it deals the pools.

SHOWN holds, for each seat and last for everyone, the cards that the rules have revealed. A screen
shows such a card wherever it lies, for as long as its viewer can tell which it is.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from operator import or_
from typing import Any, NamedTuple, NoReturn

from backline_engine.runtime.faults import Unforeseeable, spend
from backline_engine.runtime.layout import (
    BURIED,
    EXPOSED,
    GUESSES,
    KNOWN_TO,
    KNOWN_TO_ALL,
    LOOKING_AHEAD,
    MOVER,
    PEEKED,
    POOLS,
    REVEALED,
    SEAT_NAMES,
    SERIAL,
    SHOWN,
    SURPRISED,
    Slots,
)


class Hidden(int):
    """A card in a secret zone. Being an int, it works wherever a card does.

    It stays a Hidden when the rules hold it under a name, so a sample can find it there too.
    """

    serial: int


@lru_cache(maxsize=8192)
def hidden(card: int, serial: int) -> Hidden:
    made = Hidden(card)
    made.serial = serial
    return made


NOTHING = -(2**31)
"""Stands for `nothing` in a secret value, as that must be a card like any other."""


def public(value: int | None) -> Hidden:
    """A secret value that anyone could work out. All of these have the serial 0."""
    return hidden(NOTHING if value is None else int(value), 0)


EVERYONE = -1
"""As a mask of seats. It takes in spectators too."""


class Guess(NamedTuple):
    serials: int
    among: tuple[int, ...]
    """The cards took different entries of these."""
    knowers: int = 0
    """The seats that knew the cards before they were mixed with others."""
    repeats: bool = False
    """Whether the cards may have taken the same entry."""


class _Veil:
    """Stands, in look-ahead, for a card that the rules hold but the player has not seen."""

    def _used(self, *others: Any) -> NoReturn:
        raise Unforeseeable

    __index__ = __int__ = __hash__ = __bool__ = __neg__ = _used
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _used
    __add__ = __sub__ = __mul__ = __floordiv__ = __mod__ = _used
    __radd__ = __rsub__ = __rmul__ = __rfloordiv__ = __rmod__ = _used


VEIL = _Veil()


def mask_of(cards: Iterable[Any]) -> int:
    mask = 0
    for card in cards:
        if type(card) is Hidden:
            mask |= 1 << card.serial
    return mask


def cards_in(value: Any) -> list[Hidden]:
    """The cards of secret zones in a value, however deep."""
    if type(value) is tuple:
        return [card for entry in value for card in cards_in(entry)]
    return [value] if type(value) is Hidden else []


def known_to(s: Slots, seat: int | None) -> int:
    """None is a spectator."""
    known: int = s[KNOWN_TO_ALL]
    return known if seat is None else known | s[KNOWN_TO + seat]


def shown_to(s: Slots, seat: int | None) -> int:
    """The cards that `seat` has before its eyes, though it cannot see into their places."""
    if not (shown := s[SHOWN]):
        return 0
    return known_to(s, seat) & int(shown[-1] | shown[-1 if seat is None else seat])


def reveal(s: Slots, cards: Sequence[Any], seat: int | None) -> None:
    show(s, cards, seat)
    shown = list(s[SHOWN] or [0] * (len(s[SEAT_NAMES]) + 1))
    shown[-1 if seat is None else seat] |= mask_of(cards)
    s[SHOWN] = tuple(shown)
    s[EXPOSED] |= REVEALED


def surprise(s: Slots) -> None:
    """The move depends on something that its player could not know."""
    if s[LOOKING_AHEAD]:
        raise Unforeseeable
    s[EXPOSED] = SURPRISED


def show(s: Slots, cards: Iterable[Any], seat: int | None) -> None:
    """Shows `cards` to one seat, or with None to everyone."""
    if not (fresh := mask_of(cards) & ~s[KNOWN_TO_ALL]):
        return
    s[PEEKED], mover = True, s[MOVER]
    if mover is not None and (seat is None or seat == mover) and fresh & ~s[KNOWN_TO + mover]:
        surprise(s)
    slot = KNOWN_TO_ALL if seat is None else KNOWN_TO + seat
    if fresh & ~s[slot]:
        s[slot] |= fresh
        s[EXPOSED] |= REVEALED


def concealed(s: Slots, cards: Sequence[int]) -> list[Hidden]:
    """`cards` as they enter a secret zone. Any that is no secret by now, all have watched."""
    first = serial = s[SERIAL]
    # Masks get longer with every card, and so slower to use.
    spend(s, len(cards) * (1 + (serial >> 12)) >> 1)
    known, made = s[KNOWN_TO_ALL], []
    for card in cards:
        if type(card) is not Hidden or known >> card.serial & 1:
            card = hidden(int(card), serial)
            serial += 1
        made.append(card)
    s[SERIAL], s[KNOWN_TO_ALL] = serial, known | (1 << serial) - (1 << first)
    return made


def guessed(
    s: Slots, values: Sequence[int], among: Iterable[int], knowers: int, seats: int
) -> tuple[Hidden, ...]:
    """`values` as cards that only the seats of the mask `knowers` can name."""
    first, among = s[SERIAL], tuple(sorted(map(int, among)))
    spend(s, (len(values) + (len(s[GUESSES]) >> 4)) * (1 + (first >> 12)) >> 1)
    s[SERIAL] = last = first + len(values)
    serials = (1 << last) - (1 << first)
    if knowers == EVERYONE or len(among) <= len(values) or among[0] == among[-1]:
        s[KNOWN_TO_ALL] |= serials
    else:
        s[GUESSES] = (*s[GUESSES], Guess(serials, among))
        for seat in range(seats):
            s[KNOWN_TO + seat] |= serials * (knowers >> seat & 1)
    return tuple([hidden(int(value), first + at) for at, value in enumerate(values)])


def blurred(s: Slots, values: Sequence[int], among: Iterable[int]) -> list[Hidden]:
    """`values` as cards that nobody can name yet, each of which could be any of `among`."""
    first = s[SERIAL]
    spend(s, (len(values) + (len(s[GUESSES]) >> 4)) * (1 + (first >> 12)) >> 1)
    s[SERIAL] = last = first + len(values)
    s[GUESSES] = (*s[GUESSES], Guess((1 << last) - (1 << first), tuple(among), repeats=True))
    return [hidden(int(value), first + at) for at, value in enumerate(values)]


def mix(s: Slots, cards: Sequence[Hidden], viewers: Sequence[int], seats: int) -> None:
    """From now on only `viewers` can tell one of `cards` from another.

    If some were unknown already, their pools merge with the new one. A seat then forgets which
    of its known cards are among these; that loses it a little, and never tells it too much.
    """
    spend(s, (len(cards) + len(s[POOLS])) * (1 + (s[SERIAL] >> 12)) >> 2)
    merged = mixed = mask_of(cards)
    unknown = ~s[KNOWN_TO_ALL]
    others = []
    for pool in s[POOLS]:
        if pool & mixed & unknown:
            merged |= pool & unknown
        elif pool & unknown:
            others.append(pool & unknown)
    s[POOLS] = (*others, merged)
    if s[GUESSES]:
        s[GUESSES] = tuple(_noting_knowers(s, mixed, seats))
    for slot in range(KNOWN_TO_ALL, KNOWN_TO + seats):
        s[slot] &= ~mixed
    for viewer in viewers:
        s[KNOWN_TO + viewer] |= mixed


def _noting_knowers(s: Slots, mixed: int, seats: int) -> Iterator[Guess]:
    """A seat that loses track of a card still knows what it was that went in."""
    spend(s, len(s[GUESSES]) >> 2)
    for guess in s[GUESSES]:
        if guess.serials & ~s[KNOWN_TO_ALL]:
            if guess.serials & mixed:
                knowing = [it for it in range(seats) if not guess.serials & ~known_to(s, it)]
                guess = guess._replace(knowers=guess.knowers | sum(1 << it for it in knowing))
            yield guess


def bury(s: Slots, cards: Iterable[Hidden]) -> None:
    pooled = reduce(or_, s[POOLS], 0) & ~s[KNOWN_TO_ALL]
    if unseen := [card for card in cards if pooled >> card.serial & 1]:
        spend(s, (len(s[BURIED]) + len(unseen)) >> 3)
        s[BURIED] = (*s[BURIED], *unseen)


def position_of(s: Slots, card: int, cards: Sequence[Any]) -> int:
    """Of identical cards, the one that is meant: that very one, or else one that all know of."""
    first = cards.index(card)
    if cards.count(card) == 1:
        return first
    copies = [at for at in range(first, len(cards)) if cards[at] == card]
    known, serials = s[KNOWN_TO_ALL], [getattr(cards[at], "serial", 0) for at in copies]
    if type(card) is Hidden and card.serial in serials:
        return copies[serials.index(card.serial)]
    return next((at for at, it in zip(copies, serials, strict=True) if known >> it & 1), first)


def value_of(card: Any) -> Any:
    """What the card of a secret value stands for. In a view, one that is not seen is None."""
    if card == NOTHING:
        return None
    return int(card) if type(card) is Hidden and not card.serial else card
