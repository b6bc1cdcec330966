"""Tells the kernel how to trace a game, and makes a review of what it noted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, product
from typing import TYPE_CHECKING, NamedTuple

from backline_engine.tracing.coverage import Coverage, memberships
from backline_engine.tracing.review import MOST_TURNS, Review
from backline_engine.tracing.tracer import AT_THE_START, shelves, source_at
from backline_engine.wasm import abi
from backline_engine.wasm.data import Data, depth_of
from backline_rules import limits
from backline_rules.ir import instructions as ir
from backline_rules.ir.types import Type
from backline_rules.ir.walk import entry_type

if TYPE_CHECKING:
    from backline_engine.wasm.sandbox import CompiledRules, Sandbox


class Tracing(NamedTuple):
    """Items are numbered through all kinds, and the named lines of menus come after them."""

    named_by_lines: int
    """For each Line a list: its own item, and then the first item of each binding's kind."""
    memberships: int
    """For each item, a list of those that it belongs to."""
    shelves: int
    """A list of the words of Shelves."""
    sources: int
    """An array with a Source for each instruction."""
    source_count: int
    most_turns: int
    kept_marks: int
    """Room for a copy of the Game's `reached`."""
    stamps: int
    """From here on come the figures, which lie together and in this order."""
    offered: int
    """A row of items for each player, as is `taken`."""
    taken: int
    seen: int
    """A byte for each item."""
    points: int
    """A row of sources for each player."""
    by_turn: int
    """A list of the scores as each turn began."""


class Shelf(NamedTuple):
    address: int
    first_item: int
    shown: int
    """How many of its list can be seen, or 0 if it holds a single value."""


class Source(NamedTuple):
    """What points gained at an instruction, or inside a call, are for. The lowest rank wins."""

    number: int
    rank: int
    begins_turn: int


class _Tables:
    """The same for every table at which these rules are played."""

    def __init__(self, rules: CompiledRules) -> None:
        machine, emitted = rules.machine, rules.emitted
        program, code = machine.program, machine.code
        lines = [machine.compiled.menus[at].branches[number] for at, number in emitted.lines]
        items, first = list[str](), dict[Type, int]()
        for kind in program.kinds.values():
            first[kind] = len(items)
            items += (f"{kind}.{item}" for item in kind.ids)
        self.items = [*items, *dict.fromkeys(f"move.{it.name}" for it in lines if it.name)]
        numbers, groups = {it: at for at, it in enumerate(self.items)}, memberships(program)
        self.memberships = [[numbers[it] for it in groups.get(item, ())] for item in self.items]
        self.named_by_lines = [
            [
                numbers[f"move.{line.name}"] if line.name else None,
                *(first.get(entry_type(it)) for it in line.types),
            ]
            for line in lines
        ]
        self.shelves = [
            word
            for variable, shown in shelves(program)
            for slot in machine.layout.all_slots(variable)
            for word in Shelf(
                emitted.slots.at(slot),
                first[entry_type(variable.type)],
                depth_of(variable.type) and (shown or limits.NUMBER),
            )
        ]
        sources, self.sources = {AT_THE_START: 0}, list[int]()
        for at, instruction in enumerate(code):
            rank, name = source_at(machine, at)
            begins_turn = isinstance(instruction, ir.MarkTurn) and instruction.begins
            self.sources += Source(sources.setdefault(name, len(sources)), rank, begins_turn)
        self.source_names = list(sources)
        ends = [*emitted.marked[1:], len(code)]
        self.stretches = dict(zip(emitted.marked, map(range, emitted.marked, ends), strict=True))


_tables_of = lru_cache(32)(_Tables)


class TracingSpace:
    """The tables and the room for one game's figures. It is good until the next `place`."""

    def __init__(self, sandbox: Sandbox, players: int) -> None:
        self._sandbox, self._players = sandbox, players
        tables = self._tables = _tables_of(sandbox.rules)
        self._pairs = list(product(range(players), tables.items))
        items, sources = len(tables.items), len(tables.source_names)
        data = Data(sandbox.register("kept_top"), abi.MEMORY_BYTES)
        self._record = Tracing(
            data.value(tables.named_by_lines),
            data.value(tables.memberships),
            data.list(tables.shelves),
            data.add(tables.sources),
            sources,
            MOST_TURNS,
            kept_marks=data.add([0] * (sandbox.rules.emitted.game.reached_bytes // 4 + 1)),
            stamps=data.add([0] * items),
            offered=data.add([0] * items * players),
            taken=data.add([0] * items * players),
            seen=data.add([0] * (items // 4 + 1)),
            points=data.add([0] * sources * players),
            by_turn=data.add([0]),
        )
        sandbox.write(sandbox.reserve(data.top - data.start), data.words)
        sandbox.reserve(4 * MOST_TURNS * players)
        self.address = sandbox.reserve(abi.size(Tracing))
        sandbox.write(self.address, self._record)

    def review(self) -> Review:
        """Of the game that has just ended."""
        read, record, names = self._sandbox.read, self._record, self._tables.source_names
        sources = [
            dict(Counter(dict(compress(zip(names, row, strict=True), row))).most_common())
            for row in _rows(read(record.points, record.by_turn), len(names))
        ]
        (length,) = read(record.by_turn, record.by_turn + 4)
        scores = read(record.by_turn + 4, record.by_turn + 4 + 4 * length)
        return Review(sources, _rows(scores, self._players), self._coverage())

    def _coverage(self) -> Coverage:
        sandbox, record, tables = self._sandbox, self._record, self._tables
        game = sandbox.rules.emitted.game
        marks, code = sandbox.read_bytes(game.reached, game.reached_bytes), range(game.code_length)
        ran = set(compress(code, marks[len(code) :]))
        ran.update(*map(tables.stretches.__getitem__, compress(code, marks)))
        changes = marks[2 * len(code) :]
        return Coverage(
            ran,
            set(compress(range(len(changes)), changes)),
            self._counts(sandbox.read(record.offered, record.taken)),
            self._counts(sandbox.read(record.taken, record.seen)),
            set(compress(tables.items, sandbox.read_bytes(record.seen, len(tables.items)))),
        )

    def _counts(self, words: Sequence[int]) -> Counter[tuple[int, str]]:
        return Counter(dict(zip(compress(self._pairs, words), filter(None, words), strict=True)))


def _rows(words: list[int], width: int) -> list[list[int]]:
    return [words[at : at + width] for at in range(0, len(words), width)]
