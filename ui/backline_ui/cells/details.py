"""A panel opened in full, with the cards of the items on it."""

from backline_rules.screen.model import Panel
from backline_ui.cells.fitting import wrap
from backline_ui.cells.painter import Painter, PanelScope
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line


def details(panel: Panel, scope: PanelScope, painter: Painter, room: int) -> list[Line]:
    """Nothing is cut: long lines wrap. `painter` must not have drawn anything else."""
    painter.title(panel, scope)
    body = painter.body(panel, scope, room)
    already = _letters("".join(map(ln.text, body)))
    texts: dict[Line, None] = {}
    notes: dict[Line, dict[Line, None]] = {}
    for card in painter.cards():
        if not panel.explained and _letters(ln.text(card.text)) not in already:
            texts[ln.emboldened(card.name) + ln.words(": ") + card.text] = None
        if _letters(ln.text(card.note)) not in already:
            notes.setdefault(card.note, {})[card.name] = None
    remarks = [
        ln.dimmed(ln.join(names, ln.words(", ")) + ln.words(": ") + note)
        for note, names in notes.items()
    ]
    lines = [part for line in body for part in wrap(line, room, hang=0)]
    for section in (list(texts), remarks):
        lines += [(), *section] if section else []
    return [part for line in lines for part in wrap(line, room)]


def _letters(text: str) -> str:
    """What stays the same however a text is wrapped or framed."""
    return "".join(filter(str.isalnum, text.casefold()))
