"""Compiles checked expressions to closures that read a state's slots."""

from collections.abc import Callable, Container
from operator import itemgetter
from typing import Any, assert_never

from backline_engine.closures.expressions import formulas, operations, places, queries, space
from backline_engine.closures.expressions.inputs import InputFinder, Inputs, is_nested, key_offset
from backline_engine.closures.expressions.remembering import remembered
from backline_engine.closures.expressions.simplifier import Simplifier
from backline_engine.closures.memo import Memo
from backline_engine.knowledge.visibility import Visibility
from backline_engine.runtime.faults import BREAKDOWNS, Fault, check_nesting
from backline_engine.runtime.layout import FUEL, TRACER, ZERO, Layout, Slots, Value
from backline_engine.runtime.naming import UNSEEN, Formatters
from backline_engine.runtime.text import colors_of, paid_paint
from backline_rules.ir import expressions as ex
from backline_rules.ir.program import Program
from backline_rules.ir.types import TEXT, Kind, ListOf, Per, Type
from backline_rules.ir.walk import entry_type, formula_of, parts, within

Address = Callable[[Slots], int]

_LIST_WORK = ("without", "starting_with", "distinct", "merged", "same_entries")
_MOST_VERDICTS = 24
_FOLDING_STEPS = 100
"""A constant that takes longer than this to work out is left until it is needed."""


