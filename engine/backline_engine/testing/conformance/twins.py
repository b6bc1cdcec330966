"""Replays a game with another deal, roll or choice, for as long as a viewer may not know it."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random
from typing import NamedTuple

from backline_engine.chance import Chance, Namer, SeededChance
from backline_engine.errors import IllegalMove, RuleError
from backline_engine.game import Game
from backline_engine.knowledge.masks import Hidden, cards_in
from backline_engine.runtime.naming import namer
from backline_engine.state import State
from backline_engine.testing.conformance.parting import check_parting
from backline_engine.testing.conformance.secrets import Cause, Comparison, Draw, ToldApart
from backline_engine.testing.conformance.witness import Event, Run, outcome_of, witness_of
from backline_rules.ir import instructions as ir
from backline_rules.ir.walk import entry_type

_SET_UP = -1
"""Its place among the moves."""
_MOST_OTHER_MOVES = 2
_MOST_FURTHER_MOVES = 6
_MOST_MOVES_BACK = 500


class Played(NamedTuple):
    position: State
    seat: int
    move: str


class _Twin(NamedTuple):
    cause: Cause
    start: int
    """The move at which it parts from the real game."""
    stop: int
    move: str | None = None
    """In place of that one."""
    outcomes: list[Sequence[int]] | None = None
    """In place of that move's."""
    became: Collection[tuple[str, str]] = ()
    """The ids of the cards that were exchanged: each with the one that took its place."""


