"""The moves that the rules refuse, each with its reason."""

from collections.abc import Sequence
from functools import lru_cache

from backline_engine.messages import Decision
from backline_rules.text import plain
from backline_ui.cells.fitting import wrap
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line

_MOST_LINES = 4
_MOST_CHARACTERS = 50_000


def as_many_as_fit(entries: Sequence[Sequence[Line]], height: int) -> tuple[int, list[Line]]:
    """How many fit, and their lines, after a blank one if that costs nothing."""
    lines: list[Line] = []
    count = 0
    for entry in entries:
        if len(lines) + len(entry) <= min(height, _MOST_LINES):
            lines += entry
            count += 1
    return count, [(), *lines] if 0 < len(lines) < height else lines


def _by_reason(decision: Decision, names: Sequence[str]) -> dict[Line, list[Line]]:
    """Each reason, with the labels of the moves that it stands in the way of."""
    reasons: dict[Line, list[Line]] = {}
    characters = 0
    for number, refusal in enumerate(decision.refusals):
        if characters > _MOST_CHARACTERS:
            rest = ln.words(f"{len(decision.refusals) - number:,} more moves")
            reasons[ln.words("too many to explain")] = [rest]
            break
        if refusal.reason:
            characters += len(plain(refusal.label + refusal.reason))
            label = ln.styled(refusal.label, names)
            reasons.setdefault(ln.styled(refusal.reason, names), []).append(label)
    return reasons


def refusals_in_brief(decision: Decision, names: Sequence[str], room: int) -> list[list[Line]]:
    """The lines of one entry for each reason."""
    reasons = _by_reason(decision, names).items()
    return [_entry(labels[0], len(labels) - 1, reason, room) for reason, labels in reasons]


@lru_cache(maxsize=256)
def _entry(label: Line, more: int, reason: Line, room: int) -> list[Line]:
    others = ln.words(f", and {more} more") if more else ()
    entry = ln.words("  ✗ ") + label + others + ln.words(" (") + reason + ln.words(")")
    return wrap(ln.dimmed(entry), room)


def refusals_in_full(decision: Decision, names: Sequence[str], room: int) -> list[Line]:
    lines: list[Line] = []
    for reason, labels in _by_reason(decision, names).items():
        lines += [*labels, ln.words("  ✗ ", "red") + ln.dimmed(reason)]
    return [part for line in lines for part in wrap(line, room)]
