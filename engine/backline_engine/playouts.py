"""Plays many games at random, as quickly as can be."""

import random
import secrets
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from backline_engine.chance import SeededChance, checked_seed
from backline_engine.errors import IllegalMove, RuleError
from backline_engine.runtime.layout import CHANCE
from backline_engine.state import State
from backline_engine.wasm import abi
from backline_engine.wasm.backend import Backend
from backline_engine.wasm.errors import TooLarge, Trapped
from backline_engine.wasm.steps import NotedChance
from backline_rules.limits import GAME_MOVES

_SLICE_STEPS = 20_000_000
"""For one call of the kernel. Between calls, Ctrl-C is heard."""
_SLICE_GAMES = 20_000


class Playouts(NamedTuple):
    moves: int
    returns: list[list[float]]


def play_out(start: State, backend: Backend, games: int, seed: int | None) -> Playouts:
    """`start` is a table that is not yet set up."""
    if isinstance(games, bool) or not isinstance(games, int) or games < 0:
        raise ValueError(f"the number of games is a whole number from 0, not {games!r}")
    seed = secrets.randbits(64) if seed is None else checked_seed(seed) % (1 << 64)
    moves, returns = 0, list[list[float]]()
    while len(returns) < games:
        for batch in _next_games(start, backend, range(len(returns), games), seed):
            moves += batch.moves
            returns += batch.returns
    return Playouts(moves, returns)


def _next_games(start: State, backend: Backend, numbers: range, seed: int) -> Iterator[Playouts]:
    """One game at least."""
    if not (sandbox := backend.sandbox()):
        yield _on_closures(start, _seed_of(seed, numbers.start))
        return
    width, number, signed = 1 + start.players, numbers.start, seed - (seed >> 63 << 64)
    try:
        kept = sandbox.place(start.slots)
        results = sandbox.reserve(4 * width * _SLICE_GAMES)
        wanted = min(len(numbers), _SLICE_GAMES)
        played = sandbox.call("playouts", kept, signed, number, wanted, results, _SLICE_STEPS)
        words = sandbox.read(results, results + 4 * width * played)
        seats = ([it / abi.WIN for it in words[seat::width]] for seat in range(1, width))
        yield Playouts(sum(words[::width]), [*map(list, zip(*seats, strict=True))])
        number += played
        if not (fault := sandbox.register("fault")):
            return
        sandbox.set_registers(noted=abi.STEPS_AT)
        sandbox.call("playouts", kept, signed, number, 1, results, _SLICE_STEPS)
        steps = sandbox.read(abi.STEPS_AT, sandbox.register("noted"))
    except (Trapped, TooLarge) as error:
        if isinstance(error, Trapped):
            backend.discard(error)
        yield _on_closures(start, _seed_of(seed, number))
        return
    # If the rules are at fault, the closures now say where.
    moves = [move for move, _ in sandbox.steps.moves(steps)]
    yield _on_closures(start, _seed_of(seed, number), steps, moves)
    if fault == abi.BROKEN:
        backend.report(f"the two engines disagree about whether game {number} breaks the rules")


def _seed_of(seed: int, number: int) -> int:
    return SeededChance(SeededChance(seed).next() + number).next()


def _on_closures(
    start: State, seed: int, steps: Sequence[int] = (), moves: Sequence[str] = ()
) -> Playouts:
    """It begins with the chance of `steps` and with `moves`."""
    state, dice = start.clone(), random.Random(seed)
    state.slots[CHANCE] = NotedChance(steps, SeededChance(seed))
    state.game.begin(state)
    for count in range(GAME_MOVES + 1):
        if state.over:
            return Playouts(count, [state.returns])
        if count < GAME_MOVES:
            try:
                state.play(moves[count] if count < len(moves) else dice.choice(state.moves()))
            except IllegalMove as error:
                raise RuleError(f"{state.waiting_at}: the two engines disagree: {error}") from None
    raise RuleError(
        f"{state.waiting_at}: the game was not over after {GAME_MOVES:,} random moves;"
        " it was last at this decision"
    )
