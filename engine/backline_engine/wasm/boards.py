"""Grids and maps, as the kernel reads them. Their size may depend on a table's options."""

from functools import lru_cache

from backline_engine.runtime.geometry import Geometry
from backline_engine.wasm import abi
from backline_engine.wasm.data import Data
from backline_rules.ir.boards import DIAGONALS, Board
from backline_rules.ir.types import Kind


@lru_cache(maxsize=16)
def bounds(board: Board) -> tuple[int, int, int, int]:
    """The first column and row, and how many there are, at the largest size."""
    columns, rows = zip(*board.spots or [(0, 0)], strict=True)
    return min(columns), min(rows), max(columns) - min(columns) + 1, max(rows) - min(rows) + 1


def number_of(kind: Kind | None, board: Board) -> int:
    """Of a kind of link, counted from 1. Anything else is 0."""
    return board.link_kinds.index(kind) + 1 if kind in board.link_kinds else 0


def written(board: Board, size: tuple[int, ...], data: Data) -> int:
    geometry, (left, bottom, width, height) = Geometry(board, size), bounds(board)
    numbers = {link: at for at, link in enumerate(board.links)}
    cells = [abi.NOTHING] * (width * height)
    for place in geometry.places:
        column, row = board.spots[place]
        cells[(row - bottom) * width + column - left] = place
    exits = [
        data.list(
            word
            for to, link in ways
            for word in abi.Exit(
                to, link.length, number_of(link.kind, board), link.item or 0, numbers.get(link, 0)
            )
        )
        for ways in geometry.exits
    ]
    lines = board.sides[:3] if board.shape == "hexagonal" else board.sides[:2] + DIAGONALS[:2]
    return data.add(
        abi.Geometry(
            places=data.list(geometry.places),
            exits=data.list(exits),
            near=data.value(geometry.near),
            columns=data.list(column - left for column, _ in board.spots),
            rows=data.list(row - bottom for _, row in board.spots),
            cells=data.list(cells),
            width=width,
            height=height,
            line_directions=data.value(lines),
            links=len(board.links),
        )
    )
