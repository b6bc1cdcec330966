"""Why not: the moves that the rules know but do not offer now, with their reasons."""

from collections.abc import Sequence

from backline_engine.messages import Decision
from backline_rules.text import plain
from backline_ui.board import lines as ln
from backline_ui.board.lines import Line

_MOST_CHARACTERS = 50_000


def by_reason(decision: Decision, names: Sequence[str]) -> dict[Line, list[Line]]:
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


def in_brief(decision: Decision, names: Sequence[str], room: int) -> list[list[Line]]:
    """The lines of one entry for each reason."""
    entries = []
    for reason, labels in by_reason(decision, names).items():
        others = ln.words(f" (and {len(labels) - 1} more)") if len(labels) > 1 else ()
        entry = ln.words("  - ") + labels[0] + others + ln.words(": ") + reason
        entries.append(ln.wrap(ln.dimmed(entry), room))
    return entries


def in_full(decision: Decision, names: Sequence[str], room: int) -> list[Line]:
    lines: list[Line] = []
    for reason, labels in by_reason(decision, names).items():
        lines += [*labels, ln.words("  ✗ ", "red") + ln.dimmed(reason)]
    return [part for line in lines for part in ln.wrap(line, room)]
