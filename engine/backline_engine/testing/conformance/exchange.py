"""Swaps hidden cards behind the rules' back. It is apart from sampling, which it helps to check."""

from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

from backline_engine.chance import Namer, SeededChance
from backline_engine.knowledge.masks import Hidden, hidden, known_to
from backline_engine.runtime.layout import FRAME
from backline_engine.state import State
from backline_rules.ir.types import ListOf, Type


class UnseenCard(NamedTuple):
    type: Type
    value: int


def unseen(state: State, viewer: int | None) -> dict[int, UnseenCard]:
    """The cards that `viewer` has not seen, each by a number that stays with it as it moves."""
    s, layout = state.slots, state.machine.layout
    known = known_to(s, viewer)
    return {
        card.serial: UnseenCard(zone.type.of, int(card))
        for zone in layout.secret_zones
        if isinstance(zone.type, ListOf)
        for slot in layout.all_slots(zone)
        for card in s[slot]
        if not known >> card.serial & 1
    }


def exchanged(state: State, values: Mapping[int, int]) -> State:
    """A clone in which the cards with these numbers have these values."""

    def replaced(value: Any) -> Any:
        if isinstance(value, Hidden) and value.serial in values:
            return hidden(values[value.serial], value.serial)
        return type(value)(map(replaced, value)) if type(value) in (tuple, list) else value

    twin = state.clone()
    s, layout = twin.slots, twin.machine.layout
    for zone in layout.secret_zones:
        for slot in layout.all_slots(zone):
            s[slot] = tuple(
                sorted(replaced(s[slot])) if zone.zone == "group" else replaced(s[slot])
            )
    s[layout.all_locals], s[FRAME] = replaced(s[layout.all_locals]), replaced(s[FRAME])
    twin.position_changed()
    return twin


class OtherShuffles(SeededChance):
    """Gives what its seed would, but for the cards with these numbers, which change places."""

    def __init__(self, seed: int, numbers: Container[int]) -> None:
        super().__init__(seed)
        self._numbers = numbers

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        order = super().shuffle(cards, name)
        places = [
            at
            for at, card in enumerate(order)
            if isinstance(card, Hidden) and card.serial in self._numbers
        ]
        for at, card in zip(places, [order[at] for at in places[1:] + places[:1]], strict=True):
            order[at] = card
        return order
