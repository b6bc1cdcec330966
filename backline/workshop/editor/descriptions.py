"""What a name is, in words: for hovering, completion and colours."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Literal, NamedTuple

from backline.workshop.editor.names import Mention, Span, Symbol, is_item, word_at
from backline.workshop.editor.projects import Project
from backline_rules.cards import card
from backline_rules.checking import functions, space
from backline_rules.checking.scope import FormulaName, Symbols
from backline_rules.diagnostics import File, counted
from backline_rules.ir.expressions import Local, Variable
from backline_rules.ir.program import OUTSIDE_NAMES, Program

Sort = Literal[
    "keyword", "string", "number", "comment", "type", "enumMember", "property", "variable",
    "parameter", "function", "method", "event", "struct",
]  # fmt: skip
"""These are the protocol's names, which editors' themes have colours for."""

BUILT_IN = {
    **{
        name: "\n".join(
            f"{name}({', '.join(map(str, takes))}): {gives}" for _, takes, gives in signatures
        )
        for name, signatures in functions.FUNCTIONS.items()
    },
    **{name: it.example for name, it in space.FUNCTIONS.items()},
    "pairs": "pairs(list, list, formula): number",
    "seen": "seen(value or zone): truth",
}


class Description(NamedTuple):
    sort: Sort
    headline: str


def describe(symbol: Symbol, symbols: Symbols, local: Local | None = None) -> Description:
    family, name = symbol
    program = symbols.program
    if local:
        return Description("parameter", f"{name}: {local.type}")
    if family == "value":
        return _value(name, symbols)
    if family == "kind":
        count = len(program.kinds[name].ids) if name in program.kinds else 0
        return Description("type", f"kind {name}: {counted(count, 'item')}")
    if kind := program.kinds.get(family.removeprefix("field of ")) if " " in family else None:
        variable, field = symbols.item_variables.get((kind, name)), kind.fields.get(name)
        type_ = _type_of(variable) if variable else field.type if field else "unknown"
        return Description("property", f"{kind}.{name}: {type_}")
    if family == "procedure" and (known := symbols.procedures.get(name)):
        return Description("method", f"to {_call(name, known.routine.parameters)}")
    if family == "event" and (known := symbols.events.get(name)):
        return Description("event", f"event {_call(name, known.routine.parameters)}")
    if family == "moment":
        return Description("event", f"moment {_call(name, program.moments.get(name, ()))}")
    return Description("struct", f"{family} {name}")


def _value(name: str, symbols: Symbols) -> Description:
    meaning = symbols.values.get(name) or next(
        (it for it in OUTSIDE_NAMES if it.name == name), None
    )
    if isinstance(meaning, FormulaName):
        formula = symbols.program.formulas.get(name)
        gives = f": {formula.body.type}" if formula else ""
        return Description("function", f"define {_call(name, meaning.parameters)}{gives}")
    if isinstance(meaning, Variable):
        owner = "each player" if meaning.owner == "player" else "the table"
        return Description("variable", f"{owner} has {name}: {_type_of(meaning)}")
    if meaning is None:
        return Description("variable", name)
    option = "option " * (name in symbols.program.options)
    return Description(
        "enumMember" if is_item(meaning) else "variable", f"{option}{name}: {meaning.type}"
    )


def _type_of(variable: Variable) -> str:
    type_ = str(variable.whole_type).replace("list", variable.zone or "list", 1)
    return f"{type_}, seen by {variable.seen_by}" if variable.secret else type_


def _call(name: str, parameters: Iterable[Local]) -> str:
    values = ", ".join(f"{it.name}: {it.type}" for it in parameters)
    return f"{name}({values})" if values else name


def hover(project: Project, file: File, offset: int) -> tuple[Span, str] | None:
    if not (symbols := project.names.symbols):
        return None
    parts, word = [], word_at(file.text, offset)
    span = Span(file.path, *(word.span() if word else (offset, offset)))
    if found := project.names.at(file, offset):
        span, (mention, *_) = found
        parts = [
            describe(mention.symbol, symbols, mention.local).headline,
            _card(mention.symbol, project.sound) or _comment(mention, project),
        ]
    elif word and word[0] in BUILT_IN and file.text.startswith("(", word.end()):
        parts = [BUILT_IN[word[0]]]
    if not project.errors:
        parts.append(_effect_text(symbols.program, file, offset))
    return (span, "\n\n".join(filter(None, parts))) if any(parts) else None


def _card(symbol: Symbol, program: Program | None) -> str:
    for kind in program.kinds.values() if program and symbol.family == "value" else ():
        if program and symbol.name in kind.written_ids:
            return str(card(kind, kind.written_ids.index(symbol.name), program))
    return ""


def _comment(mention: Mention, project: Project) -> str:
    """The one above its declaration, or at the end of that line."""
    declared = (it for it in project.names.mentions if it.declares and it.symbol == mention.symbol)
    if mention.local or not (declaration := next(declared, None)):
        return ""
    place = declaration.place
    *above, own = place.file.text.split("\n")[: place.line]
    if mention.symbol.name not in own:
        return ""
    lines = [*takewhile(lambda it: it.lstrip().startswith("#"), reversed(above))][::-1]
    if "#" in (end := own.rpartition('"')[2]):
        lines.append(end[end.index("#") :])
    return "\n".join(it.strip().lstrip("#").strip() for it in lines)


def _effect_text(program: Program, file: File, offset: int) -> str:
    for routine in program.routines if not file.name.endswith(".rules") else ():
        if routine.text and routine.place.file.path == file.path:
            start, end = routine.place.find()
            if start <= offset < end:
                return f"On the card: {routine.text}"
    return ""
