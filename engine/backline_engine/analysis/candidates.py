"""Finds the values that an expression could ever have, for a sample to guess among.

They follow from the rules alone, so they tell nobody anything about a game in progress. They may
include some that cannot really occur.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import product
from typing import assert_never

from backline_rules import limits
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.graph import Graph
from backline_rules.ir.types import PLAYER, TRUTH, Kind, Type
from backline_rules.ir.walk import entry_type, expressions_of, flattened, within

_MOST = 200
_SOME_NUMBERS = range(11)
"""For a number that the rules put no bounds on."""
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a // (b or 1),
    "%": lambda a, b: a % (b or 1),
    "min": min,
    "max": max,
}
_COUNTS = ("length", "copies", "position", "sum", "for_each_copy")
_FIRST_OPERAND_ONLY = ("entry", "for_key", "without", "repeat", "turned")
_NOT_FIRST_OPERAND = ("if", "take", "starting_with", "if_anyone")


class Candidates:
    def __init__(self, graph: Graph, seats: int) -> None:
        self._seats = seats
        self._given: dict[object, list[object]] = defaultdict(list)
        """For each name and variable, all that the rules ever put in it."""
        self._counted: set[object] = set()
        self._found: dict[ex.Expr, set[int]] = {}
        for at, instruction in enumerate(graph.code):
            self._note(instruction, graph.group_at.get(at))
        for group, routines in graph.groups.items():
            for routine in routines:
                for number, parameter in enumerate(routine.parameters):
                    self._given[parameter].append((group, number))
        for part in within(*(expr for it in graph.code for expr in expressions_of(it))):
            if isinstance(part, ex.Query):
                self._given[part.each].append(part.source)
            elif isinstance(part, ex.Apply):
                for parameter, value in zip(part.formula.parameters, part.arguments, strict=True):
                    self._given[parameter].append(value)

    def of(self, *exprs: ex.Expr) -> tuple[int, ...]:
        """For a list, what its entries could be."""
        try:
            found = {value for expr in exprs for value in self._values(expr)}
        except RecursionError:
            found = set()
        return tuple(sorted(found or self._any(entry_type(exprs[0].type))))

    def _note(self, instruction: ir.Instruction, group: object) -> None:
        match instruction:
            case ir.Assign(target=target, value=value):
                self._given[_holder(target)].append(value)
            case ir.Adjust(counter=counter):
                self._counted.add(_holder(counter))
            case ir.Transfer(target=ex.Read(variable=zone), how=how, what=what, source=source):
                self._given[zone].append(what if how == "these" else source)
            case ir.Next(each=local, values=values) | ir.Roll(result=local, faces=values):
                self._given[local].append(values)
            case ir.Choose(branches=branches):
                for local, values in (it for branch in branches for it in branch.bindings):
                    self._given[local].append(values)
            case ir.Call(arguments=arguments):
                for number, argument in enumerate(arguments):
                    self._given[group, number].append(argument)
            case ir.Transfer() | ir.Shuffle() | ir.Require() | ir.Say() | ir.Reveal():
                pass
            case (
                ir.Jump()
                | ir.Return()
                | ir.MarkTurn()
                | ir.EndGame()
                | ir.Gather()
                | ir.EndAnswer()
            ):
                pass
            case _:
                assert_never(instruction)

    def _values(self, expr: ex.Expr) -> set[int]:
        if expr not in self._found:
            # This stands while a value is being worked out from itself.
            self._found[expr] = set(self._any(entry_type(expr.type)))
            found: set[int] = set()
            reached: dict[object, None] = {expr: None}
            waiting: list[object] = [expr]
            for source in waiting:
                found.update(self._made_by(source))
                fresh = [it for it in self._copied_from(source) if it not in reached]
                reached |= dict.fromkeys(fresh)
                waiting += fresh
            is_item = isinstance(entry_type(expr.type), Kind)
            self._found[expr] = found if is_item else set(_thinned(found))
        return self._found[expr]

    def _copied_from(self, source: object) -> Iterable[object]:
        """Those whose values `source` hands on unchanged."""
        match source:
            case ex.Read(variable=variable):
                return [variable]
            case ex.Outline(part="top", zone=zone):
                return [zone]
            case ex.Query(select=select):
                return [select or source.source]
            case ex.Apply(formula=formula):
                return [formula.body]
            case ex.Modifier(amount=amount):
                return [amount]
            case ex.Operation(name=name, operands=operands):
                if name in (*_ARITHMETIC, *_COUNTS, "range", "counting") or source.type == TRUTH:
                    return []
                if name in _FIRST_OPERAND_ONLY:
                    return operands[:1]
                return operands[1:] if name in _NOT_FIRST_OPERAND else operands
        return self._given.get(source, [])

    def _made_by(self, source: object) -> Iterable[int]:
        match source:
            case ex.Const(value=value):
                return _entries(value)
            case ex.Printed(values=values, item=item):
                return _entries([values[it] for it in self._values(item)])
            case ex.Variable(low=low, high=high) if source in self._counted:
                least = low or 0
                some = max(least + _SOME_NUMBERS[-1], 2 * source.initial)
                most = max(self._values(high), default=0) if high else some
                return _between(least, most)
            case ex.Variable(initial=initial):
                return _entries(initial)
            case ex.Operation(name="range", operands=[first, last]):
                return _between(
                    min(self._values(first), default=0), max(self._values(last), default=0)
                )
            case ex.Operation(name=name, operands=operands) if name in _ARITHMETIC:
                results = (_ARITHMETIC[name](*it) for it in product(*map(self._values, operands)))
                return [it for it in results if abs(it) <= limits.NUMBER]
            case ex.Typed(type=type_) if source in self._counted or not self._copied_from(source):
                return self._any(entry_type(type_))
        return ()

    def _any(self, type_: Type) -> range:
        if isinstance(type_, Kind):
            return range(len(type_.ids))
        return (
            range(2 if type_ == TRUTH else self._seats)
            if type_ in (TRUTH, PLAYER)
            else _SOME_NUMBERS
        )


def _holder(target: ex.Local | ex.Read) -> object:
    return target.variable if isinstance(target, ex.Read) else target


def _entries(value: object) -> list[int]:
    return [int(it) for it in flattened(value) if isinstance(it, int)]


def _between(least: int, most: int) -> range:
    return range(least, most + 1, 1 + max(0, most - least) // _MOST)


def _thinned(numbers: set[int]) -> list[int]:
    return sorted(numbers)[:: 1 + len(numbers) // (_MOST + 1)]
