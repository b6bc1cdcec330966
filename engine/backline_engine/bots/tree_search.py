"""Information-set Monte Carlo tree search, for games that give bots no `worth`.

Each trial deals a fresh world, follows the statistics as far as they go, and plays on at random.
Statistics belong to what the deciding seat can see, so no seat acts on another's secrets, and
positions reached in several ways share them. Where nothing is hidden or left to chance, results
are proved and passed up, which solves a small game outright.
"""

import math
import random
from collections.abc import Hashable

from backline_engine.bots.budget import Budget
from backline_engine.bots.endgame import EndgameSolver, is_within_reach
from backline_engine.bots.evaluation import is_won_or_lost, lead
from backline_engine.bots.position import Position

Payoffs = list[float]
"""For each seat, from about -1 for a loss to 1 for a win."""

_EXPLORATION = 1.2
_LONGEST_PLAYOUT = 60
_DEEPEST = 60
_MARGIN = 0.1
"""How much the score counts beside winning, so that a lost game is still played well."""
_WIN = 0.8
"""Any result above this is a win."""
_WHIM = 0.2
"""How often a sealed answer is tried at random. Seats that all went by their statistics would
fall into step, and each answer would keep meeting the same reply."""
_HASTE = 0.999
"""A proved result fades with each move that it is away: win soon, lose late."""


class _Node:
    __slots__ = ("moves", "proofs", "proved", "seat", "totals", "trials", "visits")

    def __init__(self, seat: int, moves: list[str]) -> None:
        self.seat = seat
        self.moves = moves
        self.trials = 0
        self.visits = [0] * len(moves)
        self.totals = [0.0] * len(moves)
        self.proofs: dict[int, Payoffs] = {}
        self.proved: Payoffs | None = None

    def prove(self, at: int, values: Payoffs) -> None:
        self.proofs[at] = values = [value * _HASTE for value in values]
        if _is_win(values[self.seat]) or len(self.proofs) == len(self.moves):
            self.proved = self.proofs[self.best_proof()]

    def best_proof(self) -> int:
        return max(self.proofs, key=lambda at: self.proofs[at][self.seat])

    def mean(self, at: int) -> float:
        if at in self.proofs:
            return self.proofs[at][self.seat]
        return self.totals[at] / self.visits[at] if self.visits[at] else 0.0


class TreeSearch:
    def __init__(self, world: Position, budget: Budget, dice: random.Random) -> None:
        assert world.to_act is not None
        self._world, self._seat = world, world.to_act
        self._budget, self._dice = budget, dice
        self._nodes: dict[Hashable, _Node] = {}
        self._root = self._node(world, world.moves())
        self._can_prove = not world.has_secrets
        self._score_scale = 4 + sum(map(abs, world.scores)) / world.players / 4
        # However small the budget, every move gets tried: the playouts shrink instead.
        self._playout_work = budget.work / (3 * len(self._root.moves))
        self._count, self._sum, self._squares = 0, 0.0, 0.0

    def best_move(self) -> str:
        root, budget = self._root, self._budget
        will_check = is_within_reach(self._world, budget, self._dice)
        kept_back = budget.work / 2 if will_check else 0
        while root.proved is None and not budget.exhausted:
            if budget.left <= kept_back and root.trials >= len(root.moves):
                break
            self._trial()
        if root.proved is not None:
            return root.moves[root.best_proof()]
        doubt = self._spread()

        def promise(at: int) -> float:
            error: float = doubt / (root.visits[at] + 0.1) ** 0.5
            return root.mean(at) - (at not in root.proofs) * error

        ranked = [
            root.moves[at] for at in sorted(range(len(root.moves)), key=promise, reverse=True)
        ]
        if not will_check:
            return ranked[0]
        refuter = EndgameSolver(self._seat, budget)
        return next((it for it in ranked if not refuter.loses(self._world, it)), ranked[0])

    def _node(self, state: Position, moves: list[str]) -> _Node:
        seat = state.to_act
        assert seat is not None
        key = (state.key(seat), *moves)
        if (node := self._nodes.get(key)) is None:
            node = self._nodes[key] = _Node(seat, self._dice.sample(moves, len(moves)))
        return node

    def _trial(self) -> None:
        state = self._budget.sample(self._world, self._seat, self._dice.getrandbits(64))
        node, path = self._node(state, state.moves()), []
        while True:
            is_whim = state.sealed and all(node.visits) and self._dice.random() < _WHIM
            at = self._dice.randrange(len(node.moves)) if is_whim else self._select(node)
            if at in node.proofs:
                values, proved = node.proofs[at], False
                path.append((node, at, False))
                break
            moves = self._budget.step(state, node.moves[at])
            path.append((node, at, self._can_prove and not state.surprised))
            if not moves:
                values, proved = self._values(state, broken=moves is None), moves is not None
                break
            is_new = not node.visits[at]
            node = self._node(state, moves)
            if node.proved is not None:
                values, proved = node.proved, True
                break
            if (is_new and not node.trials) or len(path) >= _DEEPEST:
                values, proved = self._playout(state, moves), False
                break
        for node, at, is_certain in reversed(path):
            node.trials += 1
            node.visits[at] += 1
            node.totals[at] += values[node.seat]
            if proved and is_certain:
                node.prove(at, values)
            if proved := proved and is_certain and node.proved is not None:
                values = node.proved or values
        own = values[self._seat]
        self._count, self._sum = self._count + 1, self._sum + own
        self._squares += own * own

    def _select(self, node: _Node) -> int:
        if node.trials < len(node.moves) and not node.visits[node.trials]:
            return node.trials
        reach = _EXPLORATION * self._spread() * math.sqrt(math.log(node.trials + 1))
        best, best_bound = 0, -math.inf
        for at, visits in enumerate(node.visits):
            if not visits:
                return at
            if at in node.proofs:
                bound = node.proofs[at][node.seat]
            else:
                bound = node.totals[at] / visits + reach / math.sqrt(visits)
            if bound > best_bound:
                best, best_bound = at, bound
        return best

    def _spread(self) -> float:
        """How much results vary, which sets the scale for exploring. Never quite nothing."""
        count = self._count + 1
        return math.sqrt(max(0.0, self._squares / count - (self._sum / count) ** 2) + 0.1 / count)

    def _playout(self, state: Position, moves: list[str] | None) -> Payoffs:
        budget, choice = self._budget, self._dice.choice
        stop_at = budget.spent + self._playout_work
        for _ in range(_LONGEST_PLAYOUT):
            # Sealed answers do nothing until all are in.
            if not moves or (budget.spent >= stop_at and not any(state.sealed.values())):
                break
            moves = budget.step(state, choice(moves))
        return self._values(state, broken=moves is None)

    def _values(self, state: Position, *, broken: bool) -> Payoffs:
        seats = range(state.players)
        if broken:
            return [0.0 for _ in seats]
        scores = self._budget.worths(state, seats)
        sides, by_side = self._budget.sides(state), {}
        for side in set(sides):
            own = [scores[it] for it in seats if sides[it] == side]
            ahead = lead(own, [scores[it] for it in seats if sides[it] != side])
            by_side[side] = ahead / (abs(ahead) + self._score_scale)
        margins = [by_side[side] for side in sides]
        if not is_won_or_lost(state, sides):
            # A table's common score, however high, must not pass for a proved win.
            is_common = state.players > 1 and not any(sides)
            return [it * _WIN for it in margins] if is_common else margins
        return [
            (1 - _MARGIN) * (2 * share - 1) + _MARGIN * margin
            for share, margin in zip(state.returns, margins, strict=True)
        ]


def _is_win(value: float) -> bool:
    return value > _WIN
