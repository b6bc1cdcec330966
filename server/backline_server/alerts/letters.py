"""The words of an alert, and of the message that carries a code."""

from typing import NamedTuple

from backline_server.store.alerts import CODE_SECONDS, Turn
from backline_server.user_text import short_title

# ntfy takes a message of over 4,096 bytes for a file.
_MOST_NAMES = 12
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


class Letter(NamedTuple):
    subject: str
    """It becomes a header, so it holds nothing that a player or a game's author wrote."""
    text: str
    id: str
    """The same at each try, so that a mail reader can drop a second copy."""


def turn_letter(turn: Turn, ssh_command: str, web_url: str) -> Letter:
    listing, code = turn.listing, turn.listing.code
    others = [label for seat, label in enumerate(listing.labels) if seat != turn.seat]
    names = ", ".join([*others[:_MOST_NAMES], *["others"] * (len(others) > _MOST_NAMES)])
    game = short_title(listing.game_name)
    lines = [
        f"It is your move in {game}, at table {code}{names and f' with {names}'}.",
        "There is no clock." if turn.left is None else f"You have {_roughly(turn.left)} left.",
        "",
        f"To play: {ssh_command} join {code}",
        *([f"Or, in a browser that you have linked: {web_url}#{code}"] if web_url else []),
        "",
        "To stop these alerts, choose Settings in the lobby, then Turn alerts."
        " In plain play, type alerts in the lobby.",
    ]
    letter_id = f"{code}.{turn.seat}.{listing.turn_began}.{listing.changed:.0f}"
    return Letter(f"Backline: your move at table {code}", "\n".join(lines), letter_id)


def code_letter(code: str, letter_id: str, ssh_command: str) -> Letter:
    """It may reach a stranger, so it has not even the player's name."""
    text = (
        f"Your code is {code}. It works for {_roughly(CODE_SECONDS)}.\n\n"
        f"Somebody on the Backline game server ({ssh_command}) asked to be told here when it is"
        " their move. If that was not you, do nothing: no alerts come without the code."
    )
    return Letter("Backline: your code for turn alerts", text, letter_id)


def _roughly(seconds: float) -> str:
    """Rounded down, so that it never promises time that is not there."""
    for unit, size in _UNITS:
        if seconds >= 2 * size:
            return f"{int(seconds // size)} {unit}s"
    return "under 2 minutes"
