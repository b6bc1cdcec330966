"""Plays a small game with secrets by its solution, which mixes its moves and so bluffs.

The kernel's `solving*.c` solve it. They start from what everyone knows, so one solution does for
every seat and every deal.
"""

from __future__ import annotations

import random
import threading
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from backline_engine.bots.question import Question
from backline_engine.wasm import abi
from backline_engine.wasm.pasts import falling_back
from backline_engine.wasm.steps import split

if TYPE_CHECKING:
    from backline_engine.wasm.sandbox import Sandbox

Strategy = dict[int, dict[str, int]]
"""For each situation that a seat can be in, the odds of its moves."""

_STRATEGIES_KEPT = 4
"""For each game."""

_solved: WeakKeyDictionary[Any, dict[Any, Strategy]] = WeakKeyDictionary()
_keeping = threading.Lock()


def solved_move(question: Question, sandbox: Sandbox) -> str | None:
    """None if the game is not one to solve with so much work."""
    if odds := odds_of_moves(question, sandbox):
        return random.Random(question.seed + 1).choices(list(odds), list(odds.values()))[0]
    return None


def odds_of_moves(question: Question, sandbox: Sandbox) -> dict[str, int] | None:
    world = question.worlds[0]
    assert world.to_act is not None
    past = world.past(world.to_act) if world.has_secrets else None
    if not past or question.work < abi.LEAST_WORK_TO_INFER:
        return None
    with _keeping:
        known, root = _solved.setdefault(world.game, {}), (past.root, question.work)
        if (strategy := known.get(root)) == {}:
            return None
    with falling_back(world.game.backend):
        sandbox.place(world.slots)
        if not past.open(sandbox, world.slots):
            return None
        situation = sandbox.call("situation_of_past")
        if strategy is None:
            strategy = _solve(sandbox, question.work)
            with _keeping:
                known[root] = strategy
                if len(known) > _STRATEGIES_KEPT:
                    del known[next(iter(known))]
        return strategy.get(situation)
    return None


def _solve(sandbox: Sandbox, work: int) -> Strategy:
    """Empty if it is too large."""
    words = sandbox.read(abi.STEPS_AT, sandbox.call("solve_past", work) or abi.STEPS_AT)
    moves, strategy, odds = sandbox.steps.moves(words), Strategy(), dict[str, int]()
    for line, values in split(words):
        if line == abi.CHANCE_STEP and len(values) == 2:
            odds = strategy[values[0] * abi.KEY_PART + values[1]] = {}
        elif line == abi.CHANCE_STEP:
            odds[next(moves)[0]] = values[0]
    return strategy
