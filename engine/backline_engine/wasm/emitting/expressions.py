"""Compiles expressions. Operators and built-in functions are in the files beside this one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, assert_never

from backline_engine.wasm import abi
from backline_engine.wasm.data import depth_of
from backline_engine.wasm.emitting import loops, operations, space, texts, values
from backline_engine.wasm.emitting.loops import Loop
from backline_engine.wasm.emitting.module import Body
from backline_engine.wasm.emitting.tables import Tables
from backline_engine.wasm.emitting.values import Value
from backline_engine.wasm.emitting.wat import (
    after,
    assign,
    const,
    either,
    entry,
    in_words,
    length,
    load,
    op,
    select,
)
from backline_rules import limits
from backline_rules.ir import expressions as ex
from backline_rules.ir.program import PLAYERS, SEATS
from backline_rules.ir.types import NUMBER, TEXT, TRUTH, Per
from backline_rules.ir.walk import entry_type, parts, within

_LONGEST_INLINED = 40


class Address(NamedTuple):
    first: int
    bytes_on: str | None

    @property
    def code(self) -> str:
        return op("add", self.bytes_on, self.first) if self.bytes_on else const(self.first)

    @property
    def content(self) -> str:
        return load(self.first, self.bytes_on or 0)


@dataclass(frozen=True)
class Compiler:
    """Takes expressions that are simplified already, in the order in which they are run."""

    tables: Tables
    body: Body
    names: Mapping[ex.Local, Value] = field(default_factory=dict)
    """Those that are held in the function's own locals. The rest are in their slots."""

    def naming(self, named: Mapping[ex.Local, Value]) -> tuple[str, Compiler]:
        """Statements that work the values out, and a compiler that knows them."""
        setup, names = "", dict(self.names)
        for name, value in named.items():
            hold, held = self.body.held((value := values.at_rest(self.body, value)).code)
            setup, names[name] = setup + hold, value.given_by(held)
        return setup, replace(self, names=names)

    def needed(self, expr: ex.Expr) -> Value:
        return values.needed(self.body, self.value(expr))

    def plain(self, expr: ex.Expr) -> Value:
        return values.plain(self.body, self.value(expr))

    def test(self, expr: ex.Expr) -> str:
        """Gives 0 or 1."""
        return operations.test(self, expr)

    def value(self, expr: ex.Expr) -> Value:
        value = self._value(expr)
        if value.depth > 1 and isinstance(expr, ex.Operation | ex.Query | ex.Spatial):
            is_text = entry_type(expr.type) == TEXT
            return value.given_by(self.body.call("check_nesting", value.code, value.depth, is_text))
        return value

    def _value(self, expr: ex.Expr) -> Value:
        match expr:
            case ex.Const():
                return self.tables.constant(expr)
            case ex.Local():
                return self.names.get(expr) or self._local(expr)
            case ex.Read():
                return self._read(expr)
            case ex.Outline():
                return self._outline(expr)
            case ex.Printed():
                first, any_of_them = self.tables.printed(expr.values, expr.type)
                return any_of_them.given_by(load(first, in_words(self.needed(expr.item).code)))
            case ex.Operation():
                return operations.operation(self, expr)
            case ex.Query():
                return self._query(expr).to_list()
            case ex.Apply():
                return self._apply(expr)
            case ex.Pairs():
                return space.pairs(self, expr)
            case ex.Spatial():
                return space.spatial(self, expr)
            case ex.Modifier():
                amount = self.value(expr.amount)
                return amount.given_by(after(self.tables.mark_modifier(expr.number), amount.code))
            case ex.Shown():
                return texts.shown(self, self.value(expr.value), expr.value.type, expr.form)
        assert_never(expr)

    def _local(self, name: ex.Local) -> Value:
        is_secretive = name in self.tables.compiled.liveness.secretive
        value = values.of_type(load(self.tables.address(name)), name.type)
        if name in (PLAYERS, SEATS):
            known = {"may_be_nothing": False, "may_hold_nothing": False, "is_distinct": True}
            return value._replace(longest=self.tables.layout.seats, **known)  # type: ignore[arg-type]
        is_option = name in self.tables.program.options.values()
        return value._replace(may_be_hidden=is_secretive, may_be_nothing=not is_option)

    def address(self, read: ex.Read) -> Address:
        """With keys but no key, that of the first of its slots."""
        variable, terms = read.variable, []
        first, width = self.tables.address(variable), self.tables.layout.width(variable)
        for part, step in ((read.owner, 4 * width), (read.key, 4)):
            if part is None:
                continue
            index, low = self.needed(part), 0
            if part is read.key and step == 4 and isinstance(keys := variable.keys, range):
                index = values.within(self.body, index, low := keys.start, keys[-1], "broken")
            if isinstance(part, ex.Const) and index.code == const(index.low):
                first += step * (index.low - low)
            else:
                terms.append(op("mul", op("sub", index.code, low) if low else index.code, step))
        return Address(first, op("add", *terms) if terms[1:] else terms[0] if terms else None)

    def _read(self, read: ex.Read) -> Value:
        variable, address, body = read.variable, self.address(read), self.body
        one = self._held_by(variable)
        if not isinstance(read.type, Per):
            if not variable.secret:
                return one.given_by(address.content)
            return one.given_by(
                body.call("read_secret", self.tables.variable(variable), address.code)
            )
        width = read.type.size
        if variable.secret:
            code = body.call("read_secrets", self.tables.variable(variable), address.code, width)
        else:
            code = body.call("list_from", address.code, width)
        every = one.listed(code, width)
        body.unpaid += width >> 4
        if width * (one.longest + 1 if variable.zone else 1) > limits.NESTED_ENTRIES:
            every = every.given_by(body.call("check_nesting", code, every.depth, False))
        if isinstance(read.type.of, Per):
            rows = body.call("in_rows", every.code, read.type.of.count, read.type.count)
            return every.listed(rows, read.type.count)
        return every

    def _held_by(self, variable: ex.Variable) -> Value:
        value = values.of_type("", variable.type, may_be_hidden=variable.secret)
        if variable.zone:
            longest = min(limits.LIST_LENGTH, variable.capacity or limits.LIST_LENGTH)
            return value._replace(may_be_nothing=False, may_hold_nothing=False, longest=longest)
        if variable.type not in (NUMBER, TRUTH) or variable.secret:
            return value
        low, high = value.low if variable.low is None else variable.low, value.high
        if variable.high and isinstance(fixed := self.tables.simplified(variable.high), ex.Const):
            high = fixed.value
        first = int(variable.initial)
        return value._replace(low=min(low, first), high=max(high, low, first), may_be_nothing=False)

    def _outline(self, outline: ex.Outline) -> Value:
        hold, cards = self.body.held(self.address(outline.zone).content)
        match outline.part:
            case "size":
                return Value(after(hold, length(cards)), 0, 0, limits.LIST_LENGTH)
            case "top":
                top = either(length(cards), f"(call $plain {entry(cards, 0)})", abi.NOTHING)
                return values.of_type(after(hold, top), outline.type)
            case "seen":
                # Only a view has cards that are not seen.
                return values.truth(after(hold, 1))
        assert_never(outline.part)

    def is_looped(self, expr: ex.Expr) -> bool:
        """Whether its entries can be had one by one, with no list made of them."""
        while isinstance(expr, ex.Apply) and self._is_inlined(expr.formula):
            expr = self.tables.simplified(expr.formula.body)
        return isinstance(expr, ex.Query) and depth_of(expr.type) == 1

    def loop(self, expr: ex.Expr) -> Loop:
        body = self.body
        match expr:
            case ex.Query() if self.is_looped(expr):
                return self._query(expr)
            case ex.Apply() if self.is_looped(expr):
                setup, inside = self._inside(expr)
                loop = inside.loop(self.tables.simplified(expr.formula.body))
                loop.setup = setup + loop.setup
                return loop
            case ex.Operation(name="range", operands=[first, last]):
                return self._numbers(first, last)
            case ex.Const(value=(int(start), *_) as items) if items == tuple(
                range(start, start + len(items))
            ):
                return loops.over_fixed(body, range(start, start + len(items)))
            case ex.Read(variable=variable, type=Per(of=of, size=width)) if (
                not (variable.secret or isinstance(of, Per))
                and width * limits.LIST_LENGTH ** bool(variable.zone) < limits.NESTED_ENTRIES
            ):
                like = self._held_by(variable).listed("", width)
                return loops.over_words(body, "", self.address(expr).code, 0, const(width), like)
        return loops.over_list(body, self.needed(expr))

    def _numbers(self, first: ex.Expr, last: ex.Expr) -> Loop:
        body, count, setup, ends = self.body, self.body.local(), "", []
        for end in (values.at_rest(body, self.needed(it)) for it in (first, last)):
            hold, held = body.held(end.code)
            setup += hold
            ends.append(end.given_by(held))
        low, high = ends
        setup += assign(count, op("add", op("sub", high.code, low.code), 1))
        setup += assign(count, select(op("gt_s", count, 0), count, 0))
        if high.high - low.low >= limits.LIST_LENGTH:
            setup += body.fail_if(op("gt_s", count, limits.LIST_LENGTH))
        return loops.over_numbers(body, setup, low, high, count)

    def _query(self, query: ex.Query) -> Loop:
        body, loop = self.body, self.loop(query.source)
        loop.cost += 1 + self.tables.cost(*parts(query)[1:]) + len(query.order)
        loop.apply_test()
        inside = replace(self, names={**self.names, query.each: loop.entry})
        if query.where:
            loop.keep = inside.test(query.where)
            if loop.may_stop_early() and query.each not in within(query.where, formulas=False):
                loop.guard, loop.keep = op("and", loop.guard or 1, loop.keep), ""
        if query.order:
            loop.apply_test()
            keys = [values.needed(body, inside.value(it), "beyond").code for it in query.order]
            rows = loop.to_list(*keys)
            loop = loops.over_list(body, rows.given_by(body.call("ordered", rows.code, len(keys))))
            inside = replace(self, names={**self.names, query.each: loop.entry})
        if query.select:
            loop.apply_test()
            loop.map(values.as_entry(body, inside.value(query.select)))
        return loop

    def _is_inlined(self, formula: ex.Formula) -> bool:
        return self.tables.size_of(formula, _LONGEST_INLINED) <= _LONGEST_INLINED

    def _given(self, apply: ex.Apply) -> dict[ex.Local, Value]:
        given = dict(zip(apply.formula.parameters, map(self.value, apply.arguments), strict=True))
        return given | {ex.YOU: self.value(apply.player or ex.YOU)}

    def _inside(self, apply: ex.Apply) -> tuple[str, Compiler]:
        given = self._given(apply)
        if not apply.player:
            del given[ex.YOU]
        self.body.unpaid += 1 + self.tables.cost(self.tables.simplified(apply.formula.body))
        return self.naming(given)

    def _apply(self, apply: ex.Apply) -> Value:
        formula = apply.formula
        if self._is_inlined(formula):
            setup, inside = self._inside(apply)
            value = inside.value(self.tables.simplified(formula.body))
            return value.given_by(after(setup, value.code))
        given = [values.at_rest(self.body, it) for it in self._given(apply).values()]
        key = formula, tuple(it.may_be_hidden for it in given)
        if key not in self.tables.formulas:
            self.tables.formulas[key] = self._function_for(*key)
        function = self.tables.formulas[key]
        self.body.effects += 1
        return function.given_by(f"(call {function.code} {' '.join(it.code for it in given)})")

    def _function_for(self, formula: ex.Formula, are_hidden: Sequence[bool]) -> Value:
        """Its code is the function's name."""
        names = {
            name: values.of_type(f"(local.get {at})", name.type, may_be_hidden=are_hidden[at])
            for at, name in enumerate((*formula.parameters, ex.YOU))
        }
        body, expr = Body(self.tables.module, len(names)), self.tables.simplified(formula.body)
        value = values.at_rest(body, Compiler(self.tables, body, names).value(expr))
        return value.given_by(body.finish("formula", value.code, 1 + self.tables.cost(expr)))

    def callback(
        self, asked: Sequence[ex.Local], like: Sequence[Value], expr: ex.Expr, *, is_test: bool
    ) -> tuple[int, str]:
        """A function for the kernel to call, and the list that it is given: two words for the
        values of `asked`, and then the names that `expr` uses."""
        used = dict.fromkeys((ex.YOU, *within(expr, formulas=False)))
        captured = {it: self.names[it] for it in self.names if it in used and it not in asked}
        body, names, setup = Body(self.tables.module), {}, ""
        given = [*zip(asked, like, strict=True), *captured.items()]
        for at, (name, value) in enumerate(given, 2 - len(asked)):
            names[name] = value.given_by(body.local())
            setup += assign(names[name].code, entry("(local.get 0)", at))
        inside = Compiler(self.tables, body, names)
        code = inside.test(expr) if is_test else values.at_rest(body, inside.needed(expr)).code
        function = self.tables.module.in_table(body.finish("rule", after(setup, code)))
        return function, self.body.new_list(0, 0, *(it.code for it in captured.values()))
