"""Finds out which items a game's shuffles and rolls can bring up, and how many copies of each.

Set-up is tried out, as it usually decides what is in the deck. What may follow the first choice is
read from the rules. Where neither settles it, an item is given the benefit of the doubt.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import cycle, islice, pairwise, product
from typing import Any

from backline_engine.chance import Chance, Namer, SeededChance
from backline_engine.closures.machine import Machine
from backline_engine.errors import RuleError
from backline_rules.diagnostics import counted, suggest
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.graph import Graph
from backline_rules.ir.program import PLAY, SET_UP, Program
from backline_rules.ir.types import Kind, Type
from backline_rules.ir.walk import entry_type

Setting = tuple[int, Mapping[str, Any]]
"""A number of players, and options."""

_TRIALS = 48
"""Set-up may itself roll for what it shuffles, so one trial is not enough."""
_MOST_SETTINGS = 100
_MOST_SECONDS = 0.4
"""Of CPU time, for all trials but the longest, into which a garbage collection may have fallen. A
server's other tables wait meanwhile."""
_NEVER_DEALT = "{} is never shuffled or rolled, so cannot be forced"


class Forcing:
    def __init__(self, machine: Machine, *, has_opening: bool) -> None:
        self._machine, self._manifest = machine, machine.program.manifest
        self._has_opening = has_opening
        self._last_forcing: tuple[object, str] = (None, "")

    @cached_property
    def forceable(self) -> tuple[str, ...]:
        """The items that a shuffle or roll can bring up at some table, as `kind.id`."""
        never = self._shortfall(dict.fromkeys(ids_of(self._of_dealt_kinds), 1))
        return tuple(it for it in self._of_dealt_kinds if it.partition(".")[2] not in never)

    @cached_property
    def _of_dealt_kinds(self) -> dict[str, None]:
        return {
            f"{kind}.{item}": None
            for kind in _kinds_dealt(self._machine.program)
            for item in kind.ids
        }

    def in_full(self, names: Iterable[str]) -> list[str]:
        if isinstance(names, str):
            raise TypeError("force is a list of items")
        items = {
            name: f"{kind}.{item}"
            for kind in self._machine.program.kinds.values()
            for item in kind.ids
            for name in (item, f"{kind}.{item}")
        }
        found = []
        for name in names:
            if name not in items:
                shown = repr(str(name)[:80])[1:-1]
                raise ValueError(f'no item is called "{shown}"{suggest(shown, items)}')
            if items[name] not in self._of_dealt_kinds:
                raise ValueError(_NEVER_DEALT.format(items[name]))
            found.append(items[name])
        return found

    def complaint(
        self, items: Sequence[str], players: int | None, options: Mapping[str, Any]
    ) -> str:
        """Why `items` cannot all be forced, if they cannot."""
        if not items:
            return ""
        setting = None if players is None else (players, self._manifest.settle(players, options))
        # The lab begins thousands of games in the same way.
        if self._last_forcing[0] != (tuple(items), setting):
            short = self._shortfall(Counter(ids_of(items)), setting)
            complaints = (
                self._too_few(item, wanted, short[name], players)
                for item, wanted in Counter(items).items()
                if (name := item.partition(".")[2]) in short
            )
            self._last_forcing = (tuple(items), setting), "; ".join(complaints)
        return self._last_forcing[1]

    def _too_few(self, item: str, wanted: int, most: int, players: int | None) -> str:
        if most:
            copies = "1 copy" if most == 1 else f"{most} copies"
            return f"{item} cannot be forced {wanted} times: its shuffle holds only {copies}"
        if players is None or item not in self.forceable:
            return _NEVER_DEALT.format(item)
        table = f"{counted(players, 'player')}{' and these options' * bool(self._manifest.options)}"
        return f"{item} is not shuffled or rolled with {table}, so cannot be forced"

    def _shortfall(
        self, wanted: Mapping[str, int], setting: Setting | None = None
    ) -> dict[str, int]:
        """The `wanted` ids of which fewer copies can be forced, each with how many can.

        With no `setting`, any number of players and any options will do.
        """
        settings = [setting] if setting else list(islice(self._settings(), _MOST_SETTINGS + 1))
        if self._has_opening or len(settings) > _MOST_SETTINGS:
            return {}
        machine, times = self._machine, [time.thread_time()]
        later, zones = _dealt_later(machine)
        short = dict.fromkeys(wanted, 0)
        for seed, (players, options) in zip(range(max(_TRIALS, len(settings))), cycle(settings)):
            chance = _Noting(seed)
            s = machine.new_slots(players, options, chance, logged=False)
            try:
                machine.begin(s)
            except RuleError:
                return {}
            held = {
                item
                for zone in zones
                for slot in machine.layout.all_slots(zone)
                for item in _ids(s[slot], zone.type)
            }
            copies = dict.fromkeys(later | held, math.inf) | chance.copies
            short = {
                item: max(most, int(found))
                for item, most in short.items()
                if (found := copies.get(item, 0)) < wanted[item]
            }
            times.append(time.thread_time())
            longest = max(ended - began for began, ended in pairwise(times))
            if not short or times[-1] - times[0] - longest > _MOST_SECONDS:
                return {}
        return short

    def _settings(self) -> Iterator[Setting]:
        options = self._manifest.options
        for values in product(*(it.values for it in options.values())):
            for players in self._manifest.player_counts:
                yield players, dict(zip(options, values, strict=True))


def ids_of(items: Iterable[str]) -> list[str]:
    return [item.partition(".")[2] for item in items]


def _kinds_dealt(program: Program) -> list[Kind]:
    dealt = {entry_type(it.type) for it in _dealt_from(program.code)}
    return [kind for kind in program.kinds.values() if kind in dealt]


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


def _dealt_later(machine: Machine) -> tuple[set[str], set[ex.Variable]]:
    """The items that may be dealt after the first choice, and the zones whose items may be."""
    code = _after_first_choice(machine.program, machine.compiled.graph)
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
        if expr in seen or not isinstance(kind := entry_type(expr.type), Kind):
            continue
        seen.add(expr)
        with machine.layout.compiling:
            expr = machine.evaluator.simplified(expr)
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


def _after_first_choice(program: Program, graph: Graph) -> list[ir.Instruction]:
    opening = [program.procedures[it] for it in (SET_UP, PLAY) if it in program.procedures]
    positions = [at for routine in opening for at in routine.body]
    called: set[ir.Routine] = set()
    for number, at in enumerate(positions):
        if any(isinstance(program.code[it], ir.Choose) for it in graph.reached([at], called)):
            rest = positions[number:]
            # A loop round the choice runs its earlier lines again.
            for source in list(rest):
                if isinstance(jump := program.code[source], ir.Jump) and jump.target.at < at:
                    rest += range(jump.target.at, min(at, source))
            return [program.code[it] for it in graph.reached(set(rest), set())]
    return []


def _dealt_from(code: Iterable[ir.Instruction]) -> Iterator[ex.Expr]:
    for it in code:
        if isinstance(it, ir.Shuffle | ir.Roll):
            yield it.pile if isinstance(it, ir.Shuffle) else it.faces


def _ids(value: Any, type_: Type) -> Iterator[str]:
    if isinstance(value, tuple):
        for entry in value:
            yield from _ids(entry, type_)
    elif value is not None and isinstance(kind := entry_type(type_), Kind):
        yield kind.ids[value]
