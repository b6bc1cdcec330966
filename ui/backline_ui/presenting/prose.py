"""Small pieces of styled text. It is only ever text: nothing here reads markup."""

from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line

Prose = list[Line]
"""Lines that have yet to be wrapped."""
Part = Prose | Line | str


def muted(text: str) -> Line:
    return ln.words(text, "grey")


def strong(text: str, ink: str = "") -> Line:
    return ln.words(text, ink, bold=True)


def stacked(*parts: Part) -> Prose:
    prose: Prose = []
    for part in parts:
        if isinstance(part, str):
            prose += map(ln.words, part.split("\n"))
        else:
            prose += part if isinstance(part, list) else [part]
    return prose


def paragraphs(*parts: Part) -> Prose:
    """The parts that are not empty, with a blank line between them."""
    return [line for part in parts if part for line in stacked("", part)][1:]


def section(title: str, *parts: Part) -> Prose:
    """Empty if every part is."""
    return stacked(strong(title, "cyan"), *filter(None, parts)) if any(parts) else []
