"""Makes the list of steps for one way of running a program. Each is compiled when first run."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import assert_never

from backline_engine.analysis.risk import AS_CALLER, MAY_FAIL, SAFE
from backline_engine.closures.compiled import Compiled
from backline_engine.closures.steps import chance, control, counters, log, secrets, zones
from backline_engine.closures.steps.context import StepContext
from backline_engine.knowledge import masks
from backline_engine.runtime.faults import BREAKDOWNS, rule_error
from backline_engine.runtime.layout import (
    FRAME,
    HALTED,
    LOOKING_AHEAD,
    MAY_FAIL_AFTER,
    REFUSED,
    TRACER,
    Closure,
    Slots,
    Value,
)
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import Const, Expr, Operation, Read
from backline_rules.text import text_of

Attempt = Callable[[Expr, list[Value]], Callable[[Slots], bool]]
"""For an effect and its values, makes the test of whether `you` could complete it."""


class Mode(Enum):
    QUIET = auto()
    LOGGED = auto()
    TRACED = auto()
    """Skips nothing, and reports each instruction to the state's tracer."""
    PROBE = auto()
    """For look-ahead: stops as soon as nothing can fail."""


class StepCompiler:
    def __init__(self, compiled: Compiled, mode: Mode, attempt: Attempt) -> None:
        self._attempt = attempt
        self._compiled = compiled
        self._code = compiled.code
        self._evaluator = compiled.evaluator
        self._mode = mode
        self._gates = len(self._code)
        """A probe enters an AS_CALLER stretch at this much past its position, to be let in."""
        positions = range(self._gates * (2 if mode is Mode.PROBE else 1))
        self.steps: list[Closure] = [partial(self._first_run, at) for at in positions]
        self._landings: dict[int, int] = {}

    def _first_run(self, at: int, s: Slots) -> int:
        with self._evaluator.layout.compiling:
            step = self.steps[at] = self._step_for(at)
        return step(s)

    def run(self, s: Slots, at: int) -> int:
        """Goes on from `at` until a step returns one of the negative numbers."""
        steps = self.steps
        try:
            while at >= 0:
                at = steps[at](s)
        except BREAKDOWNS as error:
            raise rule_error(error, self.instruction_at(at).place) from error
        return at

    def instruction_at(self, at: int) -> ir.Instruction:
        """The one that `steps[at]` carries out."""
        return self._code[self._landing(at % self._gates)]

    def _step_for(self, at: int) -> Closure:
        if at >= self._gates:
            if self._is_plain_return(at - self._gates):
                return control.go_back_if_risky
            inside = self._step_for(at - self._gates)
            return lambda s: inside(s) if s[FRAME][MAY_FAIL_AFTER] else HALTED
        at = self._landing(at)
        if self._mode is Mode.PROBE and self._compiled.risks[at] == SAFE:
            return lambda s: HALTED
        step = self._step(at)
        if shown := self._compiled.hider.privacy.shown_by(self._code[at]):
            step = _showing(step, [*map(self._evaluator.layout.slot, shown)])
        if blur := self._compiled.secrets.before(at):
            step = _preceded(step, blur)
        return _traced(step, at) if self._mode is Mode.TRACED else step

    def _is_plain_return(self, at: int) -> bool:
        graph = self._compiled.graph
        return type(self._code[at]) is ir.Return and graph.routine_at[at] not in graph.reentrant

    def _landing(self, start: int) -> int:
        """The first instruction from `start` on that has anything to do."""
        passed, at = [], start
        while at not in self._landings and (onward := self._skip(at)) is not None:
            passed.append(at)
            at = onward
        landing = self._landings.setdefault(at, at)
        self._landings |= dict.fromkeys(passed, landing)
        return landing

    def _skip(self, at: int) -> int | None:
        if self._mode is Mode.TRACED:
            return None
        if self._mode is Mode.PROBE and at in self._compiled.irrelevant:
            return at + 1
        match self._code[at]:
            case ir.Jump(target=target, unless=None) if target.at > at:
                return target.at
            case ir.Jump(target=target, unless=None) if type(self._code[target.at]) is ir.Next:
                return target.at
            case ir.Say() as say if self._mode is not Mode.LOGGED:
                matters = self._mode is Mode.QUIET and (
                    log.discloses(say, self._compiled.liveness)
                    or self._compiled.hider.privacy.shown_by(say)
                )
                return None if matters else at + 1
            case ir.Call(callee=ir.Routine(length=1)):
                return at + 1
        return None

    def _goto(self, target: int, from_risk: int) -> int:
        target = self._landing(target)
        if self._mode is not Mode.PROBE:
            return target
        risk = self._compiled.risks[target]
        if risk == SAFE:
            return HALTED
        return target + self._gates if risk == AS_CALLER and from_risk == MAY_FAIL else target

    def _step(self, at: int) -> Closure:
        compiled, evaluator, instruction = self._compiled, self._evaluator, self._code[at]
        goto = partial(self._goto, from_risk=compiled.risks[at])
        match instruction:
            case ir.Return():
                routine = compiled.graph.routine_at[at]
                is_reentrant = routine and routine in compiled.graph.reentrant
                return control.go_back(
                    evaluator.layout.locals[routine] if routine and is_reentrant else None
                )
            case ir.EndGame():
                return control.end_game(instruction, evaluator)
            case ir.Gather():
                return control.gather(at)
            case ir.Choose():
                return control.wait(at, compiled.menus[at].on_arrival)
            case ir.Call():
                return self._call(instruction, at)
            case ir.Jump(target=target, unless=None):
                is_paid = target.at > at or type(self._code[target.at]) is ir.Next
                cost = 0 if is_paid else compiled.cost(target.at, at + 1)
                return control.loop(cost, goto(target.at))
        context = StepContext(
            evaluator,
            compiled.liveness,
            compiled.hider,
            compiled.secrets,
            at,
            goto(at + 1),
            REFUSED - at,
        )
        match instruction:
            case ir.Jump(target=target, unless=condition):
                assert condition
                return self._fork(condition, context.after, goto(target.at))
            case ir.Require():
                return self._fork(instruction.condition, context.after, context.refused)
            case ir.Next(each=each, values=values, position=position, done=done):
                slots = map(evaluator.layout.slot, (each, values, position))
                cost = compiled.cost(at, done.at)
                return control.next_entry(*slots, cost, context.after, goto(done.at))  # type: ignore[call-arg]
            case ir.MarkTurn():
                return control.mark_turn(instruction.begins, context.after)
            case ir.Assign(target=Read(variable=variable)) if variable.zone:
                return zones.fill(instruction, context)
            case ir.Assign(target=Read(variable=variable)) if variable.secret:
                return secrets.assign(instruction, context)
            case ir.Adjust(counter=Read(variable=variable)) if variable.secret:
                return secrets.adjust(instruction, context)
            case ir.Assign():
                return counters.assign(instruction, context)
            case ir.Adjust():
                return counters.adjust(instruction, context)
            case ir.Transfer():
                return zones.transfer(instruction, context)
            case ir.Shuffle():
                return chance.shuffle(instruction, context)
            case ir.Roll():
                return chance.roll(instruction, context)
            case ir.Reveal():
                return secrets.reveal(instruction, context)
            case ir.EndAnswer():
                return control.end_answer(context.after)
            case ir.Say():
                return log.say(instruction, context, compiled.spectate)
        assert_never(instruction)

    def _fork(self, condition: Expr, then: int, otherwise: int) -> Closure:
        match self._evaluator.simplified(condition):
            case Const(value=holds):
                return lambda s: then if holds else otherwise
            case Operation(name="not", operands=[opposite]):
                condition, then, otherwise = opposite, otherwise, then
        holds = self._evaluator.test(condition)
        return lambda s: then if holds(s) else otherwise

    def _call(self, call: ir.Call, at: int) -> Closure:
        arguments = [self._evaluator.compile(argument) for argument in call.arguments]
        risk = self._compiled.risks[at + 1]
        if isinstance(call.callee, ir.Routine):
            return self.entrance(call.callee, arguments, at + 1, risk)
        enter = self.effect_entrance(call.callee, arguments, at + 1, risk)
        if not call.if_possible:
            return enter
        can_complete = self._attempt(call.callee, arguments)
        passed_over = self._goto(at + 1, MAY_FAIL)
        return lambda s: enter(s) if can_complete(s) else passed_over

    def effect_entrance(
        self, callee: Expr, arguments: list[Value], return_to: int, risk_there: int
    ) -> Closure:
        effect, routines = self._evaluator.compile(callee), self._compiled.graph.routines
        entrances: dict[int, Closure] = {}

        def run(s: Slots) -> int:
            if (number := effect(s)) not in entrances:
                with self._evaluator.layout.compiling:
                    routine = routines[number]
                    entrances[number] = self.entrance(routine, arguments, return_to, risk_there)
            return entrances[number](s)

        return run

    def entrance(
        self, routine: ir.Routine, arguments: list[Value], return_to: int, risk_there: int
    ) -> Closure:
        start, graph = routine.entry.at, self._compiled.graph
        is_last_act = (
            self._mode is not Mode.TRACED
            and 0 <= return_to < len(self._code)
            and self._is_plain_return(self._landing(return_to))
        )
        if is_last_act and routine not in graph.reentrant and len(arguments) <= 1:
            first = self._evaluator.layout.locals[routine].start
            cost = self._compiled.cost(start, start + routine.length)
            return control.tail_call(arguments, first, cost, self._goto(start, MAY_FAIL))
        return control.call(
            arguments,
            self._evaluator.layout.locals[routine],
            is_reentrant=routine in graph.reentrant,
            cost=self._compiled.cost(start, start + routine.length),
            entry=self._goto(start, MAY_FAIL),
            return_to=return_to,
            risk_there=risk_there,
        )

    def reason_against(self, at: int) -> Value:
        """Words the refusal of the step at `at`, in the state that it refused."""
        match self._code[at]:
            case ir.Require(reason=reason):
                return self._evaluator.compile(reason)
            case ir.Adjust() as adjust:
                return counters.reason_against(adjust, self._evaluator)
            case ir.Transfer(target=Read(variable=zone)) | ir.Assign(target=Read(variable=zone)):
                return lambda s: text_of(f"{zone.label} holds only {zone.capacity}")
        raise NotImplementedError(type(self._code[at]))


def _showing(step: Closure, slots: list[int]) -> Closure:
    def run(s: Slots) -> int:
        if not s[LOOKING_AHEAD]:
            masks.show(s, masks.cards_in(tuple([s[slot] for slot in slots])), None)
        return step(s)

    return run


def _preceded(step: Closure, action: Callable[[Slots], None]) -> Closure:
    def run(s: Slots) -> int:
        action(s)
        return step(s)

    return run


def _traced(step: Closure, at: int) -> Closure:
    def run(s: Slots) -> int:
        after = step(s)
        if s[TRACER] and not s[LOOKING_AHEAD]:
            s[TRACER].ran(s, at)
        return after

    return run
