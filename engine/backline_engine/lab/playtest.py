"""Plays numbered games between bots. A game's number and the seed settle all that happens in it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from backline_engine.bots import LEVELS
from backline_engine.chance import Chance, Favouring, SeededChance, favouring
from backline_engine.errors import IllegalMove, RuleError
from backline_engine.forcing import ids_of
from backline_engine.game import Game
from backline_engine.lab.compiled import CompiledTable
from backline_engine.lab.entrants import BotError, enter
from backline_engine.playback import RecordStep
from backline_engine.state import State
from backline_engine.tracing.review import Review
from backline_engine.wasm.errors import TooLarge, Trapped
from backline_engine.wasm.steps import NotedChance, NotingChance
from backline_rules.ir.instructions import EndGame
from backline_rules.limits import GAME_MOVES
from backline_rules.text import plain

_NO_TEAM = "No team"


class FinishedGame(NamedTuple):
    bots: Sequence[str]
    scores: Sequence[int]
    winners: Sequence[int]
    moves: int
    turns: int
    review: Review
    returns: Sequence[float]
    sides: Sequence[int]
    teams: dict[int, str]
    """The name of each side, in a game of teams."""
    reason: str

    @property
    def is_shared(self) -> bool:
        return 0 < max(self.returns) < 1

    @property
    def margin(self) -> int:
        """From the best side's score to the next."""
        best, *others = sorted(self._by_side(self.scores).values(), reverse=True)
        return best - others[0] if others else 0

    def leader(self, part: float) -> int | None:
        """The side that alone was ahead when `part` of the turns had been played, if any.

        It is read between rounds, or whoever had just moved would seem to lead.
        """
        players, by_turn = len(self.scores), self.review.by_turn
        turn = round(self.turns * part / players) * players
        if not any(self.sides) or not 0 < turn < len(by_turn) - 1:
            return None
        scores = self._by_side(by_turn[turn])
        ahead = [side for side, score in scores.items() if score == max(scores.values())]
        return ahead[0] if len(ahead) == 1 else None

    def count_sides(self, seats: Iterable[int]) -> int:
        """Partners win or lose as one, so together they are a single piece of evidence."""
        return len({self.sides[seat] for seat in seats})

    def _by_side(self, scores: Sequence[int]) -> dict[int, int]:
        """The best on each."""
        return {side: score for score, side in sorted(zip(scores, self.sides, strict=True))}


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

    @property
    def is_cooperative(self) -> bool:
        """Whether nobody has a rival, as in a solo game too."""
        return len(self.bots) == 1 or self.game.program.is_cooperative

    @cached_property
    def has_common_verdict(self) -> bool:
        """Whether the table wins or loses as one, and does not just play for a score."""
        code = self.game.program.code
        return self.is_cooperative and any(isinstance(it, EndGame) and it.verdict for it in code)

    def seating(self, number: int) -> Sequence[str]:
        shift = -number % len(self.bots) if self.rotate else 0
        return (*self.bots[shift:], *self.bots[:shift])

    def play(self, number: int) -> FinishedGame | FailedGame:
        return next(self.games([number]))

    def games(self, numbers: Iterable[int]) -> Iterator[FinishedGame | FailedGame]:
        """Play nothing else on this thread meanwhile: these games keep hold of the sandbox."""
        table = None
        for number in numbers:
            steps: Sequence[int] = ()
            moves: Sequence[str] = ()
            is_broken = False
            try:
                set_up = self._forced_set_up(number) if self.force else ()
                if set_up is not None and (table := table or self._compiled_table()):
                    if finished := self._in_sandbox(table, number, set_up):
                        yield finished
                        continue
                    steps, moves, is_broken = table.steps(), table.moves(), table.broke_the_rules
            except TooLarge:
                pass
            except Trapped as error:
                self.game.backend.discard(error)
            # If the rules are at fault, the closures now say where.
            game, table = self.on_closures(number, steps, moves), None
            if is_broken and isinstance(game, FinishedGame):
                self.game.backend.report(
                    f"the two engines disagree about whether game {number} breaks the rules"
                )
            yield game

    def on_closures(
        self, number: int, steps: Sequence[int] = (), moves: Sequence[str] = ()
    ) -> FinishedGame | FailedGame:
        """It begins with the chance of the kernel's `steps`, and with `moves`."""
        seeds = SeededChance(self._seed_of(number))
        seating, state, sound_steps = self.seating(number), None, 0
        fair = SeededChance(seeds.next())
        chance = NotedChance(steps, fair) if steps else favouring(fair, self._forced_ids)
        try:
            self.game.begin(begun := self._blank(chance))
            state, bots = begun, [enter(name, seeds.next()) for name in seating]
            for made in range(self.most_moves + 1):
                sound_steps = state.step_count
                if (seat := state.to_act) is None:
                    return finished_game(state, seating, made, state.review())
                if made < self.most_moves:
                    state.play(moves[made] if made < len(moves) else bots[seat].choose(state))
            problem = (
                f"the game was not over after {self.most_moves:,} moves;"
                f" it was last at the decision at {state.waiting_at}"
            )
        except (RuleError, BotError) as error:
            problem = str(error)
        except IllegalMove as error:
            self.game.backend.report(f"the two engines disagree in game {number} ({error})")
            return self.on_closures(number)
        played = state.steps() if state else []
        return FailedGame(number, problem, played[:sound_steps], played[sound_steps:])

    def _compiled_table(self) -> CompiledTable | None:
        if self.game.opening or not set(self.bots) <= set(LEVELS):
            return None
        if not (sandbox := self.game.backend.sandbox()):
            return None
        return CompiledTable(sandbox, self._blank(SeededChance(0)), self.most_moves)

    def _in_sandbox(
        self, table: CompiledTable, number: int, set_up: Sequence[int]
    ) -> FinishedGame | None:
        seating = self.seating(number)
        played = table.play(self._seed_of(number), seating, set_up)
        with suppress(RuleError):
            return played and finished_game(played.end, seating, played.moves, played.review)
        return None

    def _forced_set_up(self, number: int) -> Sequence[int] | None:
        """Its chance, as the kernel's steps. None unless it brings up all the forced items."""
        fair = SeededChance(SeededChance(self._seed_of(number)).next())
        noting = NotingChance(forcing := Favouring(fair, self._forced_ids))
        try:
            self.game.begin(self._blank(noting))
        except RuleError:
            return None
        return None if forcing.waiting else noting.words

    @cached_property
    def _forced_ids(self) -> list[str]:
        return ids_of(self.game.forcing.in_full(self.force))

    def _seed_of(self, number: int) -> int:
        return SeededChance(self.seed).next() + number

    def _blank(self, chance: Chance) -> State:
        return self.game.before_set_up(len(self.bots), self.options, chance)

    def record(self, failed: FailedGame) -> dict[str, Any]:
        """The game as far as it got."""
        return {
            **self._blank(SeededChance(0)).record(),
            "steps": failed.steps,
            "breaking_steps": failed.breaking_steps,
            "problem": failed.problem,
        }


def without_numbers(reason: str) -> str:
    """So that "out of time in round 3" and "… round 4" count as one ending."""
    return re.sub(r"\d+", "N", reason)


def finished_game(state: State, seating: Sequence[str], moves: int, review: Review) -> FinishedGame:
    if broken := state.broken_invariants():
        raise RuleError(broken[0])
    outcome, sides = state.outcome(), state.sides
    return FinishedGame(
        seating,
        state.scores,
        state.winners,
        moves,
        state.turn,
        review,
        state.returns,
        sides,
        {sides[seat]: plain(name) or _NO_TEAM for seat, name in enumerate(outcome.teams)},
        plain(outcome.reason),
    )
