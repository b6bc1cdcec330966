"""Brief animations of what has just happened, shown over the table as it was before."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from backline_engine.messages import LogLine
from backline_engine.protocol import Snapshot
from backline_rules import limits
from backline_rules.screen.model import Animation, DiceBody, HandBody
from backline_ui.cells.arrangement import PlacedBox, in_the_middle
from backline_ui.cells.boxes import BORDER_HEIGHT, BORDER_WIDTH, Area, Block, boxed
from backline_ui.cells.feed_box import feed_box
from backline_ui.cells.fitting import width_of
from backline_ui.cells.panels import IN_CELLS, laid_out
from backline_ui.cells.scene import Scene
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import DRAWING_ERRORS, DrawingBudget, DrawingMemo
from backline_ui.presenting.feed import new_entries
from backline_ui.presenting.lines import seat_ink
from backline_ui.presenting.panel_evaluator import PanelEvaluator, whose_view

_MOST_FRAMES = 24
_LAST_FRAME_SECONDS = 0.5
_POP_UP_ROOM = 68
# With more to show than this, a viewer would fall behind the game.
_MOST_WAITING = 6


class AnimationFrame(NamedTuple):
    scene: Scene
    block: Block
    seconds: float


class Moments:
    """The frames that one viewer has yet to see."""

    def __init__(self, memo: DrawingMemo) -> None:
        self._memo = memo
        self._waiting: deque[tuple[Scene, LogLine, Snapshot]] = deque(maxlen=_MOST_WAITING)
        self._frames: deque[AnimationFrame] = deque()
        self.backdrop: list[Block] = []
        """The table under the present frame."""

    @property
    def frame(self) -> AnimationFrame | None:
        budget = None
        while self._waiting and not self._frames:
            before, line, now = self._waiting.popleft()
            budget = budget or DrawingBudget(limits.GLIMPSE_STEPS)
            try:
                self._frames += frames(before, line, self._memo, budget)
                self.backdrop = _backdrop(before, line, now, self._memo)
            except DRAWING_ERRORS:
                # The log has the sentence, and a check of the game reports the mistake.
                continue
        return self._frames[0] if self._frames else None

    def add(self, before: Scene, now: Snapshot) -> None:
        drawn = now.game.screen.moments
        for line in new_entries(before.snapshot.feed, now.feed) if drawn else ():
            match line:
                case LogLine(only_for=None) if line.moment and line.moment.name in drawn:
                    self._waiting.append((before, line, now))

    def advance(self) -> None:
        if self._frames:
            self._frames.popleft()

    def skip(self) -> None:
        self._waiting.clear()
        self._frames.clear()
        self.backdrop = []


def frames(
    scene: Scene,
    line: LogLine,
    memo: DrawingMemo | None = None,
    budget: DrawingBudget | None = None,
) -> list[AnimationFrame]:
    """Every frame of the moment that `line` shows. Raises one of `DRAWING_ERRORS`."""
    happened = line.moment
    assert happened
    moment = scene.snapshot.game.screen.moments[happened.name]
    you = whose_view(scene.snapshot) if happened.you is None else happened.you
    budget = budget or DrawingBudget(limits.GLIMPSE_STEPS)
    evaluator = PanelEvaluator(happened.view, scene.snapshot.labels, you, IN_CELLS, memo, budget)
    under = next((box for box in scene.boxes if moment.over and box.name == moment.over), None)
    place, growth = (under.block.area, under.growth) if under else (None, 0)
    key = moment.panel, scene.body, place, growth
    drawn_from = happened.view, happened.values, evaluator.top
    if memo and (known := memo.get(key)) and known[0] == drawn_from:
        blocks = known[1]
    else:
        blocks = _blocks(evaluator, happened.values, moment, place or scene.body, under)
        if memo is not None:
            memo.keep(key, drawn_from, blocks)
    return [
        AnimationFrame(scene, block, moment.seconds + _LAST_FRAME_SECONDS * (number == len(blocks)))
        for number, block in enumerate(blocks, 1)
    ]


def _blocks(
    evaluator: PanelEvaluator,
    values: Sequence[Any],
    moment: Animation,
    place: Area,
    under: PlacedBox | None,
) -> list[Block]:
    """They fill `place` if a box is `under` them, and else stand in its middle."""
    scope, panel = evaluator.top._replace(values=tuple(values)), moment.panel
    count = 1 if moment.frames is None else evaluator.value(moment.frames, scope) or 0
    room, growth = (place.inner_width, under.growth) if under else (_POP_UP_ROOM, 0)
    panels = [
        evaluator.panel(panel, inner)
        for number in range(1, min(count, _MOST_FRAMES) + 1)
        for inner in evaluator.instances(panel, scope._replace(values=(*scope.values, number)))[:1]
    ]
    drawn = [
        (laid_out(it, room, growth), it.title, ln.unsprung(it.corner), it.ink) for it in panels
    ]
    if not drawn:
        return []
    if not under:
        drawn = [(_padded(body), title, corner, ink) for body, title, corner, ink in drawn]
        widths = [width_of(it) + 1 for body, *_ in drawn for it in body]
        widths += [width_of(title + corner) + 5 for _, title, corner, _ in drawn]
        place = _centered(place, max(widths), max(len(body) for body, *_ in drawn))
    elif isinstance(panel.body, DiceBody | HandBody):
        drawn = [
            (in_the_middle(body, place), title, corner, ink) for body, title, corner, ink in drawn
        ]
    return [
        boxed(place, body, title, corner, ink=ink or "accent") for body, title, corner, ink in drawn
    ]


def _backdrop(before: Scene, line: LogLine, now: Snapshot, memo: DrawingMemo) -> list[Block]:
    """The board as it was, and the log as far as it does not give the outcome away."""
    at = next(at for at in reversed(range(len(now.feed))) if now.feed[at] is line)
    so_far = replace(now, feed=now.feed[:at])
    log = [feed_box(before.log_area, so_far, memo)] if before.log_area else []
    title: ln.Line = ()
    if line.turn_seat is not None:
        title = ln.words(now.labels[line.turn_seat], seat_ink(line.turn_seat)) + ln.words("'s turn")
    return [boxed(before.moves_area, (), title), *log, *before.board(frozenset())]


def _padded(lines: Sequence[ln.Line]) -> list[ln.Line]:
    return [(), *(ln.spaces(1) + line for line in lines), ()]


def _centered(within: Area, inner_width: int, inner_height: int) -> Area:
    width = min(inner_width + BORDER_WIDTH, within.width)
    height = min(inner_height + BORDER_HEIGHT, within.height)
    x, y = within.x + (within.width - width) // 2, within.y + (within.height - height) // 3
    return Area(x, y, width, height)
