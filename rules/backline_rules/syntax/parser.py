"""Parses rules text by running Lark's tables.

Lark's own driver does the same, but with positions it takes four times as long, and that was most
of the time that a game took to load.
"""

from functools import lru_cache
from typing import Any

from backline_rules import limits
from backline_rules.diagnostics import Excerpt
from backline_rules.syntax.errors import Unreadable, about_character, about_token
from backline_rules.syntax.nodes import Node
from backline_rules.syntax.tables import END, StartSymbol, tables
from backline_rules.syntax.tokens import STRAY, TOO_DEEP, LayoutError, Token, tokens
from backline_rules.words import RESERVED_WORDS

_Tree = tuple[str, list[Any], int, int]
"""A Node that belongs to no file, so that a game and its modded versions can share it."""

_MOST_CACHED_CHARACTERS = 500_000
"""A tree can take 200 bytes for each, and a server parses every version of every upload."""
_cached_characters = 0


class _Unexpected(Exception):
    def __init__(self, token: Token, states: list[int]) -> None:
        self.token = token
        self.states = states


def parse(excerpt: Excerpt, start: StartSymbol) -> Node:
    """Raises Unreadable, a Mistake, for the first thing that cannot be read."""
    try:
        return _node(_tree(excerpt.text, start), excerpt, 0)
    except LayoutError as error:
        at = error.offset
        raise Unreadable(excerpt, at, at + 1, str(error), spoils_block=True) from None
    except _Unexpected as error:
        if error.token[0] == STRAY:
            raise about_character(excerpt, error.token[1]) from None
        raise about_token(excerpt, error.token, _acceptable(error.states), start) from None


def terminals_after(text: str, start: StartSymbol) -> set[str]:
    """What could follow the unfinished `text`. Nothing could, if it has a mistake already."""
    try:
        _tree(f"{text}$", start)
    except _Unexpected as error:
        if error.token[1] == len(text):
            return _acceptable(error.states)
    except LayoutError:
        pass
    return set()


@lru_cache(maxsize=4096)
def _tree(text: str, start: StartSymbol) -> _Tree:
    global _cached_characters
    if (_cached_characters := _cached_characters + len(text)) > _MOST_CACHED_CHARACTERS:
        _tree.cache_clear()
        _cached_characters = len(text)
    actions, productions, starts, ends, literals, _ = tables()
    states = [starts[start]]
    # Each tree, and where it starts and ends with any brackets round it.
    stack: list[tuple[_Tree, int, int]] = []
    for token in tokens(text):
        plainly, first, last = token
        keyword = literals.get(text[first:last]) if plainly == "NAME" else None
        if keyword in actions[states[-1]] and text[first:last] in RESERVED_WORDS:
            plainly = keyword or plainly
        while True:
            # Asked again after each reduction, as LALR tables list words that cannot really follow.
            terminal = keyword if keyword in actions[states[-1]] else plainly
            if (action := actions[states[-1]].get(terminal)) is None or action >= 0:
                break
            symbol, size, kind, plan, passes_only_part = productions[~action]
            if not (passes_only_part and size == 1 and plan == [0]):
                taken = stack[len(stack) - size :]
                del stack[len(stack) - size :]
                parts = _parts(plan, taken)
                span = (taken[0][1], taken[-1][2]) if taken else (0, 0)
                passes = passes_only_part and len(parts) == 1
                stack.append((parts[0] if passes else (kind, parts, *span), *span))
            del states[len(states) - size :]
            states.append(actions[states[-1]][symbol])
            if terminal == END and states[-1] == ends[start]:
                return stack[0][0]
        if action is None:
            break
        states.append(action)
        stack.append(((terminal, [], first, last), first, last))
    raise _Unexpected(token, states)


def _parts(plan: list[int | None], taken: list[tuple[_Tree, int, int]]) -> list[Any]:
    parts: list[Any] = []
    for at in plan:
        if at is None:
            parts.append(None)
        elif at >= 0:
            parts.append(taken[at][0])
        elif parts:
            parts += taken[~at][0][1]
        else:
            # A long list grows an entry at a time, so it must not be copied each time.
            parts = taken[~at][0][1]
    return parts


def _acceptable(states: list[int]) -> set[str]:
    """The terminals that could have come next. LALR tables list more than that."""
    actions, productions = tables().actions, tables().productions
    found = set()
    for terminal in filter(str.isupper, actions[states[-1]]):
        trial = states[:]
        while (action := actions[trial[-1]].get(terminal)) is not None and action < 0:
            symbol, size = productions[~action][:2]
            del trial[len(trial) - size :]
            trial.append(actions[trial[-1]][symbol])
        if action is not None or (terminal == END and trial[-1] in tables().ends.values()):
            found.add(terminal)
    return found


def _node(tree: _Tree, excerpt: Excerpt, depth: int) -> Node:
    kind, parts, start, end = tree
    if parts and depth > limits.NESTING:
        raise Unreadable(excerpt, start, end, TOO_DEEP)
    nodes = [part and _node(part, excerpt, depth + 1) for part in parts] if parts else []
    return Node(kind, nodes, excerpt, start, end)
