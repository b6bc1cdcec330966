"""A record's steps: notes them as a game goes, and feeds them back to one."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from backline_engine.chance import Chance, Namer, rolled_as, shuffled_as
from backline_engine.errors import BadRecord, IllegalMove
from backline_engine.runtime.layout import HISTORY, Slots

RecordStep = str | dict[str, list[str]]
"""In a record: a move's id, or {"chance": the ids that a roll or a shuffle gave}."""


def note_step(
    s: Slots, step: str | tuple[Callable[[Any], str], Sequence[Any]], *option: object
) -> None:
    """Adds a move id or a chance outcome to the record. Outcomes get their ids when read."""
    if (earlier := s[HISTORY]) is not None:
        s[HISTORY] = (step, earlier, earlier[2] + 1, *option)


def history_of(steps: Sequence[RecordStep]) -> Any:
    history: Any = (None, None, 0)
    for count, step in enumerate(steps, 1):
        history = (step if isinstance(step, str) else (str, step["chance"])), history, count
    return history


def steps_since(s: Slots, since: int) -> list[RecordStep]:
    steps: list[RecordStep] = []
    step, earlier, count = s[HISTORY][:3]
    while count > since:
        steps.append({"chance": list(map(*step))} if isinstance(step, tuple) else step)
        step, earlier, count = earlier[:3]
    return steps[::-1]


class Playback:
    def __init__(self, steps: Sequence[RecordStep], taken: int = 0) -> None:
        self._steps = steps
        self._taken = taken

    def play_moves(self, play: Callable[[str], None]) -> None:
        for _ in self.moves(play):
            pass

    def moves(self, play: Callable[[str], None]) -> Iterator[str]:
        """Gives each move, and plays it when asked for the next."""
        while self._taken < len(self._steps):
            move = self._steps[self._taken]
            self._taken += 1
            if not isinstance(move, str):
                raise self._misfit("a move is due")
            yield move
            try:
                play(move)
            except IllegalMove as error:
                raise self._misfit(str(error)) from None

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        return self._outcome(times, lambda ids: rolled_as(ids, faces, name))

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        return self._outcome(len(cards), lambda ids: shuffled_as(ids, cards, name))

    def fork(self) -> Chance:
        return Playback(self._steps, self._taken)

    def _outcome(self, count: int, values_of: Callable[[list[str]], list[int]]) -> list[int]:
        self._taken += 1
        match self._steps[self._taken - 1 : self._taken]:
            case [{"chance": list(ids)}] if len(ids) == count and all(type(i) is str for i in ids):
                try:
                    return values_of(ids)
                except ValueError as error:
                    raise self._misfit(str(error)) from None
        raise self._misfit(f"a chance outcome with {count} entries is due")

    def _misfit(self, why: str) -> BadRecord:
        return BadRecord(f"step {self._taken} of the record does not fit its game: {why}")
