"""Gathers the sealed answers to an `as each of` block.

Until all are in, the position stays as it was at the start of the block, and each seat answers on
a private copy of it. Then the machine runs the block for each seat in turn, with those answers.
"""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from backline_engine.closures.compiled import Compiled
from backline_engine.closures.lookahead import LookAhead
from backline_engine.closures.menus import BoundMove
from backline_engine.closures.steps.compiler import StepCompiler
from backline_engine.knowledge import masks, sampling
from backline_engine.runtime.faults import BREAKDOWNS, Fault, rule_error, spend
from backline_engine.runtime.layout import (
    ANSWERS,
    CHANCE,
    EXPOSED,
    FUEL,
    HALTED,
    HISTORY,
    KNOWN_TO,
    LOG,
    MOVER,
    PC,
    PEEKED,
    REFUSED,
    SERIAL,
    SURPRISED,
    TRACER,
    WAITING,
    YOU,
    Slots,
)
from backline_rules import limits
from backline_rules.ir import instructions as ir
from backline_rules.ir.program import PLAYERS
from backline_rules.ir.walk import expressions_of

_MOST_WORLDS = 200


class SealedMove(NamedTuple):
    id: str
    choice: int
    """The position of its `choose`."""
    line: int
    values: tuple[Any, ...]


class Answer(NamedTuple):
    """The ANSWERS slot has one for each player who is asked, and None for the others."""

    moves: tuple[SealedMove, ...] = ()
    is_complete: bool = False
    is_final: bool = False
    """Whether it has shown its player something, and so cannot be taken back."""


def deciding(s: Slots) -> list[int]:
    return [seat for seat, it in enumerate(s[ANSWERS]) if it and not it.is_complete]


def set_answer(s: Slots, seat: int, answer: Answer) -> None:
    s[ANSWERS] = (*s[ANSWERS][:seat], answer, *s[ANSWERS][seat + 1 :])


def withdraw(s: Slots, seat: int) -> None:
    set_answer(s, seat, Answer())
    s[YOU] = deciding(s)[0]


def reopened(s: Slots, seat: int) -> Slots:
    s = s[:]
    s[ANSWERS] = tuple(
        [it if who == seat else it and Answer() for who, it in enumerate(s[ANSWERS])]
    )
    s[YOU] = seat
    return s


