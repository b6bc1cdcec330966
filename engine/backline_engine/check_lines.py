"""Works out a game's own `check` lines, at each number of players."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from backline_engine.chance import SeededChance
from backline_engine.closures.machine import Machine
from backline_engine.errors import RuleError
from backline_engine.runtime.layout import FUEL, Layout
from backline_rules import limits
from backline_rules.ir.instructions import Label, Return, Routine
from backline_rules.ir.program import PLAY, FailedCheck, Program
from backline_rules.text import plain


def failed_checks(program: Program) -> Iterator[FailedCheck]:
    """`program` may have mistakes: its statements are left out, as no check runs one."""
    if not program.checks:
        return
    machine, steps = _machine_for_formulas(program), 0
    for players, check in product(program.manifest.player_counts, program.checks):
        options = program.manifest.settle(players, {})
        try:
            s = machine.new_slots(players, options, SeededChance(0), logged=False)
        except RuleError as error:
            yield FailedCheck(check, None, str(error), could_run=False)
            return
        for item in range(len(check.each.ids)) if check.each else [None]:
            given = () if item is None else (item,)
            try:
                if not machine.evaluate(s, check.condition, None, given):
                    steps += limits.STEPS - s[FUEL]
                    reason = machine.evaluate(s, check.reason, None, given)
                    yield FailedCheck(check, item, plain(reason))
            except RuleError as error:
                yield FailedCheck(check, item, str(error).partition(": ")[2], could_run=False)
            steps += 1 + limits.STEPS - s[FUEL]
            if steps > limits.CHECK_STEPS:
                cause = f"the checks took more than {limits.CHECK_STEPS:,} steps in all"
                yield FailedCheck(check, None, cause, could_run=False)
                return


def _machine_for_formulas(program: Program) -> Machine:
    place = program.checks[0].condition.place
    play = Routine(PLAY, place, entry=Label(0), length=1)
    # Effects keep their numbers and their texts, which a reason may show.
    routines = [replace(play, text=it.text, short_text=it.short_text) for it in program.routines]
    bare = replace(
        program, code=[Return(place)], routines=[*routines, play], procedures={PLAY: play}
    )
    return Machine(bare, Layout(bare))
