"""The rounds of training. In each, the latest fit plays the best so far, and is fitted again."""

import math
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, pstdev
from typing import NamedTuple

from backline_engine.bots.levels import WORK
from backline_engine.estimates.features import Features
from backline_engine.estimates.trained import Estimate, size_options, worth_digest
from backline_engine.game import Game
from backline_engine.lab.batches import LabWorkers, batches
from backline_engine.state import Options
from backline_engine.training.fitting import averaged, fit, room_taken
from backline_engine.training.practice import CannotTrain, Match, Played
from backline_engine.training.samples import outcomes

TRIAL_LEVEL = "medium"
_PRACTICE_WORK = 150
_EXPLORING = 0.06
_FIRST_GAMES, _GROWTH = 80, 1.25
_FEWEST_GAMES = 8
_TRIAL_PART = 0.15
_TRIAL_GAMES = 2_000
_AVERAGED_FITS = 4
_PLAY_FOR_A_FIT = 2
"""Workers are idle during a fit, so a round should play for at least so many times as long."""


class Result(NamedTuple):
    """How a challenger did."""

    games: int
    wins: float
    holder_wins: float
    """Both are the mean return of a seat."""
    certainty: float
    """Its lead in the outcomes, in standard errors."""


class Trainer:
    def __init__(
        self, game: Game, player_counts: Sequence[int], options: Options, seed: int
    ) -> None:
        settled = game.manifest.settle(player_counts[0], options)
        self.sizes = {it: int(settled[it]) for it in size_options(game.program)}
        self._worth = worth_digest(game.program)
        self._features = Features(game.program)
        self._match = Match(
            game, player_counts, options, game.estimate, None, _PRACTICE_WORK, _EXPLORING, seed
        )
        self._kept = deque[Played]()
        self._full_fits = 0
        """How many have had all the games that there is room for."""
        self._spent, self._readings = Counter[int](), 0
        self.best: Estimate | None = None
        """None until one has beaten the bots as they were."""
        self.games = self.rounds = self.improvements = 0
        self.last: Result | None = None
        self.trial: Result | None = None
        """Of `best` against the bots as they were, both at TRIAL_LEVEL."""

    @property
    def has_failed_trial(self) -> bool:
        """A short trial may be lost by luck, so it takes a marked loss to undo the rounds' wins."""
        return self.trial is not None and self.trial.certainty < -1

    def run(self, seconds: float, workers: LabWorkers | None) -> Iterator[None]:
        """Yields now and then. It may be left at any point. Raises CannotTrain."""
        end = time.monotonic() + seconds
        practice_end = end - _TRIAL_PART * seconds
        challenger, fit_seconds = self._match.holder, 0.0
        while self.rounds < 2 or time.monotonic() + fit_seconds < practice_end:
            holder = self.best or self._match.holder
            match = replace(self._match, holder=holder, challenger=challenger)
            count = _FIRST_GAMES * _GROWTH ** min(self.rounds, 50)
            games = list[Played]()
            # A slow game must still have time for several rounds.
            until = min(practice_end, (began := time.monotonic()) + seconds / 8)
            yield from self._play(match, round(count), until, workers, games)
            # More games would not fit, so spare workers go to playing them better.
            if self._full_fits and time.monotonic() - began < _PLAY_FOR_A_FIT * fit_seconds:
                self._match = replace(self._match, work=min(2 * match.work, WORK[TRIAL_LEVEL]))
            if challenger is not holder:
                self.last = result_of(games)
                # A loss to chance costs one round. A false first win would replace better bots.
                if self.last.certainty > (0 if self.best else 2):
                    self.best, self.improvements = challenger, self.improvements + 1
            self.rounds += 1
            yield
            if self.rounds < 2 or time.monotonic() + fit_seconds < practice_end:
                began = time.monotonic()
                challenger = self._fitted(games, challenger) or challenger
                fit_seconds = time.monotonic() - began
        if self.best:
            match = replace(self._match, work=WORK[TRIAL_LEVEL], exploring=0, is_recorded=False)
            games = []
            yield from self._play(
                replace(match, challenger=self.best), _TRIAL_GAMES, end, workers, games
            )
            self.trial = result_of(games)

    def _play(
        self, match: Match, count: int, end: float, workers: LabWorkers | None, games: list[Played]
    ) -> Iterator[None]:
        match, tried, room = replace(match, seed=match.seed * 100_003 + self.rounds), 0, 1.0
        for size, batch in batches(match.play, count, workers):
            games += batch.games
            self._spent += batch.spent
            self._readings += sum(len(it.explored) * len(it.sides) for it in batch.games)
            self.games, tried = self.games + len(batch.games), tried + size
            room -= sum(map(room_taken, batch.games))
            yield
            if (room <= 0 or time.monotonic() > end) and tried >= _FEWEST_GAMES:
                break
        if len(games) <= tried // 4:
            raise CannotTrain(
                f"{tried - len(games)} of {tried} games broke the rules or never ended;"
                " backline simulate shows where"
            )

    def _fitted(self, games: Sequence[Played], last: Estimate | None) -> Estimate | None:
        self._kept.extend(it for it in games if it.explored)
        if not self._kept:
            raise CannotTrain("its games end before anyone has a choice")
        # Older games were played worse, so they go even while there is room.
        while len(self._kept) > 5 * len(games):
            self._kept.popleft()
        taken = sum(map(room_taken, self._kept))
        self._full_fits += taken >= 1
        while taken > 1 and len(self._kept) > 1:
            taken -= room_taken(self._kept.popleft())
        costs = {cell: steps / self._readings for cell, steps in self._spent.items()}
        new = fit(self._features, [*self._kept], costs, self.sizes, self._worth)
        if not (new and last and self._full_fits > 1):
            return new
        return averaged(last, new, 1 / min(self._full_fits, _AVERAGED_FITS))


def result_of(games: Sequence[Played]) -> Result:
    leads, returns = [], {True: list[float](), False: list[float]()}
    for game, outcome in zip(games, outcomes(games), strict=True):
        lead = 0.0
        # With no rivals, a game has only one of the two.
        for is_challenger in set(game.challengers):
            seats = [at for at, it in enumerate(game.challengers) if it == is_challenger]
            lead += outcome[seats].mean() * (1 if is_challenger else -1)
            returns[is_challenger].append(fmean(game.returns[it] for it in seats))
        leads.append(float(lead))
    error = max(pstdev(leads) / math.sqrt(len(leads)), 1e-9)
    wins = (fmean(returns[it] or [0]) for it in (True, False))
    return Result(len(games), next(wins), next(wins), fmean(leads) / error)
