"""Checks that a game does not depend on how its sealed answers came in."""

import json
from collections.abc import Sequence
from random import Random
from typing import Any

from backline_engine.records.reader import replay
from backline_engine.state import State
from backline_engine.testing.conformance.twins import Played


def fault_in_answers(played: Sequence[Played], at: int, random: Random) -> str | None:
    """For the `as each of` block in which the move `at` was made."""
    steps = played[at].position.step_count
    block = [it for it in played if it.position.sealed and it.position.step_count == steps]
    real = block[-1].position.clone()
    real.play(block[-1].move, block[-1].seat)

    def answered(state: State, seats: Sequence[int]) -> Any:
        for seat in seats:
            for move in [it.move for it in block if it.seat == seat][len(state.sealed[seat]) :]:
                state.play(move, seat)
        return _fingerprint(state)

    seats = block[0].position.deciding
    for order in (seats[::-1], random.sample(seats, len(seats))):
        if answered(block[0].position.clone(), order) != _fingerprint(real):
            return "the same answers in another order gave a different game"
    state, seat = block[-1].position.clone(), random.choice(seats)
    if state.can_withdraw(seat):
        state.withdraw(seat)
        if state.sealed[seat] or seat not in state.deciding:
            return "an answer that was taken back is still there"
        if answered(state, state.deciding) != _fingerprint(real):
            return "taking an answer back and giving it again gave a different game"
    return None


def replays_with_answers(state: State) -> bool:
    """For a game in which some have answered. Raises BadRecord."""
    again = replay(json.loads(json.dumps(state.record())))
    return again.sealed == state.sealed and all(
        again.decision(seat) == state.decision(seat) for seat in range(state.players)
    )


def _fingerprint(state: State) -> Any:
    layout, seats = state.machine.layout, range(state.players)
    return (
        state.slots[layout.public.start : layout.secret.stop],
        state.steps(max(0, state.step_count - 100)),
        state.deciding,
        [state.log(seat) for seat in seats],
    )
