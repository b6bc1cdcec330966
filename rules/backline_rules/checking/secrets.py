"""Checks `reveal`, and finds rules that would give a secret away by accident."""

from backline_rules.checking.scope import Scope
from backline_rules.checking.values import check, check_players
from backline_rules.diagnostics import Diagnostic, Mistake, Problems
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import (
    YOU,
    Expr,
    Local,
    Operation,
    Printed,
    Query,
    Read,
    Variable,
)
from backline_rules.ir.program import Program
from backline_rules.ir.walk import entry_type, variables_in, within
from backline_rules.syntax.nodes import Node, parts_of


def check_reveal(node: Node, scope: Scope) -> ir.Reveal:
    if len(given := parts_of(node.parts[1])) not in (1, 2):
        example = "as in reveal(your hand), or reveal(your hand, rival) to show one player"
        raise Mistake(node.place, f"say what to reveal, {example}")
    what = check(given[0], scope)
    held = {entry_type(it.type) for it in variables_in(what) if it.secret}
    if not isinstance(what, Local):
        if not held:
            raise Mistake(given[0].place, 'this is no secret; to put it in the log, use "say"')
        is_sum = isinstance(what, Operation) and what.name in (*"+-*/%", "sum", "copies")
        if is_sum or isinstance(what, Printed) or entry_type(what.type) not in held:
            raise Mistake(
                given[0].place,
                "this is worked out from a secret, so it has no place on the screen;"
                ' reveal the secret itself, or use "say" or "tell"',
            )
    return ir.Reveal(node.place, what, check_players(given[1], scope) if given[1:] else None)


def check_secrets(program: Program, problems: Problems) -> None:
    reveals = [it.what for it in program.code if isinstance(it, ir.Reveal)]
    revealed = {variable for what in reveals for variable in variables_in(what)}
    kept: dict[Expr, Expr] = {}

    def warn(instruction: ir.Instruction, value: Expr, message: str) -> None:
        if secret := next((it for it in _secret_values(value) if it not in revealed), None):
            program.warnings.append(Diagnostic.at(instruction.place, message.format(secret.name)))

    for instruction in program.code:
        match instruction:
            case ir.Assign(target=Local() as local):
                kept[local] = instruction.value
            case (
                ir.Assign(target=Read(variable=place), value=value)
                | ir.Adjust(counter=Read(variable=place), amount=value)
            ) if not place.secret:
                warn(
                    instruction,
                    value,
                    f"everyone sees {place.name}, and this works it out from {{}}, which is never"
                    f' revealed; make {place.name} "seen by owner", or reveal the secret first',
                )
            case ir.Gather() if secrets := _secret_values(kept[instruction.players]):
                message = (
                    f"everyone sees who is asked, so this gives {secrets[0].name} away;"
                    ' ask them all, and put an "if" inside the block'
                )
                program.warnings.append(Diagnostic.at(instruction.place, message))
            case ir.Choose(branches=branches):
                for _, values in (binding for it in branches for binding in it.bindings):
                    if zone := _own_unseen_zone(values):
                        problems.add(
                            instruction.place,
                            f"choosing among the cards of {zone.name} would show them to its"
                            f' owner; write "choose slot from 1..count({zone.name})", and take'
                            ' "entry(slot)" from it',
                        )


def _secret_values(expr: Expr) -> list[Variable]:
    reads = (it.variable for it in within(expr) if isinstance(it, Read))
    return [it for it in reads if it.is_secret_value]


def _own_unseen_zone(values: Expr) -> Variable | None:
    match values:
        case Query(select=None):
            return _own_unseen_zone(values.source)
        case Read(variable=zone) if values.owner is YOU and zone.seen_by == "others":
            return zone
    return None
