"""What is kept of many games: whole-number counts, so that the order of adding cannot matter.

That is why a report is the same however its games were shared out, and why its memory is flat.
"""

import math
from collections import Counter
from dataclasses import dataclass, field, fields
from typing import Self

from backline_engine.lab.playtest import FailedGame, FinishedGame, Playtest
from backline_engine.tracing.coverage import Coverage
from backline_rules import limits

WIN = math.lcm(*range(1, limits.SEATS + 1))
"""A win is counted as this many, which any number of winners can share exactly."""

CHECKPOINTS = (0.25, 0.5, 0.75)
MOST_RECORDS = 100


@dataclass
class Failures:
    counts: Counter[str] = field(default_factory=Counter)
    kept: list[FailedGame] = field(default_factory=list)
    """The earliest MOST_RECORDS, and the earliest with each problem."""

    def add(self, failed: FailedGame) -> None:
        self.merge(Failures(Counter([failed.problem]), [failed]))

    def merge(self, other: "Failures") -> None:
        self.counts.update(other.counts)
        in_order = sorted([*self.kept, *other.kept], key=lambda failed: failed.number)
        first = {failed.problem: failed for failed in reversed(in_order)}
        self.kept = [
            failed
            for at, failed in enumerate(in_order)
            if at < MOST_RECORDS or first[failed.problem] is failed
        ]


@dataclass
class Tally:
    failures: Failures = field(default_factory=Failures)
    coverage: Coverage = field(default_factory=Coverage)

    # By seat.
    wins: Counter[int] = field(default_factory=Counter)
    sole_wins: Counter[int] = field(default_factory=Counter)
    points: Counter[int] = field(default_factory=Counter)
    # By bot.
    bot_seats: Counter[str] = field(default_factory=Counter)
    bot_sides: Counter[str] = field(default_factory=Counter)
    bot_wins: Counter[str] = field(default_factory=Counter)
    bot_points: Counter[str] = field(default_factory=Counter)
    # By team.
    team_games: Counter[str] = field(default_factory=Counter)
    team_seats: Counter[str] = field(default_factory=Counter)
    team_wins: Counter[str] = field(default_factory=Counter)
    # By whether anyone won, and the reason given.
    endings: Counter[tuple[bool, str]] = field(default_factory=Counter)
    # How often each value came up.
    scores: Counter[int] = field(default_factory=Counter)
    winning_scores: Counter[int] = field(default_factory=Counter)
    margins: Counter[int] = field(default_factory=Counter)
    turns: Counter[int] = field(default_factory=Counter)
    moves: Counter[int] = field(default_factory=Counter)
    is_shared: Counter[bool] = field(default_factory=Counter)
    # By source of points. Each winner's are weighted by their share of the win.
    sources: Counter[str] = field(default_factory=Counter)
    winners_sources: Counter[str] = field(default_factory=Counter)
    # By checkpoint.
    leaders: Counter[float] = field(default_factory=Counter)
    leaders_wins: Counter[float] = field(default_factory=Counter)
    # By item. A taker is a player who took it at least once in a game.
    in_play: Counter[str] = field(default_factory=Counter)
    takers: Counter[tuple[int, str]] = field(default_factory=Counter)
    takers_sides: Counter[str] = field(default_factory=Counter)
    takers_wins: Counter[str] = field(default_factory=Counter)

    @property
    def games(self) -> int:
        return self.turns.total()

    def add(self, game: FinishedGame | FailedGame) -> None:
        if isinstance(game, FailedGame):
            self.failures.add(game)
            return
        shares = [win_share(game, seat) for seat in range(len(game.scores))]
        for seat, (bot, score, share) in enumerate(
            zip(game.bots, game.scores, shares, strict=True)
        ):
            self.wins[seat] += share
            self.sole_wins[seat] += share == WIN
            self.points[seat] += score
            self.bot_seats[bot] += 1
            self.bot_wins[bot] += share
            self.bot_points[bot] += score
            self.scores[score] += 1
            for source, points in game.review.sources[seat].items():
                self.sources[source] += points
                self.winners_sources[source] += points * share
        self.bot_sides.update(bot for bot, _ in set(zip(game.bots, game.sides, strict=True)))
        for side, team in game.teams.items():
            self.team_games[team] += 1
            self.team_seats[team] += game.sides.count(side)
            self.team_wins[team] += side_share(game, side)
        self.endings[bool(game.winners), game.reason] += 1
        self.is_shared[game.is_shared] += 1
        self.winning_scores[max(game.scores)] += 1
        self.margins[game.margin] += 1
        self.turns[game.turns] += 1
        self.moves[game.moves] += 1
        for part in CHECKPOINTS:
            if (leader := game.leader(part)) is not None:
                self.leaders[part] += 1
                self.leaders_wins[part] += side_share(game, leader)
        coverage = game.review.coverage
        self.coverage.merge(coverage)
        self.in_play.update(items_in_play(game))
        taken = [(seat, item) for seat, item in coverage.taken if seat < len(shares)]
        for seat, item in taken:
            self.takers[seat, item] += 1
            self.takers_wins[item] += shares[seat]
        self.takers_sides.update(item for _, item in {(game.sides[at], it) for at, it in taken})

    def merge(self, other: Self) -> None:
        for it in fields(self):
            own, theirs = getattr(self, it.name), getattr(other, it.name)
            if isinstance(own, Counter):
                own.update(theirs)
            else:
                own.merge(theirs)


def win_share(game: FinishedGame, seat: int) -> int:
    """Partners each have the whole of their side's share."""
    return round(WIN * game.returns[seat])


def side_share(game: FinishedGame, side: int) -> int:
    return max(win_share(game, seat) for seat, it in enumerate(game.sides) if it == side)


def items_in_play(game: FinishedGame) -> set[str]:
    coverage = game.review.coverage
    return {*coverage.seen, *(item for _, item in coverage.offered)}


def tally_games(playtest: Playtest, numbers: range) -> Tally:
    tally = Tally()
    for game in playtest.games(numbers):
        tally.add(game)
    return tally
