"""The state that each copy of a piece has: when it is hidden, and when two copies are alike."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

from backline_engine.knowledge import masks
from backline_engine.knowledge.visibility import Visibility
from backline_engine.runtime.faults import spend
from backline_engine.runtime.layout import BURIED, YOU, Layout, Slots
from backline_rules.ir.expressions import Variable
from backline_rules.ir.types import Kind
from backline_rules.ir.walk import entry_type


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

    def __init__(self, kind: Kind, layout: Layout, named: Iterable[int]) -> None:
        """`named` are the copies that the rules single out."""
        self._layout, self._sorts = layout, kind.fields["sort"].values
        self._places = list(_places_holding(kind, layout))
        self._own = [it for it in layout.variables if it.owner is kind]
        self._keyed = [it for it in layout.variables if it.keys is kind]
        is_paired = any(kind in (it.key_pair or ()) for it in layout.variables)
        self._unique = set(range(len(kind.ids)) if is_paired else named)

    def firsts(self, s: Slots, copies: Sequence[Any], names: Iterable[int]) -> list[Any]:
        """In place of each, the first that is like it. `names` are slots that may hold copies."""
        held, known = self._holders(s, names), masks.known_to(s, s[YOU])
        spend(s, len(copies) * (1 + len(self._own) + len(self._keyed)))
        first: dict[Hashable, Any] = {}
        found = {}
        for copy in sorted(copies):
            state = tuple(_as_known(s[slot], known) for slot in self._state_slots(copy))
            sort = ~copy if copy in self._unique else self._sorts[copy]
            found[copy] = first.setdefault((sort, state, tuple(held[copy])), copy)
        return [found[copy] for copy in copies]

    def _state_slots(self, copy: int) -> Iterator[int]:
        for variable in self._own:
            yield from self._layout.slots_of(variable, copy)
        for variable in self._keyed:
            yield from self._layout.all_slots(variable)[copy :: self._layout.width(variable)]

    def _holders(self, s: Slots, names: Iterable[int]) -> dict[Any, list[Hashable]]:
        held: dict[Any, list[Hashable]] = defaultdict(list)
        known = masks.known_to(s, s[YOU])
        spend(s, len(self._places) >> 2)
        for variable, slot in [*self._places, *((None, slot) for slot in names)]:
            cards = s[slot] if type(s[slot]) is tuple else (s[slot],)
            spend(s, len(cards) >> 2)
            has_order = variable and variable.zone == "pile" and not variable.secret
            for at, card in enumerate(cards):
                if isinstance(card, int) and type(_as_known(card, known)) is not range:
                    held[card].append((slot, at) if has_order else slot)
        return held


def _as_known(value: Any, known: int) -> Hashable:
    """An unknown card is like no other."""
    if type(value) is tuple:
        return tuple(_as_known(it, known) for it in value)
    if type(value) is masks.Hidden and not known >> value.serial & 1:
        return range(value.serial, value.serial + 1)
    return value  # type: ignore[no-any-return]
