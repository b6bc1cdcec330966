"""Keys in, blocks out: what a live table, a guided game and a replay have in common."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.message import Message
from textual.screen import Screen

from backline_engine.messages import Move
from backline_engine.protocol import Refused, Snapshot
from backline_engine.view import View
from backline_ui.cells import footer, move_controls
from backline_ui.cells.appearance import Appearance
from backline_ui.cells.board_controls import BoardControls, carry_over, scroll
from backline_ui.cells.boxes import Block, bare
from backline_ui.cells.fitting import wrap
from backline_ui.cells.footer import KeyHint
from backline_ui.cells.line_editor import EDITING_KEYS
from backline_ui.cells.moments import Moments
from backline_ui.cells.move_list import MoveList
from backline_ui.cells.pager import PagerControls
from backline_ui.cells.panels import IN_CELLS
from backline_ui.cells.scene import SMALLEST, Scene, too_small
from backline_ui.presenting.describe import explanation
from backline_ui.presenting.drawing_memo import SharedMemo, shared_memo
from backline_ui.presenting.lines import Line
from backline_ui.presenting.previews import Previews
from backline_ui.textual.canvas import Canvas
from backline_ui.textual.direct_calls import DirectCalls
from backline_ui.textual.terminal import character_of

T = TypeVar("T")

LOOK, RULES, LOG = (
    KeyHint("tab", "look around", briefly="look"),
    KeyHint("?", "rules"),
    KeyHint("l", "log", optional=True),
)
_BACK, _SIGNS = KeyHint("esc", "back"), KeyHint("s", "signs")
_DETAILS = KeyHint("i", "details", optional=True)
# These do more than skip a moment, or the keys meant for what they open would reach the moves.
_OPENING_KEYS = ("c", "m", "l", "s", "tab", "question_mark", "slash")
_MOST_REMARK_LINES = 4
# Nobody reads a prompt and answers it this fast, so the key was already on its way.
_REACTION_SECONDS = 0.2


class TableChanged(Message, bubble=False):
    def can_replace(self, message: Message) -> bool:
        return isinstance(message, TableChanged)


class GameScreen(Screen[T]):
    """Shows snapshots. A subclass says where they come from, and what playing a move means."""

    DEFAULT_CSS = "GameScreen { overflow: hidden; }"
    ALLOW_SELECT = False

    def __init__(self, snapshot: Snapshot, paced: bool, sharing: Hashable = None) -> None:
        """Screens with the same `sharing` show one table, and share the work of drawing it."""
        super().__init__()
        self.snapshot = snapshot
        self.paced = paced
        self.scene: Scene | None = None
        self.move_list: MoveList | None = None
        self.pager = PagerControls()
        self.remark: Line = ()
        """Stands in for the footer until the next key, or until the position changes."""
        self._shared: SharedMemo | None = shared_memo(sharing or id(self))
        self._memo = self._shared.memo
        self._canvas = Canvas()
        self._board = BoardControls()
        self._pointed_at = ""
        self._moments = Moments(self._memo)
        self._calls = DirectCalls()
        self._is_draw_due = False
        self._answerable_from = 0.0
        self._expects_prompt = True
        self._may_type_ahead = False

    # What a subclass provides.

    def caption(self) -> Line:
        """The right-hand end of the header."""
        raise NotImplementedError

    def hints(self) -> list[KeyHint]:
        """For the footer, after the keys that choose a move."""
        raise NotImplementedError

    async def own_key(self, key: str) -> bool:
        """Whether `key` was one of the subclass's."""
        raise NotImplementedError

    def foresee(self, move_id: str) -> View | None:
        return None

    async def play(self, move: Move) -> None:
        raise NotImplementedError

    def can_step_back(self) -> bool:
        """Whether the viewer is part way through a turn, and may take its last choice back."""
        return False

    async def step_back(self) -> None:
        raise NotImplementedError

    def touches(self) -> frozenset[str]:
        """What to light up on the board."""
        return self.move_list.chooser.touches if self.move_list else frozenset()

    def without_moves(self, scene: Scene) -> Block:
        return scene.without_moves

    def log_and_covers(self, scene: Scene) -> tuple[list[Block], list[Block]]:
        """What fills the log's area, and what lies over the other boxes."""
        return scene.log, []

    def typing(self) -> footer.FooterInput | None:
        """The line that is being typed, which takes every key."""
        return self.pager.draft or self._board.draft

    async def typed(self, key: str, character: str) -> None:
        if not (self._board.draft and self.move_list):
            self.pager.typed(key, character)
            return
        try:
            if move := self._board.typed(self.move_list.pointer, key, character):
                await self.play(move)
        except Refused as refused:
            self.refuse(refused)

    # Showing.

    def compose(self) -> ComposeResult:
        yield self._canvas

    def on_mount(self) -> None:
        self._calls.start(self.app)
        # Drawn before the first layout, so that the first frame is not a blank one.
        if self.scene is None:
            self.show(self.snapshot)

    def on_unmount(self) -> None:
        self._calls.stop()
        # A closed screen is in cycles of Textual's, and lingers until a full collection.
        self._moments.skip()
        self.pager.close()
        self.scene = self.move_list = self._shared = None

    def on_resize(self) -> None:
        self._skip_moments()
        self.show(self.snapshot)

    def on_screen_resume(self) -> None:
        self._may_type_ahead = False
        self._accept_keys_from_now(after_reading=False)

    def show(self, snapshot: Snapshot, *, with_moments: bool = True) -> None:
        earlier, before, self.snapshot = self.snapshot, self.scene, snapshot
        theme = "mono" if self.app.no_color else snapshot.preferences.theme
        appearance = Appearance(theme, snapshot.preferences.ascii, snapshot.game.screen.item_colors)
        self._canvas.restyle(appearance, snapshot.game.screen.ascii)
        self._follow_decision(earlier)
        width, height = self.app.size
        fits = width >= SMALLEST[0] and height >= SMALLEST[1]
        self.scene = Scene(snapshot, width, height, self._memo) if fits else None
        # What the last person at this keyboard was shown may hold their secrets.
        has_moved_on = snapshot.pass_to is not None or snapshot.seat != earlier.seat
        is_handed_over = has_moved_on and snapshot.game.has_secrets
        if self.scene and before and not is_handed_over:
            carry_over(before, self.scene)
        if self.scene and self.move_list:
            self.move_list.point_among(self.scene, self._pointed_at * (not is_handed_over))
        if not (self.move_list and self.move_list.pointer.is_on_board):
            self._board.draft = None
        if is_handed_over or snapshot.status != earlier.status or self.scene is None:
            self.pager.close()
        else:
            self.pager.update(self.scene)
        is_busy = self.pager.is_open or self.typing() is not None or not self.is_active
        is_wanted = with_moments and self.paced and snapshot.preferences.moments
        if is_handed_over or not is_wanted or is_busy or not self.scene:
            self._skip_moments()
        elif before:
            self._moments.add(before, snapshot)
        self.draw()

    def draw(self) -> None:
        self._is_draw_due = self._calls.is_held
        if self._is_draw_due:
            return
        if (scene := self.scene) is None:
            self._canvas.show(too_small(*self.app.size) if self.app.size.area else [])
            return
        over: list[Block] = []
        if frame := self._moments.frame:
            scene, over = frame.scene, [frame.block]
            body = self._moments.backdrop
            if not self._calls.is_timed(self._next_frame):
                self._calls.after(frame.seconds, self._next_frame)
        elif not (body := self.pager.draw()):
            moves = self.move_list
            log, over = self.log_and_covers(scene)
            own = moves.draw(scene.moves_area) if moves else self.without_moves(scene)
            boxes = moves.boxes(scene, self.touches) if moves else scene.board(self.touches())
            body = [own, *log, *boxes]
        bottom = footer.drawn(scene.footer, self._footer(scene.footer.width))
        remark = wrap(self.remark, scene.footer.width)[:_MOST_REMARK_LINES] if self.remark else []
        if len(remark) > 1:
            top = scene.footer.y + 1 - len(remark)
            over = [*over, bare(scene.footer._replace(y=top, height=len(remark)), remark)]
        self._canvas.show([scene.header(self.caption()), bottom, *body], over)

    def refuse(self, reason: object) -> None:
        self.remark = footer.refusal(str(reason))

    def _follow_decision(self, earlier: Snapshot) -> None:
        snapshot = self.snapshot
        if self.move_list:
            self._pointed_at = self.move_list.pointer.at or self._pointed_at
        if snapshot.decision is None:
            self.move_list = None
            self._expects_prompt = False
        elif self.move_list and _is_same_question(earlier, snapshot):
            self.move_list.names = snapshot.labels
        else:
            self._board.draft = None
            previews = Previews(self.foresee, snapshot, IN_CELLS, self._memo)
            explain = partial(explanation, snapshot.game.program)
            self.move_list = MoveList(
                snapshot.decision, snapshot.labels, previews, previews.can_list, explain
            )
            # Nothing new has come to light, and a slip can be taken back.
            self._may_type_ahead = self._expects_prompt and self.can_step_back()
            self._accept_keys_from_now(after_reading=not self._expects_prompt)
            self._expects_prompt = True
        if self.move_list:
            self.move_list.follow_answers(snapshot)

    def _accept_keys_from_now(self, *, after_reading: bool) -> None:
        now = Message().time
        self._answerable_from = now + _REACTION_SECONDS * (after_reading and self.paced)

    def _next_frame(self) -> None:
        self._may_type_ahead = False
        self._moments.advance()
        self._accept_keys_from_now(after_reading=True)
        self.draw()

    def _skip_moments(self) -> None:
        self._moments.skip()
        if self._calls.is_timed(self._next_frame):
            self._calls.cancel(self._next_frame)
            self._accept_keys_from_now(after_reading=False)

    def _footer(self, room: int) -> Line:
        if self.remark:
            return self.remark
        if draft := self.typing():
            return draft.line(room)
        if self._moments.frame:
            return footer.keys((KeyHint("any key", "skips"),), room)
        if self.pager.is_open:
            remark = "The table is waiting for you" if self.move_list else ""
            return footer.keys(self.pager.hints(), room, remark)
        moves = self.move_list
        choosing = move_controls.hints(moves, self._board) if moves else []
        can_go_back = moves and (moves.chooser.picked or self.can_step_back())
        if can_go_back and all(it.key != _BACK.key for it in choosing):
            choosing.append(_BACK)
        details = [_DETAILS] * bool(choosing)
        has_signs = bool(self.snapshot.game.screen.legend) and self.snapshot.status != "finished"
        signs = [_SIGNS] * has_signs
        return footer.keys((*choosing, *signs, *self.hints(), *details), room)

    # Keys and the mouse.

    async def on_key(self, event: events.Key) -> None:
        if not takes_key(event):
            return
        event.stop()
        event.prevent_default()
        self.remark = ()
        with self._drawing_afterwards():
            if held := self._board.release(event.key):
                await self._press(held, event.time)
                if self.typing() and event.key != "enter":
                    await self.typed(event.key, character_of(event))
            elif self.scene and self.typing():
                await self.typed(event.key, character_of(event))
            elif not self._may_begin_a_name(event):
                await self._press(event.key, event.time)

    def _may_begin_a_name(self, event: events.Key) -> bool:
        is_ready = event.time >= self._answerable_from and not self._moments.frame
        if not (is_ready and self.scene and self.move_list) or self.pager.is_open:
            return False
        return self._board.hold(self.move_list.pointer, event.key)

    def on_paste(self, event: events.Paste) -> None:
        if draft := self.typing():
            draft.add(event.text)
            self.pager.follow_draft()
            self.draw()

    async def on_click(self, event: events.Click) -> None:
        if self.scene is None or self.typing():
            return
        self.remark = ()
        with self._drawing_afterwards():
            await self._click(self.scene, event)

    async def _click(self, scene: Scene, event: events.Click) -> None:
        x, y = event.screen_x, event.screen_y
        tags = self._canvas.tags_at(x, y)
        if self._moments.frame:
            self._skip_moments()
        elif key := footer.key_in(tags):
            await self._press(key, event.time)
            if key.startswith("ctrl+"):
                self.app.simulate_key(key)
        elif self.pager.is_open:
            self.pager.click(tags)
        elif not self.move_list:
            self.pager.open_at(scene, x, y, tags)
        elif event.time >= self._answerable_from:
            is_taken, move = move_controls.click(self.move_list, scene, x, y, tags)
            if move:
                await self.play(move)
            elif not is_taken:
                self.pager.open_at(scene, x, y, tags)

    def on_mouse_scroll_down(self) -> None:
        self._wheel(1)

    def on_mouse_scroll_up(self) -> None:
        self._wheel(-1)

    def _wheel(self, step: int) -> None:
        if self.pager.is_open:
            self.pager.press("down" if step > 0 else "up")
        elif self.move_list:
            move_controls.wheel(self.move_list, step)
        elif self.scene:
            scroll(self.scene, "down" if step > 0 else "up")
        self.draw()

    @contextmanager
    def _drawing_afterwards(self) -> Iterator[None]:
        """For a handler that waits. News of the table waits too, and it is all drawn once."""
        self._calls.hold()
        try:
            yield
        finally:
            self._calls.release()
        if self._is_draw_due or self.is_active:
            self.draw()

    async def _press(self, key: str, time: float) -> None:
        moves = self.move_list
        if key in _OPENING_KEYS:
            self._skip_moments()
        if self.scene is None:
            if key == "q":
                await self.own_key(key)
        elif self._moments.frame:
            self._skip_moments()
        elif self.pager.is_open:
            self.pager.press(key)
        elif (
            await self.own_key(key)
            or self.pager.open_by(key, self.scene, moves)
            or ((not moves or key.startswith("shift+")) and scroll(self.scene, key))
        ):
            return
        elif moves:
            await self._decide(moves, key, is_early=time < self._answerable_from)

    async def _decide(self, moves: MoveList, key: str, *, is_early: bool) -> None:
        if key == "escape" and self.can_step_back() and not move_controls.has_pick(moves):
            await self.step_back()
            # What is already on its way was not meant for the question that has come back.
            self._may_type_ahead = False
        elif self._board.steer(moves.pointer, key, is_early=is_early) or move_controls.steer(
            moves, key
        ):
            return
        elif is_early and not (self._may_type_ahead and move_controls.is_deliberate(moves, key)):
            # The keys after a wrong one were meant for other questions.
            self._may_type_ahead = False
        elif move := move_controls.answer(moves, key):
            await self.play(move)


def takes_key(event: events.Key) -> bool:
    """Whether a `GameScreen` keeps it from the app."""
    return not event.key.startswith("ctrl+") or event.key in EDITING_KEYS


def _is_same_question(earlier: Snapshot, now: Snapshot) -> bool:
    """Chat, a new name or another's answer must not move the cursor from under a finger."""
    if now.game is not earlier.game or now.decision != earlier.decision:
        return False
    if not (now.is_simultaneous and earlier.is_simultaneous and now.view and earlier.view):
        return now.revision == earlier.revision
    return now.answer == earlier.answer and (
        now.view is earlier.view or now.view.to_json() == earlier.view.to_json()
    )
