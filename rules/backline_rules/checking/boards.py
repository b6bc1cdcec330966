"""Reads the declarations of grids, maps and links, which are kinds with some fields given."""

from itertools import product
from typing import Any

from backline_rules import limits
from backline_rules.checking.declarations import give_field
from backline_rules.checking.layers import NAMED_IN_RULES, Edit, LayeredItem, Layers, generated
from backline_rules.checking.scope import Symbols
from backline_rules.checking.values import whole_number
from backline_rules.diagnostics import Diagnostic, Mistake
from backline_rules.ir.boards import Board, Link, Spot, column_letters
from backline_rules.ir.types import NUMBER, Field, Kind, ListOf
from backline_rules.syntax.nodes import Node
from backline_rules.text import plain, text_of

_COORDINATES = ("column", "row")


def declare_board(kind: Kind, node: Node, layers: Layers, symbols: Symbols) -> None:
    boards = symbols.program.boards
    if node.kind == "link":
        board = boards.get(symbols.kind(name := node.parts[1]))
        if not board or board.shape != "map":
            raise Mistake(
                name.place, f'a link joins the places of a map: write "map {name.source}"'
            )
        board.link_kinds.append(kind)
        give_field(kind, Field("ends", ListOf(board.places), kind.place, required=True), symbols)
        give_field(kind, Field("length", NUMBER, kind.place, default=1, low=0), symbols)
        return
    for coordinate in _COORDINATES:
        far = limits.MAP_REACH if node.kind == "map" else limits.LIST_LENGTH
        give_field(
            kind, Field(coordinate, NUMBER, kind.place, False, 0, -far, far, label=""), symbols
        )
    if node.kind == "map":
        give_field(kind, Field("links", ListOf(kind), kind.place, default=[]), symbols)
        boards[kind] = Board(kind, "map")
        return
    size, *traits = node.parts[1].parts
    said = {trait.kind: trait for trait in traits}
    if "hexagonal" in said and "with_diagonals" in said:
        raise Mistake(said["with_diagonals"].place, "a hexagon has no diagonal neighbours")
    board = Board(kind, "hexagonal" if "hexagonal" in said else "square")
    board.has_diagonals = "with_diagonals" in said
    board.size = tuple(it.source if it.kind == "NAME" else whole_number(it) for it in size.parts)
    cells = _fixed_cells(size, symbols) if board.size else _growing_cells()
    layers.count_made(len(cells) * len(kind.fields), size.place, symbols.problems)
    # Two grids would otherwise both have an a1.
    is_second = any(it.shape != "map" for it in boards.values())
    boards[kind], kind.is_generated = board, not node.parts[2:]
    entries = layers.entries[kind] = {}
    for (column, row), short, name in cells:
        values = {"column": column, "row": row, "name": name, "short": short}
        fields = {key: generated(value, kind.place) for key, value in values.items()}
        entry = LayeredItem([Edit(NAMED_IN_RULES, kind.place, fields)], dict(fields))
        entries[f"{kind}_{short}" if is_second else short] = entry


def _fixed_cells(size: Node, symbols: Symbols) -> list[tuple[Spot, str, str]]:
    columns, rows = (_longest_side(side, symbols) for side in size.parts)
    if columns * rows > limits.LIST_LENGTH:
        message = (
            f"a grid has at most {limits.LIST_LENGTH:,} cells, and this has {columns * rows:,}"
        )
        raise Mistake(size.place, message)
    return [
        ((column, row), name := f"{column_letters(column)}{row}", name)
        for row, column in product(range(1, rows + 1), range(1, columns + 1))
    ]


def _longest_side(side: Node, symbols: Symbols) -> int:
    options = symbols.program.manifest.options
    if side.kind == "NAME" and side.source not in options:
        symbols.unknown(side, "option", options, "; a grid's size is a number or an option")
    if side.kind == "NAME":
        symbols.observer.used("value", side)
    lengths: Any = options[side.source].values if side.kind == "NAME" else [whole_number(side)]
    if not all(type(length) is int and length > 0 for length in lengths):
        raise Mistake(side.place, "the side of a grid is a number from 1 up")
    return int(max(lengths))


def _growing_cells() -> list[tuple[Spot, str, str]]:
    reach, cells = range(-limits.GROWING_REACH, limits.GROWING_REACH + 1), []
    for row, column in product(reach, reach):
        ways = [(abs(n), way[n < 0]) for n, way in ((row, "ns"), (column, "ew")) if n]
        short = "".join(f"{way}{n}" for n, way in ways) or "centre"
        name = " ".join(f"{n}{way.upper()}" for n, way in ways) or "the centre"
        cells.append(((column, row), short, name))
    return cells


def complete_boards(layers: Layers, symbols: Symbols) -> None:
    """Once the items are read. A field that had a mistake holds None."""
    for kind, board in symbols.program.boards.items():
        columns, rows = (kind.fields[name].values for name in _COORDINATES)
        board.spots = [(column or 0, row or 0) for column, row in zip(columns, rows, strict=True)]
        if board.shape != "map":
            _refuse_moved_cells(kind, layers.entries[kind], symbols)
            continue
        _warn_of_shared_spots(board, symbols)
        joined = {
            (min(place, other), max(place, other))
            for place, others in enumerate(kind.fields["links"].values)
            for other in others or ()
            if other not in (None, place)
        }
        board.links = [Link(ends) for ends in sorted(joined)]
        for link in board.link_kinds:
            for item, ends in enumerate(link.fields["ends"].values):
                if ends is not None and (len(ends) != 2 or len({*ends} - {None}) != 2):
                    place = layers.entries[link][link.ids[item]].fields["ends"].place
                    symbols.problems.add(place, f"ends needs two of {kind}, which must differ")
                elif ends:
                    length = link.fields["length"].values[item] or 0
                    board.links.append(Link(ends, length, link, item))
                    _name_by_ends(link, item, kind, layers.entries[link][link.ids[item]])


def _name_by_ends(link: Kind, item: int, places: Kind, entry: LayeredItem) -> None:
    for key in ("name", "short") if "name" not in entry.fields else ():
        if key not in entry.fields:
            ends = (plain(places.fields[key].values[it]) for it in link.fields["ends"].values[item])
            link.fields[key].values[item] = text_of(" to ".join(ends))


def _warn_of_shared_spots(board: Board, symbols: Symbols) -> None:
    kind, first = board.places, dict[Spot, int]()
    for place, spot in enumerate(board.spots):
        if (other := first.setdefault(spot, place)) != place:
            message = (
                f"{kind.ids[place]} would be drawn on top of {kind.ids[other]};"
                f" give each {kind} a column and a row of its own"
            )
            symbols.program.warnings.append(Diagnostic.at(kind.places[place], message))
            return


def _refuse_moved_cells(kind: Kind, entries: dict[str, LayeredItem], symbols: Symbols) -> None:
    for item_id, entry in entries.items():
        if entry.edits[0].layer != NAMED_IN_RULES:
            symbols.problems.add(entry.place, f'the grid has no {kind} called "{item_id}"')
        for edit in entry.edits[1:]:
            for name in edit.fields.keys() & set(_COORDINATES):
                symbols.problems.add(edit.fields[name].key_place, f"the grid sets each {name}")
