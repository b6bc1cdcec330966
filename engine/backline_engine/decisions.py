"""Puts a decision into words, for the seat that must make it."""

from backline_engine.closures import lookahead
from backline_engine.closures.machine import Machine
from backline_engine.closures.menus import BoundMove, Menu
from backline_engine.messages import Candidate, Decision, Move, Refusal
from backline_engine.runtime.faults import Unforeseeable
from backline_engine.runtime.layout import FUEL, PC, REFUSED, TRACER, WAITING, YOU, Slots, Value
from backline_rules import limits
from backline_rules.ir.walk import entry_type
from backline_rules.text import Text, text_of

_NONE = text_of("None")
_NOTHING_TO_CHOOSE = text_of("there is nothing to choose")
_SECRET_REASON = text_of("the rules do not allow it")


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
                Refusal(move, self._label(s, option), self.reason(refusal))
                for move, (option, refusal) in offer.refused.items()
            ),
        )

    def _move(self, move: str, option: BoundMove) -> Move:
        line, values = option
        picks = tuple(map(line.namers[0], values[0])) if line.amounts else ()
        label = self._label(self._slots, option)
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
                *self._label(*further),
                *text_of(" ("),
                *reason,
                *text_of(")"),
            )
        except Unforeseeable:
            return _SECRET_REASON

    def _label(self, s: Slots, option: BoundMove) -> Text:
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
    cards = sorted(machine.guarded(s, branch.sources[0], menu.place))
    return tuple(Candidate(branch.namers[0](card), show(s, card)) for card in cards)
