"""Dialogs: one that asks for a line of text, one that offers a menu, and one that only tells."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar, TypeVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from backline_ui.cells.appearance import Appearance
from backline_ui.cells.boxes import Area, boxed
from backline_ui.cells.fitting import fit, wrap_prose
from backline_ui.cells.line_editor import LineEditor
from backline_ui.cells.row_list import Row
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, Part, muted, stacked
from backline_ui.textual.menu_screen import MenuScreen

T = TypeVar("T")

# The border, with a blank line or column inside it.
FRAME_WIDTH, FRAME_HEIGHT = 6, 4
NOTE_LINES = 2


class _DialogBox(Widget):
    """Only as large as its lines, so that the screen behind it stays in view, and stays live."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._strips: list[Strip] = []

    def show(self, drawn: Sequence[Line], width: int, look: Appearance) -> None:
        strips = [
            Strip(Segment(look.spell(it.text, {}), look.style(*it[1:4])) for it in line)
            for line in drawn
        ]
        before, self._strips = self._strips, strips
        self.styles.width, self.styles.height = width, len(strips)
        for y, strip in enumerate(strips):
            if before[y : y + 1] != [strip]:
                self.refresh(Region(0, y, width, 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        strips = (self._strips[y : y + 1] or [Strip([])] for y in crop.line_range)
        return [strip.crop_extend(crop.x, crop.right, None) for (strip,) in strips]


class Dialog(MenuScreen[T]):
    DEFAULT_CSS = """
    Dialog { align: center middle; overflow: hidden; background: $background 60%; }
    Dialog:ansi { background: transparent; }
    """
    WIDTH: ClassVar[int] = 56

    def __init__(self, title: str, *hints: tuple[str, str]) -> None:
        super().__init__()
        self.heading = title
        self._hints = [ln.words(key, "accent") + muted(f" {does}") for key, does in hints]
        self._box = _DialogBox()

    def body(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def note(self, text: str, width: int) -> list[Line]:
        """`text`, or any refusal, under a blank line. Its least height keeps the dialog still."""
        note = wrap_prose([ln.words(self.refusal, "red") or muted(text)], width)
        return [(), *note, *[()] * (NOTE_LINES - len(note))][: 2 * NOTE_LINES + 1]

    def compose(self) -> ComposeResult:
        yield self._box

    def on_screen_suspend(self) -> None:
        # Its edges would show round a smaller dialog on top.
        self._box.visible = False

    def on_screen_resume(self) -> None:
        self._box.visible = True

    def draw(self) -> None:
        width, height = min(self.WIDTH, self.app.size.width), self.app.size.height
        body = self.body(max(width - FRAME_WIDTH, 1), max(height - FRAME_HEIGHT, 1))
        area = Area(0, 0, width, min(len(body) + FRAME_HEIGHT, height))
        inside = [(), *(ln.spaces(1) + fit(line, width - FRAME_WIDTH) for line in body)]
        foot = ln.join(self._hints, ln.spaces(3))
        box = boxed(area, inside, ln.words(self.heading), foot=foot, ink="accent")
        self._box.show(box.lines, width, self.appearance)

    def menu_line_at(self, x: int, y: int) -> int:
        region = self._box.region
        return y - region.y - FRAME_HEIGHT // 2 if region.contains(x, y) else -1


class Prompt(Dialog[T]):
    """Hands the line to `submit` and ends with its result. A refusal keeps the dialog open, and an
    empty line ends it with None. `present` is shown until something is typed."""

    def __init__(
        self,
        question: str,
        submit: Callable[[str], Awaitable[T]],
        limit: int,
        present: str = "",
        about: str = "",
    ) -> None:
        super().__init__(question, ("enter", "confirm"), ("esc", "cancel"))
        self._submit = submit
        self._typed = LineEditor(limit)
        self._present = present
        self._about = about

    @property
    def is_typing(self) -> bool:
        return True

    def body(self, width: int, height: int) -> list[Line]:
        field = self._typed.field(width - 2)
        hint = () if self._typed.text else muted(self._present)
        return [ln.words("› ", "accent") + field + hint, *self.note(self._about, width)]

    def paste(self, text: str) -> None:
        self._typed.add(text)

    async def press(self, key: str, character: str) -> None:
        if key == "enter" and self._typed.text.strip():
            self.end(await self._submit(self._typed.text))
        elif key in ("enter", "escape"):
            self.end(None)
        else:
            self._typed.edit(key, character)


class MenuDialog(Dialog[T]):
    """Shows `rows`, with the highlighted one's `about` below."""

    def __init__(self, title: str, *hints: tuple[str, str]) -> None:
        super().__init__(title, *(hints or [("enter", "choose")]), ("esc", "back"))

    def rows(self) -> Sequence[Row]:
        raise NotImplementedError

    def body(self, width: int, height: int) -> list[Line]:
        self.menu.show(self.rows())
        note = self.note(self.menu.row.about, width)
        return [*self.menu.draw(max(height - len(note), 1)), *note]


class Pick(MenuDialog[str]):
    """Ends with the key of the chosen row."""

    def __init__(self, title: str, rows: Sequence[Row]) -> None:
        super().__init__(title)
        self._offered = rows

    def rows(self) -> Sequence[Row]:
        return self._offered

    async def choose(self, key: str) -> None:
        self.end(key)


class Note(Dialog[None]):
    DEFAULT_CLASSES = "copyable"
    WIDTH = 100

    def __init__(self, title: str, text: Part) -> None:
        super().__init__(title, ("↑↓", "read"), ("enter", "close"))
        self._text = stacked(text)
        self._read_to = 0

    def body(self, width: int, height: int) -> list[Line]:
        text = wrap_prose(self._text, width)
        self._read_to = at = max(min(self._read_to, len(text) - height), 0)
        return text[at : at + height]

    async def press(self, key: str, character: str) -> None:
        if key in ("enter", "escape", "q"):
            self.end(None)
        self._read_to += {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}.get(key, 0)
