"""The operators on single values. Those on lists and texts have files of their own."""

from backline_engine.wasm import abi
from backline_engine.wasm.emitting import lists, texts, values
from backline_engine.wasm.emitting.compiling import Compiling
from backline_engine.wasm.emitting.module import Body
from backline_engine.wasm.emitting.values import Value
from backline_engine.wasm.emitting.wat import after, const, either, length, op, select
from backline_rules import limits
from backline_rules.ir.expressions import Const, Expr, Operation
from backline_rules.ir.types import TRUTH

_COMPARISONS = {"<": "lt_s", "<=": "le_s", ">": "gt_s", ">=": "ge_s"}
_CHEAP = 160
"""Characters of code that take less time to run than a jump that was guessed wrongly."""


def test(c: Compiling, expr: Expr) -> str:
    match expr:
        case Operation(name="and" | "or" as name, operands=[first, second]):
            one, effects = c.test(first), c.body.effects
            with c.body.maybe():
                other = c.test(second)
            if c.body.effects == effects and len(other) < _CHEAP and "store" not in other:
                return op(name, one, other)
            return either(one, other, 0) if name == "and" else either(one, 1, other)
        case Operation(name=">", operands=[Operation(name="length") as size, Const(value=0)]):
            return c.test(size.operands[0])
    if c.is_looped(expr):
        return c.loop(expr).has_any().code
    return is_true(c.body, c.value(expr))


def is_true(body: Body, value: Value) -> str:
    if value.depth:
        return op("ne", length(values.needed(body, value).code), 0)
    value = values.plain(body, value)
    return op("gt_s", value.code, 0) if value.may_be_nothing else value.code


def operation(c: Compiling, expr: Operation) -> Value:
    name, operands, body = expr.name, expr.operands, c.body
    match name, operands:
        case "+" | "-" | "taken_from" | "*" | "/" | "%", _:
            return _arithmetic(body, name, c.needed(operands[0]), c.needed(operands[1]))
        case ">", [Operation(name="length"), Const(value=0)]:
            return values.truth(c.test(expr))
        case "<" | "<=" | ">" | ">=", _:
            return values.truth(op(_COMPARISONS[name], *(c.needed(it).code for it in operands)))
        case "==" | "!=", _:
            return _equality(body, name, *map(c.value, operands))
        case "not", [opposite]:
            return values.truth(op("eqz", c.test(opposite)))
        case "and" | "or", _:
            return _logic(c, expr)
        case "min" | "max", _:
            return _extreme(body, name, *(values.at_rest(body, c.value(it)) for it in operands))
        case "if", [condition, then, otherwise]:
            return _conditional(c, c.test(condition), then, otherwise)
        case "if_anyone", [player, count]:
            is_anyone = op("ne", (who := c.value(player)).code, abi.NOTHING)
            with body.maybe():
                body.sure |= {who.code} if who.code.count("(") <= 2 else set()
                return _conditional(c, is_anyone, count, Const(expr.type, 0))
        case "for_each_copy", [copies, amount]:
            hold, held = body.held((times := c.needed(copies)).code)
            with body.maybe():
                product = _arithmetic(body, "*", times.given_by(held), c.needed(amount), "beyond")
            code = after(hold, either(held, product.code, 0))
            return values.joined_with(code, product, Value("", 0, 0, 0))
    return texts.operation(c, expr) or lists.operation(c, expr)


def _arithmetic(body: Body, name: str, a: Value, b: Value, how: str = "broken") -> Value:
    if name == "+":
        return values.summed(body, op("add", a.code, b.code), a.low + b.low, a.high + b.high)
    if name in ("-", "taken_from"):
        a, b = (a, b) if name == "-" else (b, a)
        return values.summed(body, op("sub", a.code, b.code), a.low - b.high, a.high - b.low)
    if name == "*":
        ends = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        if max(map(abs, ends)) <= limits.NUMBER:
            return Value(op("mul", a.code, b.code), 0, min(ends), max(ends))
        product = f"(i64.mul (i64.extend_i32_s {a.code}) (i64.extend_i32_s {b.code}))"
        return lists.narrowed(body, product, how)._replace(low=max(min(ends), -limits.NUMBER))
    return _division(body, name, a, b)


def _division(body: Body, name: str, a: Value, b: Value) -> Value:
    """As in Python, it rounds down."""
    size = max(map(abs, (a.low, a.high) if name == "/" else (b.low, b.high)))
    if a.low >= 0 and b.low > 0:
        return Value(op("div_u" if name == "/" else "rem_u", a.code, b.code), 0, 0, size)
    (hold_x, x), (hold_y, y) = body.held(a.code), body.held(b.code)
    check = body.fail_if(op("eqz", y)) if b.low <= 0 <= b.high else ""
    hold_rest, rest = body.held(op("rem_s", x, y))
    was_rounded_up = op("and", op("ne", rest, 0), op("lt_s", op("xor", rest, y), 0))
    if name == "/":
        code, low = op("sub", op("div_s", x, y), was_rounded_up), -size
    else:
        code, low = op("add", rest, select(was_rounded_up, y, 0)), 0 if b.low >= 0 else -size
    return Value(after(hold_x + hold_y + check + hold_rest, code), 0, low, size)


def _equality(body: Body, name: str, a: Value, b: Value) -> Value:
    if depth := max(a.depth, b.depth):
        same = body.call("equal", a.code, b.code, depth)
        return values.truth(same if name == "==" else op("eqz", same))
    a, b = values.plain(body, a), values.plain(body, b)
    return values.truth(op("eq" if name == "==" else "ne", a.code, b.code))


def _logic(c: Compiling, expr: Operation) -> Value:
    """A secret truth comes through as the very card."""
    if TRUTH not in c.tables.hidden_types:
        return values.truth(c.test(expr))
    hold, held = c.body.held((first := c.value(expr.operands[0])).code)
    holds = is_true(c.body, first.given_by(held))
    with c.body.maybe():
        second = c.value(expr.operands[1])
    ways = (second.code, held) if expr.name == "and" else (held, second.code)
    return values.joined_with(after(hold, either(holds, *ways)), first, second)


def _extreme(body: Body, name: str, a: Value, b: Value) -> Value:
    (hold_x, x), (hold_y, y) = body.held(a.code), body.held(b.code)
    sides = (values.needed(body, it).code for it in (a.given_by(x), b.given_by(y)))
    code = after(hold_x + hold_y, select(op("le_s" if name == "min" else "ge_s", *sides), x, y))
    pick = min if name == "min" else max
    is_hidden = a.may_be_hidden or b.may_be_hidden
    return Value(code, 0, pick(a.low, b.low), pick(a.high, b.high), is_hidden)


def _conditional(c: Compiling, holds: str, then: Expr, otherwise: Expr) -> Value:
    ways = []
    for way in (then, otherwise):
        with c.body.maybe():
            ways.append(values.at_rest(c.body, c.value(way)))
    are_constant = all(it.code == const(it.low) for it in ways)
    code = (select if are_constant else either)(holds, *(it.code for it in ways))
    return values.joined_with(code, *ways)
