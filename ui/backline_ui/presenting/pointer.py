"""Making a decision by pointing at the things on the screen that its moves name."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple

from backline_engine.messages import Decision, Move, Refusal
from backline_ui.presenting.chooser import Chooser

Mark = Literal["last", "target", "picked", "cursor"]
Point = tuple[float, float]
DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_SHORT_LIST = 9
_MANY_TARGETS = 24
_FEW_STOPS = 40


class Stop(NamedTuple):
    """Something that the cursor can rest on."""

    about: tuple[str, ...]
    """Its own tag, and then those of what else a move may name it by."""
    name: str
    point: Point
    """Across and down, in units of one size."""
    move: str = ""
    """A move that it stands for. All the stops of one move act as one."""
    is_empty: bool = False


def owners(stops: Sequence[Stop]) -> dict[str, str]:
    """For each tag, the own tag of its stop. What is in several places points to none."""
    if not stops:
        return {}
    counts = Counter(tag for stop in stops for tag in stop.about[1:])
    found = {tag: it.about[0] for it in stops for tag in it.about[1:] if counts[tag] == 1}
    return found | {it.about[0]: it.about[0] for it in stops}


def spelled(name: str) -> str:
    """As it is compared with what a player types."""
    return "".join(filter(str.isalnum, name.casefold()))


class Pointer:
    """Each move has a path: the stops that it names, in order. They are picked one at a time.

    `chooser` is the list that goes with the cursor, or that has the keys in place of it.
    """

    def __init__(self, decision: Decision, stops: Sequence[Stop] = (), near: str = "") -> None:
        """The cursor starts as close as it can to the stop with the tag `near`."""
        self.decision = decision
        self.chooser = self._whole_list = Chooser(decision)
        self.picked: list[str] = []
        self.at = ""
        self.stops = stops = () if decision.candidates else stops
        self._owner = owners(stops)
        self._members: dict[str, list[Stop]] = {}
        by_move: dict[str, str] = {}
        for stop in stops:
            tag = by_move.setdefault(stop.move, stop.about[0]) if stop.move else stop.about[0]
            self._owner[stop.about[0]] = tag
            self._members.setdefault(tag, []).append(stop)
        self._points = {tag: _middle(it.point for it in of) for tag, of in self._members.items()}

        def path(move_id: str, tags: Iterable[str]) -> tuple[str, ...]:
            if not stops:
                return ()
            if move_id in by_move:
                return (by_move[move_id],)
            return tuple(tag for tag, _ in groupby(filter(None, map(self._owner.get, tags))))

        self._paths = [(path(it.id, it.touches), it) for it in decision.moves]
        self._refused = [(path(it.id, it.touches), it) for it in decision.refusals if stops]
        self._placeless = [move for path, move in self._paths if not path]
        self.is_on_board = self.has_places = len(self._placeless) < len(decision.moves)
        self._is_short = len(decision.moves) <= _SHORT_LIST
        self._has_coordinates = any(it.isdigit() for stop in stops for it in stop.name)
        self.has_names = any(stop.name for stop in stops)
        self._onward: dict[str, list[Move]] = {}
        self._reasons: dict[str, Refusal] = {}
        self._visited: list[str] = []
        """The stops that the arrows go to."""
        self._by_row: dict[float, list[str]] = {}
        self._targets: dict[str, Mark] = {}
        self._aim: Point = (0, 0)
        self._is_by_rows: bool | None = None
        if self.has_places:
            if self._is_short and near not in self._owner:
                near = next(path[0] for path, _ in self._paths if path)
            self._begin_step(near)
            placed = [path for path, _ in self._paths if path]
            if len(placed) > 1 and len(set(placed)) == 1:
                # The place is a given, so only the list has anything to choose.
                self.is_on_board, self.chooser = False, self._whole_list

    @property
    def digits_play(self) -> bool:
        """Not where they could be the end of a name such as h1, whose h is a key of the table."""
        return not self.is_on_board or (self._is_short and not self._has_coordinates)

    @property
    def off_board(self) -> Sequence[Move]:
        """The moves that only the list has, while the cursor is not there."""
        return self._placeless if self.is_on_board and not self.picked else ()

    @property
    def refusal(self) -> Refusal | None:
        """Why the stop under the cursor cannot be picked, if it cannot."""
        return self._reasons[self.at] if self.is_on_board and self.at not in self._onward else None

    @property
    def enter_plays(self) -> bool:
        return not self.is_on_board or (self._is_last_step() and len(self._onward[self.at]) == 1)

    def marks(self) -> Mapping[str, Mark]:
        marks = dict(self._targets) if self.is_on_board else {}
        marks |= self._marked(self.picked, "picked")
        if self.is_on_board:
            return marks | self._marked([self.at], "cursor")
        highlighted = next(path for path, move in self._paths if move is self.chooser.move)
        return marks | self._marked(highlighted, "cursor")

    def relocate(self, stops: Sequence[Stop]) -> bool:
        """Takes the stops' new points, as after a resize. False if they are other stops."""
        if [it.about for it in stops] != [it.about for it in self.stops]:
            return False
        points = {it.about[0]: it.point for it in stops}
        for tag, members in self._members.items():
            self._points[tag] = _middle(points[it.about[0]] for it in members)
        self.stops, self._aim = stops, self._points.get(self.at, self._aim)
        self._sort_into_rows()
        return True

    def is_stop(self, tags: Sequence[str]) -> bool:
        return any(tag in self._owner for tag in tags)

    def is_column(self, letter: str) -> bool:
        return any(it.name[:1] == letter and it.name[1:].isdecimal() for it in self.stops)

    def move(self, direction: str) -> None:
        """To the nearest stop that way, keeping to the line that the cursor set out on."""
        stops, way, aim = self._visited, DIRECTIONS[direction], self._aim
        if self._is_by_rows is None:
            self._is_by_rows = len(stops) > _FEW_STOPS or not self._can_reach_all(stops)
        dy, (x, y) = way[1], self._points[self.at]
        # Among scattered stops the line counts only as a nudge, which settles ties on hexagons.
        line = aim[0] if self._is_by_rows else x + (aim[0] - x) / 1000
        rows, found = self._by_row, ""
        if self._is_by_rows:
            # Most keys are settled by one row, which spares looking at the whole board.
            next_y = min(
                (it for it in rows if (it - y) * dy > 0), key=lambda it: it * dy, default=y
            )
            found = self._nearest(rows.get(next_y, ()), self.at, way, line, by_rows=True)
        if found := found or self._nearest(stops, self.at, way, line, by_rows=self._is_by_rows):
            self._go(found)
            self._aim = aim if dy else self._aim
        elif dy and len(rows) == 1:
            # A single row is like a list, so up and down go along it.
            row = sorted({*stops, self.at}, key=self._points.__getitem__)
            self._go(row[(row.index(self.at) + dy) % len(row)])

    def jump(self, typed: str) -> bool:
        """Goes to the first stop whose name begins so. Whether the text can mean no other."""
        if begun := self.named(typed):
            self.is_on_board = True
            self._go(begun[0][1])
        is_unique = len({tag for _, tag in begun}) == 1 and spelled(typed).isalpha()
        return bool(begun) and (begun[0][0] == spelled(typed) or is_unique)

    def named(self, typed: str) -> list[tuple[str, str]]:
        """The names that begin with `typed`, shortest first, each with its stop."""
        start = spelled(typed)
        found = [
            (name, tag)
            for tag in (*self._onward, *self._reasons)
            for stop in self._members[tag]
            for name in map(spelled, (stop.name, *(it.partition(".")[2] for it in stop.about)))
            if stop.name and start and name.startswith(start)
        ]
        return sorted(found, key=lambda it: len(it[0]))

    def pick(self) -> Move | None:
        """Picks the stop under the cursor, and gives the move if that settles it."""
        if not (moves := self._onward.get(self.at)):
            return None
        if self.enter_plays:
            return moves[0]
        is_last = self._is_last_step()
        self.picked.append(self.at)
        if is_last:
            self.is_on_board = False
            self._list(moves, moves[0])
        else:
            self._begin_step(self.at)
        return None

    def click(self, tags: Sequence[str]) -> Move | None:
        tag = next(self._owner[it] for it in tags if it in self._owner)
        if not self.is_on_board:
            self.back()
        while self.picked and tag not in self._onward:
            was_picked = tag == self.picked[-1]
            if tag in self._reasons and not any(path[:1] == (tag,) for path, _ in self._paths):
                break
            self.back()
            if was_picked:
                return None
        if tag not in self._onward and tag not in self._reasons:
            return None
        self._go(tag)
        return self.pick()

    def back(self) -> None:
        """Drops the last pick, or else leaves the list for the board."""
        if self.has_places:
            self.is_on_board = True
            self._begin_step(self.picked.pop() if self.picked else self.at)

    def switch(self) -> None:
        """Between the board and the list of all moves, which opens at one that has no place."""
        if not self.is_on_board:
            self.back()
            return
        wanted = next(iter(self._placeless), None) or self.chooser.move
        self.picked, self.is_on_board, self.chooser = [], False, self._whole_list
        self.chooser.go_to(wanted.id if wanted else "")

    def go_to(self, move_id: str) -> bool:
        """Whether there is such a move. If so, `enter` now plays it."""
        if not self._whole_list.go_to(move_id):
            return False
        path = next(path for path, move in self._paths if move.id == move_id)
        self.picked, self.is_on_board, self.chooser = [*path[:-1]], bool(path), self._whole_list
        if path:
            self._begin_step(path[-1])
            while not self.enter_plays:
                self.pick()
                if self.is_on_board:
                    self._go(path[-1])
        return self.chooser.go_to(move_id)

    def _nearest(
        self, stops: Sequence[str], start: str, way: Point, aim: float, *, by_rows: bool
    ) -> str:
        """`by_rows` goes along a row, or to the very next one. That leaves no stop out of reach."""
        (x, y), (dx, dy), costs = self._points[start], way, []
        for tag in stops:
            to_x, to_y = self._points[tag]
            if (ahead := (to_x - x) * dx + (to_y - y) * dy) > 0:
                aside = abs(to_y - y) if dx else abs(to_x - aim)
                first = (aside > 0 if dx else ahead) if by_rows else 0
                costs.append((first, ahead + 2 * aside, ahead, tag))
        return min(costs)[-1] if costs else ""

    def _can_reach_all(self, stops: Sequence[str]) -> bool:
        """Whether going to the nearest stop each way, which looks best, leads from any to any."""
        steps = {
            (tag, to)
            for tag in stops
            for way in DIRECTIONS.values()
            if (to := self._nearest(stops, tag, way, self._points[tag][0], by_rows=False))
        }
        for pairs in (steps, {pair[::-1] for pair in steps}):
            reached = {stops[0]}
            while more := {to for tag, to in pairs if tag in reached} - reached:
                reached |= more
            if not reached.issuperset(stops):
                return False
        return True

    def _is_last_step(self) -> bool:
        moves = {move.id for move in self._onward.get(self.at, ())}
        paths = (path for path, move in self._paths if move.id in moves)
        return bool(moves) and all(len(path) <= len(self.picked) + 1 for path in paths)

    def _begin_step(self, near: str) -> None:
        picked, step = tuple(self.picked), len(self.picked)
        self._onward, self._reasons, self._is_by_rows = {}, {}, None
        # A move that names no more than has been picked is made by picking the last stop again.
        for path, move in self._paths:
            if path and path[:step] == picked:
                self._onward.setdefault(path[min(step, len(path) - 1)], []).append(move)
        for path, refusal in self._refused:
            if len(path) > step and path[:step] == picked and refusal.reason:
                self._reasons.setdefault(path[step], refusal)
        refused = [it for it in self._reasons if it not in self._onward]
        # A few legal stops would be lost among many refused ones.
        self._visited = [*self._onward, *refused * (len(refused) <= len(self._onward))]
        self._sort_into_rows()
        # Where most of the board is open, marking it all would only hide the pieces.
        is_open = len(self._onward) > max(_MANY_TARGETS, len(self.stops) // 2)
        is_open = is_open or any(len(self._members[tag]) > 1 for tag in self._onward)
        self._targets = {} if is_open else self._marked(self._onward, "target")
        x, y = self._points.get(self._owner.get(near, "")) or _middle(self._points.values())
        points = self._points
        self._go(min(self._onward, key=lambda it: abs(points[it][0] - x) + abs(points[it][1] - y)))

    def _sort_into_rows(self) -> None:
        self._by_row = {}
        for tag in self._visited:
            self._by_row.setdefault(self._points[tag][1], []).append(tag)

    def _go(self, tag: str) -> None:
        self.at, self._aim = tag, self._points[tag]
        if not (here := self._onward.get(tag)):
            return
        if self.picked:
            self._list([move for moves in self._onward.values() for move in moves], here[0])
        else:
            self._list(self.decision.moves if self._is_short else self._placeless + here, here[0])

    def _list(self, moves: Sequence[Move], highlighted: Move) -> None:
        self.chooser = Chooser(replace(self.decision, moves=tuple(moves)))
        self.chooser.go_to(highlighted.id)

    def _marked(self, tags: Iterable[str], mark: Mark) -> dict[str, Mark]:
        """Of stops that act as one, the empty ones, so as not to hide what is on the others."""
        groups = (self._members[tag] for tag in tags)
        return {it.about[0]: mark for of in groups for it in [s for s in of if s.is_empty] or of}


def _middle(points: Iterable[Point]) -> Point:
    across, down = zip(*points, strict=True)
    return (min(across) + max(across)) / 2, (min(down) + max(down)) / 2
