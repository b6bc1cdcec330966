"""Compares two games that differ only in one choice, or in the chance that followed it.

It never asks the engine what a seat knows. If the seat was shown the same in both games, then it
cannot tell them apart, and so all that it is given must be the same too.
"""

from collections.abc import Iterator
from random import Random
from typing import Any

from backline_engine.chance import SeededChance
from backline_engine.errors import RuleError
from backline_engine.runtime.layout import CHANCE
from backline_engine.state import State

_MOST_OTHER_MOVES = 3
_MOST_FURTHER_MOVES = 6
_MOST_PREVIEWS = 4
_SAMPLE_SEEDS = (0, 1)


def leak_in_choice(before: State, move: str, random: Random) -> str | None:
    """What tells a later player that `move` was played, or how chance fell, if nothing shows it."""
    others = [it for it in before.moves() if it != move]
    for other in (move, *random.sample(others, min(len(others), _MOST_OTHER_MOVES))):
        one, twin = before.clone(), before.clone()
        if other == move:
            twin.slots[CHANCE] = SeededChance(random.getrandbits(64))
        viewers = [it for it in range(before.players) if other == move or it != before.to_act]
        try:
            one.play(move)
            twin.play(other)
            if not viewers or one.steps(before.step_count) == twin.steps(before.step_count):
                continue
            viewer = random.choice([it for it in viewers if it == one.to_act] or viewers)
            what = _first_difference(one, twin, viewer, len(before.log(viewer)), random)
        except RuleError:
            # Other promises are about rules that break.
            continue
        if what:
            cause = "how chance fell" if other == move else f'whether it was "{move}" or "{other}"'
            return (
                f"nothing shows the next player {cause}, but {what} depends on it;"
                " say it, or keep it in a secret zone"
            )
    return None


def _first_difference(one: State, twin: State, viewer: int, old: int, random: Random) -> str | None:
    """Plays both on with the same moves, for as long as they look the same to `viewer`."""
    for _ in range(_MOST_FURTHER_MOVES):
        if one.over:
            return None
        if one.view(viewer) != twin.view(viewer) or one.log(viewer, old) != twin.log(viewer, old):
            return None
        if one.to_act == viewer:
            for (what, real), (_, other) in zip(_given(one), _given(twin), strict=False):
                if real != other:
                    return what
        if not (shared := [it for it in one.moves() if it in twin.moves()]):
            return None
        move = random.choice(shared)
        one.play(move)
        twin.play(move)
    return None


def _given(state: State) -> Iterator[tuple[str, Any]]:
    """What the seat to act gets, beside its view."""
    seat, layout = state.to_act, state.machine.layout
    assert seat is not None
    for move in state.moves()[:_MOST_PREVIEWS]:
        yield "the preview of a move", state.preview(move).view_for(seat).to_json()
    for seed in _SAMPLE_SEEDS:
        s = state.sample(seat, seed).slots
        yield "what a bot is given", (s[layout.secret], s[layout.all_locals])
