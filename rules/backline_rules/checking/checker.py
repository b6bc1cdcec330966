"""Checks a game's rules and items as a whole, in the order that their names allow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from backline_rules import limits
from backline_rules.checking import boards, declarations
from backline_rules.checking.card_text import write_card_text
from backline_rules.checking.definitions import Definitions
from backline_rules.checking.items import name_option_values, read_items
from backline_rules.checking.layers import Layers
from backline_rules.checking.outcomes import check_outcomes
from backline_rules.checking.scenarios import check_scenario
from backline_rules.checking.scope import Rule, Scope, Symbols
from backline_rules.checking.secrets import check_secrets
from backline_rules.checking.simultaneous import check_simultaneous
from backline_rules.checking.values import check, check_template, words
from backline_rules.content.manifest import checked_prose
from backline_rules.diagnostics import Excerpt, Mistake, Place, Problems, suggest
from backline_rules.ir.expressions import Local, Snippet, Variable
from backline_rules.ir.program import (
    OUTSIDE_NAMES,
    PLAY,
    PLAYERS,
    SEATS,
    SET_UP,
    Assertion,
    Program,
    ScriptedSeat,
)
from backline_rules.ir.types import NUMBER, PLAYER, TRUTH, Kind, Per, Type, described
from backline_rules.syntax.nodes import Node
from backline_rules.syntax.parser import parse

WORTH = "worth"
_BOARD_WORDS = ("grid", "map", "link")


class Checker:
    def __init__(self, program: Program, problems: Problems, unread: set[str]) -> None:
        """`unread` are the words of the lines that could not be parsed."""
        self.program = program
        self.problems = problems
        self.symbols = Symbols(program, problems, {it.name: it for it in (PLAYERS, SEATS)})
        self.symbols.broken |= unread
        self._definitions = Definitions(self.symbols)
        self._nodes: dict[str, list[Node]] = defaultdict(list)

    def snippet(
        self,
        excerpt: Excerpt,
        names: Mapping[str, Type],
        template: bool = False,
        want: Type | None = None,
    ) -> Snippet:
        """An expression or a text of a screen, which is given `names`. Raises a Mistake."""
        parameters = tuple(Local(type_, name) for name, type_ in names.items())
        scope = self._outside_scope()
        scope.names |= {parameter.name: parameter for parameter in parameters}
        if template:
            body = check_template(excerpt, scope)
        else:
            self.symbols.observer.read(excerpt)
            body = check(parse(excerpt, "snippet").parts[0], scope, want)
        return Snippet(parameters, body, excerpt.place())

    def check_game(
        self, rules: Sequence[Node], scenarios: Sequence[Node], items: Layers, at: Place
    ) -> None:
        """`rules` and `scenarios` are the declarations in those files; `at` is the game's."""
        for node in (*rules, *scenarios):
            self._nodes[node.kind].append(node)
        for node in rules:
            if node.kind == "scenario":
                self.problems.add(node.parts[0].place, "a scenario goes in the folder scenarios")
        for node in scenarios:
            # Anything else would make the game under test differ from the one that is played.
            is_helper = node.kind in ("procedure", "formula") and not node.parts[0]
            if not (is_helper or node.kind == "scenario"):
                message = (
                    "this folder holds only scenarios and new procedures and formulas for them"
                )
                self.problems.add(node.place, message)

        kinds = self._declare_kinds(rules, items)
        self._declare_options_and_seats()
        effects = read_items(kinds, items, self.symbols)
        boards.complete_boards(items, self.symbols)
        for option in self.program.manifest.options.values():
            if isinstance(option.default, str) and option.id in self.program.options:
                with self.problems.collecting():
                    self.program.options[option.id].type = name_option_values(option, self.symbols)
        variables = self._declare_variables()
        self._declare_definitions(set(scenarios))
        self._definitions.read_effects(effects)
        self._definitions.compile()
        for variable, node in variables:
            with self.problems.collecting():
                declarations.complete_variable(variable, node, self.symbols)
        self._check_statements_about_the_game(at)
        self._check_entry_points(rules, at)
        for node in self._nodes["scenario"]:
            with self.problems.collecting():
                self.program.scenarios.append(check_scenario(node, self._outside_scope()))
        if not self.problems:
            check_secrets(self.program, self.problems)
            check_simultaneous(self.program, self.problems)

    def write_card_text(self) -> None:
        """Only for a game with no mistakes."""
        write_card_text(self._definitions.effect_trees, self.symbols)

    def _outside_scope(self) -> Scope:
        # The game's own names come first, so that these can be added to without breaking one.
        taken = self.symbols.values
        return Scope(self.symbols, {it.name: it for it in OUTSIDE_NAMES if it.name not in taken})

    @contextmanager
    def _declaring(self, name: Node) -> Iterator[None]:
        with self.problems.collecting():
            self.symbols.broken.add(name.source)
            yield
            self.symbols.broken.discard(name.source)

    def _declare_kinds(self, rules: Sequence[Node], items: Layers) -> dict[Kind, Node]:
        kinds = {}
        for node in (it for it in rules if it.kind in ("kind", "piece", *_BOARD_WORDS)):
            with self._declaring(node.parts[0]):
                declarations.declare_kind(node, self.symbols)
                kinds[self.symbols.kind(node.parts[0])] = node
        # A link needs its map, wherever that is declared.
        for kind, node in sorted(kinds.items(), key=lambda it: it[1].kind == "link"):
            if node.kind == "piece":
                declarations.declare_piece(kind, self.symbols)
            elif node.kind in _BOARD_WORDS:
                with self.problems.collecting():
                    boards.declare_board(kind, node, items, self.symbols)
                if kind not in self.program.boards and "ends" not in kind.fields:
                    # Every use of its cells or fields would be reported too.
                    self.problems.raise_if_any()
        for kind, node in kinds.items():
            for field in node.parts[2:]:
                with self._declaring(field.parts[0]):
                    declarations.declare_field(kind, field, self.symbols)
        return kinds

    def _declare_options_and_seats(self) -> None:
        for option in self.program.manifest.options.values():
            with self.problems.collecting():
                local = Local(TRUTH if isinstance(option.default, bool) else NUMBER, option.id)
                self.symbols.define(option.id, local, option.place)
                self.program.options[option.id] = local
        for node in self._nodes["scripted_seat"]:
            name, label, _ = node.parts
            seat = ScriptedSeat(Local(PLAYER, name.source), "", None)
            self.program.scripted_seats.append(seat)
            with self._declaring(name):
                self.symbols.define(name.source, seat.seat, name.place)
                seat.label = checked_prose(label.quoted.text, label.place)
                if len(self.program.scripted_seats) > limits.SEATS:
                    raise Mistake(name.place, f"a game has at most {limits.SEATS} scripted seats")

    def _declare_variables(self) -> list[tuple[Variable, Node]]:
        declared = []
        size = 0
        for node in (
            n for kind in ("player", "table", "item") for n in self._nodes[f"{kind}_state"]
        ):
            with self.problems.collecting():
                owner: Kind | Literal["player", "table"] = "table"
                owners = 1
                if node.kind == "player_state":
                    owner, owners = "player", self.program.most_seats
                elif node.kind == "item_state":
                    owner = self.symbols.kind(node.parts[0])
                    owners = len(owner.ids)
                for line in node.parts[-1].parts:
                    with self._declaring(line.parts[0]):
                        variable = declarations.declare_variable(owner, line, self.symbols)
                        declared.append((variable, line))
                        whole = variable.whole_type
                        size += owners * (whole.size if isinstance(whole, Per) else 1)
                        if size > limits.STATE_VALUES:
                            message = f"a position holds at most {limits.STATE_VALUES:,} values"
                            raise Mistake(variable.place, message)
        return declared

    def _declare_definitions(self, in_scenarios: set[Node]) -> None:
        worths = map(_as_open_formula, self._nodes["worth"])
        # A mod may replace the game's `worth` as it would any formula, so that must come first.
        formulas = sorted((*self._nodes["formula"], *worths), key=lambda it: it.place.file.layer)
        for node in (*self._nodes["procedure"], *formulas):
            with self._declaring(node.parts[1]):
                outer = self._outside_scope() if node in in_scenarios else Scope(self.symbols)
                self._definitions.declare(node, outer)
        for node in self._nodes["moment"]:
            with self._declaring(node.parts[0]):
                self._definitions.declare_moment(node)
        for node in self._nodes["event"]:
            with self._declaring(node.parts[0]):
                self._definitions.declare_event(node)
        for node in (*self._nodes["trigger"], *self._nodes["modifier"]):
            with self.problems.collecting():
                self._definitions.attach(Rule(node))

    def _check_statements_about_the_game(self, at: Place) -> None:
        program, problems = self.program, self.problems
        for seat, node in zip(program.scripted_seats, self._nodes["scripted_seat"], strict=True):
            with problems.collecting():
                seat.joins = self._alone(node.parts[2], TRUTH) if node.parts[2] else None
        for node in self._nodes["invariant"]:
            with problems.collecting():
                program.invariants.append(self._assertion(None, *node.parts))
        for node in self._nodes["check"]:
            with problems.collecting():
                program.checks.append(self._assertion(*node.parts))

        check_outcomes(self._nodes["ranking"], self.symbols, at)
        if self._nodes["worth"] and (formula := program.formulas.get(WORTH)):
            place = self._definitions.place_of_body(WORTH)
            program.worth = Snippet((), formula.body, place)
            if formula.body.type != NUMBER:
                problems.add(place, f"this is {described(formula.body.type)}, not a number")

    def _check_entry_points(self, rules: Sequence[Node], at: Place) -> None:
        for entry in (SET_UP, PLAY):
            if routine := self.program.procedures.get(entry):
                if routine.parameters:
                    message = f"{entry} is started by the table, so it takes no values"
                    self.problems.add(routine.place, message)
            elif entry in self.symbols.broken:
                continue
            elif name := self._meant_for(entry, rules):
                message = f'nothing runs "{name.source}"; did you mean "{entry}"?'
                self.problems.add(name.place, message)
            elif entry == PLAY:
                self.problems.add(at, f'the rules do not say how to play; add "to {PLAY}:"')

    def _meant_for(self, entry: str, rules: Sequence[Node]) -> Node | None:
        """The name of a procedure that nothing runs, and that looks like `entry`."""
        names = (node.parts[1] for node in rules if node.kind == "procedure")
        if not (alike := [name for name in names if _looks_like(name.source, entry)]):
            return None
        effects = (tree for tree, _ in self._definitions.effect_trees.values())
        used = {*_procedures_run([*rules, *effects]), *self.symbols.broken}
        return next((name for name in alike if name.source not in used), None)

    def _alone(self, node: Node, wanted: Type) -> Snippet:
        return Snippet((), check(node, Scope(self.symbols), wanted), node.place)

    def _assertion(self, each: Node | None, condition: Node, reason: Node | None) -> Assertion:
        scope = Scope(self.symbols)
        kind = self.symbols.kind(each) if each else None
        parameters = (scope.bind(each, kind),) if each and kind else ()
        text = check_template(reason.quoted, scope) if reason else words(condition.source)
        return Assertion(
            Snippet(parameters, check(condition, scope, TRUTH), condition.place),
            Snippet(parameters, text, condition.place),
            kind,
        )


def _looks_like(name: str, entry: str) -> bool:
    begins_alike = name.casefold().replace("_", "").startswith(entry.replace("_", ""))
    return begins_alike or bool(suggest(name, [entry]))


def _procedures_run(nodes: Iterable[Node | None]) -> Iterator[str]:
    for node in filter(None, nodes):
        if node.kind == "run":
            yield node.parts[0].source
        yield from _procedures_run(node.parts)


def _as_open_formula(worth: Node) -> Node:
    """`worth = …` says the same as `open define worth = …`, so that mods can adjust it."""
    openness, body = worth.parts
    start = worth.excerpt.text.index(WORTH, worth.start)
    name = Node("NAME", [], worth.excerpt, start, start + len(WORTH))
    return replace(worth, kind="formula", parts=[openness or name, name, None, None, body])
