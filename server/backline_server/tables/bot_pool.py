"""Where bots choose their moves, and think for the coach."""

import asyncio
import logging
import multiprocessing
import os
import random
import secrets
import signal
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stderr
from functools import partial
from typing import Literal, TypeVar
from weakref import WeakSet

from backline_engine import coaching
from backline_engine.bots import TIME_CAP, bot, on_offer
from backline_engine.errors import RuleError
from backline_engine.processes import leave_unusable_folder, prepare_worker
from backline_engine.state import GameOfState, State

T = TypeVar("T")
Queue = Literal["quick", "slow", "hints"]
log = logging.getLogger(__name__)

# Picking from a list costs less than sending the position to another process.
INSTANT_LEVEL = "random"
SLOW_LEVEL = "hard"
ATTEMPTS = 2


class BotPool:
    """Pools of processes, each started when it is first needed.

    Hints have one, hard bots another and the other bots a third, so none waits behind another kind.
    Finished games are judged among the hard bots, with one move of all of them queued at a time.
    """

    def __init__(self, processes: int) -> None:
        self._processes = processes
        self._pools: dict[Queue, ProcessPoolExecutor] = {}
        # Other tables' bots can take all of the loop's own threads, to draw their samples.
        self._hint_threads = ThreadPoolExecutor(processes, "hints")
        self._warmed = WeakSet[GameOfState]()
        self._judging = asyncio.Lock()
        self._is_closed = False

    async def choose(self, level: str, state: State) -> str:
        """One of the moves on offer. A poor one is better than a table that waits for ever.

        Raises RuleError only for a fault in `state` itself, never in one that the bot imagined.
        """
        assert state.to_act is not None
        moves = state.moves()
        # An answer with no choice in it must wait for a process like any other, or it would show.
        if level == INSTANT_LEVEL or (len(moves) == 1 and not state.sealed):
            return bot(INSTANT_LEVEL).choose(state)
        move = await self._with_sample(state, partial(self._think, level))
        return on_offer(move or "", moves, random.Random())

    async def suggest(self, state: State) -> list[coaching.Suggestion]:
        """For a hint. Empty if the bot could not think."""
        moves = state.moves()
        found = await self._for_hint(state, coaching.suggest)
        return [it for it in found or () if it.move.id in moves]

    async def warm_hints(self, state: State) -> None:
        """Starts a process and compiles the game there, which is most of a first hint's time."""
        if state.game not in self._warmed:
            self._warmed.add(state.game)
            await self._for_hint(state, _compile)

    def rest_hints(self) -> None:
        """Their processes end, once they have given any hint that has been asked for."""
        self._warmed.clear()
        if pool := self._pools.pop("hints", None):
            pool.shutdown(wait=False)

    async def judge(self, state: State, played: str) -> coaching.Judgement | None:
        work = partial(coaching.judge, played=played)
        async with self._judging:
            found = await self._with_sample(state, partial(self._run, "slow", work))
        return found if found and found.best.move.id in state.moves() else None

    def close(self) -> None:
        self._is_closed = True
        self._hint_threads.shutdown(wait=False)
        while self._pools:
            self._pools.popitem()[1].shutdown(wait=False, cancel_futures=True)

    async def _for_hint(self, state: State, work: Callable[[State], T]) -> T | None:
        if self._is_closed:
            return None
        return await self._with_sample(state, partial(self._run, "hints", work), self._hint_threads)

    async def _with_sample(
        self, state: State, think: Callable[[State], Awaitable[T]], threads: Executor | None = None
    ) -> T | None:
        loop = asyncio.get_running_loop()
        for _ in range(ATTEMPTS):
            try:
                # A sample is all that leaves this process, so a bot has no secret to misuse.
                sample = await loop.run_in_executor(threads, _sample_for_bot, state.clone())
                if not self._is_closed:
                    return await think(sample)
            except (BrokenProcessPool, OSError) as error:
                log.warning("A bot's process failed: %s", error)
            except RuleError as error:
                # The rest of the message may name a card in the bot's hand.
                place = str(error).partition(": ")[0]
                log.warning("The rules broke in a position that a bot imagined, at %s", place)
                break
        return None

    async def _think(self, level: str, sample: State) -> str:
        queue: Queue = "slow" if level == SLOW_LEVEL else "quick"
        return await self._run(queue, partial(_think, level), sample)

    async def _run(self, queue: Queue, work: Callable[[State], T], sample: State) -> T:
        pool = None
        try:
            # Starting a process needs stderr's descriptor, and Textual swaps in one that has none.
            with redirect_stderr(sys.__stderr__):
                pool = self._pools[queue] = self._pools.get(queue) or self._new_pool()
                thought = pool.submit(work, sample)
            return await asyncio.wrap_future(thought)
        except (BrokenProcessPool, OSError):
            if pool and self._pools.get(queue) is pool:
                self._pools.pop(queue).shutdown(wait=False)
            raise

    def _new_pool(self) -> ProcessPoolExecutor:
        leave_unusable_folder()
        # Forking would copy the store's threads and every player's connection.
        return ProcessPoolExecutor(
            self._processes, multiprocessing.get_context("spawn"), _init_worker
        )


def _sample_for_bot(state: State) -> State:
    """It has what its seat has observed, from which the bot's process draws worlds of its own."""
    assert state.to_act is not None
    return state.for_bot(state.to_act, secrets.randbits(64))


def _init_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(10)
    prepare_worker()


def _compile(sample: State) -> None:
    sample.game.backend.sandbox()


def _think(level: str, sample: State) -> str:
    seat, sealed, share = sample.to_act, sample.sealed, 1.0
    if seat is not None and sealed:
        # These add up to less than 1, so the time for an answer does not grow with its choices.
        share = 1 / ((len(sealed[seat]) + 1) * (len(sealed[seat]) + 2))
    return bot(level, time_cap=TIME_CAP * share).choose(sample, seat)