class Gatherer:
    def __init__(self, compiled: Compiled, steps: StepCompiler) -> None:
        self._compiled, self._steps = compiled, steps
        self._players = compiled.evaluator.layout.slot(PLAYERS)
        self._is_secretive: dict[int, bool] = {}

    def ask(self, s: Slots) -> bool:
        """At a Gather. False if nobody has anything to answer."""
        gather = self._gather(s)
        asked: list[Answer | None] = [None] * len(s[self._players])
        try:
            for seat in map(int, s[self._compiled.evaluator.layout.slot(gather.players)]):
                if seat < len(asked) and gather.leads_to_choice:
                    spend(s, 4 + (len(s) >> 7))
                    trial = self.position(s, seat, (), s[FUEL])
                    s[FUEL] = trial[FUEL]
                    # Whether a player had a choice may be a secret, so that one is asked anyway.
                    if trial[PC] != gather.idle.at or trial[PEEKED]:
                        asked[seat] = Answer()
        except BREAKDOWNS as error:
            raise rule_error(error, gather.place) from error
        if any(asked):
            s[ANSWERS] = tuple(asked)
            s[YOU] = deciding(s)[0]
        return any(asked)

    def position(
        self, s: Slots, seat: int, moves: Sequence[SealedMove], fuel: int = limits.STEPS
    ) -> Slots:
        """The private copy after `moves`: waiting at the seat's next choice, or else HALTED."""
        gather, trial = self._gather(s), s[:]
        trial[YOU], trial[FUEL], trial[PEEKED] = seat, fuel, self._forks_in_secret(s[PC])
        trial[HISTORY] = trial[LOG] = trial[TRACER] = None
        trial[ANSWERS], trial[CHANCE] = (), s[CHANCE].fork()
        start = trial[:]
        self._run(trial, gather.block.at, gather)
        if trial[PC] < 0 and not moves:
            start[PC], start[FUEL], start[PEEKED] = gather.idle.at, trial[FUEL], trial[PEEKED]
            return start
        trial[EXPOSED] = 0
        for move in moves:
            if trial[PC] != move.choice:
                trial[PC] = HALTED
                break
            self._run(trial, self.take(trial, move), gather)
        return trial

    def waiting(self, s: Slots, seat: int) -> Slots:
        """The private copy of a seat that is deciding."""
        trial = self.position(s, seat, s[ANSWERS][seat].moves)
        if trial[PC] < 0:
            # Only a scenario's `given` can take a choice away.
            trial[PC] = self._gather(s).idle.at
        return trial

    def sample(
        self, s: Slots, seat: int, seed: int, ahead: LookAhead, likely: Slots | None = None
    ) -> Slots:
        """Those who have answered still have, but their answers are drawn afresh.

        The world `likely` is used if `seat`'s own answer fits it.
        """
        answers, s = s[ANSWERS], s[:]
        if (own := answers[seat]) and own.is_final:
            known = self.position(s, seat, own.moves)[KNOWN_TO + seat]
            s[KNOWN_TO + seat] |= known & (1 << s[SERIAL]) - 1
            likely = None
        dice = random.Random(seed)
        world = self._agreeing_world(s, seat, seed, dice, ahead, likely)
        for who, answer in enumerate(answers):
            if answer and answer.is_complete:
                while not world[ANSWERS][who].is_complete:
                    moves = ahead.moves(self.waiting(world, who))
                    self.seal(world, who, move := dice.choice(list(moves)), moves[move])
        if not deciding(world):
            set_answer(world, seat, Answer())
        return world

    def _agreeing_world(
        self,
        s: Slots,
        seat: int,
        seed: int,
        dice: random.Random,
        ahead: LookAhead,
        likely: Slots | None,
    ) -> Slots:
        """With only `seat`'s answer in it. Where that answer has led tells it something too."""
        compiled, own = self._compiled, s[ANSWERS][seat]
        reached = own and self.position(s, seat, own.moves)[PC]
        for _ in range(_MOST_WORLDS):
            world = likely or sampling.sample(
                s, compiled.liveness, compiled.evaluator.visibility, seat, seed
            )
            world[YOU], world[ANSWERS] = s[YOU], tuple([it and Answer() for it in s[ANSWERS]])
            if not own or (
                self._replays(world, seat, own.moves, ahead)
                and self.position(world, seat, world[ANSWERS][seat].moves)[PC] == reached
            ):
                return world
            seed, likely = dice.getrandbits(64), None
        set_answer(world, seat, Answer())
        return world

    def _replays(self, s: Slots, seat: int, moves: Sequence[SealedMove], ahead: LookAhead) -> bool:
        for move in moves:
            if s[ANSWERS][seat].is_complete:
                return False
            if not (option := ahead.moves(self.waiting(s, seat)).get(move.id)):
                return False
            self.seal(s, seat, move.id, option)
        return True

    def seal(self, s: Slots, seat: int, move: str, option: BoundMove) -> None:
        (line, values), answer = option, s[ANSWERS][seat]
        moves = (*answer.moves, SealedMove(move, line.choice, line.number, values))
        is_complete, is_final = True, answer.is_final
        if len(moves) > limits.CALL_DEPTH:
            fault = Fault(f"one answer has at most {limits.CALL_DEPTH} choices")
            raise rule_error(fault, self._gather(s).place)
        if line.target in self._gather(s).leads_to_choice:
            trial = self.position(s, seat, moves)
            s[FUEL] = trial[FUEL]
            is_complete = trial[PC] < 0
            # That no choice follows can tell as much as one that does.
            is_final = (
                is_final
                or trial[EXPOSED] == SURPRISED
                or not (is_complete or self._compiled.menus[trial[PC]].is_foreseeable)
                or (self._forks_in_secret(s[PC]) and self._holds_unknown(s, seat))
            )
        set_answer(s, seat, Answer(moves, is_complete, is_final))

    def _holds_unknown(self, s: Slots, seat: int) -> bool:
        return bool(masks.mask_of(self._compiled.liveness.cards(s)) & ~masks.known_to(s, seat))

    def take(self, s: Slots, move: SealedMove) -> int:
        """Makes `move` at the choice that `s` waits at, and gives where to go on."""
        line = self._compiled.menus[move.choice].branches[move.line]
        if move.values:
            line.take(s, move.values)
        return line.target

    def next_move(self, s: Slots) -> int:
        """The same for the next of the answers of `you`, once all are in."""
        answer = s[ANSWERS][s[YOU]]
        if not (answer and answer.moves and answer.moves[0].choice == s[PC]):
            raise Fault("this choice came up only once the others' answers were carried out")
        set_answer(s, s[YOU], answer._replace(moves=answer.moves[1:]))
        s[MOVER] = s[YOU]
        return self.take(s, answer.moves[0])

    def _run(self, s: Slots, at: int, gather: ir.Gather) -> None:
        """As far as the next choice, but no further than one could follow."""
        steps, s[MOVER] = self._steps.steps, s[YOU]
        try:
            while at in gather.leads_to_choice:
                at = steps[at](s)
        except BREAKDOWNS as error:
            raise rule_error(error, self._steps.instruction_at(at).place) from error
        if at <= REFUSED:
            fault = Fault("a requirement failed before there was a choice that could avoid it")
            raise rule_error(fault, self._compiled.code[REFUSED - at].place)
        s[MOVER] = None
        if at != WAITING:
            s[PC] = HALTED

    def _forks_in_secret(self, at: int) -> bool:
        """Reading a secret place is noticed as it happens, but reading a name is not."""
        if at not in self._is_secretive:
            code, gather = self._compiled.code, self._compiled.code[at]
            assert isinstance(gather, ir.Gather)
            forks = (it for it in gather.leads_to_choice if type(code[it]) in (ir.Jump, ir.Next))
            tests = [test for it in forks for test in expressions_of(code[it])]
            self._is_secretive[at] = self._compiled.hider.privacy.rests_on_secrets(*tests)
        return self._is_secretive[at]

    def _gather(self, s: Slots) -> ir.Gather:
        gather = self._compiled.code[s[PC]]
        assert isinstance(gather, ir.Gather)
        return gather
