"""Splits text with {blanks} in it into its words and its blanks."""

import re
from collections.abc import Collection
from typing import NamedTuple

from backline_rules import limits
from backline_rules.diagnostics import Excerpt, Mistake, listed
from backline_rules.ir.phrases import Blank, Phrase, PhraseParts
from backline_rules.syntax.nodes import Node
from backline_rules.text import CONTROL_CHARACTERS

FORMS = ("short", "glyph")

_PIECE = re.compile(
    r"""(?P<brace>\{\{|\}\})
      | \{(?P<value>(?:"[^"]*"|'[^']*'|[^{}:"'])*+)(?::(?P<form>[^{}]*))?\}
      | (?P<words>[^{}]+)
      | .""",
    re.VERBOSE,
)


class Insert(NamedTuple):
    value: Excerpt
    form: str
    singular_and_plural: tuple[str, str] | None


def split_template(template: Excerpt) -> list[str | Insert]:
    if found := CONTROL_CHARACTERS.search(template.text):
        raise Mistake(
            template.place(*found.span()),
            f"text cannot hold the control character U+{ord(found[0]):04X}",
        )
    if len(template.text) > limits.TEXT_LENGTH and not template.file.is_generated:
        raise Mistake(template.place(), f"a text is at most {limits.TEXT_LENGTH:,} characters long")
    pieces: list[str | Insert] = []
    for match in _PIECE.finditer(template.text):
        if match["brace"] or match["words"]:
            pieces.append(match["words"] or match["brace"][0])
        elif match["value"] is None:
            raise Mistake(
                template.place(*match.span()),
                f"this brace has no partner; to show a brace, write {match[0] * 2}",
            )
        else:
            pieces.append(_insert(template, match))
    return pieces


def _insert(template: Excerpt, match: re.Match[str]) -> Insert:
    value, form = template.part(*match.span("value")), match["form"] or ""
    if form.count("|") == 1:
        singular, plural = form.split("|")
        return Insert(value, "", (singular, plural))
    if form and form not in FORMS:
        raise Mistake(
            template.place(*match.span("form")),
            'after ":" comes short, glyph, or a singular and a plural, as in {n:card|cards}',
        )
    return Insert(value, form, None)


def read_phrase(phrase: Node, names: Collection[str]) -> Phrase:
    """Card text is made when a game loads, so its blanks hold only `names`, never formulas."""
    long, short = phrase.parts
    return Phrase(_wording(long, names), _wording(short or long, names))


def _wording(string: Node, names: Collection[str]) -> PhraseParts:
    wording: list[str | Blank] = []
    for piece in split_template(string.quoted):
        if isinstance(piece, str):
            wording.append(piece)
        elif (name := piece.value.text.strip()) in names:
            wording.append(Blank(name, piece.singular_and_plural))
        else:
            allowed = listed(f"{{{name}}}" for name in names)
            raise Mistake(piece.value.place(), f"this wording can mention {allowed}")
    return tuple(wording)
