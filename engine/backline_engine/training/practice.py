"""Plays games between two estimates inside the sandbox. This is all that a worker does."""

import random
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from backline_engine.chance import SystemChance
from backline_engine.estimates.features import Features
from backline_engine.estimates.trained import Estimate
from backline_engine.game import Game
from backline_engine.state import Options
from backline_engine.wasm import abi, estimate_abi
from backline_engine.wasm.backend import Backend
from backline_engine.wasm.data import Data
from backline_engine.wasm.errors import TooLarge, Trapped
from backline_engine.wasm.sandbox import Sandbox
from backline_rules.limits import GAME_MOVES, SEATS

_SLICE_STEPS = 50_000_000
_PAIR_WORDS = 3 << 20
_PAIRS_AT = abi.MEMORY_BYTES - 4 * (_PAIR_WORDS + 1)
_TABLES_AT = _PAIRS_AT - (2 << 20)
_EVERY_OTHER_SIDE = 0x555


class CannotTrain(Exception):
    """The message says why."""


class Played(NamedTuple):
    scores: Sequence[int]
    sides: Sequence[int]
    returns: Sequence[float]
    challengers: Sequence[bool]
    explored: bytes
    """As in a `Practice`, but a byte each."""
    pairs: "array[int]"


class Batch(NamedTuple):
    games: list[Played]
    """Without those that broke the rules or never ended."""
    spent: Counter[int]
    """By the cell of each formula, the steps that it took."""


@dataclass(frozen=True)
class Match:
    game: Game
    player_counts: Sequence[int]
    options: Options
    holder: Estimate | None
    challenger: Estimate | None
    work: int
    exploring: float
    seed: int
    is_recorded: bool = True

    def play(self, numbers: range) -> Batch:
        """The two change seats from each game to the next."""
        if not (sandbox := _backend(self.game).sandbox()):
            raise CannotTrain("training needs the compiled engine, which cannot run this game here")
        try:
            return self._play(sandbox, numbers)
        except (Trapped, TooLarge) as error:
            if isinstance(error, Trapped):
                _backend(self.game).discard(error)
            raise CannotTrain("the compiled engine, which training needs, gave up") from None

    def _play(self, sandbox: Sandbox, numbers: range) -> Batch:
        data, writer = Data(_TABLES_AT, _PAIRS_AT), sandbox.rules.emitted.estimates
        assert writer
        holder, challenger = (
            writer.estimate(it, data) if it else 0 for it in (self.holder, self.challenger)
        )
        terms = writer.readings(writer.features.readings, data)
        practice = estimate_abi.Practice(
            holder,
            challenger,
            challengers=0,
            work=self.work,
            exploring=round(1000 * self.exploring),
            slice=_SLICE_STEPS,
            terms=terms * self.is_recorded,
            pairs=_PAIRS_AT,
            room=_PAIR_WORDS,
            explored=data.add([0] * (GAME_MOVES + 1)),
            results=data.add([0] * 3 * SEATS),
        )
        address = data.add(practice)
        sandbox.write(data.start, data.words)
        games = [*self._games(sandbox, practice, address, numbers)]
        spent = Counter[int]()
        for at in sandbox.read(terms + 4, terms + 4 + 4 * len(writer.features.readings)):
            term = estimate_abi.Term(*sandbox.read(at, at + abi.size(estimate_abi.Term)))
            spent[term.cell] = term.spent % (1 << 32)
        return Batch(games, +spent)

    def _games(
        self, sandbox: Sandbox, practice: estimate_abi.Practice, address: int, numbers: range
    ) -> Iterator[Played]:
        counts = self.player_counts
        for players in counts:
            if not (own := [it for it in numbers if counts[it // 2 % len(counts)] == players]):
                continue
            table = self.game.before_set_up(players, self.options, SystemChance())
            start = sandbox.place(table.slots)
            kept_top = sandbox.register("kept_top")
            for number in own:
                sandbox.set_registers(kept_top=kept_top, kept_limit=_TABLES_AT)
                sandbox.call("load", start)
                sandbox.write(_PAIRS_AT, [0])
                sandbox.write(
                    address, practice._replace(challengers=_EVERY_OTHER_SIDE << number % 2)
                )
                seed = random.Random(f"{self.seed} {number}").getrandbits(63)
                while not (sandbox.call("practise", address, seed) or sandbox.register("fault")):
                    pass
                if not sandbox.register("fault"):
                    yield _played(sandbox, address, players)


def _played(sandbox: Sandbox, address: int, players: int) -> Played:
    done = estimate_abi.Practice(*sandbox.read(address, address + abi.size(estimate_abi.Practice)))
    results = sandbox.read(done.results, done.results + 12 * players)
    (words,) = sandbox.read(_PAIRS_AT, _PAIRS_AT + 4)
    return Played(
        scores=results[:players],
        sides=results[players : 2 * players],
        returns=[it / abi.WIN for it in results[2 * players :]],
        challengers=[bool(done.challengers >> seat & 1) for seat in range(players)],
        explored=bytes(sandbox.read(done.explored, done.explored + 4 * done.rows)),
        pairs=array("i", sandbox.read(_PAIRS_AT + 4, _PAIRS_AT + 4 + 4 * words)),
    )


@lru_cache(maxsize=2)
def _backend(game: Game) -> Backend:
    """The game's own has only the formulas that its estimate reads."""
    return Backend(game.machine, game.name, Features(game.program))
