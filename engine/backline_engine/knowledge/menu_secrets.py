"""What a menu shows its player, and whether it rests on what they cannot see."""

from backline_engine.analysis.privacy import Privacy
from backline_engine.knowledge.liveness import Liveness
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.walk import expressions_of, within


def shown_on_arrival(choose: ir.Choose, liveness: Liveness, privacy: Privacy) -> list[ex.Expr]:
    """The secret cards that choosing means looking through, and the names that the menu reads."""
    shown: list[ex.Expr] = []
    for line in choose.branches:
        earlier = {local for local, _ in line.bindings}
        shown += [
            values
            for _, values in line.bindings
            if liveness.may_be_secret(values)
            and not _is_from_own_hand(values)
            and earlier.isdisjoint(within(values, formulas=False))
        ]
    bound = {local for line in choose.branches for local, _ in line.bindings}
    read = dict.fromkeys(within(*expressions_of(choose), formulas=False))
    return shown + [it for it in read if it in privacy.locals and it not in bound]


def may_read_unseen(line: ir.Branch, liveness: Liveness) -> bool:
    exprs = [*(values for _, values in line.bindings), *filter(None, (line.where, line.amounts))]
    parts, bound = list(within(*exprs)), {local for local, _ in line.bindings}
    secrets = [it for it in parts if isinstance(it, ex.Read) and it.variable.secret]
    return (
        not all(map(_is_from_own_hand, secrets))
        or (bool(secrets) and any(isinstance(it, ex.Apply) and it.player for it in parts))
        or not liveness.secretive.isdisjoint(set(parts) - bound)
    )


def _is_from_own_hand(values: ex.Expr) -> bool:
    match values:
        case ex.Read(variable=zone, owner=owner):
            return zone.secret and zone.is_seen_by_owner and owner is ex.YOU
        case ex.Query(source=source, select=None):
            return _is_from_own_hand(source)
        case ex.Operation(name="if", operands=[_, then, otherwise]):
            return _is_from_own_hand(then) and _is_from_own_hand(otherwise)
    return isinstance(values, ex.Const)
