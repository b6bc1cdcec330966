"""What one seat knows of a game, and worlds that agree with it."""

import random
from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import Any

from backline_engine.chance import SeededChance
from backline_engine.knowledge.liveness import Liveness, exchanged
from backline_engine.knowledge.masks import Guess, Hidden, hidden, known_to
from backline_engine.runtime import layout as at
from backline_engine.runtime.layout import Slots

_SERIAL = attrgetter("serial")


def sample(s: Slots, liveness: Liveness, seat: int, seed: int) -> Slots:
    """A world that `seat` cannot tell from `s`. Beyond what the seat knows, only `seed` sets it."""
    layout, chance = liveness.layout, SeededChance(seed)
    # Names that are no longer needed, and scratch space, could still hold something secret.
    world = s[: layout.all_locals.start] + [None] * (layout.size_in_play - layout.all_locals.start)
    for slot in liveness.needed(s):
        world[slot] = s[slot]
    world[at.CHANCE] = chance
    world[at.HISTORY] = world[at.LOG] = world[at.TRACER] = None
    is_open = not (s[at.POOLS] or s[at.GUESSES])
    if is_open or not (dealt := _dealt_afresh(s, liveness, seat, chance)):
        return world
    for zone in layout.secret_zones:
        for slot in layout.all_slots(zone):
            if s[slot]:
                cards: Any = map(dealt.get, map(_SERIAL, s[slot]), s[slot])
                world[slot] = tuple(sorted(cards) if zone.zone == "group" else cards)
    world[at.BURIED] = tuple([dealt.get(card.serial, card) for card in s[at.BURIED]])
    if liveness.secretive:
        liveness.exchange(world, lambda card: dealt.get(card.serial, card))
    return world


def _dealt_afresh(
    s: Slots, liveness: Liveness, seat: int, chance: SeededChance
) -> dict[int, Hidden]:
    """For the serial of each card that `seat` has not seen, the card to put in its place."""
    unknown, in_order = ~known_to(s, seat), _in_order_of_place(s, liveness)
    cards = dict(zip(map(_SERIAL, in_order), in_order, strict=True))
    draw, dealt = random.Random(chance.next()).random, dict[int, Hidden]()
    for guess in s[at.GUESSES]:
        if guess.serials & unknown and not guess.knowers >> seat & 1:
            dealt |= _guessed_afresh(guess, cards, unknown, draw)
    cards |= dealt
    for pool in s[at.POOLS]:
        if pool := pool & unknown:
            serials = [serial for serial in cards if pool >> serial & 1]
            values = sorted(map(cards.__getitem__, serials))
            # Sorting by random keys takes a third of the time of `shuffle`.
            keys = [draw() for _ in serials]
            serials = [serials[at] for at in sorted(range(len(keys)), key=keys.__getitem__)]
            dealt.update(zip(serials, map(hidden, map(int, values), serials), strict=True))
    return dealt


def _guessed_afresh(
    guess: Guess, cards: dict[int, Hidden], unknown: int, draw: Callable[[], float]
) -> dict[int, Hidden]:
    last = guess.serials.bit_length()
    serials = [it for it in range(last - guess.serials.bit_count(), last) if it in cards]
    left = list(guess.among)
    for serial in serials:
        if not unknown >> serial & 1 and cards[serial] in left:
            left.remove(cards[serial])
    return {
        serial: hidden(left.pop(int(draw() * len(left))), serial)
        for serial in serials
        if unknown >> serial & 1
    }


def _in_order_of_place(s: Slots, liveness: Liveness) -> list[Hidden]:
    """Every secret card, some more than once, in an order that does not depend on their values."""
    cards = liveness.cards(s)
    for held in s[liveness.layout.secret]:
        cards += held
    return [*cards, *s[at.BURIED]]


def key(s: Slots, liveness: Liveness, seat: int) -> Hashable:
    layout, known = liveness.layout, known_to(s, seat)

    def masked(card: Hidden) -> int | None:
        return card if known >> card.serial & 1 else None

    zones: list[Any] = []
    for zone in layout.secret_zones:
        for slot in layout.all_slots(zone):
            if zone.zone == "group":
                zones += len(s[slot]), tuple([it for it in s[slot] if known >> it.serial & 1])
            else:
                zones.append(tuple([it if known >> it.serial & 1 else None for it in s[slot]]))
    held = (s[at.FRAME], *[s[slot] for slot in liveness.needed(s)])
    if liveness.secretive:
        held = exchanged(held, masked)
    return s[at.PC], s[at.YOU], s[at.TURN], s[at.TURN_SEAT], held, *zones, *s[layout.public]
