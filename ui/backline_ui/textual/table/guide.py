"""A game's guide: chapters in which the learner reads a little, and then decides."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field, replace

from backline_engine.game import Game
from backline_engine.messages import Move
from backline_engine.protocol import Preferences, Refused, Snapshot
from backline_engine.scenarios.lessons import Beat, chapters_of
from backline_engine.scenarios.questions import LEARNER
from backline_engine.view import View
from backline_rules.diagnostics import ContentError
from backline_rules.text import Text, text_of
from backline_ui.cells.boxes import Block
from backline_ui.cells.footer import KeyHint, pressing
from backline_ui.cells.guide_box import GuidePage, asking, reading
from backline_ui.cells.move_list import MoveList
from backline_ui.cells.row_list import GAP, Row
from backline_ui.cells.scene import Scene
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line
from backline_ui.presenting.offline import default_labels, snapshot_of
from backline_ui.textual.dialogs import Pick
from backline_ui.textual.table.base import LOG, LOOK, RULES, GameScreen

_REAL_GAME = "play a real game"


@dataclass(frozen=True)
class Learner:
    name: str = "You"
    preferences: Preferences = field(default_factory=Preferences)
    passed: Collection[str] = ()
    """The names of the chapters that they have done."""
    remember: Callable[[str], Awaitable[None]] | None = None
    """Told of each chapter as it is passed."""


class GuideScreen(GameScreen[bool]):
    """Ends with True if the learner wants a real game. Raises ContentError for a broken guide."""

    def __init__(self, game: Game, learner: Learner | None = None, *, paced: bool = True) -> None:
        self._learner = learner or Learner()
        self._chapters = chapters_of(game)
        self._passed = set(self._learner.passed)
        to_do = (at for at, it in enumerate(self._chapters) if it.name not in self._passed)
        self._chapter = next(to_do, 0)
        self._beats = self._chapters[self._chapter].beats
        self._at = 0
        self._revision = 0
        self._objection: Text = ()
        """The reply to the last wrong answer."""
        self._is_objection_new = False
        super().__init__(self._current(), paced)

    def on_mount(self) -> None:
        if self._passed and len(self._chapters) > 1:
            self.call_after_refresh(self._list_chapters)

    def show(self, snapshot: Snapshot, *, with_moments: bool = True) -> None:
        earlier = self.move_list
        super().show(snapshot, with_moments=with_moments)
        beat = self._beat
        if self.move_list and self.move_list is not earlier and beat.move:
            if beat.question:
                _point_away(self.move_list, beat.question.right)
            else:
                self.move_list.advise(beat.move, "here")
            self.draw()

    def caption(self) -> Line:
        count = len(self._chapters)
        return ln.words(f"Chapter {self._chapter + 1} of {count}" if count > 1 else "Guided game")

    def hints(self) -> list[KeyHint]:
        hints = [KeyHint("enter", self._onwards)] * (self.move_list is None)
        hints += [KeyHint("esc", "back")] * (self._at > 0 and self.move_list is None)
        hints += [KeyHint("c", "chapters", spare=True)] * (len(self._chapters) > 1)
        skip = [KeyHint("n", "skip", optional=True)] * (not self._is_last_chapter)
        return [*hints, LOOK, RULES, KeyHint("q", "leave"), *skip, LOG]

    def foresee(self, move_id: str) -> View | None:
        return self._beat.state.preview(move_id, LEARNER).view_for(LEARNER)

    async def play(self, move: Move) -> None:
        wanted, question = self._beat.move, self._beat.question
        if move.id == wanted:
            await self._go_on()
        elif question and move.id in question.right:
            earlier = [it.move for it in self._beats[: self._at] if it.question and it.move]
            chapter = self._chapters[self._chapter]
            try:
                self._beats = await asyncio.to_thread(chapter.after, [*earlier, move.id])
            except ContentError as error:
                self.refuse(f"The guide is broken: {error.diagnostics[0].message}")
            else:
                await self._go_on()
        elif question:
            self._objection = question.replies.get(move.id) or text_of("Not that one.")
            self._is_objection_new = True
            if self.move_list and (chooser := self.move_list.chooser).picked:
                chooser.cursor, chooser.picked = chooser.picked[-1], []
        elif self.move_list and wanted:
            self.move_list.advise(wanted, "here")
            self.remark = ln.words(
                " In a real game you could. For now, follow the arrow.", "accent"
            )

    def can_step_back(self) -> bool:
        return self._at > 0

    async def step_back(self) -> None:
        self._go_to(self._at - 1)

    async def own_key(self, key: str) -> bool:
        self._is_objection_new = False
        is_onwards = key in ("enter", "space", "right") and self.move_list is None
        is_at_end = self._at == len(self._beats) - 1
        if key == "q" or (is_onwards and is_at_end and self._is_last_chapter and key == "enter"):
            self.dismiss(key != "q")
        elif is_onwards and not is_at_end:
            await self._go_on()
        elif (is_onwards or key == "n") and not self._is_last_chapter:
            self._open(self._chapter + 1)
        elif self._at > 0 and (
            key in ("u", "backspace") or (key == "escape" and not self.move_list)
        ):
            self._go_to(self._at - 1)
        elif key == "c" and len(self._chapters) > 1:
            self._list_chapters()
        else:
            return False
        return True

    def without_moves(self, scene: Scene) -> Block:
        return reading(scene, self._page())[0]

    def log_and_covers(self, scene: Scene) -> tuple[list[Block], list[Block]]:
        if self.move_list:
            return asking(scene, self._page())
        _, log, covers = reading(scene, self._page())
        return log, covers

    @property
    def _beat(self) -> Beat:
        return self._beats[self._at]

    @property
    def _is_last_chapter(self) -> bool:
        return self._chapter == len(self._chapters) - 1

    @property
    def _onwards(self) -> str:
        if self._at < len(self._beats) - 1:
            return "go on"
        return _REAL_GAME if self._is_last_chapter else "next chapter"

    def _page(self) -> GuidePage:
        def styled(text: Text, ink: str = "white") -> Line:
            return ln.tinted(ln.styled(text, self.snapshot.labels), ink)

        def marked(mark: str, text: Text, ink: str) -> Line:
            return ln.words(mark, ink, bold=True) + styled(text, ink)

        before = self._beats[self._at - 1] if self._at else None
        # A move with nothing to say of its own keeps the words that led to it.
        told = (it.text for it in self._beats[self._at :: -1] if it.text and not it.question)
        text = self._beat.text or (() if before and before.question else next(told, ()))
        paragraphs, reply = [*map(styled, text)], None
        if self._objection:
            reply = marked("✗ ", self._objection, "orange") + ln.words(" Try again.", "orange")
        elif before and before.question and before.move:
            praise = before.question.replies[before.move] or text_of("Right.")
            paragraphs.insert(0, marked("✓ ", praise, "green"))
        has_chapters = len(self._chapters) > 1
        foot = ln.words("enter", "accent") + ln.words(f" {self._onwards}")
        return GuidePage(
            title=ln.words(self._chapters[self._chapter].name if has_chapters else "Guide"),
            step=ln.words(f"{self._at + 1} of {len(self._beats)}", "grey"),
            paragraphs=paragraphs,
            foot=() if self.move_list else pressing("enter", foot),
            objection=reply or (),
            is_objection_new=self._is_objection_new,
        )

    def _current(self) -> Snapshot:
        beat, name = self._beat, self._learner.name
        own, *rivals = default_labels(beat.state)
        labels = [name, *(own if it.casefold() == name.casefold() else it for it in rivals)]
        snapshot = snapshot_of(
            beat.state,
            labels,
            LEARNER,
            self._learner.preferences,
            self._revision,
            choosing=beat.yours,
        )
        return replace(snapshot, feed=snapshot.feed[beat.log_from :], review=beat.review)

    def _list_chapters(self) -> None:
        def go(key: str | None) -> None:
            if key == "play":
                self.dismiss(True)
            elif key:
                self._open(int(key))

        rows = [
            Row(
                str(at),
                f"{at + 1:2} {it.name}",
                ln.words("✓ done" * (it.name in self._passed), "green"),
            )
            for at, it in enumerate(self._chapters)
        ]
        play = Row("play", _REAL_GAME.capitalize(), about="Against easy bots.")
        dialog = Pick("Chapters", [*rows, GAP, play])
        dialog.menu.cursor = str(self._chapter)
        self.app.push_screen(dialog, go)

    def _open(self, chapter: int) -> None:
        self._chapter, self._beats, self._at = chapter, self._chapters[chapter].beats, 0
        self._go_to(0)

    async def _go_on(self) -> None:
        self._go_to(self._at + 1)
        name, remember = self._chapters[self._chapter].name, self._learner.remember
        if name not in self._passed and not any(it.yours for it in self._beats[self._at :]):
            self._passed.add(name)
            try:
                if remember:
                    await remember(name)
            except Refused as refused:
                self.refuse(refused)

    def _go_to(self, at: int) -> None:
        is_onwards, self._at, self._objection = at > self._at, at, ()
        self._revision += 1
        self.show(self._current(), with_moments=is_onwards)


def _point_away(moves: MoveList, right: Collection[str]) -> None:
    """The cursor must not start on an answer, or `enter` alone would give it."""
    chooser, decision = moves.chooser, moves.pointer.decision
    if chooser.several:
        wanted = {pick for move in decision.moves if move.id in right for pick in move.picks}
        rows = (row for row, it in enumerate(chooser.decision.candidates) if it.id not in wanted)
        chooser.cursor = next(rows, chooser.cursor)
    elif moves.pointer.enter_plays and chooser.move and chooser.move.id in right:
        listed = (*chooser.decision.moves, *decision.moves)
        moves.pointer.go_to(next((it.id for it in listed if it.id not in right), ""))
