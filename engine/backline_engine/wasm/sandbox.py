"""One game's compiled rules, ready to be given a position and called."""

from array import array
from collections.abc import Iterable

from backline_engine.closures.machine import Machine
from backline_engine.estimates.features import Features
from backline_engine.estimates.trained import Estimate
from backline_engine.runtime.layout import Layout, Slots
from backline_engine.wasm import abi, boards, runtime
from backline_engine.wasm.data import Data
from backline_engine.wasm.emitting.program import emit
from backline_engine.wasm.errors import TooLarge
from backline_engine.wasm.positions import Positions
from backline_engine.wasm.steps import Steps
from backline_rules import limits

PLAYING_FUEL = limits.STEPS // 2
"""Compiled rules count at least half the steps that the closures do. So a move that passes here
is within the limit, and the closures settle any other."""


class CompiledRules:
    """Shared by all threads. Raises TooLarge or Trapped."""

    def __init__(self, machine: Machine, trained: Estimate | Features | None = None) -> None:
        self.machine = machine
        # From a twin, as tables need this machine's lock to show a menu or make a move meanwhile.
        emitted = emit(Machine(machine.program, Layout(machine.program)), trained)
        self.module = runtime.compiled(emitted.text)
        self.emitted = emitted._replace(text="")
        self.steps = Steps(machine, emitted.lines)
        self.positions = Positions(machine, self.emitted, self.steps)


class Sandbox:
    """For one thread at a time. After Trapped it is of no more use."""

    def __init__(self, rules: CompiledRules) -> None:
        self.rules, self.steps = rules, rules.steps
        self._instance = runtime.Instance(rules.module)
        self.call, self._words = self._instance.call, self._instance.words
        self.write(rules.emitted.constants_at, rules.emitted.constants)
        self.write(abi.GAME_AT, rules.emitted.game)
        self._sizes: list[tuple[int, ...]] | None = None
        self._boards_end = abi.KEPT_AT

    def write(self, address: int, words: Iterable[int]) -> None:
        words = array("i", words)
        self._words[address // 4 : address // 4 + len(words)] = words

    def read(self, start: int, end: int) -> list[int]:
        return self._words[start // 4 : end // 4].tolist()

    def read_bytes(self, start: int, count: int) -> bytes:
        return bytes(self._words.cast("B")[start : start + count])

    def register(self, name: str) -> int:
        return self._words[abi.in_run(name) // 4]

    def set_registers(self, **values: int) -> None:
        for name, value in values.items():
            self._words[abi.in_run(name) // 4] = value

    def place(self, s: Slots) -> int:
        """Forgets all else, puts `s` in play, and gives the address of a kept copy of it."""
        self._lay_out_boards(s)
        data, kept = self.rules.positions.write(s, self._boards_end, abi.MEMORY_BYTES)
        self.write(data.start, data.words)
        self.write(abi.RUN_AT, [0] * len(abi.Run._fields))
        self.set_registers(
            kept_top=data.top,
            kept_limit=abi.MEMORY_BYTES,
            fuel_limit=PLAYING_FUEL,
            mover=abi.NOTHING,
        )
        self.call("load", kept)
        return kept

    def add(self, s: Slots) -> int:
        """The address of one more position of the same table, kept until the next `place`."""
        top = self.register("kept_top")
        data, kept = self.rules.positions.write(s, top, abi.MEMORY_BYTES)
        self.write(data.start, data.words)
        self.set_registers(kept_top=data.top)
        return kept

    def reserve(self, size: int) -> int:
        """The address of so many bytes, which are kept until the next `place`."""
        address = self.register("kept_top")
        if address + size > abi.MEMORY_BYTES:
            raise TooLarge
        self.set_registers(kept_top=address + size)
        return address

    def slots(self) -> Slots:
        """The position in play, for the closures. It has no record."""
        return self.rules.positions.read(self._words, abi.STATE_AT)

    def moves(self) -> list[str]:
        """The ids of those on offer in the position in play. There are none after a fault."""
        end = self.call("list_as_steps")
        steps = () if self.register("fault") else self.read(abi.STEPS_AT, end)
        return [move for move, _ in self.steps.moves(steps)]

    def _lay_out_boards(self, s: Slots) -> None:
        program, slot = self.rules.machine.program, self.rules.machine.layout.slot
        sizes = [
            tuple(s[slot(program.options[it])] if isinstance(it, str) else it for it in board.size)
            for board in program.boards.values()
        ]
        if sizes != self._sizes:
            data = Data(abi.KEPT_AT, abi.MEMORY_BYTES)
            pairs = zip(program.boards.values(), sizes, strict=True)
            self.write(self.rules.emitted.game.boards, [boards.written(*it, data) for it in pairs])
            self.write(data.start, data.words)
            self._sizes, self._boards_end = sizes, data.top