class ExpressionCompiler:
    """Its methods take expressions as the checker made them. Hold `layout.compiling` for each."""

    def __init__(self, program: Program, layout: Layout, *, traced: bool) -> None:
        self.layout = layout
        self.formatters = Formatters(program)
        self.memory = Memo()
        self._geometries = space.Geometries()
        team = program.team.body if program.team else ex.YOU
        self.visibility = Visibility(layout, lambda: self.compile(team))
        self.simplified = Simplifier(
            self._constant, self._is_worth_remembering, keep_modifiers=traced
        ).simplified
        self._inputs = InputFinder(layout, lambda formula: self.simplified(formula.body))
        self._secret_types = {entry_type(zone.type) for zone in layout.secret_zones}
        self.public_locals: Container[ex.Expr] = ()
        """The names that are known never to hold a card from a secret zone."""
        self._formulas: dict[ex.Formula, Value] = {}
        self._compiled: dict[ex.Expr, Value] = {}
        self._tests: dict[ex.Expr, Value] = {}
        self._remembered_by: Inputs | None = None
        """The inputs of the nearest enclosing expression whose answers are kept."""

    def expect_secrets(self, types: set[Type]) -> None:
        """Values of these types may be secret cards too, so their answers are not to be shared."""
        if not types <= self._secret_types:
            self._secret_types |= types
            self._formulas, self._compiled, self._tests = {}, {}, {}

    def compile(self, expr: ex.Expr) -> Value:
        if expr not in self._compiled:
            self._compiled[expr] = self._value(self.simplified(expr))
        return self._compiled[expr]

    def test(self, condition: ex.Expr) -> Value:
        """Like `compile`, but what it gives is only truthy or falsy."""
        if condition not in self._tests:
            self._tests[condition] = self._test(self.simplified(condition))
        return self._tests[condition]

    def cost(self, *exprs: ex.Expr) -> int:
        """In steps, leaving out the lists and formulas inside, which are paid for as they run."""
        return cost_of(*map(self.simplified, exprs))

    def address(self, read: ex.Read) -> Address:
        """Finds the slot that `read` names; with keys but no key, the first of its slots."""
        return self._address(self._simplified_read(read))

    def direct_slot(self, read: ex.Read) -> tuple[int, int] | None:
        """`base` and `index` such that the slot is `base + s[index]`, if there are such."""
        return self._direct_slot(self._simplified_read(read))

    def _simplified_read(self, read: ex.Read) -> ex.Read:
        simple = self.simplified(read)
        assert isinstance(simple, ex.Read)
        return simple

    def _constant(self, expr: ex.Expr) -> ex.Const | None:
        inside = parts(expr)
        may_be = inside[:1] if isinstance(expr, ex.Query) else inside
        if isinstance(expr, ex.Read) or not all(isinstance(part, ex.Const) for part in may_be):
            return None
        if self._inputs.of(expr) != Inputs():
            return None
        value = self._plain(expr)
        s: Slots = [None] * self.layout.size
        s[FUEL], s[ZERO] = _FOLDING_STEPS, 0
        try:
            return ex.Const(expr.type, value(s))
        except BREAKDOWNS:
            return None

    def _test(self, expr: ex.Expr) -> Value:
        if isinstance(expr, ex.Operation) and expr.name in ("and", "or"):
            return operations.operation(expr.name, [*map(self._test, expr.operands)])
        return self._value(_truthy(expr))

    def _value(self, expr: ex.Expr) -> Value:
        return (self._remembered(expr, 0) if self._sums_up(expr) else None) or self._plain(expr)

    def _sums_up(self, expr: ex.Expr) -> bool:
        """Whether `expr` loops over a list, or is made of such parts and constants alone."""
        if isinstance(expr, ex.Query | ex.Pairs):
            return not (isinstance(expr, ex.Query) and self._verdicts(expr))
        if not isinstance(expr, ex.Operation) or expr.type == TEXT:
            return False
        changing = [it for it in expr.operands if not isinstance(it, ex.Const)]
        return bool(changing) and all(map(self._sums_up, changing))

    def _remembered(self, expr: ex.Expr, cost: int) -> Value | None:
        """None if its answers cannot be kept, or would be of no use."""
        inputs = self._inputs.of(expr)
        if inputs is None or inputs == self._remembered_by or self._may_give_secrets(expr):
            return None
        outer, self._remembered_by = self._remembered_by, inputs
        try:
            value = self._plain(expr)
        finally:
            self._remembered_by = outer
        return remembered(value, cost, self._inputs.readers(inputs), self.memory)

    def _is_worth_remembering(self, body: ex.Expr) -> bool:
        """Whether working it out takes longer than looking up an earlier answer."""
        inside = list(within(body, formulas=False))
        if any(
            isinstance(it, ex.Query | ex.Pairs) or getattr(it, "name", "") in _LIST_WORK
            for it in inside
            if not isinstance(it, ex.Local)
        ):
            return True
        inputs = self._inputs.of(body)
        # A list is slow to look up by, and the same one comes round less often than a number.
        lists = {
            it.variable if isinstance(it, ex.Read) else it
            for it in inside
            if isinstance(it, ex.Read | ex.Local) and isinstance(it.type, ListOf)
        }
        return inputs is not None and len(inside) >= 4 + 3 * inputs.size + 6 * len(lists)

    def _may_give_secrets(self, expr: ex.Expr) -> bool:
        """Equal cards share an answer, which must not be one particular card of a secret zone."""
        if entry_type(expr.type) not in self._secret_types:
            return False
        inside = list(within(expr, formulas=False))
        bound = {part.each for part in inside if isinstance(part, ex.Query)}
        return any(
            isinstance(part, ex.Local)
            and entry_type(part.type) == entry_type(expr.type)
            and not (part in bound or part in self.public_locals)
            for part in inside
        )

    def _plain(self, expr: ex.Expr) -> Value:
        value = self._closure(expr)
        if not is_nested(expr.type) or isinstance(expr, ex.Read | ex.Apply):
            return value

        def checked(s: Slots) -> Any:
            check_nesting(s, lists := value(s))
            return lists

        return checked

    def _closure(self, expr: ex.Expr) -> Value:
        match expr:
            case ex.Const(value=constant):
                return lambda s: constant
            case ex.Local():
                return itemgetter(self.layout.slot(expr))
            case ex.Read():
                return self._read(expr)
            case ex.Outline():
                return places.outline(expr, self._address(expr.zone))
            case ex.Printed():
                return self._printed(expr)
            case ex.Operation():
                return self._operation(expr)
            case ex.Query():
                return self._query(expr)
            case ex.Apply():
                return self._apply(expr)
            case ex.Pairs():
                left, right = map(self.layout.slot, expr.test.parameters)
                lists = self._value(expr.left), self._value(expr.right)
                return queries.pairs(*lists, left, right, self._formula(expr.test))
            case ex.Spatial():
                geometry = self._geometries.finder(expr.board, [*map(self._value, expr.size)])
                operands = [*map(self._value, expr.operands)]
                return space.spatial(expr, geometry, operands, self._costs(expr))
            case ex.Modifier():
                return _reporting(self._value(expr.amount), expr.number)
            case ex.Shown():
                return self._shown(expr)
        assert_never(expr)

    def _costs(self, expr: ex.Spatial) -> space.Costs:
        if expr.way:
            slots = [*map(self.layout.slot, expr.way.parameters)]
            return space.by_rule(expr, slots, self._formula(expr.way), 0)
        match expr.through:
            case None:
                return space.anywhere
            case ex.Query(each=each, where=where, select=None) if where and space.is_whole(
                expr.through
            ):
                # A small region of a large board must not cost a look at every place.
                slots = [self.layout.slot(each)]
                return space.by_rule(expr, slots, self._test(where), 1 + cost_of(where))
        return space.among(expr, self._value(expr.through))

    def _direct_slot(self, expr: ex.Expr) -> tuple[int, int] | None:
        if isinstance(expr, ex.Local):
            return self.layout.slot(expr), ZERO
        if not isinstance(expr, ex.Read):
            return None
        variable, owner, key = expr.variable, expr.owner, expr.key
        base, width = self.layout.slot(variable), self.layout.width(variable)
        if isinstance(owner, ex.Const) and owner.value is not None:
            base, owner = base + owner.value * width, None
        if isinstance(key, ex.Const) and (offset := key_offset(variable, key)) is not None:
            base, key = base + offset, None
        match owner, key:
            case None, None:
                return base, ZERO
            case ex.Local(), None if width == 1:
                return base, self.layout.slot(owner)
            case None, ex.Local() if isinstance(variable.keys, Kind):
                return base, self.layout.slot(key)
        return None

    def _direct_value(self, expr: ex.Expr) -> tuple[int, int] | None:
        """Where the value of `expr` lies, if taking it from there is all that there is to do."""
        is_special = isinstance(expr, ex.Read) and (expr.variable.secret or type(expr.type) is Per)
        return None if is_special else self._direct_slot(expr)

    def _address(self, read: ex.Read) -> Address:
        if found := self._direct_slot(read):
            first, index = found
            return lambda s: first + s[index]
        base, width = self.layout.slot(read.variable), self.layout.width(read.variable)
        owner = self._value(read.owner) if read.owner else itemgetter(ZERO)
        if read.key is None:
            return lambda s: base + width * owner(s)
        match read.owner, read.key, read.variable.keys:
            case ex.Local() as player, ex.Local() as item, Kind():
                whose, which = self.layout.slot(player), self.layout.slot(item)
                return lambda s: base + width * s[whose] + s[which]
        key = self._value(read.key)
        if isinstance(keys := read.variable.keys, range):
            name, low, high = read.variable.name, keys.start, keys[-1]

            def numbered(s: Slots) -> int:
                if not low <= (number := key(s)) <= high:
                    raise Fault(f"{name} is numbered {low}..{high}, not {number}")
                return base + width * owner(s) + number - low  # type: ignore[no-any-return]

            return numbered
        return lambda s: base + width * owner(s) + key(s)

    def _read(self, read: ex.Read) -> Value:
        if found := self._direct_value(read):
            first, index = found
            return itemgetter(first) if index == ZERO else lambda s: s[first + s[index]]
        return places.reader(read, self._address(read), self.visibility)

    def _shown(self, shown: ex.Shown) -> Value:
        show, value = self.formatters.of(shown.value.type, shown.form), self._value(shown.value)
        match shown.value:
            case ex.Read(variable=place) if (
                place.is_secret_value and type(shown.value.type) is not Per
            ):
                address = self._address(shown.value)
                return lambda s: UNSEEN if s[address(s)][0] is None else show(s, value(s))
        return lambda s: show(s, value(s))

    def _printed(self, printed: ex.Printed) -> Value:
        values = printed.values
        if isinstance(printed.item, ex.Local):
            slot = self.layout.slot(printed.item)
            return lambda s: values[s[slot]]
        item = self._value(printed.item)
        return lambda s: values[item(s)]

    def _operation(self, expr: ex.Operation) -> Value:
        name, first, last = expr.name, expr.operands[0], expr.operands[-1]
        if name in ("==", "!=") and isinstance(first.type, ListOf | Per):
            name = "same_list" if name == "==" else "different_list"
        if name in operations.WITH_CONSTANT and isinstance(last, ex.Const):
            if name in operations.SLOT_WITH_CONSTANT and (found := self._direct_value(first)):
                return operations.SLOT_WITH_CONSTANT[name](*found, last.value)
            return operations.WITH_CONSTANT[name](self._value(first), last.value)
        if name == "if" and isinstance(last, ex.Const):
            holds, then, otherwise = self._test(first), self._value(expr.operands[1]), last.value
            return lambda s: then(s) if holds(s) else otherwise
        if name in ("if", "not"):
            rest = map(self._value, expr.operands[1:])
            return operations.operation(name, [self._test(first), *rest])
        operands = [self._value(operand) for operand in expr.operands]
        if name == "paint_as":
            colors, (text, which) = colors_of(last.type), operands
            return lambda s: paid_paint(s, text(s), "" if (it := which(s)) is None else colors[it])
        if name == "join":
            assert isinstance(first.type, ListOf | Per)
            show, values = self.formatters.of(first.type.of), operands[0]
            operands[0] = lambda s: [show(s, value) for value in values(s)]
        return operations.operation(name, operands)

    def _query(self, query: ex.Query) -> Value:
        source = self._value(query.source)
        if verdicts := self._verdicts(query):
            return queries.sieve(
                source, self._value(self.simplified(verdicts)), self._loop(query, source)
            )
        return self._loop(query, source)

    def _verdicts(self, query: ex.Query) -> ex.Query | None:
        """Whether each item of its kind passes `query`, if that is worth keeping as a table."""
        kind, where = query.each.type, query.where
        if not (isinstance(kind, Kind) and where) or query.order or query.select:
            return None
        if isinstance(query.source, ex.Const) or len(kind.ids) > _MOST_VERDICTS:
            return None
        if (inputs := self._inputs.of(where)) is None or inputs.size > 4:
            return None
        changing = [it for it in within(where) if isinstance(it, ex.Local | ex.Read)]
        if any(isinstance(it.type, ListOf | Per) for it in changing):
            return None
        every = ex.Const(ListOf(kind), tuple(range(len(kind.ids))))
        return ex.Query(ListOf(where.type), query.each, every, select=where)

    def _loop(self, query: ex.Query, source: Value) -> Value:
        return queries.query(
            self.layout.slot(query.each),
            source,
            self._test(query.where) if query.where else None,
            [self._value(key) for key in query.order],
            self._value(query.select) if query.select else None,
            1 + cost_of(*parts(query)[1:]),
        )

    def _formula(self, formula: ex.Formula) -> Value:
        """No formula depends on itself."""
        if formula not in self._formulas:
            body = self.simplified(formula.body)

            outer, self._remembered_by = self._remembered_by, None
            is_long = self._is_worth_remembering(body) or any(
                map(formula_of, within(body, formulas=False))
            )
            value = self._remembered(body, 1 + cost_of(body)) if is_long else None
            self._formulas[formula] = value or formulas.charged(
                self._plain(body), 1 + cost_of(body)
            )
            self._remembered_by = outer
        return self._formulas[formula]

    def _apply(self, apply: ex.Apply) -> Value:
        slots = [self.layout.slot(parameter) for parameter in apply.formula.parameters]
        arguments = [self._value(argument) for argument in apply.arguments]
        player = self._value(apply.player) if apply.player else None
        return formulas.applied(self._formula(apply.formula), slots, arguments, player)


def cost_of(*exprs: ex.Expr) -> int:
    return sum(1 for _ in within(*exprs, formulas=False)) >> 3


def _reporting(amount: Value, modifier: int) -> Value:
    def run(s: Slots) -> Any:
        if s[TRACER]:
            s[TRACER].modified(modifier)
        return amount(s)

    return run


def _truthy(condition: ex.Expr) -> ex.Expr:
    match condition:
        case ex.Operation(
            name=">", operands=[ex.Operation(name="length") as size, ex.Const(value=0)]
        ):
            return size.operands[0]
    return condition
