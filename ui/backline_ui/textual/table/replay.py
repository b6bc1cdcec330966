"""Steps through a game's record."""

import asyncio
from bisect import bisect_left, bisect_right
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from backline_engine.messages import Decision, Move
from backline_engine.protocol import Analysis, ChatLine, Preferences, Refused, Snapshot, TableHandle
from backline_ui.cells import chance_chart
from backline_ui.cells.boxes import Area, Block, boxed, corner_beside, wrap_inside
from backline_ui.cells.feed_box import feed_box
from backline_ui.cells.footer import KeyHint, pressing
from backline_ui.cells.scene import Scene
from backline_ui.presenting import lines as ln
from backline_ui.presenting.chooser import touched_by
from backline_ui.presenting.coaching import GameReport
from backline_ui.presenting.lines import Line, seat_ink
from backline_ui.presenting.offline import snapshot_of
from backline_ui.presenting.replay import Replay
from backline_ui.textual.table.base import LOG, LOOK, RULES, GameScreen, TableChanged
from backline_ui.textual.theme import THEMES

_BY_MOVE = {"right": 1, "space": 1, "enter": 1, "left": -1, "backspace": -1}
_BY_TURN = {"down": 1, "j": 1, "up": -1, "k": -1, "pagedown": 10, "pageup": -10}
_SHORT_NOTES = 80
_SMALL_CHART_HEIGHTS = range(8, 15, 2)
"""Each has a row for 50%."""
_LEAST_HEIGHT_BESIDE_CHART = 6
_REDRAW_SECONDS = 0.25
"""Judgements can come hundreds to the second, where there was no choice or little to search."""

PlayFrom = Callable[[int, int], Awaitable[TableHandle]]
"""Opens a table after so many moves, in a seat."""


