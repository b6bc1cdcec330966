"""Keys in, blocks out: what a live table, a guided game and a replay have in common."""

from collections.abc import Hashable
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.message import Message
from textual.screen import Screen
from textual.timer import Timer

from backline_engine.messages import Move
from backline_engine.protocol import Refused, Snapshot
from backline_engine.view import View
from backline_ui.cells import footer
from backline_ui.cells.appearance import Appearance
from backline_ui.cells.board_controls import BoardControls, carry_over, scroll
from backline_ui.cells.boxes import Block, bare
from backline_ui.cells.fitting import wrap
from backline_ui.cells.footer import KEY_TAG, KeyHint
from backline_ui.cells.line_editor import EDITING_KEYS
from backline_ui.cells.moments import Moments
from backline_ui.cells.move_list import NUMBER_KEYS, ROW_TAG, MoveList
from backline_ui.cells.pager import PagerControls
from backline_ui.cells.panels import IN_CELLS
from backline_ui.cells.scene import SMALLEST, Scene, too_small
from backline_ui.presenting.chooser import CURSOR_KEYS
from backline_ui.presenting.drawing_memo import shared_memo
from backline_ui.presenting.lines import Line
from backline_ui.presenting.previews import Previews
from backline_ui.textual.canvas import Canvas
from backline_ui.textual.terminal import character_of

T = TypeVar("T")

