"""Puts blocks of lines on the terminal, sending only what changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from rich.color import ColorSystem
from rich.console import COLOR_SYSTEMS
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from backline_ui.cells.appearance import Appearance
from backline_ui.cells.boxes import Area, Block, bare
from backline_ui.cells.fitting import clip, skip_cells, width_of
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line
from backline_ui.textual import terminal

_Row = dict[tuple[int, int], Line]
"""The pieces of one line of the screen, by the columns at which they start and end."""
ACTION_TAG = "action:"
"""Text tagged with this and a name runs that action of the app when it is clicked."""


class _Look:
    """Players who chose the same share one, so it is compared by identity."""

    def __init__(self, appearance: Appearance, stand_ins: tuple[tuple[str, str], ...]) -> None:
        self._appearance, self._stand_ins = appearance, dict(stand_ins)
        self._style = cache(appearance.style)

    def pieces(self, line: Line) -> list[tuple[str, Style]]:
        pieces: list[tuple[str, Style]] = []
        last, takes_spaces, style_of = None, False, self._style
        for text, ink, bold, reverse, _ in line:
            is_flat = not (reverse or "/" in ink)
            # A space looks the same in any ink, so it joins the run before it and saves a code.
            if (takes_spaces and is_flat and not text.strip(" ")) or (ink, bold, reverse) == last:
                pieces[-1] = pieces[-1][0] + text, pieces[-1][1]
            else:
                last, takes_spaces = (ink, bold, reverse), is_flat
                pieces.append((text, style_of(ink, bold, reverse)))
        if self._appearance.ascii:
            return [(self._appearance.spell(text, self._stand_ins), it) for text, it in pieces]
        return pieces


_look_for = lru_cache(maxsize=64)(_Look)


class BannerApp(App[None]):
    banner: Line = ()
    """Every canvas lays it over its last line but one, which is mostly the boxes' edges."""


