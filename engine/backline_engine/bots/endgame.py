"""Checks a move exactly, where little enough of the game is left.

Random playouts flatter a move that loses to a single reply, and a tree search may stop before it
has found that reply.
"""

import random
from collections.abc import Hashable

from backline_engine.bots.budget import Budget
from backline_engine.bots.position import Position

_WORK_A_LINE = 5
"""Most lines are cut short or meet others, so each costs far less than one move."""
_DEEPEST = 60


def is_within_reach(world: Position, budget: Budget, dice: random.Random) -> bool:
    """Whether two players have few lines left, and no luck, going by one line taken at random."""
    if world.players != 2 or world.has_secrets:
        return False
    state, moves, lines = world.clone(), world.moves(), 1
    for _ in range(_DEEPEST):
        lines *= len(moves)
        if lines * _WORK_A_LINE > budget.work:
            break
        moves = budget.step(state, dice.choice(moves)) or []
        if state.surprised or not moves:
            return state.over and not state.surprised
    return False


class EndgameSolver:
    def __init__(self, seat: int, budget: Budget) -> None:
        self._seat, self._budget = seat, budget
        self._known: dict[Hashable, bool] = {}

    def loses(self, state: Position, move: str, depth: int = 0) -> bool:
        """Whether `move` leaves the seat lost against best play. False where that is not proved."""
        if self._budget.exhausted or depth > _DEEPEST:
            return False
        after = state.clone()
        moves = self._budget.step(after, move)
        if moves is None or after.surprised:
            return False
        if after.to_act is None:
            return self._seat not in after.winners
        if (key := (after.to_act, after.key(after.to_act), *moves)) not in self._known:
            # A position that comes round again is no loss.
            self._known[key] = False
            verdicts = (self.loses(after, it, depth + 1) for it in moves)
            sides = after.sides
            is_ours = sides[after.to_act] == sides[self._seat]
            self._known[key] = all(verdicts) if is_ours else any(verdicts)
        return self._known[key]
