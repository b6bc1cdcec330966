"""The functions in which the kernel asks the rules as it goes: ways over boards, and pairs."""

from collections.abc import Sequence

from backline_engine.closures.expressions.space import is_whole, walked_type
from backline_engine.wasm import abi, boards
from backline_engine.wasm.data import depth_of
from backline_engine.wasm.emitting import values
from backline_engine.wasm.emitting.compiling import Compiling
from backline_engine.wasm.emitting.values import Value
from backline_engine.wasm.emitting.wat import after, const, either, entry, load, op
from backline_rules import limits
from backline_rules.ir import expressions as ex
from backline_rules.ir.types import NUMBER, Kind


def pairs(c: Compiling, expr: ex.Pairs) -> Value:
    left, right, names = c.needed(expr.left), c.needed(expr.right), expr.test.parameters
    test = ex.Apply(expr.test.body.type, expr.test, names)
    function, given = c.callback(names, (left.entry(""), right.entry("")), test, is_test=True)
    code = c.body.call("most_pairs", left.code, right.code, function, given)
    return Value(code, 0, 0, values.ANY_LENGTH)


def spatial(c: Compiling, expr: ex.Spatial) -> Value:
    result = values.of_type(_code(c, expr), expr.type)
    if expr.type == NUMBER:
        return result._replace(low=0, may_be_nothing=False)
    if not result.depth:
        return result
    longest = limits.LIST_LENGTH if expr.name in ("rays", "steps") else len(expr.board.spots)
    return result._replace(
        may_be_nothing=False,
        may_hold_nothing=False,
        is_distinct=expr.name not in ("rays", "steps"),
        longest=values.ANY_LENGTH if expr.name == "lines" else longest,
    )


def _code(c: Compiling, expr: ex.Spatial) -> str:
    body, board, name = c.body, c.tables.board(expr.board), expr.name
    match name, expr.operands:
        case "every", _:
            return _field(board, "places")
        case "at", [column, row]:
            left, bottom, _, _ = boards.bounds(expr.board)
            across, up = c.needed(column).code, c.needed(row).code
            return _cell(c, expr, op("sub", across, left), op("sub", up, bottom))
        case "beside", [place, side]:
            start, sides = c.plain(place).code, expr.board.sides
            number = op(
                "add", op("rem_s", op("sub", c.needed(side).code, 1), len(sides)), len(sides)
            )
            direction = entry(const(c.tables.data.value(sides * 2)), number)
            return body.call("step", board, start, direction)
        case "step" | "steps" | "neighbours" | "lines", _:
            return body.call(name, board, *(_operand(c, it) for it in expr.operands))
    way, operands = _way(c, expr), [_operand(c, it) for it in expr.operands]
    if name == "ray":
        name, operands[1] = "rays", body.new_list(operands[1])
    if name == "reachable" and len(operands) == 2:
        name = "reachable_within"
    return body.call(name, *way, *operands)


def _operand(c: Compiling, expr: ex.Expr) -> str:
    value = c.plain(expr)
    return (
        value.code if isinstance(expr.type, Kind) else values.needed(c.body, value, "beyond").code
    )


def _field(board: int, name: str) -> str:
    return load(abi.offset(abi.Geometry, name), load(board))


def _cell(c: Compiling, expr: ex.Spatial, column: str, row: str) -> str:
    _, _, width, height = boards.bounds(expr.board)
    (hold_x, x), (hold_y, y) = c.body.held(column), c.body.held(row)
    is_inside = op("and", op("lt_u", x, width), op("lt_u", y, height))
    cell = entry(_field(c.tables.board(expr.board), "cells"), op("add", op("mul", y, width), x))
    return after(hold_x + hold_y, either(is_inside, cell, abi.NOTHING))


def _way(c: Compiling, expr: ex.Spatial) -> tuple[int, str | int]:
    kind = walked_type(expr)
    assert isinstance(kind, Kind)
    board, link_kind = c.tables.board(expr.board), boards.number_of(kind, expr.board)
    way, through = abi.Way(board, 0, False, 0, link_kind, len(kind.ids), 0, False), ""
    match expr:
        case ex.Spatial(way=ex.Formula(parameters=names, body=body)):
            way, through = _by_rule(c, way, names, c.tables.simplified(body))
        case ex.Spatial(through=ex.Query(where=ex.Typed() as where, select=None) as query) if (
            is_whole(query)
        ):
            way, through = _by_rule(c, way, (query.each,), where)
        case ex.Spatial(through=ex.Typed() as listed):
            through = values.needed(c.body, c.plain(listed)).code
    return c.tables.data.add(way), through or 0


def _by_rule(
    c: Compiling, way: abi.Way, names: Sequence[ex.Local], rule: ex.Expr
) -> tuple[abi.Way, str]:
    way = way._replace(cost=1 + c.tables.cost(rule), is_price=rule.type == NUMBER)
    match rule:
        case ex.Operation(
            name="==" | "!=" as test,
            operands=[ex.Read(key=None) as own, ex.Const() | ex.Local() as other],
        ) if own.owner is names[-1] and other not in names and not depth_of(own.type):
            value = c.value(other)
            if not (own.variable.secret or value.may_be_hidden):
                first = c.tables.address(own.variable)
                way = way._replace(compared=first, must_differ=test == "!=")
                return way, c.body.new_list(value.code)
    place = values.of_type("", names[-1].type)._replace(may_be_nothing=False)
    function, given = c.callback(names, [place] * len(names), rule, is_test=not way.is_price)
    return way._replace(rule=function), given
