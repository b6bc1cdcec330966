"""Moves cards between piles and groups."""

from collections.abc import Callable
from typing import Any

from backline_engine.closures.expressions.compiler import ExpressionCompiler
from backline_engine.closures.steps.context import StepContext
from backline_engine.closures.steps.counters import high_of
from backline_engine.knowledge import masks
from backline_engine.knowledge.masks import Hidden
from backline_engine.knowledge.secret_store import Store
from backline_engine.runtime.faults import Fault, check_length, spend
from backline_engine.runtime.layout import KNOWN_TO, MOVER, Closure, Slots, Value
from backline_engine.runtime.naming import namer
from backline_rules.ir.expressions import Read
from backline_rules.ir.instructions import Assign, Transfer
from backline_rules.ir.types import NUMBER, Per
from backline_rules.ir.walk import entry_type

Cards = tuple[Any, ...]
Split = Callable[[Slots, Cards], tuple[Cards, Cards]]
"""Parts what a zone holds into the cards that leave and those that stay."""

_SHORT = 8


class Zone:
    """A pile, a group or, as the target of a deal, a place for one card."""

    def __init__(self, read: Read, evaluator: ExpressionCompiler) -> None:
        self.variable = variable = read.variable
        self.secret = variable.secret
        self.address = evaluator.address(read)
        self.name = namer(entry_type(variable.type))
        self.seats = evaluator.layout.seats
        self.viewers = evaluator.visibility.viewers(variable)
        self.look = evaluator.visibility.looking(variable)

    def is_overfilled_by(self, count: int) -> bool:
        return self.variable.capacity is not None and count > self.variable.capacity

    def admitted(self, s: Slots, slot: int, cards: Cards) -> Cards:
        """`cards` as this zone holds them, once those who can see it have seen them."""
        if not self.secret:
            masks.show(s, cards, None)
            # int() also refuses `nothing`, which no zone may hold.
            return tuple(map(int, cards))
        for viewer in self.viewers(s, slot):
            masks.show(s, cards, viewer)
        return tuple(masks.concealed(s, cards))

    def arranged(self, s: Slots, cards: Cards) -> Cards:
        check_length(s, len(cards))
        if self.variable.zone == "group":
            # One order for all, or the order would tell when and whence each card came.
            return tuple(sorted(cards))
        if self.secret and self.variable.top_face_up:
            masks.show(s, cards[:1], None)
        return cards


def fill(instruction: Assign, context: StepContext) -> Closure:
    """`set` or `clear` for a zone."""
    target, after, refused = instruction.target, context.after, context.refused
    assert isinstance(target, Read)
    zone, value = Zone(target, context.evaluator), context.evaluator.compile(instruction.value)
    address, width = zone.address, target.type.size if isinstance(target.type, Per) else 1
    hide = context.hider.entering(context.at)

    def run(s: Slots) -> int:
        first, cards = address(s), value(s)
        if hide:
            cards = hide(s, cards, masks.mask_of(s[first]))
        if cards:
            if zone.is_overfilled_by(len(cards)):
                return refused
            cards = zone.arranged(s, zone.admitted(s, first, cards))
        if zone.secret:
            kept, held = masks.mask_of(cards), masks.cards_in(tuple(s[first : first + width]))
            masks.bury(s, [card for card in held if not kept >> card.serial & 1])
        if width == 1:
            s[first] = cards
        else:
            spend(s, width >> 4)
            s[first : first + width] = [cards] * width
        return after

    return run


def transfer(instruction: Transfer, context: StepContext) -> Closure:
    evaluator = context.evaluator
    source = Zone(instruction.source, evaluator) if instruction.source else None
    target = Zone(instruction.target, evaluator) if instruction.target else None
    what = evaluator.compile(instruction.what) if instruction.what else None
    split, on_top = _splitter(instruction.how, what, source), instruction.on_top
    if target and (target.secret or not target.variable.zone):
        return _move(split, source, target, instruction, context)
    if source and not source.secret:
        return _move_openly(split, source, target, on_top, context)
    if source and target and not source.variable.top_face_up:
        return _move_openly(
            _turning_up(split, source, instruction), source, target, on_top, context
        )
    if source or (instruction.what and context.liveness.may_be_secret(instruction.what)):
        return _move(split, source, target, instruction, context)
    assert target and what
    return _add_openly(what, target, on_top, context)


