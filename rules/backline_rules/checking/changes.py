"""Checks the statements that change the position: each becomes one instruction."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, cast

from backline_rules.checking.pieces import AnyCopy
from backline_rules.checking.scope import FormulaName, Scope
from backline_rules.checking.values import check, check_any_copy, check_arguments
from backline_rules.diagnostics import Diagnostic, Mistake, listed
from backline_rules.ir.expressions import Const, Expr, Local, Operation, Read, Variable
from backline_rules.ir.instructions import Adjust, Assign, Instruction, Routine, Shuffle, Transfer
from backline_rules.ir.types import NOTHING, NUMBER, ListOf, Per, Type, described, fits
from backline_rules.syntax.nodes import Node

_ENTRY = "entry"


def _changeable(node: Node, scope: Scope, routine: Routine) -> Local | Read:
    target = check(node, scope)
    if isinstance(target, Read):
        return target
    if isinstance(target, Local) and (target in routine.locals or target in routine.parameters):
        return target
    raise Mistake(
        node.place,
        f'{node.source} cannot change: it is not declared under a "has:", or named with "let"',
    )


def _zone(node: Node, scope: Scope) -> tuple[Read, Type]:
    zone = check(node, scope)
    if not (isinstance(zone, Read) and isinstance(zone.type, ListOf)):
        raise Mistake(node.place, f"{node.source} is not a pile or a group")
    return zone, zone.type.of


def _pile(node: Node, scope: Scope) -> tuple[Read, Type]:
    pile, entry = _zone(node, scope)
    if pile.variable.zone != "pile":
        raise Mistake(node.place, f"{node.source} is a group, which has no order; make it a pile")
    return pile, entry


def _cards(node: Node, entry: Type, scope: Scope) -> Expr:
    """One thing or a list of them, as a list."""
    value = check(node, scope)
    if value.type == entry:
        return Operation(ListOf(entry), "list", (value,))
    if value.type == NOTHING or not fits(value.type, ListOf(entry)):
        raise Mistake(node.place, f"this is {described(value.type)}, not {described(entry)}")
    return value


def _target(side: Node, node: Node, entry: Type | None, scope: Scope) -> tuple[Read, Type]:
    target, holds = (_pile if side.source == "onto" else _zone)(node, scope)
    if entry not in (None, holds):
        raise Mistake(node.place, f"{node.source} is a {target.variable.zone} of {holds}")
    return target, holds


def _set(node: Node, scope: Scope, routine: Routine) -> Instruction:
    target = _changeable(node.parts[0], scope, routine)
    every_key = isinstance(target, Read) and isinstance(target.type, Per)
    wanted = cast(Read, target).variable.type if every_key else target.type
    return Assign(node.place, target, check(node.parts[1], scope, wanted))


def _clear(node: Node, scope: Scope, routine: Routine) -> Instruction:
    target = _changeable(node.parts[0], scope, routine)
    if not isinstance(target, Read):
        raise Mistake(node.place, 'a name made with "let" has no starting value; use "set"')
    return Assign(node.place, target, Const(target.variable.type, target.variable.initial))


def _counters(scope: Scope) -> dict[str, Variable]:
    values = scope.symbols.values.items()
    return {name: it for name, it in values if isinstance(it, Variable) and it.type == NUMBER}


def _counters_listed(scope: Scope) -> str:
    own = [name for name, it in _counters(scope).items() if it.owner == "player" and not it.keys]
    return f"; a player has {listed(own, 'and')}" if own else ""


def _refuse_counter(node: Node, verb: str, amount: Node, scope: Scope) -> None:
    if check(node, scope).type == NUMBER:
        wording = f"{verb} {amount.source} {node.source}"
        raise Mistake(
            node.place, f'{node.source} is a number, not a pile or a group; write "{wording}"'
        )


def _adjust(node: Node, scope: Scope, routine: Routine) -> Instruction:
    amount, counter_node = node.parts
    name = counter_node.source
    if counter_node.kind == "name" and not (name in scope.names or name in scope.symbols.values):
        scope.symbols.unknown(counter_node, "counter", _counters(scope), _counters_listed(scope))
    if (type_ := check(counter_node, scope).type) != NUMBER:
        if isinstance(type_, Per) and type_.of == NUMBER:
            hint = f"; say which, as in {name}[…]"
        elif isinstance(type_, ListOf):
            hint = '; use "add", "remove", "move" or "deal"'
        else:
            hint = _counters_listed(scope)
        raise Mistake(counter_node.place, f"{name} is {described(type_)}, not a counter{hint}")
    counter = _changeable(counter_node, scope, routine)
    if node.kind == "pay" and isinstance(counter, Local):
        raise Mistake(counter_node.place, "only a counter in the position can be paid from")
    how = cast(Literal["gain", "lose", "pay"], node.kind)
    return Adjust(node.place, how, counter, check(amount, scope, NUMBER))


def _add(node: Node, scope: Scope, routine: Routine) -> Instruction:
    what, side, to = node.parts
    _refuse_counter(to, "gain", what, scope)
    target, entry = _target(side, to, None, scope)
    cards = _cards(what, entry, scope)
    return Transfer(node.place, "these", cards, None, target, side.source == "onto")


def _remove(node: Node, scope: Scope, routine: Routine) -> Instruction:
    _refuse_counter(node.parts[1], "lose", node.parts[0], scope)
    return _taking(node, node.parts[0], node.parts[1], scope)


def _move(node: Node, scope: Scope, routine: Routine) -> Instruction:
    what, from_, side, to = node.parts
    source, entry = _zone(from_ or what, scope)
    target, _ = _target(side, to, entry, scope)
    taking = (
        _taking(node, what, from_, scope)
        if from_
        else Transfer(node.place, "all", None, source, None)
    )
    return replace(taking, target=target, on_top=side.source == "onto")


def _taking(node: Node, what: Node, from_: Node, scope: Scope) -> Transfer:
    """`what` is one thing, a list, or `entry(N)`."""
    is_own = isinstance(scope.symbols.values.get(_ENTRY), FormulaName)
    if what.kind == "call" and what.parts[0].source == _ENTRY and not is_own:
        (number,) = check_arguments(what.parts[0], what.parts[1], [("position", NUMBER)], scope)
        return Transfer(node.place, "entry", number, _pile(from_, scope)[0], None)
    source, entry = _zone(from_, scope)
    sort = check_any_copy(what, scope)
    is_any = isinstance(sort, AnyCopy) and sort.type is entry
    cards = cast(AnyCopy, sort).one_from(source) if is_any else _cards(what, entry, scope)
    is_open_pile = source.variable.zone == "pile" and not source.variable.secret
    if is_open_pile and (position := _position_meant(what, from_)):
        message = (
            f"if {from_.source} holds this more than once, the topmost copy is taken;"
            f' to take the very one, write "{_ENTRY}({position})"'
        )
        scope.symbols.program.warnings.append(Diagnostic.at(what.place, message))
    return Transfer(node.place, "these", cards, source, None)


def _position_meant(what: Node, pile: Node) -> str | None:
    """For `pile[n]` and `last(pile)`, which name a card by where it lies."""

    def is_the_pile(node: Node) -> bool:
        return node.source.removeprefix("your ") == pile.source.removeprefix("your ")

    if what.kind == "index" and is_the_pile(what.parts[0]) and what.parts[1].source != "1":
        return str(what.parts[1].source)
    is_last = what.kind == "call" and what.parts[0].source == "last"
    if is_last and any(map(is_the_pile, what.parts[1].parts)):
        return f"count({pile.source})"
    if what.kind == "list":
        return next(filter(None, (_position_meant(it, pile) for it in what.parts)), None)
    return None


def _deal(node: Node, scope: Scope, routine: Routine) -> Instruction:
    amount, from_, side, to = node.parts
    source, entry = _pile(from_, scope)
    count, target = check(amount, scope, NUMBER), check(to, scope)
    if not (isinstance(target, Read) and target.type == entry):
        target, _ = _target(side, to, entry, scope)
    elif not (isinstance(count, Const) and count.value == 1):
        raise Mistake(amount.place, f"{to.source} holds only one {entry}")
    return Transfer(node.place, "top", count, source, target, side.source == "onto")


def _shuffle(node: Node, scope: Scope, routine: Routine) -> Instruction:
    return Shuffle(node.place, _pile(node.parts[0], scope)[0])


CHECKS: dict[str, Callable[[Node, Scope, Routine], Instruction]] = {
    "set": _set,
    "clear": _clear,
    "gain": _adjust,
    "lose": _adjust,
    "pay": _adjust,
    "add": _add,
    "remove": _remove,
    "move": _move,
    "deal": _deal,
    "shuffle": _shuffle,
}
