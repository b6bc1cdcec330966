"""Plays numbered games between bots. A game's number and the seed settle all that happens in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from backline_engine.chance import SeededChance
from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.lab.entrants import BotError, enter
from backline_engine.playback import RecordStep
from backline_engine.state import State
from backline_engine.tracing.review import Review
from backline_rules.limits import GAME_MOVES


class FinishedGame(NamedTuple):
    bots: Sequence[str]
    scores: Sequence[int]
    winners: Sequence[int]
    moves: int
    turns: int
    review: Review

    @property
    def margin(self) -> int:
        """From the best score to the next."""
        best, *others = sorted(self.scores, reverse=True)
        return best - others[0] if others else 0

    def leader(self, part: float) -> int | None:
        """Who alone was ahead when `part` of the turns had been played, if anyone.

        It is read between rounds, or whoever had just moved would seem to lead.
        """
        players, by_turn = len(self.scores), self.review.by_turn
        turn = round(self.turns * part / players) * players
        if players == 1 or not 0 < turn < len(by_turn) - 1:
            return None
        scores = list(by_turn[turn])
        return scores.index(max(scores)) if scores.count(max(scores)) == 1 else None


class FailedGame(NamedTuple):
    number: int
    problem: str
    steps: list[RecordStep]
    breaking_steps: list[RecordStep]
    """The move that broke the rules, and its dice. They stand apart so that `steps` replay."""


@dataclass(frozen=True)
class Playtest:
    game: Game
    bots: Sequence[str]
    """One for each seat."""
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    rotate: bool = False
    """Whether the bots move on one seat with each game."""
    force: Sequence[str] = ()
    most_moves: int = GAME_MOVES
    """A game that is still going after this many is taken never to end."""

    def seating(self, number: int) -> Sequence[str]:
        shift = -number % len(self.bots) if self.rotate else 0
        return (*self.bots[shift:], *self.bots[:shift])

    def play(self, number: int) -> FinishedGame | FailedGame:
        seeds = SeededChance(SeededChance(self.seed).next() + number)
        seating, state, sound_steps = self.seating(number), None, 0
        try:
            state = self.game.new(len(seating), seeds.next(), self.options, force=self.force)
            bots = [enter(name, seeds.next()) for name in seating]
            for moves in range(self.most_moves + 1):
                sound_steps = state.step_count
                if (seat := state.to_act) is None:
                    return _finished(state, seating, moves)
                if moves < self.most_moves:
                    state.play(bots[seat].choose(state))
            problem = (
                f"the game was not over after {self.most_moves:,} moves;"
                f" it was last at the decision at {state.waiting_at}"
            )
        except (RuleError, BotError) as error:
            problem = str(error)
        steps = state.steps() if state else []
        return FailedGame(number, problem, steps[:sound_steps], steps[sound_steps:])

    def record(self, failed: FailedGame) -> dict[str, Any]:
        """The game as far as it got."""
        blank = self.game.before_set_up(len(self.bots), self.options, SeededChance(0))
        return {
            **blank.record(),
            "steps": failed.steps,
            "breaking_steps": failed.breaking_steps,
            "problem": failed.problem,
        }


def _finished(state: State, seating: Sequence[str], moves: int) -> FinishedGame:
    if broken := state.broken_invariants():
        raise RuleError(broken[0])
    return FinishedGame(seating, state.scores, state.winners, moves, state.turn, state.review())
