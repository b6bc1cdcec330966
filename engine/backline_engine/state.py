"""A game in progress: its moves, and the copies and views that are made of it."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from backline_engine import log
from backline_engine.chance import checked_seed
from backline_engine.closures import gathering
from backline_engine.closures.machine import Machine
from backline_engine.closures.menus import BoundMove, BoundMoves
from backline_engine.decisions import DecisionWriter, OpenDecision
from backline_engine.errors import BadRecord, IllegalMove, RuleError
from backline_engine.knowledge import sampling
from backline_engine.messages import Decision, LogLine
from backline_engine.playback import Playback, RecordStep, history_of
from backline_engine.runtime import layout as at
from backline_engine.runtime.layout import ANSWERS, CHANCE, FUEL, PC, TRACER, YOU, Slots
from backline_engine.state_facts import StateFacts
from backline_engine.tracing.review import Review
from backline_engine.view import View
from backline_engine.wasm.backend import Backend
from backline_engine.wasm.pasts import Past, has_options, recall
from backline_rules import limits
from backline_rules.content.sources import Source
from backline_rules.ir.program import Scenario
from backline_rules.text import Text

Options = Mapping[str, Any]

RECORD_FORMAT = 1
_FUEL_PER_CALL = limits.STEPS + 5
"""What a call starts with, and a few steps more for the cost of the call itself."""


class GameOfState(Protocol):
    """What a state needs of its game."""

    name: str
    sources: tuple[Source, ...]
    machine: Machine
    backend: Backend
    opening: Scenario | None

    def begin(self, state: State) -> None: ...

    def resume(
        self, players: int, options: Options, steps: Sequence[RecordStep], *, logged: bool = ...
    ) -> State: ...

    def review(self, players: int, options: Options, steps: Sequence[RecordStep]) -> Review: ...


class State(StateFacts):
    """The whole truth about one game, secrets included. Seats count from 0.

    Only what docs/python.md names is public.
    """

    __slots__ = ("_log", "_moves", "_open", "_past", "effort", "game", "options", "sequel")

    def __init__(self, game: GameOfState, players: int, options: Options, slots: Slots) -> None:
        super().__init__(game.machine, players, slots)
        self.game = game
        self.options = options
        self._log: tuple[log.Log, list[LogLine], set[int | None]] | None = None
        """With its lines in order, and who they are for, as each viewer of a table asks."""
        self._moves: BoundMoves | None = None
        self._open: dict[int, OpenDecision] | None = None
        self._past: tuple[Past, Slots] | None = None
        """With the position that it leads to."""
        self.sequel: Text = ()
        """Of a preview: what comes after its move."""
        self.effort = 0
        """The work done on this object so far, in steps. It is the same on every run."""

    def __repr__(self) -> str:
        waiting = "over" if self.over else f"seat {self.to_act} to act"
        return f"<{self.game.name}, {self.players} players, {waiting}>"

    def __reduce__(self) -> tuple[Callable[..., State], tuple[Any, ...]]:
        # A record and a log are chains too long for pickle to follow, so they travel as lists.
        slots = self.slots[:]
        steps = self.steps() if slots[at.HISTORY] else None
        slots[at.HISTORY] = slots[at.LOG] = slots[at.TRACER] = None
        past = self.past(self._past[0].seat) if self._past and steps is None else None
        return _unpickled, (self.game, self.players, dict(self.options), slots, steps, past)

    def moves(self, seat: int | None = None) -> list[str]:
        """The ids of the moves on offer: at least one for each seat that is deciding."""
        return list(self._moves or self._find_moves() if seat is None else self._moves_of(seat))

    def play(self, move: str, seat: int | None = None) -> None:
        """Raises IllegalMove, changing nothing, for a move that is not on offer."""
        s, moves = self.slots, self._moves
        if seat is not None or not moves or type(move) is not str or move not in moves:
            option = self._option(move, seat)
        else:
            option = moves[move]
        if s[ANSWERS]:
            self._answer(s[YOU] if seat is None else int(seat), move, option)
            return
        earlier = s[at.HISTORY] if s[at.LOG] is None else self.clone()
        self._moves = self._open = None
        try:
            self.machine.play(s, move, option)
        except RuleError as error:
            self._name_costly_lines(error, move, earlier)
            raise
        self.effort += _FUEL_PER_CALL - s[FUEL]

    def withdraw(self, seat: int) -> None:
        """Takes back all that `seat` has answered, while several decide at once."""
        if not self.can_withdraw(seat):
            raise IllegalMove("there is no answer that can be taken back")
        gathering.withdraw(self.slots, seat)
        self.position_changed()

    def reopened(self, seat: int) -> State:
        """For a search: this game with `seat` to act, and nobody else having answered yet."""
        if not self.slots[ANSWERS]:
            return self
        twin = self._with(gathering.reopened(self.slots, seat))
        twin._past = self._past
        return twin

    def clone(self) -> State:
        slots = self.slots[:]
        slots[CHANCE], slots[TRACER] = slots[CHANCE].fork(), None
        twin = State(self.game, self.players, self.options, slots)
        twin._past, twin._log = self._past, self._log
        if self.machine is twin.machine:
            twin._moves = self._moves
        return twin

    def sample(self, seat: int, seed: int | None = None) -> State:
        """A game that `seat` cannot tell from this one, with fresh chance and no record."""
        self._check_seat(seat)
        seed = secrets.randbits(64) if seed is None else checked_seed(seed)
        if not self.leaves_evidence or not (past := self.past(seat)):
            return self.dealt_afresh(seat, seed)
        return self.dealt_afresh(seat, seed, past.world(self.game, seed)).remembering(past)

    @property
    def leaves_evidence(self) -> bool:
        return self.game.machine.compiled.leaves_evidence

    def dealt_afresh(self, seat: int, seed: int, likely: Slots | None = None) -> State:
        """A quick sample, which draws nothing from the past unless it is given a `likely` world."""
        machine, s = self.game.machine, self.slots
        if s[ANSWERS]:
            return self._with(machine.gatherer.sample(s, seat, seed, machine.ahead, likely))
        world = self._with(
            likely or sampling.sample(s, machine.compiled.liveness, machine.visibility, seat, seed)
        )
        if self._moves and seat == s[YOU] and self.machine is machine:
            world._moves = self._moves if machine.compiled.menus[s[PC]].is_foreseeable else None
        return world

    def for_bot(self, seat: int, seed: int) -> State:
        """A quick sample that has `seat`'s past, for a search to draw better ones from."""
        return self.dealt_afresh(seat, seed).remembering(self.past(seat))

    def past(self, seat: int) -> Past | None:
        """What `seat` has observed, where that can be had. A sample has it until it is played."""
        if self._past:
            known, then = self._past
            if known.seat == seat and _is_same_point(then, self.slots, self.machine.layout):
                return known
        is_played = self.slots[at.HISTORY] is not None and not self.game.opening
        if not (is_played and self.slots[PC] >= 0 and self.game.machine.compiled.is_watchable):
            return None
        if not has_options(history := self.slots[at.HISTORY]):
            with suppress(BadRecord, RuleError):
                history = self.game.resume(self.players, self.options, self.steps()).slots[
                    at.HISTORY
                ]
        self.remembering(
            past := recall(self.game, self.players, self.options, self.slots, history, seat)
        )
        return past

    def remembering(self, past: Past | None) -> State:
        self._past = past and (past, self.slots[:])
        return self

    def view(self, seat: int | None) -> dict[str, Any]:
        """What `seat` may see, as JSON data; None is a spectator. What it cannot see is null."""
        decision = None if seat is None else self.decision(seat)
        return {
            "seat": seat,
            "to_act": self.to_act,
            "deciding": self.deciding,
            "over": self.over,
            "turn": self.turn,
            "options": dict(self.options),
            **self.view_for(seat).to_json(),
            "decision": decision and decision.to_json(),
            "scores": self.scores if self.over else None,
            "winners": self.winners,
        }

    def worth(self, seat: int) -> int:
        """The game's own estimate of how well `seat` stands, or else its score."""
        self._check_seat(seat)
        program = self.machine.program
        estimate: int = self.machine.evaluate(self.slots, program.worth or program.ranking[0], seat)
        self.effort += _FUEL_PER_CALL - self.slots[at.FUEL]
        return estimate

    def key(self, seat: int) -> Hashable:
        """Equal for two positions only if `seat` sees the same in both, as in any two samples."""
        self._check_seat(seat)
        machine = self.game.machine
        return sampling.key(self.slots, machine.compiled.liveness, machine.visibility, seat)

    def record(self) -> dict[str, Any]:
        """Everything needed to replay this game, secrets included, as JSON data."""
        sealed = {str(seat): moves for seat, moves in self.sealed.items() if moves}
        return {
            "format": RECORD_FORMAT,
            "players": self.players,
            "options": dict(self.options),
            "sources": [source.untrained().to_json() for source in self.game.sources],
            "steps": self.steps(),
            **({"sealed": sealed} if sealed else {}),
        }

    def review(self, *, unfinished: bool = False) -> Review:
        """Replays the game to see where its points came from.

        Scores can depend on secrets, so this waits for the end unless told that none will come.
        """
        if not (self.over or unfinished):
            raise ValueError("a game can be reviewed only once it is over")
        return self.game.review(self.players, self.options, self.steps())

    def forced_move(self, seat: int | None = None) -> str | None:
        """The only move, if playing it for its seat would tell the others nothing."""
        s = self.slots
        is_plain = not (self._moves or s[ANSWERS] or s[TRACER])
        if is_plain and s[at.LOG] is not None and self._is_deciding(seat):
            # Whoever reads the log will be shown the decision, so one look-ahead serves for both.
            with suppress(RuleError):
                self._moves = self._decision_of(seat).offer.moves
        moves = self.moves(seat)
        return moves[0] if len(moves) == 1 and self._decision_of(seat).is_public else None

    def line_name(self, move: str) -> str:
        """Of the line of the menu that offers `move`. A plain `choose` has no names."""
        return self._option(move, None)[0].name or ""

    def decision(self, seat: int | None = None) -> Decision | None:
        """For the eyes of that seat alone, which by default is the seat to act."""
        return self._decision_of(seat).worded if self._is_deciding(seat) else None

    def preview(self, move: str, seat: int | None = None) -> State:
        """The position as far as its seat can foresee `move`. It cannot be played on."""
        option, s = self._option(move, seat), self._decision_of(seat).slots
        there, choice = self.machine.ahead.preview(s, option, self.machine.quiet)
        foreseen = self._with(there)
        foreseen.sequel = DecisionWriter(self.machine, there).sequel(choice)
        foreseen.effort = _FUEL_PER_CALL - foreseen.slots[FUEL]
        return foreseen

    def view_for(self, seat: int | None) -> View:
        """A seat that is part of the way through its answer sees what that has done so far."""
        s = self.slots
        if seat is not None:
            self._check_seat(seat)
            if s[ANSWERS] and self._is_deciding(seat):
                s = self._decision_of(seat).slots
        view = View(
            self.machine, s, seat, self.deciding, tuple(self.winners) if self.over else None
        )
        if s[PC] == at.HALTED:
            view.effort, view.sequel = self.effort, self.sequel
        return view

    def log(self, seat: int | None, since: int = 0) -> list[LogLine]:
        """The lines that `seat` may read. Unless the game keeps its log, this replays it."""
        link = self.slots[at.LOG]
        if link is None:
            replayed = self.game.resume(self.players, self.options, self.steps(), logged=True)
            return replayed.log(seat, since)
        if self._log is None or self._log[0] is not link:
            known, lines, readers = self._log or ((), [], set())
            added, is_rest_known = log.added_since(known, link)
            if not is_rest_known:
                lines, readers = [], set()
            self._log = link, lines + added, readers | {it.only_for for it in added}
        _, lines, readers = self._log
        if readers <= {None, seat}:
            return lines[since:]
        return [it for it in lines if it.only_for in (None, seat)][since:]

    def position_changed(self) -> None:
        """To be called after writing to `slots` from outside, as scenarios do."""
        self._moves = self._open = None

    def _with(self, slots: Slots) -> State:
        return State(self.game, self.players, self.options, slots)

    def _decision_of(self, seat: int | None) -> OpenDecision:
        seat = self.slots[YOU] if seat is None else seat
        if seat not in (known := self._open or {}):
            self._open = known = known | {seat: OpenDecision(self.machine, self.slots, seat)}
        return known[seat]

    def _moves_of(self, seat: int | None) -> BoundMoves:
        if not self._is_deciding(seat):
            return {}
        if seat in (None, self.slots[YOU]):
            return self._moves or self._find_moves()
        return self._decision_of(seat).offer.moves

    def _find_moves(self) -> BoundMoves:
        if (s := self.slots)[PC] < 0:
            return {}
        if s[ANSWERS]:
            s = self._decision_of(None).slots[:]
        s[FUEL] = limits.STEPS
        try:
            moves = self._moves = self.machine.ahead.moves(s)
        except RuleError as error:
            if s[at.HISTORY] is not None:
                self.machine.name_costly_lines(error, lambda machine: machine.ahead.offer(s))
            raise
        self.effort += _FUEL_PER_CALL - s[FUEL]
        return moves

    def _answer(self, seat: int, move: str, option: BoundMove) -> None:
        s, others = self.slots, {k: it for k, it in (self._open or {}).items() if k != seat}
        is_last = self.deciding == [seat]
        self._moves, self._open = None, None if is_last else others
        self.machine.answer(s, seat, move, option)
        self.effort += _FUEL_PER_CALL - s[FUEL]

    def _name_costly_lines(self, error: RuleError, move: str, earlier: Any) -> None:
        """`earlier` is the state before the move or, as only a logged game can afford a copy
        before each, its history then."""

        def again(machine: Machine) -> None:
            steps, is_copy = self.steps(), isinstance(earlier, State)
            made = earlier.step_count if is_copy else earlier[2]
            state = (
                earlier if is_copy else self.game.resume(self.players, self.options, steps[:made])
            )
            state.slots[CHANCE] = Playback(steps, made + 1)
            machine.play(state.slots, move, state._option(move, None))

        if self.slots[at.HISTORY] is not None:
            self.machine.name_costly_lines(error, again)

    def _option(self, move: str, seat: int | None) -> BoundMove:
        moves = self._moves_of(seat)
        if not isinstance(move, str):
            raise IllegalMove(f"a move is one of the ids that moves() gives, not {move!r}")
        if option := moves.get(move):
            return option
        if self.to_act is None:
            raise IllegalMove("the game is over" if self.over else "this game cannot go on")
        if not self._is_deciding(seat):
            raise IllegalMove(f"seat {seat} has nothing to decide now")
        raise self._decision_of(seat).refusal(move)


def _unpickled(
    game: GameOfState,
    players: int,
    options: Options,
    s: Slots,
    steps: list[RecordStep] | None,
    past: Past | None = None,
) -> State:
    s[at.HISTORY] = None if steps is None else history_of(steps)
    return State(game, players, options, s).remembering(past)


def _is_same_point(s: Slots, other: Slots, layout: at.Layout) -> bool:
    """Whether nothing has been played or changed, but for which seat is the one to act."""
    return (
        s[at.HISTORY] is other[at.HISTORY]
        and s[PC] == other[PC]
        and s[at.TURN : ANSWERS] == other[at.TURN : ANSWERS]
        and s[layout.public.start : layout.secret.stop]
        == other[layout.public.start : layout.secret.stop]
        and bool(s[ANSWERS] or s[YOU] == other[YOU])
    )
