"""Compiles each instruction on its own. `routines.py` strings them together."""

from typing import NamedTuple, assert_never

from backline_engine.analysis.risk import AS_CALLER, MAY_FAIL, SAFE
from backline_engine.knowledge.menu_secrets import shown_on_arrival
from backline_engine.runtime.layout import GATHERING, HALTED, OVER, REFUSED, WAITING
from backline_engine.wasm import abi
from backline_engine.wasm.emitting import loops, values
from backline_engine.wasm.emitting.changes import Changes
from backline_engine.wasm.emitting.expressions import Compiler
from backline_engine.wasm.emitting.module import Body
from backline_engine.wasm.emitting.tables import Tables
from backline_engine.wasm.emitting.wat import (
    assign,
    const,
    entry,
    leave,
    length,
    load,
    op,
    store,
    when,
)
from backline_rules import limits
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir

FRAME = abi.in_state("frame")
MAY_FAIL_AFTER = load(abi.offset(abi.Frame, "may_fail_after"), load(FRAME))
MODE = "@MODE"
"""Stands for "play" or "probe" in the name of a routine's function."""
MODE_FIELD = "@FIELD"
"""And for the place of that function in a Routine."""

_PC, _YOU = abi.in_state("pc"), abi.in_state("you")


class Step(NamedTuple):
    code: str
    before: str
    """What only real play does first."""
    locals: int


def function_name(entry_at: int, mode: str) -> str:
    return f"${mode}_{entry_at}"


def jump(source: int, target: int) -> str:
    if target > source:
        return f"(br $at{target})"
    return f"(local.set 0 {const(target)})(br $dispatch)"


