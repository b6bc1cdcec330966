"""Sorts the words of a file, for an editor to colour."""

import re
from collections.abc import Iterator
from itertools import groupby

from backline.workshop.editor.descriptions import BUILT_IN, Sort, describe
from backline.workshop.editor.names import Names, Symbol
from backline_rules.diagnostics import Excerpt, File
from backline_rules.syntax.tables import tables
from backline_rules.words import NAME

Token = tuple[int, int, Sort]

_TYPE_WORDS = ("number", "truth", "text", "list", "pile", "group")
# Unlike the parser's, these take a string or a brace that is not yet closed.
_WORDS = re.compile(
    rf"""(?P<comment>\#[^\n]*) | (?P<string>"[^"\n]*"?|'[^'\n]*'?) | (?P<number>[0-9]+)
       | (?P<name>{NAME.pattern})""",
    re.VERBOSE,
)
_INSERT = re.compile(r"""\{\{|\{((?:"[^"]*"|'[^']*'|[^{}:"'])*)""")


def tokens(file: File, names: Names) -> list[Token]:
    """In order, and each within one line. In TOML, its own syntax is left to the editor."""
    if file.path.lower().endswith(".rules"):
        excerpts = [(Excerpt(file.text, file), False)]
    else:
        excerpts = [it for it in names.excerpts if it[0].file.path == file.path]
    found: list[Token] = []
    for excerpt, is_template in excerpts:
        found += (_in_template if is_template else _in_rules)(excerpt, names)
    if symbols := names.symbols:
        for span, it in names.in_file(file.path):
            found.append((span.start, span.end, describe(it.symbol, symbols, it.local).sort))

    # Later ones are laid over earlier ones, as a name is over the string that it is in.
    sorts: list[Sort | None] = [None] * len(file.text)
    for start, end, sort in found:
        if "\n" not in file.text[start:end]:
            sorts[start:end] = [sort] * (end - start)
    runs, at = [], 0
    for shared, run in groupby(sorts):
        start, at = at, at + len([*run])
        if shared:
            runs.append((start, at, shared))
    return runs


def _in_rules(excerpt: Excerpt, names: Names) -> Iterator[Token]:
    for word in _WORDS.finditer(excerpt.text):
        start, end = excerpt.place(*word.span()).find()
        if word["string"]:
            yield start, end, "string"
            yield from _in_template(excerpt.part(word.start() + 1, word.end()), names)
        elif sort := _sort(word, names):
            yield start, end, sort


def _in_template(excerpt: Excerpt, names: Names) -> Iterator[Token]:
    for insert in _INSERT.finditer(excerpt.text):
        if insert[1]:
            yield from _in_rules(excerpt.part(*insert.span(1)), names)


def _sort(word: re.Match[str], names: Names) -> Sort | None:
    """By its spelling alone. What the checker made of a name comes before this."""
    text, symbols = word[0], names.symbols
    if not word["name"]:
        return "comment" if word["comment"] else "number"
    if text in BUILT_IN and word.string.startswith("(", word.end()):
        return "function"
    if text in _TYPE_WORDS or (text == "player" and word.string[: word.start()][-5:] != "each "):
        return "type"
    if text in tables().literals:
        return "keyword"
    if symbols and text in symbols.values:
        return describe(Symbol("value", text), symbols).sort
    return "method" if text == "reveal" or (symbols and text in symbols.procedures) else None
