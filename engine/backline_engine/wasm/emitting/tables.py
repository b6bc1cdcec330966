"""The constants of a module, and the records that describe a game's places to the kernel."""

from collections.abc import Hashable, Iterable
from functools import cache
from typing import Any

from backline_engine.analysis.privacy import Private
from backline_engine.closures.expressions.compiler import ExpressionCompiler, cost_of
from backline_engine.closures.machine import Machine
from backline_engine.wasm import abi
from backline_engine.wasm.data import Data
from backline_engine.wasm.emitting import values
from backline_engine.wasm.emitting.module import Module
from backline_engine.wasm.emitting.values import Value
from backline_engine.wasm.emitting.wat import const, op
from backline_engine.wasm.slots import SlotMap
from backline_rules import limits
from backline_rules.ir import expressions as ex
from backline_rules.ir.boards import Board
from backline_rules.ir.types import PLAYER, Kind, Type
from backline_rules.ir.walk import entry_type, within

_SEEN_BY = {
    "everyone": 0,
    "owner": abi.SEEN_BY_OWNER,
    "others": abi.SEEN_BY_OTHERS,
    "team": abi.SEEN_BY_TEAM,
    "nobody": abi.SEEN_BY_NOBODY,
}


class Tables:
    def __init__(self, machine: Machine, slots: SlotMap) -> None:
        self.program, self.layout, self.compiled = machine.program, machine.layout, machine.compiled
        self.slots, self.address, self.cost = slots, slots.of, cost_of
        self._formatters = machine.formatters
        # The lab asks which of the rules' `change`s applied, so those are left in.
        self.simplified = ExpressionCompiler(self.program, self.layout, traced=True).simplified
        frames_end = slots.frames + (limits.CALL_DEPTH + 1) * abi.size(abi.Frame)
        self.data = Data(frames_end, abi.STEPS_AT)
        self.module = Module(self.data)
        self.reached_bytes = 2 * len(machine.code) + len(self.program.modifiers)
        self.reached = self.data.add([0] * (self.reached_bytes // 4 + 1))
        self.boards = self.data.add([0] * len(self.program.boards))
        secrets: list[ex.Variable | ex.Expr] = [
            *self.layout.secret_zones,
            *self.compiled.liveness.secretive,
        ]
        self.hidden_types = {entry_type(it.type) for it in secrets}
        self.formulas: dict[Hashable, Value] = {}
        """Each function that has been made of a formula."""
        self._printed: dict[int, tuple[int, Value]] = {}
        self._sizes: dict[ex.Formula, int] = {}
        self.variable, self.piece = cache(self._variable), cache(self._piece)
        self.names_of = cache(self._names_of)

    def constant(self, expr: ex.Const) -> Value:
        return values.one_of(const(self.data.value(expr.value)), expr.type, [expr.value])

    def printed(self, field: list[Any], type_: Type) -> tuple[int, Value]:
        """Where the values of a field begin, and what is known of them all."""
        if id(field) not in self._printed:
            self._printed[id(field)] = self.data.value(field) + 4, values.one_of("", type_, field)
        return self._printed[id(field)]

    def _names_of(self, type_: Type, form: str) -> int:
        count = len(type_.ids if isinstance(type_, Kind) else self.program.routines)
        show = self._formatters.of(type_, form)
        return self.data.value([show([], number) for number in range(count)])

    def size_of(self, formula: ex.Formula, longest_inlined: int) -> int:
        """Its parts, with those of the formulas that are written out inside it."""
        if formula not in self._sizes:
            size = 0
            for part in within(self.simplified(formula.body), formulas=False):
                inner = self.size_of(part.formula, longest_inlined) if type(part) is ex.Apply else 1
                size += inner if inner <= longest_inlined else 1
            self._sizes[formula] = size
        return self._sizes[formula]

    def mark(self, pc: int) -> str:
        return op("store8", self.reached + pc, 1)

    def mark_modifier(self, number: int) -> str:
        return self.mark(2 * len(self.compiled.code) + number)

    def board(self, board: Board) -> int:
        return self.boards + 4 * list(self.program.boards).index(board.places)

    def addresses(self, names: Iterable[ex.Local]) -> int:
        return self.data.list(map(self.address, names))

    def _variable(self, variable: ex.Variable) -> int:
        slots, secrets = self.layout.all_slots(variable), self.compiled.secret_values
        return self.data.add(
            abi.Variable(
                first=self.slots.at(slots.start),
                end=self.slots.at(slots.stop),
                owner_bytes=4 * self.layout.width(variable),
                seen_by=_SEEN_BY[variable.seen_by],
                is_zone=bool(variable.zone),
                is_group=variable.zone == "group",
                capacity=limits.NUMBER if variable.capacity is None else variable.capacity,
                is_top_face_up=variable.top_face_up,
                initial=self.data.value(variable.initial),
                holds_players=variable.type == PLAYER,
                candidates=self.data.value(
                    secrets.candidates(variable) if variable.is_secret_value else ()
                ),
            )
        )

    def variables(self, variables: Iterable[ex.Variable]) -> int:
        return self.data.list(map(self.variable, variables))

    def private(self, private: Private) -> int:
        inputs = self.data.list(sorted(map(self.address, private.inputs)))
        among, is_seats = self.data.list(private.candidates), private.type == PLAYER
        return self.data.add(
            abi.Private(inputs, private.is_movers_only, private.is_copied, is_seats, among)
        )

    def entering(self, at: int) -> int:
        """How the instruction at `at` hides what it puts in a zone, if it does."""
        privacy = self.compiled.hider.privacy
        return self.private(privacy.of_entry(at)) if at in privacy.entries else 0

    def _piece(self, kind: Type) -> int:
        if not (likeness := self.compiled.likeness(kind)):
            return 0
        layout, numbers = self.layout, dict[Hashable, int]()
        is_hideable = kind in layout.hideable_states
        return self.data.add(
            abi.Piece(
                self.data.list(
                    numbers.setdefault(tuple(it), len(numbers)) for it in likeness.marks
                ),
                self.variables(likeness.own),
                self.variables(likeness.keyed),
                self.variables(it for it in layout.variables if entry_type(it.type) is kind),
                is_hideable,
                is_hideable and all(entry_type(it.type) is kind for it in layout.secret_zones),
            )
        )

    def slot_records(self) -> int:
        compiled, records = self.compiled, []
        for slot, depth in self.slots.depths.items():
            name, derived, piece = self.slots.names.get(slot), 0, 0
            if name and slot in compiled.hider.derived:
                derived = self.private(compiled.hider.privacy.of_local(name))
            if name:
                piece = self.piece(entry_type(name.type))
            records.append(abi.Slot(depth, name in compiled.liveness.secretive, derived, piece))
        return self.data.add(*records)
