"""Reports the failures of a game's own `check` lines where the designer can put them right."""

from collections.abc import Iterable

from backline_rules.checking.layers import Layers
from backline_rules.diagnostics import Place, Problems
from backline_rules.ir.expressions import Printed
from backline_rules.ir.program import Assertion, FailedCheck
from backline_rules.ir.types import ONGOING, Effect, Kind
from backline_rules.ir.walk import within


def report_failed_checks(
    failures: Iterable[FailedCheck], layers: Layers, problems: Problems, *, is_sound: bool
) -> None:
    """Unless the game `is_sound`, a failure that may come of another mistake is left out."""
    faulty = {
        (kind, item)
        for kind in (() if is_sound else layers.entries)
        for printed in kind.fields.values()
        for item, value in enumerate(printed.values)
        if value is None and (not isinstance(printed.type, Kind) or printed.required)
    }
    for check, item, reason, could_run in failures:
        if not is_sound and _reads_card_text(check):
            continue
        if check.each and item is not None and could_run:
            if (check.each, item) not in faulty:
                problems.add(_place_on_item(check, check.each, item, layers), reason)
        elif is_sound or (could_run and not faulty and not layers.is_partial):
            problems.add(check.condition.place, reason)


def _place_on_item(check: Assertion, kind: Kind, item: int, layers: Layers) -> Place:
    """The field that the check is about, if there is one such in the table written last."""
    (each,) = check.condition.parameters
    read = {
        id(it.values)
        for it in within(check.condition.body, formulas=False)
        if isinstance(it, Printed) and it.item is each
    }
    edit = layers.entries[kind][kind.written_ids[item]].edits[-1]
    written = [it for name, it in edit.fields.items() if id(kind.fields[name].values) in read]
    return written[0].place if len(written) == 1 else edit.place


def _reads_card_text(check: Assertion) -> bool:
    """Card text is written only for a game with no mistakes."""
    for part in within(check.condition.body):
        if isinstance(part.type, Effect) or part.type == ONGOING:
            return True
        kind = part.item.type if isinstance(part, Printed) else None
        if isinstance(kind, Kind) and getattr(part, "values", None) is kind.fields["text"].values:
            return True
    return False
