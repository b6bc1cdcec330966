"""Plays random games, and holds each to the promises that tables, bots and records rely on."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, product
from math import prod
from random import Random
from typing import Any

from backline_engine.chance import SeededChance
from backline_engine.errors import BadRecord, IllegalMove, RuleError
from backline_engine.game import Game
from backline_engine.records.reader import replay
from backline_engine.state import State
from backline_engine.testing.conformance.answers import fault_in_answers, replays_with_answers
from backline_engine.testing.conformance.engines import Disagreement, InStep
from backline_engine.testing.conformance.secrets import Draw, Leak
from backline_engine.testing.conformance.twins import Played, Twins
from backline_rules.content.manifest import OptionValue
from backline_rules.diagnostics import quoted_line
from backline_rules.limits import GAME_MOVES

_MOST_MOVES_TRIED = 40
_MOST_FURTHER_CHOICES = 6
_MOST_COMBINATIONS = 16
_MOVES_TO_A_COMPARISON = 7
"""Of the two engines' whole positions, which takes many times as long as a move."""

Options = Mapping[str, OptionValue]


@dataclass(frozen=True)
class Failure:
    promise: str
    message: str
    players: int
    options: Options
    seed: int
    moves: int
    """How many had been played."""
    source_line: str = ""
    """The line that the message begins by naming, with its number."""

    def __str__(self) -> str:
        settings = "".join(f", {key} = {str(it).lower()}" for key, it in self.options.items())
        told = "\n".join(filter(None, (self.message, self.source_line)))
        return (
            f"{told}\n      broken promise: {self.promise}"
            f" ({self.players} players{settings}, seed {self.seed}, move {self.moves})"
        )


class _Broken(Exception):
    def __init__(self, promise: str, message: str) -> None:
        self.promise = promise
        self.message = message


@dataclass(frozen=True)
class Suite:
    game: Game
    draw: Draw | None = None
    """Draws screens, so that they are checked too. It may raise RuleError."""
    inspections: int = 8
    """How many positions of each game get the costly checks. The cheap ones are made at all."""
    most_moves: int = GAME_MOVES
    """A game that is still going after this many is taken never to end."""

    def failures(self, games: int, seed: int = 0) -> Iterator[Failure]:
        """Plays `games` games at each number of players, and gives each different failure once."""
        told = set()
        for players in self.game.player_counts:
            for options, game_seed in self.tables(games, seed):
                if not (failure := self.check(players, options, game_seed)):
                    continue
                # One fault words itself afresh for each card that it meets.
                if (fault := re.sub('"[^"]*"', "", failure.message)) not in told:
                    told.add(fault)
                    yield failure
                if failure.promise == "games end":
                    break

    def tables(self, games: int, seed: int = 0) -> Iterator[tuple[Options, int]]:
        """Options and a seed for each game. They take turns, and each setting gets at least one."""
        settings = _settings(self.game)
        for number in range(max(games, len(settings))):
            yield settings[number % len(settings)], seed + number

    def check(self, players: int, options: Options, seed: int) -> Failure | None:
        """Plays one game."""
        trial = _Trial(self, Random(seed))
        try:
            trial.run(players, options, seed)
        except _Broken as broken:
            line = _line_named(broken.message, self.game)
            return Failure(broken.promise, broken.message, players, options, seed, trial.at, line)
        return None


def _line_named(message: str, game: Game) -> str:
    """Errors in play carry only text, so that players and other processes can be given them."""
    for source in game.sources:
        found = re.match(rf"{re.escape(source.name)}/(.+?):(\d+):", message)
        if found and found[1] in source.files:
            return quoted_line(source.file(found[1]), int(found[2]))
    return ""


def _settings(game: Game) -> Sequence[Options]:
    """Every combination of options or, if they are many, each that changes one option."""
    options = game.manifest.options
    values = [dict.fromkeys((it.default, *it.values)) for it in options.values()]
    if prod(map(len, values)) <= _MOST_COMBINATIONS:
        return [dict(zip(options, chosen, strict=True)) for chosen in product(*values)]
    defaults = {key: it.default for key, it in options.items()}
    return [defaults] + [
        defaults | {key: value}
        for key, allowed in zip(options, values, strict=True)
        for value in islice(allowed, 1, None)
    ]


@contextmanager
def _keeping(promise: str) -> Iterator[None]:
    try:
        yield
    except (RuleError, IllegalMove, BadRecord) as error:
        raise _Broken(promise, str(error)) from None
    except Disagreement as error:
        told = f"the two engines disagree, which is a fault in Backline: {error}"
        raise _Broken("both engines play the same game", told) from None


