"""The commands that may follow `ssh HOST`."""

import argparse
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn

from backline_engine.protocol import TableRequest
from backline_rules.diagnostics import suggest


class Manual(NamedTuple):
    usage: str
    purpose: str


COMMANDS = {
    "new": Manual(
        "new GAME [--players N] [--bots N] [--level LEVEL] [--option NAME=VALUE]..."
        " [--mod NAME]... [--force ITEM]... [--private] [--clock TIME] [--no-hints] [--rated]"
        " [--agree]",
        "Open a table; it starts once its seats are full. --players counts the bots too.",
    ),
    "join": Manual(
        "join CODE [--agree]", "Take a seat, or return to yours. A guest returns by ticket."
    ),
    "watch": Manual("watch CODE", "Watch a table."),
    "tables": Manual("tables [--json]", "List your tables."),
    "wait": Manual(
        "wait [CODE]", "Wait until it is your move, at any table or at that one. Print its code."
    ),
    "who": Manual("who [--json]", "List who is online, and where."),
    "ratings": Manual(
        "ratings GAME [--json]",
        "Print its leaderboard. Giving up a game that was opened with --rated is last place.",
    ),
    "plain": Manual(
        "plain [new ... | join CODE | watch CODE]",
        "Play by lines of text and numbered choices, as happens without a terminal.",
    ),
    "record": Manual("record CODE", "Print a finished game's record, for `backline replay`."),
    "link": Manual(
        "link [CODE]", "Get a one-time code; give it with another key to add that to your account."
    ),
    "uploads": Manual("uploads", "List the games and mods that you have sent here."),
    "withdraw": Manual("withdraw NAME", "Take one of them away. Its running tables play on."),
    "send": Manual("send", "Take a game or mod from `backline send FOLDER HOST`."),
    "fetch": Manual("fetch NAME", "Give its games and their notes to `backline fetch NAME HOST`."),
    "help": Manual("help", "Show this page."),
}
PLAYING = ("lobby", "new", "join", "watch")
"""These last until the player leaves. The others end once they have an answer."""


class UsageError(Exception):
    """The command cannot be understood."""


@dataclass(frozen=True)
class Command:
    name: str
    """One of `COMMANDS`, or "lobby". `plain` is no name, but marks the command after it."""
    plain: bool = False
    code: str = ""
    upload: str = ""
    game: str = ""
    agree: bool = False
    """Whether to sit down unasked, though the table is rated, or an author will get the game."""
    json: bool = False
    request: TableRequest | None = None
    options: Sequence[tuple[str, str]] = ()
    """The request's options as they were typed, which only their game can read."""


def parse_command(line: str, longest: int) -> Command:
    if len(line) > longest:
        raise UsageError(f"A command may have {longest} characters at most.")
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise UsageError(f"The command cannot be read: {str(error).lower()}.") from error
    if not words or words[0].lower() != "plain":
        return _parse_words(words)
    command = _parse_words(words[1:])
    # The other commands print plain lines anyway.
    return replace(command, plain=command.name in PLAYING)


def _parse_words(words: Sequence[str]) -> Command:
    if not words:
        return Command("lobby")
    name, arguments = words[0].lower(), words[1:]
    if name == "help" or "--help" in words or "-h" in words:
        return Command("help")
    parser = _Parser(name, add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS)
    match name:
        case "new":
            parser.add_argument("game", metavar="GAME")
            parser.add_argument("--players", type=_count)
            parser.add_argument("--bots", type=_count)
            parser.add_argument("--level", type=str.lower)
            parser.add_argument("--option", dest="options", type=_setting, action="append")
            parser.add_argument("--mod", dest="mods", action="append")
            parser.add_argument("--force", dest="forced", action="append")
            parser.add_argument("--private", action="store_true")
            parser.add_argument("--clock", type=_seconds)
            parser.add_argument("--no-hints", dest="hints", action="store_false")
            parser.add_argument("--rated", action="store_true")
            parser.add_argument("--agree", action="store_true")
            given = vars(parser.parse_args(arguments))
            options, agree = given.pop("options", ()), given.pop("agree", False)
            return Command(name, agree=agree, options=options, request=TableRequest(**given))
        case "join":
            parser.add_argument("code", metavar="CODE")
            parser.add_argument("--agree", action="store_true")
        case "withdraw" | "fetch":
            parser.add_argument("upload", metavar="NAME")
        case "send" | "uploads":
            pass
        case "watch" | "record":
            parser.add_argument("code", metavar="CODE")
        case "link" | "wait":
            parser.add_argument("code", metavar="CODE", nargs="?")
        case "ratings":
            parser.add_argument("game", metavar="GAME")
            parser.add_argument("--json", action="store_true")
        case "tables" | "who":
            parser.add_argument("--json", action="store_true")
        case _:
            others = [other for other in COMMANDS if other != name]
            hint = suggest(name, others) or f". The commands are {', '.join(others)}."
            raise UsageError(f'There is no command "{words[0]}" on this game server{hint}')
    return Command(name, **vars(parser.parse_args(arguments)))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{self.prog}: {message}\nUsage: {COMMANDS[self.prog].usage}")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f'"{text}" is not a count, such as 2')
    return int(text)


def _seconds(text: str) -> int:
    if not (found := re.fullmatch(r"(\d+)([smhd])", text.lower())):
        raise argparse.ArgumentTypeError(f'"{text}" is not a time, such as 90s, 5m, 12h or 3d')
    return int(found[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86_400}[found[2]]


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f'"{text}" is not in the form NAME=VALUE')
    return name, value
