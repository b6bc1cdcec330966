"""Bounds on the numbers that an expression can give, from the rules and options alone."""

from collections.abc import Iterable, Mapping
from math import inf

from backline_engine.analysis.candidates import Candidates
from backline_rules.ir import expressions as ex
from backline_rules.ir.graph import Graph
from backline_rules.ir.program import PLAYERS, SEATS, Program
from backline_rules.ir.types import NUMBER
from backline_rules.ir.walk import entry_type, flattened, within

Bounds = tuple[float, float]
"""The least and the most. Either may be infinite."""

_ANY: Bounds = (-inf, inf)
_NONE: Bounds = (inf, -inf)
_PATIENCE = 4
"""How often a bound may move before it is taken to move for ever."""
_MOST_LISTED = 1_000
_USUAL = 64
"""How many are listed of numbers that have no bounds, or wide ones."""


class Ranges(Candidates):
    """Follows values as `Candidates` does, but may never leave out one that can occur."""

    def __init__(
        self, program: Program, players: int, seats: int, options: Mapping[str, object]
    ) -> None:
        super().__init__(Graph(program.code, program.routines), seats)
        outside = [program.ranking[0].body, *(it.high for it in program.variables if it.high)]
        for part in within(*outside):
            if isinstance(part, ex.Apply):
                for parameter, value in zip(part.formula.parameters, part.arguments, strict=True):
                    self._given[parameter].append(value)
        self._fixed = {local: options[name] for name, local in program.options.items()}
        self._lengths: dict[ex.Expr, int] = {PLAYERS: players, SEATS: seats}
        self._bounds: dict[object, Bounds] = {}
        self._growth: dict[object, int] = {}
        self._visited: set[object] = set()
        self._has_grown = False

    def bounds(self, *sources: ex.Expr | ex.Variable) -> Bounds:
        """For a list, those of its entries."""
        self._bounds, self._growth, self._has_grown = {}, {}, True
        try:
            while self._has_grown:
                self._has_grown, self._visited = False, set()
                found = _spanning(map(self._of, sources))
        except RecursionError:
            return _ANY
        return found

    def listed(self, *sources: ex.Expr | ex.Variable) -> tuple[range, bool]:
        """The numbers that deserve a place each, and whether those are all that can occur."""
        least, most = self.bounds(*sources)
        if least > most:
            return range(0), True
        if most - least < _MOST_LISTED:
            return range(int(least), int(most) + 1), True
        start = int(least) if least > -_USUAL else 0
        return range(start, int(min(start + _USUAL, most + 1))), False

    def _of(self, source: object) -> Bounds:
        if source not in self._visited:
            self._visited.add(source)
            old = self._bounds.get(source, _NONE)
            least, most = new = _spanning([old, self._worked_out(source)])
            if new != old:
                self._has_grown, self._growth[source] = True, self._growth.get(source, 0) + 1
                if self._growth[source] > _PATIENCE:
                    new = (-inf if least < old[0] else least, inf if most > old[1] else most)
                self._bounds[source] = new
        return self._bounds.get(source, _NONE)

    def _worked_out(self, source: object) -> Bounds:
        match source:
            case ex.Typed(type=type_) | ex.Variable(type=type_) if entry_type(type_) != NUMBER:
                return _NONE
            case ex.Const(value=value) | ex.Printed(values=value):
                return _around(value)
            case ex.Local() if source in self._fixed:
                return _around(self._fixed[source])
            case ex.Variable(low=low, high=high):
                least, most = _ANY if source in self._counted else self._copied(source)
                if high:
                    lowest_limit, highest_limit = self._of(high)
                    least, most = min(least, lowest_limit), min(most, highest_limit)
                least = max(least, -inf if low is None else low)
                return _spanning([(least, most), _around(source.initial)])
            case ex.Operation(name="length", operands=[values]) if values in self._lengths:
                return _around(self._lengths[values])
            case ex.Operation(name="length" | "copies" | "position") | ex.Outline(part="size"):
                return 0, inf
            case ex.Operation(name="range" | "+" | "-" | "*" | "min" | "max" | "%" as name):
                return _combined(name, *map(self._of, source.operands))
            case ex.Operation(name="least" | "most" | "if_anyone") | ex.Modifier():
                return _spanning([self._copied(source), (0, 0)])
            case ex.Operation(name="list"):
                return self._copied(source)
            case ex.Typed() if source in self._counted or not self._copied_from(source):
                return _ANY
        return self._copied(source)

    def _copied(self, source: object) -> Bounds:
        return _spanning(map(self._of, self._copied_from(source)))


def _spanning(every: Iterable[Bounds]) -> Bounds:
    least, most = zip(_NONE, *every, strict=True)
    return min(least), max(most)


def _around(values: object) -> Bounds:
    return _spanning((it, it) for it in flattened(values) if isinstance(it, int))


def _combined(name: str, left: Bounds, right: Bounds) -> Bounds:
    (a, b), (c, d) = left, right
    if a > b or c > d:
        return _NONE
    match name:
        case "range":
            return (a, d) if a <= d else _NONE
        case "+":
            return a + c, b + d
        case "-":
            return a - d, b - c
        case "min":
            return min(a, c), min(b, d)
        case "max":
            return max(a, c), max(b, d)
        case "%":
            return min(0, c + 1), max(0, d - 1)
    # Nought times infinity is nought here.
    products = [x and y and x * y for x in left for y in right]
    return min(products), max(products)
