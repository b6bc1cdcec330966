"""What `backline simulate` reports, as JSON data."""

from collections import Counter

from backline_engine.lab.items import NEVER_OFFERED, NEVER_TAKEN, choice_rows, item_rows
from backline_engine.lab.playtest import Playtest, without_numbers
from backline_engine.lab.statistics import Json, distribution, ratio, wilson, wilson_by_side
from backline_engine.lab.tally import CHECKPOINTS, WIN, Failures, Tally


def report(playtest: Playtest, tally: Tally) -> Json:
    game, games, players = playtest.game, tally.games, len(playtest.bots)
    items = item_rows(game, tally, players)
    won = sum(times for (is_won, _), times in tally.endings.items() if is_won)
    return {
        **settings(playtest),
        "games": games,
        **problems(tally.failures),
        "cooperative": playtest.is_cooperative,
        "victory": _rate(won, games) if playtest.has_common_verdict else None,
        "sides": [] if playtest.is_cooperative else _sides(tally),
        "endings": _endings(tally),
        "even_share": _even_share(tally),
        "seats": [_seat(playtest, tally, seat) for seat in range(players)],
        "shared_win_rate": ratio(tally.is_shared[True], games),
        "no_winner_rate": ratio(games - won, games),
        "bots": [
            _bot(tally, bot) for bot in dict.fromkeys([*playtest.bots, *sorted(tally.bot_seats)])
        ],
        "scores": distribution(tally.scores),
        "winning_scores": distribution(tally.winning_scores),
        "margins": distribution(tally.margins),
        "turns": distribution(tally.turns),
        "moves": distribution(tally.moves),
        "point_sources": _point_sources(tally, players),
        "early_leader": [_early_leader(tally, part) for part in CHECKPOINTS],
        "items": items,
        "counted_at": choice_rows(game),
        "never_chosen": [it["id"] for it in items if {NEVER_OFFERED, NEVER_TAKEN} & {*it["flags"]}],
        "never_reached": _never_reached(playtest, tally),
    }


def settings(playtest: Playtest) -> Json:
    game, players = playtest.game, len(playtest.bots)
    return {
        "game": game.id,
        "name": game.name,
        "mods": [mod.name for mod in game.sources[1:]],
        "players": players,
        "options": game.manifest.settle(players, playtest.options),
        "seating": list(playtest.bots),
        "rotated": playtest.rotate,
        "forced": list(playtest.force),
        "seed": playtest.seed,
    }


def problems(failures: Failures) -> Json:
    commonest = sorted(failures.counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return {
        "failed": failures.counts.total(),
        "problems": [{"message": message, "games": count} for message, count in commonest],
    }


def _seat(playtest: Playtest, tally: Tally, seat: int) -> Json:
    games, players = tally.games, len(playtest.bots)
    # With two seats, one's gain is the other's loss: that is one comparison.
    comparisons = players if players > 2 else 1
    return {
        "seat": seat,
        "bot": None if playtest.rotate else playtest.bots[seat],
        **_wins(tally.wins[seat], games, games, _even_share(tally), comparisons),
        "sole_win_rate": ratio(tally.sole_wins[seat], games),
        "mean_score": ratio(tally.points[seat], games),
    }


def _bot(tally: Tally, bot: str) -> Json:
    seats, sides, bots = tally.bot_seats[bot], tally.bot_sides[bot], len(tally.bot_seats)
    return {
        "bot": bot,
        **_wins(tally.bot_wins[bot], seats, sides, _even_share(tally), bots if bots > 2 else 1),
        "mean_score": ratio(tally.bot_points[bot], seats),
    }


def _sides(tally: Tally) -> list[Json]:
    teams = len(tally.team_games)
    even = ratio(tally.team_wins.total() / WIN, tally.team_games.total())
    return [
        {
            "name": team,
            "games": games,
            "mean_players": ratio(tally.team_seats[team], games),
            "even_share": even,
            **_wins(tally.team_wins[team], games, games, even, teams if teams > 2 else 1),
        }
        for team, games in sorted(tally.team_games.items())
    ]


def _endings(tally: Tally) -> list[Json]:
    """Empty for a game that never says why it ended."""
    if not any(reason for _, reason in tally.endings):
        return []
    alike: dict[tuple[bool, str], Counter[str]] = {}
    for (is_won, reason), games in sorted(tally.endings.items()):
        alike.setdefault((is_won, without_numbers(reason)), Counter())[reason] = games
    rows: list[Json] = [
        {
            "name": outline if len(reasons) > 1 else next(iter(reasons)),
            "won": is_won,
            "games": reasons.total(),
            "rate": ratio(reasons.total(), tally.games),
            "rate_interval": wilson(reasons.total(), tally.games),
        }
        for (is_won, outline), reasons in alike.items()
    ]
    return sorted(rows, key=lambda it: -it["games"])


def _early_leader(tally: Tally, part: float) -> Json:
    games, wins = tally.leaders[part], tally.leaders_wins[part]
    return {"after": part, "games": games, **_wins(wins, games, games, _even_share(tally), 1)}


def _even_share(tally: Tally) -> float:
    """What each seat would win if all did equally well. Partners both win, and all may lose."""
    return ratio(tally.wins.total() / WIN, tally.scores.total())


def _rate(wins: int, games: int) -> Json:
    return {"win_rate": ratio(wins, games), "win_interval": wilson(wins, games)}


def _wins(wins: int, seats: int, sides: int, even: float, comparisons: int) -> Json:
    low, high = wilson_by_side(wins / WIN, seats, sides, comparisons)
    return {
        "win_rate": ratio(wins / WIN, seats),
        "win_interval": wilson_by_side(wins / WIN, seats, sides),
        "beyond_noise": not low <= even <= high,
    }


def _point_sources(tally: Tally, players: int) -> list[Json]:
    total = tally.points.total()
    return [
        {
            "source": source,
            "mean": ratio(points, tally.games * players),
            "winners_mean": ratio(tally.winners_sources[source] / WIN, tally.wins.total() / WIN),
            "share": ratio(points, total) if total > 0 else None,
        }
        for source, points in sorted(tally.sources.items(), key=lambda pair: (-pair[1], pair[0]))
    ]


def _never_reached(playtest: Playtest, tally: Tally) -> list[Json]:
    """The game's own rules come before the effects on its items, of which there can be hundreds."""
    unreached = tally.coverage.unreached(playtest.game.program)
    unreached.sort(key=lambda it: it.place.file.name.endswith(".toml"))
    lines = dict.fromkeys((str(it.place), it.what) for it in unreached)
    return [{"place": place, "what": what} for place, what in lines]
