"""Plays a game's moves again under rules that have been edited since."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from backline_engine.chance import Chance, Namer, SystemChance
from backline_engine.errors import IllegalMove, RuleError
from backline_engine.game import Game
from backline_engine.playback import RecordStep
from backline_engine.runtime.layout import CHANCE
from backline_engine.state import State


@dataclass(frozen=True)
class Replayed:
    state: State
    kept: int
    total: int
    """Both count moves."""
    stopped_by: str = ""
    """Why the next of the old moves could not be played."""


def replay_under(
    game: Game, players: int, options: Mapping[str, Any], steps: Sequence[RecordStep]
) -> Replayed:
    """`steps`, which another version of `game` gave, as far as they are still legal.

    Raises ValueError if the game is no longer for `players`, and RuleError if its set-up breaks.
    """
    moves = [step for step in steps if isinstance(step, str)]
    outcomes: list[list[list[str]]] = [[]]
    for step in steps:
        if isinstance(step, str):
            outcomes.append([])
        else:
            outcomes[-1].append(step["chance"])
    known = game.manifest.options
    options = {key: it for key, it in options.items() if key in known and it in known[key].values}

    state = game.before_set_up(players, options, _AsBefore(outcomes[0]), logged=True)
    game.begin(state)
    kept, stopped_by = 0, ""
    for move, followed_by in zip(moves, outcomes[1:], strict=True):
        after = state.clone()
        after.slots[CHANCE] = _AsBefore(followed_by)
        try:
            after.play(move)
            after.moves()
        except (IllegalMove, RuleError) as error:
            stopped_by = str(error)
            break
        state, kept = after, kept + 1
    state.slots[CHANCE] = SystemChance()
    return Replayed(state, kept, len(moves), stopped_by)


class _AsBefore:
    """Gives as much of one move's old outcomes as still fits, and leaves the rest to chance."""

    def __init__(self, outcomes: Sequence[list[str]]) -> None:
        self._outcomes = list(outcomes)
        self._fresh = SystemChance()

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        by_id = {name(face): face for face in faces}
        rolled = self._fresh.roll(faces, times, name)
        for at, before in enumerate(self._take(by_id)[:times]):
            rolled[at] = by_id.get(before, rolled[at])
        return rolled

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        """New cards go to the bottom, so that the old ones are dealt as they were."""
        left: dict[str, list[int]] = {}
        for card in cards:
            left.setdefault(name(card), []).append(card)
        kept = [left[before].pop() for before in self._take(left) if left.get(before)]
        new = [card for copies in left.values() for card in copies]
        return kept + self._fresh.shuffle(new, name)

    def fork(self) -> Chance:
        return _AsBefore(self._outcomes)

    def _take(self, possible: Mapping[str, object]) -> list[str]:
        """An edit may add or drop a roll or a shuffle, so outcomes are known by what they hold."""
        for at, outcome in enumerate(self._outcomes):
            if any(it in possible for it in outcome):
                return self._outcomes.pop(at)
        return []
