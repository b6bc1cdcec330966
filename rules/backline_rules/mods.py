"""Says what each mod changes, and where two of them change the same thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from backline_rules import limits
from backline_rules.cards import card, in_words, label_of
from backline_rules.checking.card_text import rule_text
from backline_rules.checking.layers import Edit, LayeredItem, Layers, differs
from backline_rules.checking.scope import Symbols
from backline_rules.checking.value_text import ValueWriter, name_of, shortened
from backline_rules.content.manifest import ModManifest
from backline_rules.diagnostics import Diagnostic, Place, Problems, listed
from backline_rules.ir.expressions import Const
from backline_rules.ir.phrases import words_of
from backline_rules.ir.program import SET_UP
from backline_rules.ir.types import ONGOING, Effect, Field, Kind, Per, Type
from backline_rules.ir.walk import entry_type
from backline_rules.syntax.nodes import Node, parts_of
from backline_rules.text import CONTROL_CHARACTERS

_OWNERS = {"player_state": "each player", "table_state": "the table"}
_PLAIN_CHANGES = ("worth", "scripted_seat")
"""Players can read these as they are. They learn of other rules from the mod's `about`."""
_RULES_CHANGE = "Changes some rules"


@dataclass
class Additions:
    """What a game or a mod brings, besides items."""

    rules: list[Node] = field(default_factory=list)
    screen: Place | None = None


def refuse_double_replacements(added: Additions, problems: Problems) -> None:
    first: dict[tuple[str, str], Place] = {}
    for node in filter(_is_replacement, added.rules):
        name = node.parts[1]
        if earlier := first.get((node.kind, name.source)):
            problems.add(name.place, f"{name.source} is already replaced at {earlier}")
        first.setdefault((node.kind, name.source), name.place)


def _is_replacement(node: Node) -> bool:
    openness = node.parts[0] if node.kind in ("procedure", "formula") else None
    return bool(openness and openness.source == "replace")


def describe_mods(
    mods: Sequence[ModManifest], added: Sequence[Additions], items: Layers, symbols: Symbols
) -> tuple[ModManifest, ...]:
    """`mods` with their changes and overlaps. `added` begins with the game's own."""
    if not mods:
        return ()
    report = _Report(mods, symbols)
    for kind, entries in items.entries.items():
        for item_id, entry in entries.items():
            report.item(kind, item_id, entry)
    for layer, additions in enumerate(added[1:], 1):
        for node in additions.rules:
            for change in report.rule_changes(layer, node):
                report.note(layer, change, change if node.kind in _PLAIN_CHANGES else _RULES_CHANGE)
        if additions.screen:
            report.note(layer, "Replaces the table screen")
            report.claim(layer, "the table screen", additions.screen)
    return tuple(
        replace(
            mod,
            changes=tuple(report.changes[layer]),
            overlaps=tuple(report.overlaps[layer]),
            summary=tuple(dict.fromkeys(filter(None, report.summaries[layer]))),
        )
        for layer, mod in enumerate(mods, 1)
    )


