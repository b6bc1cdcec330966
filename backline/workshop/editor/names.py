"""Where each name is declared and used, as the checker reports it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from backline_rules.checking.scope import Observer, Scope, Symbols
from backline_rules.content.file_names import SCREEN_FILE
from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import Excerpt, File, Mistake, Place
from backline_rules.ir.expressions import Const, Local
from backline_rules.ir.program import OUTSIDE_NAMES
from backline_rules.ir.types import Kind
from backline_rules.screen.panels import KEYS_BY_KIND
from backline_rules.syntax.nodes import Node, parts_of
from backline_rules.syntax.templates import Insert, split_template
from backline_rules.words import NAME

ON_SCREEN = "local on the screen"
"""A panel uses the loop names of whichever panels are around it, so those alike count as one."""
_UNINDENTED = re.compile(r"^\S", re.MULTILINE)


class Symbol(NamedTuple):
    family: str
    name: str


class Span(NamedTuple):
    path: str
    start: int
    end: int


class Mention(NamedTuple):
    symbol: Symbol
    where: Place | Node
    """A node's place is worked out only when needed, as there are thousands."""
    declares: bool = False
    local: Local | None = None

    @property
    def place(self) -> Place:
        return self.where if isinstance(self.where, Place) else self.where.place

    @property
    def file(self) -> File:
        return self.where.file if isinstance(self.where, Place) else self.where.excerpt.file


class Names(Observer):
    def __init__(self) -> None:
        self.symbols: Symbols | None = None
        """None if the checker stopped before it came to the rules."""
        self.excerpts: list[tuple[Excerpt, bool]] = []
        """Each string that is read as rules, and whether it is a template."""
        self.mentions: list[Mention] = []
        self.tomls: list[TomlFile] = []
        self._nodes: list[Node] = []
        self._screen: TomlFile | None = None
        self._bound: dict[tuple[Local, str], str] = {}
        """The family of each local name, which it shares with no other."""
        self._shared: dict[Node, str] = {}
        """The families of the parameters that are declared in the rules and used in TOML."""
        self._phrases: dict[Node, Node] = {}
        self._by_path: dict[str, list[tuple[Span, Mention]]] = {}

    def began(
        self, symbols: Symbols, nodes: list[Node], items: list[TomlFile], screen: TomlFile | None
    ) -> None:
        self.symbols, self._nodes, self.tomls, self._screen = symbols, nodes, items, screen
        self.mentions, self.excerpts = [], []
        for node in nodes:
            if node.kind in ("procedure", "formula", "event"):
                parameters, phrase = node.parts[1:3] if node.kind == "event" else node.parts[2:4]
                for parameter in parts_of(parameters) if phrase else ():
                    self._phrases[parameter.parts[0]] = phrase
            elif node.kind in ("moment", "kind", "piece", "grid", "map", "link"):
                family = ON_SCREEN if node.kind == "moment" else f"local of {node.parts[0].source}"
                self._shared |= {it.parts[0]: family for it in _within(node, "parameter")}

    def named(self, family: str, name: str, place: Place, *, declares: bool = False) -> None:
        self._add(Mention(Symbol(family, name), place, declares))

    def used(self, family: str, name: Node) -> None:
        self._add(Mention(Symbol(family, name.source), name))

    def local(self, name: Node, local: Local, scope: Scope, *, declares: bool = False) -> None:
        word = name.source
        if local in OUTSIDE_NAMES:
            family = "value"
        elif name.excerpt.file.name.endswith(f"/{SCREEN_FILE}"):
            family = ON_SCREEN
        elif declares:
            family = self._bound[local, word] = self._shared.get(
                name, f"local {len(self.mentions)}"
            )
        else:
            family = self._bound.get((local, word), f"local of {scope.this and scope.this.type}")
        self._add(Mention(Symbol(family, word), name, declares, local))
        for blank in _blanks(self._phrases[name]) if name in self._phrases else ():
            if blank.text.strip() == word:
                self._add(Mention(Symbol(family, word), blank.place(), False, local))

    def read(self, excerpt: Excerpt, *, is_template: bool = False) -> None:
        self.excerpts.append((excerpt, is_template))

    def _add(self, mention: Mention) -> None:
        if not mention.file.is_generated:
            self.mentions.append(mention)

    def finish(self) -> None:
        """Adds the names that the checker takes as plain data: TOML's keys, and moves' ids."""
        if not (symbols := self.symbols):
            return
        for toml in self.tomls:
            self._add_items(toml, symbols)
        if self._screen:
            self._add_screen(self._screen)
        entries = {it.symbol.name for it in self.mentions if it.symbol.family == "move"}
        for node in self._nodes:
            if node.kind == "scenario":
                self._add_scenario(node, entries, symbols)
            elif node.kind in ("kind", "piece", "map"):
                for name in parts_of(node.parts[1]):
                    self.named("value", name.source, name.place, declares=True)
        # `goblin_2` is renamed with `goblin`, and has no declaration of its own.
        sorts = {
            Symbol("value", copy): Symbol("value", sort)
            for kind in symbols.program.kinds.values()
            for copy, sort in zip(kind.ids, kind.written_ids, strict=True)
            if copy != sort
        }
        self.mentions = [
            it._replace(symbol=sorts[it.symbol]) if it.symbol in sorts else it
            for it in self.mentions
        ]

    def _add_items(self, toml: TomlFile, symbols: Symbols) -> None:
        for kind in (it for it in symbols.program.kinds.values() if it.name in toml.data):
            for place in toml.places(kind.name):
                self.named("kind", kind.name, place)
            for item, fields in _tables(toml.data[kind.name]):
                for place in toml.places(kind.name, item):
                    self.named("value", item, place, declares=True)
                for name in (it for it in fields if it in kind.fields):
                    for place in toml.places(kind.name, item, name):
                        self.named(f"field of {kind}", name, place)
        for name, option in _tables(toml.data.get("option")):
            written = {"default": [option.get("default")], "values": option.get("values")}
            for key, values in written.items():
                for value in values if isinstance(values, list) else ():
                    if isinstance(value, str):
                        self.named("value", value, toml.value_place("option", name, key))

    def _add_screen(self, toml: TomlFile) -> None:
        for kind in KEYS_BY_KIND:
            for name, _ in _tables(toml.data.get(kind)):
                for place in toml.places(kind, name):
                    self.named("panel", name, place, declares=True)
        for name, moment in _tables(toml.data.get("moment")):
            self.named("moment", name, toml.place("moment", name))
            if isinstance(over := moment.get("over"), str):
                self.named("panel", over, toml.value_place("moment", name, "over"))

    def _add_scenario(self, node: Node, entries: set[str], symbols: Symbols) -> None:
        for setting in parts_of(node.parts[2]):
            name, value = setting.parts
            self.used("value", name)
            if value.kind in ("name", "template"):
                self.named("value", value.source.strip("\"'"), value.place)
        for step in node.parts[3:]:
            if step.kind not in ("play", "offers", "refuses"):
                continue
            for move in step.parts[:1] if step.kind == "refuses" else step.parts[:-1]:
                text = move.quoted
                for word in NAME.finditer(text.text):
                    is_entry = word.start() == 0 and word[0] in entries
                    if is_entry:
                        self.named("move", word[0], text.place(*word.span()))
                    # With no colon, a word that is both could be either.
                    if is_item(symbols.values.get(word[0])) and not (is_entry and ":" in text.text):
                        self.named("value", word[0], text.place(*word.span()))

    def in_file(self, path: str) -> list[tuple[Span, Mention]]:
        if path not in self._by_path:
            self._by_path[path] = [
                (span, it) for it in self.mentions if it.file.path == path for span in spans_of(it)
            ]
        return self._by_path[path]

    def at(self, file: File, offset: int) -> tuple[Span, list[Mention]] | None:
        """The name there, and all that it means. In `every gig where …`, it means two things."""
        found = [it for it in self.in_file(file.path) if it[0].start <= offset <= it[0].end]
        if found:
            return found[0][0], sorted((it for _, it in found), key=lambda it: bool(it.local))
        return self._guessed(file, offset)

    def _guessed(self, file: File, offset: int) -> tuple[Span, list[Mention]] | None:
        """The checker never came to the names in a faulty line, so they go by their spelling."""
        word = word_at(file.text, offset)
        if not (word and self.symbols and self.symbols.problems):
            return None
        span = Span(file.path, *word.span())
        alike = [it for it in self.mentions if it.symbol.name == word[0]]
        if file.text[: span.start].endswith("."):
            alike = [it for it in alike if it.symbol.family.startswith("field")] or alike
        declaration = max(
            (it.start() for it in _UNINDENTED.finditer(file.text, 0, offset)), default=0
        )
        near = [
            it
            for it in alike
            if it.local
            and it.place.file.path == file.path
            and declaration <= it.place.find()[0] <= offset
        ]
        meant = near[-1:] or [it for it in alike if not it.local][:1]
        return (span, meant) if meant else None

    def written(self, symbols: set[Symbol]) -> dict[Span, bool]:
        """Where any of `symbols` is written, and whether that declares it."""
        found: dict[Span, bool] = {}
        for mention in self.mentions:
            for span in spans_of(mention) if mention.symbol in symbols else ():
                found[span] = found.get(span, False) or mention.declares
        return dict(sorted(found.items()))


