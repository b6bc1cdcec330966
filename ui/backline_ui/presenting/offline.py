"""Snapshots of a game that no table holds."""

from collections.abc import Sequence
from typing import cast

from backline_engine.game import Game
from backline_engine.messages import Outcome
from backline_engine.protocol import Preferences, Seat, Snapshot
from backline_engine.state import State


def snapshot_of(
    state: State,
    labels: Sequence[str],
    seat: int | None,
    preferences: Preferences,
    revision: int,
    *,
    choosing: bool = False,
) -> Snapshot:
    """What `seat` sees of `state`, with its decision if it is `choosing`. It has no review."""
    is_gathering = bool(state.sealed)
    return Snapshot(
        code="",
        game=cast(Game, state.game),
        options=state.options,
        status="finished" if state.over else "playing",
        revision=revision,
        seats=(
            *(Seat(label, "person", player=label) for label in labels),
            *(Seat(name, "scripted") for name in state.scripted_seats),
        ),
        watchers=0,
        seat=seat,
        view=state.view_for(seat),
        to_act=state.to_act,
        deciding=tuple(state.deciding),
        answered=tuple(it for it in state.sealed if it not in state.deciding),
        answer=state.answer(seat) if is_gathering and seat is not None else (),
        is_simultaneous=is_gathering,
        decision=state.decision(seat) if choosing else None,
        feed=tuple(state.log(seat)),
        standings=tuple(state.standings()) if state.over else (),
        outcome=state.outcome() if state.over else Outcome(),
        preferences=preferences,
    )


def default_labels(state: State) -> list[str]:
    manifest = cast(Game, state.game).manifest
    numbered = (f"{manifest.seat_word.capitalize()} {seat + 1}" for seat in range(state.players))
    return [*manifest.seat_names, *list(numbered)[len(manifest.seat_names) :]][: state.players]
