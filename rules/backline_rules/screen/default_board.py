"""What the default screen shows on the places of a grid or a map."""

from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from backline_rules.ir.boards import Board
from backline_rules.ir.expressions import Variable
from backline_rules.ir.program import Program
from backline_rules.ir.types import NUMBER, PLAYER, TRUTH, Kind, ListOf

_PLACE, _LINK, _OTHER, _COPY = "_place", "_link", "_other", "_copy"
_MOST_DRAWN = 8
"""Of the things that a place has. There is no room for more."""
_SEAT_SIGNS = "●○■◆▲▼56789&"


class _Shown(NamedTuple):
    """One thing about a place or a link, in the words of the rules language."""

    when: str
    text: str
    owner: str = ""
    piece: str = ""
    figures: str = ""


def seat_sign(player: str, program: Program) -> str:
    """An expression for the character that stands for a player, as colour alone will not do."""
    signs = enumerate(_SEAT_SIGNS[: program.most_seats], 1)
    choices = "".join(f"'{sign}' if {player} in first({n}, seats) else " for n, sign in signs)
    return f"({choices}'')"


def is_drawn(variable: Variable, program: Program) -> bool:
    """Whether it is shown on a board, in place of being listed."""
    is_of_board = any(
        variable.owner in (it.places, *it.link_kinds[:1]) for it in program.boards.values()
    )
    return is_of_board and variable in _drawn_variables(variable.owner, program)


def _drawn_variables(owner: object, program: Program) -> list[Variable]:
    own = (it for it in program.variables if it.owner is owner)
    return [*islice((it for it in own if _of_variable(it, _PLACE, program)), _MOST_DRAWN)]


def board_keys(board: Board, program: Program) -> dict[str, Any]:
    kind = board.places
    shown = _shown_on(kind, _PLACE, program) + _standing_on(kind, program)[:_MOST_DRAWN]
    terrain, ground = _terrain(board, program, shown)
    lines = [terrain + "".join(it.text for it in shown), "".join(it.figures for it in shown)]
    each = f"{_PLACE} in every {kind}"
    if board.is_growing:
        each += " where " + (" or ".join(f"({it.when})" for it in shown) or "false")
    keys: dict[str, Any] = {
        "title": str(kind).replace("_", " ").capitalize() if len(program.boards) > 1 else "Board",
        "each": each,
        "show": [f"{{{_PLACE}}}"] * (board.shape == "map") + lines[: 1 + bool(lines[1])],
        "about": [it.piece for it in shown if it.piece],
        "color": _owner(shown),
        "ground": _PLACE if any(kind.fields["color"].values) else ground,
    }
    for link in board.link_kinds[:1]:
        on_link = _shown_on(link, _LINK, program)
        keys["links"] = f"{_LINK} in every {link}"
        keys["link_show"] = f"{{{_LINK}.length}}" + "".join(it.text for it in on_link)
        keys["link_color"] = _owner(on_link) or _LINK
    return {key: value for key, value in keys.items() if value}


def _terrain(board: Board, program: Program, shown: list[_Shown]) -> tuple[str, str]:
    """The text and the ground for an item that is printed on a grid's cells.

    The commonest one has no text, nor has a cell on which something stands.
    """
    kind = board.places
    for field in kind.fields.values() if board.shape != "map" and not board.is_growing else ():
        is_item = isinstance(field.type, Kind) and field.type not in program.boards
        if is_item and len(counts := Counter(field.values)) > 1:
            path, usual = (
                f"{_PLACE}.{field.name}",
                field.values.index(max(counts, key=counts.__getitem__)),
            )
            hidden = [f"{path} is nothing", f"{path} is (every {kind})[{usual + 1}].{field.name}"]
            hidden += [f"({it.when})" for it in shown]
            return _only_if(f"not ({' or '.join(hidden)})", f"{path}:glyph"), path
    return "", ""


def _owner(shown: list[_Shown]) -> str:
    owned = [f"{it.owner} if {it.when} else " for it in shown if it.owner]
    return "".join(owned) + "nothing" * bool(owned)


def _shown_on(kind: Kind, name: str, program: Program) -> list[_Shown]:
    variables = _drawn_variables(kind, program)
    return [shown for it in variables if (shown := _of_variable(it, name, program))]


def _of_variable(variable: Variable, name: str, program: Program) -> _Shown | None:
    path, type_ = f"{name}.{variable.name}", variable.type
    if variable.keys is not None:
        return None
    if type_ == NUMBER:
        has_changed = f"{path} != {variable.initial or 0}"
        return _Shown(has_changed, _only_if(has_changed, path))
    if type_ == TRUTH:
        has_changed = f"not {path}" if variable.initial else path
        return _Shown(has_changed, f"{{'*' if {has_changed} else ''}}")
    if type_ == PLAYER or isinstance(type_, Kind):
        return _thing(path, f"{path} is not nothing", type_, program)
    if isinstance(type_, ListOf) and (type_.of == PLAYER or isinstance(type_.of, Kind)):
        return _first_of(path, type_.of, program)
    return None


def _standing_on(kind: Kind, program: Program) -> list[_Shown]:
    """The pieces and players that keep their place in a variable of their own."""
    found = []
    for it in program.variables:
        if it.type is kind and it.keys is None and it.owner not in ("table", kind):
            everyone = "seats" if it.owner == "player" else f"every {it.owner}"
            here = f"(every {_OTHER} in {everyone} where {_OTHER}.{it.name} is {_PLACE})"
            found.append(_first_of(here, it.owner, program))
    return found


def _first_of(things: str, type_: object, program: Program) -> _Shown:
    """Of several in one place, the first and how many more."""
    first = _thing(f"first({things})", f"count({things}) > 0", type_, program)
    more = _only_if(f"count({things}) > 1", f"count({things}) - 1", "+")
    return first._replace(text=first.text + more, piece=things * bool(first.piece))


def _thing(path: str, when: str, kind: object, program: Program) -> _Shown:
    """A player, or an item with its owner and its numbers."""
    if not isinstance(kind, Kind):
        return _Shown(when, f"{{{seat_sign(path, program)} if {when} else ''}}", owner=path)
    own = [it for it in program.variables if it.owner is kind and it.keys is None]
    owner = next((f"{path}.{it.name}" for it in own if it.type == PLAYER), "")
    sign = f"{{{seat_sign(owner, program)} if {when} else ''}}" if owner else ""
    numbers = [(f"{path}.{it.name}", it.initial or 0) for it in own if it.type == NUMBER][:2]
    has_changed = f"{when} and ({' or '.join(f'{it} != {start}' for it, start in numbers)})"
    figures = (_only_if(has_changed, it, "/" * bool(n)) for n, (it, _) in enumerate(numbers))
    text = sign + _only_if(when, f"{path}:glyph")
    if kind.is_piece:
        # Moves and the log call it "Goblin 2".
        copies = f"every {_COPY} in every {kind} where {_COPY}.sort is {path}.sort"
        text += _only_if(f"{when} and {path}.copies > 1", f"position({path}, {copies})")
    return _Shown(when, text, owner, path * bool(own or kind.is_piece), "".join(figures))


def _only_if(condition: str, value: str, before: str = "") -> str:
    return f"{{'{before}{{{value}}}' if {condition} else ''}}"
