"""Reads on past the lines that cannot be parsed, so that one run reports every mistake."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from backline_rules.diagnostics import Excerpt, Problems
from backline_rules.syntax.errors import Unreadable, brackets
from backline_rules.syntax.nodes import Node
from backline_rules.syntax.parser import parse
from backline_rules.syntax.tables import StartSymbol
from backline_rules.words import NAME

_LINE = re.compile(r"^([\t \xa0]*)[^\s#]", re.MULTILINE)
_ELSE = re.compile(r"\s*else\b")
_LONGEST_RETRIED = 20_000
"""Each mistake in a declaration has it parsed again, so a huge one is given up at its first."""


class _Line(NamedTuple):
    start: int
    indent: int
    is_else: bool


def parse_readable(
    excerpt: Excerpt, start: StartSymbol, problems: Problems, unread: set[str]
) -> Node:
    """A tree of the lines that can be read.

    The words of the others go in `unread`: those lines may have declared them, so their uses
    should not be reported.
    """
    try:
        return parse(excerpt, start)
    except Unreadable as mistake:
        problems.add(mistake.place, mistake.message)
        first_mistake = mistake
    lines = _lines(excerpt.text)
    starts = [it.start for it in lines if it.indent <= lines[0].indent and not it.is_else]
    parts = []
    for first, end in pairwise([0, *starts[1:], len(excerpt.text)]):
        piece = excerpt.part(first, end)
        if first_mistake.spoils_block and first <= first_mistake.offset <= end:
            unread.update(NAME.findall(piece.text))
        else:
            parts += _readable_parts(piece, start, problems, unread)
    return Node(start, parts, excerpt, 0, len(excerpt.text))


def _readable_parts(
    piece: Excerpt, start: StartSymbol, problems: Problems, unread: set[str]
) -> list[Node]:
    while True:
        try:
            return parse(piece, start).parts
        except Unreadable as mistake:
            problems.add(mistake.place, mistake.message)
            text = piece.text
            gives_up = mistake.spoils_block or len(text) > _LONGEST_RETRIED
            first, end = (0, len(text)) if gives_up else _statement_at(text, mistake.offset)
        unread.update(NAME.findall(text, first, end))
        # Blanks of the same length keep every later position right.
        piece = replace(piece, text=text[:first] + " " * (end - first - 1) + "\n" + text[end:])
        if first == 0:
            return []


def _statement_at(text: str, offset: int) -> tuple[int, int]:
    """The stretch that must go with the line at `offset` for the rest to make sense."""
    lines = _lines(text)
    at = bisect_right(lines, offset, key=lambda line: line.start) - 1
    while at > 0:
        indent = lines[at].indent
        after = next(
            (
                line
                for line in lines[at + 1 :]
                if line.indent < indent or (line.indent == indent and not line.is_else)
            ),
            _Line(len(text), -1, False),
        )
        leaves_block_empty = lines[at - 1].indent < indent and after.indent < indent
        if not leaves_block_empty:
            return lines[at].start, after.start
        at -= 1
    return 0, len(text)


def _lines(text: str) -> list[_Line]:
    """The lines that begin something: not blanks, comments, or the rest of a bracket."""
    spans = _outermost_brackets(text)
    opening, closing = -1, -1
    lines = []
    for match in _LINE.finditer(text):
        while closing < match.start():
            opening, closing = next(spans, (len(text), len(text)))
        if match.start() <= opening:
            is_else = bool(_ELSE.match(text, match.start()))
            lines.append(_Line(match.start(), len(match[1].expandtabs(4)), is_else))
    return lines


def _outermost_brackets(text: str) -> Iterator[tuple[int, int]]:
    reached = -1
    for opening, closing in sorted(brackets(text)):
        if closing is not None and opening > reached:
            reached = closing
            yield opening, closing
