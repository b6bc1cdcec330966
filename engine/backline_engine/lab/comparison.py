"""Plays versions of a game on the same seeds, and measures each against the first, game by game."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from backline_engine.lab.items import item_names
from backline_engine.lab.playtest import FailedGame, FinishedGame, Playtest, without_numbers
from backline_engine.lab.report import problems, settings
from backline_engine.lab.statistics import Json, critical_for_mean, ratio, rounded, wilson_by_side
from backline_engine.lab.tally import WIN, Failures, items_in_play, side_share, win_share

FEWEST_PAIRS = 20
"""With fewer games than this, no difference is called real: the intervals are not yet sound."""
_GAMES_IN_A_ROW = 50
"""Of one version, as it takes a while to make the sandbox ready for another."""


class Version(NamedTuple):
    name: str
    playtest: Playtest
    changed: Sequence[str] = ()
    """The items that differ from the first version's, as `kind.id`."""


class _Measure(NamedTuple):
    section: str
    name: str
    unit: int = 1
    """What a game's whole number is divided by."""
    is_rate: bool = False


@dataclass
class Differences:
    """One version's games beside the first version's. Whole numbers, as in a Tally."""

    pairs: int = 0
    failures: Failures = field(default_factory=Failures)
    before: Counter[_Measure] = field(default_factory=Counter)
    after: Counter[_Measure] = field(default_factory=Counter)
    squares: Counter[_Measure] = field(default_factory=Counter)
    items: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(
        self, before: FinishedGame, after: FinishedGame, base: Playtest, version: Version
    ) -> None:
        self.pairs += 1
        changed, both = version.changed, (base, version.playtest)
        old, new = _measures(before, both, changed), _measures(after, both, changed)
        self.before.update(old)
        self.after.update(new)
        self.squares.update({it: (new[it] - old[it]) ** 2 for it in {*old, *new}})
        # A removed item can only have come into play before the change.
        in_play = {"before": items_in_play(before), "after": items_in_play(after)}
        for item in changed:
            for when, game in (("before", before), ("after", after)):
                takers = _takers(game, item)
                self.items[item, f"in play {when}"] += item in in_play[when]
                self.items[item, f"takers {when}"] += len(takers)
                self.items[item, f"sides {when}"] += game.count_sides(takers)
                self.items[item, f"wins {when}"] += sum(win_share(game, it) for it in takers)

    def merge(self, other: Self) -> None:
        self.pairs += other.pairs
        self.failures.merge(other.failures)
        self.before.update(other.before)
        self.after.update(other.after)
        self.squares.update(other.squares)
        self.items.update(other.items)


@dataclass
class Comparison:
    """Differences for each version, by its position. The first has only failures."""

    versions: list[Differences]

    def merge(self, other: Self) -> None:
        for own, theirs in zip(self.versions, other.versions, strict=True):
            own.merge(theirs)


def compare_games(versions: Sequence[Version], numbers: range) -> Comparison:
    found = [Differences() for _ in versions]
    base = versions[0].playtest
    for start in range(0, len(numbers), _GAMES_IN_A_ROW):
        some = numbers[start : start + _GAMES_IN_A_ROW]
        first = list(base.games(some))
        for at, (version, differences) in enumerate(zip(versions, found, strict=True)):
            games = version.playtest.games(some) if at else first
            for before, game in zip(first, games, strict=True):
                if isinstance(game, FailedGame):
                    differences.failures.add(game)
                elif at and isinstance(before, FinishedGame):
                    differences.add(before, game, base, version)
    return Comparison(found)


def _measures(
    game: FinishedGame, compared: Sequence[Playtest], changed: Sequence[str]
) -> Counter[_Measure]:
    """Both versions have the same measures, though a change may make rivals of partners."""
    players = len(game.scores)
    found = Counter[_Measure]()
    if not all(it.is_cooperative for it in compared):
        found.update(_between_rivals(game))
    if any(it.has_common_verdict for it in compared):
        found[_Measure("victory", "Win rate", 1, True)] = int(bool(game.winners))
    elif not game.winners:
        found[_Measure("game", "Nobody wins", 1, True)] = 1
    if game.reason:
        found[_Measure("endings", without_numbers(game.reason), 1, True)] = 1
    for seat in range(players):
        for source, points in game.review.sources[seat].items():
            found[_Measure("point_sources", source, players)] += points
    found[_Measure("game", "Mean score", players)] = sum(game.scores)
    found[_Measure("game", "Winning score")] = max(game.scores)
    found[_Measure("game", "Turns")] = game.turns
    for item in changed:
        taken = sum(game.review.coverage.taken[seat, item] for seat in range(players))
        found[_Measure("times_taken", item)] = taken
    return found


