"""Reads screen.toml's top level: where the panels go."""

import re
from dataclasses import replace
from operator import le

from rich.cells import cell_len

from backline_rules.checking.checker import Checker
from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import Excerpt, Mistake, suggest
from backline_rules.ir.types import NUMBER, TRUTH
from backline_rules.screen.default import default_screen
from backline_rules.screen.legend import read_legend
from backline_rules.screen.model import (
    LARGEST,
    NARROW,
    WIDE,
    Animation,
    Arrangement,
    Builtin,
    Choice,
    Column,
    Page,
    Panel,
    Screen,
    Template,
)
from backline_rules.screen.panels import KEYS_BY_KIND, Panels
from backline_rules.screen.section import Section
from backline_rules.text import plain

_PAGE_KEYS = ("header", "wide", "narrow")
_TOP_KEYS = (
    *(*_PAGE_KEYS, "final", "look", "preview", "page", "moment", "ascii", "legend"),
    *KEYS_BY_KIND,
)
_SIZE = re.compile(r"([0-9]{1,4})x([0-9]{1,4})")
_PERCENT = re.compile(r"\s(\d{1,3}) ?%\s*$")
_LEAST_PERCENT = 15
_MOST_COLUMNS = 4
_MOST_ROWS = 6
_IN_PLAY = (Builtin.MOVES, Builtin.LOG)
_AT_THE_END = (Builtin.LOG, Builtin.POINT_SOURCES, Builtin.SCORE_CHART)
_REVIEW = (Column((Builtin.POINT_SOURCES,)), Column((Builtin.SCORE_CHART,)))
_USUAL_FINAL = Page(
    None,
    (),
    {
        NARROW: (_REVIEW,),
        WIDE: (_REVIEW, (Column((Builtin.LOG,)),)),
        (160, 45): ((Column((Builtin.POINT_SOURCES, Builtin.LOG), 40), _REVIEW[1]),),
    },
)
_FRAME = "frame"


def read_screen(file: TomlFile | None, checker: Checker, *, is_modded: bool) -> Screen:
    """The checked screen; with no file, a plain one. Mistakes go to `checker.problems`.

    `is_modded` says that a mod comes after the file, and may have changed what it draws.
    """
    file = file or default_screen(checker.program, checker.symbols.values)
    problems = checker.problems
    before = len(problems)
    top = Section(file)
    top.refuse_unknown((*_TOP_KEYS, *_sizes(top)), "a screen", problems)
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
        final = Page(None, (), {NARROW: rows})
    moments = {}
    with problems.collecting():
        for name in top.section("moment") if "moment" in top else ():
            with problems.collecting():
                moments[name] = reader.moment(top.section("moment").section(name), name, pages)
    look = _boxes(pages[-1], every_form=False)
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
    kinds = checker.program.kinds.values()
    colors = frozenset(plain(it or ()) for kind in kinds for it in kind.fields["color"].values)
    screen = Screen(tuple(pages), final, look, preview, stand_ins, moments, item_colors=colors)
    return replace(screen, legend=read_legend(top, screen, problems, is_modded=is_modded))


class _Reader:
    def __init__(self, panels: Panels, checker: Checker) -> None:
        self._panels = panels
        self._problems = checker.problems
        self._program = checker.program

    def other_page(self, section: Section) -> Page:
        section.refuse_unknown(("when", *_PAGE_KEYS, *_sizes(section)), "a page", self._problems)
        return replace(self.page(section), when=self._panels.expression(section, "when", {}, TRUTH))

    def page(self, section: Section) -> Page:
        headers: tuple[Template, ...] = ()
        with self._problems.collecting():
            headers = self._panels.templates(section.excerpts("header"), {})
        arrangements = {NARROW: self.arrangement(section, "narrow")}
        if "wide" in section:
            arrangements[WIDE] = self.arrangement(section, "wide")
        for key, size in _sizes(section).items():
            if not all(map(le, NARROW, size)) or not all(map(le, size, LARGEST)):
                message = "a table is from {}x{} to {}x{}".format(*NARROW, *LARGEST)
                self._problems.add(section.place(key), message)
            elif size in arrangements:
                self._problems.add(section.place(key), "there are already rows for this size")
            arrangements[size] = self.arrangement(section, key)
        return Page(None, headers, arrangements)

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
        if over and over not in boxes and all(all(it.arrangements.values()) for it in pages):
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
        boxes: list[Choice | Builtin] = []
        for part in _split(excerpt, ","):
            with self._problems.collecting():
                boxes.append(self._choice(part))
        return Column(tuple(boxes), percent)

    def _choice(self, excerpt: Excerpt) -> Choice | Builtin:
        """Such as `garage`, `garage or small_garage`, or `goals?`."""
        is_optional = excerpt.text.endswith("?")
        parts = _split(excerpt.part(0, len(excerpt.text) - is_optional), " or ")
        forms = []
        for part in parts:
            if isinstance(box := self._box(part), Panel):
                forms.append(box)
            elif is_optional or len(parts) > 1:
                message = f'"{box.value}" fits itself to its room, so it takes no "or" and no "?"'
                raise Mistake(part.place(), message)
            else:
                return box
        return Choice(tuple(forms), is_optional)

    def _box(self, excerpt: Excerpt) -> Panel | Builtin:
        name = excerpt.text
        if len(name.split()) != 1:
            raise Mistake(
                excerpt.place(),
                'write one panel\'s name here; "|" sets panels side by side, and "," stacks them',
            )
        builtins = {it.value: it for it in Builtin if it.value not in self._panels}
        return builtins.get(name) or self._panels.panel(name, excerpt.place(), {})


def _broken_rule(builtin: Builtin, times: int, in_play: bool) -> str:
    if in_play and builtin in _IN_PLAY:
        return "" if times == 1 else "must name {} exactly once"
    if builtin not in ((Builtin.LEGEND,) if in_play else _AT_THE_END):
        return "cannot name {}" if times else ""
    return "can name {} only once" if times > 1 else ""


def _split(excerpt: Excerpt, separator: str) -> list[Excerpt]:
    parts = []
    start = 0
    for piece in excerpt.text.split(separator):
        first = start + len(piece) - len(piece.lstrip())
        parts.append(excerpt.part(first, first + len(piece.strip())))
        start += len(piece) + len(separator)
    return parts


def _sizes(section: Section) -> dict[str, tuple[int, int]]:
    """The keys such as `160x45`."""
    return {key: (int(it[1]), int(it[2])) for key in section if (it := _SIZE.fullmatch(key))}


def _boxes(page: Page, *, every_form: bool = True) -> tuple[Panel, ...]:
    """Those of the largest arrangement first."""
    rows = (row for _, it in sorted(page.arrangements.items(), reverse=True) for row in it)
    choices = (it for row in rows for c in row for it in c.panels if isinstance(it, Choice))
    placed = (panel for it in choices for panel in (it.forms if every_form else it.forms[:1]))
    return tuple({panel.name: panel for panel in placed}.values())


def _stand_ins(section: Section) -> dict[str, str]:
    stand_ins = {glyph: section.excerpt(glyph).text for glyph in section}
    for glyph, stand_in in stand_ins.items():
        if len(glyph) != 1 or cell_len(glyph) != 1:
            raise Mistake(section.place(glyph), "a glyph is one character, one column wide")
        if len(stand_in) != 1 or not stand_in.isascii():
            raise Mistake(section.value_place(glyph), "a stand-in is one ASCII character")
    return stand_ins
