"""Compiles a whole program: its module's text, and the constants that go with it."""

from array import array
from typing import NamedTuple

from backline_engine.closures.machine import Machine
from backline_engine.estimates.features import Features
from backline_engine.estimates.trained import Estimate
from backline_engine.wasm import abi
from backline_engine.wasm.data import depth_of
from backline_engine.wasm.emitting import values
from backline_engine.wasm.emitting.estimates import EstimateWriter, readings_used
from backline_engine.wasm.emitting.expressions import Compiler
from backline_engine.wasm.emitting.menus import LineCompiler
from backline_engine.wasm.emitting.module import Body
from backline_engine.wasm.emitting.routines import RoutineCompiler
from backline_engine.wasm.emitting.tables import Tables
from backline_engine.wasm.slots import SlotMap
from backline_rules.ir import instructions as ir
from backline_rules.ir.expressions import YOU, Expr
from backline_rules.ir.program import PLAYERS
from backline_rules.ir.types import PLAYER
from backline_rules.ir.walk import expressions_of
from backline_rules.text import COLORS, text_of


class Emitted(NamedTuple):
    text: str
    constants_at: int
    constants: "array[int]"
    game: abi.Game
    slots: SlotMap
    lines: list[tuple[int, int]]
    """For each Line, the position of its `choose` and its place among that one's lines."""
    marked: list[int]
    """The instructions that note their running. Each stands for those up to the next."""
    estimates: EstimateWriter | None


def emit(machine: Machine, trained: Estimate | Features | None = None) -> Emitted:
    """Raises TooLarge. No other thread may be using `machine`.

    Given Features, all of them are compiled.
    """
    program, layout, code, slots = machine.program, machine.layout, machine.code, SlotMap(machine)
    tables = Tables(machine, slots)
    data, module, routines = tables.data, tables.module, RoutineCompiler(tables)
    bodies = (*(it.body for it in program.routines), range(len(program.code), len(code)))
    for body in filter(None, bodies):
        routines.compile(body)
    lines, records, points = list[tuple[int, int]](), [], []
    for at, instruction in enumerate(code):
        branches = instruction.branches if isinstance(instruction, ir.Choose) else []
        is_waited_at = isinstance(instruction, ir.Choose | ir.Gather) or (
            at - 1 in routines.waits and isinstance(code[at - 1], ir.Call)
        )
        needed = machine.compiled.liveness.needed_at(at) if is_waited_at else ()
        gather = _gather(instruction, tables) if isinstance(instruction, ir.Gather) else 0
        functions, names = routines.functions.get(at, (0, 0)), data.list(map(slots.at, needed))
        points.append(abi.Point(*functions, names, len(lines), len(branches), gather))
        lines += [(at, number) for number in range(len(branches))]
        records += [LineCompiler(tables, it).record(at) for it in branches]
    estimates = _estimate_writer(trained, tables) if trained else None
    game = abi.Game(
        slots=tables.slot_records(),
        list_slots=data.list(slots.at(slot) for slot, depth in slots.depths.items() if depth),
        secrets=tables.variables(layout.secret_zones),
        first_secret=slots.at(layout.secret.start),
        first_local=slots.at(layout.all_locals.start),
        frames=slots.frames,
        players_at=slots.of(PLAYERS),
        points=data.add(*points),
        lines=data.add(*records),
        start=len(program.code),
        code_length=len(code),
        reached=tables.reached,
        reached_bytes=tables.reached_bytes,
        ranking=data.list([_for_seat(it.body, tables) for it in program.ranking]),
        worth=_for_seat(program.worth.body, tables) if program.worth else 0,
        team=_for_seat(program.team.body, tables, may_be_nothing=True) if program.team else 0,
        team_depth=depth_of(program.team.type) if program.team else 0,
        is_cooperative=program.is_cooperative,
        has_secrets=program.has_secrets,
        has_secret_values=any(it.is_secret_value for it in layout.secret_zones),
        has_secretive_names=bool(machine.compiled.liveness.secretive),
        hides_who_knows=layout.hides_who_knows,
        leaves_evidence=machine.compiled.leaves_evidence,
        is_watchable=machine.compiled.is_watchable,
        color_names=data.value([text_of(it) for it in ("", *COLORS)]),
        boards=tables.boards,
        trained=estimates.estimate(trained, data)
        if estimates and isinstance(trained, Estimate)
        else 0,
        raise_fault=module.in_table("$raise"),
        catch_faults=module.in_table("$catch"),
    )
    return Emitted(
        module.text(),
        data.start,
        data.words,
        game,
        slots,
        lines,
        sorted(routines.marked),
        estimates,
    )


def _estimate_writer(trained: Estimate | Features, tables: Tables) -> EstimateWriter:
    features = trained if isinstance(trained, Features) else Features(tables.program)
    used = readings_used(features, trained) if isinstance(trained, Estimate) else features.readings
    functions = {it.cell: _for_seat(it.formula, tables) for it in used if it.formula}
    return EstimateWriter(tables.program, tables.layout, tables.slots, features, functions)


def _for_seat(formula: Expr, tables: Tables, *, may_be_nothing: bool = False) -> int:
    body, expr = Body(tables.module), tables.simplified(formula)
    you = values.of_type("(local.get 0)", PLAYER)._replace(may_be_nothing=False)
    value = Compiler(tables, body, {YOU: you}).plain(expr)
    value = value if may_be_nothing else values.needed(body, value, "beyond")
    return tables.module.in_table(body.finish("seat", value.code, 1 + tables.cost(expr)))


def _gather(gather: ir.Gather, tables: Tables) -> int:
    code, leading = tables.compiled.code, gather.leads_to_choice
    forks = (code[at] for at in leading if type(code[at]) in (ir.Jump, ir.Next))
    tests = [test for it in forks for test in expressions_of(it)]
    return tables.data.add(
        abi.Gather(
            tables.address(gather.players),
            gather.block.at,
            gather.idle.at,
            tables.data.add(at in leading for at in range(len(code))) if leading else 0,
            tables.compiled.hider.privacy.rests_on_secrets(*tests),
        )
    )
