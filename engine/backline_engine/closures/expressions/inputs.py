"""Finds the slots that an expression reads. While those stay the same, so does its value."""

from collections.abc import Callable, Hashable
from operator import itemgetter
from typing import NamedTuple, assert_never

from backline_engine.runtime.layout import YOU, ZERO, Layout, Slots
from backline_rules.ir import expressions as ex
from backline_rules.ir.types import TEXT, ListOf, Per, Type
from backline_rules.ir.walk import entry_type, parts

_MOST_SLOTS = 32


class Inputs(NamedTuple):
    fixed: frozenset[int] = frozenset()
    yours: frozenset[tuple[int, int]] = frozenset()
    """Slots that depend on who `you` is: each as seat 0's, and the distance to the next seat's."""

    def __or__(self, other: "Inputs") -> "Inputs":
        return Inputs(self.fixed | other.fixed, self.yours | other.yours)

    def without(self, *slots: int) -> "Inputs":
        return Inputs(self.fixed.difference(slots), self.yours)

    @property
    def size(self) -> int:
        return len(self.fixed) + len(self.yours)


class InputFinder:
    def __init__(self, layout: Layout, body_of: Callable[[ex.Formula], ex.Expr]) -> None:
        self._layout = layout
        self._body_of = body_of
        self._found: dict[ex.Expr, Inputs | None] = {}

    def of(self, expr: ex.Expr) -> Inputs | None:
        """None if there are many, or if `expr` must really be worked out each time."""
        if expr not in self._found:
            inputs = self._find(expr)
            self._found[expr] = inputs if inputs and inputs.size <= _MOST_SLOTS else None
        return self._found[expr]

    def readers(self, inputs: Inputs) -> dict[int | None, Callable[[Slots], Hashable]]:
        """For each seat as `you`, the function that gathers these inputs. Seats that have the same
        values get the same key."""
        fixed, yours = sorted(inputs.fixed), sorted(inputs.yours)
        # With fewer than two slots, itemgetter would not give a tuple.
        fixed += [ZERO] * (2 - inputs.size)
        readers: dict[int | None, Callable[[Slots], Hashable]] = {
            seat: itemgetter(*(fixed + [first + seat * width for first, width in yours]))
            for seat in range(self._layout.seats)
        }
        readers[None] = itemgetter(*(fixed + [YOU] * (len(yours) + 1))) if yours else readers[0]
        return readers

    def _find(self, expr: ex.Expr) -> Inputs | None:
        match expr:
            case ex.Local():
                is_simple = entry_type(expr.type) != TEXT and _depth(expr.type) <= 1
                return Inputs(frozenset([self._layout.slot(expr)])) if is_simple else None
            # Text holds the seats' names, and a modifier is left in only to be traced.
            case ex.Shown() | ex.Modifier() | ex.Outline() | ex.Operation(name="join"):
                return None
            case ex.Read():
                return self._of_read(expr)
            case ex.Query():
                inside, source = self._of_all(parts(expr)[1:]), self.of(expr.source)
                return inside and source and inside.without(self._layout.slot(expr.each)) | source
            case (
                ex.Apply(formula=formula)
                | ex.Pairs(test=formula)
                | ex.Spatial(way=ex.Formula() as formula)
            ):
                found = self._of_all(parts(expr))
                if (inside := found and self._of_formula(formula)) and getattr(
                    expr, "player", None
                ):
                    inside = self._for_anyone(inside)
                return found and inside and found | inside
            case ex.Const() | ex.Printed() | ex.Operation() | ex.Spatial():
                return self._of_all(parts(expr))
        assert_never(expr)

    def _of_all(self, exprs: list[ex.Expr]) -> Inputs | None:
        total = Inputs()
        for expr in exprs:
            if (inputs := self.of(expr)) is None:
                return None
            total |= inputs
        return total

    def _of_formula(self, formula: ex.Formula) -> Inputs | None:
        inputs = self.of(self._body_of(formula))
        return inputs and inputs.without(*map(self._layout.slot, formula.parameters))

    def _for_anyone(self, inputs: Inputs) -> Inputs:
        seats = range(self._layout.seats)
        theirs = {first + seat * width for first, width in inputs.yours for seat in seats}
        return Inputs(inputs.fixed - {YOU} | theirs)

    def _of_read(self, read: ex.Read) -> Inputs | None:
        variable, layout = read.variable, self._layout
        slots, width = layout.all_slots(variable), layout.width(variable)
        is_yours = read.owner is ex.YOU
        found = self._of_all(
            [part for part in parts(read) if not (is_yours and part is read.owner)]
        )
        offsets = range(width)
        if (
            isinstance(read.key, ex.Const)
            and (offset := key_offset(variable, read.key)) is not None
        ):
            offsets = range(offset, offset + (read.type.size if isinstance(read.type, Per) else 1))
        owners = range(1 if is_yours else layout.owners(variable))
        if isinstance(read.owner, ex.Const) and read.owner.value is not None:
            owners = range(read.owner.value, read.owner.value + 1)
        if not found or variable.secret or len(owners) * len(offsets) > _MOST_SLOTS:
            return None
        own = [slots.start + owner * width + offset for owner in owners for offset in offsets]
        if is_yours:
            return found | Inputs(yours=frozenset((slot, width) for slot in own))
        return found | Inputs(frozenset(own))


def key_offset(variable: ex.Variable, key: ex.Const) -> int | None:
    """Where a key lies among one owner's slots; None if it is not one of the variable's."""
    if isinstance(variable.keys, range):
        return variable.keys.index(key.value) if key.value in variable.keys else None
    return None if key.value is None else int(key.value)


def _depth(type_: Type) -> int:
    return 1 + _depth(type_.of) if isinstance(type_, ListOf | Per) else 0


def is_nested(type_: Type) -> bool:
    """Whether it is a list of lists. A text is a list of spans."""
    return _depth(type_) + (entry_type(type_) == TEXT) > 1
