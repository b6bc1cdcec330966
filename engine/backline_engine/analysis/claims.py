"""What a condition says, in a form that is equal for the usual ways to write the same thing."""

from collections.abc import Callable, Hashable, Mapping
from functools import cache
from typing import NamedTuple

from backline_rules.ir import expressions as ex
from backline_rules.ir.expressions import Apply, Const, Expr, Operation, Query, Read
from backline_rules.ir.types import Kind, ListOf

_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_ZERO = ("value", 0)


class Claim(NamedTuple):
    """That some entry of a list passes all of the tests. With no list, that the tests hold."""

    values: Hashable
    tests: frozenset[Hashable]

    def implies(self, other: "Claim") -> bool:
        return self.values == other.values and self.tests >= other.tests


class Claims:
    def __init__(self, simplified: Callable[[Expr], Expr]) -> None:
        self._simplified = simplified
        self._shown_by = cache(self._follow_from)

    def of_line(self, values: Expr | None, name: ex.Local | None, where: Expr | None) -> Claim:
        """What must be so for a line of a menu to have a move."""
        some = self._has_entries(self._simplified(values)) if values else Claim(None, frozenset())
        return _narrowed(some, name, where and self._simplified(where))

    def shown_by(self, condition: Expr, holds: bool) -> frozenset[Claim]:
        return self._shown_by(self._simplified(condition), holds)

    def _follow_from(self, condition: Expr, holds: bool) -> frozenset[Claim]:
        found = {Claim(None, _tests(condition, holds, {}))}
        match condition:
            case _ if isinstance(condition.type, ListOf):
                found |= {self._has_entries(condition)} if holds else set()
            case Apply(formula=formula, arguments=[], player=None):
                found |= self.shown_by(formula.body, holds)
            case Operation(name="not", operands=[opposite]):
                found |= self._shown_by(opposite, not holds)
            case Operation(name=name, operands=parts) if name == ("and" if holds else "or"):
                found.update(*(self._shown_by(it, holds) for it in parts))
            case Operation(name=name, operands=[truths]) if name == ("any" if holds else "all"):
                found |= self._some(truths, lambda it: _comes_out_as(it, holds))
            case Operation(name=name, operands=[amount, Const(value=0)]) if name in _OPPOSITES:
                if (name if holds else _OPPOSITES[name]) in (">", "!="):
                    found |= self._not_zero(amount)
        return frozenset(found)

    def _not_zero(self, amount: Expr) -> set[Claim]:
        match amount:
            case Operation(name="length", operands=[values]):
                return {self._has_entries(values)}
            case Operation(name="sum", operands=[terms]):
                return self._some(
                    terms, lambda it: Operation(it.type, "!=", (it, Const(it.type, 0)))
                )
        return set()

    def _some(self, values: Expr, test: Callable[[Expr], Expr]) -> set[Claim]:
        """That `test` holds of one of `values`, put in terms of what those are worked out from."""
        match values:
            case Query(each=name, select=select) if select:
                plain = Query(values.source.type, name, values.source, values.where)
                return {_narrowed(self._has_entries(plain), name, test(select))}
            case Read(variable=variable, key=None) if variable.keys and not variable.key_pair:
                keys = variable.keys
                every = ("value", tuple(range(len(keys.ids)) if isinstance(keys, Kind) else keys))
                name = ex.Local(values.type, "key")
                entry = Read(variable.type, variable, values.owner, name)
                return {_narrowed(Claim(every, frozenset()), name, test(entry))}
        return set()

    def _has_entries(self, values: Expr) -> Claim:
        match values:
            case Apply(formula=formula, arguments=[], player=None):
                return self._has_entries(self._simplified(formula.body))
            case Query(select=None):
                return _narrowed(self._has_entries(values.source), values.each, values.where)
        return Claim(_form(values, {}), frozenset())


def _comes_out_as(truth: Expr, holds: bool) -> Expr:
    return truth if holds else Operation(truth.type, "not", (truth,))


def _narrowed(claim: Claim, name: ex.Local | None, test: Expr | None) -> Claim:
    if test is None:
        return claim
    return claim._replace(tests=claim.tests | _tests(test, True, {name: 0} if name else {}))


def _tests(condition: Expr, holds: bool, bound: Mapping[Expr, int]) -> frozenset[Hashable]:
    """They all pass if, and only if, `condition` comes out as `holds`."""
    match condition:
        case Operation(name="not", operands=[opposite]):
            return _tests(opposite, not holds, bound)
        case Operation(name=name, operands=parts) if name == ("and" if holds else "or"):
            return frozenset().union(*(_tests(it, holds, bound) for it in parts))
        case Operation(name=name, operands=[left, right]) if name in _OPPOSITES:
            name, other = name if holds else _OPPOSITES[name], _form(right, bound)
            if (name, other) == (">", _ZERO) and _is_never_negative(left):
                name = "!="
            return frozenset([(name, _form(left, bound), other)])
    return frozenset([(holds, _form(condition, bound))])


def _is_never_negative(number: Expr) -> bool:
    return isinstance(number, Read) and number.variable.low is not None and number.variable.low >= 0


def _form(part: object, bound: Mapping[Expr, int]) -> Hashable:
    """Equal for two expressions that differ only in what their queries call an entry."""
    match part:
        case ex.Local():
            return ("entry", bound[part]) if part in bound else part
        case Const(value=value):
            return "value", _form(value, bound)
        case Query(each=name):
            inside = {**bound, name: 1 + max(bound.values(), default=0)}
            rest = _form((part.where, part.order, part.select), inside)
            return Query, _form(part.source, bound), rest
        case ex.Typed():
            return type(part), *(_form(it, bound) for at, it in vars(part).items() if at != "type")
        case tuple():
            return tuple(_form(it, bound) for it in part)
    return part if isinstance(part, int | str | None) else ("object", id(part))
