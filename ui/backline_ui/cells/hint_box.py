"""A hint: the best few moves, in the log's place, with the cursor on one of them."""

from collections.abc import Sequence

from backline_engine.coaching import Suggestion
from backline_engine.messages import Move
from backline_ui.cells.boxes import BORDER_HEIGHT, Area, Block, boxed
from backline_ui.cells.feed_box import feed_box
from backline_ui.cells.fitting import clip, wrap
from backline_ui.cells.footer import pressing
from backline_ui.cells.move_list import MoveList
from backline_ui.cells.scene import Scene
from backline_ui.presenting import lines as ln
from backline_ui.presenting.coaching import move_words, percent
from backline_ui.presenting.lines import Line

SUGGESTION_KEY = "suggestion:"
"""With a number, what a click on a suggestion presses."""
_LEAST_LOG_HEIGHT = 5
_MOST_LINES_A_MOVE = 4
_GROWN_HEIGHT = 14
_LEAST_WIDTH = 30
_INDENT = 7


class HintBox:
    def __init__(
        self, moves: MoveList, suggestions: Sequence[Suggestion], measure: str, *, is_plan: bool
    ) -> None:
        """With `is_plan`, the one suggestion is what is left of a hint that is being followed."""
        self.moves = moves
        self.is_plan = is_plan
        self._suggestions = suggestions
        self._measure = measure
        self._go_to(0)

    def go_to_next(self) -> None:
        at = self._under_cursor
        self._go_to(0 if at is None else (at + 1) % len(self._suggestions))

    def click(self, number: int) -> Move | None:
        """One click goes to a move, and a second gives it to be played."""
        if number == self._under_cursor:
            return self.moves.chooser.move
        self._go_to(number)
        return None

    def rest_after(self, move_id: str) -> Suggestion | None:
        for it in self._suggestions:
            if it.move.id == move_id and it.then:
                return Suggestion(it.then[0], it.chance, it.then[1:])
        return None

    def draw(self, scene: Scene) -> tuple[list[Block], list[Block]]:
        """What is left of the log, and the hint. That may grow upwards, short of the moves."""
        area = _room_in(scene)
        bottom, moves = area.y + area.height, scene.moves_area
        is_under_moves = moves.y < area.y and moves.x < area.x + area.width
        is_under_moves &= area.x < moves.x + moves.width
        most = bottom - (moves.y + moves.height if is_under_moves else scene.body.y)
        most = max(area.height, min(most, _GROWN_HEIGHT))
        lines = self._lines(area.inner_width, most - BORDER_HEIGHT)
        height = len(lines) + BORDER_HEIGHT
        log = scene.log
        if area == scene.log_area and area.height - height >= _LEAST_LOG_HEIGHT:
            log = [feed_box(area._replace(height=area.height - height), scene.snapshot)]
        else:
            height = max(height, area.height)
        area = area._replace(y=max(bottom - height, scene.body.y), height=height)
        keys = {"h": "new hint" if self.is_plan else "next", "esc": "close"}
        if len(self._suggestions) == 1 and not self.is_plan:
            del keys["h"]
        foot = (pressing(k, ln.words(k, "accent") + ln.muted(f" {it}")) for k, it in keys.items())
        title = ln.words("The plan" if self.is_plan else "Hint")
        corner = ln.muted(self._measure)
        return log, [boxed(area, lines, title, corner, ln.join(foot, ln.spaces(2)), "green")]

    @property
    def _under_cursor(self) -> int | None:
        move = None if self.moves.pointer.refusal else self.moves.chooser.move
        ids = [it.move.id for it in self._suggestions]
        return ids.index(move.id) if move and move.id in ids else None

    def _go_to(self, number: int) -> None:
        self.moves.advise(self._suggestions[number].move.id, "hint")

    def _lines(self, room: int, height: int) -> list[Line]:
        """Each has a line. What is left goes first to the one that the cursor is on."""
        whole = [self._entry(number, room) for number in range(len(self._suggestions))]
        spare, entries = max(height - len(whole), 0), list(whole)
        for number in sorted(range(len(whole)), key=lambda it: it != self._under_cursor):
            entry = entries[number] = whole[number][: 1 + spare]
            spare -= len(entry) - 1
            if len(entry) < len(whole[number]):
                entry[-1] = clip(entry[-1] + ln.muted(" …"), room)
        return [
            pressing(f"{SUGGESTION_KEY}{number}", line)
            for number, entry in enumerate(entries)
            for line in entry
        ]

    def _entry(self, number: int, room: int) -> list[Line]:
        it, names = self._suggestions[number], self.moves.names
        # The player's own list has the words for the cards that are really there.
        decision = self.moves.pointer.decision
        real = next(move for move in decision.moves if move.id == it.move.id)
        label, is_here = ln.styled(decision.full_label(real), names), number == self._under_cursor
        head = ln.words("▶ " if is_here else "  ", "accent")
        head += ln.words(percent(it.chance).rjust(4) + " ", "green", bold=True)
        lines = _hanging(head, ln.emboldened(label) if is_here else label, room)
        for move in it.then:
            step = move_words(move, names)
            lines += _hanging(ln.muted("  then "), step if is_here else ln.dimmed(step), room)
        return lines


def _hanging(head: Line, words: Line, room: int) -> list[Line]:
    width = max(room - _INDENT, 2)
    first, *rest = wrap(clip(words, _MOST_LINES_A_MOVE * width), width, hang=0)
    return [head + first, *(ln.spaces(_INDENT) + line for line in rest)]


def _room_in(scene: Scene) -> Area:
    """The log's area or, on a page without one, the foot of the half that the moves are not in."""
    body, moves = scene.body, scene.moves_area
    if scene.log_area and scene.log_area.width >= _LEAST_WIDTH:
        return scene.log_area
    half = body.width // 2
    x = body.x + body.width - half if moves.x + moves.width // 2 <= body.x + half else body.x
    return Area(x, body.y + body.height, half, 0)
