"""Notes each line of the rules that a move runs, and what that line changes."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from backline_engine.closures.machine import Machine
from backline_engine.closures.menus import BoundMove
from backline_engine.knowledge.masks import value_of
from backline_engine.runtime import layout as at
from backline_engine.runtime.layout import Layout, Slots
from backline_engine.runtime.naming import written
from backline_engine.tracing.coverage import Coverage
from backline_engine.tracing.tracer import Tracer
from backline_rules.diagnostics import Place
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import YOU, Local, Variable
from backline_rules.ir.types import PLAYER, Kind, ListOf
from backline_rules.ir.walk import changed_by

MOVES_KEPT = 50
LINES_KEPT = 1000
"""Of each move."""
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""")


@dataclass
class RanLine:
    place: Place
    depth: int
    """How many calls it is inside."""
    changes: list[str] = field(default_factory=list)

    @property
    def source(self) -> str:
        text, at = self.place.file.text, self.place.find()[0]
        start = text.rfind("\n", 0, at) + 1
        line = text[start:].partition("\n")[0]
        # A line of TOML may hold several effects, each in its own quotes.
        if not self.place.file.name.endswith(".rules"):
            for string in _STRING.finditer(line):
                if string.start() < at - start < string.end():
                    return string[0][1:-1]
        return line.strip()


@dataclass
class TracedMove:
    title: str
    lines: list[RanLine] = field(default_factory=list)
    is_cut_short: bool = False


class LineTracer(Tracer):
    def __init__(self, machine: Machine, s: Slots) -> None:
        super().__init__(machine, Coverage())
        self.moves = deque([TracedMove("The start")], MOVES_KEPT)
        self._before = s[:]
        self._last = self._noted = -1
        self._depth = 0
        self._modifiers: dict[int, None] = {}
        steps = (step for it in machine.program.scenarios for step in it.steps)
        self._blocks = {it.routine.entry.at: it.verb for it in steps if it.routine}
        """Where each `given` and `start` begins."""

    def begin(self, title: str) -> None:
        self.moves.append(TracedMove(title))
        self._last = -1

    def chose(self, s: Slots, chosen: BoundMove, offered: list[BoundMove]) -> None:
        self._modifiers.clear()
        self._depth = s[at.FRAME][at.DEPTH]

    def modified(self, modifier: int) -> None:
        self._modifiers[modifier] = None

    def ran(self, s: Slots, pc: int) -> None:
        # Each block is run once, though a loop may come back to its first line.
        if verb := self._blocks.pop(pc, None):
            self._modifiers.clear()
            self.begin(f'The lines under "{verb}"')
        move, instruction = self.moves[-1], self._machine.code[pc]
        last = self._machine.code[self._last] if self._last >= 0 else None
        if isinstance(last, ir.Jump) and last.unless and not move.is_cut_short:
            move.lines[-1].changes.append("true" if pc == self._last + 1 else "false")
        # Finding the moves of a choice works out formulas too, for moves that are not made.
        is_trying = isinstance(last, ir.Choose) or getattr(instruction, "if_possible", False)
        for modifier in () if is_trying else self._modifiers:
            self._note(self._program.modifiers[modifier], ["applies to the next line"], joins=False)
        changes = [*self._changes(s, instruction)]
        if changes or _is_a_line(instruction):
            self._note(instruction.place, changes, joins=self._noted < pc)
            self._noted = pc
        self._modifiers.clear()
        self._last, self._depth = pc, s[at.FRAME][at.DEPTH] if s[at.FRAME] else 0

    def _note(self, place: Place, changes: list[str], *, joins: bool) -> None:
        move, line = self.moves[-1], RanLine(place, self._depth, changes)
        if move.is_cut_short or len(move.lines) == LINES_KEPT:
            move.is_cut_short = True
        elif joins and move.lines and _is_one_line(move.lines[-1], line):
            move.lines[-1].changes += changes
        else:
            move.lines.append(line)

    def _changes(self, s: Slots, instruction: ir.Instruction) -> Iterator[str]:
        layout, before = self._machine.layout, self._before
        targets = changed_by(instruction)
        if isinstance(instruction, ir.Next):
            position = layout.slot(instruction.position)
            targets = targets if s[position] != before[position] else []
        for target in targets:
            if isinstance(target, Local):
                before[slot] = value = s[slot := layout.slot(target)]
                if target.name and (target is not YOU or getattr(instruction, "until", None)):
                    yield f"{target.name} = {written(value, target.type, self._program)}"
                continue
            variable = target.variable
            for slot in layout.all_slots(variable):
                if s[slot] is not before[slot]:
                    old, new = held(before[slot], variable), held(s[slot], variable)
                    before[slot] = s[slot]
                    if old != new:
                        yield f"{_name_of(slot, variable, layout)}: {_change(old, new, variable)}"


def _is_a_line(instruction: ir.Instruction) -> bool:
    """The rest are the checker's own, which get from one line to another."""
    match instruction:
        case ir.Jump(unless=unless):
            return unless is not None
        case ir.Assign(target=Local()) | ir.Next() | ir.MarkTurn() | ir.EndAnswer():
            return False
        case ir.Return(place=place):
            return place.file.text[slice(*place.find())] == "stop"
    return True


def _is_one_line(one: RanLine, other: RanLine) -> bool:
    if one.place.file is not other.place.file:
        return False
    start, end = sorted(it.place.find()[0] for it in (one, other))
    return one.place.file.text.find("\n", start, end) < 0 and one.source == other.source


def held(value: Any, variable: Variable) -> Any:
    """What a slot stands for, without the engine's marks of who knows it."""
    if variable.is_secret_value:
        return value_of(value[0])
    return tuple(map(value_of, value)) if variable.zone else value


def keys_of(variable: Variable) -> list[str]:
    """For each of one owner's slots, what follows the name: `[blue]`, or nothing."""
    sorts = variable.key_pair or (() if variable.keys is None else (variable.keys,))
    keys = [[f"[{key}]" for key in (it.ids if isinstance(it, Kind) else it)] for it in sorts]
    return ["".join(it) for it in product(*keys)]


def _name_of(slot: int, variable: Variable, layout: Layout) -> str:
    owner, key = divmod(slot - layout.slot(variable), layout.width(variable))
    name = variable.name + keys_of(variable)[key]
    if variable.owner == "table":
        return name
    return (
        f"{written(owner, variable.owner if isinstance(variable.owner, Kind) else PLAYER)}.{name}"
    )


def _change(old: Any, new: Any, variable: Variable) -> str:
    if not isinstance(variable.type, ListOf):
        return f"{written(old, variable.type)} → {written(new, variable.type)}"
    lost, gained = Counter(old) - Counter(new), Counter(new) - Counter(old)
    parts = [
        f"{verb} {written(tuple(it.elements()), variable.type)}"
        for verb, it in (("loses", lost), ("gains", gained))
        if it
    ]
    return " and ".join(parts) or f"now in the order {written(new, variable.type)}"
