"""Checks the rules that say who wins: rankings, teams, victory and defeat."""

from collections.abc import Sequence
from typing import Any

from backline_rules.checking.scope import FormulaName, Scope, Symbols
from backline_rules.checking.values import check, check_players, check_template
from backline_rules.diagnostics import AlreadyReported, Excerpt, Mistake, Place
from backline_rules.ir.expressions import (
    YOU,
    Apply,
    Const,
    Expr,
    Formula,
    Local,
    Operation,
    Query,
    Read,
    Snippet,
    Variable,
)
from backline_rules.ir.instructions import EndGame
from backline_rules.ir.program import PLAYERS
from backline_rules.ir.types import NUMBER, PLAYER, TRUTH, Kind, ListOf, described, is_choosable
from backline_rules.ir.walk import formula_of, parts
from backline_rules.syntax.nodes import Node

TEAM = "team"


def check_ending(node: Node, scope: Scope) -> EndGame:
    verdict, whose, reason = node.parts
    if whose and not verdict:
        raise Mistake(whose.place, f'write "end the game in victory for {whose.source}"')
    word: Any = verdict.source if verdict else ""
    ending = EndGame(node.place, word, None, reason and check_template(reason.quoted, scope))
    if whose and isinstance((named := check(whose, scope)).type, Kind):
        team = _team(scope.symbols, whose.place)
        if team.type != named.type:
            raise Mistake(whose.place, f"a team is {described(team.type)} in this game")
        ending.whose = _members(team, named)
    elif whose:
        ending.whose = check_players(whose, scope)
    return ending


def check_outcomes(rankings: Sequence[Node], symbols: Symbols, at: Place) -> None:
    program, problems = symbols.program, symbols.problems
    verdicts = [it for it in program.code if isinstance(it, EndGame) and it.verdict]
    if not (rankings or verdicts or symbols.broken or problems):
        problems.add(at, 'the rules do not say who wins; add "rank players by …"')
    for node in rankings[1:]:
        problems.add(node.place, f"players are already ranked at {rankings[0].place}")
    program.ranking = (Snippet((), Const(NUMBER, 0), at),)
    for_teams = [it.place for it in rankings[:1] if it.parts[0].source == "teams"]
    # A game's own `team` counts only where its rules speak of teams or sides.
    needs = [*for_teams, *(it.place for it in program.variables if it.seen_by == "team")]
    needs += [it.place for it in verdicts if it.whose and _is_team(symbols.values.get(TEAM))]
    with problems.collecting():
        if needs:
            program.team = Snippet((), _team(symbols, needs[0]), needs[0])
        team = program.team.body if program.team and for_teams else None
        for node in rankings[:1]:
            program.ranking = tuple(_key(key, team, symbols) for key in node.parts[1:])
    is_shared = not any(_is_personal(it.body, None) for it in program.ranking)
    program.is_cooperative = not (for_teams or any(it.whose for it in verdicts)) and (
        is_shared or any(it.verdict == "victory" for it in verdicts)
    )


def _key(node: Node, team: Expr | None, symbols: Symbols) -> Snippet:
    """A team's figure is its players' added up, unless it depends on nothing but the team."""
    key = check(node, Scope(symbols))
    if key.type == TRUTH:
        key = Operation(NUMBER, "if", (key, Const(NUMBER, 1), Const(NUMBER, 0)))
    elif key.type != NUMBER:
        raise Mistake(node.place, f"this is {described(key.type)}, not a number")
    if team and _is_personal(key, team):
        mates = _members(team, team, or_you=True)
        mates.select, mates.type = _for_player(key, mates.each), ListOf(NUMBER)
        key = Operation(NUMBER, "sum", (mates,))
    return Snippet((), key, node.place)


def _is_team(meaning: object) -> bool:
    if isinstance(meaning, Variable):
        return meaning.owner == "player" and meaning.keys is None
    return isinstance(meaning, FormulaName) and not meaning.parameters


def _team(symbols: Symbols, use: Place) -> Expr:
    """The team of `you`."""
    meaning = symbols.values.get(TEAM)
    if TEAM in symbols.broken:
        raise AlreadyReported
    if not _is_team(meaning):
        raise Mistake(
            use,
            'the rules do not say who is in which team; put "team: …" under "each player has",'
            ' or write "define team = …"',
        )
    if isinstance(meaning, Variable):
        team: Expr = Read(meaning.type, meaning, YOU)
    else:
        assert isinstance(meaning, FormulaName)
        formula = meaning.resolve(Node("NAME", [], Excerpt(TEAM, use.file), 0, len(TEAM)))
        team = Apply(formula.body.type, formula, ())
    if not is_choosable(team.type):
        raise Mistake(
            use, f"team must be an item, a number or a player, not {described(team.type)}"
        )
    return team


def _members(team: Expr, named: Expr, *, or_you: bool = False) -> Query:
    """With `or_you`, a player whose team is `nothing` is a team alone."""
    each = Local(PLAYER, "")
    test: Expr = Operation(TRUTH, "==", (_for_player(team, each), named))
    if or_you:
        has_team = Operation(TRUTH, "!=", (named, Const(named.type, None)))
        test = Operation(TRUTH, "if", (has_team, test, Operation(TRUTH, "==", (each, YOU))))
    return Query(ListOf(PLAYER), each, PLAYERS, test)


def _for_player(value: Expr, player: Expr) -> Expr:
    return Apply(value.type, Formula("", (), value), (), player)


def _is_personal(value: Expr, team: Expr | None) -> bool:
    """Whether `value` depends on who `you` is, other than through `team`."""
    waiting, opened = [value], set[Formula | None]()
    for part in waiting:
        match part, team:
            case Read(variable=read), Read(variable=own) if read is own and part.owner is YOU:
                continue
            case Apply(formula=used, player=None), Apply(formula=formula) if used is formula:
                continue
        if part is YOU:
            return True
        waiting += parts(part)
        if (
            (inner := formula_of(part))
            and inner not in opened
            and not getattr(part, "player", None)
        ):
            opened.add(inner)
            waiting.append(inner.body)
    return False
