"""The ways in which running an instruction can be cut short, and the budgets that do so."""

from collections.abc import Iterable
from typing import Any, NoReturn

from backline_engine.errors import RuleError
from backline_engine.runtime.layout import FUEL, Slots
from backline_rules import limits
from backline_rules.diagnostics import Place


class Unforeseeable(Exception):
    """Look-ahead met chance, or something that its seat may not see."""


class Fault(Exception):
    """The rules did something impossible. Whoever knows the line makes a RuleError of it."""


class OutOfFuel(Fault):
    pass


BREAKDOWNS = (Fault, TypeError, ZeroDivisionError, RecursionError)
"""Rules are type-checked, so the one TypeError left to them is the use of `nothing`."""


def rule_error(error: Exception, place: Place) -> RuleError:
    causes: dict[type, str] = {
        TypeError: 'this line needs a value that is "nothing": an empty place, or "you"'
        " when no player is acting",
        ZeroDivisionError: "this line divides by zero",
        RecursionError: "too many formulas depend on one another, or too much is chosen at once",
    }
    return RuleError(f"{place}: {causes.get(type(error), error)}")


def out_of_fuel() -> NoReturn:
    raise OutOfFuel(f"the rules took more than {limits.STEPS:,} steps, which is the limit")


def spend(s: Slots, steps: int) -> None:
    """The busiest closures write this out, to save the call."""
    s[FUEL] = left = s[FUEL] - steps
    if left < 0:
        out_of_fuel()


def check_length(s: Slots, length: int) -> None:
    if length > 8:
        if length > limits.LIST_LENGTH:
            raise Fault(f"a list grew past {limits.LIST_LENGTH:,} entries")
        spend(s, length >> 3)


def check_nesting(s: Slots, lists: tuple[Any, ...]) -> None:
    """Lists that share their parts take no room, but comparing them would take for ever."""
    waiting, entries = [lists], 0
    for values in waiting:
        entries += len(values)
        if entries > limits.NESTED_ENTRIES:
            raise Fault(f"a list of lists grew past {limits.NESTED_ENTRIES:,} entries in all")
        if values and type(values[0]) is tuple:
            waiting += values
    spend(s, (len(waiting) >> 2) + (entries >> 4))


def count_entries(values: Iterable[Any]) -> int:
    """Of the lists among `values`, at any depth. It stops once past what a position may hold."""
    waiting, entries = [it for it in filter(None, values) if type(it) is tuple], 0
    for inner in waiting:
        if (entries := entries + len(inner)) > limits.POSITION_ENTRIES:
            break
        if inner and type(inner[0]) is tuple:
            waiting += [it for it in inner if type(it) is tuple]
    return entries


def bounded(number: int) -> int:
    if not -limits.NUMBER <= number <= limits.NUMBER:
        raise Fault(f"a number grew past {limits.NUMBER:,}")
    return number
