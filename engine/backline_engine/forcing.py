"""Finds out which items a game's shuffles and rolls can bring up, and how many copies of each.

Set-up is tried out, as it usually decides what is in the deck. What may follow the first choice is
read from the rules. Where neither settles it, an item is given the benefit of the doubt.
"""

from __future__ import annotations

import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice, product
from typing import TYPE_CHECKING, Any

from backline_engine.chance import Chance, Namer, SeededChance
from backline_engine.errors import RuleError
from backline_engine.testing.scenarios.openings import begin
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.program import Program
from backline_rules.ir.types import Kind, ListOf, Per, Type

if TYPE_CHECKING:
    from backline_engine.game import Game

Setting = tuple[int, Mapping[str, Any]]
"""A number of players, and options."""

_TRIALS = 48
"""Set-up may itself roll for what it shuffles, so one trial is not enough."""
_MOST_SETTINGS = 100
_MOST_SECONDS = 0.4
"""Of CPU time, for all trials together: a server's other tables wait meanwhile."""


def kinds_dealt(program: Program) -> list[Kind]:
    dealt = {_innermost(it.type) for it in _dealt_from(program.code)}
    return [kind for kind in program.kinds.values() if kind in dealt]


def shortfall(
    game: Game, wanted: Mapping[str, int], setting: Setting | None = None
) -> dict[str, int]:
    """The `wanted` ids of which fewer copies can be forced, each with how many can.

    With no `setting`, any number of players and any options will do.
    """
    settings = [setting] if setting else list(islice(_settings(game), _MOST_SETTINGS + 1))
    if game.opening or len(settings) > _MOST_SETTINGS:
        return {}
    deadline = time.thread_time() + _MOST_SECONDS
    later, zones = _dealt_later(game)
    short = dict.fromkeys(wanted, 0)
    for seed, (players, options) in zip(range(max(_TRIALS, len(settings))), cycle(settings)):
        chance = _Noting(seed)
        state = game.before_set_up(players, options, chance)
        try:
            begin(state)
        except RuleError:
            return {}
        held = {
            item
            for zone in zones
            for slot in game.machine.layout.all_slots(zone)
            for item in _ids(state.slots[slot], zone.type)
        }
        copies = dict.fromkeys(later | held, math.inf) | chance.copies
        short = {
            item: max(most, int(found))
            for item, most in short.items()
            if (found := copies.get(item, 0)) < wanted[item]
        }
        if not short or time.thread_time() > deadline:
            return {}
    return short


def _settings(game: Game) -> Iterator[Setting]:
    options = game.manifest.options
    for values in product(*(it.values for it in options.values())):
        for players in game.player_counts:
            yield players, dict(zip(options, values, strict=True))


class _Noting:
    """Notes how many copies of each item are in the first shuffle or roll that holds it."""

    def __init__(self, seed: int) -> None:
        self._fair = SeededChance(seed)
        self.copies: dict[str, float] = {}

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        for face in faces:
            self.copies.setdefault(name(face), math.inf)
        return self._fair.roll(faces, times, name)

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        for item, copies in Counter(map(name, cards)).items():
            self.copies.setdefault(item, copies)
        return self._fair.shuffle(cards, name)

    def fork(self) -> Chance:
        return self._fair.fork()


def _dealt_later(game: Game) -> tuple[set[str], set[ex.Variable]]:
    """The items that may be dealt after the first choice, and the zones whose items may be."""
    code = _after_first_choice(game.program)
    feeds: dict[ex.Variable, list[ex.Expr]] = defaultdict(list)
    for instruction in code:
        match instruction:
            case ir.Transfer(target=ex.Read(variable=zone)):
                feeds[zone] += filter(None, [instruction.source or instruction.what])
            case ir.Assign(target=ex.Read(variable=zone)):
                feeds[zone].append(instruction.value)
    items: set[str] = set()
    zones: set[ex.Variable] = set()
    seen: set[ex.Expr] = set()
    waiting = list(_dealt_from(code))
    while waiting:
        expr = waiting.pop()
        if expr in seen or not isinstance(kind := _innermost(expr.type), Kind):
            continue
        seen.add(expr)
        with game.machine.layout.compiling:
            expr = game.machine.evaluator.simplified(expr)
        match expr:
            case ex.Const():
                items.update(_ids(expr.value, kind))
            case ex.Read(variable=zone):
                zones.add(zone)
                waiting += feeds.pop(zone, ())
            case ex.Query(select=None):
                waiting.append(expr.source)
            case ex.Operation():
                waiting += expr.operands
            case _:
                items.update(kind.ids)
    return items, zones


def _after_first_choice(program: Program) -> list[ir.Instruction]:
    opening = [program.procedures[it] for it in ("set_up", "play") if it in program.procedures]
    positions = [at for routine in opening for at in _positions(routine)]
    called: set[ir.Routine] = set()
    for number, at in enumerate(positions):
        if any(isinstance(it, ir.Choose) for it in _reached([at], program, called)):
            rest = positions[number:]
            # A loop round the choice runs its earlier lines again.
            for source in list(rest):
                if isinstance(jump := program.code[source], ir.Jump) and jump.target.at < at:
                    rest += range(jump.target.at, min(at, source))
            return list(_reached(rest, program, set()))
    return []


def _reached(
    positions: Iterable[int], program: Program, called: set[ir.Routine]
) -> Iterator[ir.Instruction]:
    """These instructions and all that they may run, without the routines already `called`."""
    waiting = list(set(positions))
    while waiting:
        yield (instruction := program.code[waiting.pop()])
        if isinstance(instruction, ir.Call):
            callee = instruction.callee
            callees = (
                [callee]
                if isinstance(callee, ir.Routine)
                else [it for it in program.routines if it.effect]
            )
            waiting += (at for it in callees if it not in called for at in _positions(it))
            called.update(callees)


def _positions(routine: ir.Routine) -> range:
    return range(routine.entry.at, routine.entry.at + routine.length)


def _dealt_from(code: Iterable[ir.Instruction]) -> Iterator[ex.Expr]:
    for it in code:
        if isinstance(it, ir.Shuffle | ir.Roll):
            yield it.pile if isinstance(it, ir.Shuffle) else it.faces


def _ids(value: Any, type_: Type) -> Iterator[str]:
    if isinstance(value, tuple):
        for entry in value:
            yield from _ids(entry, type_)
    elif value is not None and isinstance(kind := _innermost(type_), Kind):
        yield kind.ids[value]


def _innermost(type_: Type) -> Type:
    return _innermost(type_.of) if isinstance(type_, ListOf | Per) else type_
