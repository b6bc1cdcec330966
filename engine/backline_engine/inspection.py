"""The whole truth about a position, for its designer. It must never reach a server's players."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from backline_engine.closures.machine import Machine
from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.playback import Playback
from backline_engine.runtime.layout import MOVER, PC, TRACER, YOU, Layout
from backline_engine.runtime.naming import written
from backline_engine.scenarios.runner import ScenarioRun
from backline_engine.state import State
from backline_engine.tracing.coverage import Coverage
from backline_engine.tracing.lines import LineTracer, TracedMove, held, keys_of
from backline_engine.view import set_outside_names
from backline_rules.checking.scope import Observer, Scope, Symbols
from backline_rules.checking.values import check
from backline_rules.diagnostics import Excerpt, File, Mistake
from backline_rules.ir.expressions import Snippet, Variable
from backline_rules.ir.program import OUTSIDE_NAMES, SEATS, Scenario
from backline_rules.ir.types import PLAYER, Kind
from backline_rules.loading import check_content
from backline_rules.syntax.nodes import Node
from backline_rules.syntax.parser import parse


class NamedValue(NamedTuple):
    name: str
    text: str
    is_secret: bool = False


class BadExpression(Exception):
    """The message says what is wrong with it."""


class _Scopes(Observer):
    """Keeps the names that an expression could use at each choice."""

    def __init__(self) -> None:
        self.at_choice: dict[int, Scope] = {}

    def began(self, symbols: Symbols, *_: Any) -> None:
        self.symbols = symbols

    def entered(self, node: Node, scope: Scope) -> None:
        if node.kind in ("choose", "menu"):
            self.at_choice[len(self.symbols.program.code)] = scope.inner()


@dataclass
class Inspection:
    state: State
    moves: Sequence[TracedMove]
    """The latest, in order."""
    labels: Sequence[str] = ()
    """Of the seats."""

    def __post_init__(self) -> None:
        # A loaded game keeps no names, so it is checked again. That gives the same slots.
        scopes, state = _Scopes(), self.state
        program, _ = check_content(state.game.sources, lambda _: (), scopes)
        self._machine = Machine(program, Layout(program))
        self._slots = s = state.slots[: self._machine.layout.size_in_play]
        s[TRACER] = s[MOVER] = None
        self.you: int = 0 if state.to_act is None else s[YOU]
        winners = tuple(state.winners) if state.over else None
        set_outside_names(self._machine, s, self.you, state.deciding, winners)
        self._here = scopes.at_choice.get(s[PC]) or Scope(scopes.symbols)

    def evaluate(self, expression: str) -> str:
        """As a scenario would write the result. Raises BadExpression."""
        scope = self._here.inner()
        outside = {it.name: it for it in OUTSIDE_NAMES if it.name not in scope.symbols.values}
        scope.names = outside | scope.names
        expression = unicodedata.normalize("NFC", expression)
        excerpt = Excerpt(expression, File("", "expression", expression))
        try:
            body = check(parse(excerpt, "snippet").parts[0], scope)
            value = self._machine.evaluate(
                self._slots[:], Snippet((), body, excerpt.place()), self.you
            )
        except Mistake as mistake:
            raise BadExpression(mistake.message) from None
        except RuleError as error:
            raise BadExpression(str(error).removeprefix("expression:1: ")) from None
        return written(value, body.type, self._machine.program)

    def values(self) -> dict[str, list[NamedValue]]:
        """Under headings. Each name is one that `evaluate` knows."""
        program = self._machine.program
        found = {
            "At this choice": [NamedValue(it, self.evaluate(it)) for it in self._here.names],
            "The table": [*self._owned("table", 0)],
        }
        seats = self._slots[self._machine.layout.slot(SEATS)]
        for seat in seats:
            found[seat_label(seat, self.labels)] = [*self._owned("player", seat)]
        for variable in program.variables:
            if isinstance(kind := variable.owner, Kind):
                keys = [item + key for item in kind.ids for key in keys_of(variable)]
                slots = self._machine.layout.all_slots(variable)
                found.setdefault(f"Each {kind}", []).append(self._value(variable, keys, slots))
        found["Options"] = [NamedValue(it, self.evaluate(it)) for it in program.options]
        return {heading: values for heading, values in found.items() if values}

    def _owned(self, owner: str, index: int) -> Iterator[NamedValue]:
        for variable in self._machine.program.variables:
            if variable.owner == owner:
                slots = self._machine.layout.slots_of(variable, index)
                yield self._value(variable, keys_of(variable), slots)

    def _value(self, variable: Variable, keys: list[str], slots: range) -> NamedValue:
        """Of many, those that are still as they began are given together."""
        texts = [written(held(self._slots[it], variable), variable.type) for it in slots]
        if keys == [""]:
            return NamedValue(variable.name, texts[0], variable.secret)
        usual = written(variable.initial, variable.type)
        pairs = zip(keys, texts, strict=True)
        parts = [f"{_bare(key)}: {it}" for key, it in pairs if it != usual]
        if usual in texts:
            parts.append(f"{'the rest' if parts else 'all'}: {usual}")
        return NamedValue(variable.name, "; ".join(parts), variable.secret)


def _bare(key: str) -> str:
    return key.replace("[", " ").replace("]", "").strip()


def seat_label(seat: int, labels: Sequence[str]) -> str:
    return " ".join([written(seat, PLAYER), *(f"({it})" for it in labels[seat : seat + 1])])


def inspect_game(game: Game, state: State, labels: Sequence[str] = ()) -> Inspection:
    """Replays `state`, to see what its last moves did."""
    playback = Playback(state.steps())
    again = game.before_set_up(state.players, state.options, playback, coverage=Coverage())
    tracer = _traced(again)
    game.begin(again)
    for move in playback.moves(again.play):
        tracer.begin(f'{seat_label(again.slots[YOU], labels)} plays "{move}"')
    return Inspection(state, [*tracer.moves], labels)


def inspect_scenario(game: Game, scenario: Scenario) -> Inspection:
    """Where it stops. Its moves are the last that it names, and all that followed unasked."""
    run = ScenarioRun.of(game, scenario, Coverage())
    tracer, named = _traced(run.state), []

    def before_move(move: str, seat: int | None, is_named: bool, *_: object) -> None:
        who = seat_label(run.state.slots[YOU] if seat is None else seat, ())
        tracer.begin(f'{who} plays "{move}"' + ("" if is_named else ", the only move"))
        if is_named:
            named.append(tracer.moves[-1])

    run.before_move = before_move
    run.through(scenario)
    moves = [*tracer.moves]
    first = next((at for at, it in enumerate(moves) if named and it is named[-1]), None)
    # With no move named, set-up is left out unless it is all that ran.
    return Inspection(run.state, moves[min(1, len(moves) - 1) if first is None else first :])


def _traced(state: State) -> LineTracer:
    tracer = state.slots[TRACER] = LineTracer(state.machine, state.slots)
    return tracer
