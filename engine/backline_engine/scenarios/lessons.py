"""A guide: scenarios that teach, each a chapter, cut into beats to step through."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from backline_engine.errors import BadRecord
from backline_engine.game import Game
from backline_engine.scenarios.questions import LEARNER, Question
from backline_engine.scenarios.runner import ScenarioRun
from backline_engine.state import State
from backline_engine.tracing.review import Review
from backline_rules.diagnostics import ContentError
from backline_rules.ir.program import Scenario
from backline_rules.text import Text

GUIDE_FILE = "scenarios/guide.rules"


@dataclass(frozen=True)
class Beat:
    state: State
    text: tuple[Text, ...]
    """Paragraphs to read at this position. `teach` waits for the next move that is named."""
    move: str | None
    """What is played next, if anything is."""
    yours: bool
    """Whether the learner makes the move. If not, it is played for them."""
    question: Question | None = None
    """If set, the learner must find the move, and `move` is one of its right answers."""
    log_from: int = 0
    """The learner's log before this line tells of a position that the chapter replaced."""
    review: Review | None = None
    """Where the points came from, if the game is over and was played from its start."""


@dataclass(frozen=True)
class Chapter:
    game: Game
    scenario: Scenario
    beats: Sequence[Beat]
    """Those that follow from the first right answer to each question."""

    @property
    def name(self) -> str:
        return self.scenario.name

    def after(self, answers: Sequence[str]) -> Sequence[Beat]:
        """The beats that follow from these answers to the first questions. Raises ContentError."""
        return _pages(self.game, self.scenario, answers)


def guide_scenarios(game: Game) -> list[Scenario]:
    """Those that teach. A guide that asks nothing is its first scenario alone."""
    found = [it for it in game.program.scenarios if it.has("teach") or it.has("ask")]
    return found if any(it.has("ask") for it in found) else found[:1]


@lru_cache(maxsize=8)
def chapters_of(game: Game) -> list[Chapter]:
    """Plays the whole guide, so a server asks on a thread first.

    Raises ContentError for a broken guide, and LookupError if no scenario teaches.
    """
    if not (scenarios := guide_scenarios(game)):
        raise LookupError(f"{game.name} has no guided game")
    return [Chapter(game, it, _pages(game, it, ())) for it in scenarios]


def lesson(game: Game, scenario: Scenario | None = None, answers: Sequence[str] = ()) -> list[Beat]:
    """A beat for each move, and one after the last. Raises ContentError if one cannot be played."""
    scenario = scenario or guide_scenarios(game)[0]
    run = ScenarioRun.of(game, scenario)
    asks = scenario.has("ask")
    beats: list[Beat] = []

    def note(move: str, seat: int | None, is_named: bool, text: tuple[Text, ...]) -> None:
        is_asked = len(run.questions) > sum(it.question is not None for it in beats)
        is_learners = is_named and (run.state.to_act if seat is None else seat) == LEARNER
        question = run.questions[-1] if is_asked else None
        beats.append(
            Beat(run.state.clone(), text, move, is_asked if asks else is_learners, question)
        )

    run.before_move = note
    if failure := run.through(scenario, checking=False, answers=answers):
        raise ContentError([failure])
    beats.append(Beat(run.state, run.last_words, None, yours=False))
    return [replace(it, log_from=run.lines_before_play) for it in beats]


def _pages(game: Game, scenario: Scenario, answers: Sequence[str]) -> list[Beat]:
    # Moves that nobody explains or makes are passed over; the log tells of them.
    beats = [it for it in lesson(game, scenario, answers) if it.text or it.yours or not it.move]
    if beats[-1].state.over and not (scenario.has("given") or scenario.has("start")):
        # A review replays the game as a table would, where the first seat is never drawn for.
        with suppress(BadRecord):
            beats[-1] = replace(beats[-1], review=beats[-1].state.review())
    return [page for it in beats for page in _split(it)] if scenario.has("ask") else beats


def _split(beat: Beat) -> Iterator[Beat]:
    """A page for each paragraph, and one for the question."""
    for paragraph in beat.text:
        yield replace(beat, text=(paragraph,), move=None, yours=False, question=None)
    if beat.question:
        yield replace(beat, text=(beat.question.text,))
    elif not beat.text:
        yield beat
