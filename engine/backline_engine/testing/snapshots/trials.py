"""Writes, in the rules language, the lines that try out each item."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any

from backline_rules.ir.expressions import Local
from backline_rules.ir.program import Program
from backline_rules.ir.types import (
    NUMBER,
    ONGOING,
    PLAYER,
    TEXT,
    TRUTH,
    Effect,
    Kind,
    ListOf,
    Per,
    Type,
)

PLAYED = "played"
"""The label of what the game's own `try_KIND` does."""

_MOST_ARGUMENTS = 40
_RULE = re.compile(r"\b(?:when|change)\s+(\w+)")
_PLAIN_VALUES = {NUMBER: ["1", "2"], PLAYER: ["you"], TRUTH: ["true", "false"], TEXT: ['""']}


@dataclass
class Trials:
    """Statements for one item. Where there is a list, the first that shows something is used."""

    arrange: str = ""
    actions: dict[str, list[str]] = field(default_factory=dict)
    """By the label to show."""
    hold: str = ""
    """Puts the item in force."""
    events: list[list[str]] = field(default_factory=list)
    formulas: list[list[str]] = field(default_factory=list)
    """Expressions, for each formula that the item changes."""

    def statements(self) -> Iterator[str]:
        lists = (*self.actions.values(), *self.events, [self.arrange, self.hold])
        return (statement for choices in lists for statement in choices if statement)


def trials_of(kind: Kind, at: int, program: Program) -> Trials:
    item, trials = kind.ids[at], Trials()

    def helper(verb: str) -> str:
        routine = program.procedures.get(f"{verb}_{kind}")
        is_helper = routine and "/scenarios/" in routine.place.file.name
        if routine and is_helper and [it.type for it in routine.parameters] == [kind]:
            return f"{routine.name}({item})"
        return ""

    trials.arrange = helper("arrange")
    if action := helper("try"):
        trials.actions[PLAYED] = [action]
    for printed in kind.fields.values():
        for name, type_, index in _effects(printed.name, printed.type, printed.values[at]):
            routine = program.routines[index]
            if isinstance(type_, Effect) and routine.length > 1:
                calls = _calls(f"do {item}.{name}", routine.parameters)
                trials.actions[name] = list(islice(calls, 4))
            elif type_ == ONGOING:
                start, end = routine.place.find()
                _add_rules(trials, _RULE.findall(routine.place.file.text[start:end]), program)
    zones = (it for it in program.variables if it.in_force and it.type == ListOf(kind))
    if zone := next((it for it in zones if it.keys is None), None):
        trials.hold = f"add {item} to {zone.name}"
    return trials


def _effects(name: str, type_: Type, value: Any) -> Iterator[tuple[str, Type, int]]:
    if isinstance(type_, Effect) or type_ == ONGOING:
        yield name, type_, value
    elif isinstance(type_, ListOf | Per):
        keys = getattr(getattr(type_, "keys", None), "ids", range(1, len(value) + 1))
        for key, entry in zip(keys, value, strict=True):
            yield from _effects(f"{name}[{key}]", type_.of, entry)


def _add_rules(trials: Trials, names: Iterable[str], program: Program) -> None:
    events = {routine.name: routine for routine in program.routines if routine.is_event}
    for name in dict.fromkeys(names):
        if name in events:
            trials.events.append(list(_calls(f"announce {name}", events[name].parameters)))
        if name in program.formulas:
            trials.formulas.append(list(_calls(name, program.formulas[name].parameters)))


def _calls(callee: str, parameters: tuple[Local, ...]) -> Iterator[str]:
    if not parameters:
        yield callee
        return
    for values in islice(product(*(_examples(it.type) for it in parameters)), _MOST_ARGUMENTS):
        yield f"{callee}({', '.join(values)})"


def _examples(type_: Type) -> list[str]:
    if isinstance(type_, Kind):
        return type_.ids
    if isinstance(type_, ListOf):
        return [f"[{example}]" for example in _examples(type_.of)]
    return next((values for plain, values in _PLAIN_VALUES.items() if plain == type_), [])
