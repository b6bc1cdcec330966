"""Which items are cards, and how many of each a table needs. Only the rules know, so we deal."""

import random
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from backline_engine.chance import Chance, Namer, SeededChance
from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_rules.content.manifest import OptionValue
from backline_rules.ir.instructions import Shuffle
from backline_rules.ir.program import Program
from backline_rules.ir.types import NUMBER, ONGOING, Effect, Kind
from backline_rules.ir.walk import entry_type

Item = tuple[Kind, str]
"""With its id in TOML."""

_MOST_OPTION_VALUES = 12
_MOST_MOVES = 20
"""Played in search of a deck that is made after the first choice."""


def card_kinds(program: Program) -> list[Kind]:
    """Those that are shuffled, or that are held and have something to read on them."""
    shuffled = _shuffled(program)
    zones = [it for it in program.variables if it.zone]
    held = {entry_type(it.type) for it in zones}
    kinds = [it for it in program.kinds.values() if it.ids and it not in program.boards]
    written = [kind for kind in kinds if _has_writing(kind)]
    found = [
        it for it in kinds if it in shuffled or (it in written and (it in held or it.is_piece))
    ]
    return found or written


def _shuffled(program: Program) -> list[Kind]:
    types = {entry_type(it.pile.type) for it in program.code if isinstance(it, Shuffle)}
    return [kind for kind in program.kinds.values() if kind in types]


def _has_writing(kind: Kind) -> bool:
    """Numbers or effects, which a token or the face of a die would lack."""
    types = [entry_type(it.type) for it in kind.fields.values() if it.name != "copies"]
    return any(it in (NUMBER, ONGOING) or isinstance(it, Effect) for it in types)


def count_copies(game: Game, players: int | None) -> dict[Item, int]:
    """With no number of `players`, enough for any. Warns if the rules break while dealing."""
    most: Counter[Item] = Counter()
    wanted: Counter[Item] = Counter()
    for count in game.player_counts:
        for options in islice(_each_option(game), _MOST_OPTION_VALUES):
            dealt = _dealt(game, count, options)
            most |= dealt
            if players in (None, count):
                wanted |= dealt
    copies = {}
    for kind in game.program.kinds.values():
        stated = kind.fields.get("copies")
        for item_id, item in kind.written().items():
            usual = stated.values[item] if stated and stated.type == NUMBER else 1
            is_dealt = (kind, item_id) in most and not kind.is_piece
            copies[kind, item_id] = wanted[kind, item_id] if is_dealt else max(0, usual)
    return copies


def _each_option(game: Game) -> Iterator[dict[str, OptionValue]]:
    yield {}
    for name, option in game.manifest.options.items():
        yield from ({name: value} for value in option.values if value != option.default)


def _dealt(game: Game, players: int, options: dict[str, OptionValue]) -> Counter[Item]:
    """Of the kinds that are shuffled: all that lie in zones, or in one shuffle if that is more."""
    kinds, chance = _shuffled(game.program), _CountingShuffles()
    items = {it: (kind, kind.written_ids[at]) for kind in kinds for at, it in enumerate(kind.ids)}
    dealt: Counter[Item] = Counter()
    try:
        state, moves = game.before_set_up(players, options, chance), random.Random(0)
        game.begin(state)
        for _ in range(_MOST_MOVES):
            seen = {items[it][0] for it in chance.copies if it in items}
            if state.over or len(seen) == len(kinds):
                break
            state.play(moves.choice(state.moves()))
        for zone in game.program.variables:
            if zone.zone and isinstance(kind := entry_type(zone.type), Kind) and kind in kinds:
                for slot in game.machine.layout.all_slots(zone):
                    held = (it for it in state.slots[slot] or () if it is not None)
                    dealt.update((kind, kind.written_ids[it]) for it in held)
    except RuleError as error:
        warnings.warn(f"the numbers of copies may be wrong, as play stopped: {error}", stacklevel=1)
    return dealt | Counter({items[it]: count for it, count in chance.copies.items() if it in items})


class _CountingShuffles:
    def __init__(self) -> None:
        self._fair = SeededChance(0)
        self.copies: Counter[str] = Counter()

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        return self._fair.roll(faces, times, name)

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        self.copies |= Counter(map(name, cards))
        return self._fair.shuffle(cards, name)

    def fork(self) -> Chance:
        return self._fair.fork()
