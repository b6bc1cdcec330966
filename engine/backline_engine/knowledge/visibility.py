"""Which seats see a place. Views, knowledge, look-ahead and samples all ask here."""

from collections.abc import Callable
from functools import cached_property
from typing import assert_never

from backline_engine.knowledge import masks
from backline_engine.runtime.faults import BREAKDOWNS
from backline_engine.runtime.layout import (
    FUEL,
    MOVER,
    PEEKED,
    SEAT_NAMES,
    SHOWN,
    TRACER,
    YOU,
    Layout,
    Slots,
    Value,
)
from backline_rules import limits
from backline_rules.ir.expressions import Variable
from backline_rules.ir.program import PLAYERS

Viewers = Callable[[Slots, int], tuple[int, ...]]
"""Gives the seats that see into a slot. Spectators see no secret, as they can talk to players."""


class Visibility:
    def __init__(self, layout: Layout, compile_team: Callable[[], Value]) -> None:
        self.layout = layout
        self._compile_team = compile_team

    def viewers(self, variable: Variable) -> Viewers:
        first, width = self.layout.slot(variable), self.layout.width(variable)
        match variable.seen_by:
            case "everyone":
                return lambda s, slot: tuple(range(len(s[SEAT_NAMES])))
            case "owner":
                return lambda s, slot: ((slot - first) // width,)
            case "others":
                return lambda s, slot: tuple(
                    [seat for seat in range(len(s[SEAT_NAMES])) if seat != (slot - first) // width]
                )
            case "team":
                return lambda s, slot: self.team_mates(s, (slot - first) // width)
            case "nobody":
                return lambda s, slot: ()
        assert_never(variable.seen_by)

    def looking(self, variable: Variable) -> Callable[[Slots, int], None]:
        """What to do when the rules read a secret slot that holds something."""
        viewers = self.viewers(variable)

        def look(s: Slots, slot: int) -> None:
            if s[SHOWN] and not (cards := masks.mask_of(s[slot])) & ~masks.shown_to(s, s[MOVER]):
                s[PEEKED] = s[PEEKED] or bool(cards & ~masks.shown_to(s, None))
                return
            s[PEEKED] = True
            if s[MOVER] is not None and s[MOVER] not in viewers(s, slot):
                masks.surprise(s)

        return look

    def open_slots(self, s: Slots, seat: int | None) -> set[int]:
        """The secret slots that `seat` sees into."""
        if self.is_by_team:
            s = s[:]
            s[FUEL] = limits.STEPS
        return {slot for slot, viewers in self._slots if seat in viewers(s, slot)}

    def team_mates(self, s: Slots, seat: int) -> tuple[int, ...]:
        """`seat` is among them. One whose team is `nothing`, or not yet settled, has no others."""
        trial, teams = s[:], {}
        trial[MOVER] = trial[TRACER] = None
        for trial[YOU] in s[self.layout.slot(PLAYERS)]:
            try:
                teams[trial[YOU]] = self._team(trial)
            except BREAKDOWNS:
                continue
        s[FUEL] = trial[FUEL]
        if (own := teams.get(seat)) is None:
            return (seat,)
        return tuple([it for it, team in teams.items() if team == own])

    @cached_property
    def _team(self) -> Value:
        with self.layout.compiling:
            return self._compile_team()

    @cached_property
    def is_by_team(self) -> bool:
        return any(it.seen_by == "team" for it in self.layout.secret_zones)

    @cached_property
    def _slots(self) -> list[tuple[int, Viewers]]:
        places = (it for it in self.layout.secret_zones if not it.is_seen_by_nobody)
        pairs = ((self.layout.all_slots(it), self.viewers(it)) for it in places)
        return [(slot, viewers) for slots, viewers in pairs for slot in slots]
