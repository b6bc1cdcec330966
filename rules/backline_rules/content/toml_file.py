"""A parsed TOML file that can say where each of its keys and values is written."""

import re
from bisect import bisect_right
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import tomli

from backline_rules import limits
from backline_rules.content.toml_errors import about_size, about_syntax
from backline_rules.diagnostics import Excerpt, File, Mistake, Place, Problems
from backline_rules.words import NAME

Key = str | int

_TOKEN = re.compile(
    r'''(?P<skip>[ \t]+|\#[^\n]*)
      | """(?:[^"\\]|\\.|"(?!""))*"{3,5} | \'\'\'.*?\'{3,5} | "(?:[^"\\]|\\.)*" | '[^']*'
      | [^\s\[\]{},=.\#"']+ | .''',
    re.VERBOSE | re.DOTALL,
)
_ESCAPE_OR_CHARACTER = re.compile(
    r"(?P<joined>\\[ \t]*\n\s*)|\\u.{4}|\\U.{8}|\\x..|\\.|.", re.DOTALL
)
_HEADING = re.compile(r"^[ \t]*\[[^\n,=]*(?:#.*)?$", re.MULTILINE)
_VALUES = re.compile(r"[=#].*")
_MOST_RETRIED_BYTES = 3 * limits.FILE_BYTES


class _Written(NamedTuple):
    key: tuple[int, int]
    value: tuple[int, int]


def parse_toml(text: str) -> dict[str, Any]:
    """Raises TOMLDecodeError, or a plain ValueError for a value too large to use or to show."""
    try:
        data = tomli.loads(text)
        if _is_modest(data, limits.NESTING):
            return data
    except tomli.TOMLDecodeError:
        raise
    except (RecursionError, ValueError):
        pass
    raise ValueError(about_size(File("", "", text)).message)


class TomlFile:
    def __init__(self, file: File) -> None:
        self.file = file
        try:
            self.data = parse_toml(file.text)
        except tomli.TOMLDecodeError as error:
            raise about_syntax(error, file) from None
        except ValueError:
            raise about_size(file) from None

    def place(self, *keys: Key) -> Place:
        """Where the last of `keys` is written."""
        return Place(self.file, lambda: self._nearest(keys).key)

    def places(self, *keys: Key) -> list[Place]:
        """Each time that the last of `keys` is written, as a kind is in every heading."""
        spans = self._scanned.keys.get(keys, ())
        return [Place(self.file, lambda at=at: at) for at in spans]  # type: ignore[misc]

    def value_place(self, *keys: Key) -> Place:
        return Place(self.file, lambda: self._nearest(keys).value)

    def value(self, *keys: Key) -> Any:
        found: Any = self.data
        for key in keys:
            found = found[key]
        return found

    def excerpt(self, *keys: Key) -> Excerpt:
        """The string at `keys`, for reading as rules."""
        offsets = cache(lambda: _character_offsets(self.file.text, *self._nearest(keys).value))
        return Excerpt(
            self.value(*keys), self.file, lambda at: offsets()[min(at, len(offsets()) - 1)]
        )

    def _nearest(self, keys: tuple[Key, ...]) -> _Written:
        while keys and keys not in self._scanned.written:
            keys = keys[:-1]
        return self._scanned.written.get(keys, _Written((0, 0), (0, 0)))

    @cached_property
    def _scanned(self) -> "_Scanner":
        return _scan(self.file.text)


@lru_cache(maxsize=64)
def _scan(text: str) -> "_Scanner":
    """An editor has the same files read again after each key."""
    return _Scanner(text).scan()


