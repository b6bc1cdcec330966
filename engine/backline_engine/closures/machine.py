"""A program made ready to run: starts games, and runs them to their next decision."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from backline_engine.analysis.risk import SAFE
from backline_engine.chance import Chance
from backline_engine.closures.compiled import Compiled
from backline_engine.closures.expressions.compiler import ExpressionCompiler
from backline_engine.closures.gathering import Gatherer, deciding
from backline_engine.closures.lookahead import LookAhead
from backline_engine.closures.menus import BoundMove
from backline_engine.closures.profiling import profile
from backline_engine.closures.steps.compiler import Mode, StepCompiler
from backline_engine.errors import RuleError
from backline_engine.knowledge.masks import public
from backline_engine.playback import note_step
from backline_engine.runtime import layout as at
from backline_engine.runtime.faults import BREAKDOWNS, OutOfFuel, count_entries, rule_error, spend
from backline_engine.runtime.layout import (
    ANSWERS,
    EXPOSED,
    FRAME,
    FUEL,
    GATHERING,
    HALTED,
    HISTORY,
    LOG,
    LOG_FUEL,
    MOVER,
    PC,
    REFUSED,
    WAITING,
    YOU,
    Layout,
    Slots,
    Value,
)
from backline_engine.view import View
from backline_rules.diagnostics import Place
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import Snippet
from backline_rules.ir.program import PLAY, PLAYERS, SEATS, SET_UP, Program
from backline_rules.ir.types import Kind
from backline_rules.limits import STEPS
from backline_rules.text import Span, plain

_SCRIPTED_MOVE_COST = 20


class Machine:
    """Tables share one machine, even across threads: all that belongs to a game is in its slots."""

    def __init__(self, program: Program, layout: Layout, *, traced: bool = False) -> None:
        self.program = program
        self.layout = layout
        self.evaluator = ExpressionCompiler(program, layout, traced=traced)
        self.formatters, self.visibility = self.evaluator.formatters, self.evaluator.visibility
        self._traced = traced
        mains = [program.procedures[name] for name in (SET_UP, PLAY) if name in program.procedures]
        self.code = [*program.code, *(ir.Call(main.place, main) for main in mains)]
        self.end = len(self.code)
        """Where a routine returns to if its end is the end of the game."""
        self.code.append(ir.EndGame(mains[-1].place))
        self._players = layout.slot(PLAYERS)
        self._with_else = {
            pc
            for pc, it in enumerate(self.code)
            if isinstance(it, ir.Choose) and any(line.is_automatic for line in it.branches)
        }
        self._snippets: dict[Snippet, tuple[list[int], Value, int]] = {}
        self._costs: dict[Snippet, int] = {}
        self._tables: dict[Any, Slots] = {}

    @cached_property
    def compiled(self) -> Compiled:
        with self.layout.compiling:
            routines = self.program.routines
            spectate = partial(View, self, viewer=None, deciding=(), winners=None)
            return Compiled(
                self.code, routines, self.evaluator, spectate, has_secrets=self.program.has_secrets
            )

    @cached_property
    def ahead(self) -> LookAhead:
        return LookAhead(self.compiled)

    @cached_property
    def quiet(self) -> StepCompiler:
        mode = Mode.TRACED if self._traced else Mode.QUIET
        return StepCompiler(self.compiled, mode, self.ahead.attempt)

    @cached_property
    def logged(self) -> StepCompiler:
        if self._traced:
            return self.quiet
        return StepCompiler(self.compiled, Mode.LOGGED, self.ahead.attempt)

    @cached_property
    def gatherer(self) -> Gatherer:
        return Gatherer(self.compiled, self.quiet)

    def name_costly_lines(self, error: RuleError, work: Callable[["Machine"], object]) -> None:
        """If `error` is the step limit, adds the lines to it. `work` repeats what failed."""
        if isinstance(error.__cause__, OutOfFuel):
            twin = Machine(self.program, self.layout)
            profile(error, (twin.ahead.probe, twin.quiet, twin.logged), lambda: work(twin))

    def new_slots(
        self, players: int, options: Mapping[str, Any], chance: Chance, *, logged: bool
    ) -> Slots:
        """A table before its set-up."""
        if (blank := self._tables.get(key := (players, *options.items()))) is None:
            blank = self._blank(players, options)
            self._tables = {key: blank}
        s = blank[:]
        s[at.CHANCE], s[LOG] = chance, () if logged else None
        return s

    def _blank(self, players: int, options: Mapping[str, Any]) -> Slots:
        layout, slot = self.layout, self.layout.slot
        s: Slots = [None] * layout.size_in_play
        for variable in self.program.variables:
            for index in layout.all_slots(variable):
                s[index] = (
                    (public(variable.initial),) if variable.is_secret_value else variable.initial
                )
        for index in (
            at.ZERO,
            at.TURN,
            EXPOSED,
            at.SERIAL,
            *range(at.KNOWN_TO_ALL, layout.public.start),
        ):
            s[index] = 0
        s[PC], s[FRAME], s[HISTORY] = HALTED, at.BOTTOM_FRAME, (None, None, 0)
        s[at.POOLS] = s[at.BURIED] = s[at.GUESSES] = s[at.SHOWN] = s[ANSWERS] = ()
        if any(it.is_secret_value for it in layout.secret_zones):
            s[at.SERIAL] = s[at.KNOWN_TO_ALL] = 1
        s[slot(PLAYERS)] = s[slot(SEATS)] = tuple(range(players))
        for name, local in self.program.options.items():
            kind, value = local.type, options[name]
            s[slot(local)] = kind.ids.index(value) if isinstance(kind, Kind) else value
        names = [f"Player {seat + 1}" for seat in range(players)]
        for scripted in self.program.scripted_seats:
            if scripted.joins is None or self.evaluate(s[:], scripted.joins):
                s[slot(scripted.seat)] = len(names)
                names.append(scripted.label)
        s[slot(SEATS)] = tuple(range(len(names)))
        s[at.SEAT_NAMES] = tuple(Span(name, seat=seat) for seat, name in enumerate(names))
        return s

    def begin(self, s: Slots) -> None:
        s[FUEL] = s[LOG_FUEL] = STEPS
        before, start = s[:], len(self.program.code)
        before[at.CHANCE], before[at.TRACER] = s[at.CHANCE].fork(), None
        try:
            self._advance(s, start)
        except RuleError as error:
            self.name_costly_lines(error, lambda machine: machine._advance(before, start))
            raise
        s[EXPOSED] = 0

    def call(self, s: Slots, routine: ir.Routine, return_to: int = HALTED) -> None:
        """Runs `routine` on its own, until it ends or asks for a decision."""
        s[FUEL] = s[LOG_FUEL] = STEPS
        suspended, steps = (s[self.layout.all_locals], s[ANSWERS]), self.logged
        s[ANSWERS] = ()

        def enter(s: Slots) -> int:
            with self.layout.compiling:
                return steps.entrance(routine, [], return_to, SAFE)(s)

        self._advance(s, self.guarded(s, enter, routine.place))
        if s[PC] == HALTED:
            s[self.layout.all_locals], s[ANSWERS] = suspended

    def play(self, s: Slots, move: str, option: BoundMove) -> None:
        if (earlier := s[HISTORY]) is not None:
            s[HISTORY] = (move, earlier, earlier[2] + 1, option)
        s[FUEL] = s[LOG_FUEL] = STEPS
        branch, values = option
        if values:
            branch.take(s, values)
        s[MOVER], s[EXPOSED] = s[YOU], 0
        self._advance(s, branch.target)

    def answer(self, s: Slots, seat: int, move: str, option: BoundMove) -> None:
        """Seals a move while several decide at once. The last one sets the game going again."""
        s[FUEL] = s[LOG_FUEL] = STEPS
        s[EXPOSED] = 0
        self.gatherer.seal(s, seat, move, option)
        if waiting := deciding(s):
            s[YOU] = s[YOU] if s[YOU] in waiting else waiting[0]
            return
        for sealed in (it for answer in s[ANSWERS] if answer for it in answer.moves):
            line = self.compiled.menus[sealed.choice].branches[sealed.line]
            note_step(s, sealed.id, (line, sealed.values))
        self._advance(s, s[PC] + 1)
        s[EXPOSED] = at.SURPRISED

    def _advance(self, s: Slots, pc: int) -> None:
        steps = self.quiet if s[LOG] is None else self.logged
        s[PC] = HALTED
        try:
            while True:
                if (stopped := steps.run(s, pc)) == WAITING:
                    if s[YOU] >= len(s[self._players]) or s[ANSWERS]:
                        pc = self._move_made_already(s)
                    elif s[PC] not in self._with_else or (to := self._unasked(s)) is None:
                        return
                    else:
                        pc = to
                elif stopped != GATHERING:
                    break
                elif self.gatherer.ask(s):
                    return
                else:
                    pc = s[PC] + 1
            if stopped <= REFUSED:
                raise RuleError(
                    f"{self.code[REFUSED - stopped].place}: a requirement failed where look-ahead"
                    " cannot reach it: after chance, a secret, another player's choice or the"
                    " start or end of a turn"
                )
            s[PC] = stopped
        except RuleError:
            s[PC], s[ANSWERS] = HALTED, ()
            raise
        finally:
            s[MOVER] = None

    def _unasked(self, s: Slots) -> int | None:
        self.guarded(s, lambda s: spend(s, _SCRIPTED_MOVE_COST), self.code[s[PC]].place)
        return self.ahead.automatic_target(s)

    def _move_made_already(self, s: Slots) -> int:
        """A sealed answer, or a scripted seat's move, which is the first on offer."""
        if s[YOU] < len(s[self._players]):
            return int(self.guarded(s, self.gatherer.next_move, self.code[s[PC]].place))
        s[FUEL] -= _SCRIPTED_MOVE_COST
        branch, values = next(iter(self.ahead.moves(s).values()))
        try:
            spend(s, 0)
            branch.take(s, values)
        except BREAKDOWNS as error:
            raise rule_error(error, self.code[s[PC]].place) from error
        return branch.target

    def evaluate(
        self,
        s: Slots,
        snippet: Snippet,
        you: int | None = None,
        arguments: Sequence[Any] = (),
        fuel: int = STEPS,
    ) -> Any:
        """Leaves the game in `s` as it was."""
        before = s[YOU]
        try:
            slots, value, size = self._snippets.get(snippet) or self._compile(snippet)
            if len(s) < size:
                self.layout.make_room(s)
            if slots:
                for slot, argument in zip(slots, arguments, strict=True):
                    s[slot] = argument
            s[YOU], s[FUEL] = you, fuel
            return value(s)
        except BREAKDOWNS as error:
            raise rule_error(error, snippet.place) from error
        finally:
            s[YOU] = before

    def broken_invariants(self, s: Slots) -> list[str]:
        return [
            f"{it.condition.place}: this should always hold, but does not: "
            + plain(self.evaluate(s, it.reason))
            for it in self.program.invariants
            if not self.evaluate(s, it.condition)
        ]

    def count_entries(self, s: Slots) -> int:
        held, frame = s[self.layout.public.start :], s[FRAME]
        while frame:
            held += frame[at.SAVED_LOCALS]
            frame = frame[at.CALLER]
        return count_entries(held)

    def cost(self, snippet: Snippet) -> int:
        """The steps of `snippet` that `evaluate` does not count as it goes."""
        if snippet not in self._costs:
            with self.layout.compiling:
                self._costs[snippet] = self.evaluator.cost(snippet.body)
        return self._costs[snippet]

    def _compile(self, snippet: Snippet) -> tuple[list[int], Value, int]:
        layout = self.layout
        with layout.compiling:
            slots = [layout.slot(parameter) for parameter in snippet.parameters]
            value = self.evaluator.compile(snippet.body)
            is_in_play = snippet in (*self.program.ranking, self.program.worth, self.program.team)
            self._snippets[snippet] = slots, value, 0 if is_in_play else layout.size
        return self._snippets[snippet]

    def guarded(self, s: Slots, value: Value, place: Place) -> Any:
        try:
            return value(s)
        except BREAKDOWNS as error:
            raise rule_error(error, place) from error
