"""Runs a scenario: a position, scripted chance, moves, and what should come of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from backline_engine.errors import IllegalMove, RuleError
from backline_engine.game import Game
from backline_engine.runtime.layout import CHANCE, FRAME, HALTED, PC, YOU
from backline_engine.runtime.naming import namer, written
from backline_engine.scenarios import move_ids
from backline_engine.scenarios.questions import LEARNER, Question, flaw_in, question_of
from backline_engine.scenarios.scripted_chance import Outcome, ScriptedChance
from backline_engine.state import State
from backline_engine.tracing.coverage import Coverage
from backline_engine.view import set_outside_names
from backline_rules.diagnostics import Diagnostic, suggest
from backline_rules.ir.expressions import Operation, Snippet
from backline_rules.ir.instructions import Choose, Roll
from backline_rules.ir.program import PLAY, PLAYERS, SET_UP, Scenario, ScenarioLine
from backline_rules.ir.types import ListOf
from backline_rules.text import Text, plain

_MOST_AUTOMATIC_MOVES = 1000
_MOST_MOVES_LISTED = 30
_MOST_WAYS = 200


class ScenarioFailed(Exception):
    """A step could not be carried out."""


class NotSo(ScenarioFailed):
    """A step was carried out, and what it checks is false."""


def run_scenario(
    game: Game, scenario: Scenario, coverage: Coverage | None = None
) -> Diagnostic | None:
    """None if it passes; otherwise the step at which it fails, and how.

    One that asks questions is run for every combination of right answers.
    """
    ways: list[list[str]] = [[]]
    asked = []
    for answers in ways:
        run = ScenarioRun.of(game, scenario, coverage)
        if failure := run.through(scenario, answers=answers):
            after = f" (after the answers {', '.join(run.answers)})" if answers else ""
            return replace(failure, message=failure.message + after)
        asked.append(run.questions)
        for at in range(len(answers), len(run.questions)):
            ways += ([*run.answers[:at], other] for other in run.questions[at].right[1:])
        if len(ways) > _MOST_WAYS:
            message = f"there are over {_MOST_WAYS} right ways through this chapter; split it"
            return Diagnostic.at(scenario.place, message)
    return flaw_in(scenario, asked)


class ScenarioRun:
    """Takes a state that is not yet set up through a scenario's steps."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.before_move: Callable[[str, int | None, bool, tuple[Text, ...]], None] = lambda *_: (
            None
        )
        """Told of each move, its seat, whether it is named, and what is taught before it."""
        self.last_words: tuple[Text, ...] = ()
        """What is taught after the last move."""
        self.questions: list[Question] = []
        """Those met so far. Each is added just before `before_move` is told of its answer."""
        self.answers: list[str] = []
        """The move that answers each question."""
        self.lines_before_play = 0
        """How much of the first player's log tells of a set-up that `given` has replaced."""
        self._untaught: list[ScenarioLine] = []
        self._machine = state.machine
        self._script = ScriptedChance(state.players if _draws_for_seats(state) else 1)
        state.slots[CHANCE] = self._script
        self._is_set_up = False
        self._has_begun = False
        self._played_unasked: list[str] = []
        """The forced moves since the last `play`, which the scenario may still name."""

    @staticmethod
    def of(game: Game, scenario: Scenario, coverage: Coverage | None = None) -> ScenarioRun:
        players, options = scenario.players, scenario.options
        return ScenarioRun(
            game.before_set_up(players, options, ScriptedChance(), logged=True, coverage=coverage)
        )

    def through(
        self, scenario: Scenario, *, checking: bool = True, answers: Sequence[str] = ()
    ) -> Diagnostic | None:
        """Without `checking`, it is enough that the moves can be played.

        Questions beyond `answers` get their first right answer.
        """
        self.answers = list(answers)
        place, waiting = scenario.place, self._script.waiting
        try:
            for step in scenario.steps:
                place = step.place
                try:
                    getattr(self, f"_{step.verb}")(step)
                except NotSo:
                    if checking:
                        raise
            self._begin()
            self.last_words = self._teaching()
        except (ScenarioFailed, RuleError) as failure:
            if waiting and waiting[0].misfit:
                cause = f"line {waiting[0].place.line} is still waiting: {waiting[0].misfit}"
                return Diagnostic.at(place, f"{failure} ({cause})")
            return Diagnostic.at(place, str(failure))
        if waiting and checking:
            cause = waiting[0].misfit or "nothing was left to chance after this line"
            return Diagnostic.at(waiting[0].place, f"{waiting[0]} never came up: {cause}")
        return None

    def _teaching(self) -> tuple[Text, ...]:
        """The `teach` lines since this was last asked, worded for the position as it is now."""
        steps, self._untaught = self._untaught, []
        return tuple(self._value(step.values[0]) for step in steps)

    def _teach(self, step: ScenarioLine) -> None:
        self._untaught.append(step)

    def _ask(self, step: ScenarioLine) -> None:
        self._begin()
        self._play_forced_moves()
        question = question_of(step, self.state.moves(LEARNER), self._value)
        if not question.right:
            raise ScenarioFailed(
                f"no right answer can be played (on offer: {self._offered(LEARNER)})"
            )
        self.questions.append(question)
        if len(self.answers) < len(self.questions):
            self.answers.append(question.right[0])
        self._play_named(self.answers[len(self.questions) - 1], LEARNER)

    def _given(self, step: ScenarioLine) -> None:
        assert step.routine
        self._set_up()
        self._play_forced_moves()
        s = self._slots()
        waiting_at, you, frame = s[PC], s[YOU], s[FRAME]
        s[YOU] = 0
        self._machine.call(s, step.routine)
        if s[PC] != HALTED:
            raise ScenarioFailed(
                '"given" only changes the position; to run rules that choose or end the game,'
                ' use "start"'
            )
        s[PC], s[YOU], s[FRAME] = waiting_at, you, frame
        self.state.position_changed()
        if not self._has_begun:
            self.lines_before_play = len(self.state.log(LEARNER))

    def _start(self, step: ScenarioLine) -> None:
        assert step.routine
        self._set_up()
        self._has_begun = True
        s = self._slots()
        s[YOU] = 0
        self._machine.call(s, step.routine, self._machine.end)
        self.state.position_changed()
        self._check_invariants()

    def _chance(self, step: ScenarioLine) -> None:
        for snippet in step.values:
            value, type_ = self._value(snippet), snippet.type
            if value is None or (isinstance(type_, ListOf) and None in value):
                raise ScenarioFailed("chance never gives nothing")
            if isinstance(type_, ListOf):
                self._script.waiting.append(Outcome(list(map(namer(type_.of), value)), step.place))
            else:
                self._script.waiting.append(Outcome(namer(type_)(value), step.place))

    def _play(self, step: ScenarioLine) -> None:
        self._begin()
        for move in step.words:
            self._play_named(move, self._seat(step))

    def _seat(self, step: ScenarioLine) -> int | None:
        """The one that the line names with `as`."""
        if step.player and self._value(step.player) not in range(self.state.players):
            raise ScenarioFailed('"as" must name one of the players')
        return int(self._value(step.player)) if step.player else None

    def _play_named(self, move: str, seat: int | None) -> None:
        if move in self._played_unasked and move not in self.state.moves(seat):
            del self._played_unasked[: self._played_unasked.index(move) + 1]
            return
        self._play_forced_moves(until=lambda: move in self.state.moves(seat))
        self._played_unasked.clear()
        if move in self.state.moves(seat):
            self.before_move(move, seat, True, self._teaching())
        try:
            self.state.play(move, seat)
        except IllegalMove as error:
            offer = "" if self.state.over else f" (on offer: {self._offered(seat)})"
            raise ScenarioFailed(f"{error}{offer}") from None
        self._check_invariants()

    def _expect(self, step: ScenarioLine) -> None:
        self._begin()
        self._play_forced_moves()
        condition, *sides = step.values
        if not self._value(condition):
            found = [
                f"{words} is {value}"
                for words, side in zip(step.words, sides, strict=True)
                if (value := written(self._value(side), side.type)) != words
            ]
            facts = f": {' and '.join(found)}" if found else ""
            if forced := self._played_unasked[:_MOST_MOVES_LISTED]:
                facts += f" (after moves that had no alternative: {', '.join(forced)})"
            raise NotSo(f"this is not so{facts}")

    def _offers(self, step: ScenarioLine) -> None:
        self._begin()
        seat = self._seat(step)
        self._play_forced_moves(until=lambda: set(step.words) == set(self.state.moves(seat)))
        if set(step.words) != set(self.state.moves(seat)):
            raise NotSo(f"the moves on offer are {self._offered(seat)}")

    def _refuses(self, step: ScenarioLine) -> None:
        move, *reason = step.words
        program = self.state.machine.program
        self._begin()
        seat = self._seat(step)
        if not any(move_ids.could_offer(it, move) for it in move_ids.choices(program)):
            known = move_ids.words_in_moves(program)
            hints = (suggest(word, known) for word in re.split("[:+]", move) if word not in known)
            raise NotSo(f'no choice in this game has a move "{move}"{next(hints, "")}')

        def is_in_question() -> bool:
            choice = program.code[self.state.slots[PC]]
            return (
                move_ids.could_offer(choice, move)
                if isinstance(choice, Choose)
                else bool(self.state.sealed)
            )

        def reason_given() -> str | None:
            decision = self.state.decision(seat)
            refusals = decision.refusals if decision else ()
            return next((plain(it.reason) for it in refusals if it.id == move), None)

        self._play_forced_moves(
            until=lambda: (
                move in self.state.moves(seat)
                or (reason_given() is not None if reason else is_in_question())
            )
        )
        if move in self.state.moves(seat):
            raise NotSo(f'"{move}" is on offer')
        if not reason:
            return
        if (given := reason_given()) is None:
            raise NotSo(
                f'the rules give no reason against "{move}" (on offer: {self._offered(seat)})'
            )
        if reason[0] not in given:
            raise NotSo(f'the reason given is "{given}"')

    def _says(self, step: ScenarioLine) -> None:
        self._begin()
        self._play_forced_moves()
        lines = [plain(line.text) for line in self.state.log(0)]
        if not any(step.words[0] in line for line in lines):
            ending = f"it ends: {' / '.join(lines[-3:])}" if lines else "it is empty"
            raise NotSo(f"no line of the log says so; {ending}")

    def _set_up(self) -> None:
        """For a scenario with a position of its own. Choices in set-up take their first move."""
        if self._is_set_up:
            return
        self._is_set_up = True
        if routine := self.state.machine.program.procedures.get(SET_UP):
            self._machine.call(self.state.slots, routine)
            self.state.position_changed()
        for _ in range(_MOST_AUTOMATIC_MOVES):
            if not (moves := self.state.moves()):
                return
            self.state.play(moves[0])
        raise ScenarioFailed("set-up does not end")

    def _begin(self) -> None:
        if self._has_begun:
            return
        if self._is_set_up:
            play = self.state.machine.program.procedures[PLAY]
            self._machine.call(self.state.slots, play, self._machine.end)
        else:
            self._machine.begin(self.state.slots)
        self._is_set_up = self._has_begun = True
        self.state.position_changed()
        self._check_invariants()

    def _play_forced_moves(self, until: Callable[[], bool] = lambda: False) -> None:
        for _ in range(_MOST_AUTOMATIC_MOVES):
            if (move := self.state.forced_move()) is None or until():
                return
            self.before_move(move, None, False, ())
            self.state.play(move)
            self._played_unasked.append(move)
            self._check_invariants()
        raise ScenarioFailed(
            f"{_MOST_AUTOMATIC_MOVES:,} moves in a row were forced; does play never end?"
        )

    def _check_invariants(self) -> None:
        if broken := self.state.broken_invariants():
            raise ScenarioFailed(broken[0])

    def _slots(self) -> list[Any]:
        state = self.state
        winners = tuple(state.winners) if state.over else None
        set_outside_names(self._machine, state.slots, 0, state.deciding, winners)
        return state.slots

    def _value(self, snippet: Snippet) -> Any:
        return self._machine.evaluate(self._slots(), snippet, 0)

    def _offered(self, seat: int | None) -> str:
        moves = self.state.moves(seat)
        shown = ", ".join(f'"{move}"' for move in moves[:_MOST_MOVES_LISTED])
        cause = "the game is over" if self.state.over else "that player is not deciding"
        more = len(moves) - _MOST_MOVES_LISTED
        return f"{shown} and {more} more" if more > 0 else shown or f"none: {cause}"


def _draws_for_seats(state: State) -> bool:
    """With no table to draw for the first seat, `roll … from [players[1]]` in set-up does."""
    program = state.machine.program
    for at in program.procedures[SET_UP].body if SET_UP in program.procedures else ():
        match program.code[at]:
            case Roll(faces=Operation(name="list", operands=[Operation(name="entry") as only])):
                return only.operands[0] is PLAYERS
    return False