class Canvas(Widget):
    """The whole screen as one widget.

    Textual paints it when it appears, is resized or is uncovered. Between those it sends its own
    changes, as Textual would resend each changed line whole, a frame later.
    """

    DEFAULT_CSS = "Canvas { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._look = _look_for(Appearance(), ())
        self._rows: list[_Row] = []
        self._blocks: list[Block] = []
        self._over: list[Block] = []
        self._shapes: list[tuple[Area, int]] = []
        self._uncovered_rows: list[_Row] = []
        self._painted = False
        self._strips: dict[tuple[int, int], Strip] = {}
        """Textual asks for a new screen several times before it is settled."""

    def restyle(self, appearance: Appearance, stand_ins: Mapping[str, str]) -> None:
        look = _look_for(appearance, tuple(stand_ins.items()) if appearance.ascii else ())
        if look != self._look:
            self._look, self._painted = look, False
            self._strips.clear()

    def show(self, blocks: Iterable[Block], over: Iterable[Block] = ()) -> None:
        """`blocks` lie side by side, and those of `over` cover whatever is under them."""
        width, height = self.app.size
        self._lay_down([*blocks], height)
        rows = [*self._uncovered_rows]
        self._over = [*over]
        for (x, top, size, _), lines in self._with_banner(self._over, width, height):
            for y, line in zip(range(top, height), lines, strict=False):
                rows[y] = {**dict(_uncovered(rows[y], x, x + size)), (x, x + size): line}
        before, self._rows = self._rows, rows
        if self._strips and rows != before:
            self._strips.clear()
        # A screen that opens as its app closes never gets its widgets.
        is_on_top = self.is_attached and self.screen.is_active and not terminal.has_toasts(self.app)
        if self._painted and is_on_top and len(before) == height:
            terminal.write(self.app, "".join(self._patches(before, width)))
        else:
            self._painted = False
            self.refresh()

    def show_again(self, *changed: Block) -> None:
        """Each of `changed` takes the place of the block that has its area."""
        by_area = {block.area: block for block in changed}
        self.show([by_area.get(it.area, it) for it in self._blocks], self._over)

    def _with_banner(self, over: list[Block], width: int, height: int) -> list[Block]:
        if not (isinstance(self.app, BannerApp) and self.app.banner and height > 2):
            return over
        size = min(width_of(self.app.banner), width)
        banner = bare(Area(max(width - size - 1, 0), height - 2, size, 1), [self.app.banner])
        # A long refusal grows up from the footer, and has to be read first.
        return [*over, banner, *(it for it in over if it.area.y + it.area.height == height)]

    def on_click(self, event: events.Click) -> None:
        for tag in self.tags_at(event.screen_x, event.screen_y):
            if tag.startswith(ACTION_TAG):
                event.stop()
                self.app.call_later(self.app.run_action, tag.removeprefix(ACTION_TAG))

    def _lay_down(self, blocks: list[Block], height: int) -> None:
        """A cursor key changes few lines, so the rows without one are kept as they are."""
        rows, earlier, self._blocks = self._uncovered_rows, self._blocks, blocks
        shapes, self._shapes = self._shapes, [(area, len(lines)) for area, lines in blocks]
        if len(rows) != height or shapes != self._shapes:
            rows[:] = ({} for _ in range(height))
            for (x, top, size, _), lines in blocks:
                span = x, x + size
                for row, line in zip(rows[top:], lines, strict=False):
                    row[span] = line
            return
        for ((x, top, size, _), lines), (_, old_lines) in zip(blocks, earlier, strict=True):
            if lines is not old_lines:
                for y, line, was in zip(range(top, height), lines, old_lines, strict=False):
                    if line is not was:
                        rows[y] = {**rows[y], (x, x + size): line}

    def tags_at(self, x: int, y: int) -> tuple[str, ...]:
        """What the text in a cell stands for."""
        for (start, end), line in self._rows[y].items() if 0 <= y < len(self._rows) else ():
            if start <= x < end and (rest := skip_cells(line, x - start)):
                return rest[0].about
        return ()

    def render_lines(self, crop: Region) -> list[Strip]:
        # The strips are final, so Textual's pass for borders and padding would be wasted.
        width = self.size.width
        self._painted = self._painted or crop.size == self.screen.size
        for y in crop.line_range:
            if (y, width) not in self._strips:
                row = self._rows[y] if y < len(self._rows) else {}
                pieces = self._look.pieces(_whole(row, width))
                self._strips[y, width] = Strip([Segment(*piece) for piece in pieces], width)
        return [self._strips[y, width].crop(crop.x, crop.right) for y in crop.line_range]

    def _patches(self, before: Sequence[_Row], width: int) -> Iterator[str]:
        colors = COLOR_SYSTEMS.get(self.app.console.color_system or "", ColorSystem.TRUECOLOR)
        for y, (old, new) in enumerate(zip(before, self._rows, strict=True)):
            if old is new:
                continue
            if old.keys() != new.keys():
                old, new = ({(0, width): _whole(it, width)} for it in (old, new))
            for span, line in new.items():
                if line is not (was := old[span]) and line != was:
                    skipped, codes = _patch(was, line, self._look, colors)
                    yield f"\x1b[{y + 1};{span[0] + skipped + 1}H{codes}"


@lru_cache(maxsize=2048)
def _patch(old: Line, new: Line, look: _Look, colors: ColorSystem) -> tuple[int, str]:
    """How many cells to skip, and what to write there. A table's viewers ask for the same ones."""
    skipped, changed = _difference(old, new)
    codes = [Strip.render_style(style, text, colors) for text, style in look.pieces(changed)]
    return skipped, "".join(codes)


def _whole(row: _Row, width: int) -> Line:
    whole: Line = ()
    at = 0
    for (start, end), line in sorted(row.items()):
        whole += ln.spaces(start - at) + line
        at = end
    return whole + ln.spaces(width - at) if at <= width else clip(whole, width, "")


def _uncovered(row: _Row, left: int, right: int) -> Iterator[tuple[tuple[int, int], Line]]:
    for (start, end), line in row.items():
        if start < left:
            yield (start, min(end, left)), clip(line, left - start, "")
        if end > right:
            yield (max(start, right), end), skip_cells(line, right - start)


def _difference(old: Line, new: Line) -> tuple[int, Line]:
    """For lines of one width: how many cells are alike at the start, and the runs that differ."""
    shorter = min(len(old), len(new))
    start = end = 0
    while start < shorter and old[start] == new[start]:
        start += 1
    while start + end < shorter and old[-1 - end] == new[-1 - end]:
        end += 1
    return width_of(new[:start]), new[start : len(new) - end]
