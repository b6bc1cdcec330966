"""The screen of a live table."""

import asyncio
import math
import time
from collections.abc import Awaitable, Sequence
from functools import partial
from operator import call

from backline_engine.coaching import Suggestion
from backline_engine.messages import Move
from backline_engine.protocol import CHAT_LIMIT, Refused, Snapshot, TableHandle, Visitor
from backline_engine.view import View
from backline_ui.cells.boxes import Block
from backline_ui.cells.footer import FooterInput, KeyHint
from backline_ui.cells.hint_box import SUGGESTION_KEY, HintBox
from backline_ui.cells.scene import Scene, has_stand_in
from backline_ui.presenting import lines as ln
from backline_ui.presenting import rematch
from backline_ui.presenting.coaching import measure_at
from backline_ui.presenting.lines import Line
from backline_ui.presenting.people import audience, may_nudge
from backline_ui.presenting.replay import Replay
from backline_ui.textual.canvas import BannerApp
from backline_ui.textual.table.base import LOG, LOOK, RULES, GameScreen
from backline_ui.textual.table.replay import ReplayScreen
from backline_ui.textual.table.table_menu import TableMenu, note_prompt
from backline_ui.textual.terminal import WindowTitle

_HURRY_SECONDS = 10
_AUDIENCE_WIDTH = 20
_MOST_STEPS_BACK = 50
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_UNDO, _CHANGE = KeyHint("u", "undo"), KeyHint("u", "change your answer", briefly="change")
_HINT, _NOTE, _LEAVE = KeyHint("h", "hint"), KeyHint("!", "note"), KeyHint("q", "leave")
_REMATCH, _REPLAY = KeyHint("r", "rematch"), KeyHint("v", "step through", briefly="replay")
_NUDGE, _CHAT = KeyHint("n", "nudge", optional=True), KeyHint("c", "chat", spare=True)
_MENU = KeyHint("m", "menu", briefly="menu", spare=True)
_GIVE_NAME = _MENU._replace(meaning="give your name")
_WORKBENCH = (
    KeyHint("^r", "reload"),
    KeyHint("^s", "save", optional=True),
    KeyHint("^t", "inspect", optional=True),
)