def _splitter(how: str, what: Value | None, source: Zone | None) -> Split:
    if what is None:
        return lambda s, held: (held, ())
    if source is None:
        return lambda s, held: (what(s), ())
    if how == "top":
        return lambda s, held: (held[: (count := max(0, what(s)))], held[count:])
    if how == "entry":

        def take_entry(s: Slots, held: Cards) -> tuple[Cards, Cards]:
            if not 0 < (number := what(s)) <= len(held):
                raise Fault(f"{source.variable.name} holds {len(held)}, so has no entry {number}")
            return held[number - 1 : number], held[: number - 1] + held[number:]

        return take_entry

    def pick_out(s: Slots, held: Cards) -> tuple[Cards, Cards]:
        wanted = what(s)
        if len(wanted) == 1 and len(held) <= _SHORT and (card := wanted[0]) in held:
            at = held.index(card)
            if not source.secret or held[at] is card:
                return held[at : at + 1], held[:at] + held[at + 1 :]
        rest, taken = list(held), []
        if len(held) > _SHORT:
            spend(s, len(held) * len(wanted) >> 4)
        for card in wanted:
            if card not in rest:
                # A table stops with this message, so it must not name a secret card.
                is_secret = source.secret or type(card) is Hidden
                named = "that card" if is_secret else source.name(card)
                raise Fault(f"{named} is not in {source.variable.name}")
            at = rest.index(card)
            if source.secret and rest[at] is not card:
                at = masks.position_of(s, card, rest)
            taken.append(rest.pop(at))
        return tuple(taken), tuple(rest)

    return pick_out


def _turning_up(split: Split, source: Zone, instruction: Transfer) -> Split:
    """For cards that go from a secret zone into the open."""
    is_picked, address = instruction.how == "these", source.address

    def run(s: Slots, held: Cards) -> tuple[Cards, Cards]:
        if is_picked and held:
            source.look(s, address(s))
        taken, rest = split(s, held)
        if taken:
            masks.show(s, taken, None)
            taken = tuple(map(int, taken))
        return taken, rest

    return run


def _add_openly(what: Value, target: Zone, on_top: bool, context: StepContext) -> Closure:
    address, is_group = target.address, target.variable.zone == "group"
    capacity, after, refused = target.variable.capacity, context.after, context.refused

    def run(s: Slots) -> int:
        cards, slot = what(s), address(s)
        if None in cards:
            raise TypeError
        cards = cards + s[slot] if on_top else s[slot] + cards
        if capacity is not None and len(cards) > capacity:
            return refused
        if len(cards) > _SHORT:
            check_length(s, len(cards))
        s[slot] = tuple(sorted(cards)) if is_group else cards
        return after

    return run


def _move_openly(
    split: Split, source: Zone, target: Zone | None, on_top: bool, context: StepContext
) -> Closure:
    source_address, after, refused = source.address, context.after, context.refused

    def remove(s: Slots) -> int:
        slot = source_address(s)
        s[slot] = split(s, s[slot])[1]
        return after

    if target is None:
        return remove
    address, is_group = target.address, target.variable.zone == "group"
    capacity = target.variable.capacity

    def move(s: Slots) -> int:
        from_slot, to_slot = source_address(s), address(s)
        taken, rest = split(s, s[from_slot])
        there = rest if to_slot == from_slot else s[to_slot]
        cards = taken + there if on_top else there + taken
        if capacity is not None and len(cards) > capacity:
            return refused
        if len(cards) + len(rest) > _SHORT:
            check_length(s, max(len(cards), len(rest)))
        s[from_slot] = rest
        s[to_slot] = tuple(sorted(cards)) if is_group else cards
        return after

    return move


