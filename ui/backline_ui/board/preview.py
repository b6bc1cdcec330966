"""What a move would change, in the words of a screen's `preview` list."""

from collections.abc import Hashable, Sequence

from rich.cells import cell_len

from backline_rules.screen.model import LinesBody, Panel, Template
from backline_ui.board import lines as ln
from backline_ui.board.lines import Line
from backline_ui.board.painter import Painter

Facts = dict[Hashable, Line]


def facts(templates: Sequence[Template], painter: Painter) -> Facts:
    """What each template says now. A text panel on its own gives a fact for each of its lines."""
    found: Facts = {}
    for number, template in enumerate(templates):
        match template.pieces:
            case (Panel(body=LinesBody(lines=lines)) as panel,):
                for scope in painter.instances(panel, painter.top):
                    for place, line in enumerate(lines):
                        found[number, scope.you, scope.values, place] = painter.line(line, scope)
            case _:
                found[number] = painter.line(template, painter.top)
    return found


def changes(before: Facts, after: Facts) -> list[Line]:
    """Such as `Image 1 → 2` for a fact that differs. A new fact stands alone."""
    return [
        _change(before.get(key, ()), new)
        for key, new in after.items()
        if new and ln.text(new) != ln.text(before.get(key, ()))
    ]


def _change(old: Line, new: Line) -> Line:
    if not old:
        return new
    old_words, new_words = ln.text(old).split(" "), ln.text(new).split(" ")
    shared = 0
    for old_word, new_word in zip(old_words[:-1], new_words[:-1], strict=False):
        if old_word != new_word:
            break
        shared += cell_len(old_word) + 1
    return (*old, *ln.words(" → ", "grey"), *ln.tail(new, shared))
