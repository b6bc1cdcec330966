"""Turns a search's values into chances to win, in an untrained game that has no rivals.

There an estimate has nothing to compare the table with but where it stood, so a hopeless
position and a won one both come out near a half. So the level is taken from games that quick bots
play out, and the search gives only how the moves compare.
"""

from __future__ import annotations

import random
from time import monotonic
from typing import TYPE_CHECKING

from backline_engine.bots.question import Advice, Question
from backline_engine.outcomes import has_verdicts
from backline_engine.wasm import abi

if TYPE_CHECKING:
    from backline_engine.wasm.sandbox import Sandbox

_BOT_WORK, _BLIND_BOT_WORK = 200, 40
"""A small search that has no estimate takes five times its work."""
_FEWEST_GAMES, _MOST_GAMES = 6, 200
_SURE = 0.01


def anchored(
    found: list[Advice],
    question: Question,
    worlds: list[int],
    sandbox: Sandbox,
    deadline: float | None,
) -> list[Advice]:
    """`worlds` are kept positions. It takes as much work again as the search did."""
    best, root = found[0].chance, question.worlds[0]
    is_proved = not (root.has_secrets or _SURE < best < 1 - _SURE)
    if is_proved or not (root.players > 1 or has_verdicts(root.machine.program)):
        return found
    sandbox.call("load", worlds[0])
    if not sandbox.call("needs_anchoring"):
        return found
    if len(results := _played_out(question, worlds, sandbox, deadline)) < _FEWEST_GAMES:
        return found
    # A few games that were all lost do not show that none can be won.
    level = (sum(results) + 0.5) / (len(results) + 1)
    # The gaps between moves shrink with the level but never grow, or noise would look costly.
    scale = level / max(best, level)
    return [it._replace(chance=max(level - scale * (best - it.chance), 0)) for it in found]


def _played_out(
    question: Question, worlds: list[int], sandbox: Sandbox, deadline: float | None
) -> list[float]:
    dice, seat, results = random.Random(question.seed), question.worlds[0].to_act, list[float]()
    assert seat is not None
    work = _BOT_WORK if question.worlds[0].has_worth else _BLIND_BOT_WORK
    budget = question.work * abi.STEPS_A_MICROSECOND
    end = sandbox.call("effort_so_far") + budget
    while len(results) < _MOST_GAMES and sandbox.call("effort_so_far") < end:
        world, seed = dice.choice(worlds), dice.getrandbits(63)
        if (share := sandbox.call("finish_game", world, seat, work, seed, budget // 3)) < 0:
            return []
        results.append(share / abi.WIN)
        if deadline is not None and monotonic() >= deadline:
            break
    return results
