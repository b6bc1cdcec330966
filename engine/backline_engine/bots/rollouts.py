"""Looks past the end of the turn, with whatever work planning it left over.

The best few plans are each played out for some rounds in the same sampled worlds, every seat
making the move that does most for its side's worth. The weaker half is dropped at each stage.
"""

import math
import random
from collections.abc import Sequence

from backline_engine.bots.budget import Budget
from backline_engine.bots.evaluation import PositionEvaluator, side_of
from backline_engine.bots.expectimax import Plan
from backline_engine.bots.position import Position

_MOST_ROUNDS = 4
_FEWEST_PLAYOUTS = 20
"""Playouts are shortened until this many fit. If one round is too long, there are none."""
_PLAYOUTS_A_PLAN = 6
_MOST_PLAYOUTS = 600
_GLANCE = 6
"""The most moves that an imagined player considers."""
_TRUST = 2
"""A plan's worth at the end of the turn counts as this many playouts."""


class Rollouts:
    def __init__(
        self, world: Position, judge: PositionEvaluator, budget: Budget, dice: random.Random
    ) -> None:
        self._world, self._seat = world, judge.seat
        self._judge, self._budget, self._dice = judge, budget, dice

    def best_of(self, plans: Sequence[Plan]) -> Plan:
        """`plans` come best first."""
        budget = self._budget
        turns, cost = self._reach(plans[0])
        if not turns:
            return plans[0]
        playouts = min(_MOST_PLAYOUTS, int(budget.left / cost))
        totals = {plan: _TRUST * plan.value for plan in plans[: playouts // _PLAYOUTS_A_PLAN or 1]}
        stages = math.ceil(math.log2(len(totals)))
        for _ in range(stages):
            for _ in range(max(1, playouts // stages // len(totals))):
                seed, results = self._dice.getrandbits(64), []
                for plan in totals:
                    if budget.exhausted:
                        return max(totals, key=totals.__getitem__)
                    results.append(self._result(plan, seed, turns))
                for plan, result in zip(totals, results, strict=True):
                    totals[plan] += result
            ranked = sorted(totals, key=totals.__getitem__, reverse=True)
            totals = {plan: totals[plan] for plan in ranked[: math.ceil(len(ranked) / 2)]}
        return next(iter(totals))

    def _reach(self, plan: Plan) -> tuple[int, float]:
        """How many turns a playout can afford, and the work that they take."""
        budget, players = self._budget, self._world.players
        began, limit = budget.spent, budget.spent + budget.left / _FEWEST_PLAYOUTS
        dice = random.Random(self._dice.getrandbits(64))
        state, reach = self._begin(plan, dice), (0, 0.0)
        for rounds in range(1, _MOST_ROUNDS + 1):
            # One more than a round takes in this seat's own next turn.
            turns = rounds * players + 1
            state = state and self._play_on(state, turns, dice, limit)
            if state is None:
                break
            reach = turns, budget.spent - began
        return reach

    def _result(self, plan: Plan, seed: int, turns: int) -> float:
        dice = random.Random(seed)
        state = self._begin(plan, dice)
        state = state and self._play_on(state, turns, dice, self._budget.work)
        return self._judge(state) if state else plan.value

    def _begin(self, plan: Plan, dice: random.Random) -> Position | None:
        budget = self._budget
        state = budget.sample(self._world, self._seat, dice.getrandbits(64))
        for move in plan.moves:
            if move not in (budget.moves(state) or ()) or not budget.play(state, move):
                return None
        return state

    def _play_on(
        self, state: Position, turns: int, dice: random.Random, limit: float
    ) -> Position | None:
        """None if the rules broke, or the work ran out."""
        budget, last_turn = self._budget, self._world.turn + turns
        while (seat := state.to_act) is not None and state.turn < last_turn:
            if budget.spent > limit or budget.exhausted or not (moves := budget.moves(state)):
                return None
            best, best_worth = None, -math.inf
            # To weigh a sealed answer by its result would be to read the others' answers.
            glance = 1 if state.sealed else min(len(moves), _GLANCE)
            for move in dice.sample(moves, glance):
                trial = state.clone()
                if budget.play(trial, move):
                    worth = self._appeal(trial, seat) if glance > 1 else 0
                    if best is None or worth > best_worth:
                        best, best_worth = trial, worth
            if best is None:
                return None
            state = best
        return state

    def _appeal(self, state: Position, seat: int) -> float:
        if state.over:
            return math.inf if seat in state.winners else -math.inf
        own = side_of(seat, self._budget.sides(state))
        return sum(self._budget.worths(state, own)) / len(own)
