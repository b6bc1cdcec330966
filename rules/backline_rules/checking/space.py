"""The types of the built-in functions that go over a grid or a map."""

from collections.abc import Sequence
from typing import NamedTuple

from backline_rules.diagnostics import Mistake, Place, listed
from backline_rules.ir.boards import Board
from backline_rules.ir.expressions import Const, Expr, Formula, Operation, Spatial
from backline_rules.ir.program import Program
from backline_rules.ir.types import NUMBER, TRUTH, Kind, ListOf, Type, described, fits
from backline_rules.ir.walk import entry_type


class _Function(NamedTuple):
    takes: tuple[str, ...]
    """The last ones may be left out if they end in "?". "places" takes one place too."""
    depth: int | None
    """0 if it gives a place, 1 a list of them and 2 a list of lists; None for a number."""
    example: str
    needs_grid: bool = False


FUNCTIONS = {
    "neighbours": _Function(("places",), 1, "neighbours(square)"),
    "step": _Function(("place", "direction"), 0, "step(square, 1, 2)", True),
    "steps": _Function(("place", "directions"), 1, "steps(square, [[1, 2], [2, 1]])", True),
    "beside": _Function(("place", "number"), 0, "beside(square, 1)", True),
    "ray": _Function(("place", "direction", "through?"), 1, "ray(square, 1, 1, vacant)", True),
    "rays": _Function(
        ("place", "directions", "through?"), 1, "rays(square, [[0, 1], [1, 0]], vacant)", True
    ),
    "lines": _Function(("places", "number"), 2, "lines(every square, 3)", True),
    "reachable": _Function(("places", "through?", "number?"), 1, "reachable(start, vacant, 3)"),
    "regions": _Function(("places", "through?"), 2, "regions(every square where square.is_wet)"),
    "distance": _Function(("places", "places", "through?"), None, "distance(start, goal, vacant)"),
    "longest_path": _Function(("through",), None, "longest_path(your routes)"),
}


def every(kind: Kind, program: Program) -> Expr:
    board = program.boards.get(kind)
    if board and any(isinstance(side, str) for side in board.size):
        return Spatial(ListOf(kind), "every", board, _size(board, program), ())
    return Const(ListOf(kind), tuple(range(len(kind.ids))))


def located(board: Board, given: Sequence[Expr], program: Program, place: Place) -> Expr:
    """A grid's name used as a function: the cell at a column and a row."""
    if [it.type for it in given] != [NUMBER, NUMBER]:
        raise Mistake(place, f"give a column and a row, as in {board.places}(1, 2)")
    return Spatial(board.places, "at", board, _size(board, program), tuple(given))


def _size(board: Board, program: Program) -> tuple[Expr, ...]:
    if not any(isinstance(side, str) for side in board.size):
        return ()
    return tuple(
        program.options[side] if isinstance(side, str) else Const(NUMBER, side)
        for side in board.size
    )


def applied(name: str, given: Sequence[Expr | Formula], program: Program, place: Place) -> Expr:
    function = FUNCTIONS[name]
    usage = f"write it as in {function.example}"
    board = _board_of(given[0], program) if given else None
    if board is None:
        raise Mistake(place, f"{name} begins with a place on a grid or a map; {usage}")
    if function.needs_grid and board.shape == "map":
        raise Mistake(place, f"{name} is for a grid, and a map has no directions")
    kind, depth = board.places, function.depth
    result: Type = NUMBER if depth is None else (kind, ListOf(kind), ListOf(ListOf(kind)))[depth]
    made = Spatial(result, name, board, _size(board, program), ())
    rest = list(given)
    for wanted in function.takes:
        if not _take(wanted.removesuffix("?"), rest, made) and not wanted.endswith("?"):
            break
    else:
        if not rest:
            return made
    is_misplaced = name == "reachable" and len(made.operands) == 2
    if rest and isinstance(rest[0], Formula) and "through?" in function.takes and not is_misplaced:
        raise Mistake(
            place,
            f"to say where a way may go, {rest[0].name} must take {described(kind)}, two of them"
            " or a link, and give true or false, or a cost",
        )
    what = (it.name if isinstance(it, Formula) else described(it.type) for it in given)
    raise Mistake(place, f"{name} cannot take {listed(what, 'and')}; {usage}")


def _board_of(first: Expr | Formula, program: Program) -> Board | None:
    types = [it.type for it in first.parameters] if isinstance(first, Formula) else [first.type]
    kind = entry_type(types[0]) if types else None
    return next((it for it in program.boards.values() if kind in (it.places, *it.link_kinds)), None)


def _take(wanted: str, rest: list[Expr | Formula], made: Spatial) -> bool:
    """Moves the first of `rest` into `made`, if it is what is wanted."""
    if not rest:
        return False
    value, kind, pair = rest[0], made.board.places, ListOf(NUMBER)
    walked = (kind, *made.board.link_kinds)
    if isinstance(value, Formula):
        takes = [parameter.type for parameter in value.parameters]
        is_way = (takes == [kind, kind] and made.name != "longest_path") or (
            len(takes) == 1 and takes[0] in walked
        )
        if wanted != "through" or not is_way or value.body.type not in (TRUTH, NUMBER):
            return False
        made.way = value
    elif wanted == "through":
        if not any(fits(value.type, ListOf(it)) for it in walked):
            return False
        made.through = value
    else:
        if wanted == "places" and value.type == kind:
            value = Operation(ListOf(kind), "list", (value,))
        numbers = tuple(it for it in rest[:2] if not isinstance(it, Formula) and it.type == NUMBER)
        if wanted == "direction" and len(numbers) == 2:
            value = Operation(pair, "list", numbers)
            del rest[1]
        types: dict[str, Type] = {"place": kind, "places": ListOf(kind), "number": NUMBER}
        types |= {"direction": pair, "directions": ListOf(pair)}
        if not fits(value.type, types[wanted]):
            return False
        made.operands += (value,)
    del rest[0]
    return True
