"""Plans a turn as a whole, for games that say what a position is worth.

This is an expectimax search, grown one line of play at a time so that it can stop at any moment.
A line runs until the turn ends or another seat must decide, and is judged there. A decision is
worth its best move; a move that meets chance or a secret is worth the mean over sampled worlds.
All moves are tried against the same worlds, so that luck cancels when they are compared.
A sealed answer is such a move: the others answer at random, and it is judged once all are in.
"""

import math
import random
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from backline_engine.bots.budget import Budget
from backline_engine.bots.evaluation import PositionEvaluator
from backline_engine.bots.position import Position

_EXPLORATION = 1.0
_CAUTION = 0.7
"""Standard errors taken off a sampled mean, or the luckiest of many gambles would look best."""
_PRECISION = 0.03
"""A gamble is known well enough once its error is this share of the spread between lines."""
_WIDENING = 0.8
"""A gamble tried n times gets about n to this power different outcomes; other tries refine one."""
_LONGEST_LINE = 40


class Plan(NamedTuple):
    moves: tuple[str, ...]
    value: float
    is_whole: bool
    """Whether its moves reach the end of the turn. If not, the rest depends on a gamble."""


class _Decision:
    __slots__ = ("depth", "luck", "settled", "state", "tried", "untried", "value", "visits")

    def __init__(self, state: Position, moves: list[str], luck: int, depth: int) -> None:
        self.state = state
        self.luck = luck
        """Seeds the worlds that its moves are tried in."""
        self.depth = depth
        self.untried = moves
        self.tried: dict[str, _Move] = {}
        self.visits = 0
        self.value = 0.0
        self.settled = False


class _Move:
    __slots__ = (
        *("is_gamble", "open", "outcomes", "samples", "settled"),
        *("squares", "total", "value", "visits", "weights"),
    )

    def __init__(self) -> None:
        self.is_gamble = self.settled = False
        self.outcomes: dict[Hashable, _Decision] = {}
        """The decisions that it has led to, by what the seat sees there."""
        self.weights: dict[_Decision, int] = {}
        self.open: list[_Decision] = []
        self.visits = self.samples = 0
        self.total = self.squares = self.value = 0.0


