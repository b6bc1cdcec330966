"""The functions in which the kernel asks the rules as it goes: ways over boards, and pairs."""

from backline_engine.closures.expressions.space import is_whole, walked_type
from backline_engine.wasm import abi, boards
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
    kind, rule, cost, through = walked_type(expr), 0, 0, ""
    assert isinstance(kind, Kind)
    place = values.of_type("", kind)._replace(may_be_nothing=False)
    is_price = bool(expr.way and expr.way.body.type == NUMBER)
    if expr.way:
        names = expr.way.parameters
        asked = ex.Apply(expr.way.body.type, expr.way, names)
        rule, through = c.callback(names, [place] * len(names), asked, is_test=not is_price)
    elif (
        isinstance(query := expr.through, ex.Query)
        and query.where
        and not query.select
        and is_whole(query)
    ):
        cost = 1 + c.tables.cost(query.where)
        rule, through = c.callback([query.each], [place], query.where, is_test=True)
    elif expr.through:
        through = values.needed(c.body, c.plain(expr.through)).code
    link_kind = boards.number_of(kind, expr.board)
    way = abi.Way(c.tables.board(expr.board), rule, is_price, cost, link_kind, len(kind.ids))
    return c.tables.data.add(way), through or 0
