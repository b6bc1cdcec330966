"""Steps that decide where play goes next."""

from collections.abc import Callable, Sequence

from backline_engine.analysis.risk import AS_CALLER, MAY_FAIL
from backline_engine.closures.expressions.compiler import ExpressionCompiler
from backline_engine.messages import Ending
from backline_engine.runtime.faults import Fault, out_of_fuel
from backline_engine.runtime.layout import (
    ANSWERS,
    CALLER,
    DEPTH,
    ENDING,
    FRAME,
    FUEL,
    GATHERING,
    HALTED,
    LOOKING_AHEAD,
    MAY_FAIL_AFTER,
    OVER,
    PC,
    RETURN_TO,
    SAVED_LOCALS,
    TURN,
    TURN_SEAT,
    WAITING,
    YOU,
    Closure,
    Slots,
    Value,
)
from backline_rules.ir.instructions import EndGame
from backline_rules.limits import CALL_DEPTH


def loop(cost: int, start: int) -> Closure:
    def run(s: Slots) -> int:
        s[FUEL] = left = s[FUEL] - cost
        if left < 0:
            out_of_fuel()
        return start

    return run


def next_entry(each: int, values: int, position: int, cost: int, after: int, done: int) -> Closure:
    def run(s: Slots) -> int:
        at, entries = s[position], s[values]
        if at == len(entries):
            return done
        s[each], s[position] = entries[at], at + 1
        s[FUEL] = left = s[FUEL] - cost
        if left < 0:
            out_of_fuel()
        return after

    return run


def call(
    arguments: Sequence[Value],
    own: slice,
    *,
    is_reentrant: bool,
    cost: int,
    entry: int,
    return_to: int,
    risk_there: int,
) -> Closure:
    """`own` are the slots of the callee's locals, which begin with its parameters."""
    first, count = own.start, len(arguments)
    only = arguments[0] if count == 1 else None
    will_risk, may_risk = risk_there == MAY_FAIL, risk_there == AS_CALLER

    def run(s: Slots) -> int:
        below = s[FRAME]
        if (depth := below[DEPTH] + 1) > CALL_DEPTH:
            raise Fault(f"procedures, effects or triggers ran one another {CALL_DEPTH} deep")
        s[FUEL] = left = s[FUEL] - cost
        if left < 0:
            out_of_fuel()
        earlier = tuple(s[own]) if is_reentrant else ()
        if only:
            s[first] = only(s)
        elif count == 2:
            s[first], s[first + 1] = arguments[0](s), arguments[1](s)
        elif count:
            s[first : first + count] = [argument(s) for argument in arguments]
        s[FRAME] = (
            return_to,
            earlier,
            below,
            depth,
            will_risk or (may_risk and below[MAY_FAIL_AFTER]),
        )
        return entry

    return run


def tail_call(arguments: Sequence[Value], slot: int, cost: int, entry: int) -> Closure:
    """A call that is its routine's last act needs no frame: the callee returns in its stead."""
    only = arguments[0] if arguments else None

    def run(s: Slots) -> int:
        s[FUEL] = left = s[FUEL] - cost
        if left < 0:
            out_of_fuel()
        if only:
            s[slot] = only(s)
        return entry

    return run


def go_back_if_risky(s: Slots) -> int:
    frame = s[FRAME]
    s[FRAME] = frame[CALLER]
    return frame[RETURN_TO] if frame[MAY_FAIL_AFTER] else HALTED


def go_back(own: slice | None) -> Closure:
    """`own` are the locals to put back, for a routine that may have been running already."""

    def run(s: Slots) -> int:
        frame = s[FRAME]
        s[FRAME] = frame[CALLER]
        if own:
            s[own] = frame[SAVED_LOCALS]
        return frame[RETURN_TO]  # type: ignore[no-any-return]

    return run


def mark_turn(begins: bool, after: int) -> Closure:
    def run(s: Slots) -> int:
        if s[LOOKING_AHEAD]:
            return HALTED
        if begins:
            s[TURN] += 1
            s[TURN_SEAT] = int(s[YOU])
        else:
            s[TURN_SEAT] = None
        return after

    return run


def wait(at: int, on_arrival: Callable[[Slots], None] | None) -> Closure:
    def run(s: Slots) -> int:
        if s[YOU] is None:
            raise Fault('no player is acting; put this choice inside "turn of …:" or "as …:"')
        s[PC] = at
        if on_arrival:
            on_arrival(s)
        return WAITING

    return run


def gather(at: int) -> Closure:
    def run(s: Slots) -> int:
        if s[LOOKING_AHEAD]:
            return HALTED
        s[PC] = at
        return GATHERING

    return run


def end_answer(after: int) -> Closure:
    def run(s: Slots) -> int:
        if s[LOOKING_AHEAD]:
            return HALTED
        left = [None if seat == s[YOU] else it for seat, it in enumerate(s[ANSWERS])]
        s[ANSWERS] = tuple(left) if any(left) else ()
        return after

    return run


def end_game(instruction: EndGame, evaluator: ExpressionCompiler) -> Closure:
    whose, reason = (it and evaluator.compile(it) for it in (instruction.whose, instruction.reason))

    def run(s: Slots) -> int:
        if s[LOOKING_AHEAD]:
            return HALTED
        if instruction.verdict or reason:
            seats = tuple(map(int, whose(s))) if whose else None
            s[ENDING] = Ending(instruction.verdict, seats, reason(s) if reason else ())
        s[TURN_SEAT], s[ANSWERS] = None, ()
        return OVER

    return run
