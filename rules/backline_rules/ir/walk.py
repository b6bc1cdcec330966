"""What expressions and instructions are made of, and so what they depend on."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, assert_never

from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.types import ListOf, Per, Type


def parts(expr: ex.Expr) -> list[ex.Expr]:
    """The expressions directly inside `expr`, not counting the bodies of formulas."""
    inside: tuple[ex.Expr | None, ...]
    match expr:
        case ex.Local() | ex.Const():
            return []
        case ex.Operation():
            inside = expr.operands
        case ex.Read():
            inside = (expr.owner, expr.key)
        case ex.Outline():
            inside = (expr.zone.owner, expr.zone.key)
        case ex.Printed():
            inside = (expr.item,)
        case ex.Query():
            inside = (expr.source, expr.where, *expr.order, expr.select)
        case ex.Apply():
            inside = (*expr.arguments, expr.player)
        case ex.Pairs():
            inside = (expr.left, expr.right)
        case ex.Spatial():
            inside = (*expr.size, *expr.operands, expr.through)
        case ex.Modifier():
            inside = (expr.amount,)
        case ex.Shown():
            inside = (expr.value,)
        case _:
            assert_never(expr)
    return [part for part in inside if part is not None]


def rebuilt(expr: ex.Expr, change: Callable[[ex.Expr], ex.Expr]) -> ex.Expr:
    """A copy of `expr` with `change` made to each of its `parts`."""

    def changed(part: ex.Expr | None) -> ex.Expr | None:
        return part and change(part)

    def place(read: ex.Read) -> ex.Read:
        return replace(read, owner=changed(read.owner), key=changed(read.key))

    match expr:
        case ex.Operation():
            return ex.Operation(expr.type, expr.name, tuple(map(change, expr.operands)))
        case ex.Read():
            return place(expr)
        case ex.Outline():
            return replace(expr, zone=place(expr.zone))
        case ex.Printed():
            return replace(expr, item=change(expr.item))
        case ex.Query():
            where, select = changed(expr.where), changed(expr.select)
            order = tuple(map(change, expr.order))
            return ex.Query(expr.type, expr.each, change(expr.source), where, order, select)
        case ex.Apply():
            arguments = tuple(map(change, expr.arguments))
            return replace(expr, arguments=arguments, player=changed(expr.player))
        case ex.Pairs():
            return replace(expr, left=change(expr.left), right=change(expr.right))
        case ex.Spatial():
            size, operands = tuple(map(change, expr.size)), tuple(map(change, expr.operands))
            return replace(expr, size=size, operands=operands, through=changed(expr.through))
        case ex.Modifier():
            return replace(expr, amount=change(expr.amount))
        case ex.Shown():
            return replace(expr, value=change(expr.value))
        case ex.Local() | ex.Const():
            return expr
    assert_never(expr)


def entry_type(type_: Type) -> Type:
    """What a list holds, however deep. For anything else, its own type."""
    while isinstance(type_, ListOf | Per):
        type_ = type_.of
    return type_


def flattened(value: Any) -> list[Any]:
    """The entries of a list, however deep. For anything else, itself alone."""
    if isinstance(value, tuple | list):
        return [entry for part in value for entry in flattened(part)]
    return [value]


def formula_of(expr: ex.Expr) -> ex.Formula | None:
    if isinstance(expr, ex.Apply):
        return expr.formula
    if isinstance(expr, ex.Spatial):
        return expr.way
    return expr.test if isinstance(expr, ex.Pairs) else None


def expressions_of(instruction: ir.Instruction) -> list[ex.Expr]:
    """All that `instruction` works out, the places that it changes included."""
    held: list[Any] = []
    for value in vars(instruction).values():
        held += value if isinstance(value, tuple) else [value]
    if isinstance(instruction, ir.Choose):
        for branch in instruction.branches:
            held += [values for _, values in branch.bindings]
            held += [branch.where, branch.label, branch.amounts]
    return [value for value in held if isinstance(value, ex.Expr)]


def within(*exprs: ex.Expr, formulas: bool = True) -> Iterator[ex.Expr]:
    """`exprs` and every part of them, and of each formula that they use, once."""
    waiting, opened = list(exprs), set()
    while waiting:
        yield (part := waiting.pop())
        waiting += parts(part)
        if formulas and (formula := formula_of(part)) and formula not in opened:
            opened.add(formula)
            waiting.append(formula.body)


def variables_in(expr: ex.Expr) -> set[ex.Variable]:
    reads = (part.zone if isinstance(part, ex.Outline) else part for part in within(expr))
    return {read.variable for read in reads if isinstance(read, ex.Read)}


def changed_by(instruction: ir.Instruction) -> list[ex.Local | ex.Read]:
    match instruction:
        case (
            ir.Assign(target=changed)
            | ir.Adjust(counter=changed)
            | ir.Shuffle(pile=changed)
            | ir.Roll(result=changed)
        ):
            return [changed]
        case ir.Transfer():
            return [zone for zone in (instruction.source, instruction.target) if zone]
        case ir.Next():
            return [instruction.each, instruction.position]
        case ir.Choose() | ir.Require() | ir.Say() | ir.Reveal() | ir.Gather() | ir.EndAnswer():
            return []
        case ir.Jump() | ir.Call() | ir.Return() | ir.MarkTurn() | ir.EndGame():
            return []
    assert_never(instruction)


def named_in(text: ex.Expr) -> list[ex.Expr]:
    """The values that `text` always spells out."""
    match text:
        case ex.Shown(value=value) | ex.Operation(name="join", operands=[value, _]):
            return [value]
        case ex.Operation(name="text"):
            return [value for part in text.operands for value in named_in(part)]
    return []


def may_refuse(instruction: ir.Instruction) -> bool:
    """Whether it can be the reason why a move is not offered."""
    match instruction:
        case ir.Require() | ir.Adjust(how="pay"):
            return True
        case ir.Adjust(counter=ex.Read(variable=variable)):
            return variable.high is not None and not variable.extra_is_lost
        case ir.Transfer(target=ex.Read(variable=zone)) | ir.Assign(target=ex.Read(variable=zone)):
            return zone.capacity is not None
        case ir.Assign() | ir.Adjust() | ir.Transfer() | ir.Shuffle() | ir.Roll() | ir.Say():
            return False
        case ir.Choose() | ir.Jump() | ir.Next() | ir.Call() | ir.Return():
            return False
        case ir.MarkTurn() | ir.EndGame() | ir.Reveal() | ir.Gather() | ir.EndAnswer():
            return False
    assert_never(instruction)
