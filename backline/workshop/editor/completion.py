"""What could be written at the cursor.

The line is finished off with a marker at the cursor, and the game is checked. The names on offer
are those that the checker has in hand when it comes to the marker.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from backline.workshop.editor.descriptions import BUILT_IN, Sort, describe
from backline.workshop.editor.names import Names, Symbol, is_item, word_at
from backline.workshop.editor.projects import Project, needed_for
from backline.workshop.editor.unfinished import CURSOR, Finished, finish_rules, finish_template
from backline_rules.checking import space
from backline_rules.checking.scope import FormulaName, Scope, Symbols
from backline_rules.checking.values import check_any_copy
from backline_rules.content.file_names import SCREEN_FILE
from backline_rules.content.sources import Source
from backline_rules.diagnostics import AlreadyReported, ContentError, File, Mistake
from backline_rules.ir.expressions import Variable
from backline_rules.ir.types import NUMBER, PLAYER, Kind, ListOf, Per, Type
from backline_rules.loading import check_content
from backline_rules.screen.panels import COMMON_KEYS, KEYS_BY_KIND
from backline_rules.syntax.nodes import Node
from backline_rules.text import COLORS

_DECLARATION = re.compile(r"^[^\s#)\]]", re.MULTILINE)
_HEADING = re.compile(r"^[ \t]*\[(\w+)[.\]]", re.MULTILINE)
_KEY = re.compile(r"(?:^|[{,.])[ \t]*(\w+)[ \t]*=(?!=)", re.MULTILINE)
_TOML_STRING = re.compile(
    r'''\#[^\n]* | (?P<long>"""|\'\'\')(?s:.*?)(?:(?P=long)|\Z)
      | (?P<short>")(?:[^"\\\n]|\\.)*"? | (?P<literal>')[^'\n]*'?''',
    re.VERBOSE,
)
_LOOP = re.compile(r"\s*\w+\s+in\s")
_MOVES = re.compile(r"""\s*(?:play|offers|refuses)\s+(?:"[^"]*"\s*,\s*)*"([^"]*)""")
_TYPES = ("number", "truth", "text", "player", "list", "pile", "group")
_FAMILY_OF_FIRST_NAME = {
    **dict.fromkeys(("trigger", "announce"), "event"),
    **dict.fromkeys(("item_state", "every", "kind_query", "kind_ordering", "check"), "kind"),
    **dict.fromkeys(("type", "named_type", "bounded_type", "collection_type"), "kind"),
    "run": "procedure",
    "say": "moment",
}


class Offer(NamedTuple):
    word: str
    sort: Sort
    detail: str = ""


class _CursorFinder(Names):
    scope: Scope | None = None

    def entered(self, node: Node, scope: Scope) -> None:
        if CURSOR in node.source:
            self.scope = scope.inner()


def complete(sources: Sequence[Source], path: str, offset: int) -> list[Offer]:
    project = Project(needed_for(Path(path), sources), Names(), ())
    if not (file := next((it for it in project.files() if it.path == path), None)):
        return []
    word = word_at(file.text, offset)
    start, end = word.span() if word else (offset, offset)
    in_file = _in_rules if file.name.endswith(".rules") else _in_toml
    offers: dict[str, Offer] = {}
    for offer in in_file(project, file, file.text[:start], file.text[end:]):
        if offer.word not in (CURSOR, "_"):
            offers.setdefault(offer.word, offer)
    return list(offers.values())


def _checked(project: Project, file: File, text: str) -> _CursorFinder:
    finder = _CursorFinder()
    with suppress(ContentError):
        check_content(project.edited({file.path: text}), lambda _: (), finder)
    return finder


def _in_rules(project: Project, file: File, before: str, after: str) -> Iterator[Offer]:
    if move := _MOVES.fullmatch(before.rpartition("\n")[2]):
        found = _checked(project, file, file.text)
        if found.symbols:
            yield from () if ":" in move[1] else _mentioned("move", found)
            yield from _values(found.symbols, only_items=True)
        return
    # Only the declaration that holds the cursor is finished off. The others stay as they are.
    first = max((it.start() for it in _DECLARATION.finditer(f"{before}x")), default=0)
    following = _DECLARATION.search(after, after.find("\n") + 1) if "\n" in after else None
    last = following.start() if following else len(after)
    if finished := finish_rules(before[first:], after[:last], "file"):
        if finished.path:
            text = f"{before[:first]}{finished.text}\n{after[last:]}"
            yield from _names(finished.path, _checked(project, file, text))
        yield from (Offer(it, "keyword") for it in finished.keywords)