class _Report:
    def __init__(self, mods: Sequence[ModManifest], symbols: Symbols) -> None:
        self._names = dict(enumerate((mod.name for mod in mods), 1))
        self._symbols = symbols
        self._claims: dict[str, int] = {}
        self.changes: dict[int, list[str]] = {layer: [] for layer in self._names}
        self.summaries: dict[int, list[str]] = {layer: [] for layer in self._names}
        self.overlaps: dict[int, list[Diagnostic]] = {layer: [] for layer in self._names}

    def note(self, layer: int, change: str, for_players: str = "") -> None:
        for notes, words in ((self.changes, change), (self.summaries, for_players or change)):
            # A value that a later mod overrides is never checked, so it could hold anything.
            words = CONTROL_CHARACTERS.sub("", " ".join(words.split()))
            notes[layer].append(shortened(words, limits.TEXT_LENGTH))

    def claim(self, layer: int, what: str, place: Place) -> None:
        self._overlap(self._claims.get(what, 0), layer, what, place)
        self._claims[what] = layer

    def _overlap(self, earlier: int, later: int, what: str, place: Place) -> None:
        if 0 < earlier < later and len(self.overlaps[later]) < limits.MISTAKES:
            first, second = self._names[earlier], self._names[later]
            message = (
                f'"{first}" and "{second}" both change {what}; "{second}" comes later, so it wins'
            )
            self.overlaps[later].append(Diagnostic.at(place, message))

    def item(self, kind: Kind, item_id: str, entry: LayeredItem) -> None:
        if entry.edits[-1].layer < 1:
            return
        values: dict[str, Any] = {name: it.default for name, it in kind.fields.items()}
        changed_by: dict[str, int] = {}
        before: Edit | None = None
        for edit in entry.edits:
            name = str(values["name"] or words_of(item_id).capitalize())
            changed = [it for it, new in edit.fields.items() if differs(values[it], new.value)]
            if edit.layer > 0:
                self._overlaps_on_item(f"{kind}.{item_id}", edit, before, changed_by)
                if edit.removes:
                    self.note(edit.layer, f"Removes the {words_of(kind.name)} {name}")
                elif before is None or before.removes:
                    self.note(edit.layer, *self._addition(kind, item_id, entry))
                elif changed:
                    words = {
                        it: self._field(kind, item_id, it, values[it], edit, entry)
                        for it in changed
                    }
                    exact = (words_of(it) + change for it, change in words.items())
                    read = (_labelled(kind.fields[it], change) for it, change in words.items())
                    head = f"{name} ({words_of(kind.name)}): "
                    self.note(edit.layer, head + "; ".join(exact), head + "; ".join(read))
                changed_by |= dict.fromkeys(changed, edit.layer)
            values |= {it: new.value for it, new in edit.fields.items()}
            before = edit

    def _overlaps_on_item(
        self, item: str, edit: Edit, before: Edit | None, changed_by: dict[str, int]
    ) -> None:
        if before and (before.removes or edit.removes):
            earlier = before.layer if before.removes else max(changed_by.values(), default=0)
            self._overlap(earlier, edit.layer, item, edit.place)
            return
        for name, written in edit.fields.items():
            self._overlap(changed_by.get(name, 0), edit.layer, f"{item}.{name}", written.key_place)

    def _addition(self, kind: Kind, item_id: str, entry: LayeredItem) -> tuple[str, str]:
        """For the author, and for players."""
        adds = f"Adds the {words_of(kind.name)}"
        if entry.is_removed:
            return f"{adds} {words_of(item_id).capitalize()}, which a later mod removes", ""
        it = card(kind, self._index(item_id), self._symbols.program)
        facts = [f"{words_of(label)} {words}" for label, words in it.fields]
        details = "; ".join([*facts, it.text] if it.text else facts)
        exact, read = (
            f"{adds} {it.name}{words and ': '}{words}" for words in (details, it.summary)
        )
        return exact, read

    def _field(
        self, kind: Kind, item_id: str, name: str, old: Any, edit: Edit, entry: LayeredItem
    ) -> str:
        """What follows the field's name."""
        printed = kind.fields[name]
        if entry.is_removed or entry.fields.get(name) is not edit.fields[name]:
            return ", which a later mod overrides"
        if _holds_effects(printed.type):
            value = printed.values[self._index(item_id)]
            return f" → {in_words(value, printed.type, self._symbols.program) or 'none'}"
        new = edit.fields[name].value
        return f" {self._written(old, printed)} → {self._written(new, printed)}"

    def _written(self, value: Any, printed: Field) -> str:
        """A value as TOML gave it."""
        if isinstance(value, list):
            return ", ".join(self._written(entry, printed) for entry in value) or "none"
        if isinstance(value, dict):
            pairs = (f"{words_of(key)} {self._written(it, printed)}" for key, it in value.items())
            return ", ".join(pairs) or "none"
        if isinstance(printed.type, Per) and value is printed.default and not value:
            return "none"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, str):
            item, type_ = self._symbols.values.get(value), entry_type(printed.type)
            if isinstance(type_, Kind):
                return name_of(item) if isinstance(item, Const) else words_of(value)
            return f'"{value}"' if value else "none"
        return str(value)

    def _index(self, item_id: str) -> int:
        item = self._symbols.values[item_id]
        assert isinstance(item, Const)
        return int(item.value)

    def rule_changes(self, layer: int, node: Node) -> Iterator[str]:
        """New procedures, formulas and events do nothing until another change uses them."""
        parts = node.parts
        match node.kind:
            case "trigger" | "modifier":
                yield f"Adds a rule: {rule_text([node], self._symbols) or 'a line in the log'}"
            case "procedure" | "formula" if _is_replacement(node):
                name = parts[1].source
                self.claim(layer, f"the {node.kind} {name}", parts[1].place)
                yield f'Replaces the rule "{words_of(name)}"{self._new_value(node)}'
            case "procedure" if parts[1].source == SET_UP:
                yield "Adds a set-up"
            case "worth":
                self.claim(layer, "the formula worth", node.place)
                yield "Changes how bots judge a position"
            case "player_state" | "table_state" | "item_state":
                owner = _OWNERS.get(node.kind) or f"each {words_of(parts[0].source)}"
                names = (words_of(line.parts[0].source) for line in parts[-1].parts)
                yield f"Gives {owner} {listed(names, 'and')}"
            case "scripted_seat":
                yield f"Adds a seat that plays by itself: {parts[1].quoted.text}"

    def _new_value(self, replacement: Node) -> str:
        if replacement.kind != "formula":
            return ""
        given = [parameter.parts[0].source for parameter in parts_of(replacement.parts[2])]
        writer = ValueWriter(self._symbols, None, given, short=False)
        return f" with {writer.value(replacement.parts[-1])}"


def _labelled(printed: Field, change: str) -> str:
    """A label may be a phrase, which would run into the values."""
    return label_of(printed) + ":" * bool(printed.label and change[0] == " ") + change


def _holds_effects(type_: Type) -> bool:
    return isinstance(entry_type(type_), Effect) or entry_type(type_) == ONGOING
