"""What there is to read at a table, by topic, and the board in full."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from backline_engine.protocol import Snapshot
from backline_rules.screen.model import Panel
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import DRAWING_ERRORS, DrawingBudget
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import Renderer
from backline_ui.presenting.panel_evaluator import PanelEvaluator, PanelScope, evaluator_for

WIDEST_PROSE = 88


class Topic(NamedTuple):
    title: Line
    lines: Callable[[int], Sequence[Line]]
    """Given the width. A topic is drawn only when it is opened or searched."""
    corner: Line = ()
    ink: str = ""
    opens_at_end: bool = False


def board_topics(snapshot: Snapshot, renderer: Renderer) -> list[Topic]:
    if (sight := snapshot.sight) is None:
        return []
    # A search draws every topic at once.
    fresh = partial(evaluator_for, snapshot, sight, renderer, budget=DrawingBudget())
    evaluator = fresh()
    try:
        return [
            Topic(
                evaluator.title(panel, scope)
                or ln.words(panel.name.replace("_", " ").capitalize()),
                partial(_in_full, panel, scope, fresh),
                ln.unsprung(evaluator.line(panel.corner, scope)),
                scope.ink,
            )
            for panel in snapshot.game.screen.look
            for scope in evaluator.instances(panel, evaluator.top)
        ]
    except DRAWING_ERRORS as error:
        return [Topic(ln.words("Board"), partial(_problem, str(error), renderer))]


def _in_full(
    panel: Panel, scope: PanelScope, fresh: Callable[[], PanelEvaluator], room: int
) -> list[Line]:
    evaluator = fresh()
    try:
        return details(panel, scope, evaluator, min(room, WIDEST_PROSE))
    except DRAWING_ERRORS as error:
        return _problem(str(error), evaluator.renderer, room)


def _problem(text: str, renderer: Renderer, room: int) -> list[Line]:
    return renderer.wrap([ln.words(text, "red")], room, 2)


def under_headings(
    sections: Mapping[str, Sequence[Line]], renderer: Renderer, room: int
) -> list[Line]:
    lines: list[Line] = []
    for heading, section in sections.items():
        if any(section):
            lines += [ln.words(heading, "accent"), *filter(None, section), ()]
    return renderer.wrap(lines[:-1], min(room, WIDEST_PROSE), 0)


def details(panel: Panel, scope: PanelScope, evaluator: PanelEvaluator, room: int) -> list[Line]:
    """Nothing is cut: long lines wrap. `evaluator` must not have evaluated anything else."""
    renderer = evaluator.renderer
    body = renderer.body(evaluator.panel(panel, scope), room)
    already = _letters("".join(map(ln.text, body)))
    texts: dict[Line, None] = {}
    notes: dict[Line, dict[Line, None]] = {}
    for card in evaluator.cards():
        if not panel.explained and _letters(ln.text(card.text)) not in already:
            texts[ln.emboldened(card.name) + ln.words(": ") + card.text] = None
        if _letters(ln.text(card.note)) not in already:
            notes.setdefault(card.note, {})[card.name] = None
    remarks = [
        ln.dimmed(ln.join(names, ln.words(", ")) + ln.words(": ") + note)
        for note, names in notes.items()
    ]
    lines = renderer.wrap(body, room, 0)
    for section in (list(texts), remarks):
        lines += [(), *section] if section else []
    return renderer.wrap(lines, room, 2)


def _letters(text: str) -> str:
    """What stays the same however a text is wrapped or framed."""
    return "".join(filter(str.isalnum, text.casefold()))
