"""What a move would change, in the words of a screen's `preview` list."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial

from backline_engine.messages import Move
from backline_engine.protocol import Snapshot
from backline_engine.view import View
from backline_rules import limits
from backline_rules.screen.model import LinesBody, Panel, Template
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import DRAWING_ERRORS, DrawingBudget, DrawingMemo
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import Renderer
from backline_ui.presenting.panel_evaluator import PanelEvaluator, evaluator_for, whose_view

Facts = dict[Hashable, Line]


class Previews:
    """Works each out when it is first shown. `foresee` gives the view after a move."""

    def __init__(
        self,
        foresee: Callable[[str], View | None],
        snapshot: Snapshot,
        renderer: Renderer,
        memo: DrawingMemo | None = None,
    ) -> None:
        self._foresee = foresee
        self._snapshot = snapshot
        self._evaluator_for = partial(evaluator_for, snapshot, renderer=renderer)
        self._memo = memo
        self._templates = snapshot.game.screen.preview
        self._known: dict[str, Sequence[Line]] = {}
        self._before: dict[Template, Facts] = {}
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
    def _now(self) -> PanelEvaluator | None:
        if (view := self._snapshot.view) is None:
            return None
        budget = DrawingBudget(limits.GLIMPSE_STEPS)
        return self._evaluator_for(view, memo=self._memo, budget=budget)

    def _facts(self, template: Template, evaluator: PanelEvaluator) -> Facts:
        before = evaluator.budget.left
        try:
            return _facts_of(template, evaluator)
        finally:
            self._spent += before - evaluator.budget.left

    def _changes(self, view: View) -> Iterator[Line]:
        """A move touches few variables, so most templates need not be worked out at all."""
        now = self._now
        you = whose_view(self._snapshot)
        touched = now.view.differs_in(view, self._templates, you) if now else self._templates
        if not touched:
            return
        # What may never happen is not worth remembering.
        then = self._evaluator_for(view, budget=DrawingBudget(limits.GLIMPSE_STEPS))
        for it in touched:
            if now and it not in self._before:
                self._before[it] = self._facts(it, now)
            yield from changes(self._before.get(it, {}), self._facts(it, then))

    def _work_out(self, move: Move) -> Sequence[Line]:
        if not self._templates:
            return []
        after = self._foresee(move.id)
        # A move that cannot be foreseen may have run to the step limit.
        self._spent += limits.STEPS if after is None else after.effort
        if after is None:
            return []
        sequel = ln.dimmed(ln.styled(after.sequel, self._snapshot.labels))
        return [*self._changes(after)] or [sequel] * bool(sequel)


def _facts_of(template: Template, evaluator: PanelEvaluator) -> Facts:
    """What it says now. A text panel on its own gives a fact for each of its lines."""
    match template.pieces:
        case (Panel(body=LinesBody(lines=lines, is_card=False)) as panel,):
            return {
                (scope.you, scope.values, place): evaluator.line(line, scope)
                for scope in evaluator.instances(panel, evaluator.top)
                for place, line in enumerate(lines)
            }
    return {(): evaluator.line(template, evaluator.top)}


def changes(before: Facts, after: Facts) -> list[Line]:
    """Such as `Image 1 → 2` for a fact that differs. A new fact stands alone."""
    return [
        _change(before.get(key, ()), new)
        for key, new in after.items()
        if new and new != before.get(key) and ln.text(new) != ln.text(before.get(key, ()))
    ]


def _change(old: Line, new: Line) -> Line:
    if not old:
        return new
    old_words, new_words = ln.text(old).split(" "), ln.text(new).split(" ")
    shared = 0
    for old_word, new_word in zip(old_words[:-1], new_words[:-1], strict=False):
        if old_word != new_word:
            break
        shared += len(old_word) + 1
    rest: list[ln.Run] = []
    for run in new:
        rest += [run._replace(text=run.text[max(shared, 0) :])] * (shared < len(run.text))
        shared -= len(run.text)
    return (*old, *ln.words(" → ", "grey"), *rest)
