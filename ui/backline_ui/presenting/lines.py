"""Lines of styled text. It is only ever text: nothing here reads markup."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from backline_rules.text import CONTROL_CHARACTERS, SEAT_COLORS, Text


class Run(NamedTuple):
    text: str
    ink: str = ""
    bold: bool = False
    reverse: bool = False
    about: tuple[str, ...] = ()
    """The items that this stands for. It lights up when the highlighted move touches one."""


Line = tuple[Run, ...]
Prose = list[Line]
"""Lines that have yet to be wrapped."""
Part = Prose | Line | str

# Has no width of its own: `fit` stretches it, so that what follows ends at the right edge.
SPRING = Run("", ink="spring")

TILE_TAG = "tile:"

_text_of, _about = itemgetter(0), itemgetter(4)


@lru_cache(maxsize=4096)
def words(text: str, ink: str = "", *, bold: bool = False) -> Line:
    """`text` on one line, whatever it holds."""
    text = CONTROL_CHARACTERS.sub("", text.replace("\n", " ").replace("\t", " "))
    return (Run(text, ink, bold),) if text else ()


@lru_cache(maxsize=256)
def spaces(count: int) -> Line:
    return (Run(" " * count),) if count > 0 else ()


def styled(text: Text, names: Sequence[str]) -> Line:
    """The engine's text, with each seat under its name and in its colour."""
    line: list[Run] = []
    for said, color, seat in text:
        if seat is None:
            line += words(said, color)
        else:
            line += words(names[seat] if seat < len(names) else said, seat_ink(seat))
    return tuple(line)


def text(line: Line) -> str:
    return "".join(map(_text_of, line))


def join(lines: Iterable[Line], separator: Line) -> Line:
    """The lines that are not empty, with `separator` between them."""
    joined: list[Run] = []
    for line in lines:
        joined += separator + line if joined and line else line
    return tuple(joined)


@lru_cache(maxsize=2048)
def tinted(line: Line, ink: str) -> Line:
    """`line` with `ink` wherever it has no colour of its own."""
    return tuple(run if run.ink else Run(run.text, ink, *run[2:]) for run in line) if ink else line


def dimmed(line: Line) -> Line:
    return tuple([Run(run[0], "grey", False, *run[3:]) for run in line])


@lru_cache(maxsize=1024)
def emboldened(line: Line) -> Line:
    return tuple(run if run == SPRING else Run(*run[:2], True, *run[3:]) for run in line)


def tagged(line: Line, about: tuple[str, ...]) -> Line:
    return _tagged(line, about) if about else line


@lru_cache(maxsize=2048)
def _tagged(line: Line, about: tuple[str, ...]) -> Line:
    return tuple(run if run.about or run == SPRING else Run(*run[:4], about) for run in line)


def as_tile(lines: Sequence[Line], number: int) -> Sequence[Line]:
    """A die or a card, border and all, as one thing to point at. Copies differ by `number`."""
    if not any(run.about for line in lines for run in line):
        return lines
    tag = f"{TILE_TAG}{number}"
    return [tuple(Run(*run[:4], (*run.about, tag)) for run in line) for line in lines]


def move_tag(move_id: str) -> str:
    return f"move.{move_id}:"


def is_move_tag(tag: str) -> bool:
    return tag.startswith("move.") and tag.endswith(":")


def seat_tag(seat: int) -> str:
    return f"seat{seat}"


def both(first: str, second: str) -> str:
    """The tag of something that stands for two items together."""
    return f"{first}&{second}"


@lru_cache(maxsize=512)
def lit(line: Line, touches: frozenset[str]) -> Line:
    """`line` with whatever stands for one of `touches` in reverse video."""
    if touches.isdisjoint(chain.from_iterable(map(_about, line))):
        return line
    return tuple(
        run if touches.isdisjoint(run.about) else run._replace(reverse=True) for run in line
    )


def unsprung(line: Line) -> Line:
    """`line` for a place that has no right edge."""
    return tuple(Run("  ") if run == SPRING else run for run in line) if SPRING in line else line


def seat_names(seats: Iterable[int], names: Sequence[str]) -> Line:
    return join((words(names[seat], seat_ink(seat)) for seat in seats), words(", "))


def seat_ink(seat: int) -> str:
    """Stands for a seat's colour, which depends on the game."""
    return SEAT_COLORS[seat % len(SEAT_COLORS)]


def chopped(line: Line, room: int) -> list[Line]:
    """`line` without its colours, broken wherever it might be too wide."""
    whole = text(line)
    step = max(room if whole.isascii() else room // 2, 1)
    about = line[0].about if line else ()
    return [(Run(whole[at : at + step], about=about),) for at in range(0, len(whole), step)] or [()]


def muted(text: str) -> Line:
    return words(text, "grey")


def strong(text: str, ink: str = "") -> Line:
    return words(text, ink, bold=True)


def stacked(*parts: Part) -> Prose:
    prose: Prose = []
    for part in parts:
        if isinstance(part, str):
            prose += map(words, part.split("\n"))
        else:
            prose += part if isinstance(part, list) else [part]
    return prose


def paragraphs(*parts: Part) -> Prose:
    """The parts that are not empty, with a blank line between them."""
    return [line for part in parts if part for line in stacked("", part)][1:]


def section(title: str, *parts: Part) -> Prose:
    """Empty if every part is."""
    return stacked(strong(title, "cyan"), *filter(None, parts)) if any(parts) else []
