"""Compiled expressions, with what is known of their values. What is known needs no check."""

from typing import Any, NamedTuple

from backline_engine.wasm import abi
from backline_engine.wasm.data import depth_of
from backline_engine.wasm.emitting.module import Body
from backline_engine.wasm.emitting.wat import after, const, op
from backline_rules import limits
from backline_rules.ir.types import NUMBER, PLAYER, TEXT, TRUTH, Kind, Type
from backline_rules.ir.walk import entry_type, flattened

ANY_LENGTH = limits.STATE_VALUES
_WIDEST = abi.HIDDEN - 1
"""A sum may pass the limit on numbers for a moment, but must not be taken for a card."""


class Value(NamedTuple):
    code: str
    depth: int = 0
    low: int = -limits.NUMBER
    high: int = limits.NUMBER
    """These two, and `may_be_hidden`, speak of a list's innermost entries."""
    may_be_hidden: bool = False
    may_be_nothing: bool = False
    may_hold_nothing: bool = False
    is_distinct: bool = False
    longest: int = ANY_LENGTH

    def given_by(self, code: str) -> "Value":
        return self._replace(code=code)

    def entry(self, code: str) -> "Value":
        may_be_nothing = self.may_hold_nothing and self.depth == 1
        return self._replace(
            code=code,
            depth=max(0, self.depth - 1),
            may_be_nothing=may_be_nothing,
            is_distinct=False,
            longest=ANY_LENGTH,
        )

    def listed(self, code: str, longest: int = ANY_LENGTH) -> "Value":
        """A list of such values."""
        return self._replace(
            code=code,
            depth=self.depth + 1,
            may_be_nothing=False,
            may_hold_nothing=self.may_hold_nothing if self.depth else self.may_be_nothing,
            is_distinct=False,
            longest=longest,
        )


def truth(code: str) -> Value:
    return Value(code, 0, 0, 1)


def text(code: str) -> Value:
    return Value(code, 1)


def of_type(code: str, type_: Type, *, may_be_hidden: bool = False) -> Value:
    """Any value of the type, or `nothing`."""
    inner, low, high = entry_type(type_), 0, limits.NUMBER
    if isinstance(inner, Kind):
        high = max(0, len(inner.ids) - 1)
    elif inner in (PLAYER, TRUTH):
        high = abi.MOST_SEATS if inner == PLAYER else 1
    elif inner in (NUMBER, TEXT):
        low = -limits.NUMBER
    return Value(code, depth_of(type_), low, high, may_be_hidden, True, inner != TEXT)


def one_of(code: str, type_: Type, values: list[Any]) -> Value:
    """Any of some constants."""
    depth, entries = depth_of(type_), [] if entry_type(type_) == TEXT else flattened(values)
    numbers = [int(it) for it in entries if it is not None] or [0]
    lists = [it for it in values if it is not None] if depth and entries else []
    return Value(
        code,
        depth,
        min(numbers),
        max(numbers),
        may_be_nothing=None in values,
        may_hold_nothing=None in entries,
        is_distinct=depth == 1 and all(len(set(it)) == len(it) for it in lists),
        longest=max(map(len, lists), default=ANY_LENGTH),
    )


def joined_with(code: str, *values: Value) -> Value:
    """Any of `values`."""
    return Value(
        code,
        max(it.depth for it in values),
        min(it.low for it in values),
        max(it.high for it in values),
        any(it.may_be_hidden for it in values),
        any(it.may_be_nothing for it in values),
        any(it.may_hold_nothing for it in values),
        all(it.is_distinct for it in values),
        max(it.longest for it in values),
    )


def plain(body: Body, value: Value) -> Value:
    """With what each card of a secret zone stands for in its place."""
    if not value.may_be_hidden:
        return value
    body.effects += 1
    code = f"(call $plain {value.code})"
    if value.depth:
        code = body.call("plain_deep", value.code, value.depth)
    return value._replace(
        code=code, may_be_hidden=False, may_be_nothing=value.may_be_nothing or not value.depth
    )


def needed(body: Body, value: Value, how: str = "broken") -> Value:
    """A single value as a number, or a list as it is. It must not be `nothing`."""
    value = value if value.depth else plain(body, value)
    if not value.may_be_nothing or value.code in body.sure:
        return value._replace(may_be_nothing=False)
    if value.code.count("(") <= 2:
        body.sure |= {value.code}
    hold, held = body.held(value.code)
    # The closures let `nothing` pass for a list in some places, so they must settle those.
    check = body.fail_if(op("eq", held, abi.NOTHING), "beyond" if value.depth else how)
    return value._replace(code=after(hold + check, held), may_be_nothing=False)


def within(body: Body, value: Value, low: int, high: int, how: str) -> Value:
    """For a number that is not `nothing`."""
    if low <= value.low and value.high <= high:
        return value
    hold, held = body.held(value.code)
    outside = op("gt_u", op("sub", held, low), high - low) if low <= high else const(1)
    code = after(hold + body.fail_if(outside, how), held)
    return value._replace(code=code, low=max(low, value.low), high=min(high, value.high))


def bounded(body: Body, value: Value, how: str = "broken") -> Value:
    return within(body, value, -limits.NUMBER, limits.NUMBER, how)


def summed(body: Body, code: str, low: int, high: int) -> Value:
    return within(body, Value(code, 0, low, high), -_WIDEST, _WIDEST, "beyond")


def at_rest(body: Body, value: Value) -> Value:
    """Fit to be kept under a name."""
    return bounded(body, value, "beyond")


def as_entry(body: Body, value: Value) -> Value:
    """Fit to be put in a list."""
    return needed(body, value) if value.depth else at_rest(body, value)
