"""Changes secret values, and reveals secrets of any kind."""

from backline_engine.closures.steps.context import StepContext
from backline_engine.closures.steps.counters import high_of, within_limits
from backline_engine.knowledge import masks
from backline_engine.runtime.faults import bounded, spend
from backline_engine.runtime.layout import Closure, Slots, Value
from backline_rules.ir.expressions import Read
from backline_rules.ir.instructions import Adjust, Assign, Reveal
from backline_rules.ir.types import NUMBER, Per
from backline_rules.ir.walk import may_refuse, variables_in


def assign(instruction: Assign, context: StepContext) -> Closure:
    target, evaluator, after = instruction.target, context.evaluator, context.after
    assert isinstance(target, Read)
    value, address = evaluator.compile(instruction.value), evaluator.address(target)
    if target.variable.type == NUMBER:
        value = within_limits(target, instruction.value, value, evaluator)
    store, width = context.secrets.store(context.at, target.variable), _width(target)

    def run(s: Slots) -> int:
        first, given = address(s), value(s)
        spend(s, width)
        for slot in range(first, first + width):
            store(s, slot, given)
        return after

    return run


def adjust(instruction: Adjust, context: StepContext) -> Closure:
    counter, evaluator = instruction.counter, context.evaluator
    assert isinstance(counter, Read)
    variable, how, can_refuse = counter.variable, instruction.how, may_refuse(instruction)
    amount, address = evaluator.compile(instruction.amount), evaluator.address(counter)
    high, look = high_of(counter, evaluator), evaluator.visibility.looking(variable)
    low = (variable.low or 0) if how == "pay" else variable.low
    store = context.secrets.store(context.at, variable, builds_on_old=True)

    def run(s: Slots) -> int:
        slot, change = address(s), amount(s)
        if can_refuse:
            look(s, slot)
        (held,) = s[slot]
        number = held + (change if how == "gain" else -max(change, 0) if how == "pay" else -change)
        if number > held and high and number > (most := high(s)):
            if not variable.extra_is_lost:
                return context.refused
            number = max(held, most)
        elif number < held and low is not None and number < low:
            if how == "pay":
                return context.refused
            number = low
        store(s, slot, bounded(number))
        return context.after

    return run


def reveal(instruction: Reveal, context: StepContext) -> Closure:
    evaluator, what, after = context.evaluator, instruction.what, context.after
    seats: Value = evaluator.compile(instruction.to) if instruction.to else lambda s: (None,)
    value, secrets = evaluator.compile(what), [it for it in variables_in(what) if it.secret]
    detach = context.secrets.detacher() if secrets and all(it.zone for it in secrets) else None
    if isinstance(what, Read) and what.variable.is_secret_value:
        address, width = evaluator.address(what), _width(what)

        def value(s: Slots) -> tuple[masks.Hidden, ...]:
            slots = range(first := address(s), first + width)
            for slot in slots:
                # A value that anyone could work out has no serial of its own to be shown by.
                if not s[slot][0].serial:
                    s[slot] = tuple(masks.concealed(s, s[slot]))
            return tuple([s[slot][0] for slot in slots])

    def run(s: Slots) -> int:
        cards = masks.cards_in(value(s))
        if detach:
            detach(s, cards)
        for seat in seats(s):
            spend(s, 1 + (len(cards) >> 2))
            masks.reveal(s, cards, int(seat) if instruction.to else None)
        return after

    return run


def _width(place: Read) -> int:
    return place.type.size if isinstance(place.type, Per) else 1
