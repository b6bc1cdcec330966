"""Turns a message's "did you mean" into an edit."""

import re

from backline_rules.diagnostics import Diagnostic, suggest

_MEANT = re.compile(r'did you mean "([^"]+)"\?')
_WORD = re.compile(r"[\w-]+")


def fix_for(diagnostic: Diagnostic) -> tuple[int, int, str] | None:
    """Where the wrong word starts and ends in its line, and the word to put there."""
    if not (meant := _MEANT.search(diagnostic.message)):
        return None
    start = diagnostic.column - 1
    words = [it for it in _WORD.finditer(diagnostic.source_line) if it[0] != meant[1]]
    marked = [it for it in words if start <= it.start() < start + diagnostic.length]
    # The parser may mark the word after the wrong one, and the checker a whole string or list.
    quoted = [it for it in (*marked, *words) if f'"{it[0]}"' in diagnostic.message]
    wrong = next((it for it in (*quoted, *marked, *words) if suggest(it[0], [meant[1]])), None)
    return (*wrong.span(), meant[1]) if wrong else None
