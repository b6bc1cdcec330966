"""Gives each effect its words, so that a card's text and what it does cannot disagree."""

from collections.abc import Iterable

from backline_rules import limits
from backline_rules.checking.card_wording import CardWriter
from backline_rules.checking.literal_text import LiteralWriter
from backline_rules.checking.scope import Symbols
from backline_rules.checking.value_text import capitalised, shortened
from backline_rules.diagnostics import Diagnostic
from backline_rules.ir.expressions import Const
from backline_rules.ir.instructions import Routine
from backline_rules.ir.types import ONGOING, Effect, Kind
from backline_rules.syntax.nodes import Node
from backline_rules.text import text_of

_LONGEST_FIT = 220
_LONGEST_QUOTED = 120


def write_card_text(trees: dict[Routine, tuple[Node, Const]], symbols: Symbols) -> None:
    flaws: dict[Routine, tuple[Node, str]] = {}
    for routine, (tree, item) in trees.items():
        given = [parameter.name for parameter in routine.parameters]
        literal = LiteralWriter(symbols, item, given, short=False).statements(tree.parts)
        writer = CardWriter(symbols, item, given, short=False)
        routine.literal_text = capitalised(literal)
        # Rules can test whether a text is empty, so the wording must not change that.
        routine.text = capitalised(literal and (writer.effect(tree) or literal))
        routine.short_text = LiteralWriter(symbols, item, given, short=True).statements(tree.parts)
        if writer.picks:
            routine.short_text = (
                CardWriter(symbols, item, given, short=True).effect(tree) or routine.short_text
            )
        if len(routine.text) > _LONGEST_FIT:
            writer.flaw(tree.parts[0], "it is too long for a card")
        if writer.flaws and routine.text:
            flaws[routine] = writer.flaws[0]
    for kind in symbols.program.kinds.values():
        _fill_in_texts(kind, flaws, symbols)


def _fill_in_texts(kind: Kind, flaws: dict[Routine, tuple[Node, str]], symbols: Symbols) -> None:
    program, texts = symbols.program, kind.fields["text"].values
    effects = [
        (f"{field.label}: " if field.label else "", field.values)
        for field in kind.fields.values()
        if (isinstance(field.type, Effect) or field.type == ONGOING) and field.label != ""
    ]
    first_copies = set(kind.written().values())
    for item in (at for at, written in enumerate(texts) if effects and not written):
        said = [(label, program.routines[it[item]]) for label, it in effects]
        text = ". ".join(label + it.text for label, it in said if it.text)
        literal = ". ".join(it.literal_text for _, it in said if it.text)
        texts[item] = text_of(shortened(text, limits.TEXT_LENGTH))
        kind.literal_texts[item] = shortened(literal, limits.TEXT_LENGTH)
        flaw = next((flaws[it] for _, it in said if it in flaws), None)
        if flaw and item in first_copies and len(program.texts_needed) < limits.MISTAKES:
            message = (
                f"{kind}.{kind.written_ids[item]} needs a text, as {flaw[1]}."
                f' Players would read "{shortened(text, _LONGEST_QUOTED)}"'
            )
            place = flaw[0].place
            program.texts_needed.append((place.file.layer, Diagnostic.at(place, message)))


def rule_text(nodes: Iterable[Node], symbols: Symbols) -> str:
    """Checked statements, triggers or changes from a .rules file, worded step by step."""
    return LiteralWriter(symbols, None, (), short=False).statements(nodes)
