"""Evaluates a board panel: where each place and link lies, and what it shows."""

from collections.abc import Callable
from typing import cast

from backline_engine.errors import RuleError
from backline_rules.ir.boards import Board, Spot
from backline_rules.ir.expressions import Snippet
from backline_rules.ir.types import Kind, ListOf
from backline_rules.screen import model
from backline_rules.text import plain
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import BoardData, PlaceData
from backline_ui.presenting.snippet_evaluator import PanelScope, SnippetEvaluator

LineMaker = Callable[[model.Template, PanelScope], Line]

_LINK_COST = 100
_FURTHEST = 60
"""Of the columns and rows that a screen works out for itself."""


def evaluate_board(
    evaluator: SnippetEvaluator, line_of: LineMaker, body: model.BoardBody, scope: PanelScope
) -> BoardData:
    board, places = body.board, []
    for inner in evaluator.each(body.cells.each, scope):
        if board is None:
            column, row = (_within_reach(evaluator.value(it, inner)) for it in body.spot)
        elif inner.values[-1] is None:
            continue
        else:
            column, row = board.spots[inner.values[-1]]
        places.append(
            _place(evaluator, line_of, body.cells, inner, ((column, row),))._replace(
                ground=_ink(evaluator, body.ground, inner),
                move=ln.text(line_of(body.move, inner)) if body.move.pieces else "",
                is_marked=body.marked is not None and evaluator.holds(body.marked, inner),
            )
        )
    # Every place is drawn as large as the largest.
    widest = max((len(ln.text(line)) for it in places for line in it.texts), default=0)
    evaluator.spend(len(places) * widest * len(body.cells.texts))
    return BoardData(
        board,
        places,
        _links(evaluator, line_of, board, body.links, scope) if board else (),
        [line_of(head, scope) for head in body.heads],
        [evaluator.ink(edge, scope) for edge in body.edges],
        body.is_chequered,
        body.flipped is not None and evaluator.holds(body.flipped, scope),
        body.marked is not None,
    )


def _links(
    evaluator: SnippetEvaluator,
    line_of: LineMaker,
    board: Board,
    cells: model.Cells | None,
    scope: PanelScope,
) -> list[PlaceData]:
    """Those of the kind that `cells` goes over are as it says. The others are bare lines."""
    kind = cast(ListOf, cells.each.over.type).of if cells else None
    shown = {it.values[-1]: it for it in evaluator.each(cells.each, scope)} if cells else {}
    links = []
    for link in board.links:
        evaluator.spend(_LINK_COST)
        ends = tuple(board.spots[end] for end in link.ends)
        if link.kind is None or link.kind is not kind:
            tags = evaluator.view.touches(link.item, link.kind) if link.kind else ()
            links.append(PlaceData(ends, "", tags))
        elif cells and link.item in shown:
            links.append(_place(evaluator, line_of, cells, shown[link.item], ends))
    return links


def _place(
    evaluator: SnippetEvaluator,
    line_of: LineMaker,
    cells: model.Cells,
    scope: PanelScope,
    spots: tuple[Spot, ...],
) -> PlaceData:
    kind, item = cast(ListOf, cells.each.over.type).of, scope.values[-1:]
    name, own = "", cast(tuple[str, ...], ("spot.{}_{}".format(*spots[0]),))
    if isinstance(kind, Kind) and item and item[0] is not None:
        name, own = (
            plain(kind.fields["name"].values[item[0]]),
            evaluator.view.touches(item[0], kind),
        )
    ink = _ink(evaluator, cells.color, scope)
    texts = tuple(ln.tinted(line_of(it, scope.inked(ink)), ink) for it in cells.texts)
    about = dict.fromkeys(own + evaluator.about(cells.about, scope))
    return PlaceData(spots, name, tuple(about), texts, ink)


def _ink(evaluator: SnippetEvaluator, color: Snippet | None, scope: PanelScope) -> str:
    """A place has no colour if that would come from something that is not there."""
    try:
        return evaluator.ink(color, scope)
    except RuleError as error:
        # The use of nothing is the one TypeError of checked rules.
        if isinstance(error.__cause__, TypeError):
            return ""
        raise


def _within_reach(number: int | None) -> int:
    return max(-_FURTHEST, min(number or 0, _FURTHEST))
