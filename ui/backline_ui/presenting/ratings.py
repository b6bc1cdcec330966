"""Ratings and profiles in words, for screens and plain play."""

from backline_engine.protocol import Visitor
from backline_engine.protocol.ratings import (
    PROVISIONAL_GAMES,
    GameTotals,
    PastResult,
    Ranked,
    RatingChange,
)
from backline_ui.presenting import describe

ABOUT_BOARD = (
    f"Everyone starts at 1000. A rating with ? rests on under {PROVISIONAL_GAMES} games."
    " The bots' marks are Backline's own, and never move."
)
NOBODY_RATED = "Nobody has a rating yet. Set Rated to yes when you open a table, even against bots."
COME_BACK = "The game is rated: if you don't come back, you are placed last."
LEAVING = "At a rated table this is resigning: you are placed last, and cannot come back."


async def terms_of_seat(visitor: Visitor, code: str) -> str:
    """What the visitor must know before `join` gives them a seat. Empty if there is nothing."""
    if authors := await visitor.authors_at(code):
        return describe.shared_with(authors)
    return describe.RATED * await visitor.is_rated_at(code)


def for_guest(visitor: Visitor) -> str:
    """Why a guest can only watch a rated table, and what to do about it."""
    how = "Connect with an SSH key to have one."
    if visitor.can_link:
        how = 'To use yours from SSH here, choose "Your name and account" in the lobby.'
    return f"This table is rated, so a seat needs an account. {how}"


def difference(change: RatingChange) -> str:
    return f"{change.after - change.before:+}"


def name_on_board(line: Ranked) -> str:
    return f"{line.name} bot" if line.rank is None else line.name


def is_provisional(totals: GameTotals) -> bool:
    return 0 < totals.rated_games < PROVISIONAL_GAMES


def how_it_went(result: PastResult) -> str:
    if result.verdict:
        return result.verdict
    if result.out_of == 1:
        return f"scored {result.score}"
    if result.is_tied:
        return "draw" if result.out_of == 2 else f"tied {describe.ordinal(result.place)}"
    return f"{describe.ordinal(result.place)} of {result.out_of}"
