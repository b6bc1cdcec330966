"""A bot's advice in a player's words, and what a move that was played cost beside it."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from backline_engine.bots import TIME_CAP, Advice, advise
from backline_engine.errors import IllegalMove, RuleError
from backline_engine.state import State
from backline_rules.text import Text

MOVES_IN_A_HINT = 3
COSTLY = 0.05
"""The least loss of a chance to win that is worth a remark. Two searches can differ by less."""
_LONGEST_PLAN = 12


class PlannedMove(NamedTuple):
    id: str
    label: Text
    prompt: Text = ()
    """Set where the label only names a thing, and so does not say what is done with it."""


class Suggestion(NamedTuple):
    move: PlannedMove
    chance: float
    """To win, from 0 to 1."""
    then: tuple[PlannedMove, ...] = ()
    """The rest of the turn, as far as the player can foresee it, less the forced moves."""


class Judgement(NamedTuple):
    """Of one move of a game, by what its player could see."""

    seat: int
    played: Suggestion
    best: Suggestion

    @property
    def cost(self) -> float:
        return self.best.chance - self.played.chance

    @property
    def is_costly(self) -> bool:
        return self.cost >= COSTLY


def suggest(sample: State) -> list[Suggestion]:
    """The best few moves of the seat to act, best first."""
    found = advise(sample, time_cap=TIME_CAP, count=MOVES_IN_A_HINT)
    return [it for advice in found if (it := _worded(sample, advice))]


def judge(sample: State, played: str) -> Judgement | None:
    """None if the move is not on offer in the sample, or the search did not get to it."""
    found = advise(sample, time_cap=TIME_CAP, count=1, also=played)
    if not (own := next((it for it in found if it.move == played), None)):
        return None
    made, best = _worded(sample, own), _worded(sample, found[0])
    assert sample.to_act is not None
    return Judgement(sample.to_act, made, best) if made and best else None


def _worded(sample: State, advice: Advice) -> Suggestion | None:
    """A plan that reads differently in another deal would name cards that the sample made up."""
    assert sample.to_act is not None
    other = sample.dealt_afresh(sample.to_act, secrets.randbits(64))
    plan, others = [*_plan(sample.clone(), advice)], [*_plan(other, advice)]
    pairs = zip(plan[1:], others[1:], strict=False)
    then = tuple(move for move, _ in takewhile(lambda it: it[0] == it[1], pairs))
    return Suggestion(plan[0], advice.chance, then) if plan else None


def _plan(state: State, advice: Advice) -> Iterator[PlannedMove]:
    seat, turn, is_sealed = state.to_act, state.turn, bool(state.sealed)
    with suppress(IllegalMove, RuleError):
        for count, move_id in enumerate((advice.move, *advice.then[:_LONGEST_PLAN])):
            if not (count and state.forced_move(seat)):
                if not (move := _planned(state, move_id)):
                    return
                yield move
            state.play(move_id, seat)
            if state.surprised or (state.to_act, state.turn) != (seat, turn):
                return
            # What follows the last answer depends on the others'.
            if is_sealed and not any(state.sealed.values()):
                return


def _planned(state: State, move_id: str) -> PlannedMove | None:
    decision = state.decision()
    for move in decision.moves if decision else ():
        if decision and move.id == move_id:
            prompt = () if state.line_name(move_id) else decision.prompt
            return PlannedMove(move.id, decision.full_label(move), prompt)
    return None
