"""Typed access to one table of screen.toml."""

from collections.abc import Collection, Iterator
from typing import Any, TypeVar

from backline_rules.content.manifest import TYPE_WORDS
from backline_rules.content.toml_file import Key, TomlFile
from backline_rules.diagnostics import Excerpt, Mistake, Place, Problems, listed, suggest
from backline_rules.text import CONTROL_CHARACTERS

T = TypeVar("T")


class Section:
    def __init__(self, file: TomlFile, *path: Key) -> None:
        self._file = file
        self._path = path
        self._data: dict[str, Any] = file.value(*path)

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def holds_number(self, key: str) -> bool:
        return type(self._data.get(key)) is int

    def place(self, *keys: Key) -> Place:
        return self._file.place(*self._path, *keys)

    def value_place(self, key: str) -> Place:
        return self._file.value_place(*self._path, key)

    def refuse_unknown(self, known: Collection[str], what: str, problems: Problems) -> None:
        for key in self._data:
            if key not in known:
                hint = suggest(key, known) or f"; it can have {listed(known)}"
                problems.add(self.place(key), f'{what} has no "{key}"{hint}')

    def section(self, key: str) -> "Section":
        self.get(dict, key)
        return Section(self._file, *self._path, key)

    def get(self, wanted: type[T], key: str, default: T | None = None) -> T:
        if key not in self._data and default is not None:
            return default
        value = self._required(key)
        if type(value) is not wanted:
            raise Mistake(self.value_place(key), f"{key} needs {TYPE_WORDS[wanted]}")
        return value

    def count(self, key: str, most: int, default: int | None = None) -> int:
        number = self.get(int, key, default)
        if key in self._data and not 1 <= number <= most:
            raise Mistake(self.value_place(key), f"{key} is a number from 1 to {most}")
        return number

    def amount(self, key: str, least: float, most: float, default: float) -> float:
        number = self._data.get(key, default)
        if type(number) not in (int, float) or not least <= number <= most:
            raise Mistake(self.value_place(key), f"{key} is a number from {least} to {most}")
        return float(number)

    def excerpt(self, key: str) -> Excerpt:
        self.get(str, key)
        return self._checked(key)

    def excerpts(self, key: str, *, required: bool = False) -> list[Excerpt]:
        """A list of texts. One text may stand for a list of one."""
        if key not in self._data and not required:
            return []
        value = self._required(key)
        if isinstance(value, str):
            return [self._checked(key)]
        if not isinstance(value, list) or not all(isinstance(entry, str) for entry in value):
            raise Mistake(
                self.value_place(key), f"{key} needs text in quotes, or a [list] of texts"
            )
        if required and not value:
            raise Mistake(self.value_place(key), f"{key} cannot be empty")
        return [self._checked(key, index) for index in range(len(value))]

    def forms(self, key: str) -> list[list[Excerpt]]:
        """A list of texts, each of which may itself be a list of ways to say one thing."""
        value = self._required(key)
        if not (isinstance(value, list) and any(isinstance(entry, list) for entry in value)):
            return [[excerpt] for excerpt in self.excerpts(key, required=True)]
        entries = []
        for index, entry in enumerate(value):
            if isinstance(entry, str):
                entries.append([self._checked(key, index)])
            elif entry and isinstance(entry, list) and all(isinstance(it, str) for it in entry):
                entries.append([self._checked(key, index, at) for at in range(len(entry))])
            else:
                message = "a line needs text in quotes, or a [list] of texts, the longest first"
                raise Mistake(self._file.value_place(*self._path, key, index), message)
        return entries

    def _required(self, key: str) -> Any:
        if key not in self._data:
            raise Mistake(self.place(), f'"{key}" is missing')
        return self._data[key]

    def _checked(self, *keys: Key) -> Excerpt:
        excerpt = self._file.excerpt(*self._path, *keys)
        if "\n" in excerpt.text:
            raise Mistake(excerpt.place(), "this goes on one line; for several lines, use a [list]")
        if found := CONTROL_CHARACTERS.search(excerpt.text):
            message = f"text cannot hold the control character U+{ord(found[0]):04X}"
            raise Mistake(excerpt.place(*found.span()), message)
        return excerpt
