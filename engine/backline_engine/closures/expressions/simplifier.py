"""Rewrites expressions to give the same values with less work."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from itertools import islice

from backline_rules.ir import expressions as ex
from backline_rules.ir.expressions import YOU, Const, Expr, Operation
from backline_rules.ir.types import NUMBER, TEXT, TRUTH
from backline_rules.ir.walk import parts, rebuilt, within

_LONGEST_INLINED = 24
_LONGEST_CHAIN = 6
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


class Simplifier:
    def __init__(
        self,
        constant: Callable[[Expr], Const | None],
        is_remembered: Callable[[Expr], bool],
        *,
        keep_modifiers: bool,
    ) -> None:
        """`constant` gives the value of an expression that never changes, and None for others.
        `is_remembered` says whether a formula with this body should keep its answers."""
        self._is_remembered = is_remembered
        self._constant = constant
        self._keep_modifiers = keep_modifiers
        self._done: dict[Expr, Expr] = {}

    def simplified(self, expr: Expr) -> Expr:
        if expr not in self._done:
            self._done[expr] = self._simplified(expr, {})
        return self._done[expr]

    def _simplified(self, expr: Expr, given: Mapping[Expr, Expr]) -> Expr:
        """`given` holds what to put in place of some names."""
        if isinstance(expr, ex.Local | Const):
            return given.get(expr, expr)
        if isinstance(expr, ex.Modifier) and not self._keep_modifiers:
            return self._simplified(expr.amount, given)
        made = rebuilt(expr, lambda part: self._simplified(part, given))
        if isinstance(made, ex.Apply):
            made = self._inlined(replace(made, player=made.player or given.get(YOU)))
        elif isinstance(made, Operation):
            made = _shortened(made)
        return self._constant(made) or made

    def _inlined(self, apply: ex.Apply) -> Expr:
        """A short formula's body in place of its use. One that keeps its answers stays a formula,
        so that all its uses share them."""
        body = self.simplified(apply.formula.body)
        inside = list(islice(within(body, formulas=False), _LONGEST_INLINED + 1))
        if len(inside) > _LONGEST_INLINED or self._is_remembered(body):
            return apply
        given: dict[Expr, Expr] = dict(zip(apply.formula.parameters, apply.arguments, strict=True))
        uses = Counter(inside)
        if apply.player:
            given[YOU] = apply.player
            uses[YOU] += sum(isinstance(part, ex.Apply) for part in inside)
        if any(uses[name] > 1 and parts(value) for name, value in given.items()):
            return apply
        return self._simplified(body, given)


def _shortened(expr: Operation) -> Expr:
    match expr.name, expr.operands:
        case "not", [Operation(name=name, operands=sides)] if name in _OPPOSITES:
            return Operation(TRUTH, _OPPOSITES[name], sides)
        case "not", [Operation(name="in", operands=sides)]:
            return Operation(TRUTH, "not_in", sides)
        case "if", [Const(value=holds), then, otherwise]:
            return then if holds else otherwise
        case ("and" | "or") as name, [Const(value=holds) as first, second]:
            return second if holds == (name == "and") else first
        case (("+" | "-"), [number, Const(value=0)]):
            return number
        case "sum", [Operation(name="list", operands=terms)] if len(terms) <= _LONGEST_CHAIN:
            return reduce(lambda *both: _shortened(Operation(NUMBER, "+", both)), terms)
        case (("+" | "*" | "min" | "max" | "==" | "!="), [Const() as fixed, other]):
            return Operation(expr.type, expr.name, (other, fixed))
        case "-", [Const() as fixed, other]:
            return Operation(NUMBER, "taken_from", (other, fixed))
        case "entry", [Const() as fixed, position]:
            return Operation(expr.type, "entry_of", (position, fixed))
        case "==", [Operation(name="length", operands=values), Const(value=0)]:
            return Operation(TRUTH, "not", values)
        case "text", [only] if only.type == TEXT:
            return only
    return expr
