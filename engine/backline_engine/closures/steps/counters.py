"""Changes numbers and other single values, within their declared limits."""

from backline_engine.closures.expressions.compiler import ExpressionCompiler
from backline_engine.closures.expressions.formulas import as_player
from backline_engine.closures.steps.context import StepContext
from backline_engine.knowledge import masks
from backline_engine.runtime.faults import Fault, bounded, spend
from backline_engine.runtime.layout import Closure, Slots, Value
from backline_rules import limits
from backline_rules.ir import expressions as ex
from backline_rules.ir.instructions import Adjust, Assign, MarkTurn
from backline_rules.ir.types import NUMBER, TEXT, TRUTH, Per
from backline_rules.text import Text, plain, text_of

_MOST = limits.NUMBER


def assign(instruction: Assign, context: StepContext) -> Closure:
    evaluator, target, after = context.evaluator, instruction.target, context.after
    value = evaluator.compile(instruction.value)
    if target not in context.liveness.secretive and context.liveness.may_be_secret(
        instruction.value
    ):
        plainly = bool if instruction.value.type == TRUTH else int
        # Acting as a player shows nobody who it is, unless it is for a turn.
        is_seen = not instruction.until or isinstance(
            context.liveness.graph.code[context.at + 1], MarkTurn
        )
        value = _made_plain(value, plainly, is_seen=is_seen)
    if target.type == NUMBER or (isinstance(target, ex.Read) and target.variable.type == NUMBER):
        value = within_limits(target, instruction.value, value, evaluator)

    if isinstance(target, ex.Local):
        slot = evaluator.layout.slot(target)

        def set_local(s: Slots) -> int:
            s[slot] = value(s)
            return after

        return set_local
    address = evaluator.address(target)
    if isinstance(target.type, Per):
        width = target.type.size

        def set_every_key(s: Slots) -> int:
            first = address(s)
            s[first : first + width] = [value(s)] * width
            if width > 16:
                spend(s, width >> 4)
            return after

        return set_every_key
    if found := evaluator.direct_slot(target):
        base, index = found

        def set_direct(s: Slots) -> int:
            s[base + s[index]] = value(s)
            return after

        return set_direct

    def set_anywhere(s: Slots) -> int:
        s[address(s)] = value(s)
        return after

    return set_anywhere


def _made_plain(card: Value, plainly: type[int], *, is_seen: bool) -> Value:
    def run(s: Slots) -> int | None:
        shown = card(s)
        masks.show(s, [shown] if is_seen else [], None)
        return None if shown is None else plainly(shown)

    return run


def within_limits(
    counter: ex.Local | ex.Read, given: ex.Expr, value: Value, evaluator: ExpressionCompiler
) -> Value:
    is_fixed = isinstance(simple := evaluator.simplified(given), ex.Const)
    if isinstance(counter, ex.Local):
        is_checked = isinstance(simple, ex.Local | ex.Const | ex.Read | ex.Printed)
        return value if is_checked else lambda s: bounded(value(s))
    variable, high = counter.variable, high_of(counter, evaluator)

    def checked(s: Slots) -> int:
        number = bounded(value(s))
        if high and variable.extra_is_lost:
            number = min(number, high(s))
        if (high and number > high(s)) or (variable.low is not None and number < variable.low):
            raise Fault(f"{number} is outside the limits of {variable.name}")
        return number

    is_cleared = is_fixed and not high and getattr(simple, "value", None) == variable.initial
    return value if is_cleared else checked


def high_of(counter: ex.Read, evaluator: ExpressionCompiler) -> Value | None:
    """A player's upper limit may be a formula, and it is worked out for that player."""
    variable = counter.variable
    if variable.high is None:
        return None
    high = evaluator.compile(variable.high)
    if counter.owner and counter.owner is not ex.YOU and variable.owner == "player":
        return as_player(evaluator.compile(counter.owner), high)
    return high


def adjust(instruction: Adjust, context: StepContext) -> Closure:
    evaluator, counter, after, refused = (
        context.evaluator,
        instruction.counter,
        context.after,
        context.refused,
    )
    amount, sign = evaluator.compile(instruction.amount), 1 if instruction.how == "gain" else -1
    if isinstance(counter, ex.Local):
        local = evaluator.layout.slot(counter)

        def change_local(s: Slots) -> int:
            s[local] = bounded(s[local] + sign * amount(s))
            return after

        return change_local

    variable, address = counter.variable, evaluator.address(counter)
    if instruction.how == "pay":
        floor = variable.low or 0

        def pay(s: Slots) -> int:
            slot, price = address(s), amount(s)
            if price > 0:
                if (left := s[slot] - price) < floor:
                    return refused
                s[slot] = left
            return after

        return pay

    low, high, extra_is_lost = variable.low, high_of(counter, evaluator), variable.extra_is_lost

    def change(s: Slots) -> int:
        held = s[slot := address(s)]
        number = held + sign * amount(s)
        if number > held:
            if high and number > (most := high(s)):
                if not extra_is_lost:
                    return refused
                number = max(held, most)
        elif low is not None and number < low:
            number = low
        s[slot] = number if -_MOST <= number <= _MOST else bounded(number)
        return after

    return change


def reason_against(instruction: Adjust, evaluator: ExpressionCompiler) -> Value:
    counter = instruction.counter
    assert isinstance(counter, ex.Read)
    phrase, high = counter.variable.shown_as, high_of(counter, evaluator)
    held, price = evaluator.compile(counter), evaluator.compile(instruction.amount)
    key = evaluator.compile(ex.Shown(TEXT, counter.key) if counter.key else ex.Const(TEXT, ()))
    holder = "you have" if counter.owner is ex.YOU else "there is"

    def reason(s: Slots) -> Text:
        def worded(number: Value | None) -> str:
            assert phrase and number
            return phrase.filled({"n": str(int(number(s))), "key": plain(key(s))})

        if instruction.how == "pay":
            # A sign such as $ is repeated, but a word is not.
            has = str(int(held(s))) if " " in worded(held) else worded(held)
            return text_of(f"needs {worded(price)}, {holder} {has}")
        return text_of(f"the most you can have is {worded(high)}")

    return reason
