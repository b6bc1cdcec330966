"""Which of a game's rules and items came into play."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from backline_rules.content.file_names import SCENARIO_FOLDER
from backline_rules.diagnostics import Place
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import YOU
from backline_rules.ir.program import Program
from backline_rules.ir.types import Kind


class Unreached(NamedTuple):
    place: Place
    what: str


@dataclass
class Coverage:
    """Plain data, so that it can be gathered in other processes. Items are named `kind.id`."""

    instructions: set[int] = field(default_factory=set)
    """Those that ran in real play, and those at which look-ahead refused a move."""
    modifiers: set[int] = field(default_factory=set)
    offered: Counter[tuple[int, str]] = field(default_factory=Counter)
    """For a seat and an item, at how many decisions some move named it, or a member of it.

    A line of a menu counts too, as `move.name`.
    """
    taken: Counter[tuple[int, str]] = field(default_factory=Counter)
    seen: set[str] = field(default_factory=set)
    """The items that lay face up or in a hand when a decision was made."""

    def merge(self, other: Coverage) -> None:
        self.instructions |= other.instructions
        self.modifiers |= other.modifiers
        self.offered.update(other.offered)
        self.taken.update(other.taken)
        self.seen |= other.seen

    def unreached(self, program: Program) -> list[Unreached]:
        """The first line of each stretch of rules that never ran, in the order of the files."""
        found = [
            Unreached(place, "this change")
            for number, place in enumerate(program.modifiers)
            if number not in self.modifiers
        ]
        for routine in program.routines:
            is_for_tests = routine.place.file.name.split("/")[1] == SCENARIO_FOLDER
            if not (is_for_tests or routine.is_event):
                found += self._unreached_in(routine, program)
        return sorted(found, key=lambda it: (it.place.file.path, it.place.find()))

    def _unreached_in(self, routine: ir.Routine, program: Program) -> Iterator[Unreached]:
        # Its last instruction is the return that every routine is given.
        body = range(routine.entry.at, routine.entry.at + routine.length - 1)
        if body and body[0] not in self.instructions:
            yield Unreached(routine.place, _described(routine))
            return
        entries: dict[int, str] = {}
        idle = {it.idle.at for at in body if isinstance(it := program.code[at], ir.Gather)}
        is_reported = False
        for at in body:
            instruction = program.code[at]
            if at in self.instructions:
                is_reported = False
                if isinstance(instruction, ir.Choose):
                    entries |= {it.target.at: it.name for it in instruction.branches if it.name}
            elif at in entries:
                is_reported = True
                yield Unreached(instruction.place, _described_choice(entries[at]))
            elif not (is_reported or at in idle or _only_closes_a_block(instruction)):
                is_reported = True
                yield Unreached(instruction.place, f"this part of {_described(routine)}")


def groups_of(kind: Kind) -> list[Kind]:
    """The kinds that its items belong to: those that a field is named after, as an offer's shop."""
    return [
        it.type
        for it in kind.fields.values()
        if isinstance(it.type, Kind) and it.type.name == it.name != kind.name
    ]


def memberships(program: Program) -> dict[str, list[str]]:
    """For each item that belongs to others, those others."""
    found: dict[str, list[str]] = {}
    for kind in program.kinds.values():
        for group in groups_of(kind):
            for item, index in zip(kind.ids, kind.fields[group.name].values, strict=True):
                if index is not None:
                    found.setdefault(f"{kind}.{item}", []).append(f"{group}.{group.ids[index]}")
    return found


def _described(routine: ir.Routine) -> str:
    if routine.effect:
        return f"the effect of {routine.name}"
    return f'the trigger "{routine.name}"' if " " in routine.name else f'"to {routine.name}"'


def _described_choice(name: str) -> str:
    return "the case in which nothing is chosen" if name == ir.NO_PICK else f'the choice "{name}"'


def _only_closes_a_block(instruction: ir.Instruction) -> bool:
    match instruction:
        case ir.Jump(unless=None) | ir.MarkTurn(begins=False) | ir.EndAnswer():
            return True
        case ir.Assign(target=target):
            return target is YOU
    return False
