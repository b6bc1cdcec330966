"""Finds whether the past of a game can tell a seat more than its knowledge of each card does."""

from collections.abc import Iterator, Sequence

from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.walk import changed_by, expressions_of, may_refuse, parts, within


def leaves_evidence(code: Sequence[ir.Instruction]) -> bool:
    return any(_passes_unseen(it) or _reads_secret(*_tested(it)) for it in code)


def _passes_unseen(instruction: ir.Instruction) -> bool:
    """Whether cards that somebody has seen go where they may lose track of them."""
    match instruction:
        case ir.Transfer(source=ex.Read(variable=source), target=ex.Read(variable=target)):
            return source.secret and target.secret and not source.is_seen_by_nobody
    return False


def _tested(instruction: ir.Instruction) -> Iterator[ex.Expr]:
    """All that it works out, but for secret places that it only changes, shows or picks from."""
    spared: list[ex.Expr] = [*changed_by(instruction)]
    match instruction:
        case ir.Adjust() if may_refuse(instruction):
            spared = []
        case ir.Reveal(what=ex.Read() as what):
            spared = [what]
        case ir.Choose(branches=lines):
            # To take a last resort is to show that there was nothing else.
            if not any(it.is_last_resort or it.is_automatic for it in lines):
                spared = [source for line in lines for _, source in line.bindings]
    for expr in expressions_of(instruction):
        whole = _unordered(expr) if any(expr is it for it in spared) else None
        yield from parts(whole) if isinstance(whole, ex.Read) else [expr]


def _unordered(expr: ex.Expr) -> ex.Expr:
    match expr:
        case ex.Query(where=None, select=None):
            return _unordered(expr.source)
        case ex.Apply(arguments=()):
            return _unordered(expr.formula.body)
    return expr


def _reads_secret(*exprs: ex.Expr) -> bool:
    return any(isinstance(it, ex.Read) and it.variable.secret for it in within(*exprs))
