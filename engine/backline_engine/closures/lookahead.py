"""Tries out a player's moves, as far as that player could foresee them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import NamedTuple

from backline_engine.analysis.risk import AS_CALLER, MAY_FAIL, SAFE
from backline_engine.closures.compiled import Compiled, OnDemand
from backline_engine.closures.menus import BoundMove, BoundMoves, check_count
from backline_engine.closures.steps.compiler import Mode, StepCompiler
from backline_engine.knowledge import masks
from backline_engine.runtime.faults import (
    BREAKDOWNS,
    Fault,
    Unforeseeable,
    out_of_fuel,
    rule_error,
    spend,
)
from backline_engine.runtime.layout import (
    FRAME,
    FUEL,
    HALTED,
    LOG,
    LOOKING_AHEAD,
    MAY_FAIL_AFTER,
    MOVER,
    PC,
    PEEKED,
    REFUSED,
    TRACER,
    TURN,
    WAITING,
    YOU,
    Closure,
    Slots,
    Value,
)
from backline_rules import limits
from backline_rules.ir.expressions import Expr

RefusalPoint = tuple[int, Slots, tuple[Slots, BoundMove] | None]
"""What the refusing step returned, or WAITING at a choice with no way on; the state there; and the
last further choice on the way, if there was one."""

_SUSPICIOUS_DEPTH = 6
"""After this many choices in a row, look-ahead checks whether it is going round in circles."""


class Offer(NamedTuple):
    """All that look-ahead made of a decision."""

    moves: BoundMoves
    refused: dict[str, tuple[BoundMove, RefusalPoint]]
    is_public: bool
    """Whether everyone could have worked out these moves."""


class LookAhead:
    def __init__(self, compiled: Compiled) -> None:
        self._compiled = compiled
        self._menus = compiled.menus
        self._liveness = compiled.liveness
        self.probe = StepCompiler(compiled, Mode.PROBE, self.attempt)
        self.reasons: dict[int, Value] = OnDemand(self.probe.reason_against, compiled.evaluator)
        self._position = slice(TURN, compiled.evaluator.layout.all_locals.stop)

    def moves(
        self,
        s: Slots,
        refused: dict[str, tuple[BoundMove, RefusalPoint]] | None = None,
        enough: int = sys.maxsize,
    ) -> BoundMoves:
        """The moves at the decision that `s` waits at; there is always one. The rest go into
        `refused`. Once `enough` are found, no more are tried out."""
        at = s[PC]
        try:
            branches = self._menus[at].branches
            least_risky = AS_CALLER if s[FRAME][MAY_FAIL_AFTER] else MAY_FAIL
            moves: BoundMoves = {}
            options = start = None
            for branch in branches:
                if (options and branch.is_last_resort) or (moves and branch.is_automatic):
                    continue
                options = branch.options(s)
                if options and branch.risk >= least_risky:
                    start = start or self._as_foreseen(s)
                    options = self._completable(s, start, options, refused, enough - len(moves))
                if options and len(moves := moves | options if moves else options) > limits.MOVES:
                    check_count(moves)
            if not moves:
                raise Fault("the game is stuck: this choice has no move that can be completed")
        except BREAKDOWNS as error:
            raise rule_error(error, self._compiled.code[at].place) from error
        return moves

    def automatic_target(self, s: Slots) -> int | None:
        """At a menu that ends in `else:`, where that block begins if there is no other move."""
        *lines, last = self._menus[s[PC]].branches
        try:
            start = self._as_foreseen(s)
            for line in lines:
                for move, option in line.options(s).items():
                    if self._completable(s, start, {move: option}, None):
                        return None
        except BREAKDOWNS as error:
            raise rule_error(error, self._compiled.code[s[PC]].place) from error
        return last.target

    def offer(self, s: Slots) -> Offer:
        s = s[:]
        s[FUEL], s[PEEKED], s[TRACER] = limits.STEPS, False, None
        refused: dict[str, tuple[BoundMove, RefusalPoint]] = {}
        moves = self.moves(s, refused)
        rests_on_secrets = s[PEEKED]
        if len(moves) == 1 and not refused:
            # The only line of a menu is forced, whatever trying it out may have looked at.
            s[FUEL], s[PEEKED] = limits.STEPS, False
            listed = sum(len(branch.options(s)) for branch in self._menus[s[PC]].branches)
            rests_on_secrets = s[PEEKED] or (rests_on_secrets and listed > 1)
        held = masks.mask_of(self._liveness.cards(s)) & ~masks.known_to(s, None)
        return Offer(moves, refused, not (rests_on_secrets or held))

    def _as_foreseen(self, s: Slots) -> Slots:
        """`s`, with a veil over each card that the rules hold and its player has not seen."""
        if not (cards := self._liveness.cards(s)):
            return s
        known = masks.known_to(s, s[YOU])
        if not masks.mask_of(cards) & ~known:
            return s
        s = s[:]
        self._liveness.exchange(s, lambda card: card if known >> card.serial & 1 else masks.VEIL)
        return s

    def _completable(
        self,
        s: Slots,
        start: Slots,
        options: BoundMoves,
        refused: dict[str, tuple[BoundMove, RefusalPoint]] | None,
        enough: int = sys.maxsize,
    ) -> BoundMoves:
        completable: BoundMoves = {}
        for move, option in options.items():
            if len(completable) >= enough:
                break
            start[FUEL] = s[FUEL]
            refusal = self._refusal(start, option, 0, None)
            s[FUEL] = start[FUEL]
            if refusal is None:
                completable[move] = option
            elif refused is not None:
                refused[move] = (option, refusal)
        s[PEEKED] = s[PEEKED] or start[PEEKED]
        return completable

    def _refusal(
        self, s: Slots, option: BoundMove, depth: int, visited: set[object] | None
    ) -> RefusalPoint | None:
        """Why `option` cannot be completed, whatever else its player chooses; None if it can."""
        trial, (branch, values), steps = s[:], option, self.probe.steps
        trial[FUEL] = left = trial[FUEL] - 4 - (len(s) >> 7)
        if left < 0:
            out_of_fuel()
        try:
            # The player knows these cards, so here any copy of one will do.
            if branch.binds_plainly:
                trial[branch.slots[0]] = values[0]
            elif values:
                branch.bind(trial, values)
            trial[LOOKING_AHEAD] = True
            trial[MOVER] = seat = s[YOU]
            at = branch.target
            try:
                while at >= 0:
                    at = steps[at](trial)
            except BREAKDOWNS as error:
                raise rule_error(error, self.probe.instruction_at(at).place) from error
            if at <= REFUSED:
                if trial[TRACER]:
                    trial[TRACER].refused_at(REFUSED - at)
                return at, trial, (s, option) if depth else None
            if at != WAITING or trial[YOU] != seat:
                return None
            return self._further_refusal(trial, depth + 1, visited)
        except Unforeseeable:
            return None
        finally:
            s[FUEL], s[PEEKED] = trial[FUEL], trial[PEEKED]

    def _further_refusal(
        self, s: Slots, depth: int, visited: set[object] | None
    ) -> RefusalPoint | None:
        if depth >= _SUSPICIOUS_DEPTH:
            if depth > limits.CALL_DEPTH:
                raise Fault(
                    f"look-ahead went through {limits.CALL_DEPTH} choices in a row without finding"
                    ' the end of the move; put each turn in "turn of …:"'
                )
            spend(s, len(s) >> 3)
            visited = set() if visited is None else visited
            if (position := (s[PC], s[FRAME], *s[self._position])) in visited:
                return WAITING, s, None
            visited.add(position)
        least_risky, first = AS_CALLER if s[FRAME][MAY_FAIL_AFTER] else MAY_FAIL, None
        try:
            menu = self._menus[s[PC]]
            for branch in menu.branches:
                if branch.risk < least_risky and branch.options(s):
                    return None
            for branch in menu.branches:
                if branch.risk >= least_risky:
                    for option in branch.options(s).values():
                        if (refusal := self._refusal(s, option, depth, visited)) is None:
                            return None
                        first = first or refusal
        except BREAKDOWNS as error:
            raise rule_error(error, self._compiled.code[s[PC]].place) from error
        return first or (WAITING, s, None)

    def attempt(self, effect: Expr, arguments: list[Value]) -> Callable[[Slots], bool]:
        enter = self.probe.effect_entrance(effect, arguments, HALTED, SAFE)
        return lambda s: self._can_complete(s, enter)

    def _can_complete(self, s: Slots, enter: Closure) -> bool:
        """Whether `you` could get to the end of the routine that `enter` calls."""
        spend(s, 4 + (len(s) >> 7))
        trial, seat = s[:], s[YOU]
        start = enter(trial)
        trial[LOOKING_AHEAD], trial[MOVER], trial[PEEKED] = True, seat, False
        try:
            stopped = self.probe.run(trial, start)
            if stopped == WAITING and trial[YOU] == seat:
                is_possible = self._further_refusal(trial, 1, None) is None
            else:
                is_possible = stopped > REFUSED
        except Unforeseeable:
            is_possible = True
        s[FUEL] = trial[FUEL]
        if trial[PEEKED]:
            s[PEEKED] = True
            if s[MOVER] not in (None, seat):
                masks.surprise(s)
        return is_possible

    def preview(self, s: Slots, option: BoundMove, steps: StepCompiler) -> tuple[Slots, int | None]:
        """The position after `option` and any choices that it forces, as far as can be foreseen.

        With it, the player's next choice; HALTED if they have none, and None if they cannot tell.
        """
        s, seat = self._as_foreseen(s)[:], s[YOU]
        s[FUEL], s[LOG], s[TRACER] = limits.STEPS, None, None
        try:
            for _ in range(limits.CALL_DEPTH):
                option[0].bind(s, option[1])
                s[LOOKING_AHEAD], s[MOVER] = True, seat
                if steps.run(s, option[0].target) != WAITING or s[YOU] != seat:
                    s[PC] = HALTED
                    break
                option, *others = self.moves(s, enough=2).values()
                if others:
                    break
        except Unforeseeable:
            s[PC] = None
        choice, s[PC], s[LOOKING_AHEAD], s[MOVER] = s[PC], HALTED, False, None
        return s, choice
