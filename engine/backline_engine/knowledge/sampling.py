"""What one seat knows of a game, and worlds that agree with it."""

import random
from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import Any

from backline_engine.chance import SeededChance
from backline_engine.knowledge.copies import hide_unseen_states
from backline_engine.knowledge.liveness import Liveness, exchanged
from backline_engine.knowledge.masks import NOTHING, Guess, Hidden, hidden, known_to, mask_of
from backline_engine.knowledge.visibility import Visibility
from backline_engine.runtime import layout as at
from backline_engine.runtime.layout import Layout, Slots

_SERIAL = attrgetter("serial")
_MOST_TRIES = 2_000


def sample(s: Slots, liveness: Liveness, visibility: Visibility, seat: int, seed: int) -> Slots:
    """A world that `seat` cannot tell from `s`. Beyond what the seat knows, only `seed` sets it."""
    chance, s = SeededChance(seed), _without_unseen_states(s, visibility, seat)
    if not liveness.layout.hides_who_knows:
        return _world(s, liveness, seat, chance)
    s, in_view = s[:], visibility.open_slots(s, seat)
    s[at.KNOWN_TO + seat] |= mask_of(card for slot in in_view for card in s[slot])
    # Whose places a seat can see tells it who is in its team, so a sample must agree with that.
    for _ in range(_MOST_TRIES):
        world = _world(s, liveness, seat, chance)
        if not visibility.is_by_team or visibility.open_slots(world, seat) == in_view:
            break
    # What the others have been shown, and even that they have, is their secret.
    for other in set(range(len(s[at.SEAT_NAMES]))) - {seat}:
        theirs = visibility.open_slots(world, other)
        world[at.KNOWN_TO + other] = mask_of(card for slot in theirs for card in world[slot])
    shown = s[at.SHOWN]
    world[at.SHOWN] = tuple([it * (who in (seat, len(shown) - 1)) for who, it in enumerate(shown)])
    return world


def _without_unseen_states(s: Slots, visibility: Visibility, seat: int) -> Slots:
    if visibility.layout.hideable_states:
        hide_unseen_states(s, s := s[:], visibility, seat)
    return s


def without_leftovers(s: Slots, liveness: Liveness, chance: SeededChance) -> Slots:
    layout = liveness.layout
    # Names that are no longer needed, and scratch space, could still hold something secret.
    world = s[: layout.all_locals.start] + [None] * (layout.size_in_play - layout.all_locals.start)
    for slot in liveness.needed(s):
        world[slot] = s[slot]
    world[at.CHANCE] = chance
    world[at.HISTORY] = world[at.LOG] = world[at.TRACER] = None
    return world


def _world(s: Slots, liveness: Liveness, seat: int, chance: SeededChance) -> Slots:
    layout, world = liveness.layout, without_leftovers(s, liveness, chance)
    is_open = not (s[at.POOLS] or s[at.GUESSES] or layout.hides_who_knows)
    if is_open or not (dealt := _dealt_afresh(s, liveness, seat, chance)):
        return world
    for zone in layout.secret_zones:
        for slot in layout.all_slots(zone):
            if s[slot]:
                cards: Any = map(dealt.get, map(_SERIAL, s[slot]), s[slot])
                world[slot] = tuple(sorted(cards) if zone.zone == "group" else cards)
    world[at.BURIED] = tuple([dealt.get(card.serial, card) for card in s[at.BURIED]])
    if liveness.secretive:
        liveness.exchange(
            world, lambda card: None if (it := dealt.get(card.serial, card)) == NOTHING else it
        )
    return world


def _dealt_afresh(
    s: Slots, liveness: Liveness, seat: int, chance: SeededChance
) -> dict[int, Hidden]:
    """For the serial of each card that `seat` has not seen, the card to put in its place."""
    unknown, in_order = ~known_to(s, seat), _in_order_of_place(s, liveness)
    cards = dict(zip(map(_SERIAL, in_order), in_order, strict=True))
    draw = random.Random(chance.next()).random
    guesses = [it for it in s[at.GUESSES] if it.serials & unknown and not it.knowers >> seat & 1]
    dealt = _guessed_afresh(s, liveness.layout, guesses, cards, unknown, draw) if guesses else {}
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
    s: Slots,
    layout: Layout,
    guesses: list[Guess],
    cards: dict[int, Hidden],
    unknown: int,
    draw: Callable[[], float],
) -> dict[int, Hidden]:
    """The draws go by where the cards lie, as the order of the guesses may be a secret."""
    choices: dict[int, tuple[list[int], bool]] = {}
    for guess in guesses:
        last, left = guess.serials.bit_length(), list(guess.among)
        for serial in range(last - guess.serials.bit_count(), last):
            if unknown >> serial & 1:
                choices[serial] = left, guess.repeats
            elif not guess.repeats and cards.get(serial) in left:
                left.remove(cards[serial])
    zones = (slot for it in layout.secret_zones if it.zone for slot in layout.all_slots(it))
    in_zones, dealt = mask_of(card for slot in zones for card in s[slot]), {}
    for serial in filter(choices.__contains__, cards):
        left, repeats = choices[serial]
        if in_zones >> serial & 1 and NOTHING in left:
            left = [it for it in left if it != NOTHING]
        picked = int(draw() * len(left))
        dealt[serial] = hidden(left[picked] if repeats else left.pop(picked), serial)
    return dealt


def _in_order_of_place(s: Slots, liveness: Liveness) -> list[Hidden]:
    """Every secret card, some more than once, in an order that does not depend on their values."""
    cards = liveness.cards(s)
    for held in s[liveness.layout.secret]:
        cards += held
    return [*cards, *s[at.BURIED]]


def key(s: Slots, liveness: Liveness, visibility: Visibility, seat: int) -> Hashable:
    s = _without_unseen_states(s, visibility, seat)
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
    if answers := s[at.ANSWERS]:
        zones += answers[seat], *(it and it.is_complete for it in answers)
    return s[at.PC], s[at.YOU], s[at.TURN], s[at.TURN_SEAT], held, *zones, *s[layout.public]
