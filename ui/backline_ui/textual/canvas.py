"""Puts blocks of lines on the terminal, sending only what changed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import compress, count, repeat
from operator import add, call, ne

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
from backline_ui.cells.boxes import Block, on_edge
from backline_ui.cells.fitting import width_of
from backline_ui.cells.layers import Layers
from backline_ui.presenting.lines import Line
from backline_ui.textual import terminal

ACTION_TAG = "action:"
"""Text tagged with this and a name runs that action of the app when it is clicked."""


_Pen = tuple[str, bool, bool]
"""An ink, and whether it is bold and reversed."""


class _Look:
    """Players who chose the same share one, so it is compared by identity."""

    def __init__(self, appearance: Appearance, stand_ins: tuple[tuple[str, str], ...]) -> None:
        self._appearance, self._stand_ins = appearance, dict(stand_ins)
        self._style = cache(appearance.style)
        self._code = lru_cache(maxsize=4096)(self._code_between)

    def segments(self, line: Line) -> list[Segment]:
        texts, pens = self._pieces(line)
        return [Segment(text, self._style(*pen)) for text, pen in zip(texts, pens, strict=True)]

    def written(self, line: Line, colors: ColorSystem) -> str:
        """For a terminal whose style is plain, as it is left."""
        texts, pens = self._pieces(line)
        codes = map(self._code, (None, *pens), pens, repeat(colors))
        return "".join(map(add, codes, texts)) + "\x1b[0m"

    def _pieces(self, line: Line) -> tuple[list[str], list[_Pen]]:
        texts: list[str] = []
        pens: list[_Pen] = []
        last, takes_spaces = None, False
        for run in line:
            text, pen = run[0], run[1:4]
            is_flat = not (pen[2] or "/" in pen[0])
            # A space looks the same in any ink, so it joins the run before it and saves a code.
            if pen == last or (takes_spaces and is_flat and not text.strip(" ")):
                texts[-1] += text
            else:
                last, takes_spaces = pen, is_flat
                texts.append(text)
                pens.append(pen)
        if self._appearance.ascii:
            return [self._appearance.spell(text, self._stand_ins) for text in texts], pens
        return texts, pens

    def _code_between(self, before: _Pen | None, pen: _Pen, colors: ColorSystem) -> str:
        """Most runs differ from the one before only in their ink."""
        last, style = self._style(*before) if before else Style(), self._style(*pen)
        is_like = (last.bgcolor, last.without_color) == (style.bgcolor, style.without_color)
        if style.color and is_like:
            return f"\x1b[{';'.join(style.color.downgrade(colors).get_ansi_codes())}m"
        return f"\x1b[0;{Strip.render_ansi(style, colors)}".rstrip(";") + "m"


_look_for = lru_cache(maxsize=64)(_Look)


class _Strip(Strip):
    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        """Textual's keeps an undivided strip in its own cache, for only the collector to free."""
        cuts = [cut for cut in cuts if cut <= self.cell_length]
        return [self] if cuts == [self.cell_length] else super().divide(cuts)


class BannerApp(App[None]):
    banner: tuple[Line, ...] = ()
    """Its wordings, longest first. Every canvas lays one on the boxes' edges, above the footer."""
    schedule_redraw: Callable[[Callable[[], object]], object] = call
    """For news from a table. A server with many apps lets other players' keys go first."""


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
        self._layers = Layers()
        self._over: list[Block] = []
        self._height = 0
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
        app, before = self.app, self._layers
        width, height = app.size
        self._over = [*over]
        self._layers = Layers([*blocks], self._over)
        if isinstance(app, BannerApp) and app.banner and height > 2:
            self._layers = _with_banner(self._layers, app.banner, width, height)
        changes = self._layers.changes_since(before, width, height)
        if changes or height != self._height:
            self._strips.clear()
        if self._painted and self._height == height and terminal.is_uncovered(app, self):
            colors = COLOR_SYSTEMS.get(app.console.color_system or "", ColorSystem.TRUECOLOR)
            codes, look = [], self._look
            for x, y, old, new in changes:
                skipped, patch = _patch(old, new, look, colors)
                codes.append(f"\x1b[{y + 1};{x + skipped + 1}H{patch}")
            terminal.write(app, "".join(codes))
        else:
            self._painted, self._height = False, height
            self.refresh()

    def show_again(self, *changed: Block) -> None:
        """Each of `changed` takes the place of the block that has its area."""
        by_area = {block.area: block for block in changed}
        self.show([by_area.get(it.area, it) for it in self._layers.blocks], self._over)

    def on_click(self, event: events.Click) -> None:
        for tag in self.tags_at(event.screen_x, event.screen_y):
            if tag.startswith(ACTION_TAG):
                event.stop()
                self.app.call_later(self.app.run_action, tag.removeprefix(ACTION_TAG))

    def tags_at(self, x: int, y: int) -> tuple[str, ...]:
        """What the text in a cell stands for."""
        return self._layers.tags_at(x, y)

    def render_lines(self, crop: Region) -> list[Strip]:
        # The strips are final, so Textual's pass for borders and padding would be wasted.
        width = self.size.width
        self._painted = self._painted or crop.size == self.screen.size
        for y in crop.line_range:
            if (y, width) not in self._strips:
                segments = self._look.segments(self._layers.line(y, width))
                self._strips[y, width] = _Strip(segments, width)
        return [self._strips[y, width].crop(crop.x, crop.right) for y in crop.line_range]


def _with_banner(under: Layers, wordings: Sequence[Line], width: int, height: int) -> Layers:
    banner = on_edge(under.line(height - 2, width), height - 2, wordings)
    # A long refusal grows up from the footer, and has to be read first.
    refusals = (it for it in under.over if it.area.y + it.area.height == height)
    return Layers(under.blocks, [*under.over, banner, *refusals])


@lru_cache(maxsize=2048)
def _patch(old: Line, new: Line, look: _Look, colors: ColorSystem) -> tuple[int, str]:
    """How many cells to skip, and what to write there. A table's viewers ask for the same ones."""
    shorter = min(len(old), len(new))
    start = next(compress(count(), map(ne, old, new)), shorter)
    end = next(compress(count(), map(ne, reversed(old), reversed(new))), shorter)
    changed = new[start : len(new) - min(end, shorter - start)]
    return width_of(new[:start]), _written(look, changed, colors)


# As a log scrolls, each line takes the place of one after another.
_written = lru_cache(maxsize=2048)(_Look.written)
