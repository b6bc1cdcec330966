"""Turns a screen's panels into lines, from what one viewer may see."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, wraps
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, assert_never, cast

from backline_engine.errors import RuleError
from backline_rules import limits
from backline_rules.diagnostics import Place
from backline_rules.ir.expressions import Snippet, Variable
from backline_rules.ir.types import PLAYER, Per
from backline_rules.screen import model
from backline_rules.text import COLORS, plain
from backline_ui.cells import shapes
from backline_ui.cells.fitting import width_of, wrap
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import DrawingMemo, inputs
from backline_ui.presenting.lines import Line, seat_ink

if TYPE_CHECKING:
    from backline_engine.view import View

# In steps, so that laying text out is paid for at about the rate of running rules.
_EVALUATION_COST, _PIECE_COST = 8, 2
_GAP = ln.spaces(2)


class OverBudget(Exception):
    pass


# Either means that the content is broken. The screen says so and the game goes on.
DRAWING_ERRORS = (RuleError, OverBudget)


class DrawingBudget:
    """The steps left for some drawing. Painters that are given the same one share it."""

    def __init__(self, steps: int = limits.FRAME_STEPS) -> None:
        self.steps = self.left = steps
        self.place: Place | None = None
        """Of the expression that was last worked out."""

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise OverBudget(
                f"{self.place or 'screen.toml'}: drawing this and what came before it took more"
                f" than {self.steps:,} steps, which is the limit"
            )


class PanelScope(NamedTuple):
    you: int
    names: tuple[str, ...]
    values: tuple[Any, ...] = ()
    ink: str = ""
    """The colour of the nearest panel that has one."""

    def inked(self, ink: str) -> PanelScope:
        return PanelScope(self.you, self.names, self.values, ink) if ink else self


class ItemCard(NamedTuple):
    name: Line
    text: Line
    note: Line


_Draw = TypeVar("_Draw", bound=Callable[..., Any])


def _remembered(draw: _Draw) -> _Draw:
    """For a method that is given a part of a screen and a scope. Its result must not be changed."""

    @wraps(draw)
    def drawn(painter: Painter, part: object, scope: PanelScope, *room: int) -> Any:
        if (memo := painter.memo) is None:
            return draw(painter, part, scope, *room)
        named, own, uses_you = inputs(part)
        key = draw, part, scope if uses_you else scope[1:], room
        drawn_from = (*map(painter._held, named), *map(painter._held_by, own, repeat(scope.you)))
        known = memo.get(key)
        # What does not fit the budget is drawn afresh, to find the line at which it runs out.
        if known and known[0] == drawn_from and known[2] <= painter._budget.left:
            painter._spend(known[2])
            return known[1]
        before = painter._budget.left
        result = draw(painter, part, scope, *room)
        memo.keep(key, drawn_from, result, before - painter._budget.left)
        return result

    return cast(_Draw, drawn)


def _held_by(held: Callable[[Variable], Any], variable: Variable, seat: int) -> Any:
    size = 1 if variable.keys is None else Per(variable.type, variable.keys).size
    return held(variable)[seat * size : (seat + 1) * size]


class Painter:
    """Draws once, for one position. `names` are the seats' labels."""

    def __init__(
        self,
        sight: View,
        names: Sequence[str],
        you: int,
        memo: DrawingMemo | None = None,
        budget: DrawingBudget | None = None,
    ) -> None:
        self.memo = memo
        self._sight = sight
        self._held = cache(sight.held)
        self._held_by = cache(partial(_held_by, self._held))
        self._budget = budget or DrawingBudget()
        self._spend = self._budget.spend
        self._met: dict[str, tuple[model.Subject, Any]] = {}
        self.top = PanelScope(you, tuple(names))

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
        about = self._about(panel.about, scope)
        return ln.tagged(self.line(panel.title, scope), about) if panel.title.pieces else ()

    def corner(self, panel: model.Panel, scope: PanelScope) -> Line:
        return self.line(panel.corner, scope) if panel.corner.pieces else ()

    def appears(self, panel: model.Panel, scope: PanelScope) -> bool:
        scopes = self._each(panel.repeat, scope) if panel.repeat else [scope]
        return any(self.holds(panel.when, inner) for inner in scopes)

    @_remembered
    def line(self, template: model.Template, scope: PanelScope) -> Line:
        """A template on one line. The panels in it take their compact form."""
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
    def body(self, panel: model.Panel, scope: PanelScope, room: int) -> list[Line]:
        """What stands inside one appearance of `panel`. A line may be longer than `room`."""
        return self._body(panel, scope, room)

    def _body(self, panel: model.Panel, scope: PanelScope, room: int) -> list[Line]:
        return [*map(self._paid_for, self._laid_out(panel, scope, room))]

    def _laid_out(self, panel: model.Panel, scope: PanelScope, room: int) -> list[Line]:
        match body := panel.body:
            case model.LinesBody():
                lines = self._lines(body.lines, scope, room)
                if body.wrap:
                    return [part for line in lines for part in wrap(line, room)]
                return lines
            case model.CardBody():
                return self._lines(body.lines, scope, room)
            case model.TableBody():
                return self._table(body, scope, room)
            case model.GridBody():
                return self._grid(body, scope, room)
            case model.DiceBody():
                return self._dice(body, scope, room)
            case model.HandBody():
                return self._hand(body, scope, room)
            case model.SlotsBody():
                return shapes.flow([[slot] for slot in self._slots(body, scope)], room, gap=1)
            case model.MeterBody() | model.TrackBody():
                return [self._compact(panel, scope)]
            case _:
                assert_never(body)

    def cards(self) -> Iterator[ItemCard]:
        """The card of every item drawn so far, for a painter that has no memo."""
        for subject, item in self._met.values():
            scope = self.top._replace(values=(item,))
            yield ItemCard(*(self._styled(part, scope) for part in subject.card))

    def value(self, snippet: Snippet, scope: PanelScope) -> Any:
        sight, budget, before = self._sight, self._budget, self._sight.effort
        budget.place = snippet.place
        budget.spend(_EVALUATION_COST)
        try:
            return sight.evaluate(snippet, scope.you, *scope.values, steps=budget.left)
        finally:
            budget.spend(sight.effort - before)

    def _styled(self, snippet: Snippet, scope: PanelScope) -> Line:
        return self._paid_for(ln.styled(self.value(snippet, scope), scope.names))

    def _paid_for(self, line: Line) -> Line:
        self._spend(_PIECE_COST * (1 + len(line)))
        self._spend(len(ln.text(line)))
        return line

    def _each(self, loop: model.Loop, scope: PanelScope) -> list[PanelScope]:
        elements = self.value(loop.over, scope)
        self._spend(_PIECE_COST * len(elements))
        you, names, values, ink = scope
        if loop.is_you:
            return [PanelScope(seat, names, values, ink) for seat in elements if seat is not None]
        return [PanelScope(you, names, (*values, element), ink) for element in elements]

    def _ink(self, color: Snippet | None, scope: PanelScope) -> str:
        value = None if color is None else self.value(color, scope)
        if color is None or value is None:
            return ""
        text = self._sight.text(value, color.type)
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
            return (f"seat{value}",)
        self._spend(len(ids := self._sight.touches(value, snippet.type)))
        return ids

    def _lines(
        self, templates: Sequence[model.Template], scope: PanelScope, room: int
    ) -> list[Line]:
        lines: list[Line] = []
        self._spend(_PIECE_COST * len(templates))
        for template in templates:
            match template.pieces:
                case ():
                    lines.append(())
                case (model.Panel() as panel,):
                    lines += self._on_own_lines(panel, scope, room)
                case _ if line := self.line(template, scope):
                    lines.append(line)
        return lines

    @_remembered
    def _on_own_lines(self, panel: model.Panel, scope: PanelScope, room: int) -> list[Line]:
        copies = self.instances(panel, scope)
        return [line for inner in copies for line in self._embedded(panel, inner, room)]

    def _embedded(self, panel: model.Panel, scope: PanelScope, room: int) -> list[Line]:
        title, corner = self.title(panel, scope), self.corner(panel, scope)
        if isinstance(panel.body, model.CardBody):
            return shapes.card(title, corner, self._body(panel, scope, room - 1), scope.ink)
        lines = self._body(panel, scope, room)
        if title or corner:
            return [(*ln.emboldened(ln.tinted(title, scope.ink)), ln.SPRING, *corner), *lines]
        about = self._about(panel.about, scope)
        return [ln.tagged(line, about) for line in lines]

    @_remembered
    def _compact(self, panel: model.Panel, scope: PanelScope) -> Line:
        parts: list[Line]
        match body := panel.body:
            case model.LinesBody() | model.CardBody():
                parts = [self.line(template, scope) for template in (panel.title, *body.lines)]
                line = ln.tinted(ln.join(parts, _GAP), scope.ink if panel.color else "")
            case model.MeterBody():
                value, most = self.value(body.value, scope), self.value(body.most, scope)
                full = ln.tinted(self.line(body.full, scope), scope.ink)
                line = shapes.meter(value or 0, most or 0, full, self.line(body.empty, scope))
            case model.TrackBody():
                line = self._track(body, scope)
            case model.SlotsBody():
                line = ln.join(self._slots(body, scope), ln.spaces(bool(body.widest)))
            case model.TableBody() | model.GridBody() | model.DiceBody() | model.HandBody():
                rows = (self._cell(body.cells, at) for at in self._each(body.cells.each, scope))
                line = ln.join((ln.join(row, ln.spaces(1)) for row in rows), _GAP)
            case _:
                assert_never(body)
        return ln.tagged(self._paid_for(line), self._about(panel.about, scope))

    @_remembered
    def _cell(self, cells: model.Cells, scope: PanelScope) -> list[Line]:
        ink = self._ink(cells.color, scope)
        about = self._about(cells.about, scope)
        scope = scope.inked(ink)
        drawn = [self.line(template, scope) for template in cells.texts]
        drawn[0] = ln.tinted(drawn[0], ink)
        # What lights up is the name, not a marker or a blank that stands before it.
        name = next((at for at, it in enumerate(drawn) if any(map(str.isalnum, ln.text(it)))), 0)
        drawn[name] = ln.tagged(drawn[name], about)
        return drawn

    def _slots(self, slots: model.SlotsBody, scope: PanelScope) -> list[Line]:
        drawn = []
        if room := slots.width or slots.widest:
            scope = scope._replace(names=shapes.abbreviations(scope.names, room))
        for inner in self._each(slots.cells.each, scope):
            slot = shapes.slot(self._cell(slots.cells, inner)[0], room, padded=bool(slots.width))
            drawn.append(ln.tagged(slot, self._about(slots.cells.about, inner)))
        return drawn

    def _track(self, track: model.TrackBody, scope: PanelScope) -> Line:
        at = None if track.at is None else self.value(track.at, scope)
        spaces = [
            ln.emboldened(self.line(track.marker, inner))
            if number == at
            else self._cell(track.cells, inner)[0]
            for number, inner in enumerate(self._each(track.cells.each, scope), 1)
        ]
        self._spend(len(track.link) * len(spaces))
        return shapes.track(spaces, at, track.link, scope.ink)

    def _table(self, table: model.TableBody, scope: PanelScope, room: int) -> list[Line]:
        heads = [ln.tinted(self.line(head, scope), "grey") for head in table.heads]
        rows = [self._cell(table.cells, at) for at in self._each(table.cells.each, scope)]
        if table.sideways:
            return shapes.table(
                (), list(zip(*([heads] if heads else []), *rows, strict=True)), room
            )
        return shapes.table(heads, rows, room)

    def _grid(self, grid: model.GridBody, scope: PanelScope, room: int) -> list[Line]:
        squares = self._each(grid.cells.each, scope)
        heads = [self.line(head, scope) for head in grid.heads]
        cells = [self._cell(grid.cells, square)[0] for square in squares]
        self._spend(max(map(width_of, (*cells, *heads)), default=0) * len(cells))
        return shapes.grid(
            heads,
            cells,
            [self._about(grid.cells.about, square) for square in squares],
            grid.columns,
            room,
        )

    def _dice(self, dice: model.DiceBody, scope: PanelScope, room: int) -> list[Line]:
        every = self._each(dice.cells.each, scope)
        faces = [self._cell(dice.cells, die) for die in every]
        size = max((width_of(line) for face in faces for line in face), default=1) + 2
        self._spend(size * sum(map(len, faces)))
        loose: list[list[Line]] = []
        apart: list[list[Line]] = []
        for die, face in zip(every, faces, strict=True):
            is_apart = dice.apart is not None and self.holds(dice.apart, die)
            tile = shapes.tile(face, size, self._ink(dice.cells.color, die), double=is_apart)
            (apart if is_apart else loose).append(tile)
        between = [[ln.spaces(3)] * len(apart[0])] if apart and loose else []
        return shapes.flow([*apart, *between, *loose], room)

    def _hand(self, hand: model.HandBody, scope: PanelScope, room: int) -> list[Line]:
        cards = self._each(hand.cells.each, scope)
        faces = [self._cell(hand.cells, card) for card in cards]
        widest = max((width_of(line) for face in faces for line in face), default=1)
        # Cards narrow a little to stay on one row, before they take a second.
        size = min(widest + 2, max(room // max(len(cards), 1) - 2, min(widest, 8)))
        tiles = [
            shapes.tile(face, size, self._ink(hand.cells.color, card))
            for card, face in zip(cards, faces, strict=True)
        ]
        return shapes.flow(tiles, room)
