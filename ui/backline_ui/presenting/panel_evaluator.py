"""Evaluates a screen's panels to data, from what one viewer may see."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, wraps
from itertools import repeat
from typing import Any, NamedTuple, TypeVar, assert_never, cast

from backline_engine.errors import RuleError
from backline_engine.messages import LogLine
from backline_engine.protocol import Snapshot
from backline_engine.view import View
from backline_rules.ir.boards import Board, Spot
from backline_rules.ir.expressions import Snippet, Variable
from backline_rules.ir.types import PLAYER, TEXT, Kind, ListOf
from backline_rules.screen import model
from backline_rules.screen.inputs import holes_of, inputs_of
from backline_rules.text import COLORS, plain, text_of
from backline_ui.presenting import lines as ln
from backline_ui.presenting import panel_data
from backline_ui.presenting.drawing_memo import DrawingBudget, DrawingMemo
from backline_ui.presenting.lines import Line, seat_ink
from backline_ui.presenting.panel_data import (
    BodyData,
    CellData,
    InlineData,
    PanelData,
    PlaceData,
    Renderer,
)

# In steps, so that laying text out is paid for at about the rate of running rules.
_EVALUATION_COST, _PIECE_COST = 8, 2
_LINK_COST = 100
_GAP = ln.spaces(2)
BOT_MARK = " (bot)"
_LONGEST_METER = 40
_FURTHEST = 60
"""Of the columns and rows that a screen works out for itself."""
_UNSEEN = text_of("?")


class PanelScope(NamedTuple):
    you: int
    names: tuple[str, ...]
    values: tuple[Any, ...] = ()
    ink: str = ""
    """The colour of the nearest panel that has one."""
    has_unseen: bool = False
    """Whether one of `values` is a card that the viewer cannot see."""

    def inked(self, ink: str) -> PanelScope:
        return self._replace(ink=ink) if ink else self


_Draw = TypeVar("_Draw", bound=Callable[..., Any])


def _remembered(draw: _Draw) -> _Draw:
    """For a method that is given a part of a screen and a scope. Its result must not be changed."""

    @wraps(draw)
    def drawn(evaluator: PanelEvaluator, part: object, scope: PanelScope) -> Any:
        if (memo := evaluator.memo) is None:
            return draw(evaluator, part, scope)
        named, own, uses_you = inputs_of(part)
        key = draw, part, scope if uses_you else scope[1:]
        held, held_by = evaluator._held, evaluator._held_by
        drawn_from = (*map(held, named), *map(held_by, own, repeat(scope.you)))
        known = memo.get(key)
        # What does not fit the budget is drawn afresh, to find the line at which it runs out.
        if known and known[0] == drawn_from and known[2] <= evaluator._budget.left:
            evaluator._spend(known[2])
            return known[1]
        before = evaluator._budget.left
        result = draw(evaluator, part, scope)
        memo.keep(key, drawn_from, result, before - evaluator._budget.left)
        return result

    return cast(_Draw, drawn)


class PanelEvaluator:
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
        self.memo = memo
        self.renderer = renderer
        self._view = view
        self._held = cache(view.held)
        self._held_by = cache(view.held_by)
        self._budget = budget or DrawingBudget()
        self._spend = self._budget.spend
        self._met: dict[str, tuple[model.Subject, Any]] = {}
        self.top = PanelScope(you, tuple(names))

    def page(self, screen: model.Screen) -> model.Page:
        return next(page for page in screen.pages if self.holds(page.when, self.top))

    def holds(self, condition: Snippet | None, scope: PanelScope) -> bool:
        return condition is None or bool(self.value(condition, scope))

    def instances(self, panel: model.Panel, scope: PanelScope) -> list[PanelScope]:
        """One scope for each time that `panel` appears."""
        self._spend(_EVALUATION_COST)
        return [
            inner.inked(self._ink(panel.color, inner))
            for inner in (self._each(panel.repeat, scope) if panel.repeat else [scope])
            if self.holds(panel.when, inner)
        ]

    def title(self, panel: model.Panel, scope: PanelScope) -> Line:
        return ln.tagged(self.line(panel.title, scope), self._about(panel.about, scope))

    @_remembered
    def line(self, template: model.Template, scope: PanelScope) -> Line:
        """A template on one line. The panels in it take their compact form."""
        return self._line(template, scope)

    def _line(self, template: model.Template, scope: PanelScope) -> Line:
        line: list[ln.Run] = []
        self._spend(_PIECE_COST * len(template.pieces))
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
        about = self._about(panel.about, scope)
        title = ln.tagged(self.line(panel.title, scope), about) if panel.title.pieces else ()
        corner = self.line(panel.corner, scope) if panel.corner.pieces else ()
        return PanelData(title, corner, self._body(panel.body, scope), scope.ink, about)

    def cards(self) -> Iterator[list[Line]]:
        """The name, text and note of every item met so far, for an evaluator that has no memo."""
        for subject, item in self._met.values():
            yield [self._styled(part, self.top._replace(values=(item,))) for part in subject.card]

    def value(self, snippet: Snippet, scope: PanelScope) -> Any:
        """None, or for a text "?", if it cannot be worked out without a secret."""
        try:
            return self._evaluate(snippet, scope)
        except RuleError as error:
            # An unseen value is None, and the use of None is the one TypeError of checked rules.
            if not (isinstance(error.__cause__, TypeError) and self._reads_unseen(snippet, scope)):
                raise
        if holes := holes_of(snippet):
            return tuple(span for hole in holes for span in self.value(hole, scope) or ())
        return _UNSEEN if snippet.type == TEXT else None

    def _reads_unseen(self, snippet: Snippet, scope: PanelScope) -> bool:
        named, own, _ = inputs_of(snippet)
        held: list[Any] = [self._held(it) for it in named if isinstance(it, Variable) and it.secret]
        held += [self._held_by(it, scope.you) for it in own if it.secret]
        return scope.has_unseen or any(None in cards for slots in held for cards in slots)

    def _evaluate(self, snippet: Snippet, scope: PanelScope) -> Any:
        view, budget, before = self._view, self._budget, self._view.effort
        budget.place = snippet.place
        budget.spend(_EVALUATION_COST)
        try:
            return view.evaluate(snippet, scope.you, *scope.values, steps=budget.left)
        finally:
            budget.spend(view.effort - before)

    def _styled(self, snippet: Snippet, scope: PanelScope) -> Line:
        return self._paid_for(ln.styled(self.value(snippet, scope), scope.names))

    def _paid_for(self, line: Line) -> Line:
        self._spend(_PIECE_COST * (1 + len(line)))
        self._spend(len(ln.text(line)))
        return line

    def _pay_for_padding(self, lines: Sequence[Line]) -> None:
        """For lines that will each be made as wide as the widest."""
        self._spend(max(map(len, map(ln.text, lines)), default=0) * len(lines))

    def _each(self, loop: model.Loop, scope: PanelScope) -> list[PanelScope]:
        elements = self.value(loop.over, scope) or ()
        self._spend(_PIECE_COST * len(elements))
        you, names, values, ink, has_unseen = scope
        if loop.is_you:
            return [PanelScope(seat, *scope[1:]) for seat in elements if seat is not None]
        hides = None in elements and self._reads_unseen(loop.over, scope)
        return [
            PanelScope(you, names, (*values, it), ink, has_unseen or (hides and it is None))
            for it in elements
        ]

    def _ink(self, color: Snippet | None, scope: PanelScope) -> str:
        value = None if color is None else self.value(color, scope)
        if color is None or value is None:
            return ""
        text = self._view.text(value, color.type)
        self._spend(len(text))
        for span in text:
            if span.seat is not None:
                return seat_ink(span.seat)
            if span.color:
                return span.color
        return plain(text) if plain(text) in COLORS else ""

    def _about(self, subjects: Sequence[model.Subject], scope: PanelScope) -> tuple[str, ...]:
        about: tuple[str, ...] = ()
        for subject in subjects:
            value = self.value(subject.value, scope)
            ids = self._ids(value, subject.value)
            if subject.card and self.memo is None:
                items = value if isinstance(value, tuple) else (value,)
                known = (item for item in items if item is not None)
                self._met |= {it: (subject, item) for it, item in zip(ids, known, strict=True)}
            if other := subject.only_with:
                others = self._ids(self.value(other, scope), other)
                self._spend(len(ids) * len(others))
                ids = tuple(ln.both(first, second) for first in ids for second in others)
            about += ids
        return about

    def _ids(self, value: Any, snippet: Snippet) -> tuple[str, ...]:
        if value is None:
            return ()
        if snippet.type == PLAYER:
            return (ln.seat_tag(value),)
        self._spend(len(ids := self._view.touches(value, snippet.type)))
        return ids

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
                for die in self._each(body.cells.each, scope):
                    is_apart = body.apart is not None and self.holds(body.apart, die)
                    (apart if is_apart else loose).append(self._cell(body.cells, die))
                self._pay_for_padding([line for die in apart + loose for line in die.texts])
                return panel_data.DiceData(apart, loose)
            case model.HandBody():
                return panel_data.HandData(self._cells(body.cells, scope))
            case model.BoardBody():
                return self._board(body, scope)
            case _:
                assert_never(body)

    def _board(self, body: model.BoardBody, scope: PanelScope) -> panel_data.BoardData:
        board, places = body.board, []
        for inner in self._each(body.cells.each, scope):
            if board is None:
                column, row = (_within_reach(self.value(it, inner)) for it in body.spot)
            elif inner.values[-1] is None:
                continue
            else:
                column, row = board.spots[inner.values[-1]]
            places.append(
                self._place(body.cells, inner, ((column, row),))._replace(
                    ground=self._ink(body.ground, inner),
                    move=ln.text(self.line(body.move, inner)) if body.move.pieces else "",
                    is_marked=body.marked is not None and self.holds(body.marked, inner),
                )
            )
        # Every place is drawn as large as the largest.
        widest = max((len(ln.text(line)) for it in places for line in it.texts), default=0)
        self._spend(len(places) * widest * len(body.cells.texts))
        return panel_data.BoardData(
            board,
            places,
            self._links(board, body.links, scope) if board else (),
            [self.line(head, scope) for head in body.heads],
            [self._ink(edge, scope) for edge in body.edges],
            body.is_chequered,
            body.flipped is not None and self.holds(body.flipped, scope),
            body.marked is not None,
        )

    def _links(self, board: Board, cells: model.Cells | None, scope: PanelScope) -> list[PlaceData]:
        """Those of the kind that `cells` goes over are as it says. The others are bare lines."""
        kind = cast(ListOf, cells.each.over.type).of if cells else None
        shown = {it.values[-1]: it for it in self._each(cells.each, scope)} if cells else {}
        links = []
        for link in board.links:
            self._spend(_LINK_COST)
            ends = tuple(board.spots[end] for end in link.ends)
            if link.kind is None or link.kind is not kind:
                tags = self._view.touches(link.item, link.kind) if link.kind else ()
                links.append(PlaceData(ends, "", tags))
            elif cells and link.item in shown:
                links.append(self._place(cells, shown[link.item], ends))
        return links

    def _place(self, cells: model.Cells, scope: PanelScope, spots: tuple[Spot, ...]) -> PlaceData:
        kind, item = cast(ListOf, cells.each.over.type).of, scope.values[-1:]
        name, own = "", cast(tuple[str, ...], ("spot.{}_{}".format(*spots[0]),))
        if isinstance(kind, Kind) and item and item[0] is not None:
            name, own = (
                plain(kind.fields["name"].values[item[0]]),
                self._view.touches(item[0], kind),
            )
        ink = self._ink(cells.color, scope)
        # Remembering each of hundreds of places would push all else out of the memo.
        texts = tuple(ln.tinted(self._line(it, scope.inked(ink)), ink) for it in cells.texts)
        about = dict.fromkeys(own + self._about(cells.about, scope))
        return PlaceData(spots, name, tuple(about), texts, ink)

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
                    for number, inner in enumerate(self._each(body.cells.each, scope), 1)
                ]
                self._spend(len(body.link) * len(spaces))
                return panel_data.TrackData(spaces, at, body.link, scope.ink)
            case model.SlotsBody():
                if room := body.width or body.widest:
                    scope = scope._replace(names=self.renderer.short_names(scope.names, room))
                slots = self._cells(body.cells, scope)
                self._spend(body.width * len(slots))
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
        return ln.tagged(self._paid_for(line), self._about(panel.about, scope))

    def _lines(self, texts: Sequence[model.Template], scope: PanelScope) -> list[Line | PanelData]:
        lines: list[Line | PanelData] = []
        self._spend(_PIECE_COST * len(texts))
        for template in texts:
            match template.pieces:
                case ():
                    lines.append(())
                case (model.Panel() as panel,):
                    lines += self.copies(panel, scope)
                case _ if line := self.line(template, scope):
                    lines.append(self._paid_for(line))
        return lines

    @_remembered
    def copies(self, panel: model.Panel, scope: PanelScope) -> list[PanelData]:
        return [self.panel(panel, inner) for inner in self.instances(panel, scope)]

    def _cells(self, cells: model.Cells, scope: PanelScope) -> list[CellData]:
        return [self._cell(cells, inner) for inner in self._each(cells.each, scope)]

    @_remembered
    def _cell(self, cells: model.Cells, scope: PanelScope) -> CellData:
        self._spend(len(cells.texts))
        ink = self._ink(cells.color, scope)
        about = self._about(cells.about, scope)
        scope = scope.inked(ink)
        drawn = [self.line(template, scope) for template in cells.texts]
        if scope.has_unseen and not any(drawn):
            drawn[0] = ln.styled(_UNSEEN, ())
        drawn[0] = ln.tinted(drawn[0], ink)
        # What lights up is the name, not a marker or a blank that stands before it.
        name = next((at for at, it in enumerate(drawn) if any(map(str.isalnum, ln.text(it)))), 0)
        drawn[name] = ln.tagged(drawn[name], about)
        return CellData(drawn, ink, about)


def evaluator_for(
    snapshot: Snapshot,
    view: View,
    renderer: Renderer,
    memo: DrawingMemo | None = None,
    budget: DrawingBudget | None = None,
) -> PanelEvaluator:
    names = tuple(it.label + BOT_MARK * (it.kind == "bot" or it.stand_in) for it in snapshot.seats)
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


def _within_reach(number: int | None) -> int:
    return max(-_FURTHEST, min(number or 0, _FURTHEST))


def _meter(value: int, most: int, full: Line, empty: Line) -> Line:
    if most > _LONGEST_METER:
        value, most = value * _LONGEST_METER // most, _LONGEST_METER
    value = max(0, min(value, most))
    return full * value + ln.tinted(empty, "grey") * (most - value)
