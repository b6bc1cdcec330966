"""The LALR tables that Lark makes of grammar.lark, as plain data.

Importing Lark and building them take longer than checking a whole game, so they are kept in the
user's cache folder.
"""

import hashlib
import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from platformdirs import user_cache_path

StartSymbol = Literal["file", "effect", "ongoing", "snippet"]

GRAMMAR = Path(__file__).with_name("grammar.lark")
END = "$END"


class Production(NamedTuple):
    symbol: str
    size: int
    kind: str
    """Of the node that it makes."""
    plan: list[int | None]
    """The node's parts: a position in the production, ~position to splice in that one's own
    parts, or None for an optional part that is left out."""
    passes_only_part: bool


class ParserTables(NamedTuple):
    actions: list[dict[str, int]]
    """For each state and symbol: the state to shift to, or ~the production to reduce by."""
    productions: list[Production]
    starts: dict[str, int]
    ends: dict[str, int]
    literals: dict[str, str]
    """The terminal of each keyword and sign."""
    patterns: dict[str, str]
    """The regular expression of each other terminal."""


@cache
def tables() -> ParserTables:
    digest = hashlib.sha256(GRAMMAR.read_bytes() + Path(__file__).read_bytes()).hexdigest()
    kept = user_cache_path("backline") / f"grammar-{digest[:16]}.json"
    try:
        actions, productions, *rest = json.loads(kept.read_bytes())
        return ParserTables(actions, [Production(*it) for it in productions], *rest)
    except (OSError, ValueError, TypeError):
        built = _built()
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        draft = kept.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(built, separators=(",", ":")))
        draft.replace(kept)
    return built


def _built() -> ParserTables:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(
        GRAMMAR.read_text(encoding="utf-8"), parser="lalr", start=list(get_args(StartSymbol))
    )
    table: Any = lark.parse_interactive("", "file").parser_state.parse_conf.parse_table
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    return ParserTables(
        actions=[
            {
                str(symbol): target if action is Shift else ~numbers[target]
                for symbol, (action, target) in table.states[state].items()
            }
            for state in range(len(table.states))
        ],
        productions=[_production(rule) for rule in lark.rules],
        starts=table.start_states,
        ends=table.end_states,
        literals={it.pattern.value: it.name for it in lark.terminals if it.pattern.type == "str"},
        patterns={it.name: it.pattern.value for it in lark.terminals if it.pattern.type == "re"},
    )


def _production(rule: Any) -> Production:
    """Lark's conventions: `_names` are spliced in, `?rules` pass on an only part, `!rules` keep
    their keywords, and a missing `[part]` is None."""
    plan: list[int | None] = []
    symbols = iter(enumerate(rule.expansion))
    for is_left_out in rule.options.empty_indices or [False] * len(rule.expansion):
        if is_left_out:
            plan.append(None)
            continue
        at, symbol = next(symbols)
        if not symbol.is_term:
            plan.append(~at if symbol.name.startswith("_") else at)
        elif rule.options.keep_all_tokens or not symbol.filter_out:
            plan.append(at)
    name = str(rule.origin.name)
    passes = bool(rule.options.expand1 and not rule.alias)
    return Production(name, len(rule.expansion), str(rule.alias or name), plan, passes)
