"""Gives the position at any move of a record, without holding them all."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from backline_engine.machine.layout import CHANCE, LOG
from backline_engine.playback import Playback
from backline_engine.records import unpack
from backline_engine.scenarios.openings import begin
from backline_engine.shown import LogLine
from backline_engine.state import State

_CHECKPOINTS = 32
_LOG_BYTES = 1_000_000
"""Roughly how much of its log a position keeps, which is more than a screen scrolls back."""


class _Position(NamedTuple):
    moves: int
    state: State
    log_bytes: int


class Timeline:
    """Plays the whole record once, so it raises BadRecord or RuleError at once or never."""

    def __init__(self, record: Any) -> None:
        game, players, options, self._steps = unpack(record)
        self.moves = [step for step in self._steps if isinstance(step, str)]
        self.turn_starts: list[int] = []
        """For each turn that has a position, how many moves came before its first."""
        self._checkpoints: list[_Position] = []
        state = game.before_set_up(players, options, Playback(self._steps), logged=True)
        begin(state)
        start = _Position(0, state, _shorten_log(state, (), 0))
        spacing, turn = len(self.moves) // _CHECKPOINTS + 1, None
        for position in self._play_from(start):
            if position.state.turn != turn:
                turn = position.state.turn
                self.turn_starts.append(position.moves)
            if position.moves % spacing == 0 or position.moves == len(self.moves):
                self._checkpoints.append(position._replace(state=position.state.clone()))
        self._latest = self._checkpoints[0]

    def after(self, moves: int) -> State:
        """The logged state after so many moves. It may be shared, so it must not be played on."""
        earlier = (it for it in (self._latest, *self._checkpoints) if it.moves <= moves)
        nearest = max(earlier, key=lambda it: it.moves)
        # One step on from the latest shares its log lines, by which a screen knows the new ones.
        start = self._latest if self._latest.moves == moves - 1 else nearest
        self._latest = next(islice(self._play_from(start), moves - start.moves, None))
        return self._latest.state

    def _play_from(self, start: _Position) -> Iterator[_Position]:
        """`start` and each position after it, all in one state that is played on."""
        moves, state, log_bytes = start.moves, start.state.clone(), start.log_bytes
        playback = state.slots[CHANCE] = Playback(self._steps, state.step_count)
        counted = state.slots[LOG]
        # Asking for a move plays the one before, and there is a position after the last.
        for _ in chain(playback.moves(state), [None]):
            log_bytes = _shorten_log(state, counted, log_bytes)
            counted = state.slots[LOG]
            yield _Position(moves, state, log_bytes)
            moves += 1


def _shorten_log(state: State, counted: Any, size: int) -> int:
    """Gives the log's size, from the `size` that it had when it ended at the link `counted`."""
    link = state.slots[LOG]
    while link is not counted:
        size, link = size + _bytes_of(link[0]), link[1]
    if size <= 2 * _LOG_BYTES:
        return size
    kept, size, link = [], 0, state.slots[LOG]
    while size < _LOG_BYTES:
        line, link = link
        kept.append(line)
        size += _bytes_of(line)
    state.slots[LOG] = ()
    for line in reversed(kept):
        state.slots[LOG] = (line, state.slots[LOG])
    return size


def _bytes_of(line: LogLine) -> int:
    return 200 + sum(80 + len(span.text) for span in line.text)