LOOK, RULES, LOG = (
    KeyHint("tab", "look around", briefly="look"),
    KeyHint("?", "rules"),
    KeyHint("l", "log", optional=True),
)
_NUMBERS = {str(number + 1): number for number in range(NUMBER_KEYS)}
# These do more than skip a moment, or the keys meant for what they open would reach the moves.
_OPENING_KEYS = ("c", "m", "l", "tab", "question_mark", "slash")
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
        self._memo = shared_memo(sharing or id(self))
        self._canvas = Canvas()
        self._board = BoardControls()
        self._pointed_at = ""
        self._moments = Moments(self._memo)
        self._frame_timer: Timer | None = None
        self._answerable_from = 0.0
        self._expects_prompt = True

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
        # Drawn before the first layout, so that the first frame is not a blank one.
        if self.scene is None:
            self.show(self.snapshot)

    def on_resize(self) -> None:
        self._skip_moments()
        self.show(self.snapshot)

    def on_screen_resume(self) -> None:
        self._accept_keys_from_now(after_reading=False)

    def show(self, snapshot: Snapshot, *, with_moments: bool = True) -> None:
        earlier, before, self.snapshot = self.snapshot, self.scene, snapshot
        theme = "mono" if self.app.no_color else snapshot.preferences.theme
        appearance = Appearance(theme, snapshot.preferences.ascii)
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
            self.move_list.point_among(self.scene.stops, self._pointed_at * (not is_handed_over))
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
        if (scene := self.scene) is None:
            self._canvas.show(too_small(*self.app.size) if self.app.size.area else [])
            return
        over: list[Block] = []
        if frame := self._moments.frame:
            scene, over = frame.scene, [frame.block]
            body = self._moments.backdrop
            self._frame_timer = self._frame_timer or self.set_timer(frame.seconds, self._next_frame)
        elif not (body := self.pager.draw()):
            moves = self.move_list
            log, over = self.log_and_covers(scene)
            own = moves.draw(scene.moves_area) if moves else self.without_moves(scene)
            marks = moves.pointer.marks() if moves and moves.pointer.has_places else None
            body = [own, *log, *scene.board(self.touches(), marks)]
        bottom = bare(scene.footer, [self._footer(scene.footer.width)])
        if len(remark := wrap(self.remark, scene.footer.width)[:_MOST_REMARK_LINES]) > 1:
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
            self.move_list = MoveList(
                snapshot.decision, snapshot.labels, previews, previews.can_list
            )
            self._accept_keys_from_now(after_reading=not self._expects_prompt)
            self._expects_prompt = True
        if self.move_list:
            self.move_list.follow_answers(snapshot)

    def _accept_keys_from_now(self, *, after_reading: bool) -> None:
        now = Message().time
        self._answerable_from = now + _REACTION_SECONDS * (after_reading and self.paced)

    def _next_frame(self) -> None:
        self._frame_timer = None
        self._moments.advance()
        self._accept_keys_from_now(after_reading=True)
        self.draw()

    def _skip_moments(self) -> None:
        self._moments.skip()
        if self._frame_timer:
            self._frame_timer.stop()
            self._frame_timer = None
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
        choosing = []
        if self.move_list and self.move_list.pointer.has_places:
            choosing = self._board.hints(self.move_list.pointer)
        elif self.move_list and (chooser := self.move_list.chooser).several:
            choosing = [
                KeyHint("↑↓", "choose", optional=True),
                KeyHint("space", "pick", optional=chooser.enter_picks),
                KeyHint("enter", "pick" if chooser.enter_picks else "confirm"),
            ]
        elif self.move_list:
            choosing = [KeyHint("↑↓", "choose", optional=True), KeyHint("enter", "play")]
        details = [KeyHint("i", "details", optional=True)] * bool(choosing)
        return footer.keys((*choosing, *self.hints(), *details), room)

    # Keys and the mouse.

    async def on_key(self, event: events.Key) -> None:
        if event.key.startswith("ctrl+") and event.key not in EDITING_KEYS:
            return
        event.stop()
        event.prevent_default()
        self.remark = ()
        if held := self._board.release(event.key):
            await self._press(held, event.time)
            if self.typing() and event.key != "enter":
                await self.typed(event.key, character_of(event))
        elif self.scene and self.typing():
            await self.typed(event.key, character_of(event))
        elif not self._may_begin_a_name(event):
            await self._press(event.key, event.time)
        self._redraw()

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
        x, y = event.screen_x, event.screen_y
        tags = self._canvas.tags_at(x, y)
        if self._moments.frame:
            self._skip_moments()
        elif key := _tagged(tags, KEY_TAG):
            await self._press(key, event.time)
            if key.startswith("ctrl+"):
                self.app.simulate_key(key)
        elif self.pager.is_open:
            self.pager.click(tags)
        elif (moves := self.move_list) and moves.pointer.has_places and moves.pointer.is_stop(tags):
            if event.time >= self._answerable_from and (move := moves.pointer.click(tags)):
                await self.play(move)
        elif (row := self._row_for(tags)) is not None:
            await self._click_row(row, event.time)
        else:
            self.pager.open_at(self.scene, x, y, tags)
        self._redraw()

    def on_mouse_scroll_down(self) -> None:
        self._wheel(1)

    def on_mouse_scroll_up(self) -> None:
        self._wheel(-1)

    def _wheel(self, step: int) -> None:
        if self.pager.is_open:
            self.pager.press("down" if step > 0 else "up")
        elif self.move_list and self.move_list.pointer.is_on_board:
            self.move_list.pointer.move("down" if step > 0 else "up")
        elif self.move_list:
            self.move_list.chooser.step(step)
        elif self.scene:
            scroll(self.scene, "down" if step > 0 else "up")
        self.draw()

    def _redraw(self) -> None:
        if self.is_active:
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
            or (
                moves
                and self._board.steer(moves.pointer, key, is_early=time < self._answerable_from)
            )
        ):
            return
        elif moves and not moves.pointer.is_on_board and (step := CURSOR_KEYS.get(key)):
            moves.chooser.step(step)
        elif moves and time >= self._answerable_from:
            await self._answer(moves, key)

    async def _answer(self, moves: MoveList, key: str) -> None:
        chooser, move = moves.chooser, None
        if key == "enter":
            move = moves.pointer.pick() if moves.pointer.is_on_board else chooser.enter()
        elif not moves.pointer.digits_play:
            return
        elif chooser.numbers and key.isdecimal():
            move = chooser.type_digit(key)
            moves.pointer.is_on_board &= move is not None
        elif key in _NUMBERS and _NUMBERS[key] < chooser.rows - chooser.several:
            chooser.cursor = _NUMBERS[key]
            move = None if chooser.several else chooser.move
        if chooser.several and (
            key in ("space", "left", "right") or _NUMBERS.get(key) == chooser.cursor
        ):
            chooser.toggle()
        if move:
            await self.play(move)

    def _row_for(self, tags: tuple[str, ...]) -> int | None:
        if self.move_list is None:
            return None
        row = _tagged(tags, ROW_TAG)
        return int(row) if row else self.move_list.chooser.row_touching(tags)

    async def _click_row(self, row: int, time: float) -> None:
        """One click highlights a move, and a click on the highlighted one plays it."""
        if self.move_list is None or time < self._answerable_from:
            return
        chooser, self.move_list.pointer.is_on_board = self.move_list.chooser, False
        was_highlighted, chooser.cursor = row == chooser.cursor, row
        if chooser.on_candidate:
            chooser.toggle()
        elif (was_highlighted or chooser.several) and chooser.move:
            await self.play(chooser.move)


def _is_same_question(earlier: Snapshot, now: Snapshot) -> bool:
    """Chat, a new name or another's answer must not move the cursor from under a finger."""
    if now.game is not earlier.game or now.decision != earlier.decision:
        return False
    if not (now.is_simultaneous and earlier.is_simultaneous and now.view and earlier.view):
        return now.revision == earlier.revision
    return now.answer == earlier.answer and (
        now.view is earlier.view or now.view.to_json() == earlier.view.to_json()
    )


def _tagged(tags: tuple[str, ...], prefix: str) -> str:
    return next((tag.removeprefix(prefix) for tag in tags if tag.startswith(prefix)), "")
