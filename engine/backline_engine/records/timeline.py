"""Gives the position at any move of a record, without holding them all."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from backline_engine.playback import Playback
from backline_engine.records.reader import unpack
from backline_engine.runtime.layout import CHANCE, LOG
from backline_engine.state import State

_CHECKPOINTS = 32
_LOG_BYTES = 2_000_000
"""A checkpoint lets go of a log that is larger than about this."""


class _Checkpoint(NamedTuple):
    moves: int
    state: State
    serves_from: int
    """One that has let go of its log is used only for positions well after it."""


class Timeline:
    """Plays the whole record once, so it raises BadRecord or RuleError at once or never."""

    def __init__(self, record: Any) -> None:
        game, players, options, self._steps = unpack(record)
        self.moves = [step for step in self._steps if isinstance(step, str)]
        self.turn_starts: list[int] = []
        """For each turn that has a position, how many moves came before its first."""
        self.progress: list[tuple[int, int]] = []
        """Before each move and after the last: the turn, and how many public lines there are."""
        start = game.before_set_up(players, options, Playback(self._steps), logged=True)
        game.begin(start)
        self._latest = _Checkpoint(0, start, 0)
        self._checkpoints = [self._latest]
        spacing, turn = len(self.moves) // _CHECKPOINTS + 1, None
        for moves, state in enumerate(self._play_from(start)):
            self.progress.append((state.turn, state.public_lines))
            if state.turn != turn:
                turn = state.turn
                self.turn_starts.append(moves)
            if moves and moves % spacing == 0:
                kept, serves_from = state.clone(), moves
                if _has_large_log(kept):
                    kept.slots[LOG], serves_from = (), moves + spacing
                self._checkpoints.append(_Checkpoint(moves, kept, serves_from))

    def after(self, moves: int) -> State:
        """The logged state after so many moves. It may be shared, so it must not be played on."""
        # One step on from the latest shares its log lines, by which a screen knows the new ones.
        start = self._latest
        if moves - start.moves not in (0, 1):
            start = next(it for it in reversed(self._checkpoints) if it.serves_from <= moves)
        state = next(islice(self._play_from(start.state), moves - start.moves, None))
        self._latest = _Checkpoint(moves, state, moves)
        return state

    def _play_from(self, start: State) -> Iterator[State]:
        """One copy of `start`, given before each move that is played on it, and after the last."""
        state = start.clone()
        taken = state.step_count + sum(map(len, state.sealed.values()))
        playback = state.slots[CHANCE] = Playback(self._steps, taken)
        for _ in chain(playback.moves(state.play), [None]):
            yield state


def _has_large_log(state: State) -> bool:
    size, link = 0, state.slots[LOG]
    while link and size <= _LOG_BYTES:
        size += 200 + sum(80 + len(span.text) for span in link[0].text)
        link = link[1]
    return size > _LOG_BYTES
