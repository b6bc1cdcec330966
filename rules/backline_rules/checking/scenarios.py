"""Checks scenarios: tests of a game, written as content."""

from typing import Any

from backline_rules.checking.declarations import literal
from backline_rules.checking.scope import Scope
from backline_rules.checking.statements import writing
from backline_rules.checking.values import check, check_template
from backline_rules.diagnostics import Mistake
from backline_rules.ir.expressions import Snippet
from backline_rules.ir.instructions import Routine
from backline_rules.ir.program import AnswerLine, Scenario, ScenarioLine
from backline_rules.ir.types import PLAYER, TRUTH, ListOf, described, is_choosable
from backline_rules.syntax.nodes import Node, parts_of

_CHECKING_STEPS = ("expect", "offers", "refuses", "says", "teach", "ask")


def check_scenario(node: Node, scope: Scope) -> Scenario:
    name, players, settings, *step_nodes = node.parts
    symbols = scope.symbols
    given = {setting.parts[0].source: literal(setting.parts[1]) for setting in parts_of(settings)}
    count = int(players.source[:9])
    try:
        options = symbols.program.manifest.settle(count, given)
    except ValueError as error:
        raise Mistake((settings or players).place, str(error)) from None
    if not any(step.kind in _CHECKING_STEPS for step in step_nodes):
        raise Mistake(name.place, 'this scenario checks nothing; add a line such as "expect …"')
    steps = []
    for index, step in enumerate(step_nodes):
        with symbols.problems.collecting():
            earlier = {before.kind for before in step_nodes[:index]}
            if step.kind == "start" and earlier - {"given", "chance"}:
                raise Mistake(step.place, 'only "given" and "chance" can come before "start"')
            steps.append(_step(step, scope))
    return Scenario(name.quoted.text, name.place, count, options, steps)


def _step(node: Node, scope: Scope) -> ScenarioLine:
    verb: Any = node.kind
    if verb in ("given", "start"):
        routine = Routine(verb, node.place)
        scope.symbols.program.routines.append(routine)
        with writing(routine, scope.symbols) as writer:
            writer.block(node.parts[0].parts, scope)
        return ScenarioLine(verb, node.place, routine=routine)
    if verb == "expect":
        (condition,) = node.parts
        sides = condition.parts[::2] if condition.kind == "compare" else []
        sides = condition.parts if condition.kind in ("is_empty", "is_not_empty") else sides
        values = [Snippet((), check(condition, scope, TRUTH), condition.place)]
        values += [Snippet((), check(side, scope), side.place) for side in sides]
        return ScenarioLine(
            verb, condition.place, tuple(side.source for side in sides), None, tuple(values)
        )
    if verb == "teach":
        return ScenarioLine(verb, node.place, values=(_words(node.parts[0], scope),))
    if verb == "ask":
        question, *lines = node.parts
        answers = tuple(_answer(line, scope) for line in lines)
        if len({it.is_right for it in answers}) < 2:
            raise Mistake(question.place, 'a question needs a "right" line and a "wrong" line')
        return ScenarioLine(
            verb, question.place, values=(_words(question, scope),), answers=answers
        )
    if verb == "chance":
        return ScenarioLine(
            verb, node.place, values=tuple(_outcome(part, scope) for part in node.parts)
        )
    *texts, seat = (*node.parts, None) if verb == "says" else node.parts
    player = seat and Snippet((), check(seat, scope, PLAYER), seat.place)
    return ScenarioLine(
        verb, node.place, tuple(it.quoted.text for it in texts if it), player=player
    )


def _words(text: Node, scope: Scope) -> Snippet:
    return Snippet((), check_template(text.quoted, scope), text.place)


def _answer(node: Node, scope: Scope) -> AnswerLine:
    *moves, reply = node.parts
    ids = tuple(it.quoted.text for it in moves)
    return AnswerLine(node.kind == "right", node.place, ids, reply and _words(reply, scope))


def _outcome(node: Node, scope: Scope) -> Snippet:
    value = check(node, scope)
    if not is_choosable(value.type.of if isinstance(value.type, ListOf) else value.type):
        raise Mistake(node.place, f"chance never gives {described(value.type)}")
    return Snippet((), value, node.place)
