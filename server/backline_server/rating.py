"""What a finished game does to its players' ratings, by OpenSkill's Plackett-Luce model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from openskill.models import PlackettLuce

POINTS_PER_MU = 40
# Our own figures: docs/measurements.md works them out. Stored ratings were earned against them.
BOT_MARKS = {"random": 200, "easy": 1000, "medium": 1250, "hard": 1600}
GAME_MARK = 1050
"""Of the game itself, where all win or lose together."""

_MODEL = PlackettLuce()


class Skill(NamedTuple):
    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma


@dataclass(frozen=True)
class Result:
    """All that rating needs of a finished table."""

    game: str
    people: Mapping[int, str]
    """Each account, by its seat."""
    levels: Sequence[str]
    """For each seat, its bot's. Empty for a person."""
    places: Mapping[int, int]
    sides: Sequence[int]
    """For each seat, the first seat of its team."""
    resigned: Collection[int]
    verdict: str


def points(mu: float) -> int:
    return round(mu * POINTS_PER_MU)


def skills_after(result: Result, before: Mapping[int, Skill]) -> dict[int, Skill]:
    """Both are by seat, for the seats of people."""

    def skill(seat: int) -> Skill:
        return before[seat] if seat in before else _fixed(BOT_MARKS[result.levels[seat]])

    sides = _sides(result)
    if len(sides) < 2:
        return dict(before)
    size = max(len(seats) for _, seats in sides)
    teams = []
    for _, seats in sides:
        team = [*map(skill, seats)] or [_fixed(GAME_MARK)]
        # The model adds a team up, so two wolves would stand no chance against five villagers.
        team += [Skill(fmean(it.mu for it in team), 0)] * (size - len(team))
        teams.append([_MODEL.rating(*it) for it in team])
    rated = _MODEL.rate(teams, ranks=[place for place, _ in sides])
    after = {
        seat: Skill(rating.mu, rating.sigma)
        for (_, seats), team in zip(sides, rated, strict=True)
        for seat, rating in zip(seats, team, strict=False)
        if seat in before
    }
    for seat in before.keys() & result.resigned:
        # Or it could pay to resign, and tie with a stronger player who had done so.
        after[seat] = after[seat]._replace(mu=min(after[seat].mu, before[seat].mu))
    return after


def _fixed(mark: int) -> Skill:
    return Skill(mark / POINTS_PER_MU, 0)


def _sides(result: Result) -> list[tuple[int, list[int]]]:
    """Each side's place and seats. The game itself is a side with no seats."""
    stayed = [seat for seat in sorted(result.places) if seat not in result.resigned]
    if result.verdict:
        won = result.verdict == "victory"
        sides = [(2 if won else 1, []), *([(1 if won else 2, stayed)] if stayed else [])]
    else:
        teams: dict[tuple[int, int], list[int]] = {}
        for seat in stayed:
            teams.setdefault((result.places[seat], result.sides[seat]), []).append(seat)
        sides = [(place, seats) for (place, _), seats in teams.items()]
    last = 1 + max((place for place, _ in sides), default=0)
    return sides + [(last, [seat]) for seat in sorted(result.resigned)]