def _move(
    split: Split,
    source: Zone | None,
    target: Zone | None,
    instruction: Transfer,
    context: StepContext,
) -> Closure:
    """Any transfer at all. It writes to no zone until look-ahead has had its chance to stop."""
    on_top, after, refused = instruction.on_top, context.after, context.refused
    from_secret = bool(source and source.secret)
    is_picked = from_secret and instruction.how in ("these", "entry")
    what = instruction.what if from_secret and instruction.how == "these" else None
    is_named = what is not None and not context.liveness.may_be_secret(what)
    to_secret = bool(target and target.secret)
    into_place = bool(target and not target.variable.zone)
    put = _placing(instruction.target, context) if instruction.target and into_place else None
    hide = None if put else context.hider.entering(context.at)
    is_private_pick = context.at in context.hider.privacy.picks

    def run(s: Slots) -> int:
        from_slot = source.address(s) if source else -1
        to_slot = target.address(s) if target else -1
        held = s[from_slot] if source else ()
        if source and what and held:
            source.look(s, from_slot)
        taken, rest = split(s, held)
        if not (taken or into_place):
            return after
        there = () if into_place or not target else rest if to_slot == from_slot else s[to_slot]
        if target and target.is_overfilled_by(len(there) + len(taken)):
            return refused
        if source and is_private_pick:
            _lose_track(s, source, held)
        if source and is_named and not is_private_pick and source.variable.is_seen_by_nobody:
            # No player picked these out, so the rules say which they are.
            masks.show(s, taken, None)
        elif source and is_picked and (to_secret or not target):
            _leave_unseen(s, source, from_slot, taken, is_for_good=not target)
        if put and to_secret:
            pass
        elif target and from_secret and to_secret:
            for viewer in target.viewers(s, to_slot):
                masks.show(s, taken, viewer)
        elif target:
            taken = target.admitted(s, to_slot, hide(s, taken, 0) if hide else taken)
        if source and source.variable.top_face_up and to_slot != from_slot:
            rest = source.arranged(s, rest)
        if put:
            put(s, to_slot, taken[0] if taken else None)
        elif target:
            s[to_slot] = target.arranged(s, taken + there if on_top else there + taken)
        if source and to_slot != from_slot:
            check_length(s, len(rest))
            s[from_slot] = rest
        return after

    return run


def _placing(place: Read, context: StepContext) -> Store:
    """Puts a card that was dealt into a single value. With none, a number starts again."""
    variable, put = place.variable, list.__setitem__
    store = context.secrets.store(context.at, variable) if variable.secret else put
    if variable.type != NUMBER:
        return store
    high = high_of(place, context.evaluator)

    def store_number(s: Slots, slot: int, card: Any) -> None:
        number = variable.initial if card is None else card
        if (variable.low is not None and number < variable.low) or (high and number > high(s)):
            raise Fault(f"the number dealt is outside the limits of {variable.name}")
        store(s, slot, number)

    return store_number


def _leave_unseen(s: Slots, source: Zone, slot: int, taken: Cards, *, is_for_good: bool) -> None:
    """Others see cards go from a hand, but not which: they lose track of any that they knew."""
    if (viewers := source.viewers(s, slot)) and len(taken) < len(s[slot]):
        masks.mix(s, s[slot], viewers, source.seats)
    if is_for_good:
        masks.bury(s, taken)


def _lose_track(s: Slots, source: Zone, cards: Cards) -> None:
    """Those who knew where some of `cards` lay do not see which of them is being taken."""
    mover, mask = s[MOVER], masks.mask_of(cards)
    others = (None, *(seat for seat in range(source.seats) if seat != mover))
    if any(mask & masks.known_to(s, seat) for seat in others):
        kept = 0 if mover is None else mask & masks.known_to(s, mover)
        masks.mix(s, cards, (), source.seats)
        if kept:
            s[KNOWN_TO + mover] |= kept
