"""What `backline simulate` reports, as JSON data."""

from backline_engine.lab.items import NEVER_OFFERED, NEVER_TAKEN, choice_rows, item_rows
from backline_engine.lab.playtest import Playtest
from backline_engine.lab.statistics import Json, distribution, ratio, wilson
from backline_engine.lab.tally import CHECKPOINTS, WIN, Failures, Tally


def report(playtest: Playtest, tally: Tally) -> Json:
    game, games, players = playtest.game, tally.games, len(playtest.bots)
    items = item_rows(game, tally, players)
    return {
        **settings(playtest),
        "games": games,
        **problems(tally.failures),
        "seats": [_seat(playtest, tally, seat) for seat in range(players)],
        "shared_win_rate": ratio(games - tally.sole_wins.total(), games),
        "bots": [_bot(tally, bot, players) for bot in dict.fromkeys(playtest.bots)],
        "scores": distribution(tally.scores),
        "winning_scores": distribution(tally.winning_scores),
        "margins": distribution(tally.margins),
        "turns": distribution(tally.turns),
        "moves": distribution(tally.moves),
        "point_sources": _point_sources(tally, players),
        "early_leader": [_early_leader(tally, part, players) for part in CHECKPOINTS],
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
        **_wins(tally.wins[seat], games, players, comparisons),
        "sole_win_rate": ratio(tally.sole_wins[seat], games),
        "mean_score": ratio(tally.points[seat], games),
    }


def _bot(tally: Tally, bot: str, players: int) -> Json:
    seats, bots = tally.bot_seats[bot], len(tally.bot_seats)
    return {
        "bot": bot,
        **_wins(tally.bot_wins[bot], seats, players, bots if bots > 2 else 1),
        "mean_score": ratio(tally.bot_points[bot], seats),
    }


def _early_leader(tally: Tally, part: float, players: int) -> Json:
    games = tally.leaders[part]
    return {"after": part, "games": games, **_wins(tally.leaders_wins[part], games, players, 1)}


def _wins(wins: int, games: int, players: int, comparisons: int) -> Json:
    low, high = wilson(wins / WIN, games, comparisons)
    return {
        "win_rate": ratio(wins / WIN, games),
        "win_interval": wilson(wins / WIN, games),
        "beyond_noise": players > 1 and not low <= 1 / players <= high,
    }


def _point_sources(tally: Tally, players: int) -> list[Json]:
    total = tally.points.total()
    return [
        {
            "source": source,
            "mean": ratio(points, tally.games * players),
            "winners_mean": ratio(tally.winners_sources[source] / WIN, tally.games),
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
