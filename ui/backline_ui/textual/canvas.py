"""Puts blocks of lines on the terminal, sending only what changed."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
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
from backline_ui.cells.layers import Change, Layers
from backline_ui.presenting.lines import Line
from backline_ui.textual import terminal

ACTION_TAG = "action:"
"""Text tagged with this and a name runs that action of the app when it is clicked."""
_MOST_RECENT = 256

_Pen = tuple[str, bool, bool]
"""An ink, and whether it is bold and reversed."""


class _Look:
    """Players who chose the same share one, so it is compared by identity."""

    def __init__(self, appearance: Appearance, stand_ins: tuple[tuple[str, str], ...]) -> None:
        self._appearance, self._stand_ins = appearance, dict(stand_ins)
        self._style = cache(appearance.style)
        self._code = lru_cache(maxsize=4096)(self._code_between)
        # As a log scrolls, each line takes the place of one after another.
        self._written = lru_cache(maxsize=2048)(self._write)
        self._recent: dict[Hashable, tuple[int, str, Line, Line]] = {}
        """By the ids of two lines, which it keeps alive: the patch from one to the other."""

    def segments(self, line: Line) -> list[Segment]:
        texts, pens = self._pieces(line)
        return [Segment(text, self._style(*pen)) for text, pen in zip(texts, pens, strict=True)]

    def patches(self, changes: Iterable[Change], colors: ColorSystem) -> str:
        """A table's viewers change the very same lines, one after the other."""
        codes, recent = [], self._recent
        if len(recent) > _MOST_RECENT:
            recent.clear()
        for x, y, old, new in changes:
            if (known := recent.get(key := (id(old), id(new), colors))) is None:
                skipped, changed = _difference(old, new)
                patch = self._written(changed, colors) if changed else ""
                known = recent[key] = skipped, patch, old, new
            if known[1]:
                codes.append(f"\x1b[{y + 1};{x + known[0] + 1}H{known[1]}")
        return "".join(codes)

    def _write(self, line: Line, colors: ColorSystem) -> str:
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
            terminal.write(app, self._look.patches(changes, colors))
        else:
            self._painted, self._height = False, height
            self.refresh()

    def show_again(self, *changed: Block) -> None:
        """Each of `changed` takes the place of the block that has its area."""
        by_area = {block.area: block for block in changed}
        self.show([by_area.get(it.area, it) for it in self._layers.blocks], self._over)

    def on_unmount(self) -> None:
        # A closed screen is in cycles of Textual's, and lingers until a full collection.
        self._layers, self._over = Layers(), []
        self._strips.clear()
        terminal.forget_painting(self)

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
                self._strips[y, width] = Strip(segments, width)
        return [self._strips[y, width].crop(crop.x, crop.right) for y in crop.line_range]


def _with_banner(under: Layers, wordings: Sequence[Line], width: int, height: int) -> Layers:
    banner = on_edge(under.line(height - 2, width), height - 2, wordings)
    # A long refusal grows up from the footer, and has to be read first.
    refusals = (it for it in under.over if it.area.y + it.area.height == height)
    return Layers(under.blocks, [*under.over, banner, *refusals])


def _difference(old: Line, new: Line) -> tuple[int, Line]:
    """For lines of one width: how many cells are alike at the start, and the runs that differ."""
    shorter = min(len(old), len(new))
    start = next(compress(count(), map(ne, old, new)), shorter)
    end = next(compress(count(), map(ne, reversed(old), reversed(new))), shorter)
    return width_of(new[:start]), new[start : len(new) - min(end, shorter - start)]
