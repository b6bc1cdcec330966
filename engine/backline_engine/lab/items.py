"""How each card, shop or ability fared, and which of them deserve a designer's second look."""

from collections import Counter
from typing import NamedTuple

from backline_engine.game import Game
from backline_engine.lab.statistics import Json, ratio, wilson, wilson_by_side
from backline_engine.lab.tally import WIN, Tally
from backline_engine.tracing.coverage import groups_of
from backline_rules.ir.expressions import Const, Expr, Operation
from backline_rules.ir.instructions import NO_PICK, Branch, Choose
from backline_rules.ir.types import Kind, ListOf
from backline_rules.text import plain

NEVER_OFFERED = "never offered"
NEVER_TAKEN = "never taken"
RARELY_TAKEN = "rarely taken"
ALWAYS_TAKEN = "nearly always taken"
TAKERS_WIN_MORE = "takers win more"
TAKERS_WIN_LESS = "takers win less"

MENU_LINE = "move"
"""The kind that the lines of menus are listed under."""

_RARE = 0.1
"""Of the rate at which its kind is taken."""
_ALWAYS = 0.8
_NOTABLE_EDGE = 0.05


class _Item(NamedTuple):
    kind: str
    name: str


def item_rows(game: Game, tally: Tally, players: int) -> list[Json]:
    items = _choosable(game)
    offered, taken = Counter[str](), Counter[str]()
    for counts, by_seat in ((offered, tally.coverage.offered), (taken, tally.coverage.taken)):
        for (seat, item), times in by_seat.items():
            counts[item] += times * (seat < players)
    kind_offered, kind_taken = Counter[str](), Counter[str]()
    for item, (kind, _) in items.items():
        kind_offered[kind] += offered[item]
        kind_taken[kind] += taken[item]

    rows = []
    for item, (kind, name) in items.items():
        takers = [tally.takers[seat, item] for seat in range(players)]
        wins, sides = tally.takers_wins[item] / WIN, tally.takers_sides[item]
        # An item that the first seat gets first must not be credited with that seat's edge.
        seats_wins = sum(count * tally.wins[seat] for seat, count in enumerate(takers)) / WIN
        row: Json = {
            "id": item,
            "kind": kind,
            "name": name,
            "in_play_rate": ratio(tally.in_play[item], tally.games),
            "offered": offered[item],
            "taken": taken[item],
            "take_rate": ratio(taken[item], offered[item]),
            "takers": sum(takers),
            "takers_win_rate": ratio(wins, sum(takers)),
            "takers_win_interval": wilson_by_side(wins, sum(takers), sides),
            "expected_win_rate": ratio(seats_wins, sum(takers) * tally.games),
        }
        usual = ratio(kind_taken[kind], kind_offered[kind])
        flags = [] if kind == MENU_LINE else _flags(row, usual, sides, len(items))
        is_extreme = row["taken"] > 0 and not _RARE * usual <= row["take_rate"] <= _ALWAYS
        is_unsure = is_extreme and kind != MENU_LINE and not {RARELY_TAKEN, ALWAYS_TAKEN} & {*flags}
        rows.append({**row, "flags": flags, "too_few_to_tell": is_unsure})
    return rows


def choice_rows(game: Game) -> list[Json]:
    """For each kind, the questions at which its items are counted."""
    prompts: dict[str, dict[str, None]] = {}
    for choice in game.program.code:
        if isinstance(choice, Choose):
            for kind in (it for branch in choice.branches for it in _kinds_counted(branch)):
                prompts.setdefault(kind.name, {})[_outline(choice.prompt)] = None
    return [{"name": kind, "prompts": list(asked)} for kind, asked in prompts.items()]


def _outline(text: Expr) -> str:
    if isinstance(text, Operation) and text.name == "text":
        return "".join(map(_outline, text.operands))
    return plain(text.value) if isinstance(text, Const) else "…"


def _kinds_counted(branch: Branch) -> list[Kind]:
    types = [it.type.of if isinstance(it.type, ListOf) else it.type for it, _ in branch.bindings]
    kinds = (kind for it in types if isinstance(it, Kind) for kind in (it, *groups_of(it)))
    return [kind for kind in kinds if not kind.is_generated]


def _flags(row: Json, usual_take_rate: float, sides: int, comparisons: int) -> list[str]:
    if not row["offered"]:
        return [NEVER_OFFERED]
    if not row["taken"]:
        return [NEVER_TAKEN]
    flags = []
    low, high = wilson(row["taken"], row["offered"], comparisons)
    if high < _RARE * usual_take_rate:
        flags.append(RARELY_TAKEN)
    if low > _ALWAYS:
        flags.append(ALWAYS_TAKEN)
    low, high = wilson(row["takers_win_rate"] * sides, sides, comparisons)
    if low > row["expected_win_rate"] + _NOTABLE_EDGE:
        flags.append(TAKERS_WIN_MORE)
    if high < row["expected_win_rate"] - _NOTABLE_EDGE:
        flags.append(TAKERS_WIN_LESS)
    return flags


def _choosable(game: Game) -> dict[str, _Item]:
    """Every item of each kind that some choice is among, whether or not play ever came to it."""
    choices = (it for it in game.program.code if isinstance(it, Choose))
    # To decline, or to have nothing to choose, is no line that the designer wrote.
    branches = [branch for it in choices for branch in it.branches if branch.name != NO_PICK]
    counted = {kind for branch in branches for kind in _kinds_counted(branch)}
    return {
        item: _Item(kind.name, name)
        for kind in game.program.kinds.values()
        if kind in counted
        for item, name in names_of(kind).items()
    } | {f"{MENU_LINE}.{it.name}": _Item(MENU_LINE, it.name) for it in branches if it.name}


def item_names(*games: Game) -> dict[str, str]:
    """By `kind.id`. A later game's name for an item stands."""
    kinds = (kind for game in games for kind in game.program.kinds.values())
    return {item: name for kind in kinds for item, name in names_of(kind).items()}


def names_of(kind: Kind) -> dict[str, str]:
    names = map(plain, kind.fields["name"].values)
    return {f"{kind}.{item}": name for item, name in zip(kind.ids, names, strict=True)}