def spans_of(mention: Mention) -> Iterator[Span]:
    """A place may be a whole list or string. For a generated name, it holds none."""
    name, file = mention.symbol.name, mention.place.file
    start, end = mention.place.find()
    if file.text[start:end] == name:
        yield Span(file.path, start, end)
        return
    for word in NAME.finditer(file.text, start, end):
        sort, _, number = word[0].rpartition("_")
        is_copy = sort == name and number.isdecimal() and mention.symbol.family == "value"
        if word[0] == name or (is_copy and not _is_list(file.text[start:end])):
            yield Span(file.path, word.start(), word.start() + len(name))


def _is_list(text: str) -> bool:
    """In one, `lane_2` may be another item than `lane`, and not a copy of it."""
    return text.startswith("[")


def word_at(text: str, offset: int) -> re.Match[str] | None:
    words = NAME.finditer(text, text.rfind("\n", 0, offset) + 1)
    word = next((it for it in words if offset <= it.end()), None)
    return word if word and word.start() <= offset else None


def is_item(meaning: object) -> bool:
    return isinstance(meaning, Const) and isinstance(meaning.type, Kind)


def _tables(table: object) -> list[tuple[str, dict[str, object]]]:
    entries = table.items() if isinstance(table, dict) else ()
    return [(name, it) for name, it in entries if isinstance(it, dict)]


def _within(node: Node, kind: str) -> Iterator[Node]:
    for part in filter(None, node.parts):
        yield from [part] if part.kind == kind else _within(part, kind)


def _blanks(phrase: Node) -> list[Excerpt]:
    try:
        pieces = [it for text in phrase.parts if text for it in split_template(text.quoted)]
    except Mistake:
        return []
    return [it.value for it in pieces if isinstance(it, Insert)]
