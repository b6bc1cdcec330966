"""Runs a search in the sandbox. The searches themselves are the kernel's `search*.c`."""

from __future__ import annotations

from time import monotonic
from typing import TYPE_CHECKING

from backline_engine.bots.anchoring import anchored
from backline_engine.bots.question import Advice, Question
from backline_engine.errors import RuleError
from backline_engine.wasm import abi
from backline_engine.wasm.pasts import falling_back
from backline_engine.wasm.steps import split

if TYPE_CHECKING:
    from backline_engine.state import State
    from backline_engine.wasm.sandbox import Sandbox

_SLICE_STEPS = 4_000_000
"""About 10 ms. Between slices, the time cap is looked at and Ctrl-C is heard."""


def search(question: Question, sandbox: Sandbox) -> list[Advice] | None:
    """Best first. None if the closures must do."""
    with falling_back(question.worlds[0].game.backend):
        return _search(question, sandbox)
    return None


def _search(question: Question, sandbox: Sandbox) -> list[Advice] | None:
    deadline = None if question.time_cap is None else monotonic() + question.time_cap
    first, *others = question.worlds
    kept = [sandbox.place(first.slots), *(sandbox.add(it.slots) for it in others)]
    if not _offers_the_same(first, sandbox):
        return None
    seed = question.seed - (question.seed >> 63 << 64)
    kept = _likely_worlds(question, seed, sandbox) or kept
    sandbox.write(worlds := sandbox.reserve(4 + 4 * len(kept)), [len(kept), *kept])
    sandbox.call("load", kept[0])
    named = _place_among_moves(question.also, sandbox)
    assert first.to_act is not None
    settings = first.to_act, question.work, seed, question.advised, named
    sandbox.call("begin_search", worlds, *settings)
    while not sandbox.register("fault") and sandbox.call("continue_search", _SLICE_STEPS):
        if deadline is not None and monotonic() >= deadline:
            break
    if sandbox.register("fault"):
        return None
    found = _read_report(sandbox.read(abi.STEPS_AT, sandbox.call("report_search")), sandbox)
    return anchored(found, question, kept, sandbox, deadline) if question.advised else found


def _offers_the_same(world: State, sandbox: Sandbox) -> bool:
    """Whether the position in play has the moves of `world`. It warns of a disagreement."""
    try:
        expected = world.moves()
    except RuleError:
        # Only this sample may be at fault, and the search draws others.
        return True
    if sandbox.moves() == expected:
        return True
    if sandbox.register("fault") != abi.BEYOND:
        world.game.backend.report(f"the two engines disagree about the moves at {world.waiting_at}")
    return False


def _likely_worlds(question: Question, seed: int, sandbox: Sandbox) -> list[int]:
    """Kept positions that agree with the seat's past, where that tells it anything."""
    world = question.worlds[0]
    assert world.to_act is not None
    past = world.past(world.to_act) if world.leaves_evidence else None
    if not (past and past.open(sandbox, world.slots)):
        return []
    found = sandbox.call("worlds_to_search", seed, question.work)
    (count,) = sandbox.read(found, found + 4)
    return sandbox.read(found + 4, found + 4 + 4 * count)


def _place_among_moves(move: str | None, sandbox: Sandbox) -> int:
    moves = [] if move is None else sandbox.moves()
    return next((at for at, it in enumerate(moves) if it == move), -1)


def _read_report(words: list[int], sandbox: Sandbox) -> list[Advice]:
    moves, lines = sandbox.steps.moves(words), list[tuple[float, list[str]]]()
    for line, values in split(words):
        if line == abi.CHANCE_STEP:
            lines.append((values[0] / abi.WIN, []))
        else:
            lines[-1][1].append(next(moves)[0])
    return [Advice(move, chance, tuple(rest)) for chance, (move, *rest) in lines]
