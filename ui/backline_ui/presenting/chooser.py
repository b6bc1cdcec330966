"""Where a player has got to in making one decision."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import permutations

from backline_engine.messages import Decision, Move
from backline_rules.text import plain
from backline_ui.presenting import lines as ln

_FAR = 1_000_000
CURSOR_KEYS = {
    **{"up": -1, "k": -1, "pageup": -8, "home": -_FAR, "g": -_FAR},
    **{"down": 1, "j": 1, "pagedown": 8, "end": _FAR, "G": _FAR},
}
"""How far each key moves through a list."""


def touched_by(move: Move) -> list[str]:
    """The tags of what `move` names: its items and players, alone and in pairs."""
    named = [*move.touches, *map(ln.seat_tag, move.seats)]
    return [*named, *(ln.both(*pair) for pair in permutations(named, 2))]


def _addable(decision: Decision, picked: Iterable[str]) -> set[str]:
    """The ids of the candidates that can join `picked` on the way to some move."""
    wanted, found = Counter(picked), set[str]()
    for move in decision.moves:
        if len(move.picks) > wanted.total() and wanted <= (picks := Counter(move.picks)):
            found.update(picks - wanted)
    return found


def _numbers(decision: Decision) -> dict[str, int]:
    """The rows of moves that are plain numbers, such as bids. None if they count 1 up to 9."""
    rows = {
        move.id: row
        for row, move in enumerate(decision.moves)
        if move.id.isdecimal() and move.id in re.findall(r"\d+", plain(move.label))
    }
    are_positions = all(number == str(row + 1) and row < 9 for number, row in rows.items())
    return {} if are_positions or decision.candidates else rows


class Chooser:
    """A cursor over the moves or, in a choice of several, over the candidates and `Confirm`."""

    def __init__(self, decision: Decision) -> None:
        self.decision = decision
        self.cursor = 0
        self.picked: list[int] = []
        self.numbers = _numbers(decision)
        """Where these are given, digits spell a move's own number, not its place in the list."""
        self._digits = ""

    @cached_property
    def _by_picks(self) -> dict[tuple[str, ...], Move]:
        return {tuple(sorted(move.picks)): move for move in reversed(self.decision.moves)}

    @cached_property
    def _items(self) -> dict[str, list[str]]:
        items: dict[str, list[str]] = {}
        for item in {item for move in self.decision.moves for item in move.touches}:
            items.setdefault(item.partition(".")[2], []).append(item)
        return items

    @property
    def several(self) -> bool:
        return bool(self.decision.candidates)

    @property
    def rows(self) -> int:
        return len(self.decision.candidates) + 1 if self.several else len(self.decision.moves)

    @property
    def on_candidate(self) -> bool:
        return self.cursor < len(self.decision.candidates)

    @property
    def move(self) -> Move | None:
        """The highlighted move, or the one that the picks make up, if they do."""
        if not self.several:
            return self.decision.moves[self.cursor]
        return self._by_picks.get(self._picks())

    @property
    def pick_counts(self) -> tuple[int, int]:
        """The fewest and the most that may be picked."""
        counts = [len(move.picks) for move in self.decision.moves]
        return min(counts), max(counts)

    @property
    def enter_picks(self) -> bool:
        return self.several and (self._can_take(self.cursor) or self.move is None)

    @property
    def touches(self) -> frozenset[str]:
        """The items to light up on the board."""
        rows = {self.cursor, *self.picked}
        return frozenset(item for row in rows for item in self.touched_by(row))

    def row_touching(self, items: Sequence[str]) -> int | None:
        """The row that names one of `items`: the highlighted one if it does, or else the next."""
        onwards = ((self.cursor + step) % self.rows for step in range(self.rows))
        return next((row for row in onwards if set(items) & set(self.touched_by(row))), None)

    def go_to(self, move_id: str) -> bool:
        """Whether there is such a move. If so, `enter` now plays it."""
        ids = [move.id for move in self.decision.moves]
        if move_id not in ids:
            return False
        self.cursor = ids.index(move_id)
        if self.several:
            wanted, self.picked = Counter(self.decision.moves[self.cursor].picks), []
            for row, candidate in enumerate(self.decision.candidates):
                if wanted[candidate.id]:
                    wanted[candidate.id] -= 1
                    self.picked.append(row)
            self.cursor = self.rows - 1
        return True

    def carry_on_from(self, other: "Chooser") -> None:
        """Takes the cursor and the picks of a list of the same decision, in whatever order."""
        mine, theirs = (it.decision.candidates or it.decision.moves for it in (self, other))
        rows = {id(it): row for row, it in enumerate(mine)}
        self.picked = [rows[id(theirs[row])] for row in other.picked]
        is_confirming = other.cursor == len(theirs)
        self.cursor = other.cursor if is_confirming else rows[id(theirs[other.cursor])]

    def type_digit(self, digit: str) -> Move | None:
        """Goes to the number that is being typed, and gives its move once no other begins so."""
        typed = self._digits + digit
        begun = sorted((it for it in self.numbers if it.startswith(typed)), key=len)
        # The 2 of a 12 that is not on offer must not play the 2 that is.
        self._digits = typed if begun != [typed] and (begun or typed == digit) else ""
        if begun:
            self.cursor = self.numbers[begun[0]]
        return self.move if begun == [typed] else None

    def step(self, rows: int) -> None:
        """Single steps wrap round; a page stops at the end."""
        self._digits = ""
        target = self.cursor + rows
        self.cursor = target % self.rows if abs(rows) == 1 else max(0, min(target, self.rows - 1))

    def can_add(self, row: int) -> bool:
        if row >= len(self.decision.candidates) or row in self.picked:
            return False
        return self.decision.candidates[row].id in self._addable(self._picks())

    def _can_take(self, row: int) -> bool:
        """When nothing more can be added, a new pick takes the place of the last."""
        if not self.picked or self._addable(self._picks()):
            return self.can_add(row)
        is_free = row < len(self.decision.candidates) and row not in self.picked
        return is_free and self.decision.candidates[row].id in self._addable(self._picks(-1))

    def toggle(self) -> None:
        if self._can_take(self.cursor):
            kept = self.picked if self.can_add(self.cursor) else self.picked[:-1]
            self.picked = [*kept, self.cursor]
        elif self.cursor in self.picked:
            self.picked.remove(self.cursor)

    def enter(self) -> Move | None:
        """The move to play. While more is to be picked, picks it, so `enter` always gets on."""
        if not self.enter_picks:
            return self.move
        onwards = ((self.cursor + step) % self.rows for step in range(self.rows))
        self.cursor = next(row for row in onwards if self._can_take(row))
        self.toggle()
        return None

    def touched_by(self, row: int) -> Sequence[str]:
        if not self.several:
            return touched_by(self.decision.moves[row])
        return [
            item
            for candidate in self.decision.candidates[row : row + 1]
            for item in self._items.get(candidate.id, ())
        ]

    @cached_property
    def _addable(self) -> Callable[[tuple[str, ...]], set[str]]:
        return lru_cache(maxsize=2)(partial(_addable, self.decision))

    def _picks(self, end: int | None = None) -> tuple[str, ...]:
        return tuple(sorted(self.decision.candidates[row].id for row in self.picked[:end]))
