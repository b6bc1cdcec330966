"""Judges the lines of the move in which two games stop being twins.

Such a move shows some difference by right, so its lines may differ too. But none of them may spell
out a secret that the move otherwise leaves hidden.
"""

from collections.abc import Iterator
from itertools import groupby, product
from typing import Any

from backline_engine.knowledge.masks import cards_in
from backline_engine.runtime.layout import LOG
from backline_engine.testing.conformance.secrets import differences, leak_in, named_by, said_in
from backline_engine.testing.conformance.witness import Event, Run, Witness, outcome_of
from backline_rules.ir import instructions as ir
from backline_rules.ir.types import NUMBER, Type
from backline_rules.ir.walk import entry_type, flattened, variables_in


def check_parting(witness: Witness, real: Run, twin: Run, viewer: int | None) -> None:
    """Raises Leak."""
    announced: set[tuple[Type, Any, Any]] = set()
    for said, also in _differing_lines(real, twin):
        secrets = [*differences(witness, said.slots, also.slots)]
        for named in named_by(said.instruction):
            ours, theirs = (flattened(witness.value(named, it.slots)) for it in (said, also))
            for a, b in product(ours, theirs) if ours != theirs else ():
                pair = entry_type(named.type), a, b
                held = [it for it in secrets if it == pair] if cards_in((a, b)) else []
                if held and not (
                    pair in announced
                    or _is_put_in_the_open(witness, real, twin, *pair)
                    or _is_shown(witness, real, said, viewer, a, [it[1] for it in held])
                    or _is_shown(witness, twin, also, viewer, b, [it[2] for it in held])
                ):
                    raise leak_in(said, "something")
                if not held:
                    announced.add(pair)


def _differing_lines(real: Run, twin: Run) -> Iterator[tuple[Event, Event]]:
    """Each line with the one that the same `say` gave in the twin."""
    others = said_in(twin)
    for said in said_in(real):
        at = next((n for n, it in enumerate(others) if it.instruction is said.instruction), None)
        if (
            at is not None
            and (also := others.pop(at)).slots[LOG][0].text != said.slots[LOG][0].text
        ):
            yield said, also


def _is_shown(
    witness: Witness, run: Run, line: Event, viewer: int | None, card: Any, copies: list[Any]
) -> bool:
    """Whether the move shows `card`, or one of the `copies` of it that lie in secret places.

    To show a pile after shuffling it does not tell who put which card there.
    """
    shuffled: set[int] = set()
    shuffled_since: set[int] = set()
    is_after = False
    for event in run.events:
        is_after |= event is line
        if isinstance(shuffle := event.instruction, ir.Shuffle):
            serials = _serials((outcome_of(event), witness.value(shuffle.pile, event.slots)))
            shuffled |= serials
            shuffled_since |= serials if is_after else set()
    if not any(_reveals_a_value(it.instruction) for it in run.events):
        # One card can lie both in the pile and in a secret value, which the pile says nothing of.
        shuffled_since |= shuffled & _serials(tuple(line.slots[it] for it in witness.values))
    wanted = (_serials(card) - shuffled_since) | (_serials(tuple(copies)) - shuffled)
    shown = (witness.in_sight(run.before.slots, viewer), *witness.shown(run, viewer))
    return not wanted.isdisjoint(_serials(shown))


def _reveals_a_value(instruction: ir.Instruction) -> bool:
    return isinstance(instruction, ir.Reveal) and any(
        it.is_secret_value for it in variables_in(instruction.what)
    )


def _is_put_in_the_open(
    witness: Witness, real: Run, twin: Run, type_: Type, a: Any, b: Any
) -> bool:
    """Whether an open place gains or loses just that, as when a bid is paid from open coins."""
    for slot in witness.open_slots(type_):
        for value in (a, b):
            if _counts(real, slot, value) != _counts(twin, slot, value):
                return True
        ours, theirs = real.after.slots[slot], twin.after.slots[slot]
        are_numbers = type_ == NUMBER and all(isinstance(it, int) for it in (ours, theirs, a, b))
        if are_numbers and abs(ours - theirs) == abs(a - b):
            return True
    return False


def _counts(run: Run, slot: int, value: Any) -> list[int]:
    """How many of `value` the slot held, each time that this changed."""
    positions = (run.before.slots, *(it.slots for it in run.events))
    return [count for count, _ in groupby(flattened(s[slot]).count(value) for s in positions)]


def _serials(value: Any) -> set[int]:
    return {card.serial for card in cards_in(value)}