def _in_toml(project: Project, file: File, before: str, after: str) -> Iterator[Offer]:
    strings = _TOML_STRING.finditer(before + CURSOR + after)
    string = next((it for it in strings if it.start() < len(before) < it.end()), None)
    table = "".join(_HEADING.findall(before)[-1:])
    is_screen = file.name.endswith(f"/{SCREEN_FILE}")
    if not string:
        yield from _keys(project, file, before, after, table)
        return
    if not (quote := string["long"] or string["short"] or string["literal"]):
        return
    typed, _, rest = string[0].removeprefix(quote).partition(CURSOR)
    head, tail = before[: string.start()], string.string[string.end() :]
    if not rest.endswith(quote):
        # A list or a table that it is in is likely to be open too.
        line = _TOML_STRING.sub("", head.rpartition("\n")[2])
        closers = (end * (line.count(start) - line.count(end)) for start, end in ("[]", "{}"))
        rest, tail = "", ("".join(closers) if "=" in line else ",") + after[len(rest) :]
    rest = rest.removesuffix(quote)
    if quote[0] == '"':
        typed, rest = typed.replace('\\"', '"'), rest.replace('\\"', '"')
    key = "".join(_KEY.findall(head)[-1:])

    finished = _finish_screen(typed, rest) if is_screen else _finish_effect(typed, rest)
    value = finished.text if finished else typed + rest
    found = _checked(project, file, head + json.dumps(value, ensure_ascii=False) + tail)
    if not found.symbols:
        return
    is_read = any(
        it.file.path == file.path and it.offset_in_file(0) - len(head) in range(len(value) + 2)
        for it, is_template in found.excerpts
        if not is_template or "{" in typed
    )
    if finished and is_read:
        yield from _names(finished.path, found) if finished.path else ()
        yield from (Offer(it, "keyword") for it in finished.keywords)
    elif is_screen and (typed.endswith("<") or key in ("wide", "narrow", "final", "look", "over")):
        found.finish()
        yield from _mentioned("panel", found)
    elif key == "color":
        yield from (Offer(it, "enumMember") for it in COLORS)
    elif (kind := found.symbols.program.kinds.get(table)) and key in kind.fields:
        yield from _items_of(kind.fields[key].type, found.symbols)


def _finish_effect(typed: str, rest: str) -> Finished | None:
    is_ongoing = re.match(r"(?:\s|#.*)*(?:when|change)\b", typed)
    return finish_rules(typed, rest, "ongoing" if is_ongoing else "effect")


def _finish_screen(typed: str, rest: str) -> Finished | None:
    if "{" in typed:
        return finish_template(typed, rest)
    if _LOOP.match(typed) and (query := finish_rules(f"every {typed}", rest, "snippet")):
        return query._replace(text=query.text.removeprefix("every "))
    return finish_rules(typed, rest, "snippet")


def _keys(project: Project, file: File, before: str, after: str, table: str) -> Iterator[Offer]:
    """Outside the strings of a TOML file: headings, and the keys under them."""
    above, _, line = before.rpartition("\n")
    if not (typed := re.fullmatch(r"\s*(?:(\[(?:(\w+)\.)?)|\w+\.|\w+ *= *\{(?:.*,)? *)?", line)):
        return
    if file.name.endswith(f"/{SCREEN_FILE}"):
        keys = (*KEYS_BY_KIND[table], *COMMON_KEYS) if table in KEYS_BY_KIND else ()
        words = () if typed[2] else KEYS_BY_KIND if typed[1] else keys
        yield from (Offer(it, "property") for it in words)
        return
    below = after.partition("\n")[2]
    if symbols := _checked(project, file, f"{above}\n\n{below}").symbols:
        kinds = symbols.program.kinds
        if typed[2]:
            yield from _items_of(kinds.get(typed[2]), symbols)
        elif typed[1]:
            yield from _offers("kind", kinds, symbols)
        elif table in kinds:
            yield from _offers(f"field of {table}", kinds[table].fields, symbols)