class ReplayScreen(GameScreen[TableHandle | None]):
    """Ends with the table at which the viewer plays on, if they choose to."""

    def __init__(
        self,
        replay: Replay,
        preferences: Preferences | None = None,
        seat: int | None = None,
        *,
        paced: bool = True,
        analysis: Analysis | None = None,
        play_from: PlayFrom | None = None,
    ) -> None:
        self._report = analysis and GameReport(replay, analysis)
        self._play_from = play_from
        self._shows_chart = self._is_redraw_due = False
        self._why_none: Line = ()
        self._replay = replay
        self._preferences = preferences or Preferences()
        self._seat = seat
        self._at, self._state = 0, replay.after(0)
        super().__init__(self._current(), paced)

    def on_mount(self) -> None:
        if self._report:
            analysis = self._report.analysis
            self._unsubscribe = analysis.subscribe(lambda: self.post_message(TableChanged()))

    def on_unmount(self) -> None:
        if self._report:
            self._unsubscribe()

    def on_table_changed(self) -> None:
        def redraw() -> None:
            self._is_redraw_due = False
            if self._report and self.remark and self.remark is self._why_none:
                self._say_why_none(self._report)
            self.draw()

        if not self._is_redraw_due:
            self._is_redraw_due = True
            self.set_timer(_REDRAW_SECONDS, redraw)

    def caption(self) -> Line:
        return ln.words("Replay")

    def hints(self) -> list[KeyHint]:
        steps = [
            KeyHint("←→", "move"),
            KeyHint("↑↓", "turn"),
            KeyHint("g G", "start, end", optional=True),
        ]
        view = KeyHint("p", "next player's view", briefly="player")
        steps += [KeyHint("n", "next note", briefly="note")] * bool(self._replay.notes)
        coach = [
            KeyHint("c", "board" if self._shows_chart else "chart"),
            KeyHint("m", "costly moves", briefly="mistakes"),
        ] * bool(self._report)
        coach += [KeyHint("t", "play from here", briefly="play here")] * bool(self._play_from)
        look, rules = (it._replace(spare=bool(coach)) for it in (LOOK, RULES))
        return [*steps, view, *coach, look, rules, KeyHint("q", "leave"), LOG]

    async def own_key(self, key: str) -> bool:
        if self._report and (key == "c" or (key == "escape" and self._shows_chart)):
            self._shows_chart = not self._shows_chart
        elif key in ("q", "escape"):
            self.dismiss()
        elif key in ("m", "M") and self._report:
            await self._go_to_costly_move(self._report, 1 if key == "m" else -1)
        elif key.startswith(chance_chart.MOVE_KEY):
            await self._go_to(int(key.removeprefix(chance_chart.MOVE_KEY)))
        elif key == "t" and self._play_from:
            await self._play_on(self._play_from)
        elif key == "p":
            seats = [None, *range(len(self._replay.labels))]
            self._seat = seats[(seats.index(self._seat) + 1) % len(seats)]
            self.show(self._current(), with_moments=False)
        elif key in ("n", "N") and (noted := [it.move for it in self._replay.notes]):
            at = bisect_right(noted, self._at) if key == "n" else bisect_left(noted, self._at) - 1
            await self._go_to(noted[at % len(noted)])
        elif key in _BY_MOVE:
            await self._go_to(self._at + _BY_MOVE[key])
        elif key in _BY_TURN:
            await self._go_to(self._start_of_turn(_BY_TURN[key]))
        elif key in ("home", "g", "end", "G"):
            await self._go_to(0 if key in ("home", "g") else len(self._replay.moves))
        else:
            return False
        return True

    def touches(self) -> frozenset[str]:
        return frozenset(touched_by(self._next[1]) if self._next else ())

    def log_and_covers(self, scene: Scene) -> tuple[list[Block], list[Block]]:
        report, (moves, chart, log) = self._report, self._areas(scene)
        if report and self._shows_chart:
            return scene.log, chance_chart.page(scene.body, report, self._at, self._seat)
        if not (report and chart):
            return scene.log, []
        logs = [feed_box(log, self.snapshot)] if log and moves == scene.moves_area else scene.log
        return [chance_chart.chart_box(chart, report, self._at, self._seat), *logs], []

    def _areas(self, scene: Scene) -> tuple[Area, Area | None, Area | None]:
        """For the move, a small chart and the log. The chart takes room that either can spare."""
        moves, log = scene.moves_area, scene.log_area
        if self._report and self.snapshot.status != "finished" and (parts := _halves(moves)):
            return *parts, log
        if self._report and log and (parts := _halves(log)):
            return moves, parts[1], parts[0]
        return moves, None, log

    def without_moves(self, scene: Scene) -> Block:
        if self.snapshot.status == "finished":
            return scene.without_moves
        area, last, names = self._areas(scene)[0], len(self._replay.moves), self.snapshot.labels
        done = area.inner_width * self._at // max(last, 1)
        lines = [
            ln.words("━" * done, "accent") + ln.words("─" * (area.inner_width - done), "frame")
        ]
        if self._notes_in_log:
            lines.append(ln.words("There is a note here, in the log (l).", "yellow"))
        for note in () if self._notes_in_log else self._notes:
            by = ln.words(f"Note by {names[note.seat]}: ", seat_ink(note.seat), bold=True)
            lines.append(by + ln.words(note.text, "yellow"))
        if self._next:
            decision, move = self._next
            name = ln.words(self._replay.mover(self._at, decision.seat), seat_ink(decision.seat))
            lines.append(name + ln.words(": ") + ln.styled(decision.prompt, names))
            label = ln.styled(decision.full_label(move), names)
            lines.append(ln.words("▶ ", "accent") + ln.emboldened(label))
            if self._report:
                verdict = self._report.verdict(self._at)
                if len(wrap_inside(lines + verdict, area)) > area.inner_height:
                    # The bar says no more than the title does.
                    del lines[0]
                lines += verdict
            if self.snapshot.is_simultaneous:
                lines.append(ln.words("Sealed until everyone has answered.", "grey"))
        else:
            lines += [ln.words("The record ends here."), ln.words(self._replay.problem, "red")]
        viewer = "a spectator" if self._seat is None else names[self._seat]
        title = ln.words(f"Move {min(self._at + 1, last)} of {last}")
        briefly = ln.muted(viewer if self._seat is not None else "spectator")
        wordings = ln.muted(f"as {viewer} saw it"), ln.muted(f"{viewer}'s view")
        corner = corner_beside(title, area, *wordings) or briefly
        shown = wrap_inside(lines, area)
        is_cut = bool(self._report) and len(shown) > area.inner_height
        foot = pressing("c", ln.words("c", "accent") + ln.words(" more", "grey")) * is_cut
        return boxed(area, shown, title, corner, foot, "accent")

    def _current(self) -> Snapshot:
        replay, state = self._replay, self._state
        self._next: tuple[Decision, Move] | None = None
        if self._at < len(replay.moves) and (decision := state.decision()):
            (move,) = (it for it in decision.moves if it.id == replay.moves[self._at])
            self._next = decision, move
        snapshot = snapshot_of(state, replay.labels, self._seat, self._preferences, self._at)
        log = replay.marked_log(state.log(self._seat), self._at)
        snapshot = replace(snapshot, feed=tuple(log))
        self._notes = notes = [it for it in replay.notes if it.move == self._at]
        # The log can be opened in full, and is still there on the last screen.
        is_long = sum(len(it.text) for it in notes) > _SHORT_NOTES or len(notes) > 2
        self._notes_in_log = bool(notes) and (is_long or self._at == len(replay.moves))
        if self._notes_in_log:
            said = (ChatLine(f"Note by {replay.labels[it.seat]}", it.seat, it.text) for it in notes)
            snapshot = replace(snapshot, feed=(*snapshot.feed, *said))
        if self._at < len(replay.moves) or replay.review is None:
            return snapshot
        seats = (replace(it, resigned=n in replay.resigned) for n, it in enumerate(snapshot.seats))
        return replace(
            snapshot,
            status="finished",
            seats=tuple(seats),
            to_act=None,
            deciding=(),
            outcome=replay.outcome,
            standings=replay.standings,
            review=replay.review,
        )

    async def _go_to(self, at: int) -> None:
        before, at = self._at, max(0, min(at, len(self._replay.moves)))
        if at != before:
            # Playing on from the nearest checkpoint could hold up every other table.
            self._at, self._state = at, await asyncio.to_thread(self._replay.after, at)
            if self._report:
                self._report.analysis.look_at(at)
            is_next = at == before + 1 and not self._shows_chart
            self.show(self._current(), with_moments=is_next)

    async def _go_to_costly_move(self, report: GameReport, step: int) -> None:
        """The costliest comes first."""
        if not (moves := report.costliest(self._seat)):
            self._say_why_none(report)
        elif self._at in moves:
            await self._go_to(moves[(moves.index(self._at) + step) % len(moves)])
        else:
            await self._go_to(moves[0 if step > 0 else -1])

    def _say_why_none(self, report: GameReport) -> None:
        """Said again as the judging goes on, until there is a costly move."""
        words = "" if report.costliest(self._seat) else f" {report.why_none(self._seat)}"
        self.remark = self._why_none = ln.words(words, "grey")

    async def _play_on(self, play_from: PlayFrom) -> None:
        """A spectator takes the seat whose move it is."""
        seat = self._state.to_act if self._seat is None else self._seat
        try:
            self.dismiss(await play_from(self._at, seat or 0))
        except Refused as refused:
            self.refuse(refused)

    def _start_of_turn(self, turns: int) -> int:
        starts = [*self._replay.turn_starts, len(self._replay.moves)]
        here = bisect_right(starts, self._at) - 1 if turns > 0 else bisect_left(starts, self._at)
        return starts[max(0, min(here + turns, len(starts) - 1))]


class ReplayApp(App[TableHandle | None]):
    """A replay on its own, with no lobby behind it."""

    TITLE = "Backline"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(
        self,
        replay: Replay,
        preferences: Preferences,
        analysis: Analysis | None = None,
        play_from: PlayFrom | None = None,
    ) -> None:
        super().__init__()
        self._first_screen = partial(
            ReplayScreen, replay, preferences, analysis=analysis, play_from=play_from
        )
        self.register_theme(theme := THEMES[preferences.theme])
        self.theme = theme.name

    def on_mount(self) -> None:
        self.push_screen(self._first_screen(), self.exit)


def _halves(area: Area) -> tuple[Area, Area] | None:
    """The top of `area`, and under it room for a chart, if there is enough."""
    room = min(area.height - _LEAST_HEIGHT_BESIDE_CHART, area.height * 3 // 5)
    if not (height := max((it for it in _SMALL_CHART_HEIGHTS if it <= room), default=0)):
        return None
    top = area._replace(height=area.height - height)
    return top, area._replace(y=top.y + top.height, height=height)
