"""Evaluates a screen's panels to data, from what one viewer may see."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial, wraps
from typing import Any, TypeVar, assert_never, cast

from backline_engine.messages import LogLine
from backline_engine.protocol import Snapshot
from backline_engine.view import View
from backline_rules.ir.expressions import Snippet
from backline_rules.screen import model
from backline_rules.text import Text
from backline_ui.presenting import lines as ln
from backline_ui.presenting import panel_data
from backline_ui.presenting.board_evaluator import evaluate_board
from backline_ui.presenting.drawing_memo import DrawingBudget, DrawingMemo
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import (
    BodyData,
    CellData,
    FormsData,
    InlineData,
    PanelData,
    Renderer,
)
from backline_ui.presenting.snippet_evaluator import (
    EVALUATION_COST,
    PIECE_COST,
    UNSEEN,
    PanelScope,
    SnippetEvaluator,
)

_GAP = ln.spaces(2)
BOT_MARK = " (bot)"
_LONGEST_METER = 40
_TALLEST_PICTURE = 8


_Draw = TypeVar("_Draw", bound=Callable[..., Any])


def _following(old: PanelData, new: PanelData) -> PanelData:
    """A panel that comes out the same keeps its identity, and a body that does keeps its layout."""
    if type(new.body) is not type(old.body) or (new.body, new.about) != (old.body, old.about):
        return new
    if (new.title, new.corner, new.ink) == (old.title, old.corner, old.ink):
        return old
    return PanelData(new.title, new.corner, old.body, new.ink, old.about, old.drawn)


def _remembered(draw: _Draw) -> _Draw:
    """For a method that is given a part of a screen and a scope. Its result must not be changed."""

    @wraps(draw)
    def drawn(evaluator: PanelEvaluator, part: object, scope: PanelScope) -> Any:
        if (memo := evaluator.memo) is None:
            return draw(evaluator, part, scope)
        drawn_from, uses_you = evaluator.view.read_by(part, scope.you)
        key = draw, part, scope if uses_you else scope[1:]
        known, budget = memo.get(key), evaluator.budget
        # What does not fit the budget is drawn afresh, to find the line at which it runs out.
        if known and known[0] == drawn_from and known[2] <= budget.left:
            budget.left -= known[2]
            return known[1]
        before = budget.left
        result = draw(evaluator, part, scope)
        if known and type(result) is PanelData:
            result = _following(known[1], result)
        memo.keep(key, drawn_from, result, before - budget.left)
        return result

    return cast(_Draw, drawn)


class PanelEvaluator(SnippetEvaluator):
    """For one position. `names` are the seats' labels. A memo serves only one renderer."""

    def __init__(
        self,
        view: View,
        names: Sequence[str],
        you: int,
        renderer: Renderer,
        memo: DrawingMemo | None = None,
        budget: DrawingBudget | None = None,
    ) -> None:
        super().__init__(view, budget, notes_items=memo is None)
        self.memo = memo
        self.renderer = renderer
        self.top = PanelScope(you, tuple(names))

    def page(self, screen: model.Screen) -> model.Page:
        return next(it for it in screen.pages if not it.when or self._is_due(it.when, self.top))

    @_remembered
    def _is_due(self, condition: Snippet, scope: PanelScope) -> bool:
        return self.holds(condition, scope)

    def instances(self, panel: model.Panel, scope: PanelScope) -> list[PanelScope]:
        """One scope for each time that `panel` appears."""
        self.spend(EVALUATION_COST)
        scopes = self.each(panel.repeat, scope) if panel.repeat else [scope]
        if not (panel.when or panel.color):
            return scopes
        return [it.inked(self.ink(panel.color, it)) for it in scopes if self.holds(panel.when, it)]

    def title(self, panel: model.Panel, scope: PanelScope) -> Line:
        return ln.tagged(self.line(panel.title, scope), self.about(panel.about, scope))

    @_remembered
    def line(self, template: model.Template, scope: PanelScope) -> Line:
        """A template on one line. The panels in it take their compact form."""
        return self._line(template, scope)

    def _line(self, template: model.Template, scope: PanelScope) -> Line:
        """The same, without the memo."""
        self.spend(PIECE_COST * len(template.pieces))
        if len(template.pieces) == 1 and isinstance(only := template.pieces[0], Snippet):
            return self._styled(only, scope)
        line: list[ln.Run] = []
        for piece in template.pieces:
            if isinstance(piece, model.Mark):
                line += (ln.SPRING,)
            elif isinstance(piece, model.Panel):
                parts = (self._compact(piece, inner) for inner in self.instances(piece, scope))
                line += ln.join(parts, _GAP)
            else:
                line += self._styled(piece, scope)
        return tuple(line)

    @_remembered
    def panel(self, panel: model.Panel, scope: PanelScope) -> PanelData:
        """One appearance of `panel`."""
        about = self.about(panel.about, scope) if panel.about else ()
        title = ln.tagged(self.line(panel.title, scope), about) if panel.title.pieces else ()
        corner = self.line(panel.corner, scope) if panel.corner.pieces else ()
        return PanelData(title, corner, self._body(panel.body, scope), scope.ink, about)

    def cards(self) -> Iterator[list[Line]]:
        """The name, text and note of every item met so far, for an evaluator that has no memo."""
        for subject, item in self._met.values():
            yield [self._styled(part, self.top._replace(values=(item,))) for part in subject.card]

    def _styled(self, snippet: Snippet, scope: PanelScope) -> Line:
        line, cost = _priced(self.value(snippet, scope), scope.names)
        self.spend(cost)
        return line

    def _paid_for(self, line: Line) -> Line:
        self.spend(_price(line))
        return line

    def _pay_for_padding(self, lines: Sequence[Line]) -> None:
        """For lines that will each be made as wide as the widest."""
        self.spend(max(map(len, map(ln.text, lines)), default=0) * len(lines))

    def _body(self, body: model.Body, scope: PanelScope) -> BodyData:
        match body:
            case model.LinesBody():
                return panel_data.LinesData(self._lines(body.lines, scope), body.wrap, body.is_card)
            case model.MeterBody() | model.TrackBody() | model.SlotsBody():
                return self._inline(body, scope)
            case model.TableBody():
                heads = [ln.tinted(self.line(head, scope), "grey") for head in body.heads]
                rows = [cell.texts for cell in self._cells(body.cells, scope)]
                if body.sideways:
                    heads, rows = [], [*zip(*([heads] if heads else []), *rows, strict=True)]
                return panel_data.TableData(heads, rows)
            case model.GridBody():
                heads = [self.line(head, scope) for head in body.heads]
                squares = self._cells(body.cells, scope)
                self._pay_for_padding([*heads, *(square.texts[0] for square in squares)])
                return panel_data.GridData(heads, squares, body.columns)
            case model.DiceBody():
                apart: list[CellData] = []
                loose: list[CellData] = []
                first = (body.first_apart and self.value(body.first_apart, scope)) or 0
                for number, die in enumerate(self.each(body.cells.each, scope)):
                    is_apart = self.holds(body.apart, die) if body.apart else number < first
                    cell = self._cell(body.cells, die)
                    (apart if is_apart else loose).append(_moveless(cell) if is_apart else cell)
                self._pay_for_padding([line for die in apart + loose for line in die.texts])
                return panel_data.DiceData(apart, loose)
            case model.HandBody():
                return panel_data.HandData(self._cells(body.cells, scope))
            case model.BoardBody():
                # Remembering each of hundreds of places would push all else out of the memo.
                return evaluate_board(self, self._line, body, scope)
            case _:
                assert_never(body)

    def _inline(
        self, body: model.MeterBody | model.TrackBody | model.SlotsBody, scope: PanelScope
    ) -> InlineData:
        match body:
            case model.MeterBody():
                value, most = self.value(body.value, scope), self.value(body.most, scope)
                full = ln.tinted(self.line(body.full, scope), scope.ink)
                marks = _meter(value or 0, most or 0, full, self.line(body.empty, scope))
                return panel_data.MeterData(self._paid_for(marks))
            case model.TrackBody():
                at = None if body.at is None else self.value(body.at, scope)
                spaces = [
                    ln.emboldened(self.line(body.marker, inner))
                    if number == at
                    else self._cell(body.cells, inner).texts[0]
                    for number, inner in enumerate(self.each(body.cells.each, scope), 1)
                ]
                self.spend(len(body.link) * len(spaces))
                return panel_data.TrackData(spaces, at, body.link, scope.ink)
            case model.SlotsBody():
                if room := body.width or body.widest:
                    scope = scope._replace(names=self.renderer.short_names(scope.names, room))
                slots = self._cells(body.cells, scope)
                self.spend(body.width * len(slots))
                return panel_data.SlotsData(slots, body.width, body.widest)
            case _:
                assert_never(body)

    @_remembered
    def _compact(self, panel: model.Panel, scope: PanelScope) -> Line:
        match body := panel.body:
            case model.LinesBody():
                parts = [self.line(template, scope) for template in (panel.title, *body.lines)]
                line = ln.tinted(ln.join(parts, _GAP), scope.ink if panel.color else "")
            case model.MeterBody() | model.TrackBody() | model.SlotsBody():
                line = self.renderer.inline(self._inline(body, scope))
            case _:
                cells = self._cells(body.cells, scope)
                line = ln.join((ln.join(cell.texts, ln.spaces(1)) for cell in cells), _GAP)
        return ln.tagged(self._paid_for(line), self.about(panel.about, scope))

    def _lines(
        self, texts: Sequence[model.Template], scope: PanelScope
    ) -> list[Line | PanelData | FormsData]:
        lines: list[Line | PanelData | FormsData] = []
        for template in texts:
            if template.shorter:
                lines.append(self._forms(template, scope))
            else:
                lines += self._lines_of(template, scope)
        return lines

    @_remembered
    def _forms(self, template: model.Template, scope: PanelScope) -> FormsData:
        shorter = (partial(self._lines_of, it, scope) for it in template.shorter)
        return FormsData([self._lines_of(template, scope)], [*shorter])

    def _lines_of(self, template: model.Template, scope: PanelScope) -> Sequence[Line | PanelData]:
        self.spend(PIECE_COST)
        if not (pieces := template.pieces):
            return [()]
        if len(pieces) == 1 and isinstance(pieces[0], model.Panel):
            return self.copies(pieces[0], scope)
        line = self.line(template, scope)
        return [self._paid_for(line)] if line else []

    @_remembered
    def copies(self, panel: model.Panel, scope: PanelScope) -> list[PanelData]:
        return [self.panel(panel, inner) for inner in self.instances(panel, scope)]

    def _cells(self, cells: model.Cells, scope: PanelScope) -> list[CellData]:
        return [self._cell(cells, inner) for inner in self.each(cells.each, scope)]

    @_remembered
    def _cell(self, cells: model.Cells, scope: PanelScope) -> CellData:
        self.spend(len(cells.texts))
        ink = self.ink(cells.color, scope) if cells.color else ""
        about = self.about(cells.about, scope) if cells.about else ()
        scope = scope.inked(ink) if ink else scope
        if len(cells.texts) == 1:
            # It changes whenever the cell does, so remembering both would gain nothing.
            drawn = [self._line(cells.texts[0], scope)]
        else:
            drawn = [self.line(template, scope) for template in cells.texts]
        if scope.has_unseen and not any(drawn):
            drawn[0] = ln.styled(UNSEEN, ())
        cell = _cell_of(tuple(drawn), ink, about)
        if cells.picture is None:
            return cell
        texts = (self.value(cells.picture, scope) or ())[:_TALLEST_PICTURE]
        picture = [self._paid_for(ln.styled(text or (), scope.names)) for text in texts]
        return CellData(cell.texts, ink, about, tuple(picture))


