"""Rolls and shuffles, and the record that keeps their outcomes."""

from backline_engine.closures.steps.context import StepContext
from backline_engine.closures.steps.zones import Zone
from backline_engine.knowledge import masks
from backline_engine.playback import note_step
from backline_engine.runtime.faults import Fault, check_length, spend
from backline_engine.runtime.layout import CHANCE, Closure, Slots
from backline_engine.runtime.naming import namer
from backline_rules.ir.instructions import Roll, Shuffle
from backline_rules.ir.walk import entry_type


def shuffle(instruction: Shuffle, context: StepContext) -> Closure:
    zone, after = Zone(instruction.pile, context.evaluator), context.after
    detach = context.secrets.detacher()

    def run(s: Slots) -> int:
        masks.surprise(s)
        slot = zone.address(s)
        spend(s, 2 * len(s[slot]))
        cards = tuple(s[CHANCE].shuffle(s[slot], zone.name))
        note_step(s, (zone.name, cards))
        if zone.secret:
            if detach:
                detach(s, cards)
            masks.mix(s, cards, zone.viewers(s, slot), zone.seats)
        s[slot] = zone.arranged(s, cards)
        return after

    return run


def roll(instruction: Roll, context: StepContext) -> Closure:
    evaluator, after = context.evaluator, context.after
    slot, die = evaluator.layout.slot(instruction.result), evaluator.compile(instruction.faces)
    times = evaluator.compile(instruction.times) if instruction.times else None
    name = namer(entry_type(instruction.result.type))

    hider, among = context.hider, None
    if is_private := instruction.result in hider.privacy.locals:
        among = (
            None
            if hider.privacy.is_public(instruction.faces)
            else hider.candidates(instruction.result)
        )

    def run(s: Slots) -> int:
        masks.surprise(s)
        faces, count = die(s), max(0, times(s)) if times else 1
        if count > 8 or len(faces) > 8:
            check_length(s, count)
            spend(s, 2 * count + (len(faces) >> 3))
        if not faces or None in faces:
            raise Fault("there is nothing to roll")
        rolled = hider.detached(s, s[CHANCE].roll(faces, count, name))
        note_step(s, (name, rolled))
        if is_private and not masks.mask_of(rolled):
            rolled = [hider.guessed(s, [it], among(s) if among else faces, 0)[0] for it in rolled]
        s[slot] = tuple(rolled) if times else rolled[0]
        return after

    return run
