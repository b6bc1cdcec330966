"""A designer's view of a local table: every value, what each move did, and a prompt."""

from textual.app import ComposeResult

from backline_engine.inspection import BadExpression, Inspection, seat_label
from backline_engine.tracing.lines import LINES_KEPT, TracedMove
from backline_ui.cells import footer
from backline_ui.cells.boxes import Area, Block, bare, boxed
from backline_ui.cells.fitting import wrap, wrap_all
from backline_ui.cells.line_editor import LineEditor
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, muted, strong
from backline_ui.textual.canvas import Canvas
from backline_ui.textual.menu_screen import MenuScreen

_MOVE, _VALUES = 0, 1
_SIDE_BY_SIDE_FROM = 120
_LONGEST_EXPRESSION = 500
_DEEPEST_INDENT = 6


class Inspector(MenuScreen[None]):
    """Shows the position as it was when this was opened, though bots may play on behind it."""

    DEFAULT_CSS = "Inspector { overflow: hidden; }"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self._canvas = Canvas()
        self._typed = LineEditor(_LONGEST_EXPRESSION)
        self._answers: list[Line] = []
        self._move = len(inspection.moves) - 1
        self._pane = _MOVE
        self._read_to = [0, 0]
        self._wrapped: dict[tuple[int, int, int], list[Line]] = {}
        self._page = 1

    def compose(self) -> ComposeResult:
        yield self._canvas

    def draw(self) -> None:
        width, height = self.app.size
        inner = Area(0, 0, width, height).inner_width
        answers = wrap_all(self._answers[-20:], max(inner, 2))[-max(height // 4, 1) :]
        hint = () if self._typed.text else muted("an expression, such as count(players)")
        prompt = [*answers, ln.words("› ", "accent") + self._typed.field(max(inner - 2, 1)) + hint]
        top = max(height - len(prompt) - 3, 0)
        self._page = max(top - 3, 1)
        if width >= _SIDE_BY_SIDE_FROM:
            left = width * 3 // 5
            areas = {_MOVE: Area(0, 0, left, top), _VALUES: Area(left, 0, width - left, top)}
        else:
            areas = {self._pane: Area(0, 0, width, top)}
        you = seat_label(self._inspection.you, self._inspection.labels)
        hints = [
            ("tab", "values" if self._pane == _MOVE else "the move"),
            ("↑↓", "read"),
            ("←→", "earlier moves"),
            ("enter", "work out"),
            ("esc", "back"),
        ]
        keys = footer.keys(tuple(footer.KeyHint(*it) for it in hints), width)
        blocks = [
            *(self._box(pane, area) for pane, area in areas.items()),
            boxed(
                Area(0, top, width, len(prompt) + 2),
                prompt,
                ln.words("Ask"),
                muted(f"you is {you}"),
            ),
            bare(Area(0, max(height - 1, 0), width, 1), [keys]),
        ]
        self._canvas.restyle(self.appearance, {})
        self._canvas.show(block for block in blocks if block.area.height)

    def _box(self, pane: int, area: Area) -> Block:
        moves, room = self._inspection.moves, max(area.inner_width, 8)
        if (key := (pane, room, self._move * (pane == _MOVE))) not in self._wrapped:
            is_move = pane == _MOVE
            self._wrapped[key] = _ran(moves[self._move], room) if is_move else self._values(room)
        lines = self._wrapped[key]
        last = max(len(lines) - area.inner_height, 0)
        self._read_to[pane] = at = max(min(self._read_to[pane], last), 0)
        title, corner = "Every value", "secrets too"
        if pane == _MOVE:
            back = len(moves) - 1 - self._move
            title, corner = moves[self._move].title, f"{back} back" if back else "the last move"
        shown = lines[at : at + area.inner_height]
        foot = muted(f"{at + 1}–{at + len(shown)} of {len(lines)}" if last else "")
        ink = "accent" if pane == self._pane else ""
        return boxed(area, shown, ln.words(title), muted(corner), foot=foot, ink=ink)

    def _values(self, room: int) -> list[Line]:
        lines: list[Line] = []
        for heading, values in self._inspection.values().items():
            lines += [(), strong(heading, "cyan")]
            for name, text, is_secret in values:
                secret = ln.words(" (secret)" * is_secret, "yellow")
                lines.append(strong(name) + secret + muted(" = ") + ln.words(text))
        return wrap_all(lines[1:], room)

    def menu_line_at(self, x: int, y: int) -> int:
        return -1

    def paste(self, text: str) -> None:
        self._typed.add(text)

    async def press(self, key: str, character: str) -> None:
        steps = {"up": -1, "down": 1, "pageup": -self._page, "pagedown": self._page}
        if key == "escape":
            self.end(None)
        elif key in ("tab", "shift+tab"):
            self._pane = 1 - self._pane
        elif key in steps:
            self._read_to[self._pane] += steps[key]
        elif key == "enter":
            self._ask(self._typed.text.strip())
        elif not self._typed.edit(key, character) and key in ("left", "right"):
            wanted = self._move + (1 if key == "right" else -1)
            self._move = max(0, min(wanted, len(self._inspection.moves) - 1))
            self._pane, self._read_to[_MOVE] = _MOVE, 0

    def _ask(self, expression: str) -> None:
        """One with a mistake stays in the prompt, to be put right."""
        if not expression:
            return
        try:
            answer = muted(f"{expression} = ") + strong(self._inspection.evaluate(expression))
            self._typed.clear()
        except BadExpression as error:
            answer = muted(f"{expression}: ") + ln.words(str(error), "red")
        self._answers.append(answer)


def _ran(move: TracedMove, room: int) -> list[Line]:
    if not move.lines:
        return [muted("No line has run for this move: it waits for the others' answers.")]
    places = [f"{it.place.file.name.rpartition('/')[2]}:{it.place.line}" for it in move.lines]
    margin = min(max(map(len, places)), room // 3) + 1
    shallowest = min(it.depth for it in move.lines)
    lines: list[Line] = []
    for place, ran in zip(places, move.lines, strict=True):
        place = place if len(place) < margin else f"…{place[2 - margin :]}"
        indent = min(ran.depth - shallowest, _DEEPEST_INDENT)
        parts = [ln.words(ran.source)]
        for change in ran.changes:
            if change in ("true", "false"):
                parts[-1] += ln.words(f"  {change}", "cyan")
            else:
                parts.append(ln.spaces(2) + ln.words(change, "green"))
        label = muted(place.ljust(margin + indent))
        for part in parts:
            for piece in wrap(part, max(room - margin - indent, 6)):
                lines.append(label + piece)
                label = ln.spaces(margin + indent)
    return lines + [muted(f"Only the first {LINES_KEPT:,} lines are kept.")] * move.is_cut_short
