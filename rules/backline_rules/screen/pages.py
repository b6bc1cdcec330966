"""Reads screen.toml's top level: where the panels go."""

import re
from dataclasses import replace

from rich.cells import cell_len

from backline_rules.checking.checker import Checker
from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import Excerpt, Mistake, suggest
from backline_rules.ir.types import NUMBER, TRUTH
from backline_rules.screen.default import default_screen
from backline_rules.screen.model import (
    Animation,
    Arrangement,
    Builtin,
    Column,
    Page,
    Panel,
    Screen,
    Template,
)
from backline_rules.screen.panels import KEYS_BY_KIND, Panels
from backline_rules.screen.section import Section

_PAGE_KEYS = ("header", "wide", "narrow")
_TOP_KEYS = (*_PAGE_KEYS, "final", "look", "preview", "page", "moment", "ascii", *KEYS_BY_KIND)
_PERCENT = re.compile(r"\s(\d{1,3}) ?%\s*$")
_LEAST_PERCENT = 15
_MOST_COLUMNS = 4
_MOST_ROWS = 6
_IN_PLAY = (Builtin.MOVES, Builtin.LOG)
_REVIEW = (Column((Builtin.POINT_SOURCES,)), Column((Builtin.SCORE_CHART,)))
_USUAL_FINAL = Page(None, (), wide=(_REVIEW, (Column((Builtin.LOG,)),)), narrow=(_REVIEW,))
_FRAME = "frame"


def read_screen(file: TomlFile | None, checker: Checker) -> Screen:
    """The checked screen; with no file, a plain one. Mistakes go to `checker.problems`."""
    file = file or default_screen(checker.program, checker.symbols.values)
    problems = checker.problems
    before = len(problems)
    top = Section(file)
    top.refuse_unknown(_TOP_KEYS, "a screen", problems)
    panels = Panels(top, checker)
    reader = _Reader(panels, checker)
    pages = []
    with problems.collecting():
        for name in top.section("page") if "page" in top else ():
            with problems.collecting():
                pages.append(reader.other_page(top.section("page").section(name)))
    pages.append(reader.page(top))
    final = _USUAL_FINAL
    if "final" in top:
        rows = reader.arrangement(top, "final", in_play=False)
        final = Page(None, (), rows, rows)
    moments = {}
    with problems.collecting():
        for name in top.section("moment") if "moment" in top else ():
            with problems.collecting():
                moments[name] = reader.moment(top.section("moment").section(name), name, pages)
    look = _boxes(pages[-1])
    preview: tuple[Template, ...] = ()
    stand_ins: dict[str, str] = {}
    with problems.collecting():
        look = reader.named(top.excerpts("look")) if "look" in top else look
    with problems.collecting():
        preview = panels.templates(top.excerpts("preview"), {})
    with problems.collecting():
        stand_ins = _stand_ins(top.section("ascii")) if "ascii" in top else {}
    # After a mistake, a panel may seem unused only because its user was abandoned.
    if len(problems) == before:
        panels.refuse_unused()
    return Screen(tuple(pages), final, look, preview, stand_ins, moments)


