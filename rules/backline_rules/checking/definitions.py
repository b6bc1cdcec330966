"""Procedures, formulas and events, with the triggers and modifiers that attach to them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NoReturn

from backline_rules.checking.declarations import read_parameters
from backline_rules.checking.items import PrintedEffect
from backline_rules.checking.scope import FormulaName, Rule, Runnable, Scope, Symbols
from backline_rules.checking.statements import writing
from backline_rules.checking.values import check, check_condition
from backline_rules.diagnostics import AlreadyReported, Mistake, Place, listed
from backline_rules.ir.expressions import (
    YOU,
    Const,
    Expr,
    Formula,
    Local,
    Modifier,
    Operation,
    Read,
    Variable,
)
from backline_rules.ir.instructions import Call, Routine
from backline_rules.ir.phrases import Phrase
from backline_rules.ir.types import NUMBER, TRUTH, ListOf, described
from backline_rules.syntax.nodes import Node, parts_of
from backline_rules.syntax.recovery import parse_readable
from backline_rules.syntax.templates import read_phrase

_ZERO = Const(NUMBER, 0)


@dataclass
class _Definition:
    name: Node
    body: Node
    scope: Scope
    parameters: tuple[Local, ...]
    phrase: Phrase | None


class Definitions:
    """Takes every declaration first and checks bodies later, so their order never matters."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._procedures: dict[str, _Definition] = {}
        self._formulas: dict[str, _Definition] = {}
        self._open: set[tuple[str, str]] = set()
        self._triggers: dict[str, list[Rule]] = defaultdict(list)
        self._modifiers: dict[str, list[Rule]] = defaultdict(list)
        self._resolving: list[str] = []
        self._failed: set[str] = set()
        self.effect_trees: dict[Routine, tuple[Node, Const]] = {}

    def declare(self, node: Node, outer: Scope) -> None:
        """A procedure or a formula."""
        openness, name, parameter_nodes, phrase_node, body = node.parts
        scope = Scope(self._symbols)
        parameters = read_parameters(parameter_nodes, scope)
        phrase = read_phrase(phrase_node, scope.names) if phrase_node else None
        scope.names = outer.names | scope.names
        definition = _Definition(name, body, scope, parameters, phrase)
        known = self._procedures if node.kind == "procedure" else self._formulas
        if openness and openness.source == "replace":
            self._check_replacement(node.kind, definition, known)
            self._symbols.observer.used("procedure" if node.kind == "procedure" else "value", name)
            original = known[name.source]
            if original.phrase and not phrase:
                pairs = zip(original.parameters, parameters, strict=True)
                definition.phrase = original.phrase.renamed({a.name: b.name for a, b in pairs})
        elif (node.kind, name.source) in self._open and name.place.file.layer:
            raise Mistake(name.place, f'{name.source} exists; to change it, begin with "replace"')
        elif node.kind == "procedure":
            self._symbols.claim("procedure", name.source, name.place)
        else:
            self._symbols.define(name.source, _ZERO, name.place)
        if openness:
            self._open.add((node.kind, name.source))
        known[name.source] = definition
        if node.kind == "procedure":
            routine = Routine(name.source, name.place, parameters)
            self._symbols.procedures[name.source] = Runnable(routine, definition.phrase)
        else:
            meaning = FormulaName(parameters, definition.phrase, self._formula, definition.body)
            self._symbols.values[name.source] = meaning

    def _check_replacement(
        self, what: str, definition: _Definition, known: dict[str, _Definition]
    ) -> None:
        name = definition.name
        if name.source not in known:
            self._symbols.unknown(name, what, known)
        original = known[name.source]
        if (what, name.source) not in self._open:
            raise Mistake(
                name.place, f'{name.source} is not marked "open" at {original.name.place}'
            )
        if [it.type for it in definition.parameters] != [it.type for it in original.parameters]:
            values = ", ".join(f"{it.name}: {it.type}" for it in original.parameters)
            values = f"({values})" if values else ""
            start = f"replace {'to' if what == 'procedure' else 'define'} {name.source}"
            raise Mistake(
                name.place,
                f"this must take the same values as at {original.name.place};"
                f' write "{start}{values}"',
            )

    def declare_event(self, node: Node) -> None:
        name, parameter_nodes, phrase = node.parts
        scope = Scope(self._symbols)
        parameters = read_parameters(parameter_nodes, scope)
        routine = Routine(name.source, name.place, parameters, is_event=True)
        self._symbols.claim("event", name.source, name.place)
        self._symbols.events[name.source] = Runnable(
            routine, read_phrase(phrase, scope.names) if phrase else None
        )

    def declare_moment(self, node: Node) -> None:
        name, parameter_nodes = node.parts
        parameters = read_parameters(parameter_nodes, Scope(self._symbols))
        self._symbols.claim("moment", name.source, name.place)
        self._symbols.program.moments[name.source] = parameters

    def attach(self, rule: Rule) -> None:
        name = rule.node.parts[0]
        self._symbols.observer.used("event" if rule.node.kind == "trigger" else "value", name)
        if rule.node.kind == "trigger":
            if name.source not in self._symbols.events:
                self._symbols.unknown(name, "event", self._symbols.events)
            self._triggers[name.source].append(rule)
        else:
            if name.source not in self._formulas:
                self._refuse_change(name)
            self._modifiers[name.source].append(rule)

    def _refuse_change(self, name: Node) -> NoReturn:
        opened = [it for it in self._formulas if ("formula", it) in self._open]
        hint = f"; the open formulas are {listed(opened, 'and')}" if opened else ""
        meaning = self._symbols.values.get(name.source)
        if isinstance(meaning, Variable) and meaning.type == NUMBER:
            raise Mistake(
                name.place,
                f'{name.source} is a counter, which "gain" adds to in an effect or under a "when".'
                f' "change" is for formulas{hint}',
            )
        self._symbols.unknown(name, "formula", self._formulas, hint)

    def read_effects(self, effects: Iterable[PrintedEffect]) -> None:
        problems = self._symbols.problems
        for routine, text, item in effects:
            self._symbols.observer.read(text)
            with problems.collecting():
                tree = parse_readable(
                    text, "effect" if routine.effect else "ongoing", problems, self._symbols.broken
                )
                self.effect_trees[routine] = tree, item
                for node in () if routine.effect else tree.parts:
                    with problems.collecting():
                        self.attach(Rule(node, item))

    def compile(self) -> None:
        symbols = self._symbols
        for definition in self._formulas.values():
            with symbols.problems.collecting():
                self._formula(definition.name)
        for name, definition in self._procedures.items():
            routine = symbols.program.procedures[name] = symbols.procedures[name].routine
            symbols.program.routines.append(routine)
            with writing(routine, symbols) as writer:
                writer.block(definition.body.parts, definition.scope)
        for routine, (tree, item) in self.effect_trees.items():
            if routine.effect:
                routine.printed_on = item
                routine.parameters = tuple(Local(t, name) for name, t in routine.effect.parameters)
                scope = Scope(symbols, {it.name: it for it in routine.parameters}, item)
                with writing(routine, symbols) as writer:
                    writer.block(tree.parts, scope)
        for event in symbols.events.values():
            self._compile_event(event.routine)

    def _compile_event(self, event: Routine) -> None:
        symbols = self._symbols
        handlers = []
        for rule in self._triggers[event.name]:
            name, names, condition, block = rule.node.parts
            parameters = tuple(Local(it.type, it.name) for it in event.parameters)
            routine = Routine(f"when {event.name}", name.place, parameters, printed_on=rule.item)
            symbols.program.routines.append(routine)
            with writing(routine, symbols) as writer:
                scope = Scope(symbols, this=rule.item)
                scope.alias(parts_of(names), parameters, "when", event.name)
                with writer.only_if(check_condition(condition, scope), name.place):
                    writer.block(block.parts, scope)
                handlers.append((routine, self._copies_in_force(rule)))
        symbols.program.routines.append(event)
        with writing(event, symbols) as writer:
            for routine, copies in handlers:
                call = Call(routine.place, routine, event.parameters)
                if copies is None:
                    writer.emit(call)
                    continue
                is_held = Operation(TRUTH, ">", (copies, _ZERO))
                with writer.only_if(is_held, routine.place), writer.times(copies, routine.place):
                    writer.emit(call)

    def _copies_in_force(self, rule: Rule) -> Expr | None:
        """How many times an item's rule applies to `you`; None for a rule that always does."""
        item = rule.item
        if item is None:
            return None
        counts: list[Expr] = []
        for zone in self._symbols.program.variables:
            if zone.in_force and zone.type == ListOf(item.type):
                owner = YOU if zone.owner == "player" else None
                count = Operation(NUMBER, "copies", (item, Read(zone.type, zone, owner)))
                counts.append(Operation(NUMBER, "if_anyone", (YOU, count)) if owner else count)
        if not counts and "force" in self._symbols.broken:
            raise AlreadyReported
        if not counts:
            raise Mistake(
                rule.node.parts[0].place,
                f'this can never apply: no pile or group of {item.type} is "in force"',
            )
        return _total(counts)

    def _formula(self, use: Node) -> Formula:
        name, formulas = use.source, self._symbols.program.formulas
        if name in formulas:
            return formulas[name]
        if name in self._failed:
            raise AlreadyReported
        if name in self._resolving:
            circle = " uses ".join([*self._resolving[self._resolving.index(name) :], name])
            raise Mistake(use.place, f"a formula cannot depend on itself: {circle}")
        definition = self._formulas[name]
        self._resolving.append(name)
        with self._symbols.problems.collecting():
            body = check(definition.body, definition.scope)
            changes = []
            for rule in self._modifiers[name]:
                with self._symbols.problems.collecting():
                    changes.append(self._change(rule, definition, body))
            formulas[name] = Formula(name, definition.parameters, _total([body, *changes]))
        self._resolving.pop()
        if name not in formulas:
            self._failed.add(name)
            raise AlreadyReported
        return formulas[name]

    def place_of_body(self, formula: str) -> Place:
        """In the last mod that replaces it, if any does."""
        return self._formulas[formula].body.place

    def _change(self, rule: Rule, definition: _Definition, body: Expr) -> Expr:
        name, names, amount_node, condition_node = rule.node.parts
        if body.type != NUMBER:
            raise Mistake(name.place, f"{name.source} is {described(body.type)}, not a number")
        scope = Scope(self._symbols, this=rule.item)
        scope.alias(parts_of(names), definition.parameters, "change", name.source)
        amount, modifiers = check(amount_node, scope, NUMBER), self._symbols.program.modifiers
        amount = Modifier(NUMBER, amount, len(modifiers))
        modifiers.append(name.place)
        if condition := check_condition(condition_node, scope):
            amount = Operation(NUMBER, "if", (condition, amount, _ZERO))
        if copies := self._copies_in_force(rule):
            amount = Operation(NUMBER, "for_each_copy", (copies, amount))
        return amount


def _total(terms: list[Expr]) -> Expr:
    if len(terms) == 1:
        return terms[0]
    return Operation(NUMBER, "sum", (Operation(ListOf(NUMBER), "list", tuple(terms)),))
