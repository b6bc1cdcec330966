"""Mistakes in content, reported as a compiler would: where, what, and the line itself."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from heapq import nsmallest
from itertools import pairwise
from pathlib import Path

from rich.cells import cell_len

from backline_rules import limits
from backline_rules.text import CONTROL_CHARACTERS

_SHOWN_COLUMNS = 160
_LONGEST_WORD = 80
_MOST_SCORED = 100
_OVERLONG_WORD = re.compile(rf"(\S{{{_LONGEST_WORD}}})\S{{2,}}")


@dataclass(frozen=True)
class File:
    path: str
    """As its author would open it."""
    name: str
    """Within its game or mod. Players see this one: it says nothing of the host's disk."""
    text: str = ""
    layer: int = 0
    """0 in the game, then a number for each mod."""
    is_generated: bool = False
    """If so, nobody could shorten a text in it."""


@dataclass(frozen=True)
class Place:
    """A stretch of a file. Finding one in TOML takes a scan, so it is put off until needed."""

    file: File
    find: Callable[[], tuple[int, int]] = lambda: (0, 0)

    @property
    def line(self) -> int:
        return self.file.text.count("\n", 0, self.find()[0]) + 1

    @property
    def column(self) -> int:
        start = self.find()[0]
        return start - self.file.text.rfind("\n", 0, start)

    def __str__(self) -> str:
        return f"{self.file.name}:{self.line}"


@dataclass(frozen=True)
class Excerpt:
    """Text in the rules language: a whole file, or a string somewhere inside one."""

    text: str
    file: File
    offset_in_file: Callable[[int], int] = lambda offset: offset

    def place(self, start: int = 0, end: int | None = None) -> Place:
        stop = len(self.text) if end is None else end
        return Place(self.file, lambda: (self.offset_in_file(start), self.offset_in_file(stop)))

    def part(self, start: int, end: int) -> "Excerpt":
        return Excerpt(
            self.text[start:end], self.file, lambda offset: self.offset_in_file(start + offset)
        )


@dataclass(frozen=True)
class Diagnostic:
    path: str
    line: int
    """0 for a mistake in no one line, such as a missing folder."""
    column: int
    message: str
    source_line: str = ""
    length: int = 1

    @staticmethod
    def at(place: Place, message: str) -> "Diagnostic":
        start, end = place.find()
        line_start = start - place.column + 1
        source_line = place.file.text[line_start:].partition("\n")[0]
        message = _printable(_OVERLONG_WORD.sub(r"\1…", message)[: limits.TEXT_LENGTH])
        return Diagnostic(
            place.file.path, place.line, place.column, message, source_line, end - start
        )

    @property
    def headline(self) -> str:
        position = f":{self.line}:{self.column}" if self.line else ""
        return _printable(f"{self.path}{position}: {self.message}")

    def __str__(self) -> str:
        if not self.source_line.strip():
            return self.headline
        skipped = max(0, self.column - _SHOWN_COLUMNS // 2) * (self.column > _SHOWN_COLUMNS)
        source = _printable(self.source_line[skipped : skipped + _SHOWN_COLUMNS])
        start = self.column - 1 - skipped
        marks = "^" * max(1, cell_len(source[start : start + self.length]))
        return (
            f"{self.headline}\n{self.line:>5} | {source}\n"
            f"      | {' ' * cell_len(source[:start])}{marks}"
        )


def quoted_line(file: File, line: int) -> str:
    """A line of `file` as a Diagnostic shows it, for a message that has no column."""
    text = "".join(file.text.split("\n")[line - 1 : line])
    return f"{line:>5} | {_printable(text[:_SHOWN_COLUMNS])}"


def _printable(text: str) -> str:
    return CONTROL_CHARACTERS.sub("?", text.replace("\t", " ").replace("\n", " "))


class ContentError(Exception):
    """A game or mod that cannot be loaded. `diagnostics` holds every mistake that was found."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    @staticmethod
    def about(path: Path, message: str) -> "ContentError":
        """For a mistake in a whole file or folder."""
        return ContentError([Diagnostic(str(path), 0, 0, message)])

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))

    @property
    def summary(self) -> str:
        more = len(self.diagnostics) - 1
        return self.diagnostics[0].headline + (f" (and {more} more)" if more else "")


class Mistake(Exception):
    """Abandons the statement or value being checked, so that checking goes on with the next."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(message)
        self.place = place
        self.message = message


class AlreadyReported(Exception):
    """Abandons something that depends on an earlier mistake, without a second message."""


class Problems:
    """Collects the mistakes of one load."""

    def __init__(self) -> None:
        self._found: dict[Diagnostic, None] = {}
        self._first: set[Diagnostic] = set()
        self.shared_names: set[str] = set()
        """The names beginning with _ that both the game and a mod declare."""

    def __len__(self) -> int:
        return len(self._found)

    def add(self, place: Place, message: str) -> None:
        """Raises ContentError once there are more mistakes than anyone would read."""
        diagnostic = Diagnostic.at(place, message)
        if len(self._found) == limits.MISTAKES and diagnostic not in self._found:
            message = f"there are more mistakes; these are the first {limits.MISTAKES}"
            raise ContentError([*self._in_order(), Diagnostic(place.file.path, 0, 0, message)])
        self._found[diagnostic] = None

    def put_first(self) -> None:
        """Lists the mistakes found so far ahead of later ones, which they may have caused."""
        self._first = set(self._found)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            self.add(mistake.place, mistake.message)
        except AlreadyReported:
            pass

    def raise_if_any(self) -> None:
        if self._found:
            raise ContentError(self._in_order())

    def _in_order(self) -> list[Diagnostic]:
        return sorted(
            self._found, key=lambda it: (it not in self._first, it.path, it.line, it.column)
        )


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown `word`: a near miss among `known`, or nothing."""
    if len(word) > _LONGEST_WORD:
        return ""
    by_folded = {name.casefold(): name for name in known if len(name) <= 2 * _LONGEST_WORD}
    folded = word.casefold()
    # In a short word, two swapped letters spoil the score, yet are the likeliest slip.
    swaps = (folded[:at] + folded[at : at + 2][::-1] + folded[at + 2 :] for at in range(len(word)))
    close = [swap for swap in swaps if swap in by_folded]
    close = close or get_close_matches(folded, _likeliest(folded, by_folded), n=1, cutoff=0.7)
    return f'; did you mean "{by_folded[close[0]]}"?' if close else ""


def _likeliest(word: str, names: Iterable[str]) -> list[str]:
    """Scoring a name properly is slow, so most are first ruled out by their pairs of letters."""
    pairs = set(pairwise(word))
    return nsmallest(
        _MOST_SCORED, names, key=lambda name: len(pairs.symmetric_difference(pairwise(name)))
    )


def about_odd_character(character: str) -> str:
    """What to say of a character that word processors put in, or that cannot be seen."""
    if character and character in "“”„‘’":
        return 'use straight quotes (") in place of curly ones'
    if character and character in "−–—":
        return "use a plain hyphen (-) in place of this dash"
    if character.isprintable() or character in "\t\n":
        return ""
    name = unicodedata.name(character, "control character").lower()
    remedy = "type an ordinary space in its place" if character.isspace() else "delete it"
    return f"there is an invisible {name} (U+{ord(character):04X}) here; {remedy}"


def listed(words: Iterable[object], conjunction: str = "or") -> str:
    *most, last = [str(word) for word in words] or ["nothing"]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def counted(count: int, word: str) -> str:
    return f"{count or 'no'} {word}{'s' * (count != 1)}"
