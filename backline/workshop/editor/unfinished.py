"""Makes half-typed rules readable, with a marker where the cursor is."""

import re
from typing import NamedTuple

from backline_rules.diagnostics import Excerpt, File, Mistake
from backline_rules.syntax.nodes import Node
from backline_rules.syntax.parser import parse, terminals_after
from backline_rules.syntax.tables import END, StartSymbol, tables

CURSOR = "_the_cursor_"

_OPEN_STRING = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|[^"'#\n])*+(?P<rest>.*)""")
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_OPEN_BRACE = re.compile(
    rf"""(?: \{{\{{ | \{{ (?:{_QUOTED}|[^{{}}"'])*+ \}} | [^{{] )*+
         \{{ (?P<value> (?:{_QUOTED}|[^{{}}:"'])*+ (?:["'].*)? )""",
    re.VERBOSE,
)
# Of the words that could come next, the first here leads soonest to the end of the line.
_FILLERS = (
    *(")", "]", "stop", "_NL", "NAME", "STRING", "NUMBER", ":", "=", "because", "to", "from"),
    *("in", "by", "else", "times", "each", "of", "has", "for", "players", "the", "game", "expect"),
)
_SPELLINGS = {"NAME": "_", "STRING": "''", "NUMBER": "1"}
_MOST_FILLERS = 30


class Finished(NamedTuple):
    text: str
    keywords: list[str]
    """Those that could stand at the cursor."""
    path: list[Node]
    """From the top of its tree down to the marker. Empty if no name can stand there."""


def finish_rules(before: str, after: str, start: StartSymbol) -> Finished | None:
    """`before` and `after` the word at the cursor. None in prose, or after an earlier mistake."""
    line = _OPEN_STRING.match(before, before.rfind("\n") + 1)
    assert line
    if rest := line["rest"]:
        quote = rest[0]
        words, closed, tail = after.partition(quote)
        if not closed or "\n" in words:
            words, tail = "", ""
        inner = None if quote == "#" else finish_template(rest[1:], words)
        opened = before[: line.start("rest") + 1]
        whole = inner and _finished(opened + inner.text + quote, tail, start)
        return inner._replace(text=whole[0]) if inner and whole else None
    terminals = terminals_after(before, start)
    keywords = sorted(k for k, it in tables().literals.items() if it in terminals and k.isalpha())
    if "NAME" in terminals and (whole := _finished(before + CURSOR, after, start)):
        return Finished(whole[0], keywords, _path_to_cursor(whole[1]))
    return Finished(before + after, keywords, []) if terminals else None


def finish_template(before: str, after: str) -> Finished | None:
    if not (brace := _OPEN_BRACE.fullmatch(before)):
        return None
    inner = finish_rules(brace["value"], re.split("[{}:]", after)[0], "snippet")
    return inner and inner._replace(text=before[: brace.start("value")] + inner.text + "}")


def _finished(text: str, after: str, start: StartSymbol) -> tuple[str, Node] | None:
    """With `after` if that can be read, and otherwise with the least that will do in its place."""
    if tree := _tree(text + after, start):
        return text + after, tree
    literals = tables().literals
    for _ in range(_MOST_FILLERS):
        if tree := _tree(text, start):
            return text, tree
        terminals = terminals_after(text, start) - {END}
        filler = next((it for it in _FILLERS if literals.get(it, it) in terminals), None)
        if filler == "_NL":
            line = text.rpartition("\n")[2]
            text += f"\n{line.removesuffix(line.lstrip())} "
        elif filler:
            text += f" {_SPELLINGS.get(filler, filler)}"
        else:
            break
    return None


def _tree(text: str, start: StartSymbol) -> Node | None:
    try:
        return parse(Excerpt(text, File("", "")), start)
    except Mistake:
        return None


def _path_to_cursor(node: Node) -> list[Node]:
    inner = next((it for it in node.parts if it and CURSOR in it.source), None)
    return [node, *(_path_to_cursor(inner) if inner else ())]
