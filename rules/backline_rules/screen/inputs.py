"""Finds what a part of a screen reads, so that it is drawn again only when that changes."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from backline_rules.ir import expressions as ir
from backline_rules.ir.boards import Board
from backline_rules.ir.expressions import YOU, Local, Variable
from backline_rules.ir.walk import formula_of, parts
from backline_rules.screen.model import Cells, Panel


class ScreenInputs(NamedTuple):
    named: tuple[Variable | Local, ...]
    """The variables, and the names from outside such as `deciding`."""
    own: tuple[Variable, ...]
    """The players' variables that are read only for `you`."""
    uses_you: bool


_You = Literal["same", "other", "either"]
"""Who `you` is somewhere inside a part, compared with who it is for the whole."""
_found: WeakKeyDictionary[object, ScreenInputs] = WeakKeyDictionary()
_holes: WeakKeyDictionary[ir.Snippet, tuple[ir.Snippet, ...]] = WeakKeyDictionary()


def inputs_of(part: object) -> ScreenInputs:
    """`part` is a panel, a template or anything else that holds snippets."""
    return _found.get(part) or _found.setdefault(part, _search(part))


def holes_of(text: ir.Snippet) -> tuple[ir.Snippet, ...]:
    """A text cut into its words and each {value} in it. Empty if it is all of a piece."""
    if not (isinstance(text.body, ir.Operation) and text.body.name == "text"):
        return ()
    if text not in _holes:
        _holes[text] = tuple(replace(text, body=part) for part in text.body.operands)
    return _holes[text]


def everything_in(part: object) -> Iterator[tuple[object, ir.Snippet | None]]:
    """Each thing that `part` is made of, formulas included, with a snippet that leads to it."""
    visited: dict[int, object] = {}
    pending: list[tuple[object, ir.Snippet | None]] = [(part, None)]
    while pending:
        node, within = pending.pop()
        if id(node) not in visited and not isinstance(node, Variable | Local):
            visited[id(node)] = node
            within = node if isinstance(node, ir.Snippet) else within
            yield node, within
            pending += ((inner, within) for inner in reversed(_parts(node)))


def _search(part: object) -> ScreenInputs:
    read: dict[Variable | Local, None] = {}
    own: dict[Variable, None] = {}
    bound: set[Local] = set()
    visited: set[tuple[int, _You]] = set()
    pending: list[tuple[object, _You]] = [(part, "same")]
    while pending:
        node, you = pending.pop()
        if (id(node), you) in visited or (node is YOU and you == "other"):
            continue
        visited.add((id(node), you))
        if isinstance(node, Variable | Local):
            read[node] = None
        elif isinstance(node, ir.Read) and node.owner is YOU and you == "same":
            own[node.variable] = read[YOU] = None
            pending.append((node.key, you))
        elif isinstance(node, ir.Apply) and node.player not in (None, YOU):
            pending += [(node.formula, "other"), *((inner, you) for inner in parts(node))]
        else:
            bound.update(_names_given_by(node))
            you = "either" if you == "same" and _changes_you(node) else you
            pending += ((inner, you) for inner in _parts(node))
    return ScreenInputs(
        tuple(name for name in read if name not in bound and name is not YOU),
        tuple(variable for variable in own if variable not in read),
        YOU in read,
    )


def _parts(node: object) -> list[object]:
    if isinstance(node, Board):
        return []
    if isinstance(node, ir.Outline):
        return [node.zone]
    if isinstance(node, ir.Expr):
        return [*parts(node), node.variable if isinstance(node, ir.Read) else formula_of(node)]
    if isinstance(node, ir.Snippet | ir.Formula):
        return [node.body]
    if isinstance(node, tuple | list):
        return list(node)
    return [getattr(node, field.name) for field in fields(node)] if is_dataclass(node) else []


def _names_given_by(node: object) -> tuple[Local, ...]:
    if isinstance(node, ir.Snippet | ir.Formula):
        return node.parameters
    return (node.each,) if isinstance(node, ir.Query) else ()


def _changes_you(node: object) -> bool:
    if isinstance(node, Panel):
        # A body holds its cells and, beside them, more that is said of each cell.
        cells = getattr(node.body, "cells", None)
        return bool(node.repeat and node.repeat.is_you) or _changes_you(cells)
    return isinstance(node, Cells) and node.each.is_you
