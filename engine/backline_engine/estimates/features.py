"""What can be said of a position in numbers, from one seat, going only by the declarations.

The kernel takes *readings*, each of which puts amounts in some numbered *cells*. A *feature* is a
sum of cells, and has a name, by which its weight is found again after the content has changed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Final, Literal, NamedTuple

from backline_engine.estimates.formulas import (
    formulas_of,
    is_of_position,
    lasting_variables,
    name_of,
)
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.program import Program
from backline_rules.ir.types import NUMBER, PLAYER, TEXT, TRUTH, Kind
from backline_rules.ir.walk import entry_type, within

STEPS: Final = 10
"""A number may have a weight of its own for reaching each of 1 to this."""
SCORE, WORTH, TURN = "(score)", "(worth)", "(turn)"
_SEAT, _WAIT, _DECIDING = "(seat)", "(turns to wait)", "(deciding)"
_MOST_CELLS = 12_000
_MOST_FORMULAS = 200
_MOST_FIELDS = 24
_MOST_VALUES = 12
"""Of a printed field that is an item, for each of them to be counted."""

How = Literal["number", "size", "items", "copies", "formula", "seat", "wait", "turn", "deciding"]


class Reading(NamedTuple):
    """With `items`, a cell for each. With `copies`, one for each slot: how often it names the seat.
    With `deciding`, one for each `choose`. Any other has one cell, and then one for each step."""

    how: How
    cell: int
    cells: int
    is_shared: bool
    """Whether it is the same from every seat."""
    variable: ex.Variable | None = None
    slot: int = 0
    """Among the variable's or, if it is a player's, among that player's."""
    formula: ex.Expr | None = None

    @property
    def has_steps(self) -> bool:
        return self.how not in ("items", "copies", "deciding")


class Feature(NamedTuple):
    cells: dict[int, int]
    """Each with what it is multiplied by."""
    has_steps: bool = False
    """Whether "NAME >= N" is a feature too. It counts those of the cells that reach N."""


def split_step(name: str) -> tuple[str, int]:
    """A feature's name without its step, and the step, or 0."""
    found = re.fullmatch(r"(.*) >= ([0-9]{1,2})", name)
    return (found[1], int(found[2])) if found and int(found[2]) <= STEPS else (name, 0)


def declared_in(feature: str) -> str:
    """The variable or formula that it reads."""
    found = re.match(r"\(.*?\)|[^ (\[]*", feature)
    return found[0] if found else ""


def declared_names(program: Program) -> set[str]:
    always = {SCORE, TURN, _SEAT, _WAIT, _DECIDING, *[WORTH] * bool(program.worth)}
    return {*always, *program.formulas, *map(name_of, program.variables)}


def choices_of(program: Program) -> list[int]:
    return [at for at, it in enumerate(program.code) if isinstance(it, ir.Choose | ir.Gather)]


