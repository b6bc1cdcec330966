"""A guided first game: a scenario with `teach` lines, cut into one beat for each move."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from backline_engine.game import Game
from backline_engine.scenarios.runner import ScenarioRun
from backline_engine.state import State
from backline_rules.diagnostics import ContentError
from backline_rules.ir.program import Scenario
from backline_rules.text import Text

GUIDE_FILE = "scenarios/guide.rules"
LEARNER = 0


@dataclass(frozen=True)
class Beat:
    state: State
    text: tuple[Text, ...]
    """Paragraphs to read at this position. `teach` waits for the next move that is named."""
    move: str | None
    """What is played next; None on the last beat."""
    yours: bool
    """Whether the learner makes the move. If not, it is a rival's, or forced and left unnamed."""


def guide_scenario(game: Game) -> Scenario:
    """The first scenario that teaches. Raises LookupError if none of those loaded does."""
    for scenario in game.program.scenarios:
        if any(step.verb == "teach" for step in scenario.steps):
            return scenario
    raise LookupError(f"{game.name} has no guided game")


def lesson(game: Game, scenario: Scenario | None = None) -> list[Beat]:
    """Raises ContentError if the guide's moves cannot be played."""
    scenario = scenario or guide_scenario(game)
    run = ScenarioRun.of(game, scenario)
    beats = []

    def note(move: str, seat: int | None, is_named: bool, text: tuple[Text, ...]) -> None:
        is_yours = is_named and (run.state.to_act if seat is None else seat) == LEARNER
        beats.append(Beat(run.state.clone(), text, move, is_yours))

    run.before_move = note
    if failure := run.through(scenario, checking=False):
        raise ContentError([failure])
    return [*beats, Beat(run.state, run.last_words, None, yours=False)]


@lru_cache(maxsize=8)
def beats_of(game: Game) -> list[Beat]:
    """Plays the whole guide, so a server asks on a thread first. Raises ContentError."""
    # Moves that nobody explains or makes are passed over; the log tells of them.
    return [it for it in lesson(game) if it.text or it.yours or it.move is None]