def _names(path: list[Node], found: _CursorFinder) -> Iterator[Offer]:
    if not (symbols := found.symbols):
        return
    *_, grandparent, parent, cursor = (path[0], *path)
    program, scope = symbols.program, found.scope or Scope(symbols)
    is_first = next(filter(None, parent.parts)) is cursor
    if family := _FAMILY_OF_FIRST_NAME.get(parent.kind):
        known: dict[str, Iterable[str]] = {
            "event": symbols.events,
            "kind": program.kinds,
            "procedure": symbols.procedures,
            "moment": program.moments,
        }
        yield from _offers(family, known[family], symbols)
        yield from (Offer(it, "type") for it in _TYPES if parent.kind.endswith("_type"))
        yield from [Offer("reveal", "method")] if family == "procedure" else ()
    elif parent.kind in ("procedure", "formula") and not is_first:
        if parent.parts[0].source == "replace":
            opened = symbols.procedures if parent.kind == "procedure" else program.formulas
            yield from _offers(parent.kind.replace("formula", "value"), opened, symbols)
    elif parent.kind == "modifier":
        yield from _offers("value", program.formulas, symbols)
    elif parent.kind in ("setting", "grid_size"):
        yield from _offers("value", program.options, symbols)
    elif parent.kind == "your":
        yield from _attributes(PLAYER, symbols)
    elif parent.kind == "attribute":
        yield from _attributes(_type_of(parent.parts[0], scope), symbols)
    elif parent.kind in ("name", "call"):
        is_counter = grandparent.kind in ("gain", "lose", "pay") and grandparent.parts[1] is parent
        yield from _in_scope(scope, only_counters=is_counter)


def _in_scope(scope: Scope, *, only_counters: bool) -> Iterator[Offer]:
    symbols = scope.symbols
    for name, local in reversed(scope.names.items()):
        yield Offer(name, "parameter", f"{name}: {local.type}" if local else "")
    if only_counters:
        values = symbols.values.items()
        counters = (name for name, it in values if isinstance(it, Variable) and it.type == NUMBER)
        yield from _offers("value", counters, symbols)
        return
    yield from _values(symbols, only_items=False)
    for name, usage in BUILT_IN.items():
        if symbols.program.boards or name not in space.FUNCTIONS:
            yield Offer(name, "function", usage.partition("\n")[0])


def _type_of(owner: Node, scope: Scope) -> Type:
    try:
        return check_any_copy(owner, scope).type
    except (Mistake, AlreadyReported, ContentError):
        # In `sum(gig.fans for each gig in …)`, the name is used before it is explained.
        return scope.symbols.program.kinds.get(owner.source, PLAYER)


def _attributes(owner: Type, symbols: Symbols) -> Iterator[Offer]:
    if isinstance(owner, Kind):
        variables = (name for kind, name in symbols.item_variables if kind is owner)
        yield from _offers(f"field of {owner}", [*owner.fields, *variables], symbols)
    elif owner == PLAYER:
        theirs = (
            name
            for name, it in symbols.values.items()
            if isinstance(it, FormulaName) or (isinstance(it, Variable) and it.owner == "player")
        )
        yield from _offers("value", theirs, symbols)


def _values(symbols: Symbols, *, only_items: bool) -> Iterator[Offer]:
    names = sorted(symbols.values, key=lambda it: is_item(symbols.values[it]))
    wanted = (it for it in names if not only_items or is_item(symbols.values[it]))
    return _offers("value", wanted, symbols)


def _items_of(type_: Type | None, symbols: Symbols) -> Iterator[Offer]:
    while isinstance(type_, ListOf | Per):
        type_ = type_.of
    return _offers("value", type_.written() if isinstance(type_, Kind) else (), symbols)


def _mentioned(family: str, found: Names) -> Iterator[Offer]:
    declared = (it.symbol for it in found.mentions if it.declares)
    return (Offer(it.name, "struct", family) for it in declared if it.family == family)


def _offers(family: str, names: Iterable[str], symbols: Symbols) -> Iterator[Offer]:
    return (Offer(name, *describe(Symbol(family, name), symbols)) for name in names)
