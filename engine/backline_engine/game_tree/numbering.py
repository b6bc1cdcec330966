"""A number for each action and each outcome of chance, the same in every process."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod

from backline_engine.closures.menus import BoundMove
from backline_engine.game_tree.ranges import Ranges
from backline_engine.runtime.naming import namer
from backline_rules import limits
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import Expr, Variable
from backline_rules.ir.instructions import NO_PICK
from backline_rules.ir.program import Program
from backline_rules.ir.types import PLAYER, Kind, Type
from backline_rules.ir.walk import entry_type

_MOST_OF_A_LINE = 30_000
"""Moves with an action each. Past this, the line's names are bound by one action after another."""
_MOST_WHOLE = 200_000
"""The same, for all lines together."""
_DIGITS = {it: f"digit {it}" for it in "-0123456789"}
_STOP = NO_PICK
"""Ends a selection, or the digits of a number."""


class Domains:
    """The ids that a value can have."""

    def __init__(self, ranges: Ranges, seats: int) -> None:
        self.ranges, self.seats = ranges, seats

    def values(self, type_: Type, source: Expr | Variable) -> tuple[range, bool]:
        """With whether they are all. Only those of a number may not be."""
        if isinstance(type_, Kind):
            return range(len(type_.ids)), True
        return (range(self.seats), True) if type_ == PLAYER else self.ranges.listed(source)

    def ids(self, type_: Type, source: Expr) -> tuple[list[str], bool]:
        values, are_all = self.values(entry_type(type_), source)
        return list(map(namer(entry_type(type_)), values)), are_all


class Actions:
    """Most moves are one action, named by the move's id. The rest are spelt with several."""

    def __init__(self, program: Program, domains: Domains) -> None:
        self._numbers: dict[str, int] = {}
        self.parts: dict[int, int] = {}
        """Each action that can be part of a longer move, and its place among those."""
        self._whole: set[tuple[int, int]] = set()
        for at, choose in enumerate(program.code):
            for number, line in enumerate(choose.branches if type(choose) is ir.Choose else ()):
                if not line.is_automatic and self._add_line(line, domains):
                    self._whole.add((at, number))
        self.names = list(self._numbers)

    def spelling(self, move: str, bound: BoundMove) -> tuple[int, ...]:
        """Of the moves of one decision, none is spelt as the beginning of another."""
        line, values = bound
        if (line.choice, line.number) in self._whole and move in self._numbers:
            return (self._numbers[move],)
        if line.amounts:
            ids = [*map(line.namers[0], values[0]), _STOP]
        else:
            ids = [f"{line.name}:"] if line.name else []
            ids += [name(value) for name, value in zip(line.namers, values, strict=True)]
        return tuple(self._numbers[part] for it in ids for part in self._parts_of(it))

    def _parts_of(self, id_: str) -> list[str]:
        is_listed = self._numbers.get(id_) in self.parts
        return [id_] if is_listed else [*map(_DIGITS.__getitem__, id_), _STOP]

    def _add_line(self, line: ir.Branch, domains: Domains) -> bool:
        """Whether its moves have an action each, rare numbers aside."""
        found = [domains.ids(local.type, values) for local, values in line.bindings]
        count = prod(len(ids) for ids, _ in found)
        is_whole = not line.amounts and (
            len(found) < 2 or count <= min(_MOST_OF_A_LINE, _MOST_WHOLE - len(self._numbers))
        )
        if is_whole:
            head = [[line.name]] if line.name else []
            self._add(map(":".join, product(*head, *(ids for ids, _ in found))))
        has_rare_numbers = not all(are_all for _, are_all in found)
        if has_rare_numbers or not is_whole:
            parts = [f"{line.name}:"] if line.name else []
            parts += [it for ids, _ in found for it in ids]
            parts += _DIGITS.values() if has_rare_numbers else ()
            parts += [_STOP] if has_rare_numbers or line.amounts else ()
            for number in self._add(parts):
                self.parts.setdefault(number, len(self.parts))
        return is_whole

    def _add(self, names: Iterable[str]) -> list[int]:
        return [self._numbers.setdefault(name, len(self._numbers)) for name in names]


class Outcomes:
    """An outcome is one face of a roll, or one card of a shuffle."""

    def __init__(self, program: Program, domains: Domains) -> None:
        found = [domains.ids(type_, source) for type_, source in _drawn_from(program)]
        self.names = list(dict.fromkeys(it for ids, _ in found for it in ids))
        self._numbers = {name: number for number, name in enumerate(self.names)}
        has_rare_numbers = not all(are_all for _, are_all in found)
        self.count = len(self.names) + limits.LIST_LENGTH * has_rare_numbers

    def numbered(self, ids: Sequence[str]) -> dict[int, str]:
        """The `ids` of one draw. Numbers that are not listed come last, from the lowest up."""
        rare = sorted((it for it in ids if it not in self._numbers), key=int)
        listed = sorted((self._numbers[it], it) for it in ids if it in self._numbers)
        return dict([*listed, *enumerate(rare, len(self.names))])


def _drawn_from(program: Program) -> Iterator[tuple[Type, Expr]]:
    for instruction in program.code:
        match instruction:
            case ir.Roll(faces=source) | ir.Shuffle(pile=source):
                yield source.type, source
