"""Stores secret values, and keeps track of who knows them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from backline_engine.analysis.secret_values import SecretValues
from backline_engine.knowledge import masks
from backline_engine.knowledge.hiding import Hider
from backline_engine.knowledge.masks import NOTHING, Hidden
from backline_engine.knowledge.visibility import Visibility
from backline_engine.runtime.faults import spend
from backline_engine.runtime.layout import (
    KNOWN_TO,
    KNOWN_TO_ALL,
    LOOKING_AHEAD,
    SEAT_NAMES,
    SHOWN,
    YOU,
    Layout,
    Slots,
)
from backline_rules.ir.expressions import Variable
from backline_rules.ir.types import PLAYER

Store = Callable[[Slots, int, Any], None]
"""Puts a value in a slot."""


class SecretStore:
    def __init__(
        self, values: SecretValues, hider: Hider, visibility: Visibility, layout: Layout
    ) -> None:
        self._values, self._hider = values, hider
        self._visibility, self._layout = visibility, layout

    def store(self, at: int, variable: Variable, *, builds_on_old: bool = False) -> Store:
        """For the instruction at `at`."""
        knowledge, viewers = self._values.knowledge(at), self._visibility.viewers(variable)
        blur = self._blur(variable)

        def store(s: Slots, slot: int, value: Any) -> None:
            (old,) = s[slot]
            if knowledge == "copied" and type(value) is Hidden:
                masks.bury(s, [old])
                s[slot] = (value,)
                for viewer in viewers(s, slot):
                    masks.show(s, [value], viewer)
                return
            is_public = knowledge != "guessed" and (
                not builds_on_old or s[KNOWN_TO_ALL] >> old.serial & 1
            )
            masks.bury(s, [old])
            s[slot] = (masks.public(value),)
            if not is_public:
                blur(s, [slot])

        return store

    def before(self, at: int) -> Callable[[Slots], None] | None:
        """Blurs whatever the instruction at `at` may lead to a private change of."""
        layout = self._layout
        in_order = sorted(self._values.blurs.get(at, ()), key=lambda it: layout.slot(it.variable))
        blurs = [
            (layout.all_slots(it), layout.width(it) * is_yours, self._blur(it))
            for it, is_yours in in_order
        ]

        def run(s: Slots) -> None:
            for slots, width, blur in blurs:
                if width and s[YOU] is not None:
                    slots = slots[s[YOU] * width :][:width]
                blur(s, slots)

        return run if blurs else None

    def detacher(self) -> Callable[[Slots, Sequence[Any]], None] | None:
        """Parts each secret value from the card of a zone that it was set to, before such cards
        are shuffled or revealed. To see the card must not be to see who had picked it."""
        values = (it for it in self._layout.secret_zones if it.is_secret_value)
        blurs = [(self._layout.all_slots(it), self._blur(it)) for it in values]

        def run(s: Slots, cards: Sequence[Any]) -> None:
            serials = masks.mask_of(cards) & ~s[KNOWN_TO_ALL]
            for slots, blur in blurs if serials else ():
                spend(s, len(slots) >> 3)
                if sharing := [slot for slot in slots if serials >> s[slot][0].serial & 1]:
                    blur(s, sharing)

        return run if blurs else None

    def _blur(self, variable: Variable) -> Callable[[Slots, Iterable[int]], None]:
        viewers = self._visibility.viewers(variable)
        candidates = [NOTHING if it is None else it for it in self._values.candidates(variable)]

        def blur(s: Slots, slots: Iterable[int]) -> None:
            # Look-ahead goes only where its player can see, and is then thrown away.
            if s[LOOKING_AHEAD]:
                return
            seats, in_view = len(s[SEAT_NAMES]), masks.shown_to(s, None)
            slots = [slot for slot in slots if not in_view >> s[slot][0].serial & 1]
            among = [it for it in candidates if it < seats or variable.type != PLAYER]
            before = [s[slot][0] for slot in slots]
            self._hider.tidy(s)
            masks.bury(s, before)
            for slot, old, new in zip(slots, before, masks.blurred(s, before, among), strict=True):
                s[slot] = (new,)
                for viewer in viewers(s, slot):
                    s[KNOWN_TO + viewer] |= 1 << new.serial
                if s[SHOWN]:
                    _keep_shown(s, old, new, range(seats))

        return blur


def _keep_shown(s: Slots, old: Hidden, new: Hidden, seats: Sequence[int]) -> None:
    shown = list(s[SHOWN])
    for seat in seats:
        if masks.shown_to(s, seat) >> old.serial & 1:
            s[KNOWN_TO + seat] |= 1 << new.serial
            shown[seat] |= 1 << new.serial
    s[SHOWN] = tuple(shown)
