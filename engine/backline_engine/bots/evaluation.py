"""Turns what each seat is worth into one number for one seat."""

from collections.abc import Sequence

from backline_engine.bots.budget import Budget
from backline_engine.bots.position import Position


def lead(worths: Sequence[int], seat: int) -> float:
    """How far `seat` is ahead of its rivals. The best of them counts for more than the rest."""
    rivals = [*worths[:seat], *worths[seat + 1 :]]
    if not rivals:
        return worths[seat]
    return worths[seat] - (max(rivals) + sum(rivals) / len(rivals)) / 2


class PositionEvaluator:
    """Judges positions for the seat that is to act in `world`.

    Each rival's worth costs as much to work out as its own, so it watches only the best few.
    """

    def __init__(self, world: Position, budget: Budget, rivals: int) -> None:
        assert world.to_act is not None
        self.seat, self._budget = world.to_act, budget
        others = [seat for seat in range(world.players) if seat != self.seat]
        if 0 < rivals < len(others):
            worths = dict(zip(others, budget.worths(world, others), strict=True))
            others.sort(key=worths.__getitem__, reverse=True)
        self._watched = (self.seat, *others[:rivals])
        self._stakes = 0

    def __call__(self, state: Position) -> float:
        """The seat's lead in worth and, once the game is over, a prize or a penalty.

        The prize is modest, or a bot that is well ahead would take any risk to finish at once.
        """
        value = lead(self._budget.worths(state, self._watched), 0)
        if not state.over or state.players == 1:
            return value
        # Settled once: a penalty that shrank with the seat's worth would reward bad play.
        self._stakes = self._stakes or 1 + max(abs(state.worth(it)) for it in range(state.players))
        winners = state.winners
        if self.seat not in winners:
            return value - 2 * self._stakes
        return max(value, 0) + self._stakes * (2 / len(winners) - 1) / 4