class Expectimax:
    def __init__(
        self, world: Position, judge: PositionEvaluator, budget: Budget, dice: random.Random
    ) -> None:
        self._seat, self._turn = judge.seat, (world.turn, world.turn_seat)
        self._judge, self._budget, self._dice = judge, budget, dice
        self._root = self._decision(world, world.moves(), dice.getrandbits(64), 0)
        self._ratings: dict[str, float] = {}
        """How each move id has done beside its alternatives, wherever it was tried."""
        self._is_safe: dict[str, bool] = {}
        """Whether each move id has avoided chance, or at least ended the turn."""
        self._lines, self._sum, self._squares, self._spread = 0, 0.0, 0.0, 0.0
        self._luck_squares, self._luck_samples = 0.0, 0

    def plans(self) -> list[Plan]:
        """The best that was found for each first move tried, best first."""
        root = self._root
        self._visit(root, has_gambled=False)
        while not (root.settled or self._budget.exhausted):
            self._visit(root, has_gambled=False)
        for move in root.tried.values():
            self._appraise(move)
        return sorted((_plan(root, name) for name in root.tried), key=lambda plan: -plan.value)

    def _decision(self, state: Position, moves: list[str], luck: int, depth: int) -> _Decision:
        """Its moves are lined up so that each line of a menu gets a try before any gets two."""
        self._dice.shuffle(moves)
        so_far, order = Counter[str](), {}
        for move in moves:
            so_far[line := move.partition(":")[0]] += 1
            order[move] = so_far[line]
        moves.sort(key=order.__getitem__)
        return _Decision(state, moves, luck, depth)

    def _visit(self, decision: _Decision, has_gambled: bool) -> None:
        """Adds one line of play from `decision` on."""
        decision.visits += 1
        tried = decision.tried
        if decision.untried:
            name = self._most_promising(decision.untried, has_gambled and not tried)
            decision.untried.remove(name)
            tried[name] = _Move()
        else:
            reach = _EXPLORATION * self._spread * math.sqrt(math.log(decision.visits))
            name = max(
                (name for name, move in tried.items() if not move.settled),
                key=lambda name: tried[name].value + reach / math.sqrt(tried[name].visits),
            )
        self._try(decision, name, has_gambled)
        values = [move.value for move in tried.values()]
        decision.value = max(values)
        decision.settled = not decision.untried and all(it.settled for it in tried.values())
        if len(values) > 1:
            mean = sum(values) / len(values)
            for name in tried if len(values) == 2 else (name,):  # noqa: B020
                edge = tried[name].value - mean
                self._ratings[name] = (self._ratings.get(name, edge) + edge) / 2

    def _most_promising(self, names: list[str], play_safe: bool) -> str:
        """After one gamble a new line heads for the end of the turn, so that it tests just one."""
        if play_safe:
            known = self._is_safe
            names = (
                [name for name in names if known.get(name)]
                or [name for name in names if name not in known]
                or names
            )
        ratings = self._ratings
        return max(names, key=lambda name: ratings.get(name, 0.0))

    def _try(self, decision: _Decision, name: str, has_gambled: bool) -> None:
        move = decision.tried[name]
        move.visits += 1
        if move.open and (not move.is_gamble or len(move.outcomes) > move.visits**_WIDENING):
            outcome = max(move.open, key=lambda it: move.weights[it] / it.visits)
            self._refine(move, outcome, has_gambled)
        else:
            result = self._sample(decision, name, has_gambled)
            if move.samples:
                surprise = (result - move.total / move.samples) ** 2
                surprise *= move.samples / (move.samples + 1)
                move.squares += surprise
                self._luck_squares += surprise
                self._luck_samples += 1
            move.samples += 1
            move.total += result
        self._appraise(move)

    def _sample(self, decision: _Decision, name: str, has_gambled: bool) -> float:
        """Plays the move in one more world, and says what that comes to."""
        move, budget = decision.tried[name], self._budget
        luck = hash((decision.luck, move.samples))
        if move.samples:
            state = budget.sample(decision.state, self._seat, luck)
        else:
            state = decision.state.clone()
        is_sealed = bool(state.sealed)
        if not budget.play(state, name) or (is_sealed and not self._others_answer(state, luck)):
            # Neither sought nor shunned: a bot that steered round faults would hide them.
            return self._judged(decision.state)
        move.is_gamble |= state.surprised
        is_last = (
            state.to_act != self._seat
            or ((is_sealed or bool(state.sealed)) and not state.sealed.get(self._seat))
            or (state.turn, state.turn_seat) != self._turn
            or decision.depth >= _LONGEST_LINE
        )
        self._is_safe[name] = not move.is_gamble or (is_last and self._is_safe.get(name, True))
        if is_last or not (moves := budget.moves(state)):
            return self._judged(state)
        key = (state.key(self._seat), *moves) if move.is_gamble else None
        if (outcome := move.outcomes.get(key)) is None:
            luck = luck if move.is_gamble else decision.luck
            outcome = move.outcomes[key] = self._decision(state, moves, luck, decision.depth + 1)
            move.weights[outcome] = 0
            move.open.append(outcome)
        if not outcome.settled:
            self._refine(move, outcome, has_gambled)
        move.weights[outcome] += 1
        return outcome.value

    def _others_answer(self, state: Position, luck: int) -> bool:
        """Once the seat's own answer is whole, and with no regard to it. False if rules broke."""
        dice = random.Random(luck)
        while state.sealed.get(self._seat) and self._seat not in state.deciding:
            moves = self._budget.moves(state)
            if not (moves and self._budget.play(state, dice.choice(moves))):
                return False
        return True

    def _refine(self, move: _Move, outcome: _Decision, has_gambled: bool) -> None:
        before = outcome.value
        self._visit(outcome, has_gambled or move.is_gamble)
        move.total += move.weights[outcome] * (outcome.value - before)
        if outcome.settled:
            move.open.remove(outcome)

    def _appraise(self, move: _Move) -> None:
        move.value, move.settled = move.total / move.samples, not move.open
        if move.is_gamble:
            # A few samples say little of their own spread, so other gambles' is counted in.
            usual = self._luck_squares / max(1, self._luck_samples)
            error = math.sqrt(move.squares + usual) / move.samples
            move.value -= _CAUTION * error
            move.settled &= move.samples >= 8 and error <= _PRECISION * self._spread

    def _judged(self, state: Position) -> float:
        value = self._judge(state)
        self._lines += 1
        self._sum += value
        self._squares += value * value
        mean = self._sum / self._lines
        self._spread = math.sqrt(max(0.0, self._squares / self._lines - mean * mean))
        return value


def _plan(decision: _Decision, name: str) -> Plan:
    names, move = [name], decision.tried[name]
    value = move.value
    while following := move.outcomes.get(None):
        name, move = max(following.tried.items(), key=lambda pair: pair[1].value)
        names.append(name)
    return Plan(tuple(names), value, not move.outcomes)
