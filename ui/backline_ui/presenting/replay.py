"""A record, made ready to be gone through."""

from collections.abc import Sequence
from typing import Any

from backline_engine.messages import LogLine, Outcome
from backline_engine.protocol import LABEL_LIMIT
from backline_engine.records.reader import notes_in
from backline_engine.records.timeline import Timeline
from backline_engine.stand_ins import MARK, StandInLines, marked
from backline_ui.presenting import lines as ln
from backline_ui.presenting.offline import default_labels

_LONGEST_PROBLEM = 2_000


class Replay(Timeline):
    """A record, with what its table added. Raises BadRecord or RuleError."""

    def __init__(self, record: Any) -> None:
        super().__init__(record)
        if len(self.turn_starts) == 1:
            # A game without turns is paged by the times that everyone is asked at once.
            answers = ((at, self.after(at).sealed) for at in range(1, len(self.moves)))
            self.turn_starts += [at for at, it in answers if it and not any(it.values())]
        state = self.after(len(self.moves))
        self.resigned = _seats(record.get("resigned"), state.players)
        is_finished = state.over or bool(self.resigned)
        self.review = state.review(unfinished=True) if is_finished else None
        no_rivals = bool(self.resigned) and record.get("no_rivals") is True
        standings = state.standings(self.resigned, no_rivals=no_rivals) if is_finished else ()
        self.standings = tuple(standings)
        self.outcome = state.outcome(no_rivals=no_rivals) if is_finished else Outcome()
        self.returns = state.returns if state.over and not self.resigned else []
        """Empty unless the rules ended the game."""
        self.program = state.machine.program
        self.labels = _labels(record.get("labels"), default_labels(state))
        self.seat_names = [*self.labels, *state.scripted_seats]
        self._stand_ins = _stand_ins(record.get("stand_ins"), len(self.moves))
        self.notes = [
            it for it in notes_in(record) if it.move <= len(self.moves) and it.seat < state.players
        ]
        problem = record.get("problem")
        self.problem = problem[:_LONGEST_PROBLEM] if isinstance(problem, str) else ""
        """Why the game went no further, in the record of one that broke."""

    def mover(self, move: int, seat: int) -> str:
        """The name of the seat that made a move, marked if a bot stood in."""
        by_bot = any(whose == seat and first <= move < end for whose, first, end in self._stand_ins)
        return self.seat_names[seat] + MARK * by_bot

    def marked_log(self, log: Sequence[LogLine], moves: int) -> list[LogLine]:
        """`log` is of the position after so many moves."""
        progress = self.progress
        by_bots = (
            StandInLines(seat, *progress[first], progress[end][1])
            for seat, first, end in self._stand_ins
            if end <= moves
        )
        return marked(log, progress[moves][1], by_bots)


def _stand_ins(given: object, moves: int) -> list[tuple[int, int, int]]:
    found = []
    for entry in given if isinstance(given, list) else ():
        match entry:
            case [int(seat), int(first), int(end)] if 0 <= first < end <= moves:
                found.append((seat, first, end))
    return found


def _seats(given: object, players: int) -> list[int]:
    return [seat for seat in range(players) if seat in given] if isinstance(given, list) else []


def _labels(given: object, defaults: list[str]) -> list[str]:
    """A record comes from a file, so its labels may be anything or missing."""
    if not isinstance(given, list) or len(given) < len(defaults):
        return defaults
    return [
        ln.text(ln.words(label[:LABEL_LIMIT])) if isinstance(label, str) and label else default
        for label, default in zip(given, defaults, strict=False)
    ]
