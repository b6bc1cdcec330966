"""Writes the log."""

from collections.abc import Callable

from backline_engine import log
from backline_engine.closures.steps.context import StepContext
from backline_engine.knowledge import masks
from backline_engine.knowledge.liveness import Liveness
from backline_engine.messages import LogLine, Moment
from backline_engine.runtime.faults import count_entries, spend
from backline_engine.runtime.layout import (
    EXPOSED,
    FUEL,
    LOG,
    LOG_FUEL,
    REVEALED,
    TURN,
    TURN_SEAT,
    YOU,
    Closure,
    Slots,
)
from backline_engine.view import View
from backline_rules.ir.instructions import Say
from backline_rules.ir.walk import expressions_of, named_in

_LINE_COST = 20
_LINE_BYTES, _SPAN_BYTES, _ENTRY_BYTES = 300, 80, 8


def discloses(instruction: Say, liveness: Liveness) -> bool:
    """Whether the line matters to a game even if nobody reads its log."""
    return bool(instruction.only_to or liveness.secrets_read(*expressions_of(instruction)))


def say(instruction: Say, context: StepContext, spectate: Callable[[Slots], View]) -> Closure:
    evaluator, after = context.evaluator, context.after
    text, is_disclosure = (
        evaluator.compile(instruction.text),
        discloses(instruction, context.liveness),
    )
    reader = evaluator.compile(instruction.only_to) if instruction.only_to else None
    values = [evaluator.compile(value) for value in instruction.values]
    cost = _LINE_COST + evaluator.cost(*expressions_of(instruction))
    told = [
        evaluator.compile(cards)
        for cards in (named_in(instruction.text) if reader else ())
        if context.liveness.may_be_secret(cards)
    ]

    variables = slice(evaluator.layout.public.start, evaluator.layout.secret.stop)

    def moment(s: Slots) -> tuple[Moment | None, int]:
        """With the bytes that it holds on to, as it keeps a whole position."""
        if not instruction.moment:
            return None, 0
        spend(s, len(s) >> 4)
        given = tuple(value(s) for value in values)
        entries = len(s) + count_entries([*s[variables], *given])
        return Moment(instruction.moment, given, s[YOU], spectate(s)), _ENTRY_BYTES * entries

    def run(s: Slots) -> int:
        seat = int(reader(s)) if reader else None
        if is_disclosure:
            s[EXPOSED] |= REVEALED
            for cards in told:
                masks.show(s, masks.cards_in(cards(s)), seat)
        if s[LOG] is not None:
            kept, s[FUEL] = (s[FUEL], s[EXPOSED]), s[LOG_FUEL]
            spend(s, cost)
            words, (shown, size) = text(s), moment(s)
            size += _LINE_BYTES + sum(_SPAN_BYTES + 4 * len(span.text) for span in words)
            line = LogLine(words, s[TURN], s[TURN_SEAT], seat, shown)
            s[LOG], s[LOG_FUEL] = log.appended(s[LOG], line, size), s[FUEL]
            s[FUEL], s[EXPOSED] = kept
        return after

    return run
