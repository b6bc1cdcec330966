"""Makes secret cards of the values that `analysis/privacy.py` finds to be private."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from backline_engine.analysis.privacy import Privacy, Private
from backline_engine.knowledge import masks
from backline_engine.knowledge.masks import EVERYONE, Hidden
from backline_engine.runtime.faults import spend
from backline_engine.runtime.layout import (
    BURIED,
    EXPOSED,
    FRAME,
    GUESSES,
    KNOWN_TO,
    KNOWN_TO_ALL,
    LOOKING_AHEAD,
    MOVER,
    SEAT_NAMES,
    SURPRISED,
    Layout,
    Slots,
    Value,
)
from backline_rules.ir.expressions import Local
from backline_rules.ir.types import PLAYER

_TIDY_EVERY = 64


class Hider:
    def __init__(self, privacy: Privacy, layout: Layout) -> None:
        self.privacy = privacy
        self._layout = layout
        self.derived = {layout.slot(local): local for local in privacy.derived}
        self._values = [
            slot
            for it in layout.secret_zones
            if it.is_secret_value
            for slot in layout.all_slots(it)
        ]
        self._made: dict[Local, Callable[[Slots, Any], Any]] = {}

    def entering(self, at: int) -> Callable[[Slots, Any, int], Any] | None:
        """Hides the cards that the instruction at `at` puts in a zone, but for those of a mask."""
        if at not in self.privacy.entries:
            return None
        return self._hider(self.privacy.of_entry(at))

    def hide_held(self, s: Slots, slots: Iterable[int]) -> None:
        """At a decision, for what was worked out from a private value and is still needed."""
        for slot in slots:
            if local := self.derived.get(slot):
                if local not in self._made:
                    self._made[local] = self._hider(self.privacy.of_local(local))
                s[slot] = self._made[local](s, s[slot])

    def detached(self, s: Slots, picked: Sequence[Any]) -> Sequence[Any]:
        """A pick among secret values is a copy. As the very card, it would tell whose it was."""
        if not (self._values and (cards := masks.mask_of(picked))):
            return picked
        spend(s, len(self._values) >> 3)
        cards &= masks.mask_of(s[slot][0] for slot in self._values)
        return [int(it) if masks.mask_of([it]) & cards else it for it in picked]

    def candidates(self, local: Local) -> Value:
        return _candidates(self.privacy.of_local(local))

    def guessed(self, s: Slots, values: Sequence[int], among: Iterable[int], knowers: int) -> Any:
        self.tidy(s)
        return masks.guessed(s, values, among, knowers, self._layout.seats)

    def _hider(self, private: Private) -> Callable[..., Any]:
        inputs, candidates = [*map(self._layout.slot, private.inputs)], _candidates(private)

        def hide(s: Slots, value: Any, kept: int = 0) -> Any:
            # Look-ahead goes only where its player can see, and is then thrown away.
            if s[LOOKING_AHEAD]:
                return value
            knowers = self._knowers(s, masks.cards_in(tuple([s[slot] for slot in inputs])))
            if private.is_movers_only:
                is_foreseen = s[MOVER] is not None and s[EXPOSED] != SURPRISED
                knowers &= 1 << s[MOVER] if is_foreseen else 0

            def hidden(it: Any) -> Any:
                if type(it) is tuple:
                    return tuple(map(hidden, it))
                if type(it) is Hidden and (
                    private.is_copied
                    or kept >> it.serial & 1
                    or not self._knowers(s, [it]) & ~knowers
                ):
                    return it
                return it if it is None else self.guessed(s, [it], candidates(s), knowers)[0]

            return hidden(value)

        return hide

    def _knowers(self, s: Slots, cards: Iterable[Hidden]) -> int:
        """The seats that know all of `cards`, as a mask."""
        if not (secret := masks.mask_of(cards) & ~s[KNOWN_TO_ALL]):
            return EVERYONE
        seats = range(self._layout.seats)
        return sum(1 << seat for seat in seats if not secret & ~s[KNOWN_TO + seat])

    def tidy(self, s: Slots) -> None:
        """Now and then, forgets the guesses about cards that are gone.

        The newest are kept, as they may not have been put anywhere yet.
        """
        layout, guesses = self._layout, s[GUESSES]
        if not guesses or len(guesses) % _TIDY_EVERY:
            return
        places = (*s[layout.secret], *s[layout.all_locals], s[FRAME], s[BURIED])
        present = masks.mask_of(masks.cards_in(places)) & ~s[KNOWN_TO_ALL]
        old = [it for it in guesses[: -_TIDY_EVERY // 2] if it.serials & present]
        s[GUESSES] = (*old, *guesses[-_TIDY_EVERY // 2 :])


def _candidates(private: Private) -> Value:
    candidates = private.candidates
    if private.type == PLAYER:
        return lambda s: [seat for seat in candidates if seat < len(s[SEAT_NAMES])]
    return lambda s: candidates
