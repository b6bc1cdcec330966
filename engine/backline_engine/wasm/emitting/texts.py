"""Builds texts: those that the rules keep or compare, and the log's where bots infer from it."""

from backline_engine.runtime.naming import UNSEEN
from backline_engine.runtime.text import colors_of
from backline_engine.wasm import abi
from backline_engine.wasm.data import color_code
from backline_engine.wasm.emitting import loops, values
from backline_engine.wasm.emitting.compiling import Compiling
from backline_engine.wasm.emitting.values import Value
from backline_engine.wasm.emitting.wat import after, const, either, entry, load, op, select
from backline_rules.ir.expressions import Operation
from backline_rules.ir.types import NUMBER, PLAYER, TEXT, TRUTH, ListOf, Per, Type
from backline_rules.text import text_of


def operation(c: Compiling, expr: Operation) -> Value | None:
    """None if it is not one on texts."""
    body, first, last = c.body, expr.operands[0], expr.operands[-1]
    match expr.name:
        case "text":
            pieces = body.new_list(*(c.needed(it).code for it in expr.operands))
            return values.text(body.call("concatenated", pieces))
        case "repeat_text":
            return values.text(
                body.call("repeated_text", c.needed(first).code, c.needed(last).code)
            )
        case "same_text":
            return values.truth(body.call("same_text", c.needed(first).code, c.needed(last).code))
        case "join":
            assert isinstance(first.type, ListOf | Per)
            (loop := c.loop(first)).apply_test()
            loop.map(shown(c, loop.entry, first.type.of, ""))
            return values.text(body.call("joined", loop.to_list().code, c.needed(last).code))
        case "paint":
            words = c.needed(first).code
            color = body.call("color_named", c.needed(last).code)
            return values.text(body.call("painted", words, color))
        case "paint_as":
            words, colors = c.needed(first).code, map(color_code, colors_of(last.type))
            hold, which = body.held(c.plain(last).code)
            own = entry(const(c.tables.data.list(colors)), which)
            color = after(hold, either(op("eq", which, abi.NOTHING), 0, own))
            return values.text(body.call("painted", words, color))
    return None


def shown(c: Compiling, value: Value, type_: Type, form: str, missing: int = abi.EMPTY) -> Value:
    """`missing` is the text for `nothing`."""
    body, data = c.body, c.tables.data
    hold, held = body.held((value := values.plain(body, value)).code)
    with body.maybe():
        if type_ == TEXT:
            code = held
        elif type_ == NUMBER:
            code = body.call("number_text", held)
        elif type_ == TRUTH:
            code = select(held, data.value(text_of("yes")), data.value(text_of("no")))
        elif type_ == PLAYER:
            code = entry(load(abi.in_state("seat_names")), held)
        elif isinstance(type_, ListOf | Per):
            loop = loops.over_list(body, value.given_by(held))
            loop.map(shown(c, loop.entry, type_.of, form, data.value(UNSEEN)))
            code = body.call("joined", loop.to_list().code, data.value(text_of(", ")))
        else:
            code = entry(const(c.tables.names_of(type_, form)), held)
    if value.may_be_nothing:
        code = either(op("eq", held, abi.NOTHING), missing, code)
    return values.text(after(hold, code))