class TableScreen(GameScreen[TableHandle | None]):
    """One viewer's view of a table. It ends when they leave, with any other table they go to."""

    def __init__(self, table: TableHandle, visitor: Visitor | None = None) -> None:
        snapshot = table.snapshot()
        super().__init__(snapshot, paced=table.pace > 0, sharing=snapshot.code)
        self._table, self._visitor = table, visitor
        self._chat: FooterInput | None = None
        self._is_asking_for_hint = False
        self._hint_box: HintBox | None = None
        self._last_mover: int | None = None
        self._played: list[str] = []
        self._known_rematch = snapshot.rematch_code
        if snapshot.bot_has_played:
            self.remark = ln.words(
                " A bot has played for you. l shows all that you missed.", "yellow"
            )

    def on_mount(self) -> None:
        self._window_title = WindowTitle(self.app)
        schedule = self.app.schedule_redraw if isinstance(self.app, BannerApp) else call
        redraw = partial(schedule, partial(self._calls.soon, self._follow_table))
        self._unsubscribe = self._table.subscribe(redraw)
        self._catch_up()

    def on_unmount(self) -> None:
        self._unsubscribe()
        self._window_title.give_back()

    def on_screen_resume(self) -> None:
        self._calls.soon(self._follow_table)

    def _follow_table(self) -> None:
        if (snapshot := self._table.snapshot()) is not self.snapshot:
            if snapshot.revision != self.snapshot.revision:
                self.remark = ()
            self._catch_up()
        if rematch.is_led_on(snapshot, self._known_rematch):
            self.call_later(self._follow_rematch)

    async def _follow_rematch(self) -> None:
        snapshot = self._table.snapshot()
        # Not from under a replay, a menu or a half-typed line.
        if rematch.is_led_on(snapshot, self._known_rematch) and self.is_active and not self._chat:
            self._known_rematch = snapshot.rematch_code
            with self._drawing_afterwards():
                await self._ask(self._go_to_rematch())

    def caption(self) -> Line:
        snapshot = self.snapshot
        watching = f" · {snapshot.watchers} watching" if snapshot.watchers else ""
        if watching and len(named := audience(snapshot)) <= _AUDIENCE_WIDTH:
            watching = f" · {named}"
        table = ln.words(f"Table {snapshot.code}") + ln.words(
            " · rated" * snapshot.rated + watching, "grey"
        )
        if snapshot.deadline is None:
            return table
        left = snapshot.deadline - time.monotonic()
        ink = "red" if left <= _HURRY_SECONDS else "accent"
        return ln.words(f"{_countdown(left)[0]} left  ", ink, bold=True) + table

    def hints(self) -> list[KeyHint]:
        snapshot = self.snapshot
        hints: list[KeyHint] = []
        if snapshot.can_undo and (snapshot.answer or not self.can_step_back()):
            hints.append(_CHANGE if snapshot.answer else _UNDO)
        hints += [_HINT] * (snapshot.hints and snapshot.decision is not None)
        if snapshot.status == "finished":
            hints += [*[_REMATCH] * self._may_rematch, _REPLAY]
        hints += [_NUDGE] * may_nudge(snapshot) + [_NOTE] * snapshot.takes_notes
        hints += [LOOK, *[_CHAT] * (not snapshot.workbench), RULES]
        hints += [_GIVE_NAME if _is_nameless(snapshot) else _MENU, _LEAVE]
        return [*hints, *_WORKBENCH * snapshot.workbench, LOG]

    def log_and_covers(self, scene: Scene) -> tuple[list[Block], list[Block]]:
        return self._hint.draw(scene) if self._hint else (scene.log, [])

    def foresee(self, move_id: str) -> View | None:
        return self._table.preview(move_id)

    async def play(self, move: Move) -> None:
        if self.snapshot.seat != self._last_mover:
            self._last_mover, self._played = self.snapshot.seat, []
        hint, seat = self._hint, self.snapshot.seat
        if await self._ask(self._table.play(move.id, self.snapshot.revision)):
            self._played = [*self._played[-_MOST_STEPS_BACK:], move.id]
            if hint and self.snapshot.seat == seat and (rest := hint.rest_after(move.id)):
                self._show_hint([rest], is_plan=True)

    def can_step_back(self) -> bool:
        snapshot = self.snapshot
        # At a shared keyboard, `u` can also take back the end of the last player's turn.
        is_own = self._last_mover in (None, snapshot.seat)
        return bool(snapshot.can_undo and snapshot.decision and is_own)

    async def step_back(self) -> None:
        """The cursor goes back to the move that is undone."""
        if await self._ask(self._table.undo(self.snapshot.revision)) and self._played:
            move_id = self._played.pop()
            if self.move_list and not self.move_list.pointer.has_places:
                self.move_list.pointer.go_to(move_id)

    async def own_key(self, key: str) -> bool:
        snapshot = self.snapshot
        if key == "q":
            self._leave(None)
        elif key == "c":
            self._chat = FooterInput("Say", "send", CHAT_LIMIT)
        elif key == "exclamation_mark" and snapshot.takes_notes:
            self.app.push_screen(note_prompt(self._table, self.app))
        elif key == "m":
            self.app.push_screen(TableMenu(self._table, self._visitor), self._menu_closed)
        elif key == "u":
            await self.step_back()
        elif key == "escape" and self._hint:
            self._hint_box = None
        elif key.startswith(SUGGESTION_KEY) and self._hint:
            if move := self._hint.click(int(key.removeprefix(SUGGESTION_KEY))):
                await self.play(move)
        elif key == "h" and self._hint and not self._hint.is_plan:
            self._hint.go_to_next()
        elif key == "h" and self.move_list and not self._is_asking_for_hint:
            self._is_asking_for_hint, self.remark = True, ln.words(" Thinking…", "grey")
            self.run_worker(self._fetch_hint())
        elif key == "enter" and has_stand_in(snapshot):
            await self._ask(self._table.come_back())
        elif key == "n" and may_nudge(snapshot):
            await self._ask(self._nudge())
        elif key == "r" and self._may_rematch and rematch.needs_no_answers(snapshot):
            await self._ask(self._go_to_rematch())
        elif self._may_rematch and (key == "r" or (key == "x" and snapshot.rematch)):
            await self._ask(self._table.answer_rematch(key == "r"))
        elif key == "b" and rematch.own_answer(snapshot):
            await self._ask(self._go_to_rematch())
        elif key == "v" and snapshot.status == "finished":
            await self._ask(self._step_through())
        else:
            return False
        return True

    def typing(self) -> FooterInput | None:
        return self._chat or super().typing()

    async def typed(self, key: str, character: str) -> None:
        if self._chat is None:
            await super().typed(key, character)
        elif key == "escape" or (key == "enter" and not self._chat.text.strip()):
            self._chat = None
        elif key != "enter":
            self._chat.edit(key, character)
        elif await self._ask(self._table.say(self._chat.text)):
            self._chat = None
        if self._chat is None and self.snapshot.rematch_code:
            self._calls.soon(self._follow_table)

    @property
    def _hint(self) -> HintBox | None:
        """It lasts as long as its decision."""
        box = self._hint_box
        return box if box and box.moves is self.move_list else None

    def _show_hint(self, suggestions: Sequence[Suggestion], *, is_plan: bool = False) -> None:
        moves = self.move_list
        if moves and any(it.id == suggestions[0].move.id for it in moves.pointer.decision.moves):
            self._hint_box = HintBox(moves, suggestions, measure_at(self.snapshot), is_plan=is_plan)

    @property
    def _may_rematch(self) -> bool:
        # People at one keyboard have no one seat once the game is over.
        is_player = self.snapshot.seat is not None or self.snapshot.workbench
        return self.snapshot.status == "finished" and (
            is_player or bool(self.snapshot.rematch_code)
        )

    def _catch_up(self, *, by_request: bool = False) -> None:
        earlier, snapshot = self.snapshot, self._table.snapshot()
        self.show(snapshot)
        self._window_title.show(_window_title(snapshot))
        has_waited = not (by_request or earlier.decision) and earlier.pass_to is None
        if snapshot.decision and has_waited and snapshot.preferences.bell:
            self.app.bell()
        self._schedule_tick()

    async def _ask(self, request: Awaitable[None]) -> bool:
        """Whether the table did as it was asked. If not, the footer says why."""
        try:
            await request
        except Refused as refused:
            self.refuse(refused)
            return False
        finally:
            if self.is_active and self._table.snapshot() is not self.snapshot:
                self._catch_up(by_request=True)
        return True

    async def _fetch_hint(self) -> None:
        asked_of = self.move_list
        try:
            suggestions = await self._table.hint()
            self.remark = ()
            if asked_of and asked_of is self.move_list:
                self._show_hint(suggestions)
        except Refused as refused:
            # Someone who has moved without waiting no longer wants the hint.
            if asked_of is self.move_list:
                self.refuse(refused)
        self._is_asking_for_hint = False
        self.draw()

    async def _nudge(self) -> None:
        self.remark = ln.words(f" You have nudged {', '.join(await self._table.nudge())}.", "grey")

    async def _go_to_rematch(self) -> None:
        following = await self._table.rematch()
        self._known_rematch = following.snapshot().code
        if self.is_active:
            self.dismiss(following)
        else:
            following.close()

    async def _step_through(self) -> None:
        # Playing a whole game through would hold up every other table.
        replay = await asyncio.to_thread(Replay, self._table.record())
        preferences, seat = self.snapshot.preferences, self.snapshot.seat
        analysis, remark = None, ln.words("")
        try:
            analysis = self._table.analysis()
        except Refused as refused:
            remark = ln.words(f" The coach is left out. {refused}", "yellow")
        play_from = self._table.play_from
        screen = ReplayScreen(
            replay, preferences, seat, paced=self.paced, analysis=analysis, play_from=play_from
        )
        screen.remark = remark
        self.app.push_screen(screen, self._replay_closed)

    def _replay_closed(self, table: TableHandle | None) -> None:
        if table:
            self.call_later(self._leave, table)

    def _menu_closed(self, is_leaving: bool | None) -> None:
        if is_leaving:
            self.call_later(self._leave, None)

    def _leave(self, following: TableHandle | None) -> None:
        if self.is_active:
            self.dismiss(following)

    def _schedule_tick(self) -> None:
        """Wakes only when the countdown next reads differently."""
        self._calls.cancel(self._tick)
        deadline = self.snapshot.deadline
        if deadline is not None and (left := deadline - time.monotonic()) > 0:
            self._calls.after(left % _countdown(left)[1] + 0.01, self._tick)

    def _tick(self) -> None:
        self.draw()
        self._schedule_tick()


def _is_nameless(snapshot: Snapshot) -> bool:
    """A link that fills a table leads past the waiting room, where a guest would give a name."""
    if snapshot.seat is None or snapshot.status != "playing":
        return False
    own = snapshot.seats[snapshot.seat]
    is_nameless = own.guest and own.label.rstrip(" 0123456789") == "guest"
    return is_nameless and sum(seat.kind == "person" for seat in snapshot.seats) > 1


def _countdown(seconds: float) -> tuple[str, int]:
    """The time that is left, and the seconds between changes of that text."""
    whole = max(math.ceil(seconds), 0)
    if whole > 2 * _DAY:
        return f"{math.ceil(whole / _DAY)} days", _DAY
    if whole > 2 * _HOUR:
        return f"{math.ceil(whole / _HOUR)} hours", _HOUR
    if whole > 10 * _MINUTE:
        return f"{math.ceil(whole / _MINUTE)} min", _MINUTE
    return f"{whole // _MINUTE}:{whole % _MINUTE:02}", 1


def _window_title(snapshot: Snapshot) -> str:
    news = "Your turn! " if snapshot.decision else "Game over: " * (snapshot.status == "finished")
    return f"{news}{snapshot.game.name} - Backline"
