"""A plain search on the closures, for where the rules cannot be compiled.

Each move is followed by random ones: to the end of the turn in a game with a `worth`, and otherwise
for as long as the work allows. All moves are tried in the same worlds.
"""

import random
from statistics import fmean
from time import monotonic

from backline_engine.bots.question import Advice, Question
from backline_engine.errors import IllegalMove, RuleError
from backline_engine.state import State

_FEWEST_MOVES, _MOST_MOVES = 60, 3_000
_WORK_A_MOVE = 10
_LONGEST_LINE = 60
_MARGIN = 0.05
"""How much the score counts beside winning, so that a lost game is still played well."""


def search(question: Question) -> list[Advice]:
    """Best first."""
    deadline = None if question.time_cap is None else monotonic() + question.time_cap
    dice, root = random.Random(question.seed), question.worlds[0]
    seat, moves = root.to_act, root.moves()
    assert seat is not None
    dice.shuffle(moves)
    moves.sort(key=lambda it: it != question.also)
    left = min(_MOST_MOVES, _FEWEST_MOVES + question.work // _WORK_A_MOVE)
    lines: dict[str, list[tuple[float, bool]]] = {}
    longest = _LONGEST_LINE if root.has_worth else min(_LONGEST_LINE, 1 + left // len(moves))
    while left > 0:
        world = dice.choice(question.worlds).dealt_afresh(seat, dice.getrandbits(64))
        for move in moves:
            value, length, is_lucky = _line(world, move, longest, dice)
            lines.setdefault(move, []).append((value, is_lucky))
            left -= length
            if deadline is not None and monotonic() >= deadline:
                left = 0
                break
    ranked = sorted((Advice(it, _value(lines[it])) for it in lines), key=lambda it: -it.chance)
    count = max(1, question.advised)
    return ranked[:count] + [it for it in ranked[count:] if it.move == question.also]


def _value(lines: list[tuple[float, bool]]) -> float:
    """A line that is all the seat's own doing can be played again."""
    values = [value for value, _ in lines]
    return max([fmean(values), *(value for value, is_lucky in lines if not is_lucky)])


def _line(world: State, move: str, longest: int, dice: random.Random) -> tuple[float, int, bool]:
    """What it comes to, how many moves it has, and whether luck or another seat had a part."""
    state, seat, is_lucky = world.clone(), world.to_act, False
    assert seat is not None
    try:
        for length in range(1, _LONGEST_LINE + 1):
            is_lucky |= state.to_act != seat
            state.play(move)
            is_lucky |= state.surprised
            has_turn_ended = (state.to_act, state.turn) != (seat, world.turn)
            is_enough = length >= longest or (state.has_worth and has_turn_ended)
            if state.over or (is_enough and not any(state.sealed.values())):
                break
            move = dice.choice(state.moves())
    except (RuleError, IllegalMove):
        # Neither sought nor shunned: a bot that steered round faults would hide them.
        return 0.5, _LONGEST_LINE, True
    return _judged(state, world, seat), length, is_lucky


def _judged(state: State, root: State, seat: int) -> float:
    sides, worths = state.sides, [state.worth(it) for it in range(state.players)]
    own = fmean(worth for worth, side in zip(worths, sides, strict=True) if side == sides[seat])
    rivals = [worth for worth, side in zip(worths, sides, strict=True) if side != sides[seat]]
    lead = own - max(rivals, default=0)
    margin = 0.5 + 0.5 * lead / (abs(lead) + 20 + abs(root.worth(seat)))
    if state.over and (rivals or not state.winners or state.outcome().verdict):
        return (1 - _MARGIN) * state.returns[seat] + _MARGIN * margin
    return _MARGIN + (1 - 2 * _MARGIN) * margin