def read_readable(file: File, problems: Problems, unread: set[str]) -> TomlFile:
    """The tables of `file` that can be read. The names in the others go in `unread`."""
    text = file.text
    for _ in range(_MOST_RETRIED_BYTES // (len(text) + 1)):
        try:
            return TomlFile(replace(file, text=text))
        except Mistake as mistake:
            problems.add(replace(mistake.place, file=file), mistake.message)
            at = mistake.place.find()[0]
        headings = [0, *(found.start() for found in _HEADING.finditer(text)), len(text) + 1]
        following = bisect_right(headings, at)
        start, end = headings[following - 1], headings[following]
        if not text[start:end].strip():
            break
        unread.update(NAME.findall(_VALUES.sub("", text[start:end])))
        # Blanks of the same length keep every later position right.
        text = text[:start] + re.sub(".", " ", text[start:end]) + text[end:]
    unread.update(NAME.findall(text))
    return TomlFile(replace(file, text=""))


def _is_modest(value: Any, depth: int) -> bool:
    if isinstance(value, dict | list):
        entries = value.values() if isinstance(value, dict) else value
        return depth > 0 and all(_is_modest(entry, depth - 1) for entry in entries)
    return type(value) is not int or value.bit_length() < 64


def _character_offsets(text: str, start: int, end: int) -> list[int]:
    """For a string written at `start`, where each character of its value is, then its end."""
    quotes = 3 if text.startswith(('"""', "'''"), start) else 1
    first = start + quotes + (quotes == 3 and text.startswith("\n", start + 3))
    last = end - quotes
    if text[start] == "'":
        return [*range(first, last + 1)]
    written = _ESCAPE_OR_CHARACTER.finditer(text, first, last)
    return [match.start() for match in written if not match["joined"]] + [last]


class _Scanner:
    """Walks text that tomli has already accepted, so it never meets a mistake."""

    def __init__(self, text: str) -> None:
        self._tokens = [match for match in _TOKEN.finditer(text + "\n") if not match["skip"]]
        self._at = 0
        self.written: dict[tuple[Key, ...], _Written] = {}
        self.keys: dict[tuple[Key, ...], list[tuple[int, int]]] = {}
        self._table_counts: dict[tuple[Key, ...], int] = {}

    def scan(self) -> "_Scanner":
        table: tuple[Key, ...] = ()
        while self._at < len(self._tokens):
            if self._take("["):
                table = self._header()
            elif not self._take("\n"):
                self._pair(table)
        self._tokens.clear()
        return self

    def _take(self, *symbols: str) -> bool:
        taken = self._tokens[self._at][0] in symbols
        self._at += taken
        return taken

    def _header(self) -> tuple[Key, ...]:
        repeated = self._take("[")
        path = self._key(())
        self._at += 1 + repeated
        if not repeated:
            return path
        self._table_counts[path] = count = self._table_counts.get(path, 0) + 1
        span = self._tokens[self._at - 3].span()
        self.written[*path, count - 1] = _Written(span, span)
        return (*path, count - 1)

    def _key(self, path: tuple[Key, ...]) -> tuple[Key, ...]:
        while True:
            token = self._tokens[self._at]
            self._at += 1
            name = tomli.loads(f"k = {token[0]}")["k"] if token[0][0] in "\"'" else token[0]
            path = (*path, name)
            self.written.setdefault(path, _Written(token.span(), token.span()))
            self.keys.setdefault(path, []).append(token.span())
            if not self._take("."):
                return path
            if path in self._table_counts:
                path = (*path, self._table_counts[path] - 1)

    def _pair(self, table: tuple[Key, ...]) -> None:
        path = self._key(table)
        self._take("=")
        self.written[path] = _Written(self.written[path].key, self._value(path))

    def _value(self, path: tuple[Key, ...]) -> tuple[int, int]:
        start = self._tokens[self._at].start()
        if self._take("["):
            index = 0
            while not self._take("]"):
                if not self._take(",", "\n"):
                    span = self._value((*path, index))
                    self.written[*path, index] = _Written(span, span)
                    index += 1
        elif self._take("{"):
            while not self._take("}"):
                if not self._take(",", "\n"):
                    self._pair(path)
        else:
            while self._tokens[self._at][0] not in (",", "]", "}", "\n"):
                self._at += 1
        return start, self._tokens[self._at - 1].end()
