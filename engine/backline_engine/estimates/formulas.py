"""The numbers that a game's own formulas give, and others that take a loop to work out."""

from collections.abc import Iterator

from backline_rules.ir import expressions as ex
from backline_rules.ir.expressions import YOU
from backline_rules.ir.program import OUTSIDE_NAMES, Program
from backline_rules.ir.types import NUMBER, PLAYER, TRUTH, Kind, ListOf, Type
from backline_rules.ir.walk import entry_type, within

_FEW_ITEMS = 8
"""A formula is asked about each item of a kind so small. Otherwise, about those in each place."""

Named = Iterator[tuple[str, ex.Expr]]


def name_of(variable: ex.Variable) -> str:
    owner = variable.owner
    return f"{owner}.{variable.name}" if isinstance(owner, Kind) else variable.name


def lasting_variables(program: Program) -> list[ex.Variable]:
    """Names that begin with _ give way to a mod's, so they may not last."""
    return [it for it in program.variables if not it.name.startswith("_")]


def formulas_of(program: Program) -> Named:
    """Each gives a number for `you`. Any may break the rules in some position."""
    for name, formula in program.formulas.items():
        if not name.startswith("_") and _is_countable(formula.body.type):
            yield from _applied(name, formula, program)
    for variable in lasting_variables(program):
        if isinstance(kind := variable.owner, Kind) and variable.type in (NUMBER, TRUTH):
            each = ex.Local(kind, "each")
            for place, items in _own_items(kind, program) if variable.keys is None else ():
                value = ex.Read(variable.type, variable, each)
                yield f"{name_of(variable)}({place})", _total(each, items, value)


def is_of_position(expr: ex.Expr) -> bool:
    parts = list(within(expr))
    return any(isinstance(it, ex.Read | ex.Outline) for it in parts) and not any(
        it in OUTSIDE_NAMES for it in parts
    )


def _is_countable(type_: Type) -> bool:
    if isinstance(type_, ListOf):
        return type_.of == PLAYER or isinstance(type_.of, Kind)
    return type_ in (NUMBER, TRUTH, PLAYER) or isinstance(type_, Kind)


def _as_number(value: ex.Expr) -> ex.Expr:
    if value.type == NUMBER:
        return value
    if isinstance(value.type, ListOf):
        if value.type.of == PLAYER:
            return ex.Operation(NUMBER, "copies", (YOU, value))
        return ex.Operation(NUMBER, "length", (value,))
    if value.type == PLAYER:
        value = ex.Operation(TRUTH, "==", (value, YOU))
    elif value.type != TRUTH:
        value = _is_something(value)
    return ex.Operation(NUMBER, "if", (value, ex.Const(NUMBER, 1), ex.Const(NUMBER, 0)))


def _is_something(value: ex.Expr) -> ex.Expr:
    return ex.Operation(TRUTH, "!=", (value, ex.Const(value.type, None)))


def _total(each: ex.Local, items: ex.Expr, value: ex.Expr) -> ex.Expr:
    numbers = ex.Query(ListOf(NUMBER), each, items, _is_something(each), (), _as_number(value))
    return ex.Operation(NUMBER, "sum", (numbers,))


def _applied(name: str, formula: ex.Formula, program: Program) -> Named:
    def given(*arguments: ex.Expr) -> ex.Expr:
        return ex.Apply(formula.body.type, formula, arguments)

    match [it.type for it in formula.parameters]:
        case []:
            yield name, _as_number(given())
        case [Kind() as kind] if len(kind.ids) <= _FEW_ITEMS:
            for item, id_ in enumerate(kind.ids):
                yield f"{name}({id_})", _as_number(given(ex.Const(kind, item)))
        case [Kind() as kind]:
            each = ex.Local(kind, "each")
            for place, items in (*_own_items(kind, program), *_open_items(kind, program)):
                yield f"{name}({place})", _total(each, items, given(each))
        case [type_] if type_ == PLAYER:
            yield f"{name}(you)", _as_number(given(YOU))


def _every(kind: Kind) -> ex.Expr:
    return ex.Const(ListOf(kind), tuple(range(len(kind.ids))))


def _listed(variable: ex.Variable, owner: ex.Expr | None) -> ex.Expr:
    read = ex.Read(variable.type, variable, owner)
    return read if variable.zone else ex.Operation(ListOf(variable.type), "list", (read,))


def _own_items(kind: Kind, program: Program) -> Named:
    """Those that `you` hold, and those that name `you`."""
    for it in (it for it in lasting_variables(program) if it.keys is None):
        if it.owner == "player" and entry_type(it.type) is kind and not it.is_seen_by_nobody:
            yield it.name, _listed(it, YOU)
        elif it.owner is kind and it.type == PLAYER:
            each = ex.Local(kind, "each")
            is_own = ex.Operation(TRUTH, "==", (ex.Read(PLAYER, it, each), YOU))
            yield name_of(it), ex.Query(ListOf(kind), each, _every(kind), is_own)


def _open_items(kind: Kind, program: Program) -> Named:
    for it in lasting_variables(program):
        if it.keys is not None or it.secret or entry_type(it.type) is not kind:
            continue
        if it.owner == "table":
            yield it.name, _listed(it, None)
        elif isinstance(it.owner, Kind) and not it.zone:
            each = ex.Local(it.owner, "each")
            held = ex.Read(kind, it, each)
            yield name_of(it), ex.Query(ListOf(kind), each, _every(it.owner), None, (), held)
