"""Goes through lists. Queries on queries become one loop, which builds no list on the way."""

from dataclasses import dataclass

from backline_engine.wasm.emitting import values
from backline_engine.wasm.emitting.module import Body
from backline_engine.wasm.emitting.values import Value
from backline_engine.wasm.emitting.wat import (
    add_to,
    after,
    assign,
    const,
    in_words,
    length,
    load,
    op,
    store,
    when,
)

_SHORT = 16
_MOST_COST = 30_000
"""Of one entry. It keeps the product with any list's length within a word."""


@dataclass
class Loop:
    """Is made, narrowed and mapped in the order in which it runs, and then used once."""

    body: Body
    setup: str
    most: str
    """How many entries there are before any is passed over."""
    longest: int
    head: str
    """Begins each round: leaves the loop if it is over, or else sets `entry`."""
    entry: Value
    is_distinct: bool
    name: str
    keep: str = ""
    """A last test, which is held back since a list or a count can do without a jump."""
    cost: int = 0
    guard: str = ""
    """A test that is the same for every entry, and so is made once."""

    def __post_init__(self) -> None:
        self._sure, self._effects = self.body.sure, self.body.effects
        self._unpaid = self.body.unpaid

    @property
    def done(self) -> str:
        return f"{self.name}_done"

    def apply_test(self) -> None:
        if self.keep:
            self.head += f"(br_if {self.name} {op('eqz', self.keep)})"
            self.keep = ""

    def map(self, entry: Value) -> None:
        hold, held = self.body.held(entry.code)
        self.head += hold
        self.entry, self.is_distinct = entry.given_by(held), False

    def may_stop_early(self) -> bool:
        """The closures go through every entry, and so meet every fault."""
        return self.body.effects == self._effects

    def run(self, each: str, before: str = "") -> str:
        self.apply_test()
        body = self.body
        cost, body.unpaid = self.cost + body.unpaid - self._unpaid, self._unpaid
        body.sure, paid = self._sure, ""
        if cost and self.longest * cost <= 64:
            body.unpaid += self.longest * cost
        elif cost:
            paid = body.spend(op("mul", self.most, min(cost, _MOST_COST)))
        elif self.longest > _SHORT:
            paid = body.pay_to_scan(self.most)
        rounds = f"(block {self.done} (loop {self.name} {self.head}{each}(br {self.name})))"
        return self.setup + paid + before + (when(self.guard, rounds) if self.guard else rounds)

    def to_list(self, *keys: str) -> Value:
        """With `keys`, each entry comes after its own."""
        body, width = self.body, len(keys) + 1
        made, end = body.local(), body.local()
        words = (store(4 + 4 * at, it, end) for at, it in enumerate((*keys, self.entry.code)))
        keep, self.keep = self.keep, ""
        each = "".join(words) + add_to(end, in_words(keep) if keep else 4 * width)
        room = op("mul", self.most, width) if keys else self.most
        filled = self.run(each, body.allocate(made, room) + assign(end, made))
        filled += store(0, op("shr_u", op("sub", end, made), 2), made)
        listed = self.entry.listed(after(filled, made), self.longest)
        return listed._replace(is_distinct=self.is_distinct)

    def count(self, condition: str = "") -> Value:
        """`apply_test` must come before the making of a `condition`."""
        total, keep, self.keep = self.body.local(), self.keep, ""
        code = self.run(add_to(total, condition or keep or 1), assign(total, 0))
        return Value(after(code, total), 0, 0, self.longest)

    def has_any(self, condition: str = "") -> Value:
        if not self.may_stop_early():
            return values.truth(op("ne", self.count(condition).code, 0))
        found = f"{self.name}_found"
        leave = f"(drop (br_if {found} (i32.const 1) {condition or '(i32.const 1)'}))"
        return values.truth(f"(block {found} (result i32) {self.run(leave)} (i32.const 0))")


def over_list(body: Body, source: Value) -> Loop:
    hold, held = body.held(source.code)
    count = body.local()
    return over_words(body, hold + assign(count, length(held)), held, 4, count, source)


def over_words(body: Body, setup: str, start: str, offset: int, count: str, like: Value) -> Loop:
    """`like` is the list that the words would make."""
    name, at, end, entry = body.module.new_name("loop"), body.local(), body.local(), body.local()
    setup += assign(at, start) + assign(end, op("add", at, in_words(count)))
    head = f"(br_if {name}_done {op('eq', at, end)})"
    head += assign(entry, load(offset, at)) + add_to(at, 4)
    return Loop(body, setup, count, like.longest, head, like.entry(entry), like.is_distinct, name)


def over_fixed(body: Body, numbers: range) -> Loop:
    first, last = (Value(const(it), 0, it, it) for it in (numbers.start, numbers.stop - 1))
    return over_numbers(body, "", first, last, const(len(numbers)))


def over_numbers(body: Body, setup: str, first: Value, last: Value, count: str) -> Loop:
    name, number, end = body.module.new_name("loop"), body.local(), body.local()
    setup += assign(number, op("sub", first.code, 1)) + assign(end, op("add", number, count))
    head = f"(br_if {name}_done {op('eq', number, end)})" + add_to(number, 1)
    longest = min(values.ANY_LENGTH, max(0, last.high - first.low + 1))
    entry = Value(number, 0, first.low, max(first.low, last.high))
    return Loop(body, setup, count, longest, head, entry, True, name)
