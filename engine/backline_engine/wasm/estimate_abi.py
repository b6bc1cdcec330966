"""What Python and the kernel share about trained estimates, in the manner of `abi.py`."""

from typing import Final, NamedTuple

from backline_engine.estimates import features, trained

STEPS: Final = features.STEPS
STAGES: Final = trained.STAGES

READ_NUMBER: Final = 0
READ_SIZE: Final = 1
READ_ITEMS: Final = 2
READ_COPIES: Final = 3
READ_FORMULA: Final = 4
READ_SEAT: Final = 5
READ_WAIT: Final = 6
READ_TURN: Final = 7
READ_DECIDING: Final = 8


class Term(NamedTuple):
    """A `Reading` of `estimates/features.py`."""

    how: int
    cell: int
    cells: int
    source: int
    """A slot's address, a function, or a list with the cell of each instruction."""
    seat_bytes: int
    is_zone: int
    spent: int
    """The steps that its formula has taken while being recorded."""


class Trained(NamedTuple):
    terms: int
    clock: int
    """Both are lists of Terms."""
    spans: int
    """An array with two words for each number of players."""
    sizes: int
    """A list: the address of an option, the value that it must have, and so on."""
    sharpness: int
    par: int
    weights: int
    """An array with STAGES floats for each cell."""


CELL_BITS: Final = 14
"""A recorded amount is marked with its cell, and above that with its row and seat."""


class Practice(NamedTuple):
    """One game of training. Each position that is recorded is a row."""

    holder: int
    challenger: int
    """Each is a Trained, or 0 for bots that have none."""
    challengers: int
    """A mask: at first of the sides, in the order that they sit, and then of their seats."""
    work: int
    exploring: int
    """How many moves in a thousand are made at random."""
    slice: int
    terms: int
    """What is recorded, or 0."""
    pairs: int
    room: int
    explored: int
    """An array with a truth for each row: whether any move since the last was made at random."""
    results: int
    """An array: the scores, the sides, and then the returns."""
    rows: int = 0
    moves: int = 0
    has_explored: int = 0