def evaluator_for(
    snapshot: Snapshot,
    view: View,
    renderer: Renderer,
    memo: DrawingMemo | None = None,
    budget: DrawingBudget | None = None,
) -> PanelEvaluator:
    names = [
        it.label + BOT_MARK * (it.kind == "bot" or it.stand_in or it.missed)
        for it in snapshot.seats
    ]
    return PanelEvaluator(view, names, whose_view(snapshot), renderer, memo, budget)


def whose_view(snapshot: Snapshot) -> int:
    """The viewer's seat. A spectator looks over the shoulder of whoever is playing."""
    if snapshot.seat is not None:
        return snapshot.seat
    if snapshot.is_simultaneous:
        # The same seat throughout, so that the board keeps still as the answers come in.
        return min(snapshot.deciding + snapshot.answered, default=0)
    turns = (entry.turn_seat for entry in reversed(snapshot.feed) if isinstance(entry, LogLine))
    seats = (snapshot.to_act,) if snapshot.to_act is not None else turns
    return next((s for s in seats if s is not None and snapshot.seats[s].kind != "scripted"), 0)


def _price(line: Line) -> int:
    return PIECE_COST * (1 + len(line)) + len(ln.text(line))


# Half of what has to be worked out again comes out as it was.
@lru_cache(maxsize=4096)
def _priced(text: Text, names: tuple[str, ...]) -> tuple[Line, int]:
    return (line := ln.styled(text, names)), _price(line)


@lru_cache(maxsize=2048)
def _cell_of(texts: tuple[Line, ...], ink: str, about: tuple[str, ...]) -> CellData:
    drawn = [ln.tinted(texts[0], ink), *texts[1:]]
    # What lights up is the name, not a marker or a blank that stands before it.
    name = next((at for at, it in enumerate(drawn) if any(map(str.isalnum, ln.text(it)))), 0)
    drawn[name] = ln.tagged(drawn[name], about)
    return CellData(tuple(drawn), ink, about)


@lru_cache(maxsize=256)
def _moveless(die: CellData) -> CellData:
    """A die that is set aside stands for no move, though a loose one with its face may."""
    about = tuple(it for it in die.about if not ln.is_move_tag(it))
    texts = (tuple(it._replace(about=it.about and about) for it in line) for line in die.texts)
    return die if about == die.about else die._replace(texts=tuple(texts), about=about)


def _meter(value: int, most: int, full: Line, empty: Line) -> Line:
    if most > _LONGEST_METER:
        value, most = value * _LONGEST_METER // most, _LONGEST_METER
    value = max(0, min(value, most))
    return full * value + ln.tinted(empty, "grey") * (most - value)
