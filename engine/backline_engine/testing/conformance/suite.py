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

from backline_engine.errors import BadRecord, IllegalMove, RuleError
from backline_engine.game import Game
from backline_engine.records.reader import replay
from backline_engine.state import State
from backline_engine.testing.conformance.secrets import (
    Draw,
    DrawnScreen,
    leak_in_move,
    leak_in_position,
    leak_in_set_up,
)
from backline_engine.testing.conformance.twins import leak_in_choice
from backline_rules.content.manifest import OptionValue
from backline_rules.diagnostics import quoted_line
from backline_rules.limits import GAME_MOVES

_MOST_MOVES_TRIED = 40
_MOST_FURTHER_CHOICES = 6
_MOST_COMBINATIONS = 16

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


class _Trial:
    def __init__(self, suite: Suite, random: Random) -> None:
        self._suite = suite
        self._random = random
        self.at = 0

    def run(self, players: int, options: Options, seed: int) -> None:
        with _keeping("set-up can be completed"):
            state = self._suite.game.new(players, seed, options, logged=True)
        if not state.over:
            self._check_clone(state, self._moves(state)[0])
            with _keeping("secrets stay secret"):
                if leak := leak_in_set_up(self._suite.game, state, seed, self._any_viewer(state)):
                    raise RuleError(f"in set-up, {leak}")
        played = self._play(state)
        self._check_record(state)
        self._draw(state, self._any_viewer(state))
        chosen = self._random.sample(range(len(played)), min(self._suite.inspections, len(played)))
        for count, self.at in enumerate(sorted(chosen)):
            position, move = played[self.at]
            self._check_moves(position)
            self._check_clone(position, move)
            self._check_secrets(position, move, with_screen=count == seed % len(chosen))

    def _play(self, state: State) -> list[tuple[State, str]]:
        """Plays to the end. Gives each position on the way, with the move made there."""
        played: list[tuple[State, str]] = []
        while len(played) <= self._suite.most_moves:
            self.at = len(played)
            with _keeping("the invariants hold"):
                if broken := state.broken_invariants():
                    raise RuleError(broken[0])
            if state.over:
                with _keeping("games end"):
                    state.standings()
            if state.has_worth:
                with _keeping("worth can be worked out"):
                    for seat in range(state.players) if state.to_act is None else [state.to_act]:
                        state.worth(seat)
            if state.over:
                return played
            move = self._random.choice(self._moves(state))
            played.append((state.clone(), move))
            with _keeping("every move on offer can be completed"):
                state.play(move)
        raise _Broken(
            "games end",
            f"{played[-1][0].waiting_at}: the game was not over after {self.at:,} random moves;"
            " it was last at this decision",
        )

    def _moves(self, state: State) -> list[str]:
        with _keeping("there is always a move"):
            if not (moves := state.moves()):
                raise RuleError("the game is not over, but no move is on offer")
        return moves

    def _check_moves(self, state: State) -> None:
        """Each move here, and then some of its player's further choices in the same turn."""
        moves = state.moves()
        with _keeping("every move on offer can be completed"):
            state.decision()
            for move in self._random.sample(moves, min(len(moves), _MOST_MOVES_TRIED)):
                trial = state.clone()
                trial.play(move)
                for _ in range(_MOST_FURTHER_CHOICES):
                    if (trial.to_act, trial.turn) != (state.to_act, state.turn):
                        break
                    trial.play(self._random.choice(self._moves(trial)))

    def _check_clone(self, state: State, move: str) -> None:
        promise = "a clone is independent"
        with _keeping("every move on offer can be completed"):
            before, one, other = _fingerprint(state), state.clone(), state.clone()
            one.play(move)
            if _fingerprint(state) != before or _fingerprint(other) != before:
                raise _Broken(promise, "a move in a clone changed the game that it was cloned from")
            other.play(move)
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

    def _check_secrets(self, state: State, move: str, *, with_screen: bool) -> None:
        """For the player to act, who is shown the most, and for one other viewer."""
        viewers = [state.to_act, self._any_viewer(state, but=state.to_act)]
        self._random.shuffle(viewers)
        for viewer in viewers:
            screen = None
            if with_screen and viewer == viewers[0] and self._suite.draw:
                screen = DrawnScreen(self._draw(state, viewer), self._suite.draw)
            with _keeping("secrets stay secret"):
                if leak := leak_in_position(state, viewer, self._random, screen):
                    raise RuleError(f"{state.waiting_at}: {leak}")
                if leak := leak_in_move(state, move, viewer, self._random):
                    raise RuleError(f"{state.waiting_at}: after this choice, {leak}")
        with _keeping("secrets stay secret"):
            if leak := leak_in_choice(state, move, self._random):
                raise RuleError(f"{state.waiting_at}: after this choice, {leak}")

    def _any_viewer(self, state: State, but: int | None = -1) -> int | None:
        return self._random.choice([it for it in (None, *range(state.players)) if it != but])


def _fingerprint(state: State) -> Any:
    return state.view(state.to_act), state.step_count, state.steps(max(0, state.step_count - 8))
