"""The box that holds the viewer's moves, and says why others are not on offer."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice

from rich.cells import cell_len

from backline_engine.messages import Decision, Move
from backline_engine.protocol import Snapshot
from backline_rules.text import Text, plain
from backline_ui.cells.boxes import Area, Block, boxed
from backline_ui.cells.fitting import clip, skip_cells, width_of, wrap
from backline_ui.cells.footer import pressing
from backline_ui.cells.refusals import as_many_as_fit, refusals_in_brief
from backline_ui.cells.scene import Scene
from backline_ui.cells.thing_marks import ThingMarks
from backline_ui.presenting import lines as ln
from backline_ui.presenting.chooser import Chooser
from backline_ui.presenting.describe import own_answer
from backline_ui.presenting.lines import Line
from backline_ui.presenting.pointer import Pointer
from backline_ui.presenting.several_pointer import SeveralPointer
from backline_ui.presenting.thing_pointer import ThingPointer

NUMBER_KEYS = 9
ROW_TAG = "row:"
_TITLE = ln.words("Your move")
_MOST_EXPLANATION_LINES = 4
_MORE = ln.words(" …")
_LABEL_INDENT, _PREVIEW_INDENT = 4, 6

Preview = Callable[[Move], Sequence[Line]]


class MoveList:
    """Draws one decision, and remembers how far it has scrolled."""

    def __init__(
        self,
        decision: Decision,
        names: Sequence[str],
        preview: Preview,
        can_list_previews: Callable[[Sequence[Move]], bool] = bool,
        explain: Callable[[str], Line] = lambda _: (),
    ) -> None:
        """`explain` says what the item with a tag is."""
        self.pointer = Pointer(decision)
        self.things: ThingPointer | None = None
        """The same pointer, while it is among things that are not a board's."""
        self._marks: ThingMarks | None = None
        self._explain = explain
        self.names = names
        self._preview = preview
        self._can_list_previews = can_list_previews
        self._is_placed = False
        self._drawn_for: object = None
        self._blocks: dict[object, tuple[Block, int]] = {}
        self._rows: dict[object, Line] = {}
        self._boxes: dict[object, list[Block]] = {}
        self._top = 0
        self._so_far: Line = ()
        self._answered: Sequence[int] = ()
        self._asked = 0
        self._advised: tuple[str, Line] | None = None
        self._has_reasons = any(it.reason for it in decision.refusals)
        self._refusals = lru_cache(maxsize=1)(
            lambda names, room: refusals_in_brief(decision, names, room)
        )

    @property
    def chooser(self) -> Chooser:
        return self.pointer.chooser

    @property
    def touches(self) -> frozenset[str]:
        """What the move under the cursor names, even if it is refused."""
        refusal = self.pointer.refusal
        return frozenset(refusal.touches) if refusal else self.chooser.touches

    def point_among(self, scene: Scene, near: str) -> None:
        """For each new scene. The choice so far is kept, unless a board has other places."""
        old, decision = self.pointer, self.pointer.decision
        self._boxes.clear()
        if old.has_places and old.relocate(scene.stops):
            return
        if self.things and self.things.things == scene.things:
            return
        new, self.things = Pointer(decision) if self._is_placed else old, None
        if scene.stops and decision.candidates:
            new = SeveralPointer(new.chooser, scene.stops, old.at or near)
        elif scene.stops:
            new = Pointer(decision, scene.stops, old.at or near)
        if not new.has_places and (things := ThingPointer(decision, scene.things)).has_things:
            new = self.things = things
        if self._is_placed and (old.chooser.picked or not new.has_places):
            new.chooser.carry_on_from(old.chooser)
        self.pointer, self._is_placed = new, True
        self._marks = ThingMarks(self.things) if self.things else None

    def boxes(self, scene: Scene, touches: Callable[[], frozenset[str]]) -> list[Block]:
        """The game's own boxes, with the cursor on them and whatever else `touches` names lit."""
        if not (self.things and self._marks):
            return scene.board(touches(), self.pointer.marks() if self.pointer.has_places else None)
        here = self.things.here
        key = here.number, *self.chooser.picked
        # A board may have been scrolled.
        if key not in self._boxes or scene.stops:
            # Copies elsewhere would look like more cursors.
            lit = frozenset() if here.refusal or self.chooser.several else touches() - {here.tag}
            self._boxes[key] = self._marks.drawn_on(scene.board(lit))
        return self._boxes[key]

    def advise(self, move_id: str, word: str) -> None:
        """Goes to a move, and marks it with `word`."""
        if self.pointer.go_to(move_id):
            self._advised = move_id, ln.words(f" ← {word}", "green", bold=True)

    def follow_answers(self, snapshot: Snapshot) -> None:
        """While several decide at once: the viewer's moves so far, and who has answered."""
        self._so_far, self._answered = own_answer(snapshot), snapshot.answered
        self._asked = len(snapshot.answered + snapshot.deciding)

    def draw(self, area: Area) -> Block:
        """What is drawn is kept for as long as only the cursor moves."""
        chooser, pointer = self.chooser, self.pointer
        settled = area, chooser, tuple(chooser.picked), pointer.is_on_board, self.names
        news = self._advised, self._so_far, self._answered, self._asked
        if (settled, news) != self._drawn_for:
            self._drawn_for, self._blocks, self._rows = (settled, news), {}, {}
            self._boxes.clear()
        key = chooser.cursor, self._top, pointer.refusal and pointer.refusal.id
        if key not in self._blocks:
            self._blocks[key] = self._draw(area), self._top
        block, self._top = self._blocks[key]
        return block

    def _draw(self, area: Area) -> Block:
        room, height = area.inner_width, area.inner_height
        prompt = ln.styled(self.chooser.decision.prompt, self.names)
        in_corner = width_of(prompt) <= area.width - width_of(_TITLE) - 9
        lines = [] if in_corner else wrap(ln.tinted(prompt, "accent"), room, hang=0)[:2]
        if self._so_far:
            lines.insert(0, clip(ln.words("So far: ", "grey") + self._so_far, room))
        height -= len(lines)
        corner = prompt if in_corner else ()
        if refusal := self.pointer.refusal:
            reason = ln.words("✗ ", "red") + ln.styled(refusal.reason, self.names)
            for line in (ln.dimmed(ln.styled(refusal.label, self.names)), reason):
                lines += wrap(clip(line, room * height), room)
            lines += self._explanation(refusal.touches, refusal.label, room)
            return boxed(area, lines, _TITLE, corner, ink="accent")
        # On a board, each reason is given at its place.
        has_reasons = self._has_reasons and not self.pointer.is_on_board
        under: list[Line] = []
        foot: list[Line] = []
        explanation = self._explanation(*self._highlighted(), room)
        if (listed := self._with_every_preview(room, height - has_reasons)) is None:
            below = 3 if height >= 12 else 2 if height >= 6 else 1
            if self.chooser.rows < height:
                below = min(below, height - self.chooser.rows)
            elif self.things:
                # The moves are on the screen too, so what this one does matters more than the rest.
                below = min(height // 2, below + _MOST_EXPLANATION_LINES)
            if listed := self._in_full(room, height - below) or self._opened(room, height - 1):
                under = self._about_highlighted((), room, height - len(listed))
            else:
                below = max(below, height - self.chooser.rows)
                under = self._about_highlighted(self._cut_off(room), room, below)
                taken = min(len(under) + len(explanation), below)
                listed = self._scrolled(room, height - taken, foot)
        free = min(height - len(listed) - len(under), _MOST_EXPLANATION_LINES)
        if len(explanation) > free > 0:
            explanation = [*explanation[: free - 1], clip(explanation[free - 1] + _MORE, room)]
        under += explanation * (free > 0)
        height -= len(under)
        spare = height - len(listed) if len(listed) >= self.chooser.rows else 0
        entries = self._refusals(tuple(self.names), room) if has_reasons and spare > 0 else []
        shown, why_not = as_many_as_fit(entries, spare)
        if has_reasons and not 0 < shown == len(entries):
            foot.append(pressing("w", ln.words("w", "accent") + ln.words(" why not", "grey")))
        if self._answered:
            foot.insert(0, self._who_answered(room - 2 - sum(width_of(it) + 2 for it in foot)))
        lines += listed + why_not
        lines += [()] * (area.inner_height - len(lines) - len(under)) + under
        return boxed(area, lines, _TITLE, corner, ln.join(foot, ln.spaces(2)), "accent")

    def _highlighted(self) -> tuple[Sequence[str], Text]:
        """What the row under the cursor names, and its words."""
        chooser, decision = self.chooser, self.chooser.decision
        if not chooser.several:
            move = decision.moves[chooser.cursor]
            return move.touches, move.label
        return chooser.touched_by(chooser.cursor), ()

    def _explanation(self, tags: Sequence[str], label: Text, room: int) -> list[Line]:
        """Of the one item that is named, if that adds to `label`. A board has no room for it."""
        words = self._explain(tags[0]) if len(tags) == 1 and not self.pointer.has_places else ()
        is_news = words and words[-1].text.split(". ")[0].rstrip(".") not in plain(label)
        return _wrapped_words(words, room) if is_news else []

    def _who_answered(self, room: int) -> Line:
        """For the border, so that the list keeps still as the answers come in."""
        names = ln.words("✓ ", "green") + ln.seat_names(self._answered, self.names)
        count = ln.words(f"✓ {len(self._answered)} of {self._asked}", "green")
        return names if width_of(names) <= room else count

    def _with_every_preview(self, room: int, height: int) -> list[Line] | None:
        """Each move over what it would change, if there is room for that."""
        if self.chooser.several or 2 * self.chooser.rows > height:
            return None
        if not self._can_list_previews(self.chooser.decision.moves):
            return None
        lines: list[Line] = []
        for row, move in enumerate(self.chooser.decision.moves):
            lines += self._wrapped_row(row, room)
            lines += _under_row(tuple(self._preview(move)), row, room)
            if len(lines) > height:
                return None
        return lines

    def _wrapped_row(self, row: int, room: int) -> Sequence[Line]:
        return _wrapped(self._row(row), row, room)

    def _in_full(self, room: int, height: int) -> list[Line]:
        """Every row, wrapped, if there is room for that."""
        rows = range(self.chooser.rows if self.chooser.rows < height else 0)
        whole = [*islice((it for row in rows for it in self._wrapped_row(row, room)), height + 1)]
        return whole if len(whole) <= height else []

    def _opened(self, room: int, height: int) -> list[Line]:
        """Every row on one line, but for the highlighted one, if it needs more and they fit."""
        cursor, rows = self.chooser.cursor, self.chooser.rows
        if rows >= height:
            return []
        whole = self._wrapped_row(cursor, room)
        if not 1 < len(whole) <= height - rows + 1:
            return []
        cut = [_as_row(self._row(row, room), row) for row in range(rows)]
        return [*cut[:cursor], *whole, *cut[cursor + 1 :]]

    def _scrolled(self, room: int, height: int, foot: list[Line]) -> list[Line]:
        """The rows in view."""
        cursor, rows = self.chooser.cursor, self.chooser.rows
        shown = max(min(rows, height), 1)
        if not self._top <= cursor < self._top + shown:
            # A page at a time, as scrolling by a row would resend the list at every key.
            self._top = cursor if cursor > self._top else cursor - shown + 1
        self._top = max(min(self._top, rows - shown), 0)
        above, under = self._top, rows - self._top - shown
        if counts := [f"↑ {above}"] * bool(above) + [f"↓ {under}"] * bool(under):
            foot.append(ln.words("  ".join(counts) + " more", "accent"))
        return [_as_row(self._row(row, room), row) for row in range(above, above + shown)]

    def _cut_off(self, room: int) -> Line:
        """The words of the highlighted row that one line cannot hold."""
        row, mark = self._row(self.chooser.cursor), width_of(self._mark(self.chooser.cursor))
        if width_of(row) <= room:
            return ()
        label = clip(row, width_of(row) - mark, "")
        whole_words, _, _ = ln.text(clip(label, room - mark, "")).rpartition(" ")
        return skip_cells(label, cell_len(whole_words))

    def _about_highlighted(self, cut_off: Line, room: int, height: int) -> list[Line]:
        chooser = self.chooser
        changes = self._preview(chooser.move) if chooser.move else ()
        # What the list had to cut off matters more than the preview.
        rest = wrap(ln.words("…") + cut_off, room, hang=0) if cut_off else []
        lines = [*rest, *_packed(changes, room)]
        if len(lines) > height > 0:
            lines = [*rest, *_packed(changes, room - width_of(_MORE))]
            lines[height - 1] = clip(lines[height - 1] + _MORE, room)
        return lines[:height]

    def _row(self, row: int, room: int | None = None) -> Line:
        if (key := (row, room, row == self.chooser.cursor)) not in self._rows:
            self._rows[key] = self._worded_row(row, room)
        return self._rows[key]

    def _worded_row(self, row: int, room: int | None) -> Line:
        chooser, decision = self.chooser, self.chooser.decision
        has_key = row < NUMBER_KEYS and not chooser.numbers and self.pointer.digits_play
        key = self.things.rows[row].key if self.things else str(row + 1) * has_key
        number = ln.words(key.ljust(2), "grey")
        if not chooser.several:
            line = number + ln.styled(decision.moves[row].label[:room], self.names)
        elif row < len(decision.candidates):
            box = ln.words("[✓] ", "accent") if row in chooser.picked else ln.words("[ ] ")
            line = number + box + ln.styled(decision.candidates[row].label[:room], self.names)
            if row not in chooser.picked and not chooser.can_add(row):
                line = ln.dimmed(line)
        else:
            line = ln.spaces(2) + self._confirmation()
        if row == chooser.cursor:
            line = ln.words("▶ ", "accent") + ln.emboldened(ln.tinted(line, "white"))
        else:
            line = ln.spaces(2) + line
        mark = self._mark(row)
        return (line if room is None else clip(line, room - width_of(mark))) + mark

    def _mark(self, row: int) -> Line:
        if self._advised is None:
            return ()
        (move_id, mark), chooser = self._advised, self.chooser
        if chooser.several:
            return mark if row == chooser.rows - 1 else ()
        return mark if chooser.decision.moves[row].id == move_id else ()

    def _confirmation(self) -> Line:
        fewest, most = self.chooser.pick_counts
        allowed = str(most) if fewest == most else f"{fewest} to {most}"
        picked = len(self.chooser.picked)
        if self.chooser.move is None:
            return ln.words(f"Pick {allowed} ({picked} so far)", "grey")
        return ln.words(f"Confirm {picked or 'none'}") + ln.words(f" (pick {allowed})", "grey")


@lru_cache(maxsize=256)
def _wrapped_words(words: Line, room: int) -> list[Line]:
    return wrap(clip(words, room * (_MOST_EXPLANATION_LINES + 1)), room, hang=0)


# Each key draws the whole list again, though only two rows of it differ.
@lru_cache(maxsize=2048)
def _wrapped(line: Line, row: int, room: int) -> Sequence[Line]:
    indent = len(ln.text(line)) - len(ln.text(line).lstrip(" "))
    return [_as_row(part, row) for part in wrap(line, room, _LABEL_INDENT - indent)]


@lru_cache(maxsize=1024)
def _under_row(changes: tuple[Line, ...], row: int, room: int) -> Sequence[Line]:
    indent = ln.spaces(_PREVIEW_INDENT)
    return [_as_row(indent + it, row) for it in _packed(changes, room - _PREVIEW_INDENT)]


def _as_row(line: Line, row: int) -> Line:
    return ln.tagged(line, (f"{ROW_TAG}{row}",))


def _packed(changes: Sequence[Line], room: int) -> list[Line]:
    """Changes side by side, never broken across lines."""
    lines: list[Line] = []
    for change in changes:
        if lines and width_of(lines[-1]) + 3 + width_of(change) <= room:
            lines[-1] += ln.spaces(3) + change
        else:
            lines.append(change)
    return [ln.tinted(line, "cyan") for line in lines]
