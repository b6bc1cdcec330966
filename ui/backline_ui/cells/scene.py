"""Everything on the table screen that stays the same while a player moves the cursor."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from operator import attrgetter

from backline_engine.protocol import Seat, Snapshot
from backline_rules.screen.model import LARGEST, NARROW, WIDE, Arrangement, Builtin, Column, Page
from backline_ui.cells.arrangement import DrawnPage, PlacedBox, arrange
from backline_ui.cells.boxes import Area, Block, bare, boxed, wrap_inside
from backline_ui.cells.ending import (
    chart_box,
    has_chart,
    has_sources,
    sources_box,
    standings_box,
    standings_height,
)
from backline_ui.cells.feed_box import feed_box, last_word
from backline_ui.cells.fitting import centered, width_of, wrap
from backline_ui.cells.footer import pressing
from backline_ui.cells.panels import IN_CELLS
from backline_ui.presenting import lines as ln
from backline_ui.presenting import rematch
from backline_ui.presenting.describe import own_answer
from backline_ui.presenting.drawing_memo import DRAWING_ERRORS, DrawingMemo
from backline_ui.presenting.lines import Line, seat_ink
from backline_ui.presenting.panel_evaluator import PanelEvaluator, evaluator_for
from backline_ui.presenting.people import absence, audience
from backline_ui.presenting.pointer import Mark, Stop, owners
from backline_ui.presenting.things import Thing

SMALLEST = NARROW
_ROOMY = (160, 48)
"""A table that has no more to show stops here, as its moves and log would only grow emptier."""
_CAPTION_ROOM = 44
"""A header that leaves this much for a clock and a code needs no shorter form."""
_REVIEW = {Builtin.POINT_SOURCES: sources_box, Builtin.SCORE_CHART: chart_box}


def too_small(width: int, height: int) -> list[Block]:
    notice = (
        f"The table needs {SMALLEST[0]}×{SMALLEST[1]}, and this window is {width}×{height}. "
        "Please make it larger, or press q to leave."
    )
    lines = [centered(line, width) for line in wrap(ln.words(notice), width, hang=0)]
    above: list[Line] = [()] * max((height - len(lines)) // 2, 0)
    return [bare(Area(0, 0, width, height), above + lines)]


class Scene:
    """The header and the boxes for one snapshot at one size, no smaller than `SMALLEST`."""

    def __init__(
        self, snapshot: Snapshot, width: int, height: int, memo: DrawingMemo | None = None
    ) -> None:
        self.snapshot = snapshot
        self._memo = memo
        self._wide = width >= WIDE[0] and height >= WIDE[1]
        self._size = width, height
        self.body = self._body_within(_ROOMY)
        if (width > _ROOMY[0] or height > _ROOMY[1]) and _asks_for_more(snapshot.game.screen.pages):
            self.body = self._body_within(LARGEST)
        self.problem = ""
        """Why the game's own boxes cannot be drawn, if they cannot."""
        try:
            self._headers, board = self._draw_board()
            if board.holds_back and self.body != (largest := self._body_within(LARGEST)):
                self.body = largest
                self._headers, board = self._draw_board()
        except DRAWING_ERRORS as error:
            self.problem = str(error)
            self._headers, board = [], self._without_board(self.problem)
        self.footer = Area(self.body.x, self.body.y + self.body.height, self.body.width, 1)
        self.boxes = board.boxes
        self._has_board = any(map(attrgetter("board"), self.boxes))
        self.moves_area = board.areas[Builtin.MOVES]
        self.log_area = board.areas.get(Builtin.LOG)
        self._review = [
            draw(board.areas[box], snapshot) for box, draw in _REVIEW.items() if box in board.areas
        ]
        self._header: tuple[Line, Block] | None = None

    def board(
        self, touches: frozenset[str], marks: Mapping[str, Mark] | None = None
    ) -> list[Block]:
        """The game's own boxes, with whatever stands for one of `touches` lit.

        If there are `marks`, a board panel has those instead. It scrolls to the cursor.
        """
        if not self._has_board:
            return [*[it.lit(touches) if touches else it.block for it in self.boxes], *self._review]
        if marks is None:
            marks = {self._owners[it]: "cursor" for it in sorted(touches & self._owners.keys())}
        for box in self.boxes:
            if box.board:
                box.board.follow_cursor([tag for tag, mark in marks.items() if mark == "cursor"])
        drawn = (it.board.draw(marks.items()) if it.board else it.lit(touches) for it in self.boxes)
        return [*drawn, *self._review]

    @cached_property
    def stops(self) -> list[Stop]:
        """Everything that a cursor could rest on."""
        return [stop for box in self.boxes if box.board for stop in box.board.stops()]

    @cached_property
    def things(self) -> list[Thing]:
        """All else that a cursor could rest on."""
        return [thing for box in self.boxes for thing in box.things]

    @cached_property
    def _owners(self) -> dict[str, str]:
        return owners(self.stops)

    @cached_property
    def log(self) -> list[Block]:
        return [feed_box(self.log_area, self.snapshot, self._memo)] if self.log_area else []

    @cached_property
    def without_moves(self) -> Block:
        if self.snapshot.status != "finished":
            return _waiting_box(self.moves_area, self.snapshot)
        said = () if self.log_area else last_word(self.snapshot)
        return standings_box(self.moves_area, self.snapshot, said)

    def header(self, caption: Line) -> Block:
        """The game's name, as much of its own header as fits, and `caption` at the right."""
        if self._header is None or self._header[0] != caption:
            game = self.snapshot.game
            title = game.name, len(game.program.mods)
            self._header = caption, _header(self.body, *title, tuple(self._headers), caption)
        return self._header[1]

    def _body_within(self, most: tuple[int, int]) -> Area:
        width, height = map(min, self._size, most)
        return Area((self._size[0] - width) // 2, 1, width, height - 2)

    def _draw_board(self) -> tuple[Sequence[Line], DrawnPage]:
        snapshot = self.snapshot
        if snapshot.view is None or snapshot.status == "stopped":
            return [], self._above_the_log(self.body, self.body.height // 2)
        evaluator = evaluator_for(snapshot, snapshot.view, IN_CELLS, self._memo)
        if snapshot.status == "finished":
            return [], self._final(evaluator)
        page = evaluator.page(snapshot.game.screen)
        headers: list[Line] = []
        for header in page.headers:
            headers.append(evaluator.line(header, evaluator.top))
            if width_of(headers[-1]) + len(snapshot.game.name) + _CAPTION_ROOM <= self.body.width:
                break
        return headers, self._arrange(page, evaluator, self.body)

    def _arrange(self, page: Page, evaluator: PanelEvaluator, area: Area) -> DrawnPage:
        moves = self.snapshot.decision.moves if self.snapshot.decision else ()
        offered = frozenset().union(*[move.touches for move in moves])
        legend = self.snapshot.game.screen.legend if self.snapshot.status != "finished" else ()
        return arrange(page.rows_for(*self._size), evaluator, area, offered, legend)

    def _final(self, evaluator: PanelEvaluator) -> DrawnPage:
        """The standings, over the boxes that the game wants to end on."""
        height = standings_height(self.snapshot, self._wide)
        rest = self.body._replace(y=self.body.y + height, height=self.body.height - height)
        board = self._arrange(_final_page(self.snapshot), evaluator, rest)
        areas = {**board.areas, Builtin.MOVES: self.body._replace(height=height)}
        return replace(board, areas=areas)

    def _without_board(self, problem: str) -> DrawnPage:
        top = self.body._replace(height=5)
        lines = wrap(ln.words(problem), top.inner_width, hang=0)
        notice = boxed(top, lines, ln.words("The board cannot be drawn"), ink="red")
        rest = self.body._replace(y=top.y + top.height, height=self.body.height - top.height)
        areas = self._above_the_log(rest, rest.height - 4).areas
        return DrawnPage((PlacedBox("", (), notice),), areas)

    @staticmethod
    def _above_the_log(area: Area, height: int) -> DrawnPage:
        log = area._replace(y=area.y + height, height=area.height - height)
        return DrawnPage((), {Builtin.MOVES: area._replace(height=height), Builtin.LOG: log})


def _asks_for_more(pages: Sequence[Page]) -> bool:
    return any(size not in (NARROW, WIDE) for it in pages for size in it.arrangements)


@lru_cache(maxsize=256)
def _header(body: Area, game: str, mods: int, choices: tuple[Line, ...], caption: Line) -> Block:
    name = ln.words(f" {game.upper()}", "accent", bold=True)
    name += ln.words(f" +{mods} mod{'s' * (mods > 1)}" * bool(mods), "grey") + ln.spaces(3)
    room = body.width - width_of(name + caption) - 3
    fitting = (choice for choice in choices if width_of(choice) <= room)
    middle = next(fitting, choices[-1] if choices else ())
    line = (*name, *ln.unsprung(middle), ln.SPRING, *caption, *ln.spaces(1))
    return bare(body._replace(y=0, height=1), [line])


def _final_page(snapshot: Snapshot) -> Page:
    """The game's last page, less the boxes that would be empty. The log takes their room."""
    unfilled = [Builtin.SCORE_CHART] * (not has_chart(snapshot))
    unfilled += [Builtin.POINT_SOURCES] * (not has_sources(snapshot))
    is_talking = any(it.wants_rematch is not None for it in snapshot.seats)

    def filled(rows: Arrangement) -> Arrangement:
        has_log = any(Builtin.LOG in column.panels for row in rows for column in row)
        spare = [] if has_log else [Builtin.LOG]
        # While a rematch is talked over, the chat matters more than the chart.
        empty = unfilled + [Builtin.SCORE_CHART] * (is_talking and not has_log and not unfilled)

        def kept(column: Column) -> Column:
            boxes = [it for it in column.panels if it not in empty]
            if spare and len(boxes) < len(column.panels):
                boxes.append(spare.pop())
            return replace(column, panels=tuple(boxes))

        left = (tuple(it for it in map(kept, row) if it.panels) for row in rows)
        return tuple(filter(None, left))

    page = snapshot.game.screen.final
    return replace(page, arrangements={size: filled(it) for size, it in page.arrangements.items()})


def _waiting_box(area: Area, snapshot: Snapshot) -> Block:
    """What stands in place of the moves, for a viewer who has none to choose from."""
    paragraphs = [ln.words(line, "red") for line in snapshot.problem.splitlines()]
    if snapshot.status == "stopped":
        paragraphs.insert(0, ln.words("This game cannot go on.", bold=True))
        return boxed(area, wrap_inside(paragraphs, area), ln.words("Table stopped"), ink="red")
    if has_stand_in(snapshot):
        paragraphs += [ln.words("A bot is playing for you.", bold=True), ()]
        paragraphs.append(pressing("enter", ln.words("enter", "accent") + ln.words(" takes over")))
        return boxed(area, wrap_inside(paragraphs, area), ln.words("Your seat"), ink="accent")
    if snapshot.seat is not None and snapshot.seats[snapshot.seat].missed:
        paragraphs += [ln.words("Your time ran out.", bold=True), ()]
        paragraphs.append(ln.words("A bot is playing this turn. The next one is yours."))
        return boxed(area, wrap_inside(paragraphs, area), ln.words("Your seat"), ink="accent")
    if snapshot.to_act is None:
        return boxed(area, wrap_inside(paragraphs, area), ln.words("Waiting"))
    corner = ln.words("watching", "grey") if snapshot.seat is None else ()
    if snapshot.is_simultaneous:
        title = ln.words("Waiting for answers")
        return boxed(area, wrap_inside(paragraphs + _answers(snapshot), area), title, corner)
    seat = snapshot.seats[snapshot.to_act]
    name = ln.words(seat.label, seat_ink(snapshot.to_act))
    paragraphs.append(name + ln.words(_doing(seat, is_timed=snapshot.deadline is not None)))
    if snapshot.can_undo:
        undo = ln.words("u", "accent") + ln.words(" takes your move back until they act.", "grey")
        paragraphs.append(pressing("u", undo))
    if score := rematch.score(snapshot):
        paragraphs.append(ln.words(score, "grey"))
    if snapshot.watchers:
        paragraphs += [(), ln.words(audience(snapshot), "grey")]
    if snapshot.ssh_command:
        command = f"{snapshot.ssh_command} watch {snapshot.code}"
        paragraphs += [(), ln.words("Friends can watch:", "grey"), ln.words(command, "grey")]
        paragraphs += [ln.words(snapshot.link, "grey")] * bool(snapshot.link)
    return _text_box(area, tuple(paragraphs), ln.words("Waiting for ") + name, corner)


@lru_cache(maxsize=256)
def _text_box(area: Area, paragraphs: tuple[Line, ...], title: Line, corner: Line) -> Block:
    """All who wait at a table see the same, for the whole of a turn."""
    return boxed(area, wrap_inside(paragraphs, area), title, corner)


def _answers(snapshot: Snapshot) -> list[Line]:
    """The viewer's own answer, and of the others only whether theirs are in."""
    lines = []
    if snapshot.answer:
        lines.append(ln.words("Your answer: ") + ln.emboldened(own_answer(snapshot)))
    if snapshot.answer and snapshot.can_undo:
        lines.append(pressing("u", ln.words("u", "accent") + ln.words(" changes it.", "grey")))
    seats = snapshot.seats
    groups = {"Deciding": [*snapshot.deciding]}
    for number in snapshot.deciding:
        if (where := absence(seats[number])) and not seats[number].stand_in:
            groups.setdefault(where.capitalize(), []).append(number)
    groups["Answered"] = [*snapshot.answered]
    return lines + [
        ln.words(f"{title}: ", "grey") + ln.seat_names(group, snapshot.labels)
        for title, group in groups.items()
        if group
    ]


def has_stand_in(snapshot: Snapshot) -> bool:
    """Whether a bot is playing a seat that the viewer could take back."""
    if snapshot.seat is None or snapshot.status != "playing":
        return False
    seat = snapshot.seats[snapshot.seat]
    return seat.stand_in and not seat.resigned


def _doing(seat: Seat, *, is_timed: bool) -> str:
    if seat.missed:
        return " ran out of time, so a bot is playing this turn…"
    if seat.resigned or seat.stand_in:
        return f" {'has resigned' if seat.resigned else 'is away'}, so a bot is choosing…"
    if seat.kind == "person" and not seat.present:
        if seat.elsewhere:
            return f" is {absence(seat)}."
        if is_timed:
            return " is away. A bot plays the turn when the clock runs out."
        return " is away. The seat is kept until they return."
    return " is choosing…"
