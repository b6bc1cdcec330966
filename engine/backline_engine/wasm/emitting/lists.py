"""The built-in functions on lists."""

from backline_engine.wasm import abi
from backline_engine.wasm.data import depth_of
from backline_engine.wasm.emitting import values
from backline_engine.wasm.emitting.compiling import Compiling
from backline_engine.wasm.emitting.module import Body
from backline_engine.wasm.emitting.values import Value
from backline_engine.wasm.emitting.wat import (
    after,
    assign,
    either,
    entry,
    length,
    op,
    select,
    when,
)
from backline_rules import limits
from backline_rules.ir.expressions import Expr, Operation
from backline_rules.ir.program import PLAYERS


def operation(c: Compiling, expr: Operation) -> Value:
    body, first, last = c.body, expr.operands[0], expr.operands[-1]
    match expr.name:
        case "list":
            entries = [values.as_entry(body, c.value(it)) for it in expr.operands]
            code = body.new_list(*(it.code for it in entries))
            made = values.joined_with("", *entries).listed(code, len(entries))
            return made._replace(is_distinct=len(entries) == 1)
        case "range":
            return c.loop(expr).to_list()
        case "length" if c.is_looped(first):
            return c.loop(first).count()
        case "length":
            return Value(length((it := c.needed(first)).code), 0, 0, it.longest)
        case "in" | "not_in" | "copies" | "position":
            return _search(c, expr.name, first, last)
        case "any" | "all":
            (loop := c.loop(first)).apply_test()
            holds = op("gt_s", values.plain(body, loop.entry).code, 0)
            if expr.name == "any":
                return loop.has_any(holds)
            return values.truth(op("eqz", loop.has_any(op("eqz", holds)).code))
        case "sum":
            return _sum(c, first)
        case "least" | "most":
            return _extreme(c, first, "lt_s" if expr.name == "least" else "gt_s")
        case "entry" | "entry_of" | "for_key":
            return _entry(c, expr.name, first, last)
        case "first" | "last":
            hold, held = body.held((it := c.needed(first)).code)
            index = 0 if expr.name == "first" else op("sub", length(held), 1)
            code = after(hold, either(length(held), entry(held, index), abi.NOTHING))
            return it.entry(code)._replace(may_be_nothing=True)
        case "next":
            return _next(c, first, last)
    return _by_kernel(c, expr.name, first, last)


def _by_kernel(c: Compiling, name: str, first: Expr, last: Expr) -> Value:
    call = c.body.call
    if name == "starting_with":
        start, it = c.value(first), c.needed(last)
        return it.given_by(call(name, start.code, it.code, max(0, it.depth - 1)))
    one = c.needed(first)
    match name:
        case "distinct":
            code = one.code if one.is_distinct else call(name, one.code, one.depth - 1)
            return one._replace(code=code, is_distinct=True)
        case "reversed":
            return one.given_by(call(name, one.code))
        case "merged":
            return one.entry(call(name, one.code))._replace(depth=max(1, one.depth - 1))
    other = c.needed(last)
    match name:
        case "take":
            return other.given_by(call("first_few", one.code, other.code))
        case "turned":
            return one.given_by(call(name, one.code, other.code))
        case "repeat":
            code = call("repeated", one.code, other.code)
            return one._replace(code=code, is_distinct=False, longest=limits.LIST_LENGTH)
        case "concat":
            both = values.joined_with(call(name, one.code, other.code), one, other)
            longest = min(one.longest + other.longest, limits.LIST_LENGTH)
            return both._replace(is_distinct=False, longest=longest)
        case "without":
            depth = max(one.depth, other.depth) - 1
            return one.given_by(call(name, one.code, other.code, depth))
        case "same_entries":
            return values.truth(call(name, one.code, other.code))
    raise NotImplementedError(name)


def _search(c: Compiling, name: str, sought: Expr, among: Expr) -> Value:
    body, depth = c.body, max(depth_of(sought.type), depth_of(among.type) - 1)
    if depth or name == "position":
        function = "copies" if name == "copies" else "position"
        code = body.call(function, c.value(sought).code, c.needed(among).code, depth)
        found = Value(code, 0, 0, values.ANY_LENGTH)
        if name in ("copies", "position"):
            return found
        is_in = op("ne", code, 0)
    else:
        # A veil is used only if there is something to compare it with.
        hold, held = body.held((wanted := c.value(sought)).code)
        (loop := c.loop(among)).apply_test()
        sides = (values.plain(body, it).code for it in (wanted.given_by(held), loop.entry))
        loop.setup, is_same = hold + loop.setup, op("eq", *sides)
        if name == "copies":
            return loop.count(is_same)
        is_in = loop.has_any(is_same).code
    return values.truth(is_in if name == "in" else op("eqz", is_in))


def narrowed(body: Body, long: str, how: str = "broken") -> Value:
    """A 64-bit result, which must be within the limit on numbers."""
    shifted = f"(i64.add (local.tee $long {long}) (i64.const {limits.NUMBER}))"
    check = body.fail_if(f"(i64.gt_u {shifted} (i64.const {2 * limits.NUMBER}))", how)
    return Value(after(check, "(i32.wrap_i64 (local.get $long))"))


def _sum(c: Compiling, numbers: Expr) -> Value:
    (loop := c.loop(numbers)).apply_test()
    body, total = c.body, c.body.local()
    term = values.needed(body, loop.entry)
    low, high = min(0, term.low * loop.longest), max(0, term.high * loop.longest)
    more = Value(op("add", total, term.code), 0, low, high)
    # The closures test only the whole sum, so they must settle one that is too large on the way.
    each = assign(total, (more := values.bounded(body, more, "beyond")).code)
    return more.given_by(after(loop.run(each, assign(total, 0)), total))


def _extreme(c: Compiling, numbers: Expr, is_better: str) -> Value:
    (loop := c.loop(numbers)).apply_test()
    body, it = c.body, loop.entry
    best, best_number, number = body.local(), body.local(), body.local()
    each = assign(number, values.needed(body, it, "beyond").code)
    each += when(
        op(is_better, number, best_number), assign(best, it.code) + assign(best_number, number)
    )
    worst = abi.VEIL if is_better == "lt_s" else abi.NOTHING
    code = after(loop.run(each, assign(best, 0) + assign(best_number, worst)), best)
    return Value(code, 0, min(0, it.low), max(0, it.high), it.may_be_hidden)


def _entry(c: Compiling, name: str, first: Expr, last: Expr) -> Value:
    body = c.body
    if name == "for_key":
        return (it := c.needed(first)).entry(entry(it.code, c.needed(last).code))
    among, position = (first, last) if name == "entry" else (last, first)
    hold_index, index = body.held(op("sub", c.needed(position).code, 1))
    hold, held = body.held((it := c.needed(among)).code)
    check = body.fail_if(op("ge_u", index, length(held)))
    return it.entry(after(hold_index + hold + check, entry(held, index)))


def _next(c: Compiling, start: Expr, among: Expr) -> Value:
    if among is PLAYERS:
        hold, following = c.body.held(op("add", c.needed(start).code, 1))
        players = c.needed(among)
        is_seated = op("lt_u", following, length(players.code))
        return players.entry(after(hold, select(is_seated, following, 0)))
    entry_, it = c.value(start), c.needed(among)
    code = c.body.call("next_after", entry_.code, it.code, max(0, it.depth - 1))
    return it.entry(code)._replace(may_be_nothing=True)
