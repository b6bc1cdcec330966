"""Works out a screen's expressions from one viewer's view, within a budget."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from backline_engine.errors import RuleError
from backline_engine.view import View
from backline_rules.ir.expressions import YOU, Local, Snippet, Variable
from backline_rules.ir.types import PLAYER, TEXT
from backline_rules.screen import model
from backline_rules.screen.inputs import holes_of, inputs_of
from backline_rules.text import COLORS, plain, text_of
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import DrawingBudget
from backline_ui.presenting.lines import seat_ink

# In steps, so that laying text out is paid for at about the rate of running rules.
EVALUATION_COST, PIECE_COST = 8, 2
UNSEEN = text_of("?")


class PanelScope(NamedTuple):
    you: int
    names: tuple[str, ...]
    values: tuple[Any, ...] = ()
    ink: str = ""
    """The colour of the nearest panel that has one."""
    has_unseen: bool = False
    """Whether one of `values` is a card that the viewer cannot see."""

    def inked(self, ink: str) -> PanelScope:
        return _scope((*self[:3], ink, self.has_unseen)) if ink else self


# A named tuple's own constructor is written in Python.
_scope = partial(tuple.__new__, PanelScope)


class SnippetEvaluator:
    def __init__(self, view: View, budget: DrawingBudget | None, *, notes_items: bool) -> None:
        """With `notes_items`, it keeps every item that something is found to be about."""
        self._notes_items = notes_items
        self.view = view
        self.budget = budget or DrawingBudget()
        self.spend = self.budget.spend
        self._met: dict[str, tuple[model.Subject, Any]] = {}

    def holds(self, condition: Snippet | None, scope: PanelScope) -> bool:
        return condition is None or bool(self.value(condition, scope))

    def value(self, snippet: Snippet, scope: PanelScope) -> Any:
        """None, or for a text "?", if it cannot be worked out without a secret."""
        view, budget, before = self.view, self.budget, self.view.effort
        budget.place = snippet.place
        self.spend(EVALUATION_COST)
        # Most colours and subjects are only a name, which needs no machine.
        if (body := snippet.body) is YOU:
            return scope.you
        if type(body) is Local and body in snippet.parameters:
            return scope.values[snippet.parameters.index(body)]
        try:
            try:
                return view.evaluate(snippet, scope.you, *scope.values, steps=budget.left)
            finally:
                self.spend(view.effort - before)
        except RuleError as error:
            # An unseen value is None, and the use of None is the one TypeError of checked rules.
            if not (isinstance(error.__cause__, TypeError) and self._reads_unseen(snippet, scope)):
                raise
        if holes := holes_of(snippet):
            return tuple(span for hole in holes for span in self.value(hole, scope) or ())
        return UNSEEN if snippet.type == TEXT else None

    def _reads_unseen(self, snippet: Snippet, scope: PanelScope) -> bool:
        named, own, _ = inputs_of(snippet)
        view = self.view
        held: list[Any] = [view.held(it) for it in named if isinstance(it, Variable) and it.secret]
        held += [view.held_by(it, scope.you) for it in own if it.secret]
        return scope.has_unseen or any(None in cards for slots in held for cards in slots)

    def each(self, loop: model.Loop, scope: PanelScope) -> list[PanelScope]:
        elements = self.value(loop.over, scope) or ()
        self.spend(PIECE_COST * len(elements))
        you, names, values, ink, has_unseen = scope
        if loop.is_you:
            return [PanelScope(seat, *scope[1:]) for seat in elements if seat is not None]
        hides = None in elements and self._reads_unseen(loop.over, scope)
        return [
            _scope((you, names, (*values, it), ink, has_unseen or (hides and it is None)))
            for it in elements
        ]

    def ink(self, color: Snippet | None, scope: PanelScope) -> str:
        value = None if color is None else self.value(color, scope)
        if color is None or value is None:
            return ""
        if color.type is PLAYER:
            return seat_ink(value)
        text = self.view.text(value, color.type)
        self.spend(len(text))
        for span in text:
            if span.seat is not None:
                return seat_ink(span.seat)
            if span.color:
                return span.color
        return plain(text) if plain(text) in COLORS else ""

    def about(self, subjects: Sequence[model.Subject], scope: PanelScope) -> tuple[str, ...]:
        about: tuple[str, ...] = ()
        for subject in subjects:
            value = self.value(subject.value, scope)
            ids = self._ids(value, subject.value)
            if subject.card and self._notes_items:
                items = value if isinstance(value, tuple) else (value,)
                known = (item for item in items if item is not None)
                self._met |= {it: (subject, item) for it, item in zip(ids, known, strict=True)}
            if other := subject.only_with:
                others = self._ids(self.value(other, scope), other)
                self.spend(len(ids) * len(others))
                ids = tuple(ln.both(first, second) for first in ids for second in others)
            about += ids
        return about

    def _ids(self, value: Any, snippet: Snippet) -> tuple[str, ...]:
        if value is None:
            return ()
        if (type_ := snippet.type) is PLAYER:
            return (ln.seat_tag(value),)
        if type_ is TEXT:
            return (ln.move_tag(plain(value)),) if plain(value) else ()
        self.spend(len(ids := self.view.touches(value, type_)))
        return ids
