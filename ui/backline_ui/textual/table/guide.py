"""A guided first game: the learner makes the moves that the guide explains."""

from dataclasses import replace

from backline_engine.game import Game
from backline_engine.messages import Move
from backline_engine.protocol import Preferences, Snapshot
from backline_engine.scenarios.lessons import beats_of
from backline_engine.view import View
from backline_ui.cells.boxes import BORDER_HEIGHT, Area, Block, boxed, wrap_inside
from backline_ui.cells.feed_box import feed_box, latest_lines
from backline_ui.cells.footer import KeyHint, pressing
from backline_ui.cells.scene import Scene
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line
from backline_ui.presenting.offline import default_labels, snapshot_of
from backline_ui.textual.table.base import LOG, LOOK, RULES, GameScreen

_LEARNER = 0
_LEAST_LOG_HEIGHT = 5


class GuideScreen(GameScreen[bool]):
    """Ends with True if the learner wants a real game. Raises ContentError for a broken guide."""

    def __init__(
        self, game: Game, preferences: Preferences | None = None, *, paced: bool = True
    ) -> None:
        self._beats = beats_of(game)
        self._labels = default_labels(self._beats[0].state)
        self._preferences = preferences or Preferences()
        self._at = 0
        super().__init__(self._current(), paced)

    def show(self, snapshot: Snapshot, *, with_moments: bool = True) -> None:
        earlier = self.move_list
        super().show(snapshot, with_moments=with_moments)
        move_id = self._beats[self._at].move
        if self.move_list and self.move_list is not earlier and move_id:
            self.move_list.advise(move_id, "here")
            self.draw()

    def caption(self) -> Line:
        return ln.words("Guided game")

    def hints(self) -> list[KeyHint]:
        onwards = KeyHint("enter", "play a real game" if self._is_at_end else "go on")
        hints = [onwards] * (self.move_list is None) + [KeyHint("u", "back")] * (self._at > 0)
        return [*hints, LOOK, RULES, KeyHint("q", "leave"), LOG]

    def foresee(self, move_id: str) -> View | None:
        return self._beats[self._at].state.preview(move_id, _LEARNER).view_for(_LEARNER)

    async def play(self, move: Move) -> None:
        wanted = self._beats[self._at].move
        if move.id == wanted:
            self._go_to(self._at + 1)
        elif self.move_list and wanted:
            self.move_list.advise(wanted, "here")
            self.remark = ln.words(
                " In a real game you could. For now, follow the arrow.", "accent"
            )

    async def own_key(self, key: str) -> bool:
        is_onwards = key in ("enter", "space", "right") and self.move_list is None
        if key == "q" or (is_onwards and self._is_at_end and key == "enter"):
            self.dismiss(key != "q")
        elif is_onwards and not self._is_at_end:
            self._go_to(self._at + 1)
        elif key in ("u", "backspace") and self._at > 0:
            self._go_to(self._at - 1)
        else:
            return False
        return True

    def without_moves(self, scene: Scene) -> Block:
        if self.snapshot.status == "finished":
            return scene.without_moves
        area = scene.moves_area
        onwards = " plays a real game" if self._is_at_end else " goes on"
        foot = pressing("enter", ln.words("enter", "accent") + ln.words(onwards))
        if self._split(scene)[0]:
            return boxed(area, wrap_inside([foot], area))
        # The guide has taken the log's place.
        lines = latest_lines(self.snapshot, area.inner_width, area.inner_height)
        return boxed(area, lines, ln.words("Log"), foot=foot)

    def log_and_covers(self, scene: Scene) -> tuple[list[Block], list[Block]]:
        log, area = self._split(scene)
        step = ln.words(f"{self._at + 1} of {len(self._beats)}", "grey")
        guide = boxed(area, self._teaching(area), ln.words("Guide"), step, ink="green")
        return [feed_box(log, self.snapshot)] if log else [], [guide]

    @property
    def _is_at_end(self) -> bool:
        return self._at == len(self._beats) - 1

    def _split(self, scene: Scene) -> tuple[Area | None, Area]:
        """The log's area, if any is left, and the guide's, which grows upwards if it must."""
        body = scene.body
        half = body.width // 2
        area = scene.log_area or Area(body.x + half, body.y + body.height, body.width - half, 0)
        height = min(len(self._teaching(area)) + BORDER_HEIGHT, body.height)
        spare = area.height - height
        if spare >= _LEAST_LOG_HEIGHT:
            return area._replace(height=spare), area._replace(y=area.y + spare, height=height)
        top = max(area.y + min(spare, 0), body.y)
        return None, area._replace(y=top, height=max(height, area.height))

    def _teaching(self, area: Area) -> list[Line]:
        """A move with nothing to say of its own keeps the words that led to it."""
        text = next((it.text for it in self._beats[self._at :: -1] if it.text), ())
        paragraphs = [ln.tinted(ln.styled(it, self.snapshot.labels), "white") for it in text]
        return wrap_inside([line for words in paragraphs for line in ((), words)][1:], area)

    def _current(self) -> Snapshot:
        beat = self._beats[self._at]
        snapshot = snapshot_of(
            beat.state, self._labels, _LEARNER, self._preferences, self._at, choosing=beat.yours
        )
        return replace(snapshot, review=beat.state.review()) if beat.state.over else snapshot

    def _go_to(self, at: int) -> None:
        is_onwards, self._at = at > self._at, at
        self.show(self._current(), with_moments=is_onwards)
