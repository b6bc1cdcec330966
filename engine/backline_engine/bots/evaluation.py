"""Turns what each seat is worth into one number for one seat's side."""

from collections.abc import Sequence

from backline_engine.bots.budget import Budget
from backline_engine.bots.position import Position


def lead(own: Sequence[int], rivals: Sequence[int]) -> float:
    """How far a side is ahead of its rivals. The best of them counts for more than the rest."""
    mean = sum(own) / len(own)
    return mean - (max(rivals) + sum(rivals) / len(rivals)) / 2 if rivals else mean


def side_of(seat: int, sides: Sequence[int]) -> list[int]:
    return [it for it, side in enumerate(sides) if side == sides[seat]]


def is_won_or_lost(state: Position, sides: Sequence[int]) -> bool:
    """A game with no rivals and no verdict ends with only a score."""
    return state.over and (any(sides) or not state.winners or bool(state.outcome().verdict))


class PositionEvaluator:
    """Judges positions for the seat that is to act in `world`.

    Each rival's worth costs as much to work out as its own, so it watches only the best few.
    """

    def __init__(self, world: Position, budget: Budget, rivals: int) -> None:
        assert world.to_act is not None
        self.seat, self._budget, self._most_rivals = world.to_act, budget, rivals
        self._others = others = [seat for seat in range(world.players) if seat != self.seat]
        if 0 < rivals < len(others):
            worths = dict(zip(others, budget.worths(world, others), strict=True))
            others.sort(key=worths.__getitem__, reverse=True)
        self._stakes = 0

    def __call__(self, state: Position) -> float:
        """The side's lead in worth and, once the game is over, a prize or a penalty.

        The prize is modest, or a bot that is well ahead would take any risk to finish at once.
        """
        # Teams may be secret, and so differ from one sample to the next.
        sides = self._budget.sides(state)
        own = side_of(self.seat, sides)
        rivals = [it for it in self._others if it not in own][: self._most_rivals]
        worths = self._budget.worths(state, own + rivals)
        value = lead(worths[: len(own)], worths[len(own) :])
        if not is_won_or_lost(state, sides):
            return value
        # Settled once: a penalty that shrank with the seat's worth would reward bad play.
        self._stakes = self._stakes or 1 + max(abs(state.worth(it)) for it in range(state.players))
        if not (share := state.returns[self.seat]):
            return value - 2 * self._stakes
        return max(value, 0) + self._stakes * (2 * share - 1) / 4