def _between_rivals(game: FinishedGame) -> Counter[_Measure]:
    found = Counter[_Measure]()
    for side, team in game.teams.items():
        found[_Measure("sides", team, WIN, True)] += side_share(game, side)
    for seat in range(len(game.scores)):
        found[_Measure("seats", f"Seat {seat + 1} wins", WIN, True)] = win_share(game, seat)
    found[_Measure("game", "Winning margin")] = game.margin
    found[_Measure("game", "Shared wins", 1, True)] = int(game.is_shared)
    return found


def _takers(game: FinishedGame, item: str) -> list[int]:
    return [seat for seat in range(len(game.scores)) if game.review.coverage.taken[seat, item]]


def comparison_report(versions: Sequence[Version], comparison: Comparison) -> Json:
    (base, *others), (base_found, *found) = versions, comparison.versions
    # Every figure is one more chance for noise to pass for a finding.
    comparisons = sum(len(it.squares) for it in found)
    return {
        **settings(base.playtest),
        "games": min(it.pairs for it in found),
        "failed": sum(it.failures.counts.total() for it in comparison.versions),
        "baseline": {"name": base.name, **problems(base_found.failures)},
        "versions": [
            _version(base, version, differences, comparisons)
            for version, differences in zip(others, found, strict=True)
        ],
    }


def _version(base: Version, version: Version, found: Differences, comparisons: int) -> Json:
    order = ("victory", "sides", "seats", "endings", "game", "point_sources", "times_taken")
    measures = sorted(
        found.squares,
        key=lambda it: (order.index(it.section), len(it.name) * (it.section == "seats"), it.name),
    )
    rows = [_difference(measure, found, comparisons) for measure in measures]
    names = item_names(base.playtest.game, version.playtest.game)
    return {
        "name": version.name,
        "games": found.pairs,
        **problems(found.failures),
        "identical": found.pairs > 0 and not any(found.squares.values()),
        "differs": any(row["beyond_noise"] for row in rows),
        "measures": rows,
        "changed_items": [
            {
                "id": item,
                "name": names[item],
                "before": _item(found, item, "before"),
                "after": _item(found, item, "after"),
            }
            for item in version.changed
        ],
    }


def _difference(measure: _Measure, found: Differences, comparisons: int) -> Json:
    pairs, unit = found.pairs, measure.unit
    total = found.after[measure] - found.before[measure]
    change, interval, beyond_noise = total / pairs / unit, None, False
    if pairs >= FEWEST_PAIRS:
        variance = (found.squares[measure] * pairs - total * total) / (pairs * (pairs - 1))
        error = math.sqrt(variance / pairs) / unit
        reach = critical_for_mean(pairs) * error
        interval = [rounded(change - reach), rounded(change + reach)]
        beyond_noise = abs(change) > critical_for_mean(pairs, comparisons) * error
    return {
        "section": measure.section,
        "name": measure.name,
        "is_rate": measure.is_rate,
        "before": ratio(found.before[measure] / unit, pairs),
        "after": ratio(found.after[measure] / unit, pairs),
        "change": rounded(change),
        "change_interval": interval,
        "beyond_noise": beyond_noise,
    }


def _item(found: Differences, item: str, when: str) -> Json:
    takers, wins = found.items[item, f"takers {when}"], found.items[item, f"wins {when}"] / WIN
    return {
        "in_play_rate": ratio(found.items[item, f"in play {when}"], found.pairs),
        "takers": takers,
        "takers_win_rate": ratio(wins, takers),
        "takers_win_interval": wilson_by_side(wins, takers, found.items[item, f"sides {when}"]),
    }
