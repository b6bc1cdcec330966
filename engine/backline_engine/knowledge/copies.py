"""The state that each copy of a piece has: when it is hidden, and when two copies are alike."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

from backline_engine.knowledge import masks
from backline_engine.knowledge.visibility import Visibility
from backline_engine.runtime.faults import spend
from backline_engine.runtime.layout import BURIED, YOU, Layout, Slots
from backline_rules.ir.expressions import Const, Operation, Printed, Variable
from backline_rules.ir.instructions import Instruction
from backline_rules.ir.types import Kind, Per
from backline_rules.ir.walk import entry_type, expressions_of, flattened, within


def hide_unseen_states(s: Slots, seen: Slots, visibility: Visibility, seat: int | None) -> None:
    """In `seen`, each copy that `seat` cannot see in `s` is as it was at the start."""
    layout = visibility.layout
    in_view, shown = visibility.open_slots(s, seat), masks.shown_to(s, seat)
    for kind, variables in layout.hideable_states.items():
        present, unseen = set[int](), set[int]()
        for variable, slot in _places_holding(kind, layout):
            cards = s[slot] if variable.zone or variable.secret else (s[slot],)
            on_show = len(cards) if not variable.secret or slot in in_view else variable.top_face_up
            present.update(cards[:on_show])
            for card in cards[on_show:]:
                (present if shown >> card.serial & 1 else unseen).add(card)
        # Nothing says of what kind a card is that left the game unseen.
        if all(entry_type(it.type) is kind for it in layout.secret_zones):
            unseen.update(s[BURIED])
        for item in unseen - present - {masks.NOTHING}:
            for variable in variables:
                for slot in layout.slots_of(variable, item):
                    seen[slot] = variable.initial


def _places_holding(kind: Kind, layout: Layout) -> Iterator[tuple[Variable, int]]:
    for variable in layout.variables:
        if entry_type(variable.type) is kind:
            yield from ((variable, slot) for slot in layout.all_slots(variable))


class Likeness:
    """Two copies are alike if the player who is choosing could tell nothing by swapping them."""

    def __init__(self, kind: Kind, visibility: Visibility, code: Iterable[Instruction]) -> None:
        self._visibility, layout = visibility, visibility.layout
        self._places = list(_places_holding(kind, layout))
        self.own = [it for it in layout.variables if it.owner is kind]
        self.keyed = [it for it in layout.variables if it.keys is kind]
        self.marks: list[list[Hashable]] = [[sort] for sort in kind.fields["sort"].values]
        for number, named in enumerate(_singled_out(kind, code, layout.variables)):
            for copy in {*named} - {None}:
                self.marks[copy].append(number)

    def firsts(self, s: Slots, copies: Sequence[Any], names: Iterable[int]) -> list[Any]:
        """In place of each, the first that is like it. `names` are slots that may hold copies."""
        held, known, seen = self._holders(s, names), masks.known_to(s, s[YOU]), s
        if self._visibility.layout.hideable_states:
            spend(s, len(s) >> 4)
            hide_unseen_states(s, seen := s[:], self._visibility, s[YOU])
        first: dict[Hashable, Any] = {}
        found = {}
        for copy in sorted(copies):
            # A player who chooses among secret cards is looking at them.
            there = s if type(copy) is masks.Hidden else seen
            state = tuple(_as_known(there[slot], known) for slot in self._state_slots(copy))
            spend(s, 1 + len(state) + (len(self.marks[copy]) >> 3))
            found[copy] = first.setdefault((*self.marks[copy], state, *held[copy]), copy)
        return [found[copy] for copy in copies]

    def _state_slots(self, copy: int) -> Iterator[int]:
        layout = self._visibility.layout
        for variable in self.own:
            yield from layout.slots_of(variable, copy)
        for variable in self.keyed:
            yield from layout.all_slots(variable)[copy :: layout.width(variable)]

    def _holders(self, s: Slots, names: Iterable[int]) -> dict[Any, list[Hashable]]:
        held: dict[Any, list[Hashable]] = defaultdict(list)
        known, in_view = masks.known_to(s, s[YOU]), self._visibility.open_slots(s, s[YOU])
        spend(s, len(self._places) >> 2)
        for variable, slot in [*self._places, *((None, slot) for slot in names)]:
            cards = s[slot] if type(s[slot]) is tuple else (s[slot],)
            spend(s, len(cards) >> 2)
            has_order = (
                variable and variable.zone == "pile" and (not variable.secret or slot in in_view)
            )
            for at, card in enumerate(cards):
                if isinstance(card, int) and type(_as_known(card, known)) is not range:
                    held[card].append((slot, at) if has_order else slot)
        return held


def _singled_out(
    kind: Kind, code: Iterable[Instruction], variables: Iterable[Variable]
) -> Iterator[Iterable[Any]]:
    """Sets of copies that the rules or the items may treat differently from the rest."""
    one_by_one = [[copy] for copy in range(len(kind.ids))]
    needs_all = any(kind in (it.key_pair or ()) for it in variables)
    printed = {}
    for part in within(*(expr for instruction in code for expr in expressions_of(instruction))):
        match part:
            case Printed(values=values) if values is not kind.fields["sort"].values:
                printed[id(values)] = part
            # The class of a piece's shared id is derived from Const, and names no one copy.
            case Const(value=value) if entry_type(part.type) is kind and type(part) is Const:
                yield flattened(value)
            case Operation(name="first" | "last", operands=[Const(value=copies)]):
                if part.type is kind:
                    yield copies[:1] if part.name == "first" else copies[-1:]
            case Operation(name="entry", operands=[Const(), _]):
                needs_all |= part.type is kind
    for field in printed.values():
        if entry_type(field.type) is kind:
            yield from map(flattened, field.values)
        if isinstance(field.type, Per) and field.type.keys is kind:
            sorts = kind.fields["sort"].values
            for row in field.values:
                yield from ([copy] for copy, it in enumerate(row) if it != row[sorts[copy]])
        elif isinstance(field.type, Per) and isinstance(inner := field.type.of, Per):
            needs_all |= inner.keys is kind
    yield from one_by_one if needs_all else ()


def _as_known(value: Any, known: int) -> Hashable:
    """An unknown card is like no other."""
    if type(value) is tuple:
        return tuple(_as_known(it, known) for it in value)
    if type(value) is masks.Hidden and not known >> value.serial & 1:
        return range(value.serial, value.serial + 1)
    return value  # type: ignore[no-any-return]
