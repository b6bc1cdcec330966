"""A line of text as it is typed. Every text field is one, so that all edit alike."""

import re

from rich.cells import cell_len, set_cell_size, split_graphemes

from backline_ui.cells.fitting import skip_cells
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, Run

# Each key, and the place that the cursor moves to or erases up to.
_MOVES = {
    **dict.fromkeys(("left", "ctrl+b"), "previous"),
    **dict.fromkeys(("right", "ctrl+f"), "next"),
    **dict.fromkeys(("home", "ctrl+a"), "start"),
    **dict.fromkeys(("end", "ctrl+e"), "end"),
    **dict.fromkeys(("ctrl+left", "alt+left"), "word start"),
    **dict.fromkeys(("ctrl+right", "alt+right"), "word end"),
}
_ERASES = {
    **dict.fromkeys(("backspace", "ctrl+h"), "previous"),
    **dict.fromkeys(("delete", "ctrl+d"), "next"),
    "ctrl+u": "start",
    "ctrl+k": "end",
    **dict.fromkeys(("ctrl+w", "alt+backspace", "ctrl+backspace"), "word start"),
    **dict.fromkeys(("alt+d", "ctrl+delete"), "word end"),
}
EDITING_KEYS = frozenset(_MOVES | _ERASES)


class LineEditor:
    def __init__(self, limit: int) -> None:
        self.before = ""
        """The text before the cursor."""
        self.after = ""
        self._limit = limit

    @property
    def text(self) -> str:
        return self.before + self.after

    def clear(self) -> None:
        self.before = self.after = ""

    def add(self, text: str) -> None:
        self.before += ln.text(ln.words(text[: self._limit]))[: self._limit - len(self.text)]

    def edit(self, key: str, character: str) -> bool:
        """Whether the key was used. An empty line leaves those that move or erase to others."""
        text, cursor = self.text, len(self.before)
        if text and key in EDITING_KEYS:
            place = self._place(_MOVES.get(key) or _ERASES[key])
            start, end = sorted((cursor, place)) if key in _ERASES else (place, place)
            self.before, self.after = text[:start], text[end:]
        elif character:
            self.add(character)
        else:
            return False
        return True

    def visible(self, room: int, step: int = 1) -> tuple[str, str]:
        """The text on each side of the cursor, scrolled `step` cells at a time to fit in `room`."""
        excess = cell_len(self.before + (_first_letter(self.after) or " ")) - room
        hidden = min(excess + -excess % step, cell_len(self.before))
        before = ln.text(skip_cells(ln.words(self.before), hidden))
        rest = max(min(room - cell_len(before), cell_len(self.after)), 0)
        return before, set_cell_size(self.after, rest)

    def field(self, room: int, ink: str = "white") -> Line:
        """In at most `room` cells, with the cursor in reverse video."""
        before, after = self.visible(room)
        under = _first_letter(after)
        cursor = Run(under, ink, reverse=True) if under else Run(" ", reverse=True)
        return (*ln.words(before, ink), cursor, *ln.words(after[len(under) :], ink))

    def _place(self, name: str) -> int:
        before, after = self.before, self.after
        match name:
            case "previous":
                return split_graphemes(before)[0][-1][0] if before else 0
            case "next":
                return len(before + _first_letter(after))
            case "word start":
                return len(before) - _word_length(before[::-1])
            case "word end":
                return len(before) + _word_length(after)
        return 0 if name == "start" else len(self.text)


def _first_letter(text: str) -> str:
    """With its accents, or all the parts of an emoji."""
    return text[: split_graphemes(text)[0][0][1]] if text else ""


def _word_length(text: str) -> int:
    """Of the first word, with any spaces before it."""
    return len(re.findall(r"^\s*\S*", text)[0])
