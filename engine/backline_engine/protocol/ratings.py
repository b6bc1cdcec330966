"""Ratings, leaderboards and profiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from backline_engine.game import Game
from backline_engine.outcomes import has_verdicts
from backline_engine.protocol.common import authors_of

PROVISIONAL_GAMES = 5
"""A rating that rests on fewer is marked."""
PROFILE_GAMES = 1000
"""A profile sums up no more than this many of a player's latest games."""


def why_unrated(game: Game, players: int) -> str:
    """Why no table of this game and size can be rated. Empty if one can."""
    if authors_of(game):
        return "A game or mod that a player has sent here cannot be rated."
    if game.opening:
        return "A game that begins from a scenario cannot be rated."
    if (players == 1 or game.program.is_cooperative) and not has_verdicts(game.program):
        return f"{game.name} for {players} has a score but no winner, so it cannot be rated."
    return ""


class RatingChange(NamedTuple):
    before: int
    after: int


@dataclass(frozen=True)
class Ranked:
    """A line of a leaderboard: a player, or the fixed mark of a level of bot."""

    name: str
    rating: int
    rank: int | None = None
    """None for a bot."""
    games: int = 0
    you: bool = False

    @property
    def is_provisional(self) -> bool:
        return self.rank is not None and self.games < PROVISIONAL_GAMES


@dataclass(frozen=True)
class Leaderboard:
    game: str
    game_name: str
    lines: Sequence[Ranked]
    """Best first: the leading players, the visitor, and the bots."""


@dataclass(frozen=True)
class GameTotals:
    game_name: str
    played: int
    won: int
    best_score: int | None
    """Under the standard rules: no mods, no forcing, and each option at its default."""
    rating: int | None
    rated_games: int


@dataclass(frozen=True)
class PastResult:
    code: str
    """Empty for a private table, unless the profile is the visitor's own."""
    game_name: str
    ended: float
    """The `time.time()`."""
    place: int
    out_of: int
    """How many players there were or, in a game of teams, how many teams."""
    score: int
    verdict: str
    others: Sequence[str]
    """The labels of the other seats."""
    change: RatingChange | None
    """None if the game was not rated."""
    is_tied: bool = False
    """Whether another side has the same place."""


@dataclass(frozen=True)
class HeadToHead:
    """How often a profile's player finished ahead of a rival, level, and behind."""

    name: str
    ahead: int
    level: int
    behind: int


@dataclass(frozen=True)
class Profile:
    name: str
    you: bool
    games: Sequence[GameTotals]
    """Most played first."""
    results: Sequence[PastResult]
    """The last few, latest first."""
    rivals: Sequence[HeadToHead]
    """The visitor, then those who were met most often."""


class Ratings(Protocol):
    """Either call may raise `Refused`."""

    async def leaderboard(self, game: str) -> Leaderboard: ...

    async def profile(self, name: str = "") -> Profile:
        """With no name, the visitor's own."""