class _Trial:
    def __init__(self, suite: Suite, random: Random) -> None:
        self._suite = suite
        self._random = random
        self.at = 0

    def run(self, players: int, options: Options, seed: int) -> None:
        game = self._suite.game
        with _keeping("set-up can be completed"):
            blank = game.before_set_up(players, options, SeededChance(seed), logged=True)
            (engines := InStep(blank)).begin()
        state = engines.state
        if not state.over:
            self._check_clone(Played(state, state.deciding[0], self._moves(state)[0]))
        played = self._play(engines)
        self._check_outcome(engines)
        self._check_record(state)
        self._draw(state, self._any_viewer(state))
        chosen = self._random.sample(range(len(played)), min(self._suite.inspections, len(played)))
        for self.at in sorted(chosen):
            self._check_moves(played[self.at])
            self._check_clone(played[self.at])
        if chosen:
            position, seat, _ = played[chosen[0]]
            self.at = chosen[0]
            self._draw(position, self._random.choice([seat, self._any_viewer(state)]))
        self._check_answers(played)
        self._check_secrets(
            Twins(game, blank, played, self._random, self._suite.draw), played, chosen
        )

    def _play(self, engines: InStep) -> list[Played]:
        """Plays to the end. Gives each position on the way, with the move made there."""
        state, played = engines.state, list[Played]()
        while len(played) <= self._suite.most_moves:
            self.at = len(played)
            with _keeping("the invariants hold"):
                if broken := state.broken_invariants():
                    raise RuleError(broken[0])
                if state.over or self.at % _MOVES_TO_A_COMPARISON == 0:
                    engines.compare_positions()
            if state.over:
                with _keeping("games end"):
                    state.standings()
            if state.has_worth:
                with _keeping("worth can be worked out"):
                    for seat in state.deciding or range(state.players):
                        state.worth(seat)
            if state.over:
                return played
            seat = self._random.choice(state.deciding) if state.sealed else state.deciding[0]
            move = self._random.choice(self._moves(engines, seat))
            played.append(Played(state.clone(), seat, move))
            with _keeping("every move on offer can be completed"):
                engines.play(move, seat)
        raise _Broken(
            "games end",
            f"{played[-1].position.waiting_at}: the game was not over after {self.at:,} random"
            " moves; it was last at this decision",
        )

    def _moves(self, state: State | InStep, seat: int | None = None) -> list[str]:
        with _keeping("there is always a move"):
            if not (moves := state.moves(seat)):
                raise RuleError("the game is not over, but no move is on offer")
        return moves

    def _check_moves(self, played: Played) -> None:
        """Each move here, and then some of its player's further choices in the same turn."""
        state, seat, _ = played
        moves = state.moves(seat)
        with _keeping("every move on offer can be completed"):
            state.decision(seat)
            for move in self._random.sample(moves, min(len(moves), _MOST_MOVES_TRIED)):
                trial = state.clone()
                trial.play(move, seat)
                for _ in range(_MOST_FURTHER_CHOICES):
                    if seat not in trial.deciding or trial.turn != state.turn:
                        break
                    trial.play(self._random.choice(self._moves(trial, seat)), seat)

    def _check_clone(self, played: Played) -> None:
        state, seat, move = played
        promise = "a clone is independent"
        with _keeping("every move on offer can be completed"):
            before, one, other = _fingerprint(state), state.clone(), state.clone()
            one.play(move, seat)
            if _fingerprint(state) != before or _fingerprint(other) != before:
                raise _Broken(promise, "a move in a clone changed the game that it was cloned from")
            other.play(move, seat)
        with _keeping("there is always a move"):
            if _fingerprint(other) != _fingerprint(one):
                raise _Broken(promise, "the same move had different results in two clones")

    def _check_record(self, state: State) -> None:
        with _keeping("a record replays"):
            again = replay(json.loads(json.dumps(state.record())))
            if _fingerprint(again) != _fingerprint(state) or any(
                again.view(seat) != state.view(seat) for seat in range(state.players)
            ):
                raise BadRecord("the record replays to a different game")

    def _draw(self, state: State, viewer: int | None) -> Any:
        with _keeping("the screen can be drawn"):
            return self._suite.draw(state, viewer) if self._suite.draw else None

    def _check_outcome(self, engines: InStep) -> None:
        state = engines.state
        with _keeping("the outcome is clear"):
            state.outcome()
            returns, winners = state.returns, state.winners
            if [seat for seat, share in enumerate(returns) if 0 < share <= 1] != sorted(winners):
                raise RuleError(f"the winners are {winners}, but the returns are {returns}")
            engines.compare_results()

    def _check_answers(self, played: Sequence[Played]) -> None:
        if not (later := [at for at, it in enumerate(played) if any(it.position.sealed.values())]):
            return
        chosen = self._random.sample(later, min(len(later), self._few))
        for self.at in chosen:
            with _keeping("answers can come in any order"):
                if fault := fault_in_answers(played, self.at, self._random):
                    raise RuleError(f"{played[self.at].position.waiting_at}: {fault}")
        with _keeping("a record replays"):
            if not replays_with_answers(played[self.at].position):
                raise BadRecord("the record replays to different sealed answers")

    def _check_secrets(self, twins: Twins, played: Sequence[Played], chosen: list[int]) -> None:
        """Other deals are for a player who decides, who is shown the most, or for any viewer."""
        try:
            for at in chosen[: self._few]:
                position, seat, _ = played[at]
                viewer = self._random.choice([seat, self._any_viewer(position)])
                twins.check_other_deal(at, viewer, chosen)
            for at in chosen:
                twins.check_other_choices(at)
                twins.check_other_roll(at)
        except Leak as leak:
            self.at = twins.at
            raise _Broken("secrets stay secret", str(leak)) from None

    @property
    def _few(self) -> int:
        """How often to make the checks that replay much of a game."""
        return (self._suite.inspections + 3) // 4

    def _any_viewer(self, state: State) -> int | None:
        return self._random.choice([None, *range(state.players)])


def _fingerprint(state: State) -> Any:
    recent = state.steps(max(0, state.step_count - 8))
    return state.view(state.to_act), state.step_count, recent, state.sealed
