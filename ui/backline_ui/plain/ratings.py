"""Leaderboards and profiles, in sentences."""

from backline_engine.protocol import Visitor, authors_of
from backline_engine.protocol.ratings import GameTotals, Leaderboard, PastResult, Profile, Ranked
from backline_ui.plain.dialogue import Dialogue
from backline_ui.presenting import ratings
from backline_ui.presenting.describe import ago, counted


async def ask(visitor: Visitor, dialogue: Dialogue) -> None:
    games = [game for game in visitor.games if not authors_of(game)]
    choices = ["Your profile", "Another player's profile"]
    choices += [f"Leaderboard of {game.name}" for game in games]
    match await dialogue.choose("Ratings and profiles", choices):
        case 0:
            await dialogue.say(*profile_lines(await visitor.ratings.profile()))
        case 1:
            if name := await dialogue.ask("Type their name, or nothing to go back:"):
                await dialogue.say(*profile_lines(await visitor.ratings.profile(name)))
        case int(chosen):
            board = await visitor.ratings.leaderboard(games[chosen - 2].id)
            await dialogue.say(*leaderboard_lines(board))


def leaderboard_lines(board: Leaderboard) -> list[str]:
    empty = [] if any(it.rank for it in board.lines) else [ratings.NOBODY_RATED]
    marks = "The bots' marks are Backline's own, and never move."
    return [f"Leaderboard of {board.game_name}", *map(_ranked, board.lines), *empty, marks]


def profile_lines(profile: Profile) -> list[str]:
    if not profile.games:
        return [f"Profile of {profile.name}: no finished game yet."]
    return [
        f"Profile of {profile.name}",
        *map(_totals, profile.games),
        *(
            f"Against {it.name}: {it.ahead} ahead, {it.level} level, {it.behind} behind."
            for it in profile.rivals
        ),
        *map(_result, profile.results),
    ]


def _ranked(line: Ranked) -> str:
    if line.rank is None:
        return f"Mark of the {ratings.name_on_board(line)}: {line.rating}."
    rating = f"{line.rating}{', provisional' * line.is_provisional}"
    name = line.name + " (you)" * line.you
    return f"Rank {line.rank}: {name}, {rating}, after {counted(line.games, 'game')}."


def _totals(totals: GameTotals) -> str:
    rating = "not rated" if totals.rating is None else f"rating {totals.rating}"
    rating += ", provisional" * ratings.is_provisional(totals)
    best = "" if totals.best_score is None else f", best score {totals.best_score}"
    return f"{totals.game_name}: {rating}, won {totals.won} of {totals.played}{best}."


def _result(result: PastResult) -> str:
    facts = (
        ratings.how_it_went(result),
        f"with {' and '.join(result.others)}" if result.others else "",
        f"rating {ratings.difference(result.change)}" if result.change else "not rated",
        f"at table {result.code}" if result.code else "at a private table",
    )
    return f"Result in {result.game_name}, {ago(result.ended)}: {', '.join(filter(None, facts))}."
