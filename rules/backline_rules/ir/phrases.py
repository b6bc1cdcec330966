"""How a counter, procedure, formula or event is put into words on a card."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Blank(NamedTuple):
    name: str
    singular_and_plural: tuple[str, str] | None = None


PhraseParts = tuple[str | Blank, ...]


@dataclass(frozen=True)
class Phrase:
    long: PhraseParts
    short: PhraseParts

    def filled(self, values: Mapping[str, str], *, short: bool = False) -> str:
        return "".join(_filled(part, values) for part in (self.short if short else self.long))

    def renamed(self, names: Mapping[str, str]) -> "Phrase":
        long, short = (
            tuple(it if isinstance(it, str) else it._replace(name=names[it.name]) for it in wording)
            for wording in (self.long, self.short)
        )
        return Phrase(long, short)


def _filled(part: str | Blank, values: Mapping[str, str]) -> str:
    if isinstance(part, str):
        return part
    if part.singular_and_plural:
        return part.singular_and_plural[values[part.name] != "1"]
    return values[part.name]


def words_of(name: str) -> str:
    return name.replace("_", " ").strip() or name
