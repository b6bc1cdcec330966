"""Makes two functions of each routine: one that plays it, and one that probes it for look-ahead.

Each is given the position to go on from. It gives one of the negative numbers of
`runtime/layout.py` if play stops, and otherwise the position that it returns to. A call is a real
call, but also leaves a frame, so that play can go on from a `choose` at any depth.
"""

from functools import cached_property

from backline_engine.analysis.risk import AS_CALLER, MAY_FAIL, SAFE
from backline_engine.runtime.layout import HALTED
from backline_engine.wasm import abi
from backline_engine.wasm.emitting.instructions import (
    MAY_FAIL_AFTER,
    MODE,
    MODE_FIELD,
    Step,
    StepCompiler,
    function_name,
)
from backline_engine.wasm.emitting.tables import Tables
from backline_engine.wasm.emitting.wat import const, leave, load, op, when
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import Read
from backline_rules.ir.walk import changed_by, may_refuse, variables_in

_HALT = leave(HALTED)


class RoutineCompiler:
    def __init__(self, tables: Tables) -> None:
        self._tables, self._compiled = tables, tables.compiled
        self._code, self._graph = tables.compiled.code, tables.compiled.graph
        self._risks = tables.compiled.risks
        stops = (at for at, it in enumerate(self._code) if isinstance(it, ir.Choose | ir.Gather))
        self.waits = set(self._graph.with_callers(dict.fromkeys(stops, 1)))
        """The choices, and the calls that may lead to one."""
        self.functions: dict[int, tuple[int, int]] = {}
        """For each position that can be gone on from, the functions that play and probe it."""
        self.marked: set[int] = set()
        """Each of these notes that it ran, for itself and for those up to the next."""
        self._records = tables.data.add(*map(self._record, self._graph.routines))

    def _record(self, routine: ir.Routine) -> abi.Routine:
        own, tables, body = self._tables.layout.locals[routine], self._tables, routine.body
        saved = own.stop - own.start if routine in self._graph.reentrant else 0
        cost, first = self._compiled.cost(body.start, body.stop), tables.slots.at(own.start)
        functions = self._in_table(body.start) if routine.effect and body else (0, 0)
        return abi.Routine(body.start, first, saved, cost, *functions)

    def _in_table(self, start: int) -> tuple[int, int]:
        in_table = self._tables.module.in_table
        return in_table(function_name(start, "play")), in_table(function_name(start, "probe"))

    def compile(self, body: range) -> None:
        steps, characters = {}, 0
        for at in body:
            steps[at] = StepCompiler(self._tables, self._records, at).step()
            characters += len(steps[at].before) + len(steps[at].code)
            self._tables.module.check_room(characters)
        entries = self._entries(body)
        self.functions |= dict.fromkeys(entries, self._in_table(body.start))
        jumps = [(at, to) for at in body for to in self._jumps(at)]
        entries |= {to for at, to in jumps if to <= at}
        labels = entries | {to for _, to in jumps}
        self.marked |= labels | {at + 1 for at in body[:-1] if self._may_leave(at)}
        for mode, piece in (("play", self._played), ("probe", self._probed)):
            pieces = {at: piece(at, steps[at], at in entries) for at in body}
            code = _strung(pieces, entries, labels).replace(MODE, mode)
            code = code.replace(MODE_FIELD, str(abi.offset(abi.Routine, mode)))
            locals_ = max(it.locals for it in steps.values())
            self._tables.module.define(function_name(body.start, mode), 1, locals_, code)

    def _entries(self, body: range) -> set[int]:
        found = {body.start}
        for at in body:
            match self._code[at]:
                case ir.Choose(branches=branches):
                    found |= {it.target.at for it in branches}
                case ir.Gather(block=block):
                    found |= {at + 1, block.at}
                case ir.Call() if at in self.waits:
                    found.add(at + 1)
        return found

    def _jumps(self, at: int) -> list[int]:
        match self._code[at]:
            case ir.Jump(target=target) | ir.Next(done=target):
                return [target.at]
        return []

    def _may_leave(self, at: int) -> bool:
        instruction = self._code[at]
        return may_refuse(instruction) or not isinstance(instruction, ir.Change | ir.Say)

    def _played(self, at: int, step: Step, is_entry: bool) -> str:
        code = step.before + step.code
        if at in self.marked:
            code = self._tables.mark(at) + code
        if at in self._past_choices:
            gather = load(abi.in_run("gather"))
            leads = load(4 * at, load(abi.offset(abi.Gather, "leads_to_choice"), gather))
            code = when(gather, when(op("eqz", leads), _HALT)) + code
        if at in self._traced:
            traced = self._tables.module.imported("traced", 1, has_result=False)
            code += when(load(abi.in_run("is_traced")), f"(call {traced} {const(at)})")
        return code

    def _probed(self, at: int, step: Step, is_entry: bool) -> str:
        risk, instruction = self._risks[at], self._code[at]
        if risk == SAFE:
            return _HALT
        is_left_out = at in self._compiled.irrelevant or isinstance(instruction, ir.Say)
        code = "" if is_left_out else step.code
        if risk == AS_CALLER and (
            is_entry or any(self._risks[it] == MAY_FAIL for it in self._graph.before[at])
        ):
            return when(op("eqz", MAY_FAIL_AFTER), _HALT) + code
        return code

    @cached_property
    def _past_choices(self) -> set[int]:
        """Where an answer that is run on its own may come to have no more choices ahead."""
        graph, found = self._graph, set()
        for gather in (it for it in self._code if isinstance(it, ir.Gather)):
            leading = gather.leads_to_choice
            callees = (graph.groups[graph.group_at[at]] for at in leading if at in graph.group_at)
            found |= {it.entry.at for group in callees for it in group} - leading
            found |= {following for at in leading for following in graph.after(at)} - leading
        return found

    @cached_property
    def _traced(self) -> set[int]:
        """The instructions that may change a score, and those that begin a turn."""
        scored = variables_in(self._tables.program.ranking[0].body)
        return {
            at
            for at, it in enumerate(self._code)
            if (isinstance(it, ir.MarkTurn) and it.begins)
            or any(isinstance(place, Read) and place.variable in scored for place in changed_by(it))
        }


def _strung(pieces: dict[int, str], entries: set[int], labels: set[int]) -> str:
    """Each label closes a block, so a jump forward is a branch. One back goes by way of the top."""
    start, ways_in = min(pieces), ""
    if len(entries) > 1:
        table = (f"$at{at if at in entries else start}" for at in range(start, max(entries) + 1))
        ways_in = f"(br_table {' '.join(table)} $at{start} {op('sub', '(local.get 0)', start)})"
    blocks = "".join(f"(block $at{at} " for at in sorted(labels, reverse=True))
    code = "".join(")" * (at in labels) + piece + "\n" for at, piece in pieces.items())
    code = blocks + ways_in + code
    return f"(loop $dispatch {code})" if "$dispatch" in code else code
