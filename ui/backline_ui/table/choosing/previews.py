"""The previews of one decision's moves, each worked out when it is first shown."""

from collections.abc import Callable, Sequence
from functools import cached_property

from backline_engine.messages import Move
from backline_engine.protocol import Snapshot
from backline_engine.view import View
from backline_rules import limits
from backline_ui.board import lines as ln
from backline_ui.board.lines import Line
from backline_ui.board.memo import Memo
from backline_ui.board.painter import DRAWING_ERRORS, Budget
from backline_ui.board.preview import Facts, changes, facts
from backline_ui.table.scene import painter_for


class Previews:
    """`foresee` gives what the viewer may know of the position after a move."""

    def __init__(
        self, foresee: Callable[[str], View | None], snapshot: Snapshot, memo: Memo | None = None
    ) -> None:
        self._foresee = foresee
        self._snapshot = snapshot
        self._memo = memo
        self._templates = snapshot.game.screen.preview
        self._known: dict[str, Sequence[Line]] = {}
        self._spent = 0
        self._listable: bool | None = None

    def can_list(self, moves: Sequence[Move]) -> bool:
        """Whether the previews of all the decision's `moves` fit in one budget.

        If they do not, each is to be asked for only when the player turns to its move.
        """
        if self._listable is None:
            self._listable = False
            for move in moves:
                if self._spent > limits.GLIMPSE_STEPS:
                    return False
                self(move)
            self._listable = True
        return self._listable

    def __call__(self, move: Move) -> Sequence[Line]:
        if move.id not in self._known:
            try:
                self._known[move.id] = self._work_out(move)
            except DRAWING_ERRORS as error:
                self._known[move.id] = [ln.words(str(error), "red")]
        return self._known[move.id]

    @cached_property
    def _before(self) -> Facts:
        return self._facts(self._snapshot.sight) if self._snapshot.sight else {}

    def _facts(self, sight: View) -> Facts:
        budget = Budget(limits.GLIMPSE_STEPS)
        try:
            return facts(self._templates, painter_for(self._snapshot, sight, self._memo, budget))
        finally:
            self._spent += budget.steps - budget.left

    def _work_out(self, move: Move) -> Sequence[Line]:
        if not self._templates:
            return []
        after = self._foresee(move.id)
        # A move that cannot be foreseen may have run to the step limit.
        self._spent += limits.STEPS if after is None else after.effort
        return [] if after is None else changes(self._before, self._facts(after))
