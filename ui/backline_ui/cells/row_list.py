"""A list of rows with a cursor."""

from collections.abc import Sequence
from dataclasses import dataclass

from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, muted, strong

_STEPS = {"up": -1, "k": -1, "shift+tab": -1, "down": 1, "j": 1, "tab": 1}
_ENDS = {"home": 0, "end": -1}
CHANGES = {"left": -1, "h": -1, "right": 1, "l": 1, "space": 1}
"""The keys that change the value in a row."""


@dataclass(frozen=True)
class Row:
    key: str
    """Keeps the cursor on its row as others come and go. Empty for a heading."""
    label: Line | str = ""
    note: Line = ()
    about: str = ""

    @property
    def line(self) -> Line:
        return ln.words(self.label) if isinstance(self.label, str) else self.label


def heading(text: str) -> Row:
    return Row("", strong(text, "cyan"))


def setting(value: str, *, changeable: bool = True) -> Line:
    """A row's note, for a value that the left and right keys change."""
    return muted("‹ ") + strong(value) + muted(" ›") if changeable else strong(value) + ln.spaces(2)


GAP = Row("")


class RowList:
    def __init__(self) -> None:
        self.cursor = ""
        self.rows: Sequence[Row] = ()
        self._top = 0
        self._drawn: list[str] = []

    @property
    def row(self) -> Row:
        return next((row for row in self.rows if row.key and row.key == self.cursor), GAP)

    def show(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        if self.cursor not in (choices := self._choices()):
            self.cursor = choices[0] if choices else ""

    def follow(self, key: str) -> None:
        """Move the cursor, if `key` is one that does."""
        if not (choices := self._choices()):
            return
        if key in _STEPS:
            self.cursor = choices[(choices.index(self.cursor) + _STEPS[key]) % len(choices)]
        elif key in _ENDS:
            self.cursor = choices[_ENDS[key]]

    def click(self, line: int) -> bool:
        """Highlight the row drawn on `line`, and say whether it was highlighted already."""
        key = self._drawn[line] if 0 <= line < len(self._drawn) else ""
        was_highlighted = bool(key) and key == self.cursor
        if key in self._choices():
            self.cursor = key
        return was_highlighted

    def draw(self, height: int) -> list[Line]:
        at = next((n for n, row in enumerate(self.rows) if row.key == self.cursor), 0)
        # Two rows are kept in sight on each side of the cursor, one of them to say "more".
        top = max(min(self._top, at - 2), at + 3 - height)
        self._top = top = max(min(top, len(self.rows) - height, at), 0)
        shown = [*self.rows[top : top + height]]
        if height > 4 and top:
            shown[0] = Row("", muted("  ▲ more"))
        if height > 4 and top + height < len(self.rows):
            shown[-1] = Row("", muted("  ▼ more"))
        self._drawn = [row.key for row in shown]
        return [*map(self._line, shown)]

    def _line(self, row: Row) -> Line:
        if not row.key:
            return row.line
        if row.key != self.cursor:
            return (*ln.spaces(2), *row.line, ln.SPRING, *row.note)
        label = ln.emboldened(ln.tinted(ln.words("▶ ") + row.line, "accent"))
        return (*label, ln.SPRING, *ln.tinted(row.note, "accent"))

    def _choices(self) -> list[str]:
        return [row.key for row in self.rows if row.key]
