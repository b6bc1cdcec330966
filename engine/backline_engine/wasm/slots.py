"""Where the slots of `runtime/layout.py` lie in the sandbox, and what each holds."""

from backline_engine.closures.machine import Machine
from backline_engine.runtime.layout import YOU
from backline_engine.wasm import abi
from backline_engine.wasm.data import depth_of
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import Local, Operation, Variable
from backline_rules.ir.program import PLAYERS, SEATS
from backline_rules.ir.types import NUMBER, Type


class SlotMap:
    """The names of formulas and queries have no slots here: they are the functions' own locals."""

    def __init__(self, machine: Machine) -> None:
        program, layout = machine.program, machine.layout
        self._layout = layout
        self.used = range(layout.public.start, layout.all_locals.stop)
        self.counters = {
            it.target
            for it in program.code
            if isinstance(it, ir.Assign) and isinstance(it.value, Operation)
            if it.value.name == "counting"
        }
        """Each holds only the length of the numbers that "repeat N times" goes through."""
        seats = (it.seat for it in program.scripted_seats)
        own = (it for each in program.routines for it in (*each.parameters, *each.locals))
        self.names = {
            layout.slot(it): it for it in (PLAYERS, SEATS, *program.options.values(), *seats, *own)
        }
        self.types: dict[int, Type] = {
            slot: NUMBER if it in self.counters else it.type for slot, it in self.names.items()
        }
        for variable in program.variables:
            self.types |= dict.fromkeys(layout.all_slots(variable), variable.type)
        self.depths = {slot: depth_of(self.types[slot]) for slot in self.used}
        self.frames = self.at(self.used.stop)

    def at(self, slot: int) -> int:
        return abi.in_state("you") if slot == YOU else abi.SLOTS_AT + 4 * (slot - self.used.start)

    def slot_at(self, address: int) -> int:
        return (address - abi.SLOTS_AT) // 4 + self.used.start

    def of(self, named: Local | Variable) -> int:
        slot = self._layout.slot(named)
        assert slot == YOU or slot in self.used, named
        return self.at(slot)
