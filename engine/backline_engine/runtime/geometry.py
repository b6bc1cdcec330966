"""Finds ways over a grid or a map. Each search pays for the places that it goes through."""

from collections.abc import Callable, Iterable, Sequence
from heapq import heappop, heappush
from typing import Any, NamedTuple

from backline_engine.runtime.faults import Fault, check_length, spend
from backline_engine.runtime.layout import Slots
from backline_rules import limits
from backline_rules.ir.boards import DIAGONALS, Board, Link

Places = tuple[int, ...]
Cost = Callable[[int, int, Link], int]
"""Of going from a place to one beside it, along a link. Below 0, the way is shut."""

SHUT = -1
_PLAIN = Link((0, 0))
"""What joins two cells of a grid."""


class _Exit(NamedTuple):
    to: int
    link: Link


class Geometry:
    """One board at one size. Places come back in the order of their kind, unless in a line."""

    def __init__(self, board: Board, size: tuple[int, ...]) -> None:
        self._board, self._spots = board, board.spots
        self.places = tuple(
            place
            for place, (column, row) in enumerate(board.spots)
            if not size or (column <= size[0] and row <= size[1])
        )
        self._at = {board.spots[place]: place for place in self.places}
        self.exits: list[list[_Exit]] = [[] for _ in board.spots]
        for link in board.links:
            for start, end in (link.ends, link.ends[::-1]):
                self.exits[start].append(_Exit(end, link))
        if board.shape != "map":
            directions = board.sides + DIAGONALS * board.has_diagonals
            for place in self.places:
                near = (self.step([], place, direction) for direction in directions)
                self.exits[place] = [_Exit(it, _PLAIN) for it in near if it is not None]
        self.near = [tuple(sorted({it.to for it in exits})) for exits in self.exits]

    def every(self, s: Slots) -> Places:
        return self.places

    def at(self, s: Slots, column: int, row: int) -> int | None:
        return self._at.get((column, row))

    def step(self, s: Slots, place: int | None, direction: Sequence[int]) -> int | None:
        if len(direction) != 2:
            raise Fault(f"a direction is two numbers, across and up; this has {len(direction)}")
        if place is None:
            return None
        column, row = self._spots[place]
        return self._at.get((column + direction[0], row + direction[1]))

    def steps(self, s: Slots, place: int | None, directions: Sequence[Sequence[int]]) -> Places:
        spend(s, len(directions))
        return tuple([it for way in directions if (it := self.step(s, place, way)) is not None])

    def beside(self, s: Slots, place: int | None, side: int) -> int | None:
        sides = self._board.sides
        return self.step(s, place, sides[(side - 1) % len(sides)])

    def neighbours(self, s: Slots, places: Places) -> Places:
        if len(places) == 1:
            return self.near[places[0]]
        near: set[int] = set()
        for place in places:
            spend(s, 1 + (len(self.near[place]) >> 3))
            near.update(self.near[place])
        return tuple(sorted(near.difference(places)))

    def ray(self, s: Slots, cost: Cost, place: int | None, direction: Sequence[int]) -> Places:
        """It ends with the first place that is shut."""
        found = []
        while (ahead := self.step(s, place, direction)) not in (None, place):
            assert ahead is not None and place is not None
            found.append(ahead)
            if cost(place, ahead, _PLAIN) < 0:
                break
            place = ahead
        spend(s, 1 + len(found))
        return tuple(found)

    def rays(self, s: Slots, cost: Cost, place: int, directions: Iterable[Sequence[int]]) -> Places:
        found = tuple([it for way in directions for it in self.ray(s, cost, place, way)])
        check_length(s, len(found))
        return found

    def lines(self, s: Slots, places: Places, length: int) -> tuple[Places, ...]:
        if length < 2:
            raise Fault(f"a line has at least 2 places, not {length}")
        sides, among = self._board.sides, {self._spots[it]: it for it in sorted(places)}
        directions = sides[:3] if self._board.shape == "hexagonal" else sides[:2] + DIAGONALS[:2]
        spend(s, 2 * len(places))
        found = []
        for (column, row), first in among.items():
            for across, up in directions:
                line = [first]
                while len(line) < length and (
                    (spot := (column + across * len(line), row + up * len(line))) in among
                ):
                    line.append(among[spot])
                if len(line) > 1:
                    spend(s, len(line))
                if len(line) == length:
                    found.append(tuple(line))
            if len(found) > limits.LIST_LENGTH:
                check_length(s, len(found))
        return tuple(found)

    def reachable(self, s: Slots, cost: Cost, starts: Places, most: int | None = None) -> Places:
        if most is None:
            return self._flood(s, cost, starts)
        return tuple(sorted(place for place, _ in self._nearest_first(s, cost, starts, most)))

    def regions(self, s: Slots, cost: Cost, places: Places) -> tuple[Places, ...]:
        left, found = set(places), []

        def inside(start: int, end: int, link: Link) -> int:
            return cost(start, end, link) if end in left else SHUT

        for place in sorted(left):
            if place in left:
                found.append(self._flood(s, inside, (place,)))
                left.difference_update(found[-1])
        return tuple(found)

    def distance(self, s: Slots, cost: Cost, starts: Places, goals: Places) -> int:
        spend(s, len(goals) >> 3)
        wanted, near = set(goals), self._nearest_first(s, cost, starts, limits.NO_WAY)
        return next((far for place, far in near if place in wanted), limits.NO_WAY)

    def longest_path(self, s: Slots, cost: Cost, *, by_links: bool) -> int:
        """The most that a walk can cost if it takes no link, or else no place, twice."""
        spend(s, len(self.places) + len(self._board.links))
        # Each way on, with the link or the place that it uses up as the number of a bit.
        bits = {link: at for at, link in enumerate(self._board.links)}
        tolls = {it: 0 if by_links else cost(it, it, _PLAIN) for it in self.places}
        ways = {
            place: [
                (to, price, bits[link] if by_links else to)
                for to, link in self.exits[place]
                if (price := cost(place, to, link) if by_links else tolls[to]) >= 0
            ]
            for place in self.places
            if tolls[place] >= 0
        }
        waiting = [(place, tolls[place], 0 if by_links else 1 << place) for place in ways]
        weight = 2 + (max(len(bits), len(self.places)) >> 8)
        longest, tried = 0, set()
        while waiting:
            place, far, used = waiting.pop()
            spend(s, (2 + len(ways[place])) * weight >> 2)
            longest = max(longest, far)
            for to, price, bit in ways[place]:
                if (more := used | 1 << bit) != used and (to, more) not in tried:
                    tried.add((to, more))
                    waiting.append((to, far + price, more))
        return min(longest, limits.NUMBER)

    def _flood(self, s: Slots, cost: Cost, starts: Places) -> Places:
        reached = set(starts)
        for place in (waiting := list(reached)):
            spend(s, 1 + (len(exits := self.exits[place]) >> 1))
            for to, link in exits:
                if to not in reached and cost(place, to, link) >= 0:
                    reached.add(to)
                    waiting.append(to)
        return tuple(sorted(reached))

    def _nearest_first(
        self, s: Slots, cost: Cost, starts: Places, most: int
    ) -> Iterable[tuple[int, int]]:
        spend(s, len(starts))
        waiting: list[Any] = sorted((0, int(place)) for place in starts)
        reached = set()
        while waiting:
            far, place = heappop(waiting)
            if place in reached:
                continue
            reached.add(place)
            yield place, far
            spend(s, 1 + len(self.exits[place]))
            for to, link in self.exits[place]:
                if to not in reached and 0 <= (price := cost(place, to, link)) <= most - far:
                    heappush(waiting, (far + price, to))