class Features:
    def __init__(self, program: Program) -> None:
        self.readings: list[Reading] = []
        self.named: dict[str, Feature] = {}
        self.cells = 0
        self._has_rivals = not program.is_cooperative and min(program.manifest.player_counts) > 1
        self._number(SCORE, "formula", False, formula=program.ranking[0].body)
        if program.worth:
            self._number(WORTH, "formula", False, formula=program.worth.body)
        self._number(_SEAT, "seat", False)
        self._number(_WAIT, "wait", False)
        self._add_choices(program)
        # Of two clocks that are as good, the first is taken. This kind suits a shorter game too.
        for it in lasting_variables(program):
            if it.owner == "table" and it.high and it.keys is None:
                left = ex.Operation(NUMBER, "-", (it.high, ex.Read(NUMBER, it, None)))
                self._number(f"{it.name} to go", "formula", True, formula=left)
        for variable in sorted(lasting_variables(program), key=lambda it: it.owner != "player"):
            self._add_variable(variable)
        self._number(TURN, "turn", True)
        for name, formula in islice(self._useful_formulas(program), _MOST_FORMULAS):
            self._number(name, "formula", ex.YOU not in within(formula), formula=formula)
        self.reading_at = {it.cell + n: it for it in self.readings for n in range(it.cells)}

    def _useful_formulas(self, program: Program) -> Iterator[tuple[str, ex.Expr]]:
        for name, formula in islice(formulas_of(program), 5 * _MOST_FORMULAS):
            # What is the same for every seat puts none ahead of another.
            if is_of_position(formula) and (not self._has_rivals or ex.YOU in within(formula)):
                yield name, formula

    def _read(
        self,
        how: How,
        cells: int,
        is_shared: bool,
        variable: ex.Variable | None = None,
        slot: int = 0,
        formula: ex.Expr | None = None,
    ) -> range:
        """Its cells, or none if there is no room."""
        if self.cells + cells > _MOST_CELLS:
            return range(0)
        self.readings.append(Reading(how, self.cells, cells, is_shared, variable, slot, formula))
        self.cells += cells
        return range(self.cells - cells, self.cells)

    def _number(
        self,
        name: str,
        how: How,
        is_shared: bool,
        variable: ex.Variable | None = None,
        slot: int = 0,
        formula: ex.Expr | None = None,
    ) -> None:
        for cell in self._read(how, 1 + STEPS, is_shared, variable, slot, formula)[:1]:
            self.named[name] = Feature({cell: 1}, has_steps=True)
            # Alike things share a weight too, which is learnt sooner than each one's own.
            if (shared := re.sub(r"[(\[].*", "[any]", name)) not in (name, "[any]"):
                self.named.setdefault(shared, Feature({}, has_steps=True)).cells[cell] = 1

    def _add_choices(self, program: Program) -> None:
        choices = choices_of(program)
        cells = dict(zip(choices, self._read("deciding", len(choices), False), strict=False))
        self.named[_DECIDING] = Feature(dict.fromkeys(cells.values(), 1))
        for name, routine in program.procedures.items():
            for number, at in enumerate((at for at in routine.body if at in cells), 1):
                self.named[f"{_DECIDING} {name} {number}"] = Feature({cells[at]: 1})

    def _add_variable(self, variable: ex.Variable) -> None:
        name, held, is_shared = name_of(variable), entry_type(variable.type), _is_shared(variable)
        places = _places(variable)
        if held == PLAYER and is_shared:
            if cells := self._read("copies", len(places), False, variable):
                self.named |= {
                    name + it: Feature({cell: 1}) for it, cell in zip(places, cells, strict=True)
                }
                self._add_sums(f"{name}[any]", _along(variable), cells)
            return
        # With rivals, all that matters of what is shared is how far the game has gone.
        if is_shared and self._has_rivals and places != [""]:
            return
        for slot, place in enumerate(places):
            if held in (NUMBER, TRUTH) and not variable.zone:
                self._number(name + place, "number", is_shared, variable, slot)
                continue
            self._number(name + place, "size", is_shared, variable, slot)
            if (is_shared and self._has_rivals) or variable.is_seen_by_nobody:
                continue
            if isinstance(held, Kind):
                cells = self._read("items", len(held.ids), is_shared, variable, slot)
                self._add_items(name + place, held, cells)

    def _add_items(self, name: str, kind: Kind, cells: range) -> None:
        for id_, cell in zip(kind.written_ids or kind.ids, cells, strict=False):
            self.named.setdefault(f"{name} has {id_}", Feature({})).cells[cell] = 1
        for field, values in islice(_printed(kind), _MOST_FIELDS):
            amounts = {cell: it for cell, it in zip(cells, values, strict=False) if it}
            self.named[f"{name} in {field}"] = Feature(amounts)

    def _add_sums(self, name: str, kind: Kind | None, cells: range) -> None:
        """The cells are in equal runs, one for each item of `kind`."""
        self.named[name] = Feature(dict.fromkeys(cells, 1))
        for field, values in islice(_printed(kind), _MOST_FIELDS) if kind else ():
            run = len(cells) // len(values)
            amounts = {cell: values[at // run] for at, cell in enumerate(cells)}
            self.named[f"{name} in {field}"] = Feature({k: it for k, it in amounts.items() if it})


def _is_shared(variable: ex.Variable) -> bool:
    return variable.owner != "player"


def _axes(variable: ex.Variable) -> list[Kind | range]:
    keys = variable.key_pair or ([] if variable.keys is None else [variable.keys])
    return [variable.owner, *keys] if isinstance(variable.owner, Kind) else [*keys]


def _along(variable: ex.Variable) -> Kind | None:
    return next((it for it in _axes(variable)[:1] if isinstance(it, Kind)), None)


def _places(variable: ex.Variable) -> list[str]:
    """What tells its slots apart, in their order. A player's are counted once."""
    axes = (it.ids if isinstance(it, Kind) else it for it in _axes(variable))
    return ["".join(f"[{key}]" for key in keys) for keys in product(*axes)]


def _printed(kind: Kind) -> Iterator[tuple[str, Sequence[int]]]:
    """By these, an item that was never trained on is valued like those that it resembles."""
    for name, field in kind.fields.items():
        # Rewording a card must not change how bots value it.
        if not field.values or entry_type(field.type) == TEXT:
            continue
        if field.type in (NUMBER, TRUTH):
            yield name, [int(it or 0) for it in field.values]
        elif isinstance(field.type, Kind) and len(set(field.values)) <= _MOST_VALUES:
            items = defaultdict[int, list[int]](lambda: [0] * len(kind.ids))
            for item, value in enumerate(field.values):
                if value is not None:
                    items[value][item] = 1
            yield from ((f"{name} {field.type.ids[k]}", it) for k, it in items.items())
        elif isinstance(field.values[0], tuple):
            is_numbers = entry_type(field.type) == NUMBER == getattr(field.type, "of", None)
            yield name, [sum(it) if is_numbers else len(it) for it in field.values]
