"""What one seat has observed of a game, and worlds that agree with it.

The kernel does the work: `watching.h` and `retelling.h` there explain it.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from backline_engine.chance import SeededChance
from backline_engine.closures.machine import Machine
from backline_engine.knowledge.sampling import without_leftovers
from backline_engine.runtime.layout import ANSWERS, PC, Slots
from backline_engine.wasm import abi
from backline_engine.wasm.backend import Backend
from backline_engine.wasm.errors import TooLarge, Trapped
from backline_engine.wasm.steps import Steps

if TYPE_CHECKING:
    from backline_engine.wasm.sandbox import Sandbox

_SAMPLE_STEPS = 60_000_000
"""The most that one sample may take: about 0.15 s."""
_MOST_STEPS_RECALLED = 20_000
_NO_MORE_STEPS = (abi.CHANCE_STEP, -1)


class CompiledGame(Protocol):
    machine: Machine
    backend: Backend


class Past(NamedTuple):
    """It holds no secret that can still matter, so a bot may be given it."""

    seat: int
    players: int
    options: tuple[tuple[str, Any], ...]
    words: array[int]
    """As `recalling.c` writes them."""

    @property
    def root(self) -> tuple[Any, ...]:
        """Equal for two pasts of a game if they begin at the same point."""
        return self.players, self.options, self.words[: 3 + self.words[2]].tobytes()

    @property
    def observed(self) -> array[int]:
        """All that has come since that point."""
        return self.words[3 + self.words[2] :]

    def open(self, sandbox: Sandbox, s: Slots | None = None) -> bool:
        """Makes it the kernel's, with any answer that its seat has begun in `s`. The position in
        play is lost, but those that are kept are not. Raises Trapped or TooLarge."""
        answer = s[ANSWERS][self.seat] if s and s[ANSWERS] else None
        moves = (sandbox.steps.of_move(*it[1:]) for it in (answer.moves if answer else ()))
        sealed = [word for step in moves for word in step]
        start = sandbox.add(_blank(sandbox.rules.machine, self.players, dict(self.options)))
        written = _kept(sandbox, self.words), _kept(sandbox, [len(sealed), *sealed])
        return bool(sandbox.call("open_past", start, *written))

    def world(self, game: CompiledGame, seed: int) -> Slots | None:
        """None if none was found. If several are deciding, nobody in it has answered yet."""
        if not (sandbox := game.backend.sandbox()):
            return None
        chance = SeededChance(seed)
        with falling_back(game.backend):
            sandbox.place(_blank(game.machine, self.players, dict(self.options)))
            if self.open(sandbox) and sandbox.call("find_world", chance.next() >> 1, _SAMPLE_STEPS):
                return without_leftovers(sandbox.slots(), game.machine.compiled.liveness, chance)
        return None


def recall(
    game: CompiledGame, players: int, options: Mapping[str, Any], s: Slots, history: Any, seat: int
) -> Past | None:
    """None if `history` is too long, or does not lead to `s`, as when a scenario has changed it."""
    if history[2] > _MOST_STEPS_RECALLED or not has_options(history):
        return None
    if not (sandbox := game.backend.sandbox()):
        return None
    steps, layout = _kernel_steps(history, sandbox.steps), game.machine.layout
    with falling_back(game.backend):
        start = sandbox.place(_blank(game.machine, players, options))
        first = _kept(sandbox, [*steps, *_NO_MORE_STEPS])
        if written := sandbox.call("recall", start, first, first + 4 * len(steps), seat):
            reached, variables = sandbox.slots(), slice(layout.public.start, layout.secret.stop)
            if (reached[PC], reached[variables]) == (s[PC], s[variables]):
                words = array("i", sandbox.read(written, sandbox.register("kept_top")))
                return Past(seat, players, tuple(options.items()), words)
    return None


def has_options(history: Any) -> bool:
    """Whether it holds values, and not only ids, as it does if it was read from a record."""
    while history[2]:
        if len(history) < 4 and (isinstance(history[0], str) or history[0][0] is str):
            return False
        history = history[1]
    return True


@contextmanager
def falling_back(backend: Backend) -> Iterator[None]:
    """For work in the sandbox that can be done without."""
    try:
        yield
    except Trapped as error:
        backend.discard(error)
    except TooLarge:
        pass


def _blank(machine: Machine, players: int, options: Mapping[str, Any]) -> Slots:
    return machine.new_slots(players, options, SeededChance(0), logged=False)


def _kept(sandbox: Sandbox, words: Sequence[int]) -> int:
    sandbox.write(address := sandbox.reserve(4 * len(words)), words)
    return address


def _kernel_steps(history: Any, steps: Steps) -> list[int]:
    found = []
    while history[2]:
        if isinstance(history[0], str):
            line, values = history[3]
            found.append(steps.of_move(line.choice, line.number, values))
        else:
            found.append([abi.CHANCE_STEP, len(history[0][1]), *history[0][1]])
        history = history[1]
    return [word for step in reversed(found) for word in step]
