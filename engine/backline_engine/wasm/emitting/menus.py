"""Compiles what the lines of a menu offer, and how a move binds its names."""

from backline_engine.wasm import abi
from backline_engine.wasm.emitting import loops, values
from backline_engine.wasm.emitting.expressions import Compiler
from backline_engine.wasm.emitting.module import Body
from backline_engine.wasm.emitting.tables import Tables
from backline_engine.wasm.emitting.values import Value
from backline_engine.wasm.emitting.wat import after, assign, entry, length, load, select, store
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.types import ListOf
from backline_rules.ir.walk import entry_type

_MOVE = "(local.get 0)"


class LineCompiler:
    def __init__(self, tables: Tables, line: ir.Branch) -> None:
        self._tables, self._line = tables, line
        self._names = [name for name, _ in line.bindings]
        self._sources = [tables.simplified(source) for _, source in line.bindings]
        self._pieces = [tables.piece(entry_type(name.type)) for name in self._names]
        liveness = tables.compiled.liveness
        self._are_secret = [liveness.may_be_secret(source) for _, source in line.bindings]
        self._takes_copies = bool(line.amounts and self._pieces[0])

    def record(self, choice: int) -> abi.Line:
        line, tables = self._line, self._tables
        options = self._options_function()
        bind = self._bind_function() if any(self._are_secret) or self._takes_copies else ""
        amounts = allows = take = ""
        if line.amounts:
            c = self._compiler()
            numbers = values.plain(c.body, c.needed(tables.simplified(line.amounts)))
            amounts = c.body.finish("amounts", numbers.code)
        if line.amounts and line.where:
            allows = self._allows_function(line.where)
        if not tables.compiled.hider.privacy.locals.isdisjoint(self._names):
            take = self._take_function(options)
        return abi.Line(
            choice,
            line.target.at,
            tables.compiled.risks[line.target.at],
            line.is_last_resort,
            line.is_automatic,
            tables.addresses(self._names),
            len(self._names) > 1 or bool(line.amounts),
            len(self._names) == 1 and not self._takes_copies,
            *(
                tables.module.in_table(it) if it else 0
                for it in (options, amounts, allows, bind, take)
            ),
        )

    def _compiler(self) -> Compiler:
        body = Body(self._tables.module)
        # Play waits only where somebody is acting.
        body.sure = frozenset([load(self._tables.address(ex.YOU))])
        return Compiler(self._tables, body)

    def _merged(self, c: Compiler, at: int, offered: Value) -> Value:
        """With the first of each set of like copies standing for them all."""
        if not self._pieces[at]:
            return offered
        bound = (it for it in self._names[:at] if it.type is self._names[at].type)
        code = c.body.call(
            "like_firsts", self._pieces[at], offered.code, self._tables.addresses(bound)
        )
        return offered._replace(code=code, is_distinct=False)

    def _options_function(self) -> str:
        c, line = self._compiler(), self._line
        if line.amounts:
            code = self._merged(c, 0, c.needed(self._sources[0])).code
        elif not self._names:
            only = self._tables.data.list([0])
            code = select(
                c.test(self._tables.simplified(line.where)) if line.where else "(i32.const 1)",
                only,
                abi.EMPTY,
            )
        elif len(self._names) == 1:
            code = self._last_values(c).code
        else:
            found = c.body.local()
            code = after(assign(found, abi.EMPTY) + self._combinations(c, found, []), found)
        return c.body.finish("options", code)

    def _last_values(self, c: Compiler) -> Value:
        (each, source), body = self._line.bindings[-1], c.body
        if self._line.where:
            source = ex.Query(ListOf(each.type), each, source, self._line.where)
        source = self._tables.simplified(source)
        offered = values.plain(body, self._merged(c, len(self._names) - 1, c.needed(source)))
        if offered.may_hold_nothing:
            loop = loops.over_list(body, offered)
            loop.entry = values.needed(body, loop.entry)
            offered = loop.to_list()
        if not offered.is_distinct:
            offered = offered.given_by(body.call("distinct", offered.code, 0))
        hold, held = body.held(offered.code)
        body.unpaid += self._tables.cost(source)
        return offered.given_by(after(hold + body.spend(length(held)), held))

    def _combinations(self, c: Compiler, found: str, bound: list[str]) -> str:
        body, at = c.body, len(bound)
        if at + 1 == len(self._names):
            loop = loops.over_list(body, self._last_values(c))
            option = body.new_list(*bound, loop.entry.code)
            return loop.run(assign(found, body.call("with_option", found, option)))
        offered = self._merged(c, at, c.needed(self._sources[at]))
        if not offered.is_distinct:
            offered = offered.given_by(body.call("distinct", offered.code, 0))
        loop = loops.over_list(body, offered)
        loop.cost += 1
        _, inside = c.naming({self._names[at]: loop.entry})
        each, number = body.held(values.needed(body, loop.entry).code)
        if self._pieces[at]:
            each += store(self._tables.address(self._names[at]), loop.entry.code)
        return loop.run(each + self._combinations(inside, found, [*bound, number]))

    def _picked(self, c: Compiler) -> Value:
        """A selection names the first of some like copies as often as it takes one of them."""
        picked = values.of_type(_MOVE, self._names[0].type)
        picked = picked._replace(may_be_nothing=False, may_hold_nothing=False)
        if not self._takes_copies:
            return picked
        hold, held = c.body.held((source := c.needed(self._sources[0])).code)
        firsts = self._merged(c, 0, source.given_by(held)).code
        code = after(hold, c.body.call("like_copies", _MOVE, held, firsts))
        return picked._replace(code=code, may_be_hidden=source.may_be_hidden)

    def _allows_function(self, where: ex.Expr) -> str:
        c, where = self._compiler(), self._tables.simplified(where)
        setup, inside = c.naming({self._names[0]: self._picked(c)})
        return c.body.finish(
            "allows", after(setup, inside.test(where)), 1 + self._tables.cost(where)
        )

    def _binding(self, c: Compiler) -> str:
        code = ""
        for at, name in enumerate(self._names):
            value = entry(_MOVE, at) if len(self._names) > 1 else _MOVE
            if self._line.amounts:
                value = self._picked(c).code
            if self._are_secret[at]:
                named = value if self._line.amounts else c.body.new_list(value)
                value = c.body.call("very_cards", named, c.needed(self._sources[at]).code)
                value = value if self._line.amounts else entry(value, 0)
            code += store(self._tables.address(name), value)
        return code

    def _bind_function(self) -> str:
        c = self._compiler()
        return c.body.finish("bind", after(self._binding(c), 0))

    def _take_function(self, options: str) -> str:
        """To everyone else, each private value could have been any other that was on offer."""
        c, line, privacy = self._compiler(), self._line, self._tables.compiled.hider.privacy
        body, offered = c.body, c.body.local()
        code = assign(offered, f"(call {options} (i32.const 0))") + self._binding(c)
        is_public = privacy.is_public(line.where, *(it for _, it in line.bindings), but=self._names)
        for at, name in enumerate(self._names):
            if name not in privacy.locals:
                continue
            address, chosen = self._tables.address(name), body.local()
            code += assign(chosen, load(address) if line.amounts else body.new_list(load(address)))
            hold, source = body.held(c.needed(self._sources[at]).code)
            if not is_public:
                candidates = body.call("candidates", self._tables.private(privacy.of_local(name)))
                among = body.call("repeated", candidates, length(chosen))
            elif len(self._names) > 1:
                among = body.call("column_of", offered, at)
            else:
                among = source if line.amounts else offered
            hidden = body.call("chosen_in_private", chosen, source, among)
            code += hold + store(address, hidden if line.amounts else entry(hidden, 0))
        return body.finish("take", after(code, 0))
