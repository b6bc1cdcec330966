"""Plays the lab's games in the sandbox, which gathers their figures as it goes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from backline_engine.bots.levels import WORK
from backline_engine.state import State
from backline_engine.tracing.review import Review
from backline_engine.wasm import abi
from backline_engine.wasm.tracing import TracingSpace

if TYPE_CHECKING:
    from backline_engine.wasm.sandbox import Sandbox

_SLICE_STEPS = 20_000_000
"""For one call of the kernel. Between calls, Ctrl-C is heard."""
_MOST_MOVES = (1 << 31) - 1


class Played(NamedTuple):
    end: State
    """It has no record."""
    moves: int
    review: Review


class CompiledTable:
    """Good until anything else uses its sandbox. Raises TooLarge or Trapped."""

    def __init__(self, sandbox: Sandbox, blank: State, most_moves: int) -> None:
        """`blank` is not yet set up."""
        self._sandbox, self._blank, self._most_moves = sandbox, blank, min(most_moves, _MOST_MOVES)
        self._start = sandbox.place(blank.slots)
        self._tracing = TracingSpace(sandbox, blank.players)
        self._works = sandbox.reserve(4 * blank.players)
        self._free = sandbox.register("kept_top")
        self._set_up: Sequence[int] = ()

    def play(self, seeds: int, seating: Sequence[str], set_up: Sequence[int]) -> Played | None:
        """None if the closures must settle it. `set_up` dictates chance, if it has any steps."""
        sandbox, blank, self._set_up = self._sandbox, self._blank, set_up
        sandbox.set_registers(kept_top=self._free)
        if set_up:
            sandbox.set_registers(dictated=sandbox.reserve(4 * len(set_up) + 4))
            sandbox.write(sandbox.register("dictated"), [*set_up, 0])
        sandbox.write(self._works, map(WORK.__getitem__, seating))
        signed = seeds % (1 << 64) - (seeds >> 63 & 1) * (1 << 64)
        sandbox.call(
            "lab_begin", self._start, self._tracing.address, self._works, signed, self._most_moves
        )
        moves = -1
        while moves < 0 and not sandbox.register("fault"):
            moves = sandbox.call("lab_play", _SLICE_STEPS)
        if sandbox.register("fault"):
            return None
        end = State(blank.game, blank.players, blank.options, sandbox.slots())
        return Played(end, moves, self._tracing.review())

    def steps(self) -> Sequence[int]:
        """Of the last game, as far as it got."""
        noted = self._sandbox.read(abi.STEPS_AT, self._sandbox.register("noted"))
        return max(noted, self._set_up, key=len)

    def moves(self) -> list[str]:
        return [move for move, _ in self._sandbox.steps.moves(self.steps())]

    @property
    def broke_the_rules(self) -> bool:
        return self._sandbox.register("fault") == abi.BROKEN