class StepCompiler:
    def __init__(self, tables: Tables, routines: int, at: int) -> None:
        """`routines` is the address of an array with a Routine for each."""
        self._tables, self._compiled, self._routines, self._at = (
            tables,
            tables.compiled,
            routines,
            at,
        )
        self._body = Body(tables.module)
        self._changes = Changes(Compiler(tables, self._body), at)

    def step(self) -> Step:
        with self._body.maybe():
            before = self._changes.before()
        code = self._code(self._compiled.code[self._at])
        return Step(self._body.pay_unpaid() + code, before, self._body.locals)

    def _code(self, instruction: ir.Instruction) -> str:
        changes, body, at = self._changes, self._body, self._at
        match instruction:
            case ir.Assign():
                return changes.assign(instruction)
            case ir.Adjust():
                return changes.adjust(instruction)
            case ir.Transfer():
                return changes.transfer(instruction)
            case ir.Shuffle():
                return changes.shuffle(instruction)
            case ir.Roll():
                return changes.roll(instruction)
            case ir.Reveal():
                return changes.reveal(instruction)
            case ir.Say():
                return changes.say(instruction)
            case ir.Require(condition=condition):
                return when(op("eqz", changes.test(condition)), leave(REFUSED - at))
            case ir.Jump(target=target, unless=None):
                is_paid = target.at > at or type(self._compiled.code[target.at]) is ir.Next
                paid = "" if is_paid else body.spend(self._compiled.cost(target.at, at + 1))
                return paid + jump(at, target.at)
            case ir.Jump(target=target, unless=condition):
                assert condition
                return when(op("eqz", changes.test(condition)), jump(at, target.at))
            case ir.Next():
                return self._next(instruction)
            case ir.Call():
                return self._call(instruction)
            case ir.Return():
                return self._return()
            case ir.Choose():
                return self._wait(instruction)
            case ir.MarkTurn(begins=begins):
                turn, seat = abi.in_state("turn"), abi.in_state("turn_seat")
                if not begins:
                    return store(seat, abi.NOTHING)
                return store(turn, op("add", load(turn), 1)) + store(
                    seat, changes.needed(ex.YOU).code
                )
            case ir.Gather():
                return store(_PC, at) + leave(GATHERING)
            case ir.EndAnswer():
                return body.do("end_answer")
            case ir.EndGame():
                return self._end_game(instruction)
        assert_never(instruction)

    def _next(self, loop: ir.Next) -> str:
        address, body, index = self._tables.address, self._body, self._body.local()
        code, count, each = (
            assign(index, load(address(loop.position))),
            load(address(loop.values)),
            index,
        )
        if loop.values not in self._tables.slots.counters:
            hold, held = body.held(self._changes.needed(loop.values).code)
            code, count, each = code + hold, length(held), entry(held, index)
        return (
            code
            + when(op("ge_s", index, count), jump(self._at, loop.done.at))
            + store(address(loop.each), each)
            + store(address(loop.position), op("add", index, 1))
            + body.spend(self._compiled.cost(self._at, loop.done.at))
        )

    def _call(self, call: ir.Call) -> str:
        body, graph, code, arguments = self._body, self._compiled.graph, "", []
        if not (callees := graph.groups[graph.group_at[self._at]]):
            return "(br $broken)"
        if isinstance(call.callee, ir.Routine):
            if call.callee.length == 1:
                return ""
            # Before the arguments, as on the closures: look-ahead may stop at one of those.
            code = body.spend(self._compiled.cost(call.callee.body.start, call.callee.body.stop))
        for name, argument in zip(callees[0].parameters, call.arguments, strict=True):
            hold, held = body.held(self._changes.kept(name, self._changes.value(argument)))
            code += hold
            arguments.append(held)
        risk, result = self._compiled.risks[self._at + 1], body.local()
        may_fail = {SAFE: const(0), AS_CALLER: MAY_FAIL_AFTER, MAY_FAIL: const(1)}[risk]
        stop_if_stopped = when(op("lt_s", result, 0), leave(result))
        if isinstance(call.callee, ir.Routine):
            start = call.callee.entry.at
            code += self._enter_known(call.callee, may_fail, arguments)
            run = f"(call {function_name(start, MODE)} {const(start)})"
            return code + assign(result, run) + stop_if_stopped
        routine, number = body.local(), self._changes.needed(call.callee).code
        code += assign(routine, op("add", op("mul", number, abi.size(abi.Routine)), self._routines))
        start_there = load(abi.offset(abi.Routine, "entry"), routine)
        function = f"(i32.load offset={MODE_FIELD} {routine})"
        run = self._enter(routine, self._at + 1, may_fail, arguments)
        run += assign(result, f"(call_indirect (type $function) {start_there} {function})")
        if not call.if_possible:
            return code + run + stop_if_stopped
        saved = body.local()
        code += assign(saved, body.call("save")) + self._enter(routine, HALTED, const(0), arguments)
        return code + when(body.call("can_complete", saved, start_there), run + stop_if_stopped)

    def _enter(self, routine: str, return_to: int, may_fail: str, arguments: list[str]) -> str:
        first = self._body.local()
        code = assign(first, self._body.call("enter", routine, return_to, may_fail))
        return code + "".join(store(4 * at, it, first) for at, it in enumerate(arguments))

    def _enter_known(self, routine: ir.Routine, may_fail: str, arguments: list[str]) -> str:
        body, frame, own = self._body, self._body.local(), self._tables.layout.locals[routine]
        first, saved = self._tables.slots.at(own.start), const(0)
        if routine in self._compiled.graph.reentrant and own.stop > own.start:
            saved = body.call("save_locals", first, own.stop - own.start)
        deepest = self._tables.slots.frames + limits.CALL_DEPTH * abi.size(abi.Frame)
        code = assign(frame, op("add", load(FRAME), abi.size(abi.Frame)))
        code += body.fail_if(op("gt_u", frame, deepest), "beyond")
        words = const(self._at + 1), may_fail, saved
        code += "".join(store(4 * at, it, frame) for at, it in enumerate(words)) + store(
            FRAME, frame
        )
        return code + "".join(store(first + 4 * at, it) for at, it in enumerate(arguments))

    def _return(self) -> str:
        graph, frame = self._compiled.graph, self._body.local()
        code = assign(frame, load(FRAME)) + store(FRAME, op("sub", frame, abi.size(abi.Frame)))
        if graph.routine_at[self._at] in graph.reentrant:
            saved = load(abi.offset(abi.Frame, "saved"), frame)
            code += when(saved, self._body.do("restore_locals", saved))
        return code + leave(load(abi.offset(abi.Frame, "return_to"), frame))

    def _wait(self, choose: ir.Choose) -> str:
        compiled, body = self._compiled, self._body
        code = f"(drop {self._changes.needed(ex.YOU).code})" + store(_PC, self._at)
        if compiled.hider.derived:
            code += body.do("hide_derived")
        for cards in shown_on_arrival(choose, compiled.liveness, compiled.hider.privacy):
            code += body.do("show", self._changes.cards_in(cards), load(_YOU))
        return code + leave(WAITING)

    def _end_game(self, ending: ir.EndGame) -> str:
        verdict = {"": 0, "victory": abi.VICTORY, "defeat": abi.DEFEAT}[ending.verdict]
        code = store(abi.in_state("verdict"), verdict)
        if ending.whose:
            seats = loops.over_list(self._body, self._changes.needed(ending.whose))
            seats.map(values.needed(self._body, seats.entry))
            code += store(abi.in_state("whose_verdict"), seats.to_list().code)
        if ending.reason:
            code += store(abi.in_state("reason"), self._changes.needed(ending.reason).code)
        code += store(abi.in_state("turn_seat"), abi.NOTHING) + store(abi.in_state("answers"), 0)
        return code + leave(OVER)