class Twins:
    """The twins of one game. Each method raises Leak if a twin shows one."""

    def __init__(
        self, game: Game, blank: State, played: Sequence[Played], random: Random, draw: Draw | None
    ) -> None:
        """`blank` is the game before its set-up, with the same chance to come."""
        self._game, self._blank, self._played = game, blank, played
        self._random, self._draw = random, draw
        self._witness = witness_of(game.machine)
        self._runs: dict[int, Run] = {}
        self.at = 0
        """How many moves had been played in the positions that were last compared."""

    def check_other_choices(self, at: int) -> None:
        position, seat, move = self._played[at]
        others = [it for it in position.moves(seat) if it != move]
        stop = at + _MOST_FURTHER_MOVES + len(position.deciding) - 1
        for other in self._random.sample(others, min(len(others), _MOST_OTHER_MOVES)):
            cause = Cause(f'whether it was "{move}" or "{other}"', position.waiting_at)
            self._follow(_Twin(cause, at, stop, move=other), self._next_viewer(at, but=seat))

    def check_other_roll(self, at: int) -> None:
        """Changes one of the last rolls before the move `at`."""
        for start in range(at - 1, max(_SET_UP, at - _MOST_FURTHER_MOVES) - 1, -1):
            events = _chance_in(self._real(start))
            if rolls := [n for n, it in enumerate(events) if isinstance(it.instruction, ir.Roll)]:
                outcomes, number = [*map(outcome_of, events)], self._random.choice(rolls)
                outcomes[number] = ()
                cause = Cause("how chance fell", events[number].instruction.place)
                twin = _Twin(cause, start, start + _MOST_FURTHER_MOVES, outcomes=outcomes)
                self._follow(twin, self._next_viewer(start))
                return

    def check_other_deal(self, at: int, viewer: int | None, inspected: Collection[int]) -> None:
        """In one shuffle, exchanges the cards that `viewer` has still not seen after move `at`."""
        if not self._witness.places:
            return
        s = self._real(at).after.slots
        hidden = {card.serial for slot, _, _ in self._witness.places for card in s[slot]}
        seen: set[int] = set()
        twins = []
        for start in range(at, max(_SET_UP, at - _MOST_MOVES_BACK) - 1, -1):
            run = self._real(start)
            seen |= {it.serial for it in cards_in(tuple(self._witness.shown(run, viewer)))}
            # A card that was dealt into a value may since have been given a new serial.
            hidden |= {
                it.slots[slot][0].serial for it in run.events for slot in self._witness.values
            }
            events = _chance_in(run)
            for number, event in enumerate(events):
                if isinstance(shuffle := event.instruction, ir.Shuffle):
                    outcomes, name = (
                        [*map(outcome_of, events)],
                        namer(entry_type(shuffle.pile.type)),
                    )
                    outcomes[number] = self._exchanged(cards := outcomes[number], hidden - seen)
                    pairs = zip(cards, outcomes[number], strict=True)
                    if became := {(name(old), name(new)) for old, new in pairs if old != new}:
                        cause = Cause(
                            "how the cards fell", shuffle.place, entry_type(shuffle.pile.type)
                        )
                        twins.append(_Twin(cause, start, at, None, outcomes, became))
        if twins:
            self._follow(self._random.choice(twins), viewer, inspected)

    def _exchanged(self, cards: Sequence[int], serials: Collection[int]) -> tuple[int, ...]:
        places = [at for at, it in enumerate(cards) if type(it) is Hidden and it.serial in serials]
        self._random.shuffle(places)
        # Each takes the next one's place, so that two different cards always do change places.
        source = dict(zip(places, places[1:] + places[:1], strict=True))
        return tuple(cards[source.get(at, at)] for at in range(len(cards)))

    def _follow(self, twin: _Twin, viewer: int | None, inspected: Collection[int] = ()) -> None:
        comparison = Comparison(self._witness, twin.cause, viewer)
        has_decided, draw = False, self._draw if twin.cause.is_deal else None
        for at, real, other in self._both(twin, viewer):
            self.at = at + 1
            try:
                if self._witness.shown(real, viewer) != self._witness.shown(other, viewer):
                    raise ToldApart
                comparison.check_move(real, other)
                decides = viewer in real.after.deciding
                if at == twin.start or self.at in inspected or (decides and not has_decided):
                    has_decided |= decides
                    comparison.check_position(real.after, other.after)
                    if draw and (decides or viewer is None):
                        comparison.check_screen(real.after, other.after, draw)
                        self._draw = draw = None
            except ToldApart:
                check_parting(self._witness, real, other, viewer)
                return
            except RuleError:
                # Other promises are about rules that break.
                return

    def _both(self, twin: _Twin, viewer: int | None) -> Iterator[tuple[int, Run, Run]]:
        """Each move in both games, until one ends or cannot follow the other."""
        state = self._real(twin.start).before
        for at in range(twin.start, min(twin.stop + 1, len(self._played))):
            real, is_first = self._real(at), at == twin.start
            outcomes = (is_first and twin.outcomes) or [*map(outcome_of, _chance_in(real))]
            chance = _Echo(outcomes, self._random.getrandbits(64))
            try:
                move = twin.move if is_first else self._counterpart(at, state, twin, viewer)
                other = self._witness.watch(state, self._act(at, move), chance)
                if real.after.over or other.after.over:
                    return
            except (IllegalMove, RuleError):
                return
            yield at, real, other
            state = other.after

    def _counterpart(self, at: int, state: State, twin: _Twin, viewer: int | None) -> str:
        """The move `at` in the twin, where a card that another player names may be another."""
        _, seat, move = self._played[at]
        if seat == viewer or move in state.moves(seat):
            return move
        words = re.split("[:+]", move)
        for other in state.moves(seat):
            others = re.split("[:+]", other)
            if len(others) == len(words) and all(
                old == new or (old, new) in twin.became
                for old, new in zip(words, others, strict=True)
            ):
                return other
        return move

    def _real(self, at: int) -> Run:
        if at not in self._runs:
            before = self._blank if at == _SET_UP else self._played[at].position
            self._runs[at] = self._witness.watch(before, self._act(at), None)
        return self._runs[at]

    def _act(self, at: int, move: str | None = None) -> Callable[[State], None]:
        if at == _SET_UP:
            return self._game.begin
        return lambda state: state.play(move or self._played[at].move, self._played[at].seat)

    def _next_viewer(self, at: int, but: int | None = None) -> int | None:
        """One who decides soon after the move `at`, and so is shown the most."""
        soon = [it.seat for it in self._played[at + 1 : at + _MOST_FURTHER_MOVES] if it.seat != but]
        return self._random.choice(soon[:2]) if soon else None


class _Echo:
    """Gives the outcomes of the real game, as nearly as the twin's cards and dice allow."""

    def __init__(self, outcomes: Sequence[Sequence[int]], seed: int) -> None:
        self._outcomes, self._seed = list(outcomes), seed

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        rolled = SeededChance(self._seed).roll(faces, times, name)
        for at, face in enumerate(self._next()[:times]):
            if face in faces:
                rolled[at] = faces[faces.index(face)]
        return rolled

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        rest = list(cards)
        order = [rest.pop(rest.index(it)) if it in rest else None for it in self._next()]
        order = [rest.pop() if it is None and rest else it for it in order]
        return [it for it in order if it is not None] + rest

    def fork(self) -> Chance:
        return _Echo(self._outcomes, self._seed)

    def _next(self) -> Sequence[int]:
        return self._outcomes.pop(0) if self._outcomes else ()


def _chance_in(run: Run) -> list[Event]:
    return [it for it in run.events if isinstance(it.instruction, ir.Roll | ir.Shuffle)]