class _Reader:
    def __init__(self, panels: Panels, checker: Checker) -> None:
        self._panels = panels
        self._problems = checker.problems
        self._program = checker.program

    def other_page(self, section: Section) -> Page:
        section.refuse_unknown(("when", *_PAGE_KEYS), "a page", self._problems)
        return replace(self.page(section), when=self._panels.expression(section, "when", {}, TRUTH))

    def page(self, section: Section) -> Page:
        headers: tuple[Template, ...] = ()
        with self._problems.collecting():
            headers = self._panels.templates(section.excerpts("header"), {})
        narrow = self.arrangement(section, "narrow")
        wide = self.arrangement(section, "wide") if "wide" in section else narrow
        return Page(None, headers, wide, narrow)

    def moment(self, section: Section, name: str, pages: list[Page]) -> Animation:
        section.refuse_unknown(("show", "frames", "seconds", "over"), "a moment", self._problems)
        declared = self._program.moments
        if name not in declared:
            message = f'the rules declare no moment "{name}"{suggest(name, declared)}'
            raise Mistake(section.place(), message)
        names = {parameter.name: parameter.type for parameter in declared[name]}
        if _FRAME in names:
            message = f'"{_FRAME}" counts the frames here; give that parameter another name'
            raise Mistake(section.place(), message)
        over = section.get(str, "over", "")
        boxes = [panel.name for page in pages for panel in _boxes(page)]
        # A page with a mistake has lost its boxes.
        if over and over not in boxes and all(page.narrow and page.wide for page in pages):
            message = f'no row places a box called "{over}"{suggest(over, boxes)}'
            raise Mistake(section.value_place("over"), message)
        show = section.excerpt("show")
        return Animation(
            self._panels.panel(show.text, show.place(), {**names, _FRAME: NUMBER}),
            self._panels.optional(section, "frames", names, NUMBER),
            section.amount("seconds", least=0.05, most=2, default=0.2),
            over,
        )

    def arrangement(self, section: Section, key: str, *, in_play: bool = True) -> Arrangement:
        """Rows such as `board 70% | scores, log`."""
        with self._problems.collecting():
            excerpts = section.excerpts(key, required=True)
            if len(excerpts) > _MOST_ROWS:
                raise Mistake(section.place(key), f"a screen has room for {_MOST_ROWS} rows")
            before = len(self._problems)
            rows = tuple(self._row(excerpt) for excerpt in excerpts)
            if len(self._problems) > before:
                return ()
            placed = [panel for row in rows for column in row for panel in column.panels]
            for builtin in Builtin:
                if rule := _broken_rule(builtin, placed.count(builtin), in_play):
                    raise Mistake(section.place(key), f"{key} " + rule.format(f'"{builtin.value}"'))
            return rows
        return ()

    def named(self, excerpts: list[Excerpt]) -> tuple[Panel, ...]:
        panels = []
        for excerpt in excerpts:
            with self._problems.collecting():
                if isinstance(panel := self._box(excerpt), Builtin):
                    raise Mistake(
                        excerpt.place(), f'"{panel.value}" is built in; leave it out here'
                    )
                panels.append(panel)
        return tuple(panels)

    def _row(self, excerpt: Excerpt) -> tuple[Column, ...]:
        columns = tuple(self._column(part) for part in _split(excerpt, "|"))
        if len(columns) > _MOST_COLUMNS:
            raise Mistake(excerpt.place(), f"a row has room for {_MOST_COLUMNS} columns")
        if sum(column.percent or _LEAST_PERCENT for column in columns) > 100:
            message = f"these widths come to more than 100%; a column needs {_LEAST_PERCENT}%"
            raise Mistake(excerpt.place(), message)
        return columns

    def _column(self, excerpt: Excerpt) -> Column:
        percent = None
        if found := _PERCENT.search(excerpt.text):
            percent = int(found[1])
            if percent < _LEAST_PERCENT:
                message = f"a column needs at least {_LEAST_PERCENT}%"
                raise Mistake(excerpt.place(*found.span(1)), message)
            excerpt = excerpt.part(0, found.start())
        boxes: list[Panel | Builtin] = []
        for part in _split(excerpt, ","):
            with self._problems.collecting():
                boxes.append(self._box(part))
        return Column(tuple(boxes), percent)

    def _box(self, excerpt: Excerpt) -> Panel | Builtin:
        name = excerpt.text
        if len(name.split()) != 1:
            raise Mistake(
                excerpt.place(),
                'write one panel\'s name here; "|" sets panels side by side, and "," stacks them',
            )
        builtins = {builtin.value: builtin for builtin in Builtin}
        return builtins.get(name) or self._panels.panel(name, excerpt.place(), {})


def _broken_rule(builtin: Builtin, times: int, in_play: bool) -> str:
    if in_play and builtin in _IN_PLAY:
        return "" if times == 1 else "must name {} exactly once"
    if in_play or builtin is Builtin.MOVES:
        return "cannot name {}" if times else ""
    return "can name {} only once" if times > 1 else ""


def _split(excerpt: Excerpt, separator: str) -> list[Excerpt]:
    parts = []
    start = 0
    for piece in excerpt.text.split(separator):
        first = start + len(piece) - len(piece.lstrip())
        parts.append(excerpt.part(first, first + len(piece.strip())))
        start += len(piece) + 1
    return parts


def _boxes(page: Page) -> tuple[Panel, ...]:
    placed = (panel for row in (*page.wide, *page.narrow) for c in row for panel in c.panels)
    return tuple({panel.name: panel for panel in placed if isinstance(panel, Panel)}.values())


def _stand_ins(section: Section) -> dict[str, str]:
    stand_ins = {glyph: section.excerpt(glyph).text for glyph in section}
    for glyph, stand_in in stand_ins.items():
        if len(glyph) != 1 or cell_len(glyph) != 1:
            raise Mistake(section.place(glyph), "a glyph is one character, one column wide")
        if len(stand_in) != 1 or not stand_in.isascii():
            raise Mistake(section.value_place(glyph), "a stand-in is one ASCII character")
    return stand_ins
