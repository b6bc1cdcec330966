"""A decision as its seat meets it: what is on offer, and in what words."""

from functools import cached_property

from backline_engine.closures import lookahead
from backline_engine.closures.machine import Machine
from backline_engine.closures.menus import BoundMove, Menu
from backline_engine.errors import IllegalMove
from backline_engine.messages import Candidate, Decision, Move, Refusal
from backline_engine.runtime.faults import Unforeseeable
from backline_engine.runtime.layout import (
    ANSWERS,
    FUEL,
    HALTED,
    LOOKING_AHEAD,
    MOVER,
    PC,
    PEEKED,
    REFUSED,
    TRACER,
    WAITING,
    YOU,
    Slots,
    Value,
)
from backline_rules import limits
from backline_rules.diagnostics import suggest
from backline_rules.ir.walk import entry_type
from backline_rules.text import Text, plain, text_of

_NONE = text_of("None")
_NOTHING_TO_CHOOSE = text_of("there is nothing to choose")
_SECRET_REASON = text_of("the rules do not allow it")
_NEXT = text_of("next: ")
_UNKNOWN = text_of("what follows is not known yet")
_MOVES_ON = text_of("play moves on")


class OpenDecision:
    """What is worked out once for a seat that must decide, however often it is asked for."""

    def __init__(self, machine: Machine, s: Slots, seat: int) -> None:
        self._machine, self._is_gathered = machine, bool(s[ANSWERS])
        self._table, self._seat = s[:] if self._is_gathered else s, seat
        self.slots = machine.gatherer.waiting(s, seat) if self._is_gathered else s
        """The position in which the seat decides."""

    @cached_property
    def offer(self) -> lookahead.Offer:
        return self._machine.ahead.offer(self.slots)

    @cached_property
    def worded(self) -> Decision:
        return DecisionWriter(self._machine, self.slots).decision(self.offer)

    @property
    def is_public(self) -> bool:
        """Whether everyone could have worked out the moves, and if more must follow the first."""
        if not (self._is_gathered and self.offer.is_public):
            return self.offer.is_public
        gatherer, s = self._machine.gatherer, self._table[:]
        gatherer.seal(s, self._seat, *next(iter(self.offer.moves.items())))
        return not gatherer.position(s, self._seat, s[ANSWERS][self._seat].moves)[PEEKED]

    def refusal(self, move: str) -> IllegalMove:
        if refused := self.offer.refused.get(move):
            reason = plain(DecisionWriter(self._machine, self.slots).reason(refused[1]))
            return IllegalMove(f'"{move}" cannot be played: {reason}')
        shown = repr(move[:80])[1:-1]
        return IllegalMove(f'"{shown}" is not a move on offer{suggest(shown, self.offer.moves)}')


def sealed_labels(machine: Machine, s: Slots, seat: int) -> tuple[Text, ...]:
    moves = s[ANSWERS][seat].moves if s[ANSWERS] and s[ANSWERS][seat] else ()
    return tuple(
        DecisionWriter(machine, there := machine.gatherer.position(s, seat, moves[:made])).label(
            there, (machine.compiled.menus[move.choice].branches[move.line], move.values)
        )
        for made, move in enumerate(moves)
    )


class DecisionWriter:
    """All the words of one decision, which share one budget."""

    def __init__(self, machine: Machine, s: Slots) -> None:
        self._machine = machine
        self._slots = s
        self._fuel = limits.STEPS

    def decision(self, offer: lookahead.Offer) -> Decision:
        s = self._slots
        menu = self._machine.compiled.menus[s[PC]]
        return Decision(
            seat=s[YOU],
            prompt=self._text(s, s[PC], lambda s: menu.prompt(s)),
            candidates=_candidates(self._machine, s[:], menu),
            moves=tuple(self._move(move, option) for move, option in offer.moves.items()),
            refusals=tuple(
                Refusal(
                    move,
                    self.label(s, option),
                    self.reason(refusal),
                    option[0].touches(option[1]),
                    option[0].seats(option[1]),
                )
                for move, (option, refusal) in offer.refused.items()
            ),
        )

    def sequel(self, choice: int | None) -> Text:
        """What follows a preview that stopped here, given the choice that look-ahead came to."""
        if choice is None or choice == HALTED:
            return _UNKNOWN if choice is None else _MOVES_ON
        s = self._slots[:]
        s[LOOKING_AHEAD], s[MOVER] = True, s[YOU]
        try:
            return (*_NEXT, *self._text(s, choice, self._machine.compiled.menus[choice].prompt))
        except Unforeseeable:
            return _UNKNOWN

    def _move(self, move: str, option: BoundMove) -> Move:
        line, values = option
        picks = tuple(map(line.namers[0], values[0])) if line.amounts else ()
        label = self.label(self._slots, option)
        return Move(move, label, line.touches(values), picks, line.seats(values))

    def reason(self, refusal: lookahead.RefusalPoint) -> Text:
        stopped, there, further = refusal
        if stopped == WAITING:
            return _NOTHING_TO_CHOOSE
        at, public = REFUSED - stopped, self._machine.layout.public
        try:
            reason = self._text(there, at, lambda s: self._machine.ahead.reasons[at](s))
            if further is None or further[0][public] == self._slots[public]:
                return reason
            # It speaks of a position that the player is not in, so it must say which.
            return (
                *text_of("then "),
                *self.label(*further),
                *text_of(" ("),
                *reason,
                *text_of(")"),
            )
        except Unforeseeable:
            return _SECRET_REASON

    def label(self, s: Slots, option: BoundMove) -> Text:
        def worded(s: Slots) -> Text:
            option[0].bind(s, option[1])
            return option[0].label(s) or _NONE

        return self._text(s, s[PC], worded)

    def _text(self, s: Slots, at: int, words: Value) -> Text:
        s = s[:]
        s[FUEL], s[TRACER] = self._fuel, None
        text: Text = self._machine.guarded(s, words, self._machine.code[at].place)
        self._fuel = s[FUEL]
        return text


def _candidates(machine: Machine, s: Slots, menu: Menu) -> tuple[Candidate, ...]:
    branch = menu.branches[0]
    if not branch.amounts:
        return ()
    show = machine.formatters.of(entry_type(branch.types[0]))
    s[FUEL] = limits.STEPS
    cards = sorted(machine.guarded(s, branch.offered[0], menu.place))
    return tuple(Candidate(branch.namers[0](card), show(s, card)) for card in cards)
