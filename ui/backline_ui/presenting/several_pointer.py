"""A choice of several things, made by pointing at them on a board."""

from collections.abc import Mapping, Sequence

from backline_engine.messages import Decision, Move
from backline_ui.presenting.chooser import Chooser
from backline_ui.presenting.pointer import Mark, Pointer, Stop


class SeveralPointer(Pointer):
    """The cursor on the board is also that of `chooser`, which keeps the picks."""

    def __init__(self, chooser: Chooser, stops: Sequence[Stop], near: str = "") -> None:
        self._picking, asked = chooser, chooser.decision
        rows = range(len(asked.candidates))
        singly = (Move(str(row), (), tuple(chooser.touched_by(row))) for row in rows)
        singly = (it for it in singly if it.touches)
        cursor = chooser.cursor
        super().__init__(Decision(asked.seat, asked.prompt, tuple(singly)), stops, near)
        self.decision, self.chooser = asked, chooser
        self._stop_of = {int(move.id): path[0] for path, move in self._paths if path}
        # Things that share a place, or have none, can be told apart only in the list.
        self.is_on_board = self.has_places = 0 < len(self._onward) == len(self._paths)
        if not self.has_places:
            chooser.cursor = cursor

    @property
    def digits_play(self) -> bool:
        return not self.is_on_board

    @property
    def enter_plays(self) -> bool:
        return not self.chooser.enter_picks

    def marks(self) -> Mapping[str, Mark]:
        chooser, stop_of = self.chooser, self._stop_of
        marks = {
            tag: self._targets[tag]
            for row, tag in stop_of.items()
            if tag in self._targets and chooser.can_add(row)
        }
        marks |= self._marked([stop_of[row] for row in chooser.picked], "picked")
        if chooser.cursor in stop_of:
            marks |= self._marked([stop_of[chooser.cursor]], "cursor")
        return marks

    def pick(self) -> Move | None:
        if self.enter_plays:
            return self.chooser.move
        self.chooser.toggle()
        return None

    def click(self, tags: Sequence[str]) -> Move | None:
        if (tag := next(self._owner[it] for it in tags if it in self._owner)) in self._onward:
            self.is_on_board = True
            self._go(tag)
            self.chooser.toggle()
        return None

    def back(self) -> None:
        """Drops the last pick. With none, changes between the board and the list's `Confirm`."""
        if not self.is_on_board:
            self.is_on_board = True
            self._go(self._stop_of.get(self.chooser.cursor, self.at))
        elif self.chooser.picked:
            self._go(self._stop_of[self.chooser.picked.pop()])
        else:
            self.is_on_board, self.chooser.cursor = False, self.chooser.rows - 1

    def switch(self) -> None:
        """Its key picks or drops here, as it does in any choice of several."""
        self.chooser.toggle()

    def go_to(self, move_id: str) -> bool:
        is_found = self.chooser.go_to(move_id)
        self.is_on_board &= not is_found
        return is_found

    def _go(self, tag: str) -> None:
        self.at, self._aim = tag, self._points[tag]
        self._picking.cursor = int(self._onward[tag][0].id)
