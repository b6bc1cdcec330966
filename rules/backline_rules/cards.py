"""Each item of a game in words: for its designer, and for players."""

from dataclasses import dataclass
from typing import Any

from backline_rules.checking.declarations import COMMON_FIELDS
from backline_rules.ir.phrases import words_of
from backline_rules.ir.program import Program
from backline_rules.ir.types import ONGOING, TEXT, TRUTH, Effect, Field, Kind, ListOf, Per, Type
from backline_rules.text import plain

BETWEEN_EFFECTS = " | "
"""In a list of them, as an effect's own text may hold commas."""
_BLANKS = ("", "0", "no", "nothing")


@dataclass(frozen=True)
class Card:
    kind: str
    id: str
    name: str
    color: str
    fields: tuple[tuple[str, str], ...]
    """Each field's name and its value in words, without those that have nothing to say."""
    text: str
    note: str
    facts: tuple[tuple[str, str], ...] = ()
    """The fields as players read them. A truth that holds has a label and no words."""

    @property
    def fact_lines(self) -> list[str]:
        return [f"{label}: {words}" if words else label for label, words in self.facts]

    @property
    def summary(self) -> str:
        """All that players read, but for the name and the note, on one line."""
        parts = (self.text, *self.fact_lines)
        return " ".join(it if it[-1] in ".!?…" else f"{it}." for it in parts if it)

    def __str__(self) -> str:
        lines = [f"{label}: {words}" for label, words in self.fields]
        lines += filter(None, (self.text, self.note and f"({self.note})"))
        return "\n  ".join([f"{self.name} [{self.kind}.{self.id}]", *lines])


def cards(program: Program) -> list[Card]:
    kinds = (kind for kind in program.kinds.values() if not kind.is_generated)
    return [card(kind, at, program) for kind in kinds for at in kind.written().values()]


def card(kind: Kind, item: int, program: Program) -> Card:
    common = {name: plain(kind.fields[name].values[item]) for name in COMMON_FIELDS}
    fields = tuple(
        (printed.name, words)
        for printed in kind.fields.values()
        if printed.name not in COMMON_FIELDS
        and not (kind.is_piece and printed.name == "sort")
        and _is_worth_showing(printed, printed.values[item])
        and (words := in_words(printed.values[item], printed.type, program))
    )
    name, color, text, note = (common[key] for key in ("name", "color", "text", "note"))
    if kind.ids[item] != kind.written_ids[item]:
        name = name.rpartition(" ")[0]
    shown = (kind.fields[it] for it, _ in fields)
    facts = tuple(filter(None, (_fact(it, kind, item, program) for it in shown)))
    return Card(kind.name, kind.written_ids[item], name, color, fields, text, note, facts)


def label_of(printed: Field) -> str:
    label = printed.label or words_of(printed.name)
    return label[:1].upper() + label[1:]


def _fact(printed: Field, kind: Kind, item: int, program: Program) -> tuple[str, str] | None:
    value = printed.values[item]
    is_hidden = printed.label == "" or (printed.label is None and printed.name.startswith("_"))
    if is_hidden or value is None or (printed.type is kind and value == item):
        return None
    if printed.type == TRUTH:
        return (label_of(printed), "") if value else None
    words = _for_players(value, printed.type, program)
    return (label_of(printed), words) if words else None


def _for_players(value: Any, type_: Type, program: Program) -> str:
    """As `in_words`, but with names for ids, and with each effect of a list after its number."""
    if isinstance(type_, Per):
        assert isinstance(type_.keys, Kind)
        names = map(plain, type_.keys.fields["name"].values)
        entries = (_for_players(it, type_.of, program) for it in value)
        return ", ".join(
            name if type_.of == TRUTH else f"{name} {words}"
            for name, words in zip(names, entries, strict=True)
            if words not in _BLANKS
        )
    if isinstance(type_, ListOf) and (isinstance(type_.of, Effect) or type_.of == ONGOING):
        texts = enumerate((program.routines[it].text for it in value), 1)
        return "  ".join(f"({number}) {text}" for number, text in texts if text)
    return in_words(value, type_, program)


def _is_worth_showing(printed: Field, value: Any) -> bool:
    if isinstance(printed.type, Effect) or printed.type == ONGOING:
        # It is in the card's text.
        return False
    is_index = isinstance(printed.type, Kind)
    return printed.required or (value is not None if is_index else bool(value or printed.default))


def in_words(value: Any, type_: Type, program: Program) -> str:
    """The value of a field."""
    if value is None:
        return "nothing"
    if isinstance(type_, Kind):
        return plain(type_.fields["name"].values[value])
    if isinstance(type_, ListOf):
        are_effects = isinstance(type_.of, Effect) or type_.of == ONGOING
        entries = (in_words(entry, type_.of, program) or "nothing" for entry in value)
        return (BETWEEN_EFFECTS if are_effects or isinstance(type_.of, ListOf) else ", ").join(
            entries
        )
    if isinstance(type_, Per):
        assert isinstance(type_.keys, Kind)
        return ", ".join(
            f"{words_of(key)} {words}"
            for key, entry in zip(type_.keys.ids, value, strict=True)
            if (words := in_words(entry, type_.of, program)) not in _BLANKS
        )
    if isinstance(type_, Effect) or type_ == ONGOING:
        return program.routines[int(value)].text
    if type_ == TRUTH:
        return "yes" if value else "no"
    return plain(value) if type_ == TEXT else str(value)
