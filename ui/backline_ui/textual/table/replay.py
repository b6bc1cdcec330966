"""Steps through a game's record."""

import asyncio
from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from backline_engine.messages import Decision, Move, Outcome
from backline_engine.protocol import LABEL_LIMIT, ChatLine, Preferences, Snapshot
from backline_engine.records.reader import notes_in
from backline_engine.records.timeline import Timeline
from backline_ui.cells.boxes import Block, boxed, wrap_inside
from backline_ui.cells.footer import KeyHint
from backline_ui.cells.scene import Scene
from backline_ui.presenting import lines as ln
from backline_ui.presenting.chooser import touched_by
from backline_ui.presenting.lines import Line, seat_ink
from backline_ui.presenting.offline import default_labels, snapshot_of
from backline_ui.textual.table.base import LOG, LOOK, RULES, GameScreen
from backline_ui.textual.theme import THEMES

_BY_MOVE = {"right": 1, "space": 1, "enter": 1, "left": -1, "backspace": -1}
_BY_TURN = {"down": 1, "j": 1, "up": -1, "k": -1, "pagedown": 10, "pageup": -10}
_LONGEST_PROBLEM = 2_000
_SHORT_NOTES = 80


class Replay(Timeline):
    """A record, with what its table added. Raises BadRecord or RuleError."""

    def __init__(self, record: Any) -> None:
        super().__init__(record)
        if len(self.turn_starts) == 1:
            # A game without turns is paged by the times that everyone is asked at once.
            answers = ((at, self.after(at).sealed) for at in range(1, len(self.moves)))
            self.turn_starts += [at for at, it in answers if it and not any(it.values())]
        state = self.after(len(self.moves))
        self.resigned = _seats(record.get("resigned"), state.players)
        is_finished = state.over or bool(self.resigned)
        self.review = state.review(unfinished=True) if is_finished else None
        no_rivals = bool(self.resigned) and record.get("no_rivals") is True
        standings = state.standings(self.resigned, no_rivals=no_rivals) if is_finished else ()
        self.standings = tuple(standings)
        self.outcome = state.outcome(no_rivals=no_rivals) if is_finished else Outcome()
        self.labels = _labels(record.get("labels"), default_labels(state))
        self.notes = [
            it for it in notes_in(record) if it.move <= len(self.moves) and it.seat < state.players
        ]
        problem = record.get("problem")
        self.problem = problem[:_LONGEST_PROBLEM] if isinstance(problem, str) else ""
        """Why the game went no further, in the record of one that broke."""


class ReplayScreen(GameScreen[None]):
    def __init__(
        self,
        replay: Replay,
        preferences: Preferences | None = None,
        seat: int | None = None,
        *,
        paced: bool = True,
    ) -> None:
        self._replay = replay
        self._preferences = preferences or Preferences()
        self._seat = seat
        self._at, self._state = 0, replay.after(0)
        super().__init__(self._current(), paced)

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
        return [*steps, view, LOOK, RULES, KeyHint("q", "leave"), LOG]

    async def own_key(self, key: str) -> bool:
        if key in ("q", "escape"):
            self.dismiss()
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

    def without_moves(self, scene: Scene) -> Block:
        if self.snapshot.status == "finished":
            return scene.without_moves
        area, last, names = scene.moves_area, len(self._replay.moves), self.snapshot.labels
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
            name = ln.words(names[decision.seat], seat_ink(decision.seat))
            lines.append(name + ln.words(": ") + ln.styled(decision.prompt, names))
            lines.append(ln.words("▶ ", "accent") + ln.emboldened(ln.styled(move.label, names)))
            if self.snapshot.is_simultaneous:
                lines.append(ln.words("Sealed until everyone has answered.", "grey"))
        else:
            lines += [ln.words("The record ends here."), ln.words(self._replay.problem, "red")]
        viewer = "a spectator" if self._seat is None else names[self._seat]
        title = ln.words(f"Move {min(self._at + 1, last)} of {last}")
        corner = ln.words(f"as {viewer} saw it", "grey")
        return boxed(area, wrap_inside(lines, area), title, corner, ink="accent")

    def _current(self) -> Snapshot:
        replay, state = self._replay, self._state
        self._next: tuple[Decision, Move] | None = None
        if self._at < len(replay.moves) and (decision := state.decision()):
            (move,) = (it for it in decision.moves if it.id == replay.moves[self._at])
            self._next = decision, move
        snapshot = snapshot_of(state, replay.labels, self._seat, self._preferences, self._at)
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
            self.show(self._current(), with_moments=at == before + 1)

    def _start_of_turn(self, turns: int) -> int:
        starts = [*self._replay.turn_starts, len(self._replay.moves)]
        here = bisect_right(starts, self._at) - 1 if turns > 0 else bisect_left(starts, self._at)
        return starts[max(0, min(here + turns, len(starts) - 1))]


class ReplayApp(App[None]):
    """A replay on its own, with no lobby behind it."""

    TITLE = "Backline"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self, replay: Replay, preferences: Preferences) -> None:
        super().__init__()
        self._first_screen = partial(ReplayScreen, replay, preferences)
        self.register_theme(theme := THEMES[preferences.theme])
        self.theme = theme.name

    def on_mount(self) -> None:
        self.push_screen(self._first_screen(), self.exit)


def _seats(given: object, players: int) -> list[int]:
    return [seat for seat in range(players) if seat in given] if isinstance(given, list) else []


def _labels(given: object, defaults: list[str]) -> list[str]:
    """A record comes from a file, so its labels may be anything or missing."""
    if not isinstance(given, list) or len(given) < len(defaults):
        return defaults
    return [
        ln.text(ln.words(label[:LABEL_LIMIT])) if isinstance(label, str) and label else default
        for label, default in zip(given, defaults, strict=False)
    ]
