"""Moves and outcomes of chance, as the kernel writes them and as the closures take them."""

from collections.abc import Iterator, Sequence
from typing import Any

from backline_engine.chance import Chance, Namer, rolled_as, shuffled_as
from backline_engine.closures.machine import Machine
from backline_engine.closures.menus import BoundMove
from backline_engine.wasm.abi import CHANCE_STEP


def split(words: Sequence[int]) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each step's line, or CHANCE_STEP, and its values."""
    at = 0
    while at < len(words):
        start, at = at, at + 2 + max(0, words[at + 1])
        yield words[start], tuple(words[start + 2 : at])


class Steps:
    def __init__(self, machine: Machine, lines: Sequence[tuple[int, int]]) -> None:
        self._menus, self._lines = machine.compiled.menus, lines
        self._numbers = {line: number for number, line in enumerate(lines)}

    def of_move(self, choice: int, line: int, values: Sequence[Any]) -> list[int]:
        flat = values[0] if values and type(values[0]) is tuple else values
        return [self._numbers[choice, line], len(flat), *map(int, flat)]

    def moves(self, words: Sequence[int]) -> Iterator[tuple[str, BoundMove]]:
        """Each with its id. Chance is passed over."""
        for number, values in split(words):
            if number != CHANCE_STEP:
                choice, place = self._lines[number]
                line = self._menus[choice].branches[place]
                yield line.move_of((values,) if line.amounts else values)


class NotingChance:
    """Writes down what `chance` gives, as steps that can be dictated to the kernel."""

    def __init__(self, chance: Chance) -> None:
        self._chance = chance
        self.words: list[int] = []

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        return self._noted(self._chance.roll(faces, times, name))

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        return self._noted(self._chance.shuffle(cards, name))

    def fork(self) -> Chance:
        return self._chance.fork()

    def _noted(self, outcome: list[int]) -> list[int]:
        self.words += (CHANCE_STEP, len(outcome), *map(int, outcome))
        return outcome


class NotedChance:
    """Gives the outcomes that the kernel noted, for as long as they fit, and then `rest`'s."""

    def __init__(self, words: Sequence[int], rest: Chance) -> None:
        self._due = [values for line, values in split(words) if line == CHANCE_STEP][::-1]
        self._rest = rest

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        if self._due and len(due := self._due.pop()) == times and set(due) <= set(faces):
            return rolled_as([*map(name, due)], faces, name)
        return self._rest.roll(faces, times, name)

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        if self._due and sorted(due := self._due.pop()) == sorted(cards):
            return shuffled_as([*map(name, due)], cards, name)
        return self._rest.shuffle(cards, name)

    def fork(self) -> Chance:
        twin = NotedChance((), self._rest.fork())
        twin._due = self._due[:]
        return twin
